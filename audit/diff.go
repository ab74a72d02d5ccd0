package audit

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/calc/calc/audit/internal/align"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/interp"
	"github.com/calc/calc/workbook"
)

// DiffOptions steer [Diff]. The zero value works.
type DiffOptions struct {
	// Two numbers are the same if they differ by no more than AbsTolerance, or than Tolerance times the larger.
	Tolerance, AbsTolerance float64
	// Why is a cell of the newer workbook, or a name for one, whose change is to be explained.
	Why string
}

// Changes say how one workbook was made of another.
type Changes struct {
	// Edits is not nil.
	Edits []Edit `json:"differences"`
	// Results counts the cells that were not edited, and whose results have changed.
	Results int `json:"changed_results"`
	// Why is nil unless the options ask for it.
	Why *Explanation `json:"why,omitempty"`
}

// An Edit is one thing that a person did.
type Edit struct {
	// Kind is "value" or "formula" for cells, "insert" or "delete" for rows or columns, "move" for those
	// or a sheet, "sort" for those that were sorted, or else "sheet", "name", "table" or "link".
	Kind string `json:"kind"`
	// Where is spelt as in the newer workbook, unless it is only in the older.
	Where string `json:"where"`
	// Old and New are as each workbook has them, and blank for what it lacks. A formula is text, and is that of the first cell.
	// Cells with different constants are an array, of about 100 at most. A move has its two places.
	Old workbook.Value `json:"old"`
	New workbook.Value `json:"new"`
	// Was is the first cell of Old, if the other edits have given it another address.
	Was string `json:"was,omitempty"`
	// Label is the nearest text that seems to say what edited cells are.
	Label string `json:"label,omitempty"`
}

// An Explanation shares out the change of one result among the edits.
type Explanation struct {
	Target string `json:"target"`
	// Was is the cell that has Old, if shifts or a renaming have given the target another address.
	Was string         `json:"was,omitempty"`
	Old workbook.Value `json:"old"`
	New workbook.Value `json:"new"`
	// Change is New less Old, and the sum of the parts. It is nil unless both are numbers or blank.
	Change *float64 `json:"change"`
	// Parts has the largest first, after any whose Change is nil. It is not nil.
	Parts []Part `json:"parts"`
}

// A Part is what an edit did to a result. The edits are made one after another, so what two do only together goes to the later.
type Part struct {
	// Edit has the Kind "several" for edits that cannot be told apart, and then Where lists their
	// kinds and places. The Kind "other" is what no edit accounts for, such as a setting or a linked workbook.
	Edit
	// Edits counts those that share the part.
	Edits int `json:"edits"`
	// Change is nil if the result was no number before or after. Then Result is what it became.
	Change *float64        `json:"change"`
	Result *workbook.Value `json:"result,omitempty"`
}

// Diff finds the edits that made one workbook of another. It matches the sheets, rows and columns that were inserted, deleted,
// moved or renamed, and a formula that only followed them is no edit. Give both engines the same seed and clock.
func Diff(ctx context.Context, older, newer *interp.Engine, options DiffOptions) (*Changes, error) {
	first, second := sessionOf(older), sessionOf(newer)
	// A copy of one, so that no two books are ever locked at once.
	before, err := core.Query(ctx, first, func(context.Context) (*core.Session, error) { return first.Fork(), nil })
	if err != nil {
		return nil, err
	}
	return core.Query(ctx, second, func(ctx context.Context) (found *Changes, err error) {
		d := &differ{ctx: ctx, old: before, new: second, meter: budget.NewMeter(ctx)}
		d.Alignment = align.New(ctx, before.Book(), second.Book(), func(x, y float64) bool {
			return math.Abs(x-y) <= max(options.AbsTolerance, options.Tolerance*max(math.Abs(x), math.Abs(y)))
		})
		found = &Changes{Edits: budget.Make[Edit](&d.meter, len(d.Edits)), Results: d.Results}
		for i := range d.Edits {
			found.Edits[i] = d.describe(&d.Edits[i])
		}
		if options.Why != "" {
			if found.Why, err = d.explain(options.Why, found.Edits); err != nil {
				return nil, err
			}
		}
		return found, nil
	})
}

type differ struct {
	*align.Alignment
	ctx      context.Context //nolint:containedctx // it lasts for one call
	old, new *core.Session
	meter    budget.Meter
}

func (d *differ) explain(target string, edits []Edit) (*Explanation, error) {
	area, err := d.new.Area(d.ctx, target)
	if err != nil {
		return nil, err
	}
	if area.Size() > 1 {
		return nil, fmt.Errorf("%s: it has %d cells; name one", target, area.Size())
	}
	traced := align.Target{}
	traced.Sheet, traced.Pos = area.Sheet, area.First()
	if n, err := formula.Parse(d.new.Quoted(target)); err == nil && n.Kind == formula.Name {
		traced.Name = target
	}
	steps, err := d.Trace(d.ctx, d.old, d.new, traced)
	if err != nil {
		return nil, err
	}
	show := func(v value.Value) workbook.Value { return core.Snapshot(v, d.new.Book().Date1904) }
	from, to := steps[0].Value, steps[len(steps)-1].Value
	why := &Explanation{Target: target, Old: show(from), New: show(to), Change: numberOrNil(align.Change(from, to)), Parts: []Part{}}
	if was, found := d.OldPlace(traced.Place); found && traced.Name == "" {
		if address := d.old.Book().Address(was.Area()); address != d.new.Book().Address(area) {
			why.Was = address
		}
	}
	for _, share := range d.Shares(steps) {
		part := Part{Edit: together(edits, share.Step), Edits: len(share.Edits), Change: numberOrNil(share.Change)}
		if part.Change == nil {
			part.Result = new(show(share.Value))
		}
		why.Parts = append(why.Parts, part)
	}
	return why, nil
}

func numberOrNil(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// together returns one edit that stands for all those of a step.
func together(edits []Edit, step align.Step) Edit {
	indexes, named := step.Edits, 100
	if step.Lumped { // they are the least of very many
		named = 4
	}
	all := Edit{Kind: "several", Old: textOrBlank(""), New: textOrBlank("")}
	switch len(indexes) {
	case 0:
		all.Kind = "other"
	case 1:
		return edits[indexes[0]]
	}
	var places []string
	for _, i := range indexes[:min(len(indexes), named)] {
		places = append(places, edits[i].Kind+" "+edits[i].Where)
	}
	if all.Where = strings.Join(places, ", "); len(indexes) > named {
		all.Where += ", …"
	}
	return all
}
