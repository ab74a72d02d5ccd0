package sweep_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/sweep"
)

// A shared is a sweep as one machine has it.
type shared struct {
	*sweep.Function
	draws *sweep.Scenarios
}

func share(t *testing.T, book *calc.Book, sim sweep.Simulation, outputs ...string) shared {
	t.Helper()
	draws, err := sweep.FromSimulation(t.Context(), book.Engine(), sim)
	require.NoError(t, err)
	f, err := sweep.CompileRisk(t.Context(), book.Engine(), draws.Inputs(), outputs)
	require.NoError(t, err)
	return shared{f, draws}
}

// parts returns those between some cuts.
func (s shared) parts(t *testing.T, options *sweep.Options, cuts ...int) (parts [][]byte) {
	t.Helper()
	for i, end := range cuts[1:] {
		part, err := s.SweepPart(t.Context(), s.draws, cuts[i], end, options)
		require.NoError(t, err)
		parts = append(parts, part)
	}
	return parts
}

// requireSameSummary allows only for the rounding of sums.
func requireSameSummary(t *testing.T, want, got *sweep.Summary) {
	t.Helper()
	assert.Equal(t, []any{want.Scenarios, want.NotConverged, want.Warnings}, []any{got.Scenarios, got.NotConverged, got.Warnings})
	assert.Equal(t, want.Diagnostics, got.Diagnostics)
	exact := func(o sweep.OutputSummary) []any {
		return []any{
			o.Column, o.Label, o.Numbers, o.Errors, o.Others, o.True, o.False, o.ErrorKinds, o.Min, o.Max,
			o.Percentiles, o.Quantiles, o.Tails, o.Histogram, o.Unranked, len(o.Influences),
		}
	}
	for i, w := range want.Outputs {
		g, near := got.Outputs[i], 1e-12*(math.Abs(w.Mean)+w.StdDev)
		require.Equal(t, exact(w), exact(g))
		assert.InDelta(t, w.Sum, g.Sum, near*float64(w.Numbers), w.Name)
		assert.InDeltaSlice(t, []float64{w.Mean, w.StdDev}, []float64{g.Mean, g.StdDev}, near, w.Name)
		for k, a := range w.Influences {
			b := g.Influences[k]
			assert.Equal(t, []string{a.Input, a.LowAt.String(), a.HighAt.String()}, []string{b.Input, b.LowAt.String(), b.HighAt.String()})
			assert.InDelta(t, a.Share, b.Share, 1e-12)
			assert.InDeltaSlice(t, []float64{a.Low, a.High}, []float64{b.Low, b.High}, near)
		}
	}
}

var (
	sharedCells = map[string]string{
		"A1": "0", "A2": "1", "A3": "x", "A4": "1", "A5": "2", "B1": "=RiskPert(1,2,4)", "B2": "=A1*A2*B1+RAND()", "B3": "=SQRT(3.4-A1)",
		"B4": `=IF(A3="north",1/(A2>0.0002),B3)*A4`, "B5": `=IF(A1>0,A3&"!",A1<-1)`, "B6": "=IF(A1>3.7,1E30,1E9+A1)", "B7": "=ROUND(A1*9,0)",
	}
	sharedDraws = []sweep.Draw{
		sweep.Normal("A1", 0, 1), sweep.Uniform("A2", 0, 1), sweep.Choice("A3", "north", "South", "south"),
		sweep.Discrete("A4", []any{1, "none"}, []float64{999, 1}), sweep.Normal("A5", 0, 1),
	}
)

func TestPartsMergeIntoTheWholeSweep(t *testing.T) {
	r := rand.New(rand.NewPCG(18, 2))
	for _, tc := range []struct {
		count    int
		sampling sweep.Sampling
		device   string
		options  sweep.Options
	}{
		{1, sweep.MonteCarlo, "cpu", sweep.Options{}},
		{3000, sweep.LatinHypercube, "cpu", sweep.Options{Tails: []float64{5}}},
		{3000, sweep.MonteCarlo, "cpu", sweep.Options{CountsOnly: true}},
		{60_000, sweep.Sobol, "cpu", sweep.Options{Quantiles: []float64{0.5, 99.5}, Tails: []float64{5, 99}}},
		{200_000, sweep.MonteCarlo, "opencl", sweep.Options{Tails: []float64{1}}},
	} {
		t.Run(tc.device+" "+string(tc.sampling), func(t *testing.T) {
			if testing.Short() && tc.device != "cpu" {
				t.Skip("it builds kernels")
			}
			sim := sweep.Simulation{Count: tc.count, Draws: sharedDraws, Sampling: tc.sampling}
			sim.Correlations = []sweep.Correlation{{A: "A1", B: "A2", Coefficient: 0.4}}
			driver := share(t, drawnBook(t, "cpu", sharedCells), sim, "B2:B7")
			worker := share(t, drawnBook(t, tc.device, sharedCells), sim, "B2:B7")
			want, err := driver.Sweep(t.Context(), driver.draws, &tc.options)
			require.NoError(t, err)
			if tc.count > 50_000 { // so that the comparison says something
				require.Len(t, want.Outputs[2].ErrorKinds, 3)
				require.NotEmpty(t, want.Diagnostics)
			}

			cuts := []int{0, 0, tc.count, r.IntN(tc.count), r.IntN(tc.count), r.IntN(min(tc.count, 500)), r.IntN(min(tc.count, 1<<15))}
			slices.Sort(cuts)
			parts := worker.parts(t, &tc.options, cuts...)
			stage, err := sweep.JoinParts(t.Context(), parts[4], parts[2], parts[3])
			require.NoError(t, err)
			for _, parts := range [][][]byte{parts, {parts[0], parts[1], stage, parts[5]}} {
				r.Shuffle(len(parts), func(i, k int) { parts[i], parts[k] = parts[k], parts[i] })
				got, err := driver.MergeParts(t.Context(), driver.draws, &tc.options, parts...)
				require.NoError(t, err)
				requireSameSummary(t, want, got)
				assert.Equal(t, tc.device == "cpu", got.Device == "cpu")
			}
		})
	}
}

func TestPartsHaveTheRowsAndDoubtsOfTheWhole(t *testing.T) {
	cells := map[string]string{"A1": "0.5", "B1": "=1+A1*B1", "B2": "=AVEDEV(B1,RAND())"}
	book := typedBook(t, &calc.Options{Seed: 5, Iterate: new(calc.Iteration)}, cells)
	s := share(t, book, sweep.Simulation{Count: 60, Draws: []sweep.Draw{sweep.Uniform("A1", 0, 1.2)}}, "B1:B2")
	var rows [][]string
	var done []int
	parts := s.parts(t, &sweep.Options{Rows: collectRows(&rows), Progress: func(n int) { done = append(done, n) }}, 0, 25, 60)
	assert.Equal(t, sweptRows(t, s.Function, s.draws), rows)
	assert.Equal(t, []int{25, 35}, done)

	options := &sweep.Options{Save: []int{40}}
	want, err := s.Sweep(t.Context(), s.draws, options)
	require.NoError(t, err)
	got, err := s.MergeParts(t.Context(), s.draws, options, parts...)
	require.NoError(t, err)
	require.Positive(t, got.NotConverged)
	requireSameSummary(t, want, got)
	var a, b bytes.Buffer
	require.NoError(t, want.WriteScenario(t.Context(), &a, 40, nil))
	require.NoError(t, got.WriteScenario(t.Context(), &b, 40, nil))
	assert.Equal(t, a.Bytes(), b.Bytes())
}

func TestMergingRefusesWrongParts(t *testing.T) {
	other := func(seed uint64, count int, high float64, constant, formula, output string) shared {
		book := typedBook(t, &calc.Options{Seed: seed}, map[string]string{"A1": "0", "A2": constant, "B1": formula, "B2": "=A1"})
		return share(t, book, sweep.Simulation{Count: count, Draws: []sweep.Draw{sweep.Uniform("A1", 0, high)}}, output)
	}
	s := other(1, 9, 1, "2", "=A1*A2", "B1")
	parts := s.parts(t, nil, 0, 3, 6, 9)
	damaged := slices.Clone(parts[1])
	damaged[len(damaged)-6]++
	for _, tc := range []struct {
		want  string
		parts [][]byte
	}{
		{"there are no parts", nil},
		{"no part has the scenarios from 0 up to 3", parts[1:]},
		{"no part has the scenarios from 6 up to 9", parts[:2]},
		{"no part has the scenarios from 3 up to 6", [][]byte{parts[0], parts[2]}},
		{"two parts have the scenarios from 3 on", append(parts[:3:3], parts[1])},
		{"part 2: it is damaged", [][]byte{parts[0], damaged, parts[2]}},
		{"part 2: it is damaged", [][]byte{parts[0], parts[1][:len(parts[1])-9], parts[2]}},
		{"part 1: it is no part of a sweep", [][]byte{[]byte("text")}},
		{"differ in CountsOnly", s.parts(t, &sweep.Options{CountsOnly: true}, 0, 9)},
		{"differ in their seeds", append(other(2, 9, 1, "2", "=A1*A2", "B1").parts(t, nil, 6, 9), parts[:2]...)},
		{"differ in their counts", other(1, 10, 1, "2", "=A1*A2", "B1").parts(t, nil, 0, 9)},
		{"differ in their draws", other(1, 9, 2, "2", "=A1*A2", "B1").parts(t, nil, 0, 9)},
		{"differ in their workbooks", other(1, 9, 1, "3", "=A1*A2", "B1").parts(t, nil, 0, 9)},
		{"differ in their workbooks", other(1, 9, 1, "2", "=A1/A2", "B1").parts(t, nil, 0, 9)},
		{"differ in their inputs or outputs", other(1, 9, 1, "2", "=A1*A2", "B2").parts(t, nil, 0, 9)},
	} {
		_, err := s.MergeParts(t.Context(), s.draws, nil, tc.parts...)
		require.ErrorContains(t, err, tc.want)
	}
	_, err := s.MergeParts(t.Context(), s.draws, &sweep.Options{CSV: new(bytes.Buffer)}, parts...)
	require.ErrorContains(t, err, "parts have no rows")
	_, err = s.SweepPart(t.Context(), s.draws, 5, 10, nil)
	require.ErrorContains(t, err, "a part of 9 scenarios cannot be from 5 up to 10")
	_, err = s.SweepPart(t.Context(), listed(t, "A1", 1, 2), 0, 1, nil)
	require.ErrorContains(t, err, "only draws can be swept in parts")
}
