package interp_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/device/devicetest"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
	"github.com/calc/calc/internal/vector"
)

// The inputs of these tests are A1:A3, and the output is Z1.
var scenarioCells = sheettest.Cells{
	"A1": []any{2, 3, 1},
	"B1": []any{-10, 0, 1, 2.5, 7}, "C1": []any{"fig", "Pear", "p*", true, 3}, "D1": []any{5, 1, "x", 3, 2},
	"E1:E5": "=$A$1*B1+$A$2", "F1": []any{-100, "=A1*20", "note", "=A2*30", 60},
	"H1": 1, "I1": 2, "J1": 3, "H2": "a", "I2": "=A2", "J2": "c",
	"Other!A1": "=Sheet1!A1", "Third!A1": 4,
}

func scenarioValue(rng *rand.Rand, onlyNumbers bool) value.Value {
	odd := []value.Value{
		value.Blank, value.True, value.False, value.ErrNA, value.ErrDiv0, value.Int(0), value.Int(-1), value.Number(1e300),
		value.Text(""), value.Text("PEAR"), value.Text("p*"), value.Text("f?g"), value.Text("2"), value.Text("plum"),
	}
	switch n := rng.IntN(8); {
	case n < 2 && !onlyNumbers:
		return odd[rng.IntN(len(odd))]
	case n < 5:
		return value.Int(1 + rng.IntN(6))
	}
	return value.Number(1 + 6*rng.Float64())
}

func compileCells(t *testing.T, cells sheettest.Cells, options core.Options, setup ...func(*model.Book)) core.Function {
	t.Helper()
	all := maps.Clone(scenarioCells)
	maps.Copy(all, cells)
	inputs := []model.Place{{}, {Pos: grid.Pos{Row: 1}}, {Pos: grid.Pos{Row: 2}}}
	f, err := sheettest.New(t, all, options, setup...).Compile(t.Context(), inputs, []model.Place{{Pos: grid.Pos{Col: 25}}})
	require.NoError(t, err)
	return f
}

func runScenarios(t *testing.T, f core.Function, onlyNumbers bool) (b *vector.Batch, scenarios [3]int) {
	t.Helper()
	const lanes = 300
	rng := rand.New(rand.NewPCG(1, 2))
	b = &vector.Batch{Lanes: lanes, In: vector.Columns(3, lanes), Out: vector.Columns(1, lanes), Strings: f.Strings()}
	b.First = 5
	for _, column := range b.In {
		for lane := range column {
			column[lane] = scenarioValue(rng, onlyNumbers).Cell(b.Strings)
		}
	}
	done, err := f.Run(t.Context(), b)
	require.NoError(t, err)
	return b, done.Scenarios
}

// checkScenarios compares a function with recalculation, on values of every kind.
func checkScenarios(t *testing.T, cells sheettest.Cells, options core.Options, setup ...func(*model.Book)) core.Function {
	t.Helper()
	f := compileCells(t, cells, options, setup...)
	got, _ := runScenarios(t, f, false)
	want, _ := runScenarios(t, compileCells(t, cells, core.Options{ScalarOnly: true}, setup...), false)
	approximate := options.Device != nil && strings.Contains(fmt.Sprint(cells), "PMT")
	for lane := range got.Lanes {
		at := func(b *vector.Batch, column []grid.Cell) value.Value { return value.FromCell(column[lane], b.Strings) }
		x, y := at(got, got.Out[0]), at(want, want.Out[0])
		inputs := []value.Value{at(got, got.In[0]), at(got, got.In[1]), at(got, got.In[2])}
		switch {
		case !x.IsNumber() || !y.IsNumber():
			require.Equal(t, y.String(), x.String(), "on %v", inputs)
		case approximate && y.Float() != 0:
			require.InEpsilon(t, y.Float(), x.Float(), 1e-12, "on %v", inputs)
		default:
			require.Equal(t, want.Out[0][lane], got.Out[0][lane], "%v is not %v on %v", x.Float(), y.Float(), inputs)
		}
	}
	return f
}

func onEachExecutor(t *testing.T, test func(*testing.T, core.Options)) {
	t.Helper()
	t.Run("cpu", func(t *testing.T) { test(t, core.Options{}) })
	t.Run("opencl", func(t *testing.T) { test(t, core.Options{Device: devicetest.Device(t)}) })
}

func TestFormulasThatStayOnTheTape(t *testing.T) {
	formulas := []string{
		`A1`, `A1*A2-A3/7`, `A1^A2`, `IF(A1>A2,A3,"low")`, `IFERROR(1/(A1-2),A2)`, `CHOOSE(INT(A1),A2,"b",E1)`, `IF(A1="pear",1,A2)`,
		`MIN(A1,A2,4)+MAX(E1:E5)`, `ROUND(A1*A2,INT(A3))`, `SUM(A1:A3)`, `SUM(E:E,F:F,A1)`, `AVERAGE(F1:F5)`, `COUNT(A1:F5)`,
		`SUM(Other:Third!A1)`, `SUM((A1,E2:E3))`, `SUMPRODUCT(B1:B5,E1:E5)`, `SUMPRODUCT((B1:B5>A1)*D1)`, `AND(A1>1,A2:A3)`, `OR(A1:A3)`,
		`SUMIF(B1:B5,">0",E1:E5)`, `SUMIFS(F:F,C:C,"<>p*",B:B,"<5")`, `SUMIF(H1:J1,I1,H2:J2)`, `SUMIFS(A1:A3,B1:B3,"<>0")`,
		`COUNTA(A1:C5)`, `COUNTA(A1,F3)`, `PRODUCT(A1:A3,2)`,
		`SUM(E1:INDEX(E1:E5,3))`, `SUM(OFFSET(E1,1,0,3))`, `INDIRECT("E"&2)+ROWS(E1:E5)`, `LET(x,A1*2,x*x+A2)`,
		`VLOOKUP(A1,B1:C5,2)`, `VLOOKUP(A1,C1:E5,3,FALSE)`, `VLOOKUP(A1,D1:E5,2)`, `VLOOKUP(A1,B1:E5,A2)`, `VLOOKUP(2,B:E,4)`,
		`VLOOKUP(A1,C:D,2,0)`, `HLOOKUP(A1,H1:J2,2)`, `HLOOKUP(A1,H1:J2,A2,FALSE)`, `LOOKUP(A1,{1,3,5},{"a","b","c"})`,
		`MATCH(A1,D1:D5,0)`, `MATCH(A1,D1:D5,-1)`, `MATCH(A1-3,B1:B5)`, `XMATCH(A1,D1:D5,1)`, `XMATCH(A1,C1:C5)`, `XMATCH(A1,B1:B5,-1,2)`,
		`XLOOKUP(A1,C1:C5,E1:E5,A2)`, `SUM(XLOOKUP(A1,D1:D5,C1:C5,,-1))`, `INDEX(E1:E5,A1)`, `SUM(INDEX(C1:C5,A1),1)`,
		`INDEX(B1:D5,A1,A2)`, `INDEX(B1:E5,A1,A2)`, `INDEX(E1:E5,A1*(1-2^-53))`,
		`INDEX(B1:E5,2,A1)`, `INDEX(H1:J1,A1)`, `INDEX(B1:E5,MATCH(A1,B1:B5),4)`,
		`NPV(A1/10,F1:F5,A3)`, `NPV(A1,E1:E5)`, `IRR(F1:F5)`, `IRR(F1:F5,A3)`, `IRR(E1:E5)`, `PMT(A1/100,A2*12,A3,5,1)`, `PMT(A1,A2,A3)`,
		`PV(A1/10,A2,A3)`, `FV(A1,A2,A3,1,1)`, `DATE(2020+A1,A2*5,A3*9)`, `YEAR(A1*9000)`, `MONTH(A1*9000)`, `DAY(A1*9000)`,
		`EDATE(45000+A1*30,A2)`, `EOMONTH(45000+A1,-A2)`, `NORM.INV(A1/8,A2,A3)`, `NORM.S.INV(A1^-30)`, `NORM.S.INV(RAND())`,
		`RAND()*A1-RAND()`, `IF(A1>3,RAND(),0)`, `RANDBETWEEN(-2.5,6)`, `TODAY()+A1`, `SUM(X1#)`, `X3`,
	}
	onEachExecutor(t, func(t *testing.T, options core.Options) {
		t.Helper()
		for _, formula := range formulas {
			t.Run(formula, func(t *testing.T) {
				f := checkScenarios(t, sheettest.Cells{"Z1": "=" + formula, "X1": "=B1:B5*A1"}, options)
				assert.Empty(t, f.Plan().Whole)
				assert.Empty(t, f.Plan().Interpreted)
				if _, scenarios := runScenarios(t, f, true); !strings.HasPrefix(formula, "CHOOSE") {
					assert.Zero(t, scenarios[core.Scalar], "scenarios of plain numbers were recalculated")
					assert.Equal(t, options.Device != nil, scenarios[core.OpenCL] > 0)
				}
			})
		}
	})
}

func TestOtherFormulasSlowOnlyTheirOwnPart(t *testing.T) {
	formulas := []string{
		`LEN(A1&"x"&E2)`, `A1&" "&A2`, `KURT(E1:E5)`, `COUNTIF(A1:A3,"p*")`, `MATCH(A1*3,E1:E5,-1)`, `OFFSET(B1,GAMMA(A1)/720,0)`,
		`IF(A1>3,RAND(),0)+RAND()`, `SUM(RANDARRAY(3))`, `SUM(FILTER(E1:E5,B1:B5>A1-9,0),1)`,
		`UNIQUE(E1:E5)`, `"2"&A1*1.1`, `IF(Y2<A1&"",1,2)`,
	}
	onEachExecutor(t, func(t *testing.T, options core.Options) {
		t.Helper()
		for _, formula := range formulas {
			t.Run(formula, func(t *testing.T) {
				cells := sheettest.Cells{"Z1": "=IFERROR(Y5*2,Y5)", "Y2": "12", "Y5": "=" + formula}
				f := checkScenarios(t, cells, options)
				assert.Empty(t, f.Plan().Whole)
				require.NotEmpty(t, f.Plan().Interpreted)
				assert.Equal(t, "Y5", f.Plan().Interpreted[0].First().String())
				_, scenarios := runScenarios(t, f, true)
				assert.Zero(t, scenarios[core.Scalar])
			})
		}
	})
}

func TestScenariosThatChangeWhatIsRead(t *testing.T) {
	iterating := func(book *model.Book) { book.Iterate = true }
	for name, cells := range map[string]sheettest.Cells{
		"OFFSET into cells that vary": {"Z1": "=OFFSET(E1,MOD(A1,5),0)+1"},
		"a spill grows over a blank":  {"X1": "=SEQUENCE(MIN(A1,9))", "Z1": "=X4+1"},
		"a spill changes size":        {"X1": "=SEQUENCE(MIN(A1,9))*A2", "Z1": "=SUM(X1#)"},
		"INDEX spills":                {"X1": "=INDEX(B1:B5,A1)", "Z1": "=X3+1"},
		"an iteration":                {"X1": "=A1+X2/2", "X2": "=X1/3+A2", "Z1": "=X2"},
		"a cycle behind a switch":     {"X1": "=IF(A1>4,X2/2,0)+1", "X2": "=X1/3+5", "Z1": "=X2"},
		"an input had a formula":      {"A2": "=A1*2", "Z1": "=A2+E1"},
		"a legacy array formula":      {"X1:X6": "{=E1:E5*2}", "Z1": "=X2+IFNA(X6,1)"},
		"nothing varies":              {"Z1": "=SUM(B1:B5)"},
	} {
		t.Run(name, func(t *testing.T) {
			onEachExecutor(t, func(t *testing.T, options core.Options) {
				t.Helper()
				checkScenarios(t, cells, options, iterating)
			})
		})
	}
}

func TestALongChainCompilesWithoutRecursion(t *testing.T) {
	if testing.Short() {
		t.Skip("the chain must be long")
	}
	onEachExecutor(t, func(t *testing.T, options core.Options) {
		t.Helper()
		f := compileCells(t, sheettest.Cells{"X1": "=A1", "X2:X30000": "=X1+$A$2+ROW()", "Z1": "=X30000"}, options)
		assert.Equal(t, 30001, f.Plan().Lowered)
		b, _ := runScenarios(t, f, true)
		for lane, got := range b.Out[0] {
			require.InEpsilon(t, b.In[0][lane].Float()+29999*b.In[1][lane].Float()+30000*30001/2-1, got.Float(), 1e-11)
		}
	})
}

func TestINDIRECTOfANameThatDrawsIsNoConstant(t *testing.T) {
	pick := func(book *model.Book) {
		book.Names = append(book.Names, model.Name{Name: "Pick", Formula: "INDEX(Sheet1!$B$1:$B$5,RANDBETWEEN(1,5))", Scope: model.Global})
	}
	for _, formula := range []string{`=INDIRECT("Pick")`, `=A1+INDIRECT("Pick")`} {
		checkScenarios(t, sheettest.Cells{"Z1": formula}, core.Options{}, pick)
	}
}
