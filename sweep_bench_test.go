package calc_test

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/device/devicetest"
)

var solarOutputs = []string{"EquityValue", "EquityReturn", "LeastCover", "PaybackYears", "EnergyCost"}

func solarDraws(tb testing.TB, count int) *calc.Scenarios {
	tb.Helper()
	scenarios, err := calc.Draws(count,
		calc.Normal("Price", 58, 9), calc.Uniform("PriceGrowth", 0, 0.03), calc.LogNormal("Sunshine", 0, 0.04),
		calc.Triangular("BuildCost", 650e3, 720e3, 900e3), calc.Triangular("Degradation", 0.003, 0.005, 0.009),
		calc.Normal("Inflation", 0.02, 0.006), calc.Uniform("InterestRate", 0.04, 0.07), calc.Choice("Region", "Centre", "South", "Islands"))
	require.NoError(tb, err)
	return scenarios
}

// openSolar opens the example on "cpu" or "opencl".
func openSolar(tb testing.TB, device string) *calc.Book {
	tb.Helper()
	options := &calc.Options{Device: device, Seed: 1}
	if device == "opencl" {
		options.OpenCL = devicetest.Open(tb, nil)
	}
	book, err := calc.Open("examples/solar.xlsx", options)
	return closedAtEnd(tb, book, err)
}

func compileSolar(tb testing.TB, device string) *calc.Function {
	tb.Helper()
	f, err := openSolar(tb, device).Compile(tb.Context(), solarDraws(tb, 1).Inputs(), solarOutputs)
	require.NoError(tb, err)
	return f
}

func reportScenarios(b *testing.B, each int) {
	b.Helper()
	b.ReportMetric(float64(b.N*each)/b.Elapsed().Seconds(), "scenarios/s")
}

func BenchmarkSweep(b *testing.B) {
	for _, size := range []struct {
		name  string
		count int
	}{{"100k", 1e5}, {"10M", 1e7}} {
		for _, device := range []string{"cpu", "opencl"} {
			b.Run(size.name+"/"+device, func(b *testing.B) {
				f, scenarios := compileSolar(b, device), solarDraws(b, size.count)
				_, err := f.Sweep(b.Context(), solarDraws(b, 50_000), nil) // builds the kernels
				for err == nil && b.Loop() {
					_, err = f.Sweep(b.Context(), scenarios, nil)
				}
				require.NoError(b, err)
				reportScenarios(b, size.count)
			})
		}
	}
}

// recalculateEach is the loop of Set and Recalc that a sweep stands in for, with a clone for each core.
func recalculateEach(tb testing.TB, book *calc.Book, inputs, outputs []string, scenarios [][]any) [][]calc.Value {
	tb.Helper()
	results, cores := make([][]calc.Value, len(scenarios)), runtime.GOMAXPROCS(0)
	var workers errgroup.Group
	for core := range cores {
		clone := book.Clone()
		workers.Go(func() (err error) {
			for n := core; n < len(scenarios) && err == nil; n += cores {
				results[n], err = recalculate(tb.Context(), clone, inputs, outputs, scenarios[n])
			}
			return errors.Join(err, clone.Close())
		})
	}
	require.NoError(tb, workers.Wait())
	return results
}

func recalculate(ctx context.Context, book *calc.Book, inputs, outputs []string, scenario []any) ([]calc.Value, error) {
	for i, input := range inputs {
		if err := book.Set(input, scenario[i]); err != nil {
			return nil, err
		}
	}
	_, err := book.Recalc(ctx)
	results := make([]calc.Value, len(outputs))
	for i := 0; i < len(outputs) && err == nil; i++ {
		results[i], err = book.Get(outputs[i])
	}
	return results, err
}

// drawnInputs returns the inputs of a sweep.
func drawnInputs(tb testing.TB, f *calc.Function, scenarios *calc.Scenarios) (inputs [][]any) {
	tb.Helper()
	width := len(scenarios.Inputs())
	_, err := f.Sweep(tb.Context(), scenarios, &calc.SweepOptions{Rows: func(rows [][]calc.Value) error {
		for _, row := range rows {
			scenario := make([]any, width)
			for i := range scenario {
				scenario[i] = row[i]
			}
			inputs = append(inputs, scenario)
		}
		return nil
	}})
	require.NoError(tb, err)
	return inputs
}

func BenchmarkSetAndRecalc(b *testing.B) {
	book, scenarios := openSolar(b, "cpu"), solarDraws(b, 1000)
	inputs := drawnInputs(b, compileSolar(b, "cpu"), scenarios)
	for b.Loop() {
		recalculateEach(b, book, scenarios.Inputs(), solarOutputs, inputs)
	}
	reportScenarios(b, len(inputs))
}

func BenchmarkCompile(b *testing.B) {
	book, inputs := openSolar(b, "cpu"), solarDraws(b, 1).Inputs()
	for b.Loop() {
		_, err := book.Compile(b.Context(), inputs, solarOutputs)
		require.NoError(b, err)
	}
}

func BenchmarkCall(b *testing.B) {
	f := compileSolar(b, "cpu")
	for b.Loop() {
		_, err := f.Call(b.Context(), 58, 0.015, 1, 720e3, 0.005, 0.02, 0.055, "South")
		require.NoError(b, err)
	}
}

// BenchmarkMillionRows is what bench/package.py compares Python's batch with.
func BenchmarkMillionRows(b *testing.B) {
	for _, model := range []struct {
		name, input, output string
		low, high           float64
	}{{"quote", "TaxRate", "Total", 0, 0.25}, {"solar", "Price", "EquityValue", 40, 80}} {
		b.Run(model.name, func(b *testing.B) {
			book, err := calc.Open("examples/"+model.name+".xlsx", &calc.Options{Device: "cpu"})
			f := compiled(b, closedAtEnd(b, book, err), []string{model.input}, model.output)
			rows := make([][]any, 1_000_000)
			for i := range rows {
				rows[i] = []any{model.low + (model.high-model.low)*float64(i)/float64(len(rows))}
			}
			for b.Loop() {
				_, err := f.Batch(b.Context(), rows)
				require.NoError(b, err)
			}
		})
	}
}
