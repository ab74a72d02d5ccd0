package interp

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// Moment returns the present time, with the latest random numbers. Call [engine.Refresh] first.
func (e *engine) Moment() core.Moment { return core.Moment{Recalcs: e.recalcs, Now: e.options.Now()} }

// Restart stops the clock, and makes later random numbers those of an engine that has just been opened with a seed.
func (e *engine) Restart(seed uint64, now time.Time) {
	e.options.Seed, e.recalcs, e.options.Now = seed, 0, func() time.Time { return now }
	for i := range e.sources {
		e.sources[i].taken = math.MaxUint64 // for their counts start again too
	}
}

// Replay stores a constant and recalculates at a given moment, so that only the constant makes a difference.
func (e *engine) Replay(ctx context.Context, m core.Moment, at model.Place, c grid.Cell) error {
	if err := e.Fill(at.Area(), c); err != nil {
		return err
	}
	_, err := e.RecalcAt(ctx, m)
	return err
}

// RecalcAt recalculates at a given moment, so that only the edits since then make a difference.
func (e *engine) RecalcAt(ctx context.Context, m core.Moment) (*core.Stats, error) {
	recalcs, clock := e.recalcs, e.options.Now
	defer func() { e.recalcs, e.options.Now = recalcs, clock }()
	e.recalcs, e.options.Now = m.Recalcs-1, func() time.Time { return m.Now }
	return e.recalc(ctx, true)
}

// Widen makes every formula due if the edits so far affect more than some number of blocks. Where formulas are cheap and
// all different, calculating one costs a tenth of tracing it. An iteration is left alone, for it might go on from where it stopped.
func (e *engine) Widen(ctx context.Context, blocks int) error {
	if err := e.plan(ctx); err != nil || e.book.Iterate {
		return err
	}
	spread := e.graph.NewSpread(budget.NewMeter(ctx))
	spread.MostBlocks = blocks
	for _, area := range slices.Concat(e.changed, e.stale) {
		spread.Changed(area)
	}
	spread.Pieces()
	e.everything = e.everything || spread.IsTooWide()
	return nil
}
