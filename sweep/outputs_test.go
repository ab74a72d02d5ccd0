package sweep_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/device/devicetest"
	"github.com/calc/calc/sweep"
)

// varyingBook has outputs whose cells depend on A1, and with spills some more. C4 is blank.
func varyingBook(t *testing.T, options *calc.Options, spills bool) *calc.Book {
	t.Helper()
	book := typedBook(t, options, map[string]string{"A1": "2", "A2": "1", "C1": "=A2", "C2": "=5*A2", "C3": "x", "C5": "=9*A2", "D2": "7"})
	if spills {
		require.NoError(t, book.Enter("F1", "=SEQUENCE(A1)*A2"))
		require.NoError(t, book.Enter("H1", "=SEQUENCE(A1,4-A1)"))
	}
	for name, text := range map[string]string{
		"Grows": "=OFFSET($C$1,0,0,$A$1)", "Moves": "=OFFSET($C$1,$A$1,0,2,2)", "Picked": "=INDEX($C$1:$C$5,$A$1)",
		"Span": "=$C$1:INDEX($C$1:$C$5,$A$1)", "Spelt": `=INDIRECT("C"&$A$1)`, "Alias": "=Moves", "Spilt": "=$F$1#",
		"Counted": "=OFFSET($C$1,COUNT($F$3:$F$9),0)", "Still": "=OFFSET($C$1,0,0,2)", "Chance": "=OFFSET($C$1,0,0,RANDBETWEEN(1,5))",
	} {
		require.NoError(t, book.Define(name, text))
	}
	return book
}

func cutsAmong(diagnostics []calc.Diagnostic) (outputs []string) {
	for _, d := range diagnostics {
		if d.Code == calc.CodeArrayCut {
			outputs = append(outputs, d.Cell)
		}
	}
	return outputs
}

// setAndGet returns the part of an output that is within its size in a book, when A1 is set in a copy.
func setAndGet(t *testing.T, book *calc.Book, output string, a1 any) (cells []string, isCut bool) {
	t.Helper()
	clone := book.Clone()
	defer func() { assert.NoError(t, clone.Close()) }()
	if output[0] == '=' {
		require.NoError(t, clone.Enter("P1", output))
		output = "P1#"
	}
	base, err := clone.Get(output)
	require.NoError(t, err)
	require.NoError(t, clone.Set("A1", a1))
	now, err := clone.Get(output)
	require.NoError(t, err)
	rows, cols := base.Size()
	nowRows, nowCols := now.Size()
	cells = make([]string, rows*cols)
	for i := range cells {
		if i/cols < nowRows && i%cols < nowCols {
			cells[i] = now.At(i/cols, i%cols).String()
		}
	}
	return cells, nowRows > rows || nowCols > cols
}

// requireAsSetAndGet calls and sweeps an output, after one that is a plain cell.
func requireAsSetAndGet(t *testing.T, book *calc.Book, output string) {
	t.Helper()
	f, err := book.Compile(t.Context(), []string{"A1"}, []string{"D2", output})
	require.NoError(t, err, output)
	var values []any
	var want, got [][]string
	var cuts []string
	for _, a1 := range []any{2, 1, 3, 4} {
		cells, isCut := setAndGet(t, book, output, a1)
		results, err := f.Call(t.Context(), a1)
		if isCut {
			require.ErrorContains(t, err, output+": the output grows beyond", a1)
			cuts = []string{output}
		} else {
			require.NoError(t, err, output)
			for i, v := range results[1:] {
				assert.Equal(t, cells[i], v.String(), "%s at %v", output, a1)
			}
		}
		for range 100 { // enough for a device, and for the tape to learn
			values, want = append(values, a1), append(want, cells)
		}
	}
	summary, err := f.Sweep(t.Context(), listed(t, "A1", values...), &sweep.Options{Rows: collectRows(&got)})
	require.NoError(t, err)
	for i, row := range got {
		require.Equal(t, want[i], row[2:], "%s at %v", output, values[i])
	}
	assert.Equal(t, cuts, cutsAmong(summary.Diagnostics), output)
	assert.Len(t, summary.Diagnostics, len(cuts), output)
}

func TestAnOutputFollowsItsCells(t *testing.T) {
	names := []string{"Grows", "Moves", "Picked", "Span", "Spelt", "Alias", "OFFSET(C1,A1,0)"}
	others := []string{"F1#", "H1#", "Spilt", "Counted", "=SEQUENCE(A1)", "=FILTER(C1:C2,C1:C2>A1-2)", "=SEQUENCE(1,A1-1)"}
	for _, device := range []string{"cpu", "opencl"} {
		t.Run(device, func(t *testing.T) {
			options := &calc.Options{Device: device}
			if device == "opencl" {
				options.OpenCL = devicetest.Open(t, nil)
			}
			for _, output := range slices.Concat(names, others) {
				requireAsSetAndGet(t, varyingBook(t, options, slices.Contains(others, output)), output)
			}
		})
	}
}

func TestAnOutputThatStaysIsAsItsRange(t *testing.T) {
	book := varyingBook(t, nil, false)
	compile := func(output string) *sweep.Function {
		f, err := book.Compile(t.Context(), []string{"A1", "A2"}, []string{output})
		require.NoError(t, err)
		return f
	}
	assert.Equal(t, compile("C1:C2").Plan(), compile("Still").Plan())
	assert.Equal(t, compile("C1:C2").Columns(), compile("Grows").Columns())
	assert.Equal(t, []string{"no output depends on A1"}, summarise(t, book, listed(t, "A1", 1, 3), nil, "Still").Warnings)
}

func TestACutOutputIsReportedEverywhere(t *testing.T) {
	ctx, book := t.Context(), varyingBook(t, &calc.Options{Seed: 3}, true)
	outputs := []string{"F1#", "Grows", "Picked", "=SEQUENCE(A1)"}
	cut := []string{"F1#", "Grows", "=SEQUENCE(A1)"}

	s := share(t, book, sweep.Simulation{Count: 60, Draws: []sweep.Draw{sweep.Uniform("A1", 1, 3.2)}}, outputs...)
	whole, err := s.Sweep(ctx, s.draws, nil)
	require.NoError(t, err)
	merged, err := s.MergeParts(ctx, s.draws, nil, s.parts(t, nil, 0, 1, 30, 60)...)
	require.NoError(t, err)
	requireSameSummary(t, whole, merged)
	assert.ElementsMatch(t, cut, cutsAmong(merged.Diagnostics))

	moved, err := sweep.Sensitivity(ctx, book.Engine(), outputs, &sweep.SensitivityOptions{Inputs: []string{"A1"}, Step: 0.5})
	require.NoError(t, err)
	assert.ElementsMatch(t, cut, cutsAmong(moved.Diagnostics))
	shrunk, picked := moved.Outputs[3].Swings[0], moved.Outputs[4].Swings[0]
	assert.Equal(t, []string{"", "1", "x"}, []string{shrunk.Low.String(), picked.Low.String(), picked.High.String()})

	moved, err = sweep.Sensitivity(ctx, book.Engine(), []string{"Picked"}, nil)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(moved.Outputs[0].Swings, func(s sweep.Swing) bool { return s.Input == "Sheet1!A1" }))

	for seed := range uint64(4) {
		chance := summarise(t, varyingBook(t, &calc.Options{Seed: seed + 1}, false), drawn(t, 50), nil, "Chance")
		assert.Equal(t, len(chance.Outputs) < 5, len(cutsAmong(chance.Diagnostics)) == 1)
	}

	f, err := varyingBook(t, &calc.Options{Strict: true}, false).Compile(ctx, []string{"A1"}, []string{"Grows"})
	require.NoError(t, err)
	_, err = f.Sweep(ctx, listed(t, "A1", 1, 3), nil)
	require.ErrorAs(t, err, new(*calc.StrictError))
}

func TestASolveFollowsItsOutput(t *testing.T) {
	ctx, book := t.Context(), varyingBook(t, nil, false)
	x, err := book.Solve(ctx, calc.Goal{Input: "A1", Output: "Picked", Value: 1, Min: 1, Max: 2.5})
	require.NoError(t, err)
	assert.Less(t, x, 2.0)

	require.NoError(t, book.Enter("F1", "=SEQUENCE(A2,1,A2)"))
	_, err = book.Solve(ctx, calc.Goal{Input: "A2", Output: "F1#", Value: 3})
	require.ErrorContains(t, err, "F1#: the output grows")
	problem := sweep.Problem{Inputs: []string{"A2"}, Maximize: "A2", Constraints: []string{"1<=A2<=3", "9>=F1#"}}
	_, err = sweep.Optimize(ctx, book.Engine(), problem)
	require.ErrorContains(t, err, "F1#: the output grows")
}
