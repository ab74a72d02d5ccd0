package sweep

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/calc/calc/internal/excel/dates"
	"github.com/calc/calc/internal/excel/value"
)

// FromColumns returns the rows of a table in memory. Each input has a column, which is a slice of what [interp.Engine.Set]
// takes for a cell; []float64 and []any are the quickest. The columns are not copied, so leave them alone during a sweep.
func FromColumns(inputs []string, columns ...any) (*Scenarios, error) {
	if len(columns) != len(inputs) || len(inputs) == 0 {
		return nil, fmt.Errorf("got %d columns for %d inputs, want at least one, and one for each", len(columns), len(inputs))
	}
	src, columns := &source{columns: slices.Clone(inputs), isInMemory: true}, slices.Clone(columns)
	count := 0
	for i, column := range columns {
		switch list := reflect.ValueOf(column); {
		case list.Kind() != reflect.Slice:
			return nil, fmt.Errorf("%s: a column must be a slice, not %T", inputs[i], column)
		case i == 0:
			count = list.Len()
		case list.Len() != count:
			return nil, fmt.Errorf("%s has %d values, and %s has %d", inputs[i], list.Len(), inputs[0], count)
		}
	}
	src.stream = func(_ context.Context, f *Function, kept []int, yield func([]value.Value) error) (_ []string, err error) {
		row := make([]value.Value, len(columns))
		for n := 0; n < count && err == nil; n++ {
			for i, column := range columns {
				if numbers, ok := column.([]float64); ok {
					row[i] = value.Number(numbers[n])
				} else if row[i], err = f.element(column, n); err != nil {
					return nil, fmt.Errorf("scenario %d, input %s: %w", n+1, src.columns[i], err)
				}
			}
			for _, i := range kept {
				row[i] = keptText(reflect.ValueOf(columns[i]).Index(n).Interface(), row[i])
			}
			err = yield(row)
		}
		return nil, err
	}
	return src.scenarios(count, nil), nil
}

// keptText spells an identifier or a date in full, where a cell would show 15 digits or a serial number.
func keptText(given any, held value.Value) value.Value {
	if t, ok := given.(time.Time); ok && held.IsNumber() {
		return value.Text(dates.FormatISO(t))
	}
	if held.IsNumber() {
		return value.Text(strconv.FormatFloat(held.Float(), 'f', -1, 64))
	}
	return held
}

// element returns a value of a slice.
func (f *Function) element(column any, n int) (value.Value, error) {
	list, ok := column.([]any)
	if !ok {
		return f.input(reflect.ValueOf(column).Index(n).Interface())
	}
	switch x := list[n].(type) {
	case float64:
		return value.Number(x), nil
	case string:
		return value.Text(x), f.limits.CheckText(x)
	}
	return f.input(list[n])
}

// Numbered returns the same rows of [FromColumns], each with the number that decides its random numbers, those of RAND and of Risk
// functions. That is otherwise its position, from 0. So a numbered row has the same results in whatever table it is.
func (s *Scenarios) Numbered(numbers []int) (*Scenarios, error) {
	switch {
	case s.isZero() || s.source == nil || !s.source.isInMemory || s.each != nil:
		return nil, errors.New("only the scenarios of FromColumns can be numbered")
	case len(numbers) != s.count:
		return nil, fmt.Errorf("got %d numbers for %d scenarios", len(numbers), s.count)
	}
	if i := slices.IndexFunc(numbers, func(n int) bool { return n < 0 || n >= maxScenarios }); i >= 0 {
		return nil, fmt.Errorf("scenario %d: its number must be from 0 to %d, not %d", i+1, maxScenarios-1, numbers[i])
	}
	src := *s.source
	src.numbers = slices.Clone(numbers)
	return src.scenarios(s.count, nil), nil
}
