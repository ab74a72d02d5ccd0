package interp

import (
	"context"
	"slices"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/interp/internal/expr"
	"github.com/calc/calc/interp/internal/graph"
)

// delegate lowers a formula as a call of the interpreter. Its operands are the
// varying cells among its precedents, and those that it reaches on the
// workbook's own inputs.
func (w *assembly) delegate(b *graph.Block, area model.Area, reason string) {
	at, evaluator := firstOf(area), w.trial.eval
	for w.trial.running() {
		operands := w.operandsOf(b, at)
		if w.tieGroup(at) || len(w.needs) > 0 {
			return
		}
		for _, operand := range operands {
			w.restore(operand)
		}
		w.trial.evaluate(b, area)
		w.trial.markPending(operands)
		switch {
		case evaluator.Blocked && slices.Contains(w.reached[at], evaluator.Needs):
			w.Whole = "an output depends on a circular reference through " + w.trial.run.book.Address(area)
			return
		case evaluator.Blocked:
			w.reached[at] = append(w.reached[at], evaluator.Needs)
			continue
		case len(operands) == 0 && !evaluator.Drew:
			w.fix(area)
			return
		case evaluator.Unsupported != "":
			reason = "keeps its stored result, for we cannot compute " + evaluator.Unsupported
		}
		number, args := w.scenarios.Calls.Add(nil), w.reads
		if b.Flags.Has(expr.Draws) || evaluator.Drew { // which shows that it needs the scenario's number
			args, w.drew = append(slices.Clip(args), w.builder.Index()), true
		}
		cells := w.builder.Call(number, args, area.Size())
		described := core.Interpreted{Area: area, Formula: b.Formula, Reason: reason, Unsupported: evaluator.Unsupported != ""}
		w.whole[number] = &interpreted{described, b, operands, w.branches != nil}
		w.Interpreted = append(w.Interpreted, w.whole[number])
		if w.assign(area, cells); b.Formula.Kind == model.Dynamic {
			w.guards = append(w.guards, cells[0])
		}
		return
	}
}

// operandsOf reads the pending cells that a formula may, and returns those that have registers.
func (w *assembly) operandsOf(b *graph.Block, at model.Place) (operands []model.Place) {
	areas, seen := slices.Clone(w.reached[at]), map[model.Place]bool{}
	for area := range b.Code.Precedents(at.Rect()) {
		areas = append(areas, area)
	}
	w.reads = nil
	for _, area := range areas {
		cells := w.trial.run.book.Sheets[area.Sheet].Cells
		for col := area.Left; col < min(area.Right, cells.Width()); col++ {
			column := cells.Column(col)
			for row, found := column.FirstPending(area.Top, area.Bottom); found; row, found = column.FirstPending(row+1, area.Bottom) {
				cell := model.Place{Sheet: area.Sheet, Pos: grid.Pos{Row: row, Col: col}}
				if seen[cell] {
					continue
				}
				seen[cell] = true
				if w.read(cell); len(w.reads) > len(operands) {
					operands = append(operands, cell)
				}
			}
		}
	}
	return operands
}

// findUnmodelled plays the workbook's own inputs. Instructions that give up on
// those are likely to in every scenario, so their formulas are better interpreted.
func (w *assembly) findUnmodelled(ctx context.Context, outputs []vector.Reg) (found bool, err error) {
	pending, err := w.pendingAmong(ctx, w.tape, outputs)
	if err != nil || len(pending) == 0 {
		return false, err
	}
	var all []vector.Reg
	for _, f := range w.lowered {
		all = append(append(all, f.reads...), f.cells...)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	if pending, err = w.pendingAmong(ctx, vector.Compile(w.builder.Job(0, all...)), all); err != nil {
		return false, err
	}
	isPending := func(r vector.Reg) bool { return pending[r] }
	for _, f := range w.lowered {
		if slices.ContainsFunc(f.cells, isPending) && !slices.ContainsFunc(f.reads, isPending) {
			w.unmodelled[f.code], found = true, true
		}
	}
	return found, nil
}

// pendingAmong plays a tape whose outputs are regs.
func (w *assembly) pendingAmong(ctx context.Context, t *vector.Routine, regs []vector.Reg) (map[vector.Reg]bool, error) {
	b := &vector.Batch{Lanes: 1, In: vector.Columns(len(w.inputs), 1), Out: vector.Columns(len(regs), 1), Strings: w.Strings()}
	for i, at := range w.inputs {
		b.In[i][0] = w.base.original.cellAt(at)
	}
	err := t.Play(ctx, b, w.host(ctx, new(core.Outcome)))
	pending := map[vector.Reg]bool{}
	for i, r := range regs {
		if b.Out[i][0] == grid.Pending {
			pending[r] = true
		}
	}
	return pending, err
}

// finish keeps the tape, unless recalculating is quicker.
func (w *assembly) finish() {
	const operandsPerFormula = 32 // that can be handed over in the time that one formula takes
	handed := 0
	w.tabulation, w.byBlock = w.scenarios.Tabulation, joinCopies(w.Interpreted)
	w.reaches = len(w.guards) > 0 || w.tabulation.Reaches
	for _, in := range w.Interpreted {
		handed, w.reaches = handed+len(in.operands), w.reaches || in.block.Code.Flags.Has(expr.Reaches)
	}
	if handed > operandsPerFormula*(len(w.regs)+len(w.lowered)) {
		w.tape, w.Whole = nil, "the formulas that have no vector form read too many cells that vary"
		return
	}
	mayNeedTables := w.reaches || w.tabulation.Narrowed || len(w.Interpreted)+len(w.cases)+len(w.settled) > 0
	w.Lowered, w.withTables = w.native, w.withTables && mayNeedTables
}
