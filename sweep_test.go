package calc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/device"
	"github.com/calc/calc/internal/device/devicetest"
)

func ExampleBook_Compile() {
	ctx := context.Background()
	book, err := calc.Open("examples/solar.xlsx", &calc.Options{Seed: 1})
	check(err)
	defer func() { check(book.Close()) }()
	f, err := book.Compile(ctx, []string{"Price", "Region"}, []string{"PaybackYears"})
	check(err)

	outputs, err := f.Call(ctx, 70, "South")
	check(err)
	fmt.Println(outputs[0], "years")

	scenarios, err := calc.Draws(10_000, calc.Normal("Price", 58, 9), calc.Choice("Region", "Centre", "South"))
	check(err)
	summary, err := f.Sweep(ctx, scenarios, nil)
	check(err)
	payback := summary.Outputs[0]
	fmt.Printf("%.0f on average, mostly by %s\n", payback.Mean, payback.Influences[0].Input)
	// Output:
	// 8 years
	// 13 on average, mostly by Region
}

func compiled(tb testing.TB, book *calc.Book, inputs []string, outputs ...string) *calc.Function {
	tb.Helper()
	f, err := book.Compile(tb.Context(), inputs, outputs)
	require.NoError(tb, err)
	return f
}

func TestTheSolarFarmAgreesWithRecalculation(t *testing.T) {
	scenarios := solarDraws(t, 256)
	inputs := drawnInputs(t, compileSolar(t, "cpu"), scenarios)
	inputs[7][7] = "Atlantis"
	want := recalculateEach(t, openSolar(t, "cpu"), scenarios.Inputs(), solarOutputs, inputs)
	require.Equal(t, "#N/A", want[7][0].String())
	for _, device := range []string{"cpu", "opencl"} {
		t.Run(device, func(t *testing.T) {
			f := compileSolar(t, device)
			assert.GreaterOrEqual(t, f.Plan().Compiled, 1000)
			assert.Empty(t, f.Plan().Interpreted)
			got, err := f.Batch(t.Context(), inputs)
			require.NoError(t, err)
			for n := range want {
				for k, output := range solarOutputs {
					requireSame(t, want[n][k], got[n][k], "%s in scenario %d", output, n)
				}
			}
		})
	}
}

func TestManyGoroutinesCallOneFunction(t *testing.T) {
	book := bookOf(t, nil, typed{"A1": "1", "B1": `="n"&A1`, "C1": "=SEQUENCE(A1)", "D1": "=SUM(C:C)"})
	f := compiled(t, book, []string{"A1"}, "B1", "D1")
	require.NoError(t, book.Set("D1", 0), "the function keeps the workbook as it was")
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for n := 1; n < 40; n++ {
				got, err := f.Call(t.Context(), n)
				assert.Equal(t, fmt.Sprintf("[n%d %d] <nil>", n, n*(n+1)/2), fmt.Sprint(got, err))
			}
		})
	}
	callers.Wait()
	_, err := f.Call(t.Context(), 1, 2)
	require.EqualError(t, err, "scenario 0: got 2 inputs, want 1")
}

func TestDistributionsHaveTheirMoments(t *testing.T) {
	const count = 40_000
	draws := []calc.Draw{
		calc.Uniform("A1", 2, 8), calc.Normal("A2", -3, 2), calc.LogNormal("A3", 0, 0.25),
		calc.Triangular("A4", 0, 3, 12), calc.Choice("A5", 1, 1, 4),
	}
	means := []float64{5, -3, math.Exp(1.0 / 32), 5, 2, 0.5}
	variances := []float64{3, 4, math.Exp(1.0/8) - math.Exp(1.0/16), 6.5, 2, 1.0 / 12}
	scenarios, err := calc.Draws(count, draws...)
	require.NoError(t, err)
	f := compiled(t, bookOf(t, &calc.Options{Seed: 1}, typed{"A6": "=RAND()"}), scenarios.Inputs(), "A1:A6")
	summary, err := f.Sweep(t.Context(), scenarios, nil)
	require.NoError(t, err)
	for i, o := range summary.Outputs {
		assert.InDelta(t, means[i], o.Mean, 4*math.Sqrt(variances[i]/count), o.Name)
		assert.InEpsilon(t, variances[i], o.StdDev*o.StdDev, 0.03, o.Name)
		assert.Less(t, o.Influences[1].Share, 0.002, "the draws are independent")
	}
}

func TestADeviceSummarisesAsTheCPUDoes(t *testing.T) {
	cells := typed{
		"A1": "1", "A2": "a", "C1": "-100", "C2": "=A1*40", "C3": "=-A1*A1*9", "C4": "30",
		"B1": "=A1+NORM.INV(RAND(),0,1)", "B2": "=IRR(C1:C4)", "B3": `=IF(RAND()<1E-4,A1,"rare")`,
		"B4": `=IFERROR(MATCH(A2,{"a","b"},0),LN(A1-1))`, "B5": `=IF(A1>6.5,A2<"c",0)+0`,
	}
	scenarios, err := calc.Draws(60_000, calc.Normal("A1", 2, 1.5), calc.Choice("A2", "a", "b", "a", "unknown"))
	require.NoError(t, err)
	sweep := func(ctx context.Context, options *calc.Options) (*calc.Summary, error) {
		return compiled(t, bookOf(t, options, cells), scenarios.Inputs(), "B1:B5").Sweep(ctx, scenarios, nil)
	}
	want, err := sweep(t.Context(), &calc.Options{Seed: 7, Device: "cpu"})
	require.NoError(t, err)
	onDevice := &calc.Options{Seed: 7, OpenCL: devicetest.Open(t, nil)}
	got, err := sweep(t.Context(), onDevice)
	require.NoError(t, err)
	assert.Greater(t, got.Settled.OpenCL, 15_000)
	assert.Equal(t, want.Settled.Scalar, got.Settled.Scalar)
	assert.Equal(t, 60_000, got.Settled.Scalar+got.Settled.Vector+got.Settled.OpenCL)
	for i, w := range want.Outputs {
		g := got.Outputs[i]
		assert.InEpsilon(t, w.Mean, g.Mean, 1e-12, w.Name)
		assert.InEpsilon(t, w.StdDev, g.StdDev, 1e-12, w.Name)
		assert.InEpsilon(t, w.Sum, g.Sum, 1e-12, w.Name)
		g.Sum, g.Mean, g.StdDev = w.Sum, w.Mean, w.StdDev
		wantJSON, wantErr := json.Marshal(w)
		gotJSON, gotErr := json.Marshal(g)
		require.NoError(t, errors.Join(wantErr, gotErr))
		assert.JSONEq(t, string(wantJSON), string(gotJSON))
	}

	broken := errors.New("the launch failed")
	_, err = sweep(device.WithFaults(t.Context(), func(device.Step) error { return broken }), onDevice)
	require.ErrorIs(t, err, broken)
}

func TestRowsComeInOrderInBoundedMemory(t *testing.T) {
	const count = 140_000
	axis := make([]any, 500)
	for i := range axis {
		axis[i] = i
	}
	scenarios, err := calc.Grid(calc.Axis{Input: "A1", Values: axis[:count/500]}, calc.Axis{Input: "A2", Values: axis})
	require.NoError(t, err)
	f := compiled(t, bookOf(t, nil, typed{"B1": `=REPT("x",100)&A1*500+A2`}), scenarios.Inputs(), "B1")
	var next int
	var early, late int64
	summary, err := f.Sweep(t.Context(), scenarios, &calc.SweepOptions{Rows: func(rows [][]calc.Value) error {
		for _, row := range rows {
			if row[2].String()[100:] != fmt.Sprint(next) {
				return fmt.Errorf("row %d is %v", next, row)
			}
			next++
		}
		if late = liveHeap(); next < count/2 {
			early = max(early, late)
		}
		return nil
	}})
	require.NoError(t, err)
	assert.Equal(t, count, summary.Outputs[0].Others)
	assert.Less(t, late-early, int64(count/2*100), "the texts of past scenarios are let go")
}

func TestScenariosFromCSV(t *testing.T) {
	book := openQuote(t, nil)
	sweep := func(text string) (*calc.Summary, error) {
		scenarios, err := book.CSVScenarios(strings.NewReader(text), calc.CSVFormat{})
		if err != nil {
			return nil, err
		}
		f, err := book.Compile(t.Context(), scenarios.Inputs(), []string{"Tax"})
		if err != nil {
			return nil, err
		}
		return f.Sweep(t.Context(), scenarios, nil)
	}
	summary, err := sweep("TaxRate;Customer\n10%;Ann\n0,3;Bo\n;Cy\n#N/A;Di\n")
	require.NoError(t, err)
	tax := summary.Outputs[0]
	assert.Equal(t, []float64{0, 492.48, 1477.44}, []float64{tax.Min, tax.Percentiles[3].Value, tax.Max})
	assert.Equal(t, 1, tax.Errors)
	assert.Equal(t, []string{"TaxRate is empty in 1 of the scenarios, which clears its cell", "no output depends on Customer"},
		summary.Warnings)

	for text, want := range map[string]string{
		"TaxRat\n1\n":             `input TaxRat: there is no name "TaxRat"; did you mean TaxRate?`,
		"Tax rate (%)\n1\n":       `input Tax rate (%): there is no name "Tax rate (%)"; did you mean TaxRate?`,
		"TaxRate,Quote!B2\n1,2\n": "input Quote!B2: it is the same cell as TaxRate",
		"Items!B2:B3\n1\n":        "input Items!B2:B3: it is 2 cells, and an input is one",
		"TaxRate,,B1\n1,2,3\n":    "line 1: column 2 has no header; it must name a cell",
		"B1,B2\n1,2\n1,2,3\n":     "line 3 has 3 fields, and the header 2; is a separator not quoted?",
	} {
		_, err := sweep(text)
		require.EqualError(t, err, want)
	}
}

func TestSolve(t *testing.T) {
	book := bookOf(t, nil, typed{"A1": "0.1", "A2": "7", "B1": "=PMT(A1/12,60,-20000)", "B2": "=INT(A1*10)"})
	rate, err := book.Solve(t.Context(), calc.Goal{Output: "B1", Value: 400, Input: "A1"})
	require.NoError(t, err)
	want, err := book.Eval(t.Context(), "RATE(60,400,-20000)*12")
	require.NoError(t, err)
	x, _ := want.Float()
	assert.InEpsilon(t, x, rate, 1e-9)
	assert.Equal(t, "400", shown(t, book, "B1"))

	for goal, want := range map[calc.Goal]string{
		{Output: "B2", Value: 0.25, Input: "A1", Max: 1}:           "found no value of A1 that makes B2 0.25; the nearest is 0, at 0.0742",
		{Output: "B2", Value: 1e30, Input: "A1", Max: 1}:           "the nearest is 10, at 1",
		{Output: "B2", Value: -1e30, Input: "A1", Min: -1, Max: 1}: "the nearest is -10, at -0.9",
		{Output: "B1", Input: "A2"}:                                "B1 does not depend on A2",
		{Output: "B1", Input: "B2"}:                                "input B2: it holds a formula",
		{Output: "B1:B2", Input: "A1"}:                             "it is 2 cells, and a goal is for one",
		{Output: "B1", Input: "A1", Min: 2, Max: 1}:                "bounds in order",
	} {
		_, err := book.Solve(t.Context(), goal)
		require.ErrorContains(t, err, want)
		assert.Equal(t, "400", shown(t, book, "B1"), "a failure changes nothing")
	}
}

func TestASweepSpillsNullsAsBlanks(t *testing.T) {
	options := &calc.Options{Funcs: []calc.Func{{Name: "GAPPED", MinArgs: 1, Spills: true,
		Call: func(_ context.Context, args []calc.Value) (any, error) { return []any{args[0], nil, 4}, nil },
	}}}
	for _, text := range []string{"=GAPPED(A1)", "=IF({1;0;0},A1,GAPPED(0))"} {
		book := bookOf(t, options, typed{"A1": "2", "B1": text, "C1": "=AVERAGE(B1:B3)", "C2": "=COUNT(B1#)", "C3": `=B2=""`})
		inputs, outputs, scenarios := []string{"A1"}, []string{"C1", "C2", "C3", "B2"}, [][]any{{2}, {8}, {nil}}
		got, err := compiled(t, book, inputs, outputs...).Batch(t.Context(), scenarios)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(recalculateEach(t, book, inputs, outputs, scenarios)), fmt.Sprint(got), text)
	}
}

func TestAFunctionPassedByNameDrawsForEachScenario(t *testing.T) {
	for _, text := range []string{"=A1+REDUCE(1,{1E15},RANDBETWEEN)", "=SUM(MAP({1},{1E15},RANDBETWEEN))"} {
		f := compiled(t, bookOf(t, &calc.Options{Seed: 1}, typed{"B1": text}), []string{"A1"}, "B1")
		results, err := f.Batch(t.Context(), [][]any{{0}, {0}})
		require.NoError(t, err)
		assert.NotEqual(t, results[0][0].String(), results[1][0].String(), text)
	}
}

func TestNilScenariosAreAnError(t *testing.T) {
	_, err := compiled(t, bookOf(t, nil, nil), nil, "A1").Sweep(t.Context(), nil, nil)
	require.ErrorContains(t, err, "there are no scenarios")
}

func TestADrawThatTextHidesIsMadeForEachScenario(t *testing.T) {
	var calls atomic.Int64
	next := calc.Func{Name: "NEXT", Volatile: true, Call: func(context.Context, []calc.Value) (any, error) { return calls.Add(1), nil }}
	for _, text := range []string{`=INTEGRATE(C1,0,1,4,"gauss")`, `=A1+INTEGRATE(C1,0,1,4,"gauss")`, `=INTEGRATE(C2,0,1,4,"gauss")`} {
		book := bookOf(t, &calc.Options{Seed: 1, Funcs: []calc.Func{next}}, typed{"B1": text, "C1": "x*RAND()", "C2": "x*NEXT()"})
		results, err := compiled(t, book, []string{"A1"}, "B1").Batch(t.Context(), [][]any{{0}, {0}})
		require.NoError(t, err)
		assert.NotEqual(t, results[0][0].String(), results[1][0].String(), text)
	}
}

func TestACompiledLookupTellsANewTextFromOneThatEqualsIt(t *testing.T) {
	book := bookOf(t, nil, typed{"A1": "Weiss", "A2": "Roth", "C1": "Roth", "D1": "=MATCH(C1,A1:A2,0)"})
	f, err := book.Compile(t.Context(), []string{"C1"}, []string{"D1"})
	require.NoError(t, err)
	got, err := f.Batch(t.Context(), [][]any{{"WEISS"}, {"Weiß"}})
	require.NoError(t, err)
	assert.Equal(t, "1 #N/A", got[0][0].String()+" "+got[1][0].String())
}

func TestAScenarioMayGiveABlockedSpillRoom(t *testing.T) {
	book := bookOf(t, nil, typed{"A1": "3", "E1": "=SEQUENCE(A1)", "E2": "in the way", "G1": "=IFERROR(ROWS(E1#),-1)"})
	f, err := book.Compile(t.Context(), []string{"A1"}, []string{"G1"})
	require.NoError(t, err)
	got, err := f.Batch(t.Context(), [][]any{{1}, {2}})
	require.NoError(t, err)
	assert.Equal(t, "1 -1", got[0][0].String()+" "+got[1][0].String())
}
