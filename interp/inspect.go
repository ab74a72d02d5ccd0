package interp

import (
	"context"
	"slices"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/interp/internal/expr"
	"github.com/calc/calc/interp/internal/graph"
)

// Precedents returns what the formulas in an area refer to, as far as their
// text shows. Call [engine.Refresh] first. It aborts past the budget of ctx.
func (e *engine) Precedents(ctx context.Context, of model.Area) []model.Area {
	found := areaSet{meter: budget.NewMeter(ctx), seen: map[model.Area]bool{}}
	for _, b := range slices.SortedFunc(e.graph.In(of), graph.Compare) {
		for area := range b.Part(of.Rect).Precedents() {
			found.add(area)
		}
	}
	return found.areas
}

// Readers is like [engine.Precedents], but returns the formula cells that refer directly to any part of an area.
func (e *engine) Readers(ctx context.Context, of model.Area) []model.Area {
	found := areaSet{meter: budget.NewMeter(ctx), seen: map[model.Area]bool{}}
	e.graph.Readers(&found.meter, of, func(p graph.Piece) { found.add(p.Area()) })
	slices.SortStableFunc(found.areas, func(a, b model.Area) int { return comparePlaces(firstOf(a), firstOf(b)) })
	return found.areas
}

// An areaSet lists distinct areas in the order that they came.
type areaSet struct {
	areas []model.Area
	seen  map[model.Area]bool
	meter budget.Meter
}

func (s *areaSet) add(area model.Area) {
	const areaBytes = 200 // here, and as the address that it becomes
	if s.meter.Check(); !s.seen[area] {
		s.meter.Hold(areaBytes)
		s.seen[area], s.areas = true, append(s.areas, area)
	}
}

// Unrepeatable returns the formula cells that use the clock, random numbers or
// facts about this machine, and those that depend on them. Call [engine.Refresh] first.
func (e *engine) Unrepeatable(ctx context.Context) ([]model.Area, error) {
	reaches, err := e.reaches(ctx, expr.Unrepeatable)
	if err != nil {
		return nil, err
	}
	return e.affected(ctx, expr.Unrepeatable, reaches), nil
}

// Check returns why [engine.SetFormula] would refuse a typed formula, or nil.
func (e *engine) Check(text string, at model.Place) error {
	_, _, err := e.bindTyped(text, at)
	return err
}

// Fault returns what is misspelt or malformed in a formula on a sheet, or nil.
func (e *engine) Fault(f *model.Formula, sheet int) error {
	binder := expr.NewBinder(e.scope)
	binder.Bind(f.Text, model.Place{Sheet: sheet, Pos: f.Origin})
	if faults := binder.Faults(); len(faults) > 0 && f.Kind != model.DataTable {
		return faults[0]
	}
	return nil
}

// NearestFuncs returns the functions that a mistyped word may have meant.
func (e *engine) NearestFuncs(word string) []string { return e.scope.Nearest("function", word) }

// Reseed changes the random numbers of later recalculations.
func (e *engine) Reseed(seed uint64) { e.options.Seed = seed }
