package sweep

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/base/nearest"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/tabular"
	"github.com/calc/calc/interp"
	"github.com/calc/calc/workbook"
)

// Scenarios are the values of some inputs, for [Function.Sweep]. They are made or
// read as the sweep goes, so there may be any number.
type Scenarios struct {
	inputs []string
	count  int
	draws  []Draw
	// These say how the draws go together.
	correlations []correlation
	sampling     Sampling
	// source, unless it is nil, gives the first inputs. Then each, unless it is nil, has the draws for the rest.
	source *source
	each   *Scenarios
}

var errNoScenarios = errors.New("there are no scenarios; get some from Grid, Draws, a CSV file or a query")

func (s *Scenarios) isZero() bool { return s == nil || s.source == nil && s.count == 0 }

// A source is a table of given values. Each of its rows is a point.
type source struct {
	columns []string
	kept    []int // the columns that are no inputs
	isGrid  bool
	// A table in memory may have numbers, which stand for its rows' positions where random numbers are drawn.
	isInMemory bool
	numbers    []int
	// stream yields each row in turn. An omitted value stands for the workbook's own.
	stream func(ctx context.Context, f *Function, kept []int, yield func([]value.Value) error) (warnings []string, err error)
}

// inputs returns the columns that are not kept.
func (src *source) inputs() (columns []int) {
	for i := range src.columns {
		if !slices.Contains(src.kept, i) {
			columns = append(columns, i)
		}
	}
	return columns
}

// scenarios returns those of so many points, each with some draws or none.
func (src *source) scenarios(count int, each *Scenarios) *Scenarios {
	s := &Scenarios{count: count, source: src, each: each}
	for _, i := range src.inputs() {
		s.inputs = append(s.inputs, src.columns[i])
	}
	if each != nil {
		s.inputs = append(s.inputs, each.inputs...)
	}
	return s
}

// Inputs returns the targets that the scenarios set, for [Compile].
func (s *Scenarios) Inputs() []string { return slices.Clone(s.inputs) }

// Count returns the number of scenarios, or zero if they are yet to be read.
func (s *Scenarios) Count() int { return s.count }

// Keep returns the same scenarios, in which some columns are no inputs but pass through as text, as a policy's number does.
func (s *Scenarios) Keep(columns ...string) (*Scenarios, error) {
	if s.isZero() {
		return nil, errNoScenarios
	} else if len(columns) == 0 {
		return s, nil
	}
	src := *cmp.Or(s.source, new(source))
	src.kept = slices.Clone(src.kept)
	for _, name := range columns {
		i, err := findColumn(src.columns, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(src.kept, i) {
			src.kept = append(src.kept, i)
		}
	}
	return src.scenarios(s.count, s.each), nil
}

// Kept returns the columns that pass through.
func (s *Scenarios) Kept() (columns []string) {
	for _, i := range cmp.Or(s.source, new(source)).kept {
		columns = append(columns, s.source.columns[i])
	}
	return columns
}

// findColumn overlooks case and spacing, unless they tell two columns apart.
func findColumn(columns []string, name string) (int, error) {
	i := slices.Index(columns, name)
	if i < 0 {
		i = slices.Index(tabular.HeaderKeys(columns), tabular.HeaderKey(name))
	}
	if i < 0 {
		return 0, &model.NotFoundError{Kind: "column", Name: name, Nearest: nearest.To(name, columns)}
	}
	return i, nil
}

// Cross runs all the scenarios of [Draws] at each point, which is a scenario of another kind. Every point gets the
// same random numbers, those of the workbook's own RAND included, so that chance does not blur their differences.
func Cross(points, draws *Scenarios) (*Scenarios, error) {
	switch {
	case points.isZero() || points.source == nil || points.each != nil || draws.isZero() || draws.source != nil:
		return nil, errors.New("cross a grid, a CSV file, a query or a workbook's scenarios with draws")
	case points.source.numbers != nil:
		return nil, errors.New("numbered scenarios cannot be crossed, for every point gets the same random numbers")
	case points.count > maxScenarios/draws.count:
		return nil, fmt.Errorf("there are more than %d scenarios", maxScenarios)
	}
	return points.source.scenarios(points.count*draws.count, draws), nil
}

// maxScenarios is the most that have distinct numbers in a cell.
const maxScenarios = min(1<<53, math.MaxInt)

// An Axis is the values that one input takes in a [Grid].
type Axis struct {
	Input  string
	Values []any
}

// Grid returns every combination of the axes' values. The last axis changes fastest.
func Grid(axes ...Axis) (*Scenarios, error) {
	src, count := &source{isGrid: true}, 1
	axes = slices.Clone(axes)
	for i, axis := range axes {
		axes[i].Values = slices.Clone(axis.Values)
		switch {
		case len(axis.Values) == 0:
			return nil, fmt.Errorf("%s: an axis needs a value", axis.Input)
		case count > maxScenarios/len(axis.Values):
			return nil, fmt.Errorf("the grid has more than %d scenarios", maxScenarios)
		}
		src.columns, count = append(src.columns, axis.Input), count*len(axis.Values)
	}
	src.stream = func(_ context.Context, f *Function, _ []int, yield func([]value.Value) error) (_ []string, err error) {
		row := make([]value.Value, len(axes))
		for n := 0; n < count && err == nil; n++ {
			rest := n
			for i, axis := range slices.Backward(axes) {
				if row[i], err = f.input(axis.Values[rest%len(axis.Values)]); err != nil {
					return nil, fmt.Errorf("%s: %w", axis.Input, err)
				}
				if rest%len(axis.Values) > 0 { // the slower axes stay as they are
					break
				}
				rest /= len(axis.Values)
			}
			err = yield(row)
		}
		return nil, err
	}
	return src.scenarios(count, nil), nil
}

// FromCSV reads the header of a CSV file, which names the inputs. Each later row is a scenario,
// in which an empty field clears its cell. Dates are in the engine's calendar.
// They can be swept only once, even if that fails. A sweep that is cancelled waits for a Read of r to return.
func FromCSV(engine *interp.Engine, r io.Reader, format workbook.CSVFormat) (*Scenarios, error) {
	if engine == nil {
		return nil, errNoEngine
	}
	s := (*core.Handle)(engine).Reveal()
	s.Lock()
	settings := s.Book().Settings
	s.Unlock()
	inFile := func(err error) error {
		if file, ok := r.(interface{ Name() string }); ok {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		return err
	}
	in := &abort.Reader{Reader: r, Context: context.Background()}
	reader, err := tabular.NewReader(in, format, settings)
	if err != nil {
		return nil, inFile(err)
	}
	if i := slices.Index(reader.Header, ""); i >= 0 {
		return nil, inFile(fmt.Errorf("line %d: column %d has no header; it must name a cell", reader.Line(), i+1))
	}
	src, isRead := &source{columns: reader.Header}, new(atomic.Bool)
	src.stream = func(ctx context.Context, _ *Function, kept []int, yield func([]value.Value) error) ([]string, error) {
		if isRead.Swap(true) {
			return nil, inFile(errors.New("an earlier sweep has read these scenarios; get them from the CSV file again"))
		}
		for _, column := range kept {
			reader.KeepText(column)
		}
		for in.Context = ctx; ; {
			row, err := reader.ReadUnderHeader()
			switch {
			case errors.Is(err, io.EOF):
				return reader.Warnings(), nil
			case err != nil:
				return nil, inFile(err)
			}
			if err := yield(row); err != nil {
				return nil, err
			}
		}
	}
	return src.scenarios(0, nil), nil
}

// FromQuery returns the rows of a query, whose columns name the inputs. Each sweep runs it anew, and keeps it open
// while it calculates. So if the workbook's SQL function reads the same *sql.DB, that must allow one more connection.
func FromQuery(ctx context.Context, database workbook.Source, query string, args ...any) (*Scenarios, error) {
	if database == nil {
		return nil, errors.New("scenarios from a query need a database")
	}
	database = tabular.UsersSource{Source: database}
	src := new(source)
	src.stream = func(ctx context.Context, f *Function, kept []int, yield func([]value.Value) error) (warnings []string, err error) {
		err = database.Query(ctx, query, args, func(rows driver.Rows) (err error) {
			if !slices.Equal(rows.Columns(), src.columns) {
				return errors.New("the query's columns have changed")
			}
			warnings, err = tabular.StreamRows(rows, model.Settings{Date1904: f.date1904}, kept, yield)
			return err
		})
		return warnings, err
	}
	err := database.Query(ctx, query, args, func(rows driver.Rows) error {
		src.columns = slices.Clone(rows.Columns())
		return nil
	})
	if err != nil {
		return nil, err
	}
	return src.scenarios(0, nil), nil
}
