package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/calc/calc/audit/internal/impact"
	"github.com/calc/calc/audit/internal/rules"
	"github.com/calc/calc/audit/internal/survey"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/label"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/interp"
	"github.com/calc/calc/workbook"
)

// A Finding is a likely mistake.
type Finding struct {
	// Code is one of inconsistent_formula, hardcoded, short_range, unused_input, number_as_text, empty_reference,
	// unsorted_lookup, hidden_error and stale_result. More may be added.
	Code string `json:"code"`
	// Cell is the one cell to look at. If its neighbours have the same mistake, Range has them all.
	Cell    string `json:"cell"`
	Range   string `json:"range,omitempty"`
	Label   string `json:"label"`
	Message string `json:"message"`
	// Found is what is in the cell, as it would be typed. Expected is a suggestion to check, given only if the workbook bears it out.
	Found    string `json:"found"`
	Expected string `json:"expected,omitempty"`
	// Impact is nil if nothing is Expected, or if too many repairs were tried before this one.
	Impact *Impact `json:"impact,omitempty"`
}

// An Impact is what would happen to the outputs if a cell had what was expected.
type Impact struct {
	// Outputs counts the cells that would change, and Moves has up to five that would change most, the greatest first.
	// If no output would change, Moves has other results that would, such as a total that a check reads.
	Outputs int    `json:"outputs"`
	Moves   []Move `json:"moves"`
}

// A Move is the change in one result.
type Move struct {
	Cell     string         `json:"cell"`
	Label    string         `json:"label"`
	Value    workbook.Value `json:"value"`
	Repaired workbook.Value `json:"repaired"`
	// Change is Repaired less Value, or zero unless both are numbers.
	Change float64 `json:"change"`
}

// Check looks for mistakes. Those that mend an error or move a result furthest come first, and those that are known
// to move none come last. The list is not nil.
func Check(ctx context.Context, engine *interp.Engine) ([]Finding, error) {
	session := sessionOf(engine)
	return core.Query(ctx, session, func(ctx context.Context) ([]Finding, error) {
		s, err := survey.New(ctx, session)
		if err != nil {
			return nil, err
		}
		return check(ctx, session, s)
	})
}

func check(ctx context.Context, session *core.Session, s *survey.Survey) ([]Finding, error) {
	faults, err := rules.Run(ctx, session, s)
	if err != nil {
		return nil, err
	}
	findings, gauge := make([]Finding, len(faults)), impact.New(session, s)
	for i, fault := range faults {
		if findings[i] = newFinding(ctx, session, fault); findings[i].Expected == "" {
			continue
		}
		effect, err := gauge.Try(ctx, fault.Repair)
		if err != nil {
			return nil, err
		}
		findings[i].Impact = newImpact(s.Book, effect)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Impact.cost(), a.Impact.cost()) })
	return findings, nil
}

func newFinding(ctx context.Context, session *core.Session, fault rules.Fault) Finding {
	book, at := session.Book(), model.Place{Sheet: fault.Sheet, Pos: fault.First()}
	f := Finding{
		Code: fault.Code, Cell: book.Address(at.Area()), Label: label.Of(book, fault.Area), Message: fault.Message,
		Found: cmp.Or(session.FormulaAt(ctx, at), value.FromCell(book.Sheets[at.Sheet].Cells.At(at.Row, at.Col), book.Strings).String()),
	}
	if fault.Size() > 1 {
		f.Range = book.Address(fault.Area)
	}
	if fault.Code == rules.UnusedInput && fault.Rows() > 1 { // each has a label of its own
		f.Label = label.Of(book, at.Area()) + ", …"
	}
	if fault.Formula != nil {
		f.Expected = core.ShowFormula(ctx, book, fault.Formula, at)
	} else if fault.Numbers != nil {
		f.Expected = value.Plain(fault.Numbers[0]).String()
	}
	return f
}

func newImpact(book *model.Book, effect *impact.Effect) *Impact {
	if effect == nil {
		return nil
	}
	found := &Impact{Outputs: effect.Moved, Moves: []Move{}}
	for _, m := range effect.Moves {
		found.Moves = append(found.Moves, Move{
			Cell: book.Address(m.At.Area()), Label: label.Of(book, m.At.Area()), Change: m.By,
			Value: core.Snapshot(m.Now, book.Date1904), Repaired: core.Snapshot(m.Repaired, book.Date1904),
		})
	}
	return found
}

// cost puts first a repair that mends an error, and an unknown impact between those that move something and those that do not.
func (i *Impact) cost() float64 {
	switch {
	case i == nil:
		return -1
	case len(i.Moves) == 0:
		return -2
	case slices.ContainsFunc(i.Moves, Move.mendsError):
		return math.Inf(1)
	}
	return math.Abs(i.Moves[0].Change)
}

func (m Move) mendsError() bool {
	return m.Value.Kind() == workbook.Error && m.Repaired.Kind() != workbook.Error
}
