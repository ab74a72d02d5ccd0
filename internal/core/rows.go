package core

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/tabular"
)

// ConvertRows turns what calc.Book.BindRows takes into a table. Only the columns of structs have names.
func (s *Session) ConvertRows(ctx context.Context, rows any) (*tabular.Table, error) {
	list := reflect.ValueOf(rows)
	if !isList(list) {
		return nil, fmt.Errorf("the rows must be a slice of structs or of slices, not %T", rows)
	}
	c := converter{date1904: s.Book().Date1904, limits: &s.Limits}
	var columns []string
	item := func(row, col int) any { return itemAt(list, row, col) }
	if t := list.Type().Elem(); c.isRecord(t) {
		fields := c.columnFields(t)
		if len(fields) == 0 {
			return nil, fmt.Errorf("%s has no exported field to bind", t)
		}
		for _, field := range fields {
			columns = append(columns, cmp.Or(field.Tag.Get("calc"), field.Name))
		}
		item = func(row, col int) any { return fieldAt(list.Index(row), fields[col].Index) }
	} else {
		width, _ := widthOf(list)
		columns = make([]string, width)
	}
	return s.ConvertFrame(ctx, Frame{Columns: columns, Rows: list.Len(), At: item})
}

// A Frame is rows whose columns are known only as a program runs, as those from Python are.
type Frame struct {
	Columns []string
	Rows    int
	// At returns a cell as calc.Book.Set takes it.
	At func(row, col int) any
	// Header, if it has cells, is written first as that of a CSV file is: unless the target has headers to match.
	Header []any
}

// UnderHeader returns the frame with its header as a first row.
func (f Frame) UnderHeader() Frame {
	return Frame{Columns: f.Columns, Rows: f.Rows + 1, At: func(row, col int) any {
		if row == 0 {
			return f.Header[col]
		}
		return f.At(row-1, col)
	}}
}

// ConvertFrame is [Session.ConvertRows] for a frame, whose Header it leaves out.
func (s *Session) ConvertFrame(ctx context.Context, f Frame) (*tabular.Table, error) {
	c := converter{date1904: s.Book().Date1904, limits: &s.Limits}
	return tabular.FromValues(ctx, s.Book(), s.Limits, f.Columns, f.Rows, func(row, col int) (value.Value, string, error) {
		c.formats = c.formats[:0]
		v, err := c.cell(f.At(row, col))
		if len(c.formats) == 0 {
			return v, "", err
		}
		return v, c.formats[0].Format, err
	})
}

// isRecord reports a struct, or a pointer to one, that is not one cell's worth as time.Time and sql.NullString are.
func (c *converter) isRecord(t reflect.Type) bool {
	if t = pointee(t); t.Kind() != reflect.Struct {
		return false
	}
	zero := reflect.Zero(t).Interface()
	if _, wrapped := unwrap(zero); wrapped {
		return false
	}
	if slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported) {
		return true
	}
	_, err := c.scalar(zero)
	return err != nil
}

// columnFields returns the fields of a record that are columns. As in JSON, an embedded one gives its own fields unless it has a tag.
func (c *converter) columnFields(record reflect.Type) (fields []reflect.StructField) {
	var whole []int // the last field that was taken or skipped with all its own, which follow it
	for _, field := range reflect.VisibleFields(pointee(record)) {
		tag := field.Tag.Get("calc")
		within := whole != nil && len(field.Index) > len(whole) && slices.Equal(field.Index[:len(whole)], whole)
		if within || field.Anonymous && tag == "" && c.isRecord(field.Type) {
			continue
		}
		if whole = field.Index; field.IsExported() && tag != "-" {
			fields = append(fields, field)
		}
	}
	return fields
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// fieldAt returns a field of a record, or nil if the way to it is through a nil pointer.
func fieldAt(record reflect.Value, index []int) any {
	if record = reflect.Indirect(record); !record.IsValid() {
		return nil
	}
	field, err := record.FieldByIndexErr(index)
	if err != nil {
		return nil
	}
	return field.Interface()
}
