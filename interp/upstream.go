package interp

import (
	"context"
	"slices"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/interp/internal/expr"
	"github.com/calc/calc/interp/internal/graph"
)

// DiagnosticsFor returns the diagnostics that may bear on some targets or typed formulas, as seen
// from A1 of the first sheet, and those that evaluating them met (remark). Call [engine.Refresh] first.
// It aborts when the call of ctx ends.
func (e *engine) DiagnosticsFor(ctx context.Context, remark core.Remark, texts ...string) []model.Diagnostic {
	own, up := remark.Doubts, upstream{engine: e, meter: budget.NewMeter(ctx), areas: remark.Beyond}
	for _, text := range texts {
		code := expr.NewBinder(e.scope).Bind(text, model.Place{})
		own = appendDoubts(own, code, model.Area{})
		up.addPrecedents(code, grid.Pos{}.Rect())
	}
	return append(own, up.filter(e.Diagnostics(ctx))...)
}

// An upstream is the cells on which some others may depend.
type upstream struct {
	*engine
	meter    budget.Meter
	areas    []model.Area
	reached  map[*graph.Block]stretches
	anywhere bool // a formula finds its precedents as it runs
	links    bool // a formula reads another workbook
	// seen has what some formulas that find their precedents have found. Those with a flag of unseen may have found anything.
	seen   []reach
	unseen expr.Flags
}

func (u *upstream) addPrecedents(code *expr.Formula, callers grid.Rect) {
	isSeen := u.seen != nil && !code.Flags.Has(u.unseen)
	u.anywhere, u.links = u.anywhere || code.Flags.Has(expr.Reaches) && !isSeen, u.links || code.Flags.Has(expr.ReadsLink)
	for area := range code.Precedents(callers) {
		u.areas = append(u.areas, area)
	}
}

// filter follows the areas to all their precedents, and keeps the diagnostics that lie among them.
func (u *upstream) filter(all []model.Diagnostic) []model.Diagnostic {
	if len(all) == 0 {
		return nil
	}
	u.reached = map[*graph.Block]stretches{}
	for done := 0; done < len(u.areas) && !u.anywhere; {
		done = u.follow(done)
		for i, r := range u.seen {
			if r.reads != nil && u.reaches(r.cells) {
				u.areas, u.seen[i].reads = append(u.areas, r.reads...), nil
			}
		}
	}
	for at := range u.readBeyond {
		u.anywhere = u.anywhere || u.reaches(at.Area())
	}
	return slices.DeleteFunc(all, func(d model.Diagnostic) bool { return !u.anywhere && !u.has(d) })
}

// follow adds the precedents of the areas from one on, and of those in turn. It returns how many it has followed.
func (u *upstream) follow(first int) (done int) {
	for done = first; done < len(u.areas); done++ {
		for b := range u.graph.In(u.areas[done]) {
			u.meter.Check()
			u.reach(b.Part(u.areas[done].Rect))
		}
	}
	u.reachSpillsInto(u.areas[first:done])
	return done
}

// reach adds the formulas of a piece.
func (u *upstream) reach(p graph.Piece) {
	u.reached[p.Block] = u.reached[p.Block].add(p.Rect, func(more grid.Rect) {
		u.addPrecedents(p.Block.Code, p.Block.Part(more).Callers())
	})
}

// reachSpillsInto adds the dynamic formulas that have room to spill into some
// areas, since they decide that those cells are blank.
func (u *upstream) reachSpillsInto(areas []model.Area) {
	areas = slices.DeleteFunc(slices.Clone(areas), func(a model.Area) bool { return a.Size() == 1 && u.cellAt(firstOf(a)) != grid.Blank })
	for b := range u.graph.Dynamic() {
		for p := range b.Whole().Split(1) {
			u.meter.Check()
			if !u.reached[b].overlaps(p.Rect) && slices.ContainsFunc(areas, func(area model.Area) bool { return u.maySpillInto(p.Area(), area) }) {
				u.reach(p)
			}
		}
	}
}

// maySpillInto reports whether a spill has room to grow into an area.
func (u *upstream) maySpillInto(spill, area model.Area) bool {
	cells, nearest := u.book.Sheets[spill.Sheet].Cells, grid.Pos{Row: max(area.Top, spill.Top), Col: max(area.Left, spill.Left)}
	return area.Sheet == spill.Sheet && area.Contains(nearest) && cells.At(nearest.Row, nearest.Col) == grid.Blank &&
		!slices.ContainsFunc(spill.Union(nearest.Rect()).Minus(spill.Rect), func(r grid.Rect) bool { return !cells.Used(r).Empty() })
}

// reaches reports whether any formula in an area is upstream.
func (u *upstream) reaches(area model.Area) bool {
	for b := range u.graph.In(area) {
		u.meter.Check()
		if u.reached[b].overlaps(b.Intersect(area.Rect)) {
			return true
		}
	}
	return false
}

// has reports whether a diagnostic is of formulas, bound data, inputs or linked workbooks that are upstream.
func (u *upstream) has(d model.Diagnostic) bool {
	if d.Linked {
		return u.links
	}
	if d.Holder == model.InName { // the graph does not show who uses a name
		return true
	}
	if d.Holder == model.InPart { // no result depends on a rule or a chart
		return false
	}
	if u.reaches(d.Area) {
		return true
	}
	_, isOfFormula := u.BlockAt(firstOf(d.Area))
	ofConstants := d.Name != "" || d.Code == model.InvalidInput || !isOfFormula
	return ofConstants && slices.ContainsFunc(u.areas, func(area model.Area) bool { return overlap(area, d.Area) })
}
