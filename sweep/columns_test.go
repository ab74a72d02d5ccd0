package sweep_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/sweep"
)

func inMemory(tb testing.TB, inputs []string, columns ...any) *sweep.Scenarios {
	tb.Helper()
	scenarios, err := sweep.FromColumns(inputs, columns...)
	require.NoError(tb, err)
	return scenarios
}

// sweptRows returns the rows of a sweep as text.
func sweptRows(t *testing.T, f *sweep.Function, scenarios *sweep.Scenarios) (all [][]string) {
	t.Helper()
	_, err := f.Sweep(t.Context(), scenarios, &sweep.Options{Rows: collectRows(&all)})
	require.NoError(t, err)
	return all
}

func collectRows(all *[][]string) func([][]calc.Value) error {
	return func(rows [][]calc.Value) error {
		for _, row := range rows {
			var texts []string
			for _, v := range row {
				texts = append(texts, v.String())
			}
			*all = append(*all, texts)
		}
		return nil
	}
}

func TestColumnsGiveWhatBatchDoes(t *testing.T) {
	inputs := []string{"A1", "A2", "A3"}
	mixed := []any{1.5, "x", true, nil, time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC), time.Hour, calc.FormulaError("#N/A")}
	floats, ints := []float64{1, 2, 3, 4, 5, 6, 7}, []int{7, 6, 5, 4, 3, 2, 1}
	f, err := drawnBook(t, "cpu", nil).Compile(t.Context(), inputs, []string{`=A1&"/"&A2*A3`})
	require.NoError(t, err)
	rows := sweptRows(t, f, inMemory(t, inputs, mixed, floats, ints))
	require.Len(t, rows, len(mixed))
	for i, row := range rows {
		want, err := f.Call(t.Context(), mixed[i], floats[i], ints[i])
		require.NoError(t, err)
		assert.Equal(t, want[0].String(), row[3])
	}
	assert.Empty(t, sweptRows(t, f, inMemory(t, inputs, []any{}, []float64(nil), []int{})))
	_, err = f.Sweep(t.Context(), inMemory(t, inputs, []any{1, t}, floats[:2], ints[:2]), nil)
	require.ErrorContains(t, err, "scenario 2, input A1")
}

func TestColumnsAreKeptAndCrossed(t *testing.T) {
	points, err := inMemory(t, []string{"id", "A1"}, []string{"007", "008"}, []float64{1, 2}).Keep("id")
	require.NoError(t, err)
	crossed, err := sweep.Cross(points, drawn(t, 2, sweep.Choice("A2", 10)))
	require.NoError(t, err)
	f, err := drawnBook(t, "cpu", nil).Compile(t.Context(), crossed.Inputs(), []string{"=A1*A2"})
	require.NoError(t, err)
	first, second := []string{"007", "1", "10", "10"}, []string{"008", "2", "10", "20"}
	assert.Equal(t, [][]string{first, first, second, second}, sweptRows(t, f, crossed))
}

func TestANumberedRowIsTheSameInAnyTable(t *testing.T) {
	book := drawnBook(t, "cpu", map[string]string{"B1": "=A1+RAND()", "B2": "=RiskNormal(A1,1)", "B3": "=AVEDEV(RAND(),A1)"})
	f, err := sweep.CompileRisk(t.Context(), book.Engine(), []string{"A1"}, []string{"B1:B3"})
	require.NoError(t, err)
	whole := sweptRows(t, f, inMemory(t, []string{"A1"}, []float64{0, 1, 2, 3}))
	some, err := inMemory(t, []string{"A1"}, []float64{3, 1, 3, 3}).Numbered([]int{3, 1, 3, 1<<31 - 2})
	require.NoError(t, err)
	rows := sweptRows(t, f, some)
	assert.Equal(t, [][]string{whole[3], whole[1], whole[3]}, rows[:3])
	assert.NotEqual(t, whole[3], rows[3])
}

func TestBadColumnsAreErrors(t *testing.T) {
	errorOf, one := func(_ any, err error) error { return err }, inMemory(t, []string{"A1"}, []int{1})
	numbered, err := one.Numbered([]int{4})
	require.NoError(t, err)
	for want, err := range map[string]error{
		"got 0 columns for 1 inputs":        errorOf(sweep.FromColumns([]string{"A1"})),
		"A1: a column must be a slice":      errorOf(sweep.FromColumns([]string{"A1"}, nil)),
		"A2 has 0 values, and A1 has 1":     errorOf(sweep.FromColumns([]string{"A1", "A2"}, []int{1}, []int{})),
		"got 2 numbers for 1 scenarios":     errorOf(one.Numbered([]int{1, 2})),
		"its number must be from 0":         errorOf(one.Numbered([]int{-1})),
		"only the scenarios of FromColumns": errorOf(drawn(t, 1).Numbered([]int{1})),
		"cannot be crossed":                 errorOf(sweep.Cross(numbered, drawn(t, 1))),
	} {
		require.ErrorContains(t, err, want)
	}
}

func TestThePlanSaysWhetherOutputsAreRandom(t *testing.T) {
	book := drawnBook(t, "cpu", map[string]string{
		"A1": "=RAND()", "B1": "=A1*2", "B2": "=RANDBETWEEN(1,9)", "B3": "=A1+B2", "B4": "=RiskNormal(0,1)", "B5": "=AVEDEV(A1,B2)",
		"B6": "=NOW()",
	})
	for output, want := range map[string]bool{
		"B1": false, "B2": true, "B3": true, "B4": true, "B5": true, "B6": false, `=INDIRECT("B"&A1)`: true,
	} {
		f, err := sweep.CompileRisk(t.Context(), book.Engine(), []string{"A1"}, []string{output})
		require.NoError(t, err)
		assert.Equal(t, want, f.Plan().Random, output)
	}
}

func BenchmarkColumns(b *testing.B) {
	const count = 1_000_000
	book, err := calc.New(&calc.Options{Device: "cpu"})
	require.NoError(b, err)
	inputs, column := []string{"A1", "A2", "A3"}, slices.Repeat([]float64{1.5}, count)
	f, err := book.Compile(b.Context(), inputs, []string{"=A1*A2+A3", "=A1/A2"})
	require.NoError(b, err)
	b.Run("Batch", func(b *testing.B) {
		rows := slices.Repeat([][]any{{1.5, 1.5, 1.5}}, count)
		for b.Loop() {
			_, err := f.Batch(b.Context(), rows)
			require.NoError(b, err)
		}
	})
	b.Run("Sweep", func(b *testing.B) {
		options := &sweep.Options{CountsOnly: true, Rows: func([][]calc.Value) error { return nil }}
		for b.Loop() {
			_, err := f.Sweep(b.Context(), inMemory(b, inputs, column, column, column), options)
			require.NoError(b, err)
		}
	})
}
