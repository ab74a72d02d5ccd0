package interp

import (
	"context"
	"slices"

	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/interp/internal/expr"
)

// MayMove reports whether a target may mean other cells in some scenario, as a name for OFFSET may.
// It cannot if its cells are found without reading any that vary.
func (e *engine) MayMove(ctx context.Context, target string, inputs []model.Place) (_ bool, err error) {
	defer abort.Recover(&err)
	if err := e.Refresh(ctx); err != nil {
		return false, err
	}
	memory := budget.Child(ctx)
	defer memory.Close()
	w := &assembly{function: &function{inputs: inputs, withTables: true}, trial: newTrial(memory, e.clone())}
	if slices.ContainsFunc(w.markDependents(), func(spill model.Place) bool { return !e.book.IsScratch(spill.Sheet) }) {
		return true, nil // it may grow over a blank that the target counts
	}
	evaluator := w.trial.eval
	evaluator.Reference(expr.NewBinder(e.scope).Bind(target, model.Place{}).Root, model.Place{}.Area())
	return evaluator.Blocked || evaluator.Drew, evaluator.Err
}
