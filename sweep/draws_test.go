package sweep_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/device/devicetest"
	"github.com/calc/calc/sweep"
)

// drawnBook returns a seeded workbook of some entries, for a device that is "cpu" or "opencl".
func drawnBook(t *testing.T, device string, entries map[string]string) *calc.Book {
	t.Helper()
	options := &calc.Options{Device: device, Seed: 17}
	if device == "opencl" {
		options.OpenCL = devicetest.Open(t, nil)
	}
	book, err := calc.New(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, book.Close()) })
	for _, target := range slices.Sorted(maps.Keys(entries)) {
		require.NoError(t, book.Enter(target, entries[target]))
	}
	return book
}

// simulated returns the columns of a simulation. What is no number is NaN.
func simulated(t *testing.T, book *calc.Book, sim sweep.Simulation, outputs ...string) ([][]float64, *sweep.Summary) {
	t.Helper()
	columns, summary, err := trySimulation(t, book, sim, outputs...)
	require.NoError(t, err)
	return columns, summary
}

func trySimulation(t *testing.T, book *calc.Book, sim sweep.Simulation, outputs ...string) ([][]float64, *sweep.Summary, error) {
	t.Helper()
	scenarios, err := sweep.FromSimulation(t.Context(), book.Engine(), sim)
	if err != nil {
		return nil, nil, err
	}
	f, err := sweep.CompileRisk(t.Context(), book.Engine(), scenarios.Inputs(), outputs)
	if err != nil {
		return nil, nil, err
	}
	columns := make([][]float64, len(f.Columns()))
	summary, err := f.Sweep(t.Context(), scenarios, &sweep.Options{Rows: func(rows [][]calc.Value) error {
		for _, row := range rows {
			for i, v := range row {
				x, ok := v.Float()
				if !ok {
					x = math.NaN()
				}
				columns[i] = append(columns[i], x)
			}
		}
		return nil
	}})
	return columns, summary, err
}

// An exact is a distribution as a textbook gives it.
type exact struct {
	mean, stdDev float64
	upTo         func(x float64) float64
}

func exactly(d interface {
	Mean() float64
	StdDev() float64
	CDF(x float64) float64
},
) exact {
	return exact{d.Mean(), d.StdDev(), d.CDF}
}

func (e exact) moved(offset, factor float64) exact {
	return exact{offset + factor*e.mean, factor * e.stdDev, func(x float64) float64 { return e.upTo((x - offset) / factor) }}
}

// weighted takes pairs of a value and its weight.
func weighted(pairs ...float64) exact {
	var values, weights []float64
	for pair := range slices.Chunk(pairs, 2) {
		values, weights = append(values, pair[0]), append(weights, pair[1])
	}
	mean, stdDev := stat.PopMeanStdDev(values, weights)
	stat.SortWeighted(values, weights)
	return exact{mean, stdDev, func(x float64) float64 { return stat.CDF(x, stat.Empirical, values, weights) }}
}

func countsFrom(low, high float64, mass func(k float64) float64) exact {
	var pairs []float64
	for k := low; k <= high; k++ {
		pairs = append(pairs, k, mass(k))
	}
	return weighted(pairs...)
}

// integrated is the part from low to high of a continuous distribution, with its moments by the midpoint rule.
func integrated(upTo func(float64) float64, low, high float64) exact {
	const steps = 4000
	var pairs []float64
	for i, step := 0.0, (high-low)/steps; i < steps; i++ {
		pairs = append(pairs, low+(i+0.5)*step, upTo(low+(i+1)*step)-upTo(low+i*step))
	}
	e := weighted(pairs...)
	e.upTo = func(x float64) float64 { return (upTo(max(low, min(x, high))) - upTo(low)) / (upTo(high) - upTo(low)) }
	return e
}

// check holds the draws of a Latin hypercube to a distribution: the i'th least must be a quantile of the i'th stratum.
func (e exact) check(t *testing.T, name string, draws []float64) {
	t.Helper()
	const rounding = 1e-7
	n := float64(len(draws))
	mean, stdDev := stat.MeanStdDev(draws, nil)
	assert.InDelta(t, e.mean, mean, 0.003*e.stdDev+1e-12, "the mean of %s", name)
	assert.InDelta(t, e.stdDev, stdDev, 0.02*e.stdDev+1e-12, "the standard deviation of %s", name)
	for i, x := range slices.Sorted(slices.Values(draws)) {
		if below, upTo := e.upTo(x-1e-9*math.Abs(x)-1e-300), e.upTo(x); !(below < float64(i+1)/n+rounding && upTo > float64(i)/n-rounding) {
			assert.Failf(t, name, "draw %d of %v is %v, at the probability %v", i+1, n, x, upTo)
			return
		}
	}
}

var standardNormal = distuv.Normal{Sigma: 1}

var drawCases = []struct {
	draw func(input string) sweep.Draw
	want exact
}{
	{func(in string) sweep.Draw { return sweep.Uniform(in, -1, 3) }, exactly(distuv.Uniform{Min: -1, Max: 3})},
	{func(in string) sweep.Draw { return sweep.Normal(in, 58, 9) }, exactly(distuv.Normal{Mu: 58, Sigma: 9})},
	{func(in string) sweep.Draw { return sweep.LogNormal(in, 1, 0.3) }, exactly(distuv.LogNormal{Mu: 1, Sigma: 0.3})},
	{func(in string) sweep.Draw { return sweep.Triangular(in, 1, 2, 5) }, exactly(distuv.NewTriangle(1, 5, 2, nil))},
	{func(in string) sweep.Draw { return sweep.PERT(in, 1, 2, 5) }, exactly(distuv.Beta{Alpha: 2, Beta: 4}).moved(1, 4)},
	{func(in string) sweep.Draw { return sweep.PERT(in, 3, 3, 3) }, weighted(3, 1)},
	{func(in string) sweep.Draw { return sweep.Beta(in, 0.5, 3, 0, 2) }, exactly(distuv.Beta{Alpha: 0.5, Beta: 3}).moved(0, 2)},
	{func(in string) sweep.Draw { return sweep.Gamma(in, 2.5, 4) }, exactly(distuv.Gamma{Alpha: 2.5, Beta: 0.25})},
	{func(in string) sweep.Draw { return sweep.Gamma(in, 0.7, 1) }, exactly(distuv.Gamma{Alpha: 0.7, Beta: 1})},
	{func(in string) sweep.Draw { return sweep.Weibull(in, 1.5, 7) }, exactly(distuv.Weibull{K: 1.5, Lambda: 7})},
	{func(in string) sweep.Draw { return sweep.Poisson(in, 3.2) }, exactly(distuv.Poisson{Lambda: 3.2})},
	{func(in string) sweep.Draw { return sweep.Poisson(in, 900) }, exactly(distuv.Poisson{Lambda: 900})},
	{func(in string) sweep.Draw { return sweep.StudentT(in, 8.5, 1, 2) }, exactly(distuv.StudentsT{Mu: 1, Sigma: 2, Nu: 8.5})},
	{func(in string) sweep.Draw { return sweep.Choice(in, 5, 1, 3) }, weighted(1, 1, 3, 1, 5, 1)},
	{func(in string) sweep.Draw { return sweep.Discrete(in, []any{60, 7, 50}, []float64{8, 0, 2}) }, weighted(50, 2, 60, 8)},
	{func(in string) sweep.Draw { return sweep.Empirical(in, "C1:C9") }, weighted(2, 2, 9, 1)},
	{func(in string) sweep.Draw { return sweep.Normal(in, 0, 1).Truncate(-2, 1) }, integrated(standardNormal.CDF, -2, 1)},
	{func(in string) sweep.Draw { return sweep.Normal(in, 0, 1).Truncate(4, math.Inf(1)) }, integrated(standardNormal.CDF, 4, 9)},
	{
		func(in string) sweep.Draw { return sweep.Gamma(in, 2, 1).Truncate(-1, 5).Truncate(1, 9) },
		integrated(distuv.Gamma{Alpha: 2, Beta: 1}.CDF, 1, 5),
	},
	{func(in string) sweep.Draw { return sweep.Poisson(in, 3).Truncate(2, 5.5) }, countsFrom(2, 5, distuv.Poisson{Lambda: 3}.Prob)},
	{func(in string) sweep.Draw { return sweep.Choice(in, 4, 1, 3, 2).Truncate(2, 3) }, weighted(2, 1, 3, 1)},
}

var observed = map[string]string{"C1": "Heading", "C2": "2", "C3": "9", "C5": "2"}

func allDraws() (draws []sweep.Draw, outputs string) {
	for i, tc := range drawCases {
		draws = append(draws, tc.draw(fmt.Sprint("A", i+1)))
	}
	return draws, fmt.Sprint("A1:A", len(draws))
}

func TestDrawsHaveTheirExactMomentsAndQuantiles(t *testing.T) {
	const n = 5000
	draws, outputs := allDraws()
	even, _ := simulated(t, drawnBook(t, "cpu", observed), sweep.Simulation{Count: n, Draws: draws, Sampling: sweep.LatinHypercube}, outputs)
	random, _ := simulated(t, drawnBook(t, "cpu", observed), sweep.Simulation{Count: n, Draws: draws}, outputs)
	for i, tc := range drawCases {
		tc.want.check(t, fmt.Sprint("row ", i), even[i])
		assert.InDelta(t, tc.want.mean, stat.Mean(random[i], nil), 4*tc.want.stdDev/math.Sqrt(n), "row %d", i)
	}
}

// A device draws by itself only without rows, and after the sample.
func TestADeviceMakesTheSameDraws(t *testing.T) {
	if testing.Short() {
		t.Skip("kernels take long to build")
	}
	const n = 1<<15 + 9000
	draws, outputs := allDraws()
	for _, sampling := range []sweep.Sampling{sweep.MonteCarlo, sweep.LatinHypercube, sweep.Sobol} {
		var summaries []*sweep.Summary
		for _, device := range []string{"cpu", "opencl"} {
			book, sim := drawnBook(t, device, observed), sweep.Simulation{Count: n, Draws: draws, Sampling: sampling}
			if sampling == sweep.MonteCarlo {
				sim.Correlations = []sweep.Correlation{{A: "A2", B: "A5", Coefficient: 0.5}, {A: "A5", B: "A14", Coefficient: -0.4}}
			}
			scenarios, err := sweep.FromSimulation(t.Context(), book.Engine(), sim)
			require.NoError(t, err)
			f, err := book.Compile(t.Context(), scenarios.Inputs(), []string{outputs})
			require.NoError(t, err)
			summary, err := f.Sweep(t.Context(), scenarios, nil)
			require.NoError(t, err)
			summaries = append(summaries, summary)
		}
		assert.Equal(t, n, summaries[1].Settled.OpenCL)
		for i, want := range summaries[0].Outputs {
			got, exact := summaries[1].Outputs[i], drawCases[i].want
			assert.Equal(t, []any{want.Min, want.Max, want.Histogram}, []any{got.Min, got.Max, got.Histogram}, "row %d", i)
			assert.InDelta(t, want.Mean, got.Mean, 1e-12*exact.stdDev, "row %d", i)
			assert.InDelta(t, exact.mean, got.Mean, 4*exact.stdDev/math.Sqrt(n), "row %d", i)
			assert.InDelta(t, exact.stdDev, got.StdDev, 0.04*exact.stdDev, "row %d", i)
		}
	}
}

func rankCorrelation(x, y []float64) float64 {
	ranks := func(xs []float64) (out []float64) {
		sorted := slices.Sorted(slices.Values(xs))
		for _, x := range xs {
			out = append(out, float64(sort.SearchFloat64s(sorted, x)))
		}
		return out
	}
	return stat.Correlation(ranks(x), ranks(y), nil)
}

func TestRankCorrelations(t *testing.T) {
	book := drawnBook(t, "cpu", map[string]string{"F1": "A1", "G1": "Sheet1!A2", "E2": "a2", "F2": "0.6", "G2": "1", "E3": "A3", "F3": "-0.3"})
	draws := []sweep.Draw{sweep.LogNormal("A1", 0, 2), sweep.PERT("A2", 0, 0, 1), sweep.Uniform("A3:A5", 0, 1), sweep.Choice("A6", 3, 1, 2)}
	pairs := []sweep.Correlation{{A: "A3", B: "A4", Coefficient: 0.5}, {A: "A6", B: "A5", Coefficient: -1}}
	for _, sampling := range []sweep.Sampling{sweep.MonteCarlo, sweep.LatinHypercube, sweep.Sobol} {
		x, _ := simulated(t, book, sweep.Simulation{20_000, draws, pairs, []string{"E1:G3"}, sampling}, "A1")
		for pair, want := range map[[2]int]float64{{0, 1}: 0.6, {0, 2}: -0.3, {1, 2}: 0, {2, 3}: 0.5, {0, 3}: 0, {0, 4}: 0, {4, 5}: -0.943} {
			assert.InDelta(t, want, rankCorrelation(x[pair[0]], x[pair[1]]), 0.02, "%v under sampling %d", pair, sampling)
		}
		assert.InDelta(t, 1.0/6, stat.Mean(x[1], nil), 0.004)
	}
}

func TestEvenSamplingsBeatChance(t *testing.T) {
	const n = 4096
	book := drawnBook(t, "cpu", map[string]string{"B1": "=SUM(A1:A6)", "B2": "=PRODUCT(A1:A3)*8"})
	missOf := func(sampling sweep.Sampling, output string, want float64) float64 {
		sim := sweep.Simulation{Count: n, Draws: []sweep.Draw{sweep.Uniform("A1:A6", 0, 1)}, Sampling: sampling}
		_, summary := simulated(t, book, sim, output)
		return math.Abs(summary.Outputs[0].Mean-want) / (summary.Outputs[0].StdDev / math.Sqrt(n))
	}
	assert.Less(t, missOf(sweep.LatinHypercube, "B1", 3), 0.002, "standard errors")
	assert.Less(t, missOf(sweep.Sobol, "B1", 3), 0.002)
	assert.Less(t, missOf(sweep.Sobol, "B2", 1), 0.02)
}

func TestADrawDependsOnlyOnItsNumberAndItsCell(t *testing.T) {
	book := drawnBook(t, "cpu", nil)
	for _, sampling := range []sweep.Sampling{sweep.MonteCarlo, sweep.Sobol} {
		few, _ := simulated(t, book, sweep.Simulation{Count: 10, Draws: []sweep.Draw{sweep.PERT("A1", 1, 2, 4)}, Sampling: sampling}, "A1")
		many, _ := simulated(t, book, sweep.Simulation{Count: 700, Draws: []sweep.Draw{sweep.PERT("A1:B2", 1, 2, 4)}, Sampling: sampling}, "A1")
		assert.Equal(t, few[0], many[0][:10])
		assert.NotEqual(t, many[0], many[1])
	}
}

func TestInputsPastSobolsDimensionsAreStratified(t *testing.T) {
	sim := sweep.Simulation{Count: 64, Draws: []sweep.Draw{sweep.Uniform("A1:A1120", 0, 64)}, Sampling: sweep.Sobol}
	columns, _ := simulated(t, drawnBook(t, "cpu", nil), sim, "A1")
	for _, column := range columns {
		for i, x := range slices.Sorted(slices.Values(column)) {
			require.Equal(t, i, int(x))
		}
	}
}

func TestBadSimulations(t *testing.T) {
	book := drawnBook(t, "cpu", map[string]string{"C1": "=1/0", "D1": "x", "F1": "A1", "E2": "A2", "F2": "high"})
	one := func(d sweep.Draw) sweep.Simulation { return sweep.Simulation{Draws: []sweep.Draw{d}} }
	joined := func(pairs ...sweep.Correlation) sweep.Simulation {
		return sweep.Simulation{Draws: []sweep.Draw{sweep.Normal("A1", 0, 1), sweep.Normal("A2:A5", 0, 1)}, Correlations: pairs}
	}
	for want, sim := range map[string]sweep.Simulation{
		"A1: the mode must lie between":        one(sweep.PERT("A1", 1, 5, 4)),
		"A1:A3: a shape must be above zero":    one(sweep.Beta("A1:A3", 0, 1, 0, 1)),
		"the scale must be above zero":         one(sweep.Weibull("A1", 1, 0)),
		"the mean is negative":                 one(sweep.Poisson("A1", -1)),
		"too large or too small":               one(sweep.Poisson("A1", 1e13)),
		"next to none of the distribution":     one(sweep.Normal("A1", 0, 1).Truncate(7, 8)),
		"lies between the limits":              one(sweep.Poisson("A1", 3).Truncate(1.2, 1.8)),
		"the low limit exceeds the high limit": one(sweep.Normal("A1", 0, 1).Truncate(1, 0)),
		"only numbers can be truncated":        one(sweep.Choice("A1", "a", 1).Truncate(0, 1)),
		"no weight may be negative":            one(sweep.Discrete("A1", []any{1, 2}, []float64{2, -1})),
		"each value needs one finite weight":   one(sweep.Discrete("A1", []any{1, 2}, nil)),
		"C1:C2 has the error #DIV/0!":          one(sweep.Empirical("A1", "C1:C2")),
		"D:D has no numbers":                   one(sweep.Empirical("A1", "D:D")),
		"at most 8192 cells can be drawn":      one(sweep.Normal("A:A", 0, 1)),
		"must be from -1 to 1, not 60":         joined(sweep.Correlation{"A1", "A2", 60}),
		"of A1 with itself must be 1":          joined(sweep.Correlation{"A1", "$A$1", 0.5}),
		"is given as both 0.5 and 0.4":         joined(sweep.Correlation{"A1", "A2", 0.5}, sweep.Correlation{"A2", "A1", 0.4}),
		`there is no drawn input "B7"`:         joined(sweep.Correlation{"A1", "B7", 0.5}),
		"it is 4 cells; name them one by one":  joined(sweep.Correlation{"A1", "A2:A5", 0.5}),
		`that of A2 and A1 is "high"`:          {CorrelationRanges: []string{"E1:F2"}},
		"first column must name the inputs":    {CorrelationRanges: []string{"H1:J3"}},
		"of A1, Sheet1!A3 and Sheet1!A5 all at once": joined(
			sweep.Correlation{"A1", "A2", 0.1}, sweep.Correlation{"A1", "A3", 0.9}, sweep.Correlation{"A3", "A5", 0.9}),
	} {
		sim.Count = 5
		_, _, err := trySimulation(t, book, sim, "A1")
		require.ErrorContains(t, err, want)
	}
	_, summary := simulated(t, book, sweep.Simulation{Count: 5, Draws: joined().Draws,
		Correlations: []sweep.Correlation{{"A1", "A2", -0.5}, {"A2", "A3", -0.5}, {"A1", "A3", -0.5}}}, "A1:A5")
	assert.Equal(t, []string{"the correlations of A1, Sheet1!A2 and Sheet1!A3 are all but impossible, and are met only to within 0.018"},
		summary.Warnings)
}
