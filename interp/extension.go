package interp

import (
	"context"
	"slices"

	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/interp/internal/expr"
	"github.com/calc/calc/interp/internal/graph"
)

// flagged returns the areas of the formulas that have any of some flags.
func (e *engine) flagged(flags expr.Flags) (areas []model.Area) {
	for b := range e.graph.All() {
		if b.Code.Flags.Has(flags) {
			areas = append(areas, b.Area)
		}
	}
	return areas
}

// keepsBlanks reports whether a block spills a blank as a blank. Excel's own
// formulas spill a zero, but a NULL from SQL must not be counted or averaged.
func keepsBlanks(b *graph.Block) bool {
	return b.Formula.Kind != model.Plain && (b.Code.Flags.Has(expr.Extended) || b.Formula.KeepsBlanks)
}

// meetsBlankSpill reports whether an area overlaps another block that keeps
// blanks, whose cells may look free.
func (r *run) meetsBlankSpill(area model.Area, own formulaCell) bool {
	meets := func(other formulaCell) bool {
		return other != own && keepsBlanks(other.block) && other.block.Sheet == area.Sheet && r.extent(other).Overlaps(area.Rect)
	}
	if area.Size() == 1 {
		return false
	}
	for b := range r.graph.In(area) {
		for p := range b.Part(area.Rect).Split(1) {
			if !keepsBlanks(b) {
				break
			}
			if meets(formulaCell{b, p.First()}) {
				return true
			}
		}
	}
	return slices.ContainsFunc(r.resizedWithBlanks, meets)
}

// ExpireExtensions makes due the formulas that call a function which Excel
// lacks. It must follow a change in the outside data that those read.
func (e *engine) ExpireExtensions(ctx context.Context) error {
	if e.everything {
		return nil
	}
	if err := e.plan(ctx); err != nil {
		return err
	}
	e.stale = append(e.stale, e.flagged(expr.Extended)...)
	return nil
}
