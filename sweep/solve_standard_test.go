package sweep_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/sheettest"
	"github.com/calc/calc/interp"
	"github.com/calc/calc/sweep"
	"github.com/calc/calc/xlsx"
)

// A puzzle is a workbook and a problem, in the notation that testdata/standard.txt describes.
type puzzle struct {
	*interp.Engine
	problem sweep.Problem
	status  sweep.SolutionStatus
	optimum float64
}

// puzzleOf reads lines that end in a newline or a semicolon. The objective's formula goes into B1, and "set" enters any other.
func puzzleOf(t *testing.T, text string) *puzzle {
	t.Helper()
	engine, err := interp.New(xlsx.New(), nil)
	require.NoError(t, err)
	z := &puzzle{Engine: engine}
	p := &z.problem
	number := func(text string) float64 {
		x, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		return x
	}
	fill := func(column, numbers string) string {
		for i, field := range strings.Fields(numbers) {
			require.NoError(t, engine.Set(fmt.Sprint(column, i+1), number(field)))
		}
		return fmt.Sprintf("%s1:%[1]s%d", column, len(strings.Fields(numbers)))
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "; ", "\n")) {
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch first, others, _ := strings.Cut(rest, " "); word {
		case "start":
			p.Inputs = []string{fill("A", rest)}
		case "column":
			fill(first, others)
		case "set":
			require.NoError(t, engine.SetFormula(first, "="+others))
		case "minimize", "maximize":
			require.NoError(t, engine.SetFormula("B1", "="+rest))
			*map[string]*string{"minimize": &p.Minimize, "maximize": &p.Maximize}[word] = "B1"
		case "goal":
			p.Goals = append(p.Goals, sweep.Goal{Output: first, Value: number(others)})
		case "subject-to":
			p.Constraints = append(p.Constraints, rest)
		case "integer":
			p.Integers = append(p.Integers, rest)
		case "binary":
			p.Binaries = append(p.Binaries, rest)
		case "optimum":
			z.status, z.optimum = sweep.StatusLocal, number(rest)
		case "rough":
			z.status, z.optimum = sweep.StatusFeasible, number(rest)
		case "proven":
			z.status, z.optimum = sweep.StatusProven, number(rest)
		}
	}
	return z
}

func (z *puzzle) number(t *testing.T, target string) float64 {
	t.Helper()
	v, err := z.Get(t.Context(), target)
	require.NoError(t, err)
	x, _ := v.Float()
	return x
}

// check solves the puzzle, and asks the workbook itself whether the optimum is reached.
func (z *puzzle) check(t *testing.T) *sweep.Solution {
	t.Helper()
	solution, err := sweep.Optimize(t.Context(), z.Engine, z.problem)
	require.NoError(t, err)
	assert.Equal(t, z.status, solution.Status)
	assert.InDelta(t, z.optimum, z.number(t, "B1"), 1e-6*math.Abs(z.optimum)+1e-10, "at %v", solution.Inputs)
	for _, c := range solution.Constraints {
		assert.True(t, c.Met, c.Constraint)
	}
	return solution
}

func TestStandardProblemsReachTheirOptima(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/standard.txt")
	require.NoError(t, err)
	require.Len(t, archive.Files, 25)
	for _, file := range sheettest.Sample(archive.Files) {
		t.Run(file.Name, func(t *testing.T) { puzzleOf(t, string(file.Data)).check(t) })
	}
}
