package calc_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/calc/calc"
)

func TestAuditTracesErrorsToTheirRoots(t *testing.T) {
	book := bookOf(t, nil, typed{"A1": "=1/0", "B1:B3": "=$A$1+1", "C1": "#N/A", "C2": "=C1", "D1": "=Rte*2", "E1": "=MYMACRO()", "E2": "=E1"})
	require.NoError(t, book.Define("Rate", "1"))
	audit, err := book.Audit(t.Context(), 0)
	require.NoError(t, err)
	assert.Equal(t, &calc.Audit{Formulas: 8, Errors: 8, Roots: 4, UnsupportedDependents: 1, ErrorRoots: []calc.ErrorRoot{
		{Cell: "Sheet1!A1", Formula: "=1/0", Error: "#DIV/0!", Spoils: 3},
		{Cell: "Sheet1!C1", Error: "#N/A", Spoils: 1},
		{Cell: "Sheet1!E1", Formula: "=MYMACRO()", Error: "#NAME?", Spoils: 1, Cause: `there is no function "MYMACRO"`},
		{Cell: "Sheet1!D1", Formula: "=Rte*2", Error: "#NAME?", Cause: `there is no name "Rte"; did you mean Rate?`},
	}}, audit)

	worst, err := book.Audit(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, 4, worst.Roots)
	assert.Equal(t, audit.ErrorRoots[:1], worst.ErrorRoots)
}

func TestEveryReportListsWhatCouldNotBeDone(t *testing.T) {
	book := bookOf(t, nil, typed{"A1": "=B1", "B1": "=A1", "C1": "=SUMM(1)"})
	for range 2 {
		report, err := book.Recalc(t.Context())
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"Sheet1!A1", "Sheet1!B1"}}, report.Cycles)
		assert.Equal(t, []calc.Unsupported{
			{Cell: "Sheet1!C1", Formula: "=SUMM(1)", Reason: "SUMM", Nearest: []string{"SUM"}},
		}, report.Unsupported)
	}
}

func TestPrecedentsAndDependents(t *testing.T) {
	book := openQuote(t, nil)
	for target, want := range map[string][2][]string{
		"Discount":    {{"Quote!B3"}, {"Quote!B5", "Quote!B6"}},
		"Items!C3":    {{"Items!A3", "Prices!A:B"}, {"Items!D3"}},
		"Items!D2:D4": {{"Items!B2:B4", "Items!C2:C4"}, {"Quote!B3"}},
		"Customer":    {nil, nil},
	} {
		precedents, err := book.Precedents(t.Context(), target)
		require.NoError(t, err)
		dependents, err := book.Dependents(t.Context(), target)
		require.NoError(t, err)
		assert.Equal(t, want, [2][]string{precedents, dependents}, target)
	}
}

// withStaleResults changes A1 after a save, so that the stored results are for another input.
func withStaleResults(t *testing.T, book *calc.Book, a1 float64) *calc.Book {
	t.Helper()
	book = reopened(t, book, nil)
	require.NoError(t, book.Set("A1", a1))
	return book
}

func TestVerify(t *testing.T) {
	cells := typed{
		"A1": "3", "B1": "=A1*2", "C1": "=SEQUENCE(A1)", "D1": "=RAND()", "D2": "=D1+1", "D3": `=INDIRECT("D1")&""`,
		"D4": "=MYMACRO()", "D5": "=OFFSET(A1,0,0)>0",
	}
	for _, tc := range []struct {
		a1        float64
		tolerance calc.Tolerance
		want      []string
	}{
		{3, calc.Tolerance{}, nil},
		{3.001, calc.Tolerance{}, []string{"Sheet1!B1 6 6.002"}},
		{3.001, calc.Tolerance{Relative: 1e-3}, nil},
		{3.001, calc.Tolerance{Absolute: 0.01}, nil},
		{4, calc.Tolerance{}, []string{"Sheet1!B1 6 8", "Sheet1!C4  4"}},
		{2, calc.Tolerance{}, []string{"Sheet1!B1 6 4", "Sheet1!C3 3 "}},
	} {
		found, err := withStaleResults(t, bookOf(t, nil, cells), tc.a1).Verify(t.Context(), tc.tolerance)
		require.NoError(t, err)
		var got []string
		for _, m := range found.Mismatches {
			got = append(got, fmt.Sprintf("%s %s %s", m.Cell, m.Stored, m.Computed))
		}
		assert.Equal(t, tc.want, got, tc.a1)
		assert.Equal(t, 4, found.Skipped, tc.a1)
	}
}

func TestVerifySkipsChanceAndTheClockBehindAText(t *testing.T) {
	if testing.Short() {
		t.Skip("an integral of random numbers runs to its limit")
	}
	book := bookOf(t, &calc.Options{Now: func() time.Time { return time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC) }}, typed{
		"A1:A99": "=ROW()", "B1": `=INDIRECT("Drawn")`, "B2": "=B1*2", "B3": `=INDIRECT("B2")`, "B4": `=INDIRECT("Dated")`,
		"C1": "x*RAND()", "B5": "=INTEGRATE(C1,0,1)", "C2": "=TODAY()", "B6": `=INDIRECT("C2")`, "B7": `=INDIRECT("A7")`,
	})
	require.NoError(t, book.Define("Drawn", "INDEX(Sheet1!$A$1:$A$99,RANDBETWEEN(1,99))"))
	require.NoError(t, book.Define("Dated", "INDEX(Sheet1!$A$1:$A$99,YEAR(TODAY())-2000)"))
	found, err := reopened(t, book, nil).Verify(t.Context(), calc.Tolerance{})
	require.NoError(t, err)
	assert.Empty(t, found.Mismatches)
	assert.Equal(t, 7, found.Skipped)
}

func TestVerifyFollowsALongChainOfOffsets(t *testing.T) {
	book := bookOf(t, nil, typed{"A1": "=RAND()", "A2:A300": "=B2+1", "B2:B300": "=SUM(OFFSET($A$1,ROW()-2,0))"})
	found, err := reopened(t, book, nil).Verify(t.Context(), calc.Tolerance{})
	require.NoError(t, err)
	assert.Equal(t, 599, found.Skipped)
}

func TestVerifyCountsResultsThatWereNeverStored(t *testing.T) {
	f := excelize.NewFile()
	require.NoError(t, f.SetCellFormula("Sheet1", "A1", "1+1"))
	book, err := calc.FromExcelize(t.Context(), f, nil)
	found, err := closedAtEnd(t, book, errors.Join(err, f.Close())).Verify(t.Context(), calc.Tolerance{})
	require.NoError(t, err)
	assert.Equal(t, &calc.Verification{Unstored: 1}, found)
}

func TestDiff(t *testing.T) {
	older := bookOf(t, nil, typed{"A1:A9": "1", "B1:B9": "=A1*1", "C1": "text", "C2": "1", "C3": "=SEQUENCE(2)", "XFD1048576": "far"})
	newer := reopened(t, older, nil)
	lines := func() (got []string) {
		differences, err := calc.Diff(t.Context(), older, newer, calc.Tolerance{Relative: 1e-9})
		require.NoError(t, err)
		for _, d := range differences {
			got = append(got, fmt.Sprintf("%s %s: %s -> %s", d.Kind, d.Where, d.Old, d.New))
		}
		return got
	}
	assert.Empty(t, lines())

	require.NoError(t, errors.Join(
		newer.AddSheet("Extra"), newer.Define("Rate", "A1"), newer.SetFormula("B3:B5", "=A3+0"), newer.Set("B9", 1), newer.Set("A1", 1+1e-12),
		newer.Set("C1", []any{"Text", "1"}), newer.SetFormula("C3", "=SEQUENCE(3)"), newer.Set("XFD1048576", nil),
	))
	assert.Equal(t, []string{
		"sheet Extra:  -> Extra",
		"name Rate:  -> =Sheet1!$A$1",
		"value Sheet1!C1: text -> Text",
		"value Sheet1!C2: 1 -> 1",
		"formula Sheet1!B3:B5: =A3*1 -> =A3+0",
		"formula Sheet1!C3: =SEQUENCE(2) -> =SEQUENCE(3)",
		"value Sheet1!C5:  -> 3",
		"formula Sheet1!B9: =A9*1 -> ",
		"value Sheet1!XFD1048576: far -> ",
	}, lines())

	same, err := calc.Diff(t.Context(), older, older, calc.Tolerance{})
	require.NoError(t, err)
	assert.Empty(t, same)
}

func TestVerifyTakesAScriptsZerosForNoResults(t *testing.T) {
	file, err := excelize.OpenReader(bytes.NewReader(bytesOf(t, bookOf(t, nil, typed{"E1": "=B1*2", "E2": "=B2*2"}))))
	require.NoError(t, err)
	require.NoError(t, file.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
	require.NoError(t, file.SetCellValue("Sheet1", "B1", 4))
	data, err := file.WriteToBuffer()
	require.NoError(t, err)
	book, err := calc.OpenReader(t.Context(), data, nil)
	book = closedAtEnd(t, book, err)

	found, err := book.Verify(t.Context(), calc.Tolerance{})
	require.NoError(t, err)
	assert.Equal(t, &calc.Verification{Unstored: 2}, found)

	found, err = reopened(t, book, nil).Verify(t.Context(), calc.Tolerance{})
	require.NoError(t, err)
	assert.Equal(t, &calc.Verification{Compared: 2}, found, "among results, a 0 is one too")
}

func TestAQueryKeepsItsStoredZeroWithoutADatabase(t *testing.T) {
	book := scripted(t, nil, nil, func(file *excelize.File) {
		require.NoError(t, file.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
		require.NoError(t, file.SetCellValue("Sheet1", "E1", 0))
		require.NoError(t, file.SetCellFormula("Sheet1", "E1", `SUM(SQL("SELECT 0"))`))
	})
	assert.Equal(t, "0", shown(t, book, "E1"))
}
