package interp

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/interp/internal/expr"
	"github.com/calc/calc/interp/internal/graph"
)

// An interpreted is a formula of a [function] that has no instructions.
type interpreted struct {
	core.Interpreted
	block    *graph.Block
	operands []model.Place
	onCycle  bool
}

// trials lends clones of an engine, in which to try scenarios.
type trials struct {
	original *engine
	idle     sync.Pool
}

// A trial belongs to one goroutine at a time.
type trial struct {
	*worker
	scenarios int
}

// A trial keeps every text that it meets, so it is retired after this many scenarios.
const trialLife = 1 << 15

func newTrial(ctx context.Context, e *engine) *trial {
	r := e.newRun(ctx)
	t := &trial{worker: newWorker(r)}
	t.eval.Guarded, t.alone = true, true
	return t
}

// try lends a trial for so many scenarios of a batch. One that fails is not used again.
func (f *function) try(ctx context.Context, from *trials, b *vector.Batch, scenarios int, use func(*trial) error) error {
	// A batch keeps every text that its scenarios have made, though the trials that made them are gone.
	if memory, texts := budget.Of(ctx), b.Strings.Added(); texts > memory.Left() {
		if err := memory.Take(int(texts)); err != nil {
			return err
		}
		memory.Give(int(texts)) // another goroutine has just made room
	}
	t, ok := from.idle.Get().(*trial)
	if !ok {
		f.cloning.Lock()
		t = newTrial(ctx, from.original.clone())
		f.cloning.Unlock()
	}
	memory := budget.Child(ctx)
	defer memory.Close()
	t.eval.Resume(memory)
	if err := use(t); err != nil {
		return err
	}
	if t.scenarios += scenarios; t.scenarios < trialLife {
		from.idle.Put(t)
	}
	return nil
}

// carried returns a cell with its text in another table.
func carried(c grid.Cell, from, to *grid.Strings) grid.Cell {
	if c.IsText() {
		return to.Intern(from.Text(c))
	}
	return c
}

// recalculatePending settles each scenario that has a pending output, by
// setting its inputs and recalculating. It returns how many there were.
func (f *function) recalculatePending(ctx context.Context, b *vector.Batch, done *core.Outcome) (int, error) {
	lanes := pendingLanes(b)
	if len(lanes) == 0 {
		return 0, nil
	}
	return len(lanes), f.try(ctx, &f.base, b, len(lanes), func(t *trial) error {
		for _, lane := range lanes {
			if err := f.recalculate(ctx, t.run.engine, b, lane, done); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *function) recalculate(ctx context.Context, e *engine, b *vector.Batch, lane int, done *core.Outcome) error {
	for i, at := range f.inputs {
		if err := e.Fill(at.Area(), carried(b.In[i][lane], b.Strings, e.book.Strings)); err != nil {
			return err
		}
	}
	if f.withTables {
		e.restoreTables(f.base.original)
	}
	e.recalcs = uint64(b.Number(lane)) // which gives it the scenario's random numbers
	report, err := e.recalc(ctx, f.withTables)
	if err != nil {
		return err
	}
	done.Note(report.Doubts, len(e.readBeyond) > 0)
	for i, at := range f.outputs {
		b.Out[i][lane] = carried(e.cellAt(at), e.book.Strings, b.Strings)
	}
	for _, s := range f.spills { // the tape leaves here every scenario in which one changes size
		if !s.Fit(e, func(output int) { b.Out[output][lane] = grid.Blank }) {
			done.Note([]model.Diagnostic{s.Cut()}, false)
		}
	}
	fails, err := f.failsToConverge(ctx, e, report.Doubts)
	if fails {
		done.NotConverged.Add(1)
	}
	return err
}

// failsToConverge reports whether an iteration that may bear on an output is among the doubts of a scenario.
func (f *function) failsToConverge(ctx context.Context, scenario *engine, doubts []model.Diagnostic) (_ bool, err error) {
	doubts = slices.DeleteFunc(slices.Clone(doubts), func(d model.Diagnostic) bool { return d.Code != model.NotConverged })
	if len(doubts) == 0 {
		return false, nil
	}
	memory := budget.Child(ctx)
	defer memory.Close()
	up := f.upstream(memory)
	up.engine = scenario
	// A compiled scenario counts only the cycles that its OFFSET or INDIRECT does meet, and so must this one.
	if len(scenario.flagged(expr.Reaches)) > 0 {
		up.anywhere, up.unseen = false, expr.Draws // which would draw anew
		if up.seen, err = scenario.reaches(memory, up.unseen); err != nil {
			return false, err
		}
	}
	return len(up.filter(doubts)) > 0, nil
}

// interpret is the tape's host. All that may vary is pending in a trial, but for
// the formula's operands. So a lane in which it reads further stays pending.
func (f *function) interpret(ctx context.Context, call int, b *vector.Batch, done *core.Outcome) error {
	in := f.whole[call]
	return f.try(ctx, &f.pending, b, b.Lanes/len(f.Interpreted)+1, func(t *trial) error {
		if in == nil {
			f.calls[call].Run(t.run.world, b)
			return nil
		}
		t.markPending(in.operands) // this also makes their chunks the trial's own
		defer t.markPending(in.operands)
		book := t.run.book
		for lane := range b.Lanes {
			ready := true
			for i, at := range in.operands {
				c := carried(b.In[i][lane], b.Strings, book.Strings)
				book.Sheets[at.Sheet].Cells.Column(at.Col).Settle(at.Row, c)
				ready = ready && c != grid.Pending
			}
			var result value.Value
			// On a cycle, it matters whether the formula waits for an operand that is pending.
			if t.eval.Narrow = !ready; ready || in.onCycle {
				t.run.world.Seed = vector.ScenarioSeed(f.Seed, b.Number(lane))
				if result, ready = t.evaluate(in.block, in.Area); t.eval.Err != nil {
					return t.eval.Err
				}
			}
			for i, column := range b.Out {
				switch pos := (grid.Pos{Row: i / in.Cols(), Col: i % in.Cols()}); {
				case len(column) == 0:
				case ready:
					at := model.Place{Sheet: in.Sheet, Pos: grid.Pos{Row: in.Top + pos.Row, Col: in.Left + pos.Col}}
					cell := t.spilledCell(result.Stretched(pos.Row, pos.Col), at, keepsBlanks(in.block))
					column[lane] = carried(cell, book.Strings, b.Strings)
				default:
					column[lane] = grid.Pending
				}
			}
		}
		t.eval.Narrow = false
		done.Note(slices.Collect(maps.Keys(t.doubts)), len(t.readBeyond) > 0)
		clear(t.doubts)
		t.readBeyond = nil
		return nil
	})
}

func (t *trial) markPending(cells []model.Place) {
	for _, at := range cells {
		t.run.book.Sheets[at.Sheet].Cells.Set(at.Row, at.Col, grid.Pending)
	}
	t.run.cache.Expire()
}

// evaluate returns the result of a block's formula in an area, or false if it
// reads a pending cell or no longer spills over just that area.
func (t *trial) evaluate(b *graph.Block, area model.Area) (value.Value, bool) {
	t.run.cache.Expire()
	result, ok := t.worker.evaluate(formulaCell{b, area.First()})
	rows, cols := result.Shape()
	return result, ok && (b.Formula.Kind != model.Dynamic || rows == area.Rows() && cols == area.Cols())
}
