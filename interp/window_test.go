package interp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/fn"
	"github.com/calc/calc/internal/fn/library"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
)

// windowsAgree compares every window function, over ranges as row 3 spells them,
// with the interpreter. It holds the tolerances that docs/numbers.md states.
func windowsAgree(t *testing.T, data cells, rows int, ranges ...string) {
	t.Helper()
	var formulas []string
	for name := range strings.FieldsSeq("SUM AVERAGE MIN MAX COUNT COUNTA STDEV VAR.S STDEV.P VARP STDEVA VARPA") {
		for _, r := range ranges {
			formulas = append(formulas, fmt.Sprintf("@=%s(%s)", name, r))
		}
	}
	for _, r := range ranges {
		beside := strings.NewReplacer("A", "B", "B", "C").Replace(r)
		formulas = append(formulas, fmt.Sprintf("@=SUMPRODUCT(%s,%s)", beside, r), fmt.Sprintf("@=SUMPRODUCT(%s)", r))
	}
	data = withColumns(data, formulas, rows)
	plain, fast := sheettest.New(t, data, core.Options{ScalarOnly: true}), sheettest.New(t, data, core.Options{})
	recalc(t, plain)
	report, err := fast.Recalc(t.Context())
	require.NoError(t, err)
	assert.Zero(t, report.Cells[core.Scalar])
	for i, text := range formulas {
		tolerance := 1e-11
		if strings.HasPrefix(text, "@=M") || strings.HasPrefix(text, "@=COUNT") {
			tolerance = 0
		}
		for row := 2; row < rows+2; row++ {
			got, want := fast.Book().Sheets[0].Cells.At(row, firstColumn+i), plain.Book().Sheets[0].Cells.At(row, firstColumn+i)
			if got != want && !(math.Abs(got.Float()-want.Float()) <= tolerance*math.Abs(want.Float())) {
				t.Errorf("%s in row %d = %v (%x), want %v (%x)", text, row+1, got.Float(), got, want.Float(), want)
				break
			}
		}
	}
}

func TestWindowsAgree(t *testing.T) {
	const rows = 400
	for seed := range *seeds {
		rng := rand.New(rand.NewPCG(seed, 3))
		column := func(number func() float64, others ...any) []any {
			values := make([]any, rows+20)
			for i := range values {
				if values[i] = number(); len(others) > 0 && rng.IntN(70) == 0 {
					values[i] = others[rng.IntN(len(others))]
				}
			}
			return values
		}
		for rule, values := range map[string][]any{
			"1E15 enters and leaves":       column(rng.Float64, 1e15, -1e15),
			"a large offset":               column(func() float64 { return 1e9 + rng.Float64() }),
			"sums that cancel":             column(func() float64 { return float64(rng.IntN(7)-3) / 10 }),
			"all alike":                    column(func() float64 { return 0.1 }, 7),
			"blanks, text and logic":       column(rng.NormFloat64, nil, "", "pear", "2", true, false),
			"the first error wins":         column(rng.NormFloat64, "#N/A", "#DIV/0!"),
			"overflow":                     column(rng.NormFloat64, 1.5e308, -1.5e308, 1e200),
			"alike, and too big to sum":    column(func() float64 { return 9.9e307 }),
			"alike, and too big to square": column(func() float64 { return 1.1e200 }, -3e180),
			"squares near overflow":        column(func() float64 { return rng.NormFloat64() * 2e153 }),
			"squares near underflow":       column(func() float64 { return rng.NormFloat64() * 2e-154 }),
			"a last digit apart":           column(func() float64 { return 1 + float64(rng.IntN(2))*0x1p-52 }),
			"tiny numbers":                 column(func() float64 { return rng.NormFloat64() * 1e-140 }),
			"hardly any, and the end":      {nil, nil, nil, nil, 3, "pear", 4},
		} {
			t.Run(rule, func(t *testing.T) {
				windowsAgree(t, cells{"A1": values, "B1": column(rng.Float64)}, rows, "A1:A50", "$A$1:A3", "A3:$A$402", "A3:B40", "A3:A$200")
			})
		}
	}
}

func TestRunningProductsHaveTheSameBits(t *testing.T) {
	data := cells{"A1:A200": 0.1, "B1:B150": "@=ROW()", "A3": "pear", "B170": "#N/A", "A171": "#DIV/0!", "A190": nil}
	sameResults(t, data, []string{
		"@=SUMPRODUCT(A$3:A3,B$3:B3)", "@=SUMPRODUCT(B$3:B3,A$4:A4,A$5:A5)", "@=SUMPRODUCT(A$3:A3,B$3:B4)", "@=SUMPRODUCT(A$1:A3,B$4:B$90)",
	}, 200, core.Options{})
}

func TestArraysOfMovingRangesAgree(t *testing.T) {
	const rows = 200
	rng := rand.New(rand.NewPCG(5, 5))
	formulas := []string{
		"@=SUMPRODUCT(LN(1+A$3:A3))", "@=SUMPRODUCT(A3:A$210/(1+$D$1)^(ROW(A3:A$210)-ROW($A$2)))", "@=SUMPRODUCT(--(A3:A60>B4:B61),B3:B60)",
		"@=SUMPRODUCT(A$3:A3*A3)", "@=SUMPRODUCT(IF(A$3:A3>0.5,1,2)*B$3:B3)", "@=SUMPRODUCT(IFERROR(1*A$3:A3,0))", "@=SUMPRODUCT(A$3:A3*B$3:B4)",
		"@=SUM(A$3:A3*2)", "@=RSQ(A$3:A8^2,A$3:A8+B$3:B8)", "@=SUMPRODUCT(LEN(A$3:A3&B$3:B3))", "@=SUMPRODUCT(A$3:A3>0.5)",
		"{=PRODUCT(1+A$3:A3/9)}", "{=SUM(IF(A$3:A3>0.5,B$3:B3,0))}", "{=MAX(IF(A$3:A3>0.5,B$3:B3))}", "{=COUNT(1/A$3:A3)}", "{=SUM(A$3:A3>0.5)}",
		"{=MEDIAN(ABS(A$3:A3-$D$1))}", "{=STDEV(A3:A90/A4:A91)+SUM(B$3:B3)}", "{=NPV($D$1,A3:A$210*B3:B$210)}", "{=SMALL(-A$3:A3,{1,2})}",
	}
	for _, others := range [][]any{{0.5}, {nil, "2", true, 0}, {"pear", "#N/A", -1}} {
		data := cells{"D1": 0.05}
		for _, first := range []string{"A1", "B1"} {
			values := make([]any, rows+20)
			for i := range values {
				if values[i] = rng.Float64(); rng.IntN(60) == 0 {
					values[i] = others[rng.IntN(len(others))]
				}
			}
			data[first] = values
		}
		columnsAreNear(t, data, formulas, rows)
	}
}

// columnsAreNear fills formulas down, and compares them with the interpreter.
func columnsAreNear(t *testing.T, data cells, formulas []string, rows int) {
	t.Helper()
	formulas = sheettest.Sample(formulas)
	var results [2]*grid.Sheet
	for i, options := range []core.Options{{ScalarOnly: true}, {}} {
		engine := sheettest.New(t, data, options)
		for col, text := range formulas {
			fillDown(t, engine, text, firstColumn+col, rows)
		}
		recalc(t, engine)
		results[i] = engine.Book().Sheets[0].Cells
	}
	for col, text := range formulas {
		for row := 2; row < rows+2; row++ {
			requireNear(t, results[0].At(row, firstColumn+col), results[1].At(row, firstColumn+col), text, row)
		}
	}
}

// Where its range is one cell, as in the first or last row, a function may get a scalar in place of the array.
func TestMovingArraysWithTextsAndLogicalsAgree(t *testing.T) {
	const rows = 150
	var calls []string
	for _, name := range library.Names() {
		switch f := library.Lookup(name); {
		case f.Traits.Has(fn.Pairwise) && len(f.Params) == 2:
			calls = append(calls, name+"(?,[B])")
		case f.Aggregate != nil || f.Traits.Has(fn.Summarizes) && len(f.Params) == 1:
			calls = append(calls, name+"(?)")
		}
	}
	calls = append(calls, "SUMPRODUCT(?)", "SUMPRODUCT(?,[B])", "SUM(?,?)", "NPV(0.1,?)", "FORECAST(1,?,[B])", "SMALL(?,1)", "LARGE(?,{1,2})",
		"PERCENTILE(?,B3)", "QUARTILE(?,1+1)", "LET(k,1,LARGE(?,k))")
	arrays := []string{
		`IFERROR([A],"")`, `IF(ISNUMBER([A]),[A])`, `IF([B]>0.3,[A],"7")`, `IF(ISERROR([A]),TRUE,[A])`, `IFERROR([B]/[A],[A]&"x")`,
		`+[A]`, `IF($B$3,+[A])`, `--(IFERROR([A],"")<>"")`, `LEN(IF([B]>0,[A],))`,
		`FILTER([A],ISNUMBER([A]))`, `FILTER([A]&"",[B]>0.9,"7")`, `FILTER([A],[B]>0.3,0)`, `FILTER([B],[A],0)`, `FILTER([A],[A]<>0,NA())`,
		`LET(r,[A],k,"",IFERROR(r,k))`,
	}
	others := []any{nil, "", "pear", "2", true, false, "#N/A"}
	for seed, end := range others {
		rng := rand.New(rand.NewPCG(uint64(seed), 7))
		a, b := make([]any, rows), make([]any, rows)
		for i := range a {
			if a[i], b[i] = 1+rng.Float64(), rng.Float64(); rng.IntN(8) == 0 {
				a[i] = others[rng.IntN(len(others)-seed%2)]
			}
		}
		a[0], a[rows-1] = end, end
		var formulas []string
		for _, call := range calls {
			for i, array := range arrays {
				if end != nil && i%3 != seed%3 {
					continue // for speed
				}
				moving := []string{"X$3:X3", "X3:X$152", "X3:X50"}[rng.IntN(3)]
				ranges := strings.NewReplacer("[A]", strings.ReplaceAll(moving, "X", "A"), "[B]", strings.ReplaceAll(moving, "X", "B"))
				formulas = append(formulas, "{="+ranges.Replace(strings.ReplaceAll(call, "?", array))+"}")
			}
		}
		columnsAreNear(t, cells{"A3": a, "B3": b}, formulas, rows)
	}
}

func TestFixedPartsAndChoicesInMovingArraysAgree(t *testing.T) {
	const rows = 70
	arrays := []string{
		`[B]*(TODAY()>[B])`, `[B]+EOMONTH($B$3,2)`, `[B]-AVERAGE($B:$B)`, `[B]*ROW()`, `[B]*SUM($B$3:$B$4*ROW())`, `[B]*$B$3:$B$4`,
		`[B]*COUNT(B$3:B3)`,
		`[B]*IF($B$1:$B$99>2,1,2)`, `[B]*INDEX($B:$B,CHOOSE($B$1:$B$99,3,4,5))`, `[B]*SINGLE($B$1:$B$99)`, `[B]*SUM(MAP({1,2},LAMBDA(x,x*$B$3)))`,
		`[B]*SUM(MAP({1,2},LAMBDA(x,x*B3)))`, `LET(k,MAX($B:$B),j,k+1,[B]/j)`, `LET(k,$B$1:$B$99+0,[B]*k)`, `LET(k,ROW()+0,[B]*k)`,
		`IFS([B]=1,[A],[B]=2,-[B],TRUE,0)`, `IFS(FALSE,1,[A],[B])`, `IFS(TRUE,[A])`, `SWITCH([A],1,5,"pear",[B],)`, `SWITCH(2,[B],[A],0)`,
		`CHOOSE([B],1,[A],"7")`, `CHOOSE($B$3,[A],[B],4)`, `CHOOSE({1,2},[A],[B])`, `EDATE(+[B],1)`, `IFERROR(EDATE([B],1),3)`,
		`VLOOKUP([B],$B$3:$C$20,2,0)`, `VLOOKUP([B],$B$3:$C$20,1+([B]>1),0)`, `COUNTIF($B$3:$B$20,[A])`, `COUNTIF([B],[B])`,
		`LARGE($B$3:$B$20,[B])`,
		`INDEX($C$3:$C$20,MATCH([B],$B$3:$B$20,0))`, `XLOOKUP([A],$B$3:$B$20,$B$3:$C$20,0)`, `INDEX($B$3:$B$72,IF(TRUE,0,[B]))`, `SEQUENCE([B])`,
		`FILTER([A],[B]<TODAY(),TODAY())`, `FILTER([B],[B]>=MEDIAN($B:$B),0)`,
		`LET(k,XLOOKUP(2,$B$3:$B$20,$C$3:$C$20),[B]*k+ROW(k))`, `LET(k,INDEX($A$3:$A$99,90),IF([B]>1,k,COUNTA(k)))`,
		`LET(k,IF($B$3>1,$A$4,$A$5),[B]*SUM(k))`, `LET(k,INDEX($B$3:$C$9,0,1),[B]*SUM(k))`, `LET(k,INDEX($C:$C,B3),[B]*k)`,
		`LET(k,VLOOKUP(2,$B$3:$C$20,2,0),[B]*k)`, `LET(k,VLOOKUP($B$1:$B$99,$B$3:$C$20,2,0),[B]*k)`, `LET(k,SUM($B$1:$B$99*1),[B]*k)`,
		`[B]*IF(COUNTIF($B$3:$B$20,2)>0,1,-1)`, `[B]*IF(COUNTIF($B$3:$B$20,$B$1:$B$99)>5,1,-1)`, `CHOOSE(MATCH($B$3,{3,2,1},0),[A],[B],4)`,
		`IF(MATCH([B],{3,2,1},0)>1,[B],0)`, `IF(SUM([B])>9,[B],0)`, `IF(ROW([B])>9,[B],0)`, `[B]*IF(N($B$1:$B$99)>1,1,2)`,
	}
	movingArraysAgree(t, rows, arrays, []string{"SUM(?)", "SUMPRODUCT(?)", "COUNTA(?)", "MEDIAN(?)"}, "X$3:X3", "X3:X$72")
}

func TestMovingArraysPastTheDataAgree(t *testing.T) {
	arrays := []string{
		`IFERROR([A],0)`, `IF([B]>1,[B])`, `[B]+1`, `[B]-9`, `1/[B]`, `[B]&""`, `+[B]`, `([B]="")*ROW([B])`, `IF(ROW([B])>900,1)`, `[B]*[C]+[C]`,
		`FILTER([B],[B]<>"",0)`, `FILTER([B]+1,[B]<2,0)`,
	}
	calls := []string{"SUM(?)", "MAX(?)", "MIN(?)", "AVERAGE(?)", "COUNT(?)", "COUNTA(?)", "STDEV(?)", "AVERAGEA(?)", "SUMPRODUCT(?,[C]+0)",
		"MEDIAN(?)", "SMALL(?,40)", "PRODUCT(?)", "RSQ(?,[C])"}
	movingArraysAgree(t, 50, arrays, calls, "X3:X$1200", "X30:X1200")
}

// movingArraysAgree puts each array in each call, as a plain and as an array formula. Column A is messy, and C is the longest.
func movingArraysAgree(t *testing.T, rows int, arrays, calls []string, ranges ...string) {
	t.Helper()
	for seed, moving := range ranges {
		rng := rand.New(rand.NewPCG(uint64(seed), 9))
		a, b := make([]any, rows), make([]any, rows)
		for i := range a {
			a[i], b[i] = []any{1, 2, 0.5, 3, nil, "pear", "2", true}[rng.IntN(8)], 1+rng.IntN(3)
		}
		a[rows/2] = "#N/A"
		var formulas []string
		for _, call := range calls {
			for _, array := range arrays {
				text := strings.ReplaceAll(call, "?", array)
				for _, col := range []string{"A", "B", "C"} {
					text = strings.ReplaceAll(text, "["+col+"]", strings.ReplaceAll(moving, "X", col))
				}
				formulas = append(formulas, "@="+text, "{="+text+"}")
			}
		}
		columnsAreNear(t, cells{"A3": a, "B3": b, "C3:C90": "@=ROW()"}, formulas, rows)
	}
}

func TestBlanksInMovingArrays(t *testing.T) {
	const rows = 100
	for _, tc := range []struct {
		formula     string
		first, last float64
	}{
		{`{=COUNTA(+A$3:A3)*(ROW()>3)}`, 0, 100},
		{`{=SUM(--(IFERROR(B$3:B3,"")<>""))}`, 0, 100},
		{`{=SUM(IF(ISNUMBER(IFERROR(B3:B$102,"")),1,0))-SUM(LEN(IF(C$3:C3>0,B$3:B3,"")))}`, 100, -99},
		{`{=LARGE(LEN(IF(C$3:C3>0,B$3:B3,"")),C3+0)}`, 0, 1},
	} {
		engine := sheettest.New(t, cells{"A4:A90": 1, "B4:B102": 1, "C3:C102": 1}, core.Options{})
		fillDown(t, engine, tc.formula, firstColumn, rows)
		recalc(t, engine)
		results := engine.Book().Sheets[0].Cells
		assert.Equal(t, grid.Number(tc.first), results.At(2, firstColumn), tc.formula)
		assert.Equal(t, grid.Number(tc.last), results.At(rows+1, firstColumn), tc.formula)
	}
}

func TestMovingRangesByOtherNamesAgree(t *testing.T) {
	const rows = 120
	var formulas []string
	for _, moving := range []string{
		"A$3:A3", "INDEX(A$3:A$200,1):A3", "A$3:INDEX(A:A,ROW())", "INDEX(A:A,ROW()):A$122", "INDEX(A:A,60):A3", "A$3:INDEX(A$1:A$90,ROW())",
		"A$3:INDEX(A:A,ROW()+(ROW()=70))", "A$3:INDEX(A:A,ROW()+SUM(C$1:C$200*1))",
		"INDEX(A:A,ROW()):INDEX(A:A,ROW()+40)", "A$3:INDEX(A:B,ROW(),2)",
	} {
		for _, text := range []string{
			"SUM(IFERROR(?,0))", "SUMPRODUCT(IFERROR(?*?,0))", "LET(r,?,k,2,s,r,SUMPRODUCT(IFERROR(s*k,0))+COUNT(r))",
			"COUNTA(FILTER(?,ISNUMBER(?)))",
			"LET(r,?,LET(r,B$3:B3,SUMPRODUCT(r*2))+MEDIAN(IF(ISNUMBER(r),r)))", "LET(r,?,LAMBDA(x,y,SUM(IFERROR(r*x,0))+SUM(y*1))(2,B3))",
			"LET(k,B3+1,SUM(LET(r,?,IFERROR(r*k,0))))", "LET(k,B3*0+1,r,?,LARGE(IFERROR(r,0),k))",
		} {
			text = strings.ReplaceAll(text, "?", moving)
			formulas = append(formulas, "@="+text, "{="+text+"}")
		}
	}
	rng := rand.New(rand.NewPCG(8, 8))
	a := make([]any, 200)
	for i := range a {
		a[i] = []any{rng.Float64(), rng.Float64(), rng.Float64(), nil, "2", true, "#N/A"}[rng.IntN(7)]
	}
	columnsAreNear(t, cells{"A1": a, "B1:B200": "@=ROW()", "C1:C2": 1}, formulas, rows)
}

func TestStatisticsAcrossAgree(t *testing.T) {
	const cols = 300
	formulas := []string{
		"NPV($A$3,$B1:B1)", "NPV(B2,B1:$KZ1)", "MEDIAN($B1:B1)", "PERCENTILE(B1:CZ1,$A$3)", "RSQ($B1:F1,$B2:F2)", "PRODUCT($B2:B2,2)",
		"SUMPRODUCT($B1:B1/(1+$A$3)^$B2:B2)", "SUMPRODUCT(LN($B1:B1),$B2:B2)", "SUMPRODUCT($B1:B1*B2)", "SUMPRODUCT(ROW($B2:B2)*$B1:B1)",
		"SMALL($B1:B1,$B2:C2)", "SUMSQ($B1:B1*2)", "RSQ($B1:F1^2,$B2:F2)", "FORECAST(B2,$B1:F1,$B2:F2)",
	}
	rng := rand.New(rand.NewPCG(6, 6))
	for _, others := range [][]any{{0.5}, {nil, "2", true, 0}, {"pear", "#N/A", -1}} {
		data := cells{"A3": 0.05}
		for i := range 2 * (cols + 20) {
			at := fmt.Sprint(grid.ColumnName(1+i/2), 1+i%2)
			if data[at] = rng.Float64(); rng.IntN(80) == 0 {
				data[at] = others[rng.IntN(len(others))]
			}
		}
		for i, text := range formulas {
			data[fmt.Sprintf("B%d:%s%[1]d", 5+i, grid.ColumnName(cols))] = "@=" + text
		}
		plain, fast := sheettest.New(t, data, core.Options{ScalarOnly: true}), sheettest.New(t, data, core.Options{})
		recalc(t, plain)
		recalc(t, fast)
		for at, want := range plain.Book().Sheets[0].Cells.Filled(grid.Rect{Top: 4, Bottom: 30, Right: cols + 1}) {
			requireNear(t, want, fast.Book().Sheets[0].Cells.At(at.Row, at.Col), formulas[at.Row-4], at.Col)
		}
	}
}

func requireNear(t *testing.T, want, got grid.Cell, formula string, place int) {
	t.Helper()
	if got != want && !(math.Abs(got.Float()-want.Float()) <= 1e-11*math.Abs(want.Float())) {
		t.Fatalf("copy %d of %s = %v (%x), want %v (%x)", place, formula, got.Float(), got, want.Float(), want)
	}
}

// fillDown copies a plain or legacy array formula down from row 3.
func fillDown(t *testing.T, engine core.Engine, text string, col, rows int) {
	t.Helper()
	f := model.Formula{Text: strings.TrimSuffix(text[2:], "}"), Origin: grid.Pos{Row: 2, Col: col}}
	if text[0] == '{' {
		f.Kind = model.Array
	}
	for row := range rows {
		require.NoError(t, engine.Place(model.Area{Rect: grid.Pos{Row: 2 + row, Col: col}.Rect()}, &f))
	}
}

func TestRunningTotalsPastTheShortSums(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	values := make([]any, 4200)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	values[4120], values[4150] = 1e15, -1e15
	windowsAgree(t, cells{"A1": values}, 100, "$A$1:A4070")

	formulas := []string{"@=SUM($A$1:A3)", "@=AVERAGE($A$1:A3)"}
	sameResults(t, cells{"A1": values}, formulas, 4000, core.Options{}) // short ones have the same bits
}

func TestWindowsOverflowAsExcelsOrderDoes(t *testing.T) {
	windowsAgree(t, cells{"A1:A200": 1, "A80": []any{1.5e308, 1.5e308, -1.5e308}}, 100, "A3:A60")
}

func TestWindowsWrittenOutCellByCell(t *testing.T) {
	const rows = 300
	data := cells{"A1:A400": 0.5}
	for row := 1; row <= rows; row++ {
		data[fmt.Sprint("B", row)] = fmt.Sprintf("@=SUM(A%d:A%d)", row, row+99)
	}
	engine := sheettest.New(t, data, core.Options{})
	report, err := engine.Recalc(t.Context())
	require.NoError(t, err)
	assert.Equal(t, rows, report.Cells[core.Vector])
	assert.Equal(t, grid.Number(50), engine.Book().Sheets[0].Cells.At(rows-1, 1))
}

func TestRunningSubtotalsAgree(t *testing.T) {
	const rows = 120
	var formulas []string
	for _, number := range []int{1, 2, 3, 4, 5, 7, 9, 11, 101, 103, 104, 109} {
		formulas = append(formulas, fmt.Sprintf("@=SUBTOTAL(%d,$A$1:$B3)", number), fmt.Sprintf("@=SUBTOTAL(%d,$B3:$B50)", number))
	}
	data := withColumns(cells{
		"A1:A19": "@=ROW()", "A20": "=SUBTOTAL(9,A1:A19)", "A21:A130": "@=-ROW()",
		"B1": []any{1, "pear", nil, "#N/A", true, 7, 8, 9, 10}, "B40:B60": "@=ROW()*2", "B61:B63": "@=AGGREGATE(9,0,B40:B60)", "B110": "#DIV/0!",
	}, formulas, rows)
	hide := func(book *model.Book) {
		book.Sheets[0].HiddenRows, book.Sheets[0].Filters = []int{3, 6, 45, 46, 109}, []grid.Rect{{Bottom: 10, Right: 2}}
	}
	plain, fast := sheettest.New(t, data, core.Options{ScalarOnly: true}, hide), sheettest.New(t, data, core.Options{}, hide)
	recalc(t, plain)
	report, err := fast.Recalc(t.Context())
	require.NoError(t, err)
	assert.GreaterOrEqual(t, report.Cells[core.Vector], len(formulas)*rows)
	for i, text := range formulas {
		for row := 2; row < rows+2; row++ {
			got, want := fast.Book().Sheets[0].Cells.At(row, firstColumn+i), plain.Book().Sheets[0].Cells.At(row, firstColumn+i)
			require.True(t, got == want || math.Abs(got.Float()-want.Float()) <= 1e-11*math.Abs(want.Float()),
				"%s in row %d = %x, want %x", text, row+1, got, want)
		}
	}
}
