package calc_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/calc/calc"
)

// scripted returns a book as a script writes it: plain formulas with no results, over a small table in A1:C3.
func scripted(t *testing.T, options *calc.Options, formulas typed, change ...func(*excelize.File)) *calc.Book {
	t.Helper()
	file := excelize.NewFile()
	for cell, row := range map[string][]any{"A1": {"EU", 4, 10}, "A2": {"US", 6, 20}, "A3": {"EU", 10, 30}} {
		require.NoError(t, file.SetSheetRow("Sheet1", cell, &row))
	}
	for cell, text := range formulas {
		require.NoError(t, file.SetCellFormula("Sheet1", cell, text))
	}
	for _, apply := range change {
		apply(file)
	}
	data, err := file.WriteToBuffer()
	require.NoError(t, err)
	book, err := calc.OpenReader(t.Context(), data, options)
	return closedAtEnd(t, book, err)
}

func iterating(t *testing.T) func(*excelize.File) {
	t.Helper()
	return func(file *excelize.File) {
		require.NoError(t, file.SetCalcProps(&excelize.CalcPropsOptions{Iterate: new(true)}))
	}
}

// doubts returns diagnostics as "code cell", joined by commas.
func doubts(t *testing.T, book *calc.Book, targets ...string) string {
	t.Helper()
	diagnostics, err := book.Diagnostics(t.Context(), targets...)
	require.NoError(t, err)
	return brief(diagnostics)
}

func brief(diagnostics []calc.Diagnostic) string {
	var list []string
	for _, d := range diagnostics {
		list = append(list, string(d.Code)+" "+strings.TrimPrefix(d.Cell, "Sheet1!"))
	}
	return strings.Join(list, ", ")
}

func TestDiagnosticsLastAsLongAsTheirCause(t *testing.T) {
	book := bookOf(t, &calc.Options{Limits: calc.Limits{TextLength: 9}}, typed{
		"A1": "=B1", "B1": "=A1", "C1:D3": "=MACRO()", "E1": `=REPT("a",F1)`, "F1": "10", "G1": `=INTEGRATE("-x^2",0,1)`,
	})
	const all = "cycle A1, unsupported C1:D3, limit_exceeded E1, negated_base G1"
	assert.Equal(t, all, doubts(t, book))
	assert.Len(t, book.Warnings(), 2)
	clone := closedAtEnd(t, book.Clone(), nil)
	report, err := clone.Recalc(t.Context())
	require.NoError(t, err)
	assert.Equal(t, all, brief(report.Diagnostics))
	for _, target := range []string{"B1", "C1:D3", "F1", "G1"} {
		require.NoError(t, clone.Set(target, 1))
	}
	assert.Empty(t, doubts(t, clone))
	assert.Equal(t, all, doubts(t, book))
}

func TestDiagnosticsOfATarget(t *testing.T) {
	book := bookOf(t, nil, typed{
		"A1": "=A1", "A9": "=MACRO()", "B1:B9": "=A1+1", "C1": "=SUM(B2:B8)", "D1": "=B1+B9", "E1": `=INDIRECT("C1")`,
		"F1": "=B9", "F2:F500": "=F1",
	})
	for target, want := range map[string]string{
		"C1": "", "B1": "cycle A1", "F500": "unsupported A9", "=B9*2": "unsupported A9",
		"D1": "cycle A1, unsupported A9", "E1": "cycle A1, unsupported A9",
	} {
		assert.Equal(t, want, doubts(t, book, target), target)
	}
	_, err := book.Diagnostics(t.Context(), "Nowhere")
	assert.ErrorContains(t, err, "Nowhere")
}

func TestStrictFailsWhatIsInDoubt(t *testing.T) {
	book := bookOf(t, &calc.Options{Strict: true}, typed{"A1": "=A1+1", "B1": "=A1*2", "C1": "=D1+1", "E1": "=IF(D1>5,E1,0)"})
	var x float64
	require.NoError(t, book.Scan(t.Context(), "C1", &x))
	_, evalErr := book.Eval(t.Context(), "=B1")
	report, recalcErr := book.Recalc(t.Context())
	_, compileErr := book.Compile(t.Context(), []string{"D1"}, []string{"B1"})
	for _, err := range []error{book.Scan(t.Context(), "B1", &x), evalErr, recalcErr, compileErr, book.Write(t.Context(), io.Discard)} {
		strict, ok := errors.AsType[*calc.StrictError](err)
		require.True(t, ok, "%v", err)
		assert.Equal(t, report.Diagnostics, strict.Diagnostics)
	}
	require.EqualError(t, recalcErr, "Sheet1!A1: circular reference, set to 0: Sheet1!A1 -> Sheet1!A1 (cycle)")

	require.NoError(t, book.Set("A1", 1))
	f, err := book.Compile(t.Context(), []string{"D1"}, []string{"E1"})
	require.NoError(t, err)
	_, err = f.Call(t.Context(), 9)
	require.ErrorContains(t, err, "circular")
	_, err = f.Call(t.Context(), 1)
	require.NoError(t, err)
}

func TestIterationThatStopsAtItsLimit(t *testing.T) {
	book := scripted(t, nil, typed{"E2": "100+E1*E2", "F2": "100+F2/2"}, iterating(t))
	for rate, want := range map[float64]string{1.05: "not_converged E2", 0.5: "", -1: "not_converged E2"} {
		require.NoError(t, book.Set("E1", rate))
		assert.Equal(t, want, doubts(t, book), rate)
	}
	require.NoError(t, book.Set("E1", 0.5))
	f, err := book.Compile(t.Context(), []string{"E1", "Z1"}, []string{"E2"})
	require.NoError(t, err)
	scenarios, err := book.CSVScenarios(strings.NewReader("E1,Z1\n0.1,1\n2,1\n"), calc.CSVFormat{})
	require.NoError(t, err)
	summary, err := f.Sweep(t.Context(), scenarios, nil)
	require.NoError(t, err)
	assert.Contains(t, brief(summary.Diagnostics), "not_converged E2")
}

func TestArraysThatAScriptCannotHaveMeantToCut(t *testing.T) {
	for text, dynamic := range map[string]string{
		`UNIQUE(A1:A3)`:                              "EU",
		`SUM(B1:B3*C1:C3)`:                           "460",
		`MAX(IF(A1:A3="EU",C1:C3))`:                  "30",
		`SUMPRODUCT(IF(A1:A3="EU",C1:C3))`:           "40",
		`TEXTJOIN(",",TRUE,IF(A1:A3="EU",B1:B3,""))`: "4,10",
		`SUM(SUMIF(A1:A3,A1:A2,B1:B3))`:              "20",
		`LET(x,B1:B3,SUM(x*2))`:                      "40",
		`B1:B3*2`:                                    "8",
		`XLOOKUP("US",A1:A3,B1:C3)`:                  "6",
		`ROW(A1:A5)`:                                 "1",
		`2*COLUMN(B1:C1)+1`:                          "5",
		`ISFORMULA(A1:A3)`:                           "FALSE",
		`B1*{1,2}`:                                   "4",
	} {
		for _, cell := range []string{"E1", "E9"} {
			assert.Equal(t, "array_cut "+cell, doubts(t, scripted(t, nil, typed{cell: text})), text)
			book := reopened(t, scripted(t, &calc.Options{Dynamic: true}, typed{cell: text}), &calc.Options{Strict: true})
			assert.Equal(t, dynamic, shown(t, book, cell), text)
		}
	}
}

func TestPlainFormulasThatAreSound(t *testing.T) {
	for _, text := range []string{
		`SUMPRODUCT(B1:B3*C1:C3)`, `INDEX(B1:B3,MATCH("US",A1:A3,0))`, `FILTER(B1:B3,A1:A3="US")`, `SUM(UNIQUE(B1:B3))`, `_xlfn.SINGLE(B1:B3)`,
		`B:B*C:C`, `MAX(0,C:C-B:B)`, `VLOOKUP(A:A,$A$1:$C$3,2,FALSE)`, `SUM(OFFSET($B$1,0,0,B:B))`,
		`ROW()-MIN(ROW($B$1:$B$3))+1`, `MAX(MIN(COLUMN($B$1:$C$3)))`, `SUM(LARGE($B$1:$B$3,ROW(1:1)))`, `SUM(B1*COLUMN(B:B))`,
		`SUBTOTAL(9,OFFSET($B$1,0,0,ROW()-ROW($B$1:$B$3)+1))`, `N(OFFSET($B$1,ROW()-ROW($B$1:$B$3),0))`,
		`ROW()-ROW($B$1:$B$3)`, `ROW(A1:C1)`, `MATCH(6,B1:B3,0)+ROW(B1:B3)-1`, `ADDRESS(ROW(B1:C3),COLUMN(B1:C3))`,
	} {
		assert.Empty(t, doubts(t, scripted(t, nil, typed{"E1": text, "E2": text})), text)
	}
}

func TestACutIsReportedInEachCopyAndAfterASave(t *testing.T) {
	for _, text := range []string{
		`INDEX($B$1:$B$99,MATCH(1,($A$1:$A$99="EU")*($C$1:$C$99=30),0))`, `LARGE(IF($A$1:$A$99="EU",$C$1:$C$99),1)`,
		`SUM($B$1:$B$99*$C$1:$C$99)`, `SUM(INDEX($B$1:$C$99,0,1)*2)`, `LET(a,$B$1:$B$99,SUM(a*2))`, `SUM(ROW($A$1:$A$99))`, `ROW()*{1,2}`,
		`SUM(LARGE($B$1:$B$99,ROW($1:$3)))`, `SUM(ROW(INDIRECT("1:5")))`, `MAX(COLUMN($A$1:$C$3))`, `ROW($A$1:$A$5)*2`,
		`MAX(IF($A$1:$A$99="EU",$C$1:$C$99,$B$1:$B$99),0)`, `SUM(N(OFFSET($B$1,ROW($1:$3),0)))`,
		`LET(a,$B$1:$B$99*2,SUM(a))`, `MAX(SUBTOTAL(9,OFFSET($B$1,ROW($B$1:$B$3)-1,0,2)))`, `SUM(COUNTIF(INDIRECT("B"&$C$1:$C$99+1),4))`,
	} {
		column := typed{}
		for row := range 99 {
			column[fmt.Sprint("E", row+1)] = text
		}
		book := scripted(t, nil, column)
		assert.Equal(t, "array_cut E1:E99", doubts(t, book), text)
		assert.Equal(t, "array_cut E1:E99", doubts(t, reopened(t, book, nil)), text)
	}
	assert.Equal(t, "array_cut E1, array_cut E2", doubts(t, scripted(t, nil, typed{"E1": "UNIQUE(A1:A3)", "E2": "SUM(B1:B3*C1:C3,5)"})))
}

func TestACutIsReportedInAFormulaThatWasWrittenOverAConstant(t *testing.T) {
	for text, want := range map[string]string{"SUM(B1:B3*C1:C3)": "array_cut E1", "UNIQUE(A1:A3)": "array_cut E1", `SUM(B1:B3*C1:C3)&""`: ""} {
		book := scripted(t, nil, nil, func(file *excelize.File) {
			require.NoError(t, file.SetCellInt("Sheet1", "E1", 40))
			require.NoError(t, file.SetCellFormula("Sheet1", "E1", text))
		})
		assert.Equal(t, want, doubts(t, book), text)
	}
}

func TestACutOfTheRowsOfAMovingRange(t *testing.T) {
	column := typed{}
	for row := 1; row < 100; row++ {
		column[fmt.Sprint("E", row)] = fmt.Sprintf("SUM(ROW(A%d:C%d))", row, row+2)
	}
	assert.Equal(t, "array_cut E1:E99", doubts(t, scripted(t, nil, column)))
}

func TestACutThatOnlyAScenarioMakes(t *testing.T) {
	for _, text := range []string{"IF(Z1>1,B1:B3,5)", "IF(Z1>1,SUM(B1:B3*2),5)", "IF(Z1>1,SEQUENCE(3),5)"} {
		f, err := scripted(t, &calc.Options{Strict: true}, typed{"E1": text}).Compile(t.Context(), []string{"Z1"}, []string{"E1"})
		require.NoError(t, err, text)
		_, err = f.Call(t.Context(), 2)
		assert.ErrorContains(t, err, "array_cut", text)
	}
}

func TestACutThatExcelCalculatedIsSound(t *testing.T) {
	withResult := func(file *excelize.File) {
		const sheet = "xl/worksheets/sheet1.xml"
		file.Sheet.Delete(sheet)
		file.Pkg.Store(sheet, []byte(`<worksheet><sheetData><row r="1"><c r="B1"><v>4</v></c><c r="C1"><v>10</v></c>`+
			`<c r="E1"><f>SUM(B1:B3*C1:C3)</f><v>40</v></c></row></sheetData></worksheet>`))
	}
	book := scripted(t, nil, nil, withResult)
	assert.Equal(t, "40", shown(t, book, "E1"))
	assert.Empty(t, doubts(t, book))
}

func TestStrictSeesPastTheTextOfAFormula(t *testing.T) {
	book := bookOf(t, &calc.Options{Strict: true}, typed{
		"A1:A3": "=ROW()", "B1:B2": "=ROW()", "B3": "=B3+1", "E1": "1", "D1": "=LOOKUP(E1,A1:A3,B1:B2)",
		"G1": "=SEQUENCE(MAX(1,B3))", "I1": "=SUM(G2:G3)",
	})
	for _, text := range []string{"LOOKUP(3,A1:A3,B1:B2)", "LET(f,LAMBDA(f,f(f)),f(f))", "I1"} {
		_, err := book.Eval(t.Context(), text)
		require.ErrorAs(t, err, new(*calc.StrictError), text)
	}
	require.NoError(t, book.Set("G1", nil))
	f, err := book.Compile(t.Context(), []string{"E1"}, []string{"D1"})
	require.NoError(t, err)
	_, err = f.Call(t.Context(), 2)
	require.NoError(t, err)
	_, err = f.Call(t.Context(), 3)
	assert.ErrorContains(t, err, "circular")
}

func TestDoubtfulDataLastsUntilItIsReplaced(t *testing.T) {
	book := bookOf(t, nil, typed{"A4": "old", "C1": "=SUM(A2:A3)", "D1": "=1"})
	require.NoError(t, book.BindCSV(t.Context(), "A1", strings.NewReader("x\n1\n2\n"), calc.CSVFormat{}))
	assert.Equal(t, "doubtful_data A1", doubts(t, book, "C1"))
	assert.Empty(t, doubts(t, book, "D1"))
	require.NoError(t, book.BindCSV(t.Context(), "A1", strings.NewReader("x\n1\n2\n3\n"), calc.CSVFormat{}))
	assert.Empty(t, doubts(t, book))
}

func TestTheErrorsOfADataTableNameIt(t *testing.T) {
	book := scripted(t, nil, nil, func(file *excelize.File) {
		require.NoError(t, file.SetCellFormula("Sheet1", "E1", "{1;2}", excelize.FormulaOpts{Type: new("array"), Ref: new("E1:E2")}))
		require.NoError(t, file.SetCellFormula("Sheet1", "B5", "TABLE"))
	})
	book, err := calc.OpenReader(t.Context(), bytes.NewReader(withDataTable(t, bytesOf(t, book), `ref="B5:B6" r1="E1"`)), nil)
	require.NoError(t, err)
	_, err = book.Recalc(t.Context())
	require.ErrorContains(t, err, "Sheet1!B5:B6: in a scenario of this data table, Sheet1!E1: cannot change part of the array")

	book, err = calc.OpenReader(t.Context(), bytes.NewReader(firstWorkbook(t)), nil)
	require.NoError(t, err)
	require.NoError(t, book.SetFormula("What!Z1", "=IF(A1=7,2)"))
	require.NoError(t, book.SetFormula("What!Y2:Y1100", "=SEQUENCE(1,1+(Z1=2))")) // each needs a pass of its own
	require.NoError(t, book.SetFormula("What!B4", "=Z1100"))
	_, err = book.Recalc(t.Context())
	assert.Regexp(t, `^What!B5:C7: in a scenario of this data table, What![YZ]\d+: spilled ranges`, err)
}

func TestADoubtAboutAnInputBearsOnItsReaders(t *testing.T) {
	for _, typedIn := range []string{"'5", "2/3/2023"} {
		book := bookOf(t, &calc.Options{Strict: true}, typed{"A1": "1", "B1": "=SUM(A1:A2)", "C1": "=1+1"})
		require.NoError(t, book.Enter("A1", typedIn))
		require.ErrorAs(t, errorOf(book.Get("B1")), new(*calc.StrictError), typedIn)
		assert.Equal(t, "2", shown(t, book, "C1"))
	}
}
