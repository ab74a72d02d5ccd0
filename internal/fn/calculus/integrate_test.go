package calculus_test

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/device"
	"github.com/calc/calc/internal/device/devicetest"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
)

func onEveryExecutor(t *testing.T, test func(t *testing.T, options core.Options)) {
	t.Helper()
	t.Run("scalar", func(t *testing.T) { test(t, core.Options{ScalarOnly: true}) })
	t.Run("vector", func(t *testing.T) { test(t, core.Options{}) })
	t.Run("opencl", func(t *testing.T) { test(t, onDevice(t)) })
}

func onDevice(t *testing.T) core.Options {
	t.Helper()
	return core.Options{Device: devicetest.Device(t)}
}

func TestFunctions(t *testing.T) {
	cells := sheettest.Cells{"A1:A4": []any{1, 2, "#N/A", "four"}, "B1": "A2*x", "B2": "INTEGRATE(B2,0,x)", "Other!A1": 3}
	names := func(book *model.Book) {
		book.Names = append(book.Names, model.Name{Name: "Cube", Scope: model.Global, Formula: "LAMBDA(t,t^3)"})
	}
	cases := []sheettest.Case{
		{"text", `INTEGRATE("EXP(-(x^2))",0,1)`, `0.746824132812427`},
		{"negation binds before a power, as in any formula", `INTEGRATE("-x^2",0,3)`, `9`},
		{"text may start with = and spell X", `INTEGRATE("=X*Other!A1",0,2)`, `6`},
		{"text from a cell", `INTEGRATE(B1,0,3)`, `9`},
		{"computed text", `INTEGRATE("x^"&A2,0,3)`, `9`},
		{"a named LAMBDA", `INTEGRATE(Cube,0,2)`, `4`},
		{"a function's name", `INTEGRATE(SIN,0,PI())`, `2`},
		{"variables around the integrand", `LET(k,3,g,LAMBDA(t,k*t),INTEGRATE(LAMBDA(x,g(x)+k),0,2)+INTEGRATE("k",0,1))`, `15`},
		{"an integrand that folds an array", `INTEGRATE("SUMPRODUCT(A1:A2*x^{1;2})",0,3,10,"simpson")`, `22.5`},
		{"an integrand with no vector form", `INTEGRATE("LEN(REPT(1,x))",0,4,4,"rectangle")`, `6`},
		{"a double integral", `INTEGRATE(LAMBDA(y,INTEGRATE(LAMBDA(x,x*y),0,y)),0,2)`, `2`},
		{"booleans and text are converted", `INTEGRATE("IF(x<1,x>0,""2"")",0,2,2,"rectangle")`, `3`},
		{"the default panels", `INTEGRATE("x^2",0,1,,"Trapezoid")`, `0.3333335`},
		{"Simpson takes any count of panels", `INTEGRATE("x^3",0,2,{1,2,3},"simpson")`, `{4,4,4}`},
		{"reversed bounds negate", `INTEGRATE("x",3,1,5,{"rectangle","romberg","adaptive"})`, `{-4,-4,-4}`},
		{"equal bounds", `INTEGRATE("1/x",0,0)`, `0`},
		{"bounds broadcast", `INTEGRATE("2*x",{0,1},A1:A4)`, `{1,0;4,3;#N/A,#N/A;#VALUE!,#VALUE!}`},
		{"many starting panels", `INTEGRATE("x",0,2,3000,{"adaptive","romberg"})`, `{2,2}`},
		{"an error propagates", `INTEGRATE("x*A3",0,1,,{"adaptive","gauss","romberg","montecarlo"})`, `{#N/A,#N/A,#N/A,#N/A}`},
		{"only closed rules need the bounds", `INTEGRATE("x/x",0,1,,{"simpson","gauss","adaptive"})`, `{#DIV/0!,1,1}`},
		{"a divergent integral", `INTEGRATE("1/x^2",-1,2)`, `#NUM!`},
		{"bounds too far apart", `INTEGRATE("0",-1E308,1E308)`, `#NUM!`},
		{"text that integrates itself", `INTEGRATE(B2,0,1)`, `#NUM!`},
		{"text that is no formula", `INTEGRATE("2*(x",0,1)`, `#VALUE!`},
		{"text that is no formula", `INTEGRATE("",0,1)`, `#VALUE!`},
		{"text that is no formula", `INTEGRATE("y",0,1)`, `#NAME?`},
		{"no function", `INTEGRATE(5,0,1)`, `#VALUE!`},
		{"no function", `INTEGRATE(LAMBDA(a,b,a),0,1)`, `#VALUE!`},
		{"no function", `INTEGRATE(A3,0,1)`, `#N/A`},
		{"an integrand of several values", `INTEGRATE("x*{1,2}",0,1)`, `#VALUE!`},
		{"no upper bound", `INTEGRATE("x",0)`, `#VALUE!`},
		{"bad n", `INTEGRATE("x",0,1,0)`, `#NUM!`},
		{"bad n", `INTEGRATE("x",0,1,"gauss")`, `#VALUE!`},
		{"bad method", `INTEGRATE("x",0,1,,"euler")`, `#VALUE!`},
	}
	for _, scalar := range []bool{true, false} {
		sheettest.Check(t, sheettest.New(t, cells, core.Options{ScalarOnly: scalar, Limits: budget.Limits{LambdaDepth: 100}}, names), cases)
	}
}

func TestSamples(t *testing.T) {
	cells := sheettest.Cells{"A1:A6": []any{"x", 0, 1, 2, 2.5, 4}, "B1:B6": []any{"y", 0, 1, nil, 6.25, 16}}
	sheettest.Run(t, cells, []sheettest.Case{
		{"whole columns with a header and a gap", `INTEGRATE(B:B,A:A)`, `22.625`},
		{"Simpson at any spacing", `INTEGRATE(B:B,A:A,"simpson")`, `21.3333333333333`},
		{"falling x negates", `INTEGRATE({9,1,0},{3;1;0},"simpson")`, `-9`},
		{"two points", `INTEGRATE({1,3},{0,2},"simpson")`, `4`},
		{"a repeated x", `INTEGRATE({1,1,2,2},{0,1,1,2})`, `3`},
		{"a repeated x", `INTEGRATE({1,1,2,2},{0,1,1,2},"simpson")`, `#NUM!`},
		{"one point", `INTEGRATE(B1:B2,A1:A2)`, `#NUM!`},
		{"unequal lengths", `INTEGRATE({1,2},{1,2,3})`, `#N/A`},
		{"a table", `INTEGRATE(A2:B3,{1,2,3,4})`, `#VALUE!`},
		{"other methods", `INTEGRATE({1,2},{1,2},"gauss")`, `#VALUE!`},
		{"other methods", `INTEGRATE({1,2},{1,2},"x")`, `#VALUE!`},
	})
}

func TestRombergHalvesLongEnoughForARoot(t *testing.T) {
	// Each case takes millions of points, too many to repeat in every lane of every executor.
	sheettest.Check(t, sheettest.New(t, nil, core.Options{}), []sheettest.Case{
		{"which converges slowly", `ROUND(INTEGRATE("SQRT(x)",0,1,,"romberg")*3,9)`, `2`},
		{"but not for poles that cancel", `INTEGRATE("1/(x^2-2)*x",-2,2,,"romberg")`, `#NUM!`},
	})
}

func TestAnIntegrandIsCompiled(t *testing.T) {
	cells := sheettest.Cells{"A1": 2, "A2": "x*A1"}
	for i, f := range []string{`"x*A1"`, `A2`, `LAMBDA(t,t*A1)`, `LET(g,LAMBDA(t,t*A1),LAMBDA(t,g(t)))`} {
		cells[fmt.Sprint("B", i+1)] = fmt.Sprintf(`=INTEGRATE(%s,0,1,%d,"rectangle")`, f, 300+i)
	}
	report, err := sheettest.New(t, cells, onDevice(t)).Recalc(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 4, report.Cells[core.OpenCL])
}

// Each formula has 256 integrals or more, which is what a device takes.
func TestOrderOfConvergence(t *testing.T) {
	onEveryExecutor(t, func(t *testing.T, options core.Options) {
		t.Helper()
		engine := sheettest.New(t, nil, options)
		misses := func(method string, n int) (rms float64) {
			if d := options.Device; d != nil {
				defer func(before int) { assert.Greater(t, d.Uploaded(), before, "%s ran on the device", method) }(d.Uploaded())
			}
			areas := sheettest.Value(t, engine, fmt.Sprintf(`INTEGRATE("EXP(x)",0,SEQUENCE(256,1,6,0),%d,%q)`, n, method))
			for i := range 256 {
				rms = math.Hypot(rms, (areas.At(i, 0).Float()/math.Expm1(6)-1)/16)
			}
			return rms
		}
		for _, tc := range []struct {
			method string
			n      int
			order  float64
		}{{"rectangle", 32, 2}, {"trapezoid", 32, 2}, {"simpson", 16, 4}, {"gauss", 4, 10}, {"montecarlo", 100, 0.5}} {
			assert.InDelta(t, tc.order, math.Log2(misses(tc.method, tc.n)/misses(tc.method, 2*tc.n)), 0.2, tc.method)
		}
		assert.Less(t, misses("adaptive", 1), 1e-13)
		assert.Less(t, misses("romberg", 1), 1e-13)
	})
}

func TestExecutorsGiveTheSameBits(t *testing.T) {
	const formula = `INTEGRATE("EXP(-(x^2))",0,{1;2},270001,{"simpson","montecarlo"})`
	want := sheettest.Value(t, sheettest.New(t, nil, core.Options{Threads: 1}), formula)
	onEveryExecutor(t, func(t *testing.T, options core.Options) {
		t.Helper()
		assert.Equal(t, want.Array(), sheettest.Value(t, sheettest.New(t, nil, options), formula).Array())
	})
}

func TestColumnMatchesCellByCell(t *testing.T) {
	cells := sheettest.Cells{
		"A1": "=SEQUENCE(40)/8", "F1": "x*A3",
		"B1:B40": `=INTEGRATE(LAMBDA(x,IF(x>4,"1",A1*x)),0,A1)+INTEGRATE("x*A1",0,A1)`,
		"C1:C40": `=INTEGRATE("x",0,A1,50,"montecarlo")+RAND()`,
		"D1:D40": `=IF(A1>1,INTEGRATE($F$1,0,A1,5,"gauss"))`,
		"E1:E40": `=INTEGRATE("SQRT(x)",A1-2,3,9,"trapezoid")`,
	}
	want := sheettest.Value(t, sheettest.New(t, cells, core.Options{ScalarOnly: true}), "B1:E40*1")
	assert.Equal(t, "4.25", want.At(15, 0).String(), "a reference in text does not move")
	assert.Equal(t, want.Array(), sheettest.Value(t, sheettest.New(t, cells, core.Options{}), "B1:E40*1").Array())
}

func TestColumnTakesTheLaunchesOfOneIntegral(t *testing.T) {
	launches := func(rows int) int64 {
		engine := sheettest.New(t, sheettest.Cells{
			"A1:A500": "=ROW()+0.5", fmt.Sprint("B1:B", rows): `=2*INTEGRATE(LAMBDA(x,x*A1),0,A1,300,"rectangle")`,
		}, onDevice(t))
		var count atomic.Int64
		_, err := engine.Recalc(device.WithFaults(t.Context(), func(step device.Step) error {
			if step == device.Launch {
				count.Add(1)
			}
			return nil
		}))
		require.NoError(t, err)
		sheettest.Check(t, engine, []sheettest.Case{{"area", fmt.Sprintf("B%d/A%[1]d^3", rows), "1"}})
		return count.Load()
	}
	assert.Positive(t, launches(1))
	assert.Equal(t, launches(1), launches(500))
}

func TestCellsInTheIntegrandAreDependencies(t *testing.T) {
	engine := sheettest.New(t, sheettest.Cells{
		"A1:A2": `=INTEGRATE("x*D1",0,2)`, "B1:B2": `=INTEGRATE($C$1,0,2)`, "C1": "x*SUM(D1:D2)", "D1": "=E1+1", "D2": "=A1", "E1": 1,
	}, core.Options{})
	assert.Equal(t, "{4,12;4,12}", sheettest.Value(t, engine, "A1:B2").String())
	sheettest.Set(t, engine, sheettest.Cells{"E1": 2})
	assert.Equal(t, "{6,18;6,18}", sheettest.Value(t, engine, "A1:B2").String())
	sheettest.Set(t, engine, sheettest.Cells{"C1": "E1"})
	assert.Equal(t, "{6,4;6,4}", sheettest.Value(t, engine, "A1:B2").String())
}

func TestTextWaitsForTheCellsThatItReads(t *testing.T) {
	for _, text := range []string{"SUM(x,D1:D2)", "x+IF(x<0,0,SUM(D1:D2))", "x+SUMPRODUCT(D1:D40*x^0)", "x+D1+D2"} {
		cells := sheettest.Cells{"A1": `=INTEGRATE(B1,0,2)`, "B1": text, "C1": "=1+1", "C2": "=C1*2", "D1:D2": "=$C$2+1"}
		assert.Equal(t, "22", sheettest.Eval(t, cells, "ROUND(A1,9)"), text)
	}
}

func TestLimit(t *testing.T) {
	for formula, limit := range map[string]int64{`INTEGRATE("x",0,1,1E18)`: 0, `INTEGRATE("x",0,{1,2},51)`: 100} {
		engine := sheettest.New(t, nil, core.Options{Limits: budget.Limits{IntegrationPanels: limit}})
		_, _, err := engine.Eval(t.Context(), formula, model.Place{})
		var exceeded *model.LimitError
		require.ErrorAs(t, err, &exceeded, formula)
	}
	engine := sheettest.New(t, nil, core.Options{Limits: budget.Limits{IntegrationPanels: 100}})
	sheettest.Check(t, engine, []sheettest.Case{{"at the limit", `INTEGRATE("x",0,2,100)`, `2`}})
}

func TestCancel(t *testing.T) {
	onEveryExecutor(t, func(t *testing.T, options core.Options) {
		t.Helper()
		options.Limits.IntegrationPanels = 1e15
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, _, err := sheettest.New(t, nil, options).Eval(ctx, `INTEGRATE("EXP(-(x^2))",0,1,1E15,"simpson")`, model.Place{})
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}
