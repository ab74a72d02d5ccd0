package calc

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/dates"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/tabular"
)

// Records is [Book.Get] as rows of Go values, for export: nil, float64, bool or
// string, a time.Time where a cell's format shows a date, and a [Value] for an
// error. A table's name gives its header row and its data.
func (b *Book) Records(ctx context.Context, target string) ([][]any, error) {
	return core.Query(ctx, b.session, func(ctx context.Context) ([][]any, error) { return b.records(ctx, target) })
}

func (b *Book) records(ctx context.Context, target string) ([][]any, error) {
	values, r, err := b.session.Read(ctx, target)
	if err != nil {
		return nil, err
	}
	book := b.session.Book()
	var records [][]any
	if index := b.session.TableNamed(target); index >= 0 {
		records = append(records, nil)
		for _, column := range book.Tables[index].Columns {
			records[0] = append(records[0], column.Name)
		}
	}
	rows, cols := values.Size()
	meter := budget.NewMeter(ctx)
	meter.Hold((rows + rows*cols) * 24) // a slice for each row, and a boxed value for each cell
	var isDate []bool
	if r != nil {
		isDate = core.ShowDates(book.Sheets[r.Sheet], grid.Sized(r.First(), rows, cols))
	}
	for row := range rows {
		meter.Check()
		record := make([]any, cols)
		for col := range record {
			v := values.At(row, col)
			if t, ok := core.DateOf(v, isDate != nil && isDate[col*rows+row]); ok {
				record[col] = t
			} else if v.Kind() == Error {
				record[col] = v
			} else {
				record[col] = value.Opaque(v).Native()
			}
		}
		records = append(records, record)
	}
	return records, nil
}

// WriteCSV writes records such as [Book.Records] gives. Numbers have all their digits, times are in
// ISO 8601, and text that a spreadsheet would take for a formula gets an apostrophe, which
// [Book.BindCSV] takes off. A [Value] is written as its number, text, boolean or error.
func WriteCSV(w io.Writer, records [][]any) error {
	out := tabular.NewWriter(w)
	var row []value.Value
	for i, record := range records {
		row = row[:0]
		for k, field := range record {
			v, ok := csvValue(field)
			if !ok {
				return fmt.Errorf("record %d, field %d: cannot write a %T as CSV", i+1, k+1, field)
			}
			row = append(row, v)
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

func csvValue(field any) (value.Value, bool) {
	switch x := field.(type) {
	case float64:
		return value.Number(x), true
	case string:
		return value.Text(x), true
	case bool:
		return value.Bool(x), true
	case time.Time:
		return value.Text(dates.FormatISO(x)), true
	case Value:
		return value.Opaque(x).Reveal(), x.Kind() != Array
	}
	return value.Blank, field == nil
}

// FromExcelize returns a copy of the workbook in f, which stays the caller's.
// If f has a password, options must give it.
func FromExcelize(ctx context.Context, f *excelize.File, options *Options) (*Book, error) {
	var data bytes.Buffer
	if err := f.Write(&data); err != nil {
		return nil, err
	}
	return OpenReader(ctx, &data, options)
}

// Excelize returns a copy of the workbook with its results, for styles, charts
// and whatever else excelize does. The caller closes it.
func (b *Book) Excelize(ctx context.Context) (*excelize.File, error) {
	var data bytes.Buffer
	if err := b.Write(ctx, &data); err != nil {
		return nil, err
	}
	return excelize.OpenReader(&data, excelize.Options{Password: b.options.Password})
}
