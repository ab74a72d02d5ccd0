package wire

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
)

// TimeLayout spells a time as a clock shows it, for a workbook has no zones.
const TimeLayout = "2006-01-02T15:04:05.999999999"

// A Value is the contents of a cell or a range, as the client sends them. [Received.Contents] reads it.
type Value struct {
	scalar any
	table  *TableRef
	list   *TableRef
}

// tagged is the values that JSON has no type for. One field is set.
type tagged struct {
	Error   string    `json:"error,omitempty"`
	Date    string    `json:"date,omitempty"`
	Seconds *float64  `json:"seconds,omitempty"`
	Table   *TableRef `json:"table,omitempty"`
	// List is a table of one column, which may also run along a row.
	List *TableRef `json:"list,omitempty"`
}

// UnmarshalJSON keeps a number's digits, so that package calc can refuse one that a cell would round.
func (v *Value) UnmarshalJSON(text []byte) (err error) {
	var t tagged
	switch text[0] {
	case '"', 't', 'f', 'n':
		return json.Unmarshal(text, &v.scalar)
	case '{', '[':
		err = Decode(text, &t)
	default:
		v.scalar = json.Number(text)
		return nil
	}
	switch {
	case err != nil || t == tagged{}:
		err = fmt.Errorf("%.60s is no value", text)
	case t.Error != "":
		v.scalar, err = errorValue(t.Error)
	case t.Date != "":
		v.scalar, err = time.Parse(TimeLayout, t.Date)
	case t.Seconds != nil:
		v.scalar, err = duration(*t.Seconds)
	default:
		v.table, v.list = t.Table, t.List
	}
	return err
}

func errorValue(code string) (any, error) {
	if _, ok := grid.ParseCode(code); !ok {
		return nil, fmt.Errorf("%.40q is not one of Excel's error values", code)
	}
	return calc.FormulaError(code), nil
}

func duration(seconds float64) (any, error) {
	nanos := math.Round(seconds * float64(time.Second))
	if !(math.Abs(nanos) < math.MaxInt64) {
		return nil, fmt.Errorf("a duration of %g seconds is too long; give it as a number of days", seconds)
	}
	return time.Duration(nanos), nil
}

// Received is the blobs that came with a message.
type Received struct{ blobs [][]byte }

// Blob returns the one at an index.
func (r Received) Blob(index int) ([]byte, error) {
	if index < 0 || index >= len(r.blobs) {
		return nil, fmt.Errorf("there is no blob %d, for the message has %d", index, len(r.blobs))
	}
	return r.blobs[index], nil
}

// Contents returns a value as [calc.Book.Set] takes it.
func (r Received) Contents(v Value) (any, error) {
	switch {
	case v.table != nil:
		t, err := r.Table(*v.table)
		if err != nil {
			return nil, err
		}
		return t.Records(), nil
	case v.list != nil && v.list.Columns != 1:
		return nil, fmt.Errorf("a list has one column, not %d", v.list.Columns)
	case v.list != nil:
		t, err := r.Table(*v.list)
		if err != nil {
			return nil, err
		}
		return t.Column(0), nil
	}
	return v.scalar, nil
}

// AllContents is [Received.Contents] for several values.
func (r Received) AllContents(values []Value) (all []any, err error) {
	all = make([]any, len(values))
	for i, v := range values {
		if all[i], err = r.Contents(v); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Value returns a result as the client gets it. An array becomes a table.
func (a *Attachments) Value(v calc.Value) any {
	if v.Kind() != calc.Array {
		return v
	}
	return a.AttachRows(v, 0, nil, nil)
}

// AttachRows attaches the rows of a value from one on, as a table. Unless it is nil, isDate
// says whose formats show dates, column after column. The names may be nil too.
func (a *Attachments) AttachRows(v calc.Value, from int, isDate []bool, names []string) any {
	rows, cols := v.Size()
	b := NewBuilder(cols, rows)
	for col := range cols {
		for row := from; row < rows; row++ {
			b.Add(col, v.At(row, col), isDate != nil && isDate[col*rows+row])
		}
	}
	return a.AttachTable(b, names)
}

// Cell returns one cell's value as the client gets it. Its format may show a date.
func Cell(v calc.Value, showsDate bool) any {
	if t, ok := core.DateOf(v, showsDate); ok {
		return tagged{Date: t.Format(TimeLayout)}
	}
	return v
}
