package calc_test

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/grid"
)

const someMemory = 16 << 20

func withSomeMemory(funcs ...calc.Func) *calc.Options {
	return &calc.Options{Device: "cpu", Threads: 2, Funcs: funcs, Limits: calc.Limits{MemoryBytes: someMemory}}
}

// requireRefused runs a call that must pass the memory limit, and before it has allocated much more.
func requireRefused(t *testing.T, what string, call func() error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := call()
	runtime.ReadMemStats(&after)
	var limit *calc.LimitError
	require.ErrorAs(t, err, &limit, what)
	assert.Equal(t, "memory", limit.Limit, what)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(6*someMemory), what) // garbage included
}

func TestMemoryIsRefusedBeforeItIsTaken(t *testing.T) {
	for what, cells := range map[string]typed{
		"an array":             {"A1": "=SEQUENCE(1E6,100)"},
		"a vector program":     {"A1": "=C1:DA1000000+1"},
		"a spilled range":      {"A1": "=1", "A2": "=DA1:GA1000000"},
		"variables":            {"A1": "=LET(a,SEQUENCE(1E6),b,SORT(a),c,SORT(b),d,SORT(c),ROWS(d))"},
		"closures":             {"A1": "=ROWS(MAP(SEQUENCE(6000),LAMBDA(x,LET(y,SORT(SEQUENCE(1E4,1,x)),LAMBDA(y)))))"},
		"a recursion":          {"A1": "=LET(f,LAMBDA(f,a,1+f(f,DROP(a,1))),f(f,SEQUENCE(1E5)))"},
		"texts in an array":    {"A1": `=ROWS(SORT(REPT(SEQUENCE(1E5)&"x",4000)))`},
		"texts in cells":       {"A1:A50000": `=REPT(ROW()&"x",4000)`},
		"many spills":          {"A1:CV1": "=SEQUENCE(1E6)"},
		"a table of keys":      {"A1": "=ROWS(UNIQUE(SEQUENCE(5E5)))"},
		"groups":               {"A1": "=ROWS(GROUPBY(SEQUENCE(2E5),SEQUENCE(2E5),SUM))"},
		"copies of a sample":   {"A1": "=LET(a,SEQUENCE(1E6),MEDIAN(" + strings.Repeat("a,", 50) + "a))"},
		"integrals":            {"A1": `=SUM(INTEGRATE("x",0,SEQUENCE(3E5),2,"simpson"))`},
		"cycles":               {"A1:A200000": "=A1+1"},
		"one long cycle":       {"A1:A299999": "=A2+1", "A300000": "=A1"},
		"unsupported cells":    {"A1:A200000": "=NOSUCH(B1)+0"},
		"a union that doubles": {"A1": "=LET(a,(C1,C2)," + doubling(40) + ")"},
	} {
		book := bookOf(t, withSomeMemory(), cells)
		requireRefused(t, what, func() error { _, err := book.Recalc(t.Context()); return err })

		for target := range cells {
			require.NoError(t, book.Set(target, nil), what)
		}
		require.NoError(t, book.SetFormula("A1", "=1+1"), what)
		assert.Equal(t, "2", shown(t, book, "A1"), what)
	}
}

// doubling spells the rest of a LET, in which each variable is the union of the last with itself.
func doubling(times int) string {
	text := "u_0,a,"
	for i := range times {
		text += fmt.Sprintf("u_%d,(u_%d,u_%d),", i+1, i, i)
	}
	return text + fmt.Sprintf("AREAS(u_%d)", times)
}

func TestThePlanIsHeldToTheMemoryLimit(t *testing.T) {
	book := bookOf(t, withSomeMemory(), nil)
	for i := range 200 {
		require.NoError(t, book.AddSheet(fmt.Sprint("Part", i)))
	}
	for row := 1; row <= 100; row++ {
		require.NoError(t, book.SetFormula(fmt.Sprint("A", row), fmt.Sprint(row, strings.Repeat("+SUM(Part0:Part199!A1)", 30))))
	}
	requireRefused(t, "3-D ranges", func() error { _, err := book.Recalc(t.Context()); return err })
}

func TestOpeningReadingAndFillingAreHeldToTheMemoryLimit(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, bookOf(t, nil, typed{"A1048576:EZZ1048576": "1"}).Write(t.Context(), &file))
	requireRefused(t, "cells far down", func() error { _, err := calc.OpenReader(t.Context(), &file, withSomeMemory()); return err })

	book := bookOf(t, withSomeMemory(), nil)
	requireRefused(t, "a fill", func() error { return book.Set("A1:CV1000000", 1) })
	requireRefused(t, "a fill with dynamic formulas", func() error { return book.SetFormula("A1:B1000000", "=SUM(Y1:Z1*2)") })
	requireRefused(t, "a read", func() error { _, err := book.Get("A1:CV1000000"); return err })
	requireRefused(t, "records", func() error { _, err := book.Records(t.Context(), "A1:A1000000"); return err })
}

func TestAnArrayOfErrorsIsAuditedInLittleMemory(t *testing.T) {
	book := bookOf(t, withSomeMemory(), typed{"A1": "=SEQUENCE(200000,3)/0", "E1": "=C100000", "F1": "=1/({1;0;0}*1)"})
	audit, err := book.Audit(t.Context(), 0)
	require.NoError(t, err)
	assert.Equal(t, 600_003, audit.Errors)
	assert.Equal(t, 3, audit.Roots)
	worst := calc.ErrorRoot{Cell: "Sheet1!A1", Formula: "=SEQUENCE(200000,3)/0", Error: "#DIV/0!", Spoils: 600_000}
	assert.Equal(t, worst, audit.ErrorRoots[0])
}

func TestTemporaryMemoryDoesNotAddUp(t *testing.T) {
	for _, tc := range []struct{ target, formula, want string }{
		{"A1:A400", "=MEDIAN(SEQUENCE(10001)+ROW())", "5002"},
		{"A1", "=" + strings.Repeat("ROWS(SORT(SEQUENCE(1E5)))+", 19) + "ROWS(SEQUENCE(1E5))", "2000000"},
		{"A1", "=SUM(MAP(SEQUENCE(400),LAMBDA(i,ROWS(SEQUENCE(1E4)+i))))", "4000000"},
		{"A1", "=ROWS(REDUCE(0,SEQUENCE(3000),LAMBDA(a,i,VSTACK(a,i))))", "3001"},
		{"A1", "=LET(f,LAMBDA(f,a,n,IF(n=0,ROWS(a),f(f,IF(n>0,a,0),n-1))),f(f,SEQUENCE(1E5),500))", "100000"},
		{"A1:A2000", `=REPT("x",20000+0*ROW())<>""`, "TRUE"},
	} {
		assert.Equal(t, tc.want, shown(t, bookOf(t, withSomeMemory(), typed{tc.target: tc.formula}), "A1"), tc.formula)
	}
}

func TestOtherGoroutinesMemoryDoesNotCount(t *testing.T) {
	var theirs []byte
	other := bookOf(t, withSomeMemory(), nil)
	wait := calc.Func{Name: "MEANWHILE", Call: func(ctx context.Context, _ []calc.Value) (any, error) {
		done := make(chan error)
		go func() {
			theirs = make([]byte, 4*someMemory)
			_, err := other.Eval(ctx, "=ROWS(SEQUENCE(1.5E6))")
			runtime.GC()
			done <- err
		}()
		return 1, <-done
	}}
	book := bookOf(t, withSomeMemory(wait), typed{"A1": "=ROWS(VSTACK(SEQUENCE(8E5),MEANWHILE()))"})
	assert.Equal(t, "800001", shown(t, book, "A1"))
	assert.Len(t, theirs, 4*someMemory)
}

// Showing a formula makes much garbage, so this does not count allocations.
func TestTheFormulasInAReportAreHeldToTheMemoryLimit(t *testing.T) {
	book := bookOf(t, withSomeMemory(), typed{"A1:A10000": `=NOSUCH(B1)&"` + strings.Repeat("x", 2000) + `"`})
	_, err := book.Recalc(t.Context())
	var limit *calc.LimitError
	require.ErrorAs(t, err, &limit)
	assert.Equal(t, "memory", limit.Limit)
}

func TestATablesCalculatedColumnsAreHeldToTheMemoryLimit(t *testing.T) {
	template := openShares(t, "A2", nil).Book
	require.NoError(t, template.SetFormula("T[share]", "=SUM(A2*{1,2})"))
	book, rows := reopened(t, template, withSomeMemory()), ones(150_000)
	requireRefused(t, "a binding", func() error { return book.BindCSV(t.Context(), "T", strings.NewReader(rows), calc.CSVFormat{}) })
	assert.Equal(t, "3\n3\n6", shown(t, book, "T[share]"))
}

func TestASweepIsHeldToTheMemoryLimit(t *testing.T) {
	for outputs, text := range map[string]string{"B1:B1000": "=$A$1+ROW()", "B1": `=$A$1&REPT("x",2000)`} {
		book := bookOf(t, withSomeMemory(), typed{"A1": "1", outputs: text})
		scenarios, err := calc.Draws(100_000, calc.Uniform("A1", 0, 1))
		require.NoError(t, err)
		f := compiled(t, book, []string{"A1"}, outputs)
		requireRefused(t, text, func() error { _, err := f.Sweep(t.Context(), scenarios, nil); return err })
	}
}

func TestWhatDescribesFormulasIsHeldToTheMemoryLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills the memory limit")
	}
	f, long := excelize.NewFile(), "LEN(B1"+strings.Repeat(`&"`+strings.Repeat("x", 250)+`"`, 24)+")"
	for row := 1; row <= 6000; row++ { // stored results that are wrong
		require.NoError(t, f.SetCellValue("Sheet1", fmt.Sprint("A", row), 7))
	}
	require.NoError(t, f.SetCellFormula("Sheet1", "A1", long, excelize.FormulaOpts{Type: new("shared"), Ref: new("A1:A6000")}))
	book, err := calc.FromExcelize(t.Context(), f, withSomeMemory())
	_, err = closedAtEnd(t, book, err).Verify(t.Context(), calc.Tolerance{})
	require.ErrorContains(t, err, "memory limit")

	across := bookOf(t, nil, typed{"A9:IAA9": "=" + long})
	_, err = calc.Diff(t.Context(), across, bookOf(t, withSomeMemory(), nil), calc.Tolerance{})
	require.ErrorContains(t, err, "memory limit")
	same, err := calc.Diff(t.Context(), across, bookOf(t, withSomeMemory(), typed{"A9:IAA9": "=" + long}), calc.Tolerance{})
	require.NoError(t, err)
	assert.Empty(t, same)
}

func TestTracingIsHeldToTheMemoryLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills the memory limit")
	}
	sum := "=A2"
	for row := 3; row < 200; row++ {
		sum += fmt.Sprint("+A", row)
	}
	book := bookOf(t, withSomeMemory(), typed{"A1:IAA1": sum})
	for col := 1; col < 6000; col += 8 { // or the copies would be traced as one
		require.NoError(t, book.Set(grid.ColumnName(col)+"1", nil))
	}
	shown(t, book, "A1")
	requireRefused(t, "precedents", func() error { _, err := book.Precedents(t.Context(), "1:1"); return err })
	requireRefused(t, "dependents", func() error { _, err := book.Dependents(t.Context(), "A2"); return err })
}

func TestGoValuesAreHeldToTheMemoryLimit(t *testing.T) {
	book := bookOf(t, withSomeMemory(), typed{"A1": "1", "B1:B2000": "=$A$1+ROW()"})
	f, ragged := compiled(t, book, []string{"A1"}, "B1:B2000"), make([][]any, 8000)
	ragged[0] = make([]any, 4000)
	requireRefused(t, "a batch", func() error { _, err := f.Batch(t.Context(), slices.Repeat([][]any{{1}}, 5000)); return err })
	requireRefused(t, "one long row", func() error { return book.Set("C1", ragged) })
	requireRefused(t, "a scan", func() error { return book.Scan(t.Context(), "C1:C1000000", new([][]calc.Value)) })
}

func TestCopiesThatRunOffTheSheetAreHeldToTheMemoryLimit(t *testing.T) {
	book := bookOf(t, &calc.Options{Limits: calc.Limits{MemoryBytes: 1 << 20}}, typed{"B1": "7"})
	long := "=XFD2" + strings.Repeat(`&"`+strings.Repeat("x", 200)+`"`, 30)
	requireRefused(t, "a text for each column", func() error { return book.SetFormula("A1:XFD1", long) })
	assert.Equal(t, "7", shown(t, book, "B1"))
}
