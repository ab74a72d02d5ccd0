package interp_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
	"github.com/calc/calc/internal/vector"
)

// In these tests A1 is an amount, A2 a count and A3 a label, beside the tables of [scenarioCells].
var caseCells = sheettest.Cells{
	"A3": "fig", "K1": []any{"fig-1", "FIG-2", "pear-1", "Pear-3", "Case 2", "plum-6"}, "L1": []any{10, 20, "=A1", 40, "x", 60},
	"M1": []any{45000, 45100, "=45200+A1*40", 45700, 46500}, "N1": []any{-100, "=A1*20", 0, "=A2*30", 60},
	"O1": []any{"=A3", "pear", "=A2", "=A1", true}, "P1:Q2": "=$A$1*ROW()+COLUMN()^$A$2", "R1:W6": "=MOD(SQRT(ROW()*COLUMN()*$A$1)*99,3)",
	"fig!B2": 5, "pear!B2": "=Sheet1!A1*2", "plum!B2": "ripe", "Y1": "=SUBTOTAL(9,E1:E2)", "Y2": "=A1", "Y3": 4,
}

func plainScenario(rng *rand.Rand) [3]value.Value {
	labels := []string{"fig", "Fig", "pear", "plum"}
	return [3]value.Value{value.Number(1 + 6*rng.Float64()), value.Int(1 + rng.IntN(5)), value.Text(labels[rng.IntN(4)])}
}

func messyScenario(rng *rand.Rand) [3]value.Value {
	inputs := plainScenario(rng)
	for i := range inputs {
		if rng.IntN(3) == 0 {
			inputs[i] = scenarioValue(rng, false)
		}
	}
	return inputs
}

// runCases returns the results of some scenarios, and how many of them were recalculated.
func runCases(t *testing.T, f core.Function, seed uint64, draw func(*rand.Rand) [3]value.Value) (results []string, recalculated int) {
	t.Helper()
	const lanes = 192 // a whole work-group of a device
	rng := rand.New(rand.NewPCG(seed, 2))
	b := &vector.Batch{Lanes: lanes, In: vector.Columns(3, lanes), Out: vector.Columns(1, lanes), Strings: f.Strings()}
	for lane := range lanes {
		inputs := draw(rng)
		for i, v := range inputs {
			b.In[i][lane] = v.Cell(b.Strings)
		}
		results = append(results, fmt.Sprint(inputs))
	}
	done, err := f.Run(t.Context(), b)
	require.NoError(t, err)
	for lane, c := range b.Out[0] {
		results[lane] += fmt.Sprint(" gives ", value.FromCell(c, b.Strings), " ", c.Float())
	}
	return results, done.Scenarios[core.Scalar]
}

func compileCases(t *testing.T, cells sheettest.Cells, options core.Options) core.Function {
	t.Helper()
	all := maps.Clone(caseCells)
	if maps.Copy(all, cells); !strings.Contains(fmt.Sprint(cells), "R1:W6") { // which would slow every recalculation
		delete(all, "R1:W6")
	}
	return compileCells(t, all, options, func(book *model.Book) {
		book.Names = append(book.Names, model.Name{Name: "q_fig", Formula: "Sheet1!$B$1:$B$5", Scope: model.Global},
			model.Name{Name: "q_pear", Formula: "Sheet1!$E$1:$E$5", Scope: model.Global},
			model.Name{Name: "Recent", Formula: "OFFSET(Sheet1!$E$1,0,0,Sheet1!$A$2)", Scope: model.Global})
	})
}

// checkCases compares a function with recalculation, and returns its plan and recalculations after plain scenarios.
func checkCases(t *testing.T, cells sheettest.Cells, options core.Options) (plan core.Plan, recalculated int) {
	t.Helper()
	options.DeviceCells = 1
	f, reference := compileCases(t, cells, options), compileCases(t, cells, core.Options{ScalarOnly: true})
	for seed := range uint64(3) { // to learn from
		runCases(t, f, 9+seed, plainScenario)
	}
	for round, draw := range []func(*rand.Rand) [3]value.Value{plainScenario, messyScenario} {
		got, n := runCases(t, f, uint64(round), draw)
		want, _ := runCases(t, reference, uint64(round), draw)
		for lane := range want {
			require.Equal(t, want[lane], got[lane])
		}
		if round == 0 {
			plan, recalculated = f.Plan(), n
		}
	}
	return plan, recalculated
}

func checkAllCompile(t *testing.T, formulas ...string) {
	t.Helper()
	onEachExecutor(t, func(t *testing.T, options core.Options) {
		t.Helper()
		for _, formula := range sheettest.Sample(formulas) {
			t.Run(formula, func(t *testing.T) {
				plan, recalculated := checkCases(t, sheettest.Cells{"Z1": "=" + formula, "X1": `=A3&"-"&A2`}, options)
				assert.Empty(t, plan.Whole)
				for _, in := range plan.Interpreted {
					assert.Fail(t, in.Reason)
				}
				assert.Less(t, recalculated, 20) // a rare value is not worth compiling again for
			})
		}
	})
}

func TestReferencesThatMoveAreCompiled(t *testing.T) {
	checkAllCompile(t,
		`OFFSET(E1,A2-1,0)`, `OFFSET(B1,A2-2,MOD(A1,3))`, `ISBLANK(OFFSET(B1,A1/2,A2))`, `SUM(OFFSET(E1,0,0,A2))`, `SUM(OFFSET(E5,1-A2,0,A2))`,
		`AVERAGE(OFFSET(E5,0,0,-A1/2-1))`, `IF(A2>2,OFFSET(E1,A2-3,0),0)`, `IF(A2=1,OFFSET(E1,A1/2,0),0)`,
		`SUM(OFFSET(B1,A2-1,1),OFFSET(E1,A1/2,0))`, `SUMPRODUCT(OFFSET(E1,0,0,A2)*OFFSET(B5,1-A2,0,A2))`, `NPV(A1/10,OFFSET(N1,0,0,A2))`,
		`SUM(Recent)/ROWS(Recent)`, `ROW(OFFSET(E1,A2,0))`, `SUM(E1:INDEX(E1:E5,A2))`, `SUM(INDEX(B1:B5,A2):INDEX(E1:E5,1+A1/2))`,
		`SUM(INDEX(B1:F5,0,A2),INDEX(B1:E5,A2,))`, `COUNT(OFFSET(C1,A2-1,0))`, `INDIRECT("E"&A2)`, `INDIRECT(A3&"!B2")`,
		`INDEX(INDIRECT("q_"&A3),A2)`, `SUM(INDIRECT("E1:E"&A2))`, `INDIRECT(ADDRESS(A2,5))`, `SUM(IF(A1>3,B1:B5,E1:E5))`,
		`VLOOKUP(A1,CHOOSE(1+MOD(A2,2),B1:C5,D1:F5),2)`, `MAX(E1:IF(A1>3,E2,E4))`, `SUM(IF(A1>3,E1:E5))`, `SUMIF(OFFSET(B1,0,0,A2),">0",E1)`,
		`LET(w,OFFSET(E1,0,0,A2),MAX(w)-MIN(w))`, `SUM(TAKE(E1:E5,A2))`, `ROW(INDEX(DROP(E1:F5,A2-1),1,1))`, `MATCH(A1*4,OFFSET(E1,0,0,A2))`,
		`ISREF(INDIRECT(A3&"!B2"))`,
	)
}

func TestKeysThatVaryAreCompiled(t *testing.T) {
	checkAllCompile(t,
		`VLOOKUP(A3&"-"&A2,K1:L6,2,FALSE)`, `IFNA(MATCH(X1,K1:K6,0),0)^A1`, `XLOOKUP("Case "&A2,K1:K6,L1:L6,A1)`, `X1`, `UPPER(LEFT(A3,A2))`,
		`CONCAT(A3,"-",A2)="FIG-2"`, `(1-VLOOKUP(A2,B1:D5,1)/9)^(1/12)`, `IF(A1>3,"high","low")&A2`, `IFERROR(IF(A1>3,"n/a",A1)*2,0)`,
		`IFERROR(C1+A1,A2)`, `ROUND(CHOOSE(1+MOD(A2,3),"1.5","",A1),1)`, `MATCH(A1*3,E1:E5)`, `MATCH(0,N1:N5)`, `MATCH(A2*30,N:N)`,
		`MATCH(A2,O1:O5,0)`, `MATCH("PEAR",O1:O5,0)`, `MATCH(A3,O2:O9,0)`, `XMATCH(A3,O:O)`, `XMATCH(A1*9,N1:N5,-1)`, `XMATCH(A1,N1:N5,1)`,
		`VLOOKUP(A1*4,E1:F5,2)`, `HLOOKUP(A2,H2:J2,1,FALSE)`, `LOOKUP(A2*9,E1:E5,C1:C5)`, `SUMIF(B1:B5,">="&A1,E1:E5)`, `SUMIF(E1:E5,">3")`,
		`SUMIF(B1:B5,">0",E1)`, `SUMIFS(E1:E5,C1:C5,A3)`, `SUMIFS(L1:L6,K1:K6,A3&"*",B1:B6,"<"&A1)`, `SUMIF(D1:D5,A2,E1:E5)`,
		`COUNTIF(E1:E5,"<"&A1*2)`, `COUNTIF(N:N,"<>"&A2*30)`, `COUNTIF(O1:O5,"pear")`, `COUNTIFS(N1:N5,0,B1:B5,"<>0")`,
		`COUNTIF(O1:O9,"<>fig")`, `COUNTIF(O1:O5,A3)`, `AVERAGEIF(N1:N5,">"&A1*20)`, `MAXIFS(E1:E5,N1:N5,"<="&A1*20)`,
		`MINIFS(N1:N5,E1:E5,">"&A1)`, `COUNTIF(N1:N5,"="&A1*20)`, `COUNTIF(Y2,">"&A1)+COUNTIF(Y2,">="&A1*(1+2^-50))`,
	)
}

func TestFunctionsOfRangesThatVaryAreCompiled(t *testing.T) {
	checkAllCompile(t,
		`XNPV(A1/10,N1:N5,M1:M5)`, `XIRR(N1:N5,M1:M5)`, `XIRR(N1:N9,M1:M9,A1-2)`, `XIRR(N1:N5*{9;1;1;1;1},M1:M5)`, `RATE(A2*12,-A1*9,100)`,
		`RATE(A2,-30,100,-A1,1,0.2)`, `NPER(A1/99,-A2,100)`, `NPER(A2-1,-900,A1,1,1)`, `SUM(MMULT(P1:Q2,P1:Q2))`,
		`INDEX(MMULT(TRANSPOSE(E1:E5),N1:N5),1)`, `SUM(MMULT(SEQUENCE(20,6)*A1,TRANSPOSE(VSTACK(R1:W6,R1:W6)*SEQUENCE(12,6))))`,
		`SUM(MMULT(SEQUENCE(20,20)/A1,SEQUENCE(20,20)/7))`, `SUM(HSTACK(E1:E5,N1:N5)*{1,2})`, `INDEX(TOCOL(B1:F5),A2*4)`,
		`COUNT(VSTACK(A1,O1:O5))`, `SUM(DROP(CHOOSECOLS(B1:F5,4,5),1))`, `SUM(WRAPROWS(E1:E5,2,9)*{1,2})`, `STDEV(E1:E5,A1)`, `VAR.P(F1:F9)`,
		`STDEV.S(A1:A2)`, `CORREL(E1:E5,F1:F5)`, `SLOPE(N1:N5,B1:B5)`, `INTERCEPT(F1:F5,E1:E5)`, `FORECAST(A1,N1:N5,B1:B5)`,
		`COVAR(E1:E5,N1:N5)+COVARIANCE.S(E1:E5,N1:N5)`, `MEDIAN(F1:F5)`, `MEDIAN(E1:E5,A1,N1:N5)`, `LARGE(F1:F5,A2)`, `SMALL(R1:W6,A2*7)`,
		`PERCENTILE(N1:N5,A1/7)`, `QUARTILE(F1:F5,A2-1)`, `RANK(A2*30,N1:N5)`, `RANK.AVG(60,N1:N5,1)`, `SUBTOTAL(9,Y1:Y5)`,
		`SUBTOTAL(101,Y1:Y5,F1:F5)`, `SUBTOTAL(3,F:F)`, `SUM(MINVERSE(R1:W6)*SEQUENCE(6,6))`, `SUM(MMULT(MINVERSE(P1:Q2),E1:E2))`,
		`SUM(MINVERSE(MOD(SQRT(SEQUENCE(19,19)*A1)*99,7))*SEQUENCE(19,19))`, `REDUCE(0,E1:E5,LAMBDA(a,x,a*0.5+x))`, `SUM(SCAN(A1,F1:F5,MAX))`,
		`NPV(A1,SORT(N1:N5))`, `INDEX(SORTBY(C1:D5,N1:N5,-1),A2,1)`, `SUM(BYROW(R1:W6,LAMBDA(r,MAX(r)-MIN(r))))`, `MIN(BYCOL(R1:W6*2,SUM))`,
		`SUM(MAKEARRAY(2,3,LAMBDA(i,j,INDEX(E1:E5,i)^j)))`, `CEILING(A1-3,A2/10)`, `FLOOR(A2*0.1,0.1)`, `MROUND(A1,0.25)`, `FLOOR.MATH(-A1)`,
		`SLN(A1,1,A2-1)`, `ISODD(A1-4)`, `ISEVEN(A2)`,
	)
}

func TestArraysOfScenariosAgreeWithRecalculation(t *testing.T) {
	for _, formula := range []string{
		`MINVERSE(N1:N2*{1,2}+(A2>3)*{0,1})`, `SORT(M1:O5,2,-1)`, `MMULT(P1:Q2,H1:I2)`, `MMULT(P1:Q2,A1:B2)`, `TRANSPOSE(O1:O6)`,
		`IF(A1>3,E1:E5,N1:N5)`, `IF(A1>3,E1:E5,0)`, `OFFSET(E1,0,0,A2)`, `OFFSET(B1:B3,A2,A2)`, `SEQUENCE(MIN(A2,6))*A1`,
		`IF(OFFSET(N1,0,0,A2)>0,1,-1)`, `HSTACK(A1,A2,A3)`, `INDEX(B1:E5,A2-1,4)`, `TEXTSPLIT(A3,"g")`,
	} {
		t.Run(formula, func(t *testing.T) {
			checkCases(t, sheettest.Cells{"AA1": "=" + formula, "Z1": `=TEXTJOIN("|",FALSE,IFERROR(AA1:AF6,ERROR.TYPE(AA1:AF6)))`}, core.Options{})
		})
	}
}

func TestACallWithManyValuesComesToBeInterpreted(t *testing.T) {
	cells := sheettest.Cells{"Z1": `=LEN("x"&A1)`}
	assert.Empty(t, compileCases(t, cells, core.Options{}).Plan().Interpreted, "the workbook's own A1 is whole")
	plan, recalculated := checkCases(t, cells, core.Options{})
	assert.Len(t, plan.Interpreted, 1)
	assert.Zero(t, recalculated)
}

func TestAnOffsetThatReachesItselfInSomeScenarios(t *testing.T) {
	checkCases(t, sheettest.Cells{"AA1": []any{1, "=A1", 3, "=OFFSET(AA1,A2-1,0)", "=AA4+1"}, "Z1": "=AA4*2"}, core.Options{})
}

func TestAnInputThatOnlyAnotherScenarioReadsIsNotUnread(t *testing.T) {
	for _, formula := range []string{`=OFFSET(A1,A2-2,0)`, `=SUMIF(K1:K3,A3&"-1",A1:A3)`} {
		assert.Empty(t, compileCases(t, sheettest.Cells{"Z1": formula}, core.Options{}).Unread(), formula)
	}
}

func TestACriterionComparesNumbersOfAnySizeAsTextDoes(t *testing.T) {
	cells := sheettest.Cells{"Z1": `=COUNTIF(A1,">"&A2)+2*COUNTIF(A1,"<="&A2)+4*COUNTIF(A1,"="&A2)+8*COUNTIF(A1,"<>"&A2)+16*COUNTIF(A1,A2)`}
	draw := func(rng *rand.Rand) [3]value.Value {
		x := math.Round(rng.NormFloat64()*1e15) / 2 * math.Pow10(rng.IntN(1+rng.IntN(130))*(1-2*rng.IntN(2))-15)
		return [3]value.Value{value.Number(x * (1 + float64(rng.IntN(41)-20)*0x1p-52)), value.Number(x)}
	}
	f, reference := compileCases(t, cells, core.Options{}), compileCases(t, cells, core.Options{ScalarOnly: true})
	for seed := range uint64(10) {
		got, _ := runCases(t, f, seed, draw)
		want, _ := runCases(t, reference, seed, draw)
		require.Equal(t, want, got)
	}
}

func TestAPlanNamesABlockOnce(t *testing.T) {
	plan := compileCases(t, sheettest.Cells{"AA1:AA600": "=GAMMA($A$1+ROW()/600)", "Z1": "=SUM(AA1:AA600)"}, core.Options{}).Plan()
	require.Len(t, plan.Interpreted, 1)
	assert.Equal(t, grid.Sized(grid.Pos{Col: 26}, 600, 1), plan.Interpreted[0].Rect)
	assert.Equal(t, 600, plan.Interpreted[0].Copies)
}

func TestASingularMatrixFillsALegacyArrayWithoutARecalculation(t *testing.T) {
	const inverse = `MINVERSE({1,2;3,6}+(A2>3)*{0,1;0,0})`
	cells := sheettest.Cells{"AA1:AA2": "{=B1:B2+MMULT(" + inverse + ",E1:E2)}", "Z1": "=IFERROR(AA2,ISERR(AA1))"}
	_, recalculated := checkCases(t, cells, core.Options{})
	assert.Zero(t, recalculated)
	for _, formula := range []string{"=ROWS(" + inverse + ")", "=LET(x," + inverse + ",IFERROR(SUM(MMULT(x,x)),0)+IFERROR(ROWS(x),9))"} {
		checkCases(t, sheettest.Cells{"Z1": formula}, core.Options{})
	}
}
