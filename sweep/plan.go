package sweep

import (
	"cmp"
	"context"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/model"
)

// A Plan says how a [Function] runs.
type Plan struct {
	// Compiled counts the formulas that run as vector instructions.
	Compiled int `json:"compiled"`
	// Interpreted lists the other formulas that vary. Each slows only its own part.
	Interpreted []InterpretedFormula `json:"interpreted"`
	// Recalculates, unless it is empty, says why each scenario is a whole recalculation.
	Recalculates string `json:"recalculates,omitempty"`
	// Random says that an output may depend on random numbers, those of RAND and its like or of Risk functions.
	Random bool `json:"random,omitempty"`
}

// An InterpretedFormula is a formula that has no vector form, with its copies down a column or across a row.
type InterpretedFormula struct {
	// Cell is the cell of the formula, or the range of its copies.
	Cell    string `json:"cell"`
	Formula string `json:"formula"`
	Reason  string `json:"reason"`
	// Copies counts those that are interpreted. It is 1 for a lone formula.
	Copies int `json:"copies"`
}

// Plan says how the function runs now. A formula that is compiled for the few values that it has met, as OFFSET is,
// may come to be interpreted once scenarios have given it many.
func (f *Function) Plan() Plan {
	if f.isZero() {
		return Plan{}
	}
	compiled, book := f.compiled.Plan(), f.compiled.Base().Book()
	plan := Plan{Compiled: compiled.Lowered, Interpreted: []InterpretedFormula{}, Recalculates: compiled.Whole}
	plan.Random = len(f.risk.calls) > 0 || f.compiled.Draws(context.Background())
	for _, in := range compiled.Interpreted {
		formula := core.ShowFormula(context.Background(), book, in.Formula, model.Place{Sheet: in.Sheet, Pos: in.First()})
		formula = cmp.Or(f.risk.formulas[cellOf(in.Area, 0)], formula)
		plan.Interpreted = append(plan.Interpreted, InterpretedFormula{book.Address(in.Area), formula, in.Reason, in.Copies})
	}
	return plan
}
