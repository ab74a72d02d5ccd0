package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/base/nearest"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/interp"
	"github.com/calc/calc/workbook"
)

// A Function is the formulas between some input cells and some output cells,
// compiled. It gives what setting the inputs and reading the outputs would, but far sooner.
//
// Later changes to the book do not affect it, and NOW stays at the time of compiling. So do
// the queries that no input affects: compile again when the database has changed.
// All its sweeps have the same random numbers. A function that is compiled after another recalculation has others.
// Any number of goroutines may use it at once, until the book is closed.
type Function struct {
	compiled   core.Function
	columns    []Column
	inputs     []model.Place
	outputs    []outputCell
	spills     []core.Spill
	hadFormula []bool // by input
	date1904   bool
	risk       riskDraws
	limits     budget.Limits
	strict     bool
	calls      atomic.Int64 // scenarios so far, each with random numbers of its own

	hashing  sync.Once
	bookHash digest
}

// A Column is an input or an output of a [Function].
type Column struct {
	// Name is the target as it was given, or the address of one cell of a range.
	Name string
	// IsDate says that the cell's format shows a date.
	IsDate bool
}

var (
	errNoEngine   = errors.New("there is no engine; get one from interp.New")
	errNoFunction = errors.New("there is no function; get one from Compile")
)

func (f *Function) isZero() bool { return f == nil || f.compiled == nil }

// Compile returns the function from inputs, which are single cells or names for
// them, to outputs. An output that is a range stands for its cells, row by row. One that
// begins with "=" is a formula, such as =NPV<0, as if it were typed in A1 of the first sheet.
// Risk functions keep their stored results: see [CompileRisk].
func Compile(ctx context.Context, engine *interp.Engine, inputs, outputs []string) (*Function, error) {
	if engine == nil {
		return nil, errNoEngine
	}
	s := (*core.Handle)(engine).Reveal()
	return core.Query(ctx, s, func(ctx context.Context) (*Function, error) { return compile(ctx, s, inputs, outputs) })
}

func compile(ctx context.Context, s *core.Session, inputs, outputs []string) (*Function, error) {
	if err := s.SyncSource(ctx); err != nil {
		return nil, err
	}
	s, formulas, err := withFormulas(ctx, s, outputs)
	if err != nil {
		return nil, err
	}
	book := s.Book()
	f := &Function{date1904: book.Date1904, limits: s.Limits, strict: s.Strict}
	add := func(name string, at model.Place) {
		f.columns = append(f.columns, Column{name, core.ShowsDate(book.Sheets[at.Sheet], at.Pos)})
	}
	for _, target := range inputs {
		at, err := inputCell(ctx, s, target)
		if i := slices.Index(f.inputs, at); err == nil && i >= 0 && target == inputs[i] {
			err = fmt.Errorf("%s: the scenarios set it twice", target)
		} else if err == nil && i >= 0 {
			err = fmt.Errorf("%s: it is the same cell as %s", target, inputs[i])
		}
		if err != nil {
			return nil, fmt.Errorf("input %w", err)
		}
		f.inputs, f.hadFormula = append(f.inputs, at), append(f.hadFormula, s.FormulaAt(ctx, at) != "")
		add(target, at)
	}
	if f.outputs, err = outputCells(ctx, s, outputs, formulas); err != nil {
		return nil, err
	}
	mayMove := func(target string) (bool, error) { return s.MayMove(ctx, target, f.inputs) }
	if s, f.spills, err = withSpills(ctx, s, f.outputs, mayMove); err != nil {
		return nil, err
	}
	var results []model.Place
	for _, o := range f.outputs {
		results = append(results, o.from)
		add(o.name, o.at)
	}
	if f.compiled, err = s.Compile(ctx, f.inputs, results, f.spills...); err != nil {
		return nil, err
	}
	if f.strict {
		if err := core.StrictError(f.diagnose(ctx, f.compiled.Doubts(ctx, nil))); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func inputCell(ctx context.Context, s *core.Session, target string) (model.Place, error) {
	area, err := s.InputArea(ctx, target)
	switch name := strings.Join(strings.FieldsFunc(target, notInName), ""); {
	case err == nil && area.Size() > 1:
		err = fmt.Errorf("%s: it is %d cells, and an input is one", target, area.Size())
	case err != nil && name != target && !strings.Contains(target, "!"):
		// A label such as "Unit price (€)" is no reference at all, but may be close to a name.
		names := slices.Collect(maps.Keys(core.DefinedNames(s.Book())))
		err = fmt.Errorf("%s: %w", target, &model.NotFoundError{Kind: "name", Name: target, Nearest: nearest.To(name, names)})
	}
	return model.Place{Sheet: area.Sheet, Pos: area.First()}, err
}

// notInName reports whether r is a character that no name has.
func notInName(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }

// Columns returns the inputs and then the outputs.
func (f *Function) Columns() []Column { return slices.Clone(f.columns) }

// Outputs returns the last of [Function.Columns].
func (f *Function) Outputs() []Column { return slices.Clone(f.columns[len(f.inputs):]) }

// Call returns the outputs for one scenario. Each input is one value of the kinds that [interp.Engine.Set] takes.
// It is an error if an output, such as a spill, has grown beyond the cells that it had when it was compiled.
func (f *Function) Call(ctx context.Context, inputs ...any) ([]workbook.Value, error) {
	outputs, err := f.Batch(ctx, [][]any{inputs})
	if err != nil {
		return nil, err
	}
	return outputs[0], nil
}

// Batch is [Function.Call] for many scenarios, on all cores or on the book's device.
func (f *Function) Batch(ctx context.Context, scenarios [][]any) ([][]workbook.Value, error) {
	if f.isZero() {
		return nil, errNoFunction
	}
	if err := f.limits.CheckMemory(len(scenarios) * len(f.columns) * (value.CellBytes + value.ValueBytes)); err != nil {
		return nil, err
	}
	b := f.newBatch(len(scenarios))
	b.First = int(f.calls.Add(int64(b.Lanes))) - b.Lanes
	for lane, inputs := range scenarios {
		if len(inputs) != len(f.inputs) {
			return nil, fmt.Errorf("scenario %d: got %d inputs, want %d%s", lane, len(inputs), len(f.inputs), f.risk.hint())
		}
		for i, input := range inputs {
			v, err := f.input(input)
			if err == nil && i >= f.named() && !v.IsBlank() && !(v.IsNumber() && 0 <= v.Float() && v.Float() <= 1) {
				err = fmt.Errorf("a Risk function takes a quantile from 0 to 1, or nil, and not %v", v)
			}
			if err != nil {
				return nil, fmt.Errorf("scenario %d, input %s: %w", lane, f.columns[i].Name, err)
			}
			b.In[i][lane] = v.Cell(b.Strings)
		}
	}
	done, err := f.run(ctx, b)
	if err != nil {
		return nil, err
	}
	for _, spill := range f.spills {
		if slices.Contains(done.Doubts(), spill.Cut()) {
			return nil, spill.CutError()
		}
	}
	return f.rows(make([]workbook.Value, b.Lanes*len(b.Out)), b.Out, b), nil
}

func (f *Function) input(contents any) (value.Value, error) {
	return core.ConvertCell(contents, f.date1904, &f.limits)
}

// run computes a batch. Only the interpreter can take unbounded memory, so only it is watched.
func (f *Function) run(ctx context.Context, b *vector.Batch) (done *core.Outcome, err error) {
	work := func(ctx context.Context) (err error) {
		defer abort.Recover(&err)
		if done, err = f.compiled.Run(ctx, b); err == nil && f.strict {
			err = core.StrictError(f.diagnose(ctx, append(f.appendTextForNumbers(nil, b), f.compiled.Doubts(ctx, done)...)))
		}
		return err
	}
	if plan := f.compiled.Plan(); len(plan.Interpreted) == 0 && plan.Whole == "" && !plan.Tabulates {
		err = work(ctx)
	} else {
		err = budget.Run(ctx, f.limits.MemoryBytes, work)
	}
	return done, err
}

func (f *Function) diagnose(ctx context.Context, found []model.Diagnostic) []workbook.Diagnostic {
	return core.Describe(ctx, f.compiled.Base(), found)
}

func (f *Function) newBatch(lanes int) *vector.Batch {
	columns := vector.Columns(len(f.columns), lanes)
	return &vector.Batch{Lanes: lanes, In: columns[:len(f.inputs)], Out: columns[len(f.inputs):], Strings: f.compiled.Strings()}
}

// rows returns some columns of a batch row by row, in the given room.
func (f *Function) rows(room []workbook.Value, columns [][]grid.Cell, b *vector.Batch) [][]workbook.Value {
	rows := slices.Collect(slices.Chunk(room[:b.Lanes*len(columns)], len(columns)))
	for lane, row := range rows {
		for i, column := range columns {
			row[i] = f.valueOf(column[lane], b.Strings)
		}
	}
	return rows
}

func (f *Function) valueOf(c grid.Cell, texts *grid.Strings) workbook.Value {
	return workbook.Value(value.Hide(value.FromCell(c, texts), f.date1904))
}
