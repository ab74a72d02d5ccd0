package interp_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/device/devicetest"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
	"github.com/calc/calc/internal/vector"
)

const loanRows = 300

// loans has rates, terms, amounts and grades from row 3, and a table of grades above them.
func loans() cells {
	rng := rand.New(rand.NewPCG(3, 4))
	columns := [4][]any{{"AA", "B"}, {"ab", "c"}, {1.5, 2.5}, {10, 20}}
	for range loanRows {
		row := []any{0.001 + rng.Float64()/50, 12 + rng.IntN(200), 1000 + 9000*rng.Float64(), []string{"aa", "B", "AB", "none"}[rng.IntN(4)]}
		for k := range columns {
			columns[k] = append(columns[k], row[k])
		}
	}
	return cells{"A1": columns[0], "B1": columns[1], "C1": columns[2], "D1": columns[3]}
}

// formulasWithFastForms are for row 3 of [loans].
var formulasWithFastForms = []string{
	"PMT(A3,B3,C3)", "PPMT(A3,5,B3,C3)+IPMT(A3,1,B3,C3,100,1)", "NPV(A3,B3:C3,7)", "PRODUCT(A3:D3)", "IRR(A3:C3*{-1E6,1,1})",
	"NORM.S.INV(A3)", "RAND()+A3*RAND()", "RANDBETWEEN(1,B3)", "COUNTA(A3:E3)", `SUMIFS(A3:C3,$A$1:$C$1,"a*")+SUMIF($A$2:$C$2,">2",A3:C3)`,
	"IFNA(VLOOKUP(D3,$A$1:$D$2,3,FALSE),0)*C3", "XLOOKUP(B3,$D$1:$D$2,$A$1:$A$2,,-1)", "INDEX(A3:D3,1+MOD(B3,4))",
	"INDEX($A$1:$D$2,1+MOD(B3,2),MATCH(B3,{0,50,100,150}))", `IF(D3="b",C3,-C3)`, "SUMPRODUCT(EXP(-A3*SEQUENCE(5000)))",
	"SUMPRODUCT($E$4:$E$9000*A3+($C$4:$C$9000>5000)*A3)",
}

func filledDown(formulas ...string) (filled []string) {
	for _, text := range formulas {
		filled = append(filled, "@="+text)
	}
	return filled
}

// sweepLoans compiles a formula for row 3 of [loans], and runs all the rows as its scenarios.
func sweepLoans(t *testing.T, text string, options core.Options) (core.Plan, *vector.Batch, [3]int) {
	t.Helper()
	data := loans()
	data["F3"] = "=" + text
	engine := sheettest.New(t, data, options)
	b := &vector.Batch{Lanes: loanRows, In: vector.Columns(4, loanRows), Out: vector.Columns(1, loanRows)}
	var inputs []model.Place
	for col, column := range b.In {
		inputs = append(inputs, model.Place{Pos: grid.Pos{Row: 2, Col: col}})
		engine.Book().Sheets[0].Cells.Column(col).Read(column, 2)
	}
	f, err := engine.Compile(t.Context(), inputs, []model.Place{{Pos: grid.Pos{Row: 2, Col: firstColumn}}})
	require.NoError(t, err)
	b.Strings = f.Strings()
	outcome, err := f.Run(t.Context(), b)
	require.NoError(t, err)
	return f.Plan(), b, outcome.Scenarios
}

func sameScenarios(t *testing.T, text string, options core.Options) (core.Plan, [3]int) {
	t.Helper()
	plan, got, ran := sweepLoans(t, text, options)
	_, want, _ := sweepLoans(t, text, core.Options{ScalarOnly: true})
	for lane, c := range got.Out[0] {
		if w := want.Out[0][lane]; c.IsText() && w.IsText() {
			require.Equal(t, want.Strings.Text(w), got.Strings.Text(c), text)
		} else {
			require.Equal(t, w, c, "%s in scenario %d", text, lane)
		}
	}
	return plan, ran
}

// Package sheettest checks the same of every formula in the functions' own tests.
func TestSweepsAndBlocksCompileTheSameFormulas(t *testing.T) {
	for _, text := range sheettest.Sample(formulasWithFastForms) {
		assert.Equal(t, [3]int{core.Vector: loanRows}, sameResults(t, loans(), filledDown(text), loanRows, core.Options{}), text)
		plan, ran := sameScenarios(t, text, core.Options{})
		assert.Empty(t, plan.Interpreted, text)
		assert.Equal(t, [3]int{core.Vector: loanRows}, ran, text)
	}
}

func TestADeviceRunsEveryFastForm(t *testing.T) {
	if testing.Short() {
		t.Skip("kernels take long to build")
	}
	options := core.Options{Device: devicetest.Device(t), DeviceCells: 1}
	ran := sameResults(t, loans(), filledDown(formulasWithFastForms...), loanRows, options)
	assert.Zero(t, ran[core.Vector])
	assert.Greater(t, ran[core.OpenCL], (len(formulasWithFastForms)-1)*loanRows) // it leaves text that is no key
	for _, text := range formulasWithFastForms {
		sameScenarios(t, text, options)
	}
}

func TestARareFunctionRunsInsideTheProgram(t *testing.T) {
	for _, text := range []string{
		`IF(LEFT(D3)="a",(C3*2+A3)/B3-1,D3&"-"&TEXT(C3*A3/B3+A3^2,"0.0"))`,
		"EXP(-A3*GAMMALN(B3))*C3+1", `2*IFERROR(VLOOKUP(D3&"A",$A$1:$D$2,4,FALSE),B3/7)-1`,
		`SWITCH(D3,"aa",FACT(B3/20),"b",GCD(B3,12),LEN(C3))*A3`, `IFS(B3<50,A3,ISEVEN(B3),RATE(B3,-C3/9,C3),TRUE,SLN(C3,0,B3))+1`,
		"CHOOSE(1+MOD(B3,2),COMBIN(B3,2),0)*A3/2", "LET(g,GAMMA(1+A3),g*g-g/C3+1)", "SUM(SEQUENCE(B3))*A3/3-C3^2",
	} {
		assert.Equal(t, [3]int{core.Vector: loanRows}, sameResults(t, loans(), filledDown(text), loanRows, core.Options{}), text)
		plan, ran := sameScenarios(t, text, core.Options{})
		assert.LessOrEqual(t, len(plan.Interpreted), 1, text) // a sweep has more forms
		assert.Equal(t, [3]int{core.Vector: loanRows}, ran, text)
	}
}

func TestARangeCutToOneCellIsReportedWhenFilledDown(t *testing.T) {
	for _, text := range []string{
		"ROW()*$A$1:$Z$1", "SUM(FILTER($A$1:$A$40,$A$1:$A$40>IF($A:$A,1)))", "IF(A3*2+1>A3/3,XLOOKUP(INDEX($A$1:$Z$1,0),{2},{3}))",
	} {
		engine := calculated(t, cells{"A1:Z1": 2, "A2:A300": 2, "H3:H300": "@=" + text})
		assert.Len(t, engine.Diagnostics(t.Context()), 298, text)
	}
}

// An array that is too large would end the recalculation, had any lane asked for it.
func TestACallRunsOnlyInTheLanesThatTakeItsBranch(t *testing.T) {
	const costly = "SUM(SEQUENCE(B3))"
	for _, text := range []string{
		"IF(B3>100,0," + costly + ")*2", "IFS(B3>100,0," + costly + ">0,1)*2", "IFERROR(1/(B3>100)," + costly + ")*2",
		"SWITCH(B3>100,TRUE,0," + costly + ")*2", "CHOOSE(1+(B3>100)," + costly + ",0)*2", "IF(B3<=100,IF(A3>0," + costly + "))*2",
	} {
		ran := sameResults(t, loans(), filledDown(text), loanRows, core.Options{Limits: budget.Limits{ArrayCells: 100}})
		assert.Equal(t, [3]int{core.Vector: loanRows}, ran, text)
	}
}
