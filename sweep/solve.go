package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/numeric/seek"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/interp"
)

// A Goal is a value that one cell should take, and the cell to change for it.
type Goal struct {
	Output string
	Value  float64
	Input  string
	// Min and Max bound the input, unless both are zero. Either may be infinite.
	Min, Max float64
	// Tolerance is how far the output may be from Value. Zero asks for as near as
	// the formulas allow, and at least about seven digits.
	Tolerance float64
}

// An UnmetGoalError reports that [Solve] found no input that meets a goal.
type UnmetGoalError struct {
	Goal
	// Nearest is the output that came nearest, at the input NearestAt. It is NaN if none was a number.
	Nearest, NearestAt float64
}

func (e *UnmetGoalError) Error() string {
	found := fmt.Sprintf("found no value of %s that makes %s %v", e.Input, e.Output, value.Number(e.Value))
	if math.IsNaN(e.Nearest) {
		return found + "; it was never a number"
	}
	return fmt.Sprintf("%s; the nearest is %v, at %v", found, value.Number(e.Nearest), value.Number(e.NearestAt))
}

var errBadGoal = errors.New("a goal needs a finite value, bounds in order, and a tolerance that is not negative")

// Solve is Excel's Goal Seek. It searches outwards from the input's present value,
// stores the first that meets the goal, and returns it. Failing that it changes
// nothing, and returns an [*UnmetGoalError].
//
// The clock and the random numbers stand still during the search, and the book
// keeps the results that met the goal until it is next recalculated.
func Solve(ctx context.Context, engine *interp.Engine, goal Goal) (float64, error) {
	if engine == nil {
		return 0, errNoEngine
	}
	s := (*core.Handle)(engine).Reveal()
	return core.Query(ctx, s, func(ctx context.Context) (float64, error) { return solve(ctx, s, goal) })
}

func solve(ctx context.Context, s *core.Session, goal Goal) (float64, error) {
	search := seek.Goal{Value: goal.Value, Min: goal.Min, Max: goal.Max, Tolerance: goal.Tolerance}
	if goal.Min == 0 && goal.Max == 0 {
		search.Min, search.Max = math.Inf(-1), math.Inf(1)
	}
	if !(search.Min <= search.Max && goal.Tolerance >= 0 && math.Abs(goal.Value) <= math.MaxFloat64) {
		return 0, errBadGoal
	}
	moment := s.Moment()
	f, err := compile(ctx, s, []string{goal.Input}, []string{goal.Output})
	if err != nil {
		return 0, err
	}
	at := f.inputs[0]
	switch {
	case len(f.columns) > 2:
		return 0, fmt.Errorf("output %s: it is %d cells, and a goal is for one", goal.Output, len(f.columns)-1)
	case s.FormulaAt(ctx, at) != "":
		return 0, fmt.Errorf("input %s: it holds a formula; change a cell that holds a value", goal.Input)
	case len(f.compiled.Unread()) > 0:
		return 0, fmt.Errorf("%s does not depend on %s", goal.Output, goal.Input)
	}
	if _, err := s.Area(ctx, goal.Output); err != nil {
		return 0, err
	}
	t := &goalTrials{ctx: ctx, f: f, batch: f.newBatch(1), engine: s.Engine, moment: moment, output: s.Quoted(goal.Output)}
	start := s.Book().Sheets[at.Sheet].Cells.At(at.Row, at.Col)
	from := 0.0
	if start.IsNumber() {
		from = start.Float()
	}
	// The compiled function is quick, but has random numbers of its own. So the
	// workbook has the last word, and is itself searched if it disagrees.
	search.F = t.compiled
	found := search.From(from)
	reached := t.recalculated(found.X)
	if !agrees(found, reached-goal.Value) {
		search.F = t.recalculated
		found = search.From(from)
		reached = found.Y
	}
	if t.err == nil && found.Met {
		reached = t.replay(s.Engine, found.X)
		if agrees(found, reached-goal.Value) {
			s.Book().Sheets[at.Sheet].NoteInput(at.Rect())
			return found.X, nil
		}
		// Only a function written in Go can answer differently the second time.
		t.err = cmp.Or(t.err, s.Replay(ctx, moment, at, start))
	}
	if t.err != nil {
		return 0, t.err
	}
	return 0, &UnmetGoalError{goal, reached, found.X}
}

// agrees reports whether a second miss at the point that a search found bears it out.
func agrees(found seek.Result, miss float64) bool {
	if found.Met {
		return math.Abs(miss) <= found.Tolerance
	}
	return math.Abs(miss-found.Miss) <= 1e-9*math.Abs(miss) || math.IsNaN(miss) && math.IsNaN(found.Miss)
}

// goalTrials give a goal's output for values of its input. The output is NaN if
// it is no number, and from the first failure on.
type goalTrials struct {
	ctx    context.Context
	f      *Function
	batch  *vector.Batch
	engine core.Engine
	moment core.Moment
	output string
	err    error
}

func (t *goalTrials) compiled(x float64) float64 {
	if t.batch.In[0][0] = grid.Number(x); t.err == nil {
		_, t.err = t.f.compiled.Run(t.ctx, t.batch)
	}
	return t.number(t.batch.Out[0][0])
}

func (t *goalTrials) recalculated(x float64) float64 {
	if t.err != nil {
		return math.NaN()
	}
	return t.replay(t.engine.Clone(), x)
}

func (t *goalTrials) replay(engine core.Engine, x float64) float64 {
	if t.err = engine.Replay(t.ctx, t.moment, t.f.inputs[0], grid.Number(x)); t.err != nil {
		return math.NaN()
	}

	result := valueAt(engine.Book(), t.f.outputs[0].at)
	if len(t.f.spills) > 0 { // its cells may be others by now
		result, t.err = engine.Resolve(t.ctx, t.output)
		if rows, cols := result.Shape(); rows*cols > 1 {
			t.err = t.f.spills[0].CutError()
		}
	}
	return t.number(result.At(0, 0).Cell(engine.Book().Strings))
}

func (t *goalTrials) number(c grid.Cell) float64 {
	if t.err != nil || !c.IsNumber() {
		return math.NaN()
	}
	return c.Float()
}
