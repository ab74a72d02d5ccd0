package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/calc/calc/audit"
	"github.com/calc/calc/internal/base/parallel"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/interp"
	"github.com/calc/calc/workbook"
)

// SensitivityOptions say what [Sensitivity] moves, and how far. Nil or zero gives the defaults.
type SensitivityOptions struct {
	// Inputs are moved one at a time, and a range as one. The default is the constants on which the outputs depend.
	Inputs []string
	// Step is the share of itself by which a number moves down and up. The default is 0.1.
	// A year, and what the formulas take for a count or an index, moves by whole steps.
	Step float64
	// Rows and Columns, in place of Inputs, ask for a two-way table. An axis without values gets two steps each way.
	Rows, Columns Axis
}

// A SensitivityResult is the outcome of [Sensitivity]. No list is nil.
type SensitivityResult struct {
	Outputs []OutputSensitivity `json:"outputs"`
	// Skipped names the inputs that were not moved, and why.
	Skipped     []string              `json:"skipped"`
	Diagnostics []workbook.Diagnostic `json:"diagnostics"`
}

// An OutputSensitivity is how one output goes with the inputs.
type OutputSensitivity struct {
	Name   string         `json:"name"`
	Format string         `json:"format"`
	Base   workbook.Value `json:"base"`
	// Swings has the widest first. It is empty if there is a Table.
	Swings []Swing      `json:"swings"`
	Table  *TwoWayTable `json:"table,omitempty"`
}

// A Swing is what one input does to an output, while the others have their base values.
type Swing struct {
	Input  string `json:"input"`
	Label  string `json:"label"`
	Format string `json:"format"`
	Move   Move   `json:"move"`
	// Low and High are the output when the input, whose own value is Base, is LowAt and HighAt.
	Base   workbook.Value `json:"base"`
	LowAt  workbook.Value `json:"low_at"`
	HighAt workbook.Value `json:"high_at"`
	Low    workbook.Value `json:"low"`
	High   workbook.Value `json:"high"`
	// Width is the distance from the least to the greatest number among Low, High and the output's base value.
	Width float64 `json:"width"`
}

// Sensitivity moves one input at a time, or two together, and tells how some outputs respond. The results are those of
// recalculating, while the clock and the random numbers stand still. The workbook stays as it is.
func Sensitivity(ctx context.Context, engine *interp.Engine, outputs []string, options *SensitivityOptions) (*SensitivityResult, error) {
	o := *cmp.Or(options, new(SensitivityOptions))
	o.Step = cmp.Or(o.Step, 0.1)
	inputs, isTable := o.Inputs, o.Rows.Input+o.Columns.Input != ""
	switch {
	case engine == nil:
		return nil, errNoEngine
	case !(0 < o.Step && o.Step <= 1):
		return nil, fmt.Errorf("a step is above 0 and at most 100%%, not %v%%", value.Number(100*o.Step))
	case isTable && (o.Rows.Input == "" || o.Columns.Input == "" || len(inputs) > 0):
		return nil, errors.New("a two-way table has an input for its rows, one for its columns, and no other")
	case isTable:
		inputs = []string{o.Rows.Input, o.Columns.Input}
	}
	st := &study{step: o.Step}
	if err := st.open(ctx, (*core.Handle)(engine).Reveal(), outputs); err != nil {
		return nil, err
	}
	s := st.Session
	sources := slices.Clone(outputs)
	for _, spill := range st.spills { // the copy of a name also reads what decides its cells
		sources = append(sources, s.Book().Address(spill.Area))
	}
	found, skipped, err := describeInputs(ctx, s, inputs, sources)
	if err != nil {
		return nil, err
	}
	return core.Query(ctx, s, func(ctx context.Context) (*SensitivityResult, error) {
		st.result = SensitivityResult{Skipped: append([]string{}, skipped...)}
		err := st.begin(ctx, outputs)
		switch {
		case err != nil:
		case isTable:
			err = st.tabulate(ctx, found, [2]Axis{o.Rows, o.Columns})
		default:
			err = st.rank(ctx, found)
		}
		if err != nil {
			return nil, err
		}
		st.result.Diagnostics = append([]workbook.Diagnostic{}, core.Describe(ctx, s, st.doubts)...)
		if s.Strict && len(st.doubts) > 0 {
			return nil, core.StrictError(st.result.Diagnostics)
		}
		return &st.result, nil
	})
}

// A study is the state of one call of [Sensitivity].
type study struct {
	*core.Session
	moment  core.Moment
	step    float64
	outputs []outputCell
	spills  []core.Spill
	base    []value.Value // of the outputs
	result  SensitivityResult

	mu     sync.Mutex // for cloning the workbook, and for the doubts
	doubts []model.Diagnostic
}

// open gives a study a fork of the workbook, so that its several calls all see one state of it.
func (st *study) open(ctx context.Context, original *core.Session, outputs []string) (err error) {
	st.outputs, err = core.Query(ctx, original, func(ctx context.Context) ([]outputCell, error) {
		s, formulas, err := withFormulas(ctx, original.Fork(), outputs)
		if err != nil {
			return nil, err
		}
		cells, err := outputCells(ctx, s, outputs, formulas)
		if err == nil { // the inputs are not known yet, so any may move a target
			st.Session, st.spills, err = withSpills(ctx, s, cells, func(string) (bool, error) { return true, nil })
		}
		return cells, err
	})
	return err
}

// begin finds the outputs' base values.
func (st *study) begin(ctx context.Context, targets []string) error {
	st.moment = st.Moment()
	if _, err := st.RecalcAt(ctx, st.moment); err != nil {
		return err
	}
	for _, target := range targets {
		st.doubts = append(st.doubts, st.DiagnosticsFor(ctx, core.Remark{}, st.Quoted(target))...)
	}
	st.base = st.resultsIn(ctx, st.Engine)
	for i, o := range st.outputs {
		response := OutputSensitivity{Name: o.name, Format: formatAt(st.Book(), o.at), Base: st.shown(st.base[i]), Swings: []Swing{}}
		st.result.Outputs = append(st.result.Outputs, response)
	}
	return nil
}

func (st *study) resultsIn(ctx context.Context, e core.Engine) (results []value.Value) {
	for _, o := range st.outputs {
		results = append(results, valueAt(e.Book(), o.from))
	}
	for _, spill := range st.spills {
		if !spill.Fit(e, func(output int) { results[output] = value.Blank }) {
			st.doubt(ctx, spill.Cut())
		}
	}
	return results
}

func (st *study) doubt(ctx context.Context, doubts ...model.Diagnostic) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.doubts = core.MergeDiagnostics(ctx, append(st.doubts, doubts...))
}

// cellsOf returns those of an area, row by row.
func cellsOf(area model.Area) (cells []model.Place) {
	for i := range area.Size() {
		cells = append(cells, placeIn(area, i))
	}
	return cells
}

func formatAt(book *model.Book, at model.Place) string {
	return book.Sheets[at.Sheet].SavedFormat(at.Pos)
}

func (st *study) shown(v value.Value) workbook.Value {
	return workbook.Value(value.Hide(v, st.Book().Date1904))
}

// A setting is a value for a lever.
type setting struct {
	*lever
	to value.Value
}

// try returns the outputs of a copy of the workbook with some settings. Many goroutines may call it at once.
func (st *study) try(ctx context.Context, settings ...setting) ([]value.Value, error) {
	st.mu.Lock()
	e := st.Clone()
	st.mu.Unlock()
	for i, s := range settings {
		if i > 0 && s.move == MoveScale { // its formulas may read the setting before
			if _, err := e.RecalcAt(ctx, st.moment); err != nil {
				return nil, err
			}
		}
		if err := s.set(e, s.to); err != nil {
			return nil, err
		}
	}
	stats, err := e.RecalcAt(ctx, st.moment)
	if err != nil {
		return nil, err
	}
	if len(stats.Doubts) > 0 {
		st.doubt(ctx, stats.Doubts...)
	}
	return st.resultsIn(ctx, e), nil
}

func valueAt(book *model.Book, at model.Place) value.Value {
	return value.FromCell(book.Sheets[at.Sheet].Cells.At(at.Row, at.Col), book.Strings)
}

// A trial is a value of one input, and the outputs that it gives.
type trial struct {
	at      value.Value
	results []value.Value
}

func (st *study) tryEach(ctx context.Context, l *lever, values ...value.Value) (trials []trial, err error) {
	for _, v := range values {
		t := trial{v, st.base}
		if !same(v, l.base) {
			if t.results, err = st.try(ctx, setting{l, v}); err != nil {
				return nil, fmt.Errorf("with %s at %v: %w", l.name, v, err)
			}
		}
		trials = append(trials, t)
	}
	return trials, nil
}

func (st *study) rank(ctx context.Context, inputs []audit.Range) error {
	var levers []*lever
	for _, input := range inputs {
		switch l, err := st.leverOf(ctx, input); {
		case err != nil:
			return err
		case l.move == "":
			st.result.Skipped = append(st.result.Skipped, l.name+" "+l.whyFixed())
		default:
			levers = append(levers, l)
		}
	}
	meter := budget.NewMeter(ctx)
	for i := range st.outputs {
		st.result.Outputs[i].Swings = budget.Make[Swing](&meter, len(levers))
	}
	err := parallel.For(ctx, len(levers), st.Threads(), func(_, k int) error {
		trials, err := st.pull(ctx, levers[k])
		for i := 0; i < len(st.outputs) && err == nil; i++ {
			st.result.Outputs[i].Swings[k] = st.swing(levers[k], trials, i)
		}
		return err
	})
	for _, o := range st.result.Outputs {
		slices.SortStableFunc(o.Swings, func(a, b Swing) int { return cmp.Compare(b.Width, a.Width) })
	}
	return err
}

func (st *study) swing(l *lever, trials []trial, output int) Swing {
	least, greatest := math.Inf(1), math.Inf(-1)
	low, high := trials[0], trials[len(trials)-1]
	for _, t := range append(slices.Clip(trials), trial{l.base, st.base}) {
		x, ok := magnitude(t.results[output])
		if ok && x < least {
			if least = x; l.move == MoveList {
				low = t
			}
		}
		if ok && x > greatest {
			if greatest = x; l.move == MoveList {
				high = t
			}
		}
	}
	return Swing{
		Input: l.name, Label: l.label, Format: l.format, Move: l.move, Base: st.shown(l.base), LowAt: st.shown(low.at), HighAt: st.shown(high.at),
		Low: st.shown(low.results[output]), High: st.shown(high.results[output]), Width: max(0, min(greatest-least, math.MaxFloat64)),
	}
}

// magnitude returns a number, or 1 or 0 for a boolean.
func magnitude(v value.Value) (float64, bool) {
	if v.IsBool() && v.Bool() {
		return 1, true
	} else if v.IsBool() {
		return 0, true
	}
	return v.Float(), v.IsNumber()
}

func same(a, b value.Value) bool {
	if a.IsNumber() && b.IsNumber() {
		return a.Float() == b.Float()
	}
	return a.Kind() == b.Kind() && a.String() == b.String()
}
