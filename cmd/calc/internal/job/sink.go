package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/calc/calc"
	"github.com/calc/calc/dbsrc"
	"github.com/calc/calc/internal/base/atomicfile"
	"github.com/calc/calc/internal/base/digits"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
)

// A Sink is where some rows go. The zero one drops them.
type Sink struct {
	// Path is a CSV file, an .xlsx file, or the SQLite database of Table.
	Path, Table string
	IfExists    dbsrc.IfExists
	// CSV, or else Take, gets the rows if there is no path. Take's slices are used again after the call.
	CSV  io.Writer
	Take func(rows [][]calc.Value) error
}

// IfExistsChoices spells what may become of a table that is there already.
var IfExistsChoices = [...]string{dbsrc.Fail: "fail", dbsrc.Replace: "replace", dbsrc.Append: "append"}

// ParseIfExists reads one of those.
func ParseIfExists(choice string) (dbsrc.IfExists, error) {
	i := slices.Index(IfExistsChoices[:], choice)
	if i < 0 {
		return dbsrc.Fail, fieldErrorf("%s %s: write fail, replace or append", Field("if_exists"), choice)
	}
	return dbsrc.IfExists(i), nil
}

// replaces returns the file that the sink writes anew, if any.
func (s Sink) replaces() string {
	if s.Table != "" {
		return ""
	}
	return s.Path
}

type rowTaker = func(rows [][]calc.Value) error

// A table is rows that are yet to be made.
type table struct {
	columns []calc.Column
	count   int                       // or zero if it is unknown
	rows    func(take rowTaker) error // makes them, for take unless that is nil
	csv     func(w io.Writer) error   // unless it is nil, makes them as CSV, and sooner
}

// fill has the rows made. A file gets all of them or none.
func (s Sink) fill(ctx context.Context, t table) error {
	switch {
	case s.Table != "":
		return t.store(ctx, s)
	case strings.EqualFold(filepath.Ext(s.Path), ".xlsx"):
		return atomicfile.Write(s.Path, func(w io.Writer) error { return t.writeSheet(ctx, w) })
	case s.Path != "":
		return atomicfile.Write(s.Path, t.writeCSV)
	case s.CSV != nil:
		return t.writeCSV(s.CSV)
	}
	return t.rows(s.Take)
}

func headerOf(columns []calc.Column) (names []any) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

// recordsOf returns rows in the form of calc.Book.Records.
func recordsOf(rows [][]calc.Value, columns []calc.Column) [][]any {
	records := slices.Collect(slices.Chunk(make([]any, len(rows)*len(columns)), len(columns)))
	for i, row := range rows {
		for k, v := range row {
			records[i][k] = fieldOf(v, columns[k].IsDate)
		}
	}
	return records
}

func fieldOf(v calc.Value, isDate bool) any {
	switch v.Kind() {
	case calc.Number:
		if t, ok := core.DateOf(v, isDate); ok {
			return t
		}
		x, _ := v.Float()
		return x
	case calc.Text:
		return v.String()
	case calc.Bool:
		b, _ := v.Bool()
		return b
	case calc.Blank:
		return nil
	default:
		return v
	}
}

func (t table) writeCSV(w io.Writer) error {
	if t.csv != nil {
		return t.csv(w)
	}
	records := [][]any{headerOf(t.columns)}
	err := t.rows(func(rows [][]calc.Value) error {
		defer func() { records = nil }()
		return calc.WriteCSV(w, append(records, recordsOf(rows, t.columns)...))
	})
	if err != nil {
		return err
	}
	return calc.WriteCSV(w, records) // the header, if there is no row
}

func (t table) writeSheet(ctx context.Context, w io.Writer) (err error) {
	tooMany := fieldErrorf("a worksheet holds %s scenarios; for more, write CSV or use %s", digits.Grouped(grid.MaxRows-1), Field("into"))
	if t.count >= grid.MaxRows {
		return tooMany
	}
	book, err := calc.New(&calc.Options{Device: "cpu"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	filled := 0
	add := func(records [][]any) error {
		if filled += len(records); filled > grid.MaxRows {
			return tooMany
		}
		return book.Set(fmt.Sprint("A", filled-len(records)+1), records)
	}
	if err := add([][]any{headerOf(t.columns)}); err != nil {
		return err
	}
	if err := t.rows(func(rows [][]calc.Value) error { return add(recordsOf(rows, t.columns)) }); err != nil {
		return err
	}
	return book.Write(ctx, w)
}

func (t table) store(ctx context.Context, s Sink) error {
	var failure error
	next, stop := iter.Pull(func(yield func([][]any) bool) {
		failure = t.rows(func(rows [][]calc.Value) error {
			records := recordsOf(rows, t.columns)
			if Replace(records, calc.Value.String); !yield(records) {
				return io.ErrClosedPipe
			}
			return nil
		})
	})
	defer stop()
	stored := dbsrc.Table{Name: s.Table, More: func() ([][]any, error) {
		records, _ := next()
		return records, failure
	}}
	for _, column := range t.columns {
		stored.Columns = append(stored.Columns, column.Name)
	}
	if stored.Rows, _ = next(); failure != nil {
		return failure
	}
	if err := dbsrc.WriteTable(ctx, s.Path, stored, s.IfExists); failure == nil {
		return err
	}
	return failure // for which the database is not to blame
}

// Replace converts the fields of one type.
func Replace[T any](records [][]any, convert func(T) string) {
	for _, record := range records {
		for i, field := range record {
			if x, ok := field.(T); ok {
				record[i] = convert(x)
			}
		}
	}
}
