package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/core"
)

// A TableRef stands in JSON for a table, whose cells are in a blob, column after column:
//
//	| a little-endian float64 for each cell | a kind for each cell | texts, each ended by 0xFF |
type TableRef struct {
	Rows    int      `json:"rows"`
	Columns int      `json:"columns"`
	Names   []string `json:"names,omitempty"`
	Blob    int      `json:"blob"`
}

// The kinds of cell, and what the number of each is.
const (
	kindNumber   = iota
	kindBlank    // nothing
	kindBool     // 0 or 1
	kindError    // the index of its text
	kindText     // the index of its text
	kindDate     // milliseconds since 1970
	kindDuration // seconds
)

const (
	numberBytes = 8
	endOfText   = 0xFF // which UTF-8 never has
)

// A Table is one that was received. All its cells have been checked.
type Table struct {
	TableRef
	numbers, kinds []byte
	texts          []any // boxed once, however many cells have each
}

// Table returns the one that ref stands for.
func (r Received) Table(ref TableRef) (*Table, error) {
	const emptySide = 1 << 20 // the longest side of a table without cells
	blob, err := r.Blob(ref.Blob)
	switch most := len(blob) / (numberBytes + 1); {
	case err != nil:
		return nil, err
	case ref.Rows < 0 || ref.Columns < 0 || max(ref.Rows, ref.Columns) > max(most, emptySide) || ref.Rows*ref.Columns > most:
		return nil, fmt.Errorf("%d bytes cannot hold a table of %d by %d", len(blob), ref.Rows, ref.Columns)
	case ref.Names != nil && len(ref.Names) != ref.Columns:
		return nil, fmt.Errorf("a table of %d columns has %d names", ref.Columns, len(ref.Names))
	}
	cells := ref.Rows * ref.Columns
	t := &Table{TableRef: ref, numbers: blob[:cells*numberBytes], kinds: blob[cells*numberBytes:][:cells]}
	for rest := blob[cells*(numberBytes+1):]; len(rest) > 0; {
		var text []byte
		text, rest, _ = bytes.Cut(rest, []byte{endOfText})
		t.texts = append(t.texts, string(text))
	}
	for i, kind := range t.kinds {
		if kind == kindNumber {
			continue
		}
		if _, err := t.cell(i); err != nil {
			return nil, fmt.Errorf("row %d, column %d: %w", i%ref.Rows, i/ref.Rows, err)
		}
	}
	return t, nil
}

func (t *Table) number(i int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(t.numbers[i*numberBytes:]))
}

func (t *Table) cell(i int) (any, error) {
	const tenThousandYears = 3.2e14
	switch x, kind := t.number(i), t.kinds[i]; {
	case kind == kindNumber:
		return x, nil
	case kind == kindBlank:
		return nil, nil //nolint:nilnil // nil is the blank
	case kind == kindBool:
		return x != 0, nil
	case kind == kindDate && math.Abs(x) < tenThousandYears:
		whole, part := math.Modf(x)
		return time.UnixMilli(int64(whole)).Add(time.Duration(part * float64(time.Millisecond))).UTC(), nil
	case kind == kindDuration:
		return duration(x)
	case kind == kindText && 0 <= x && x < float64(len(t.texts)):
		return t.texts[int(x)], nil
	case kind == kindError && 0 <= x && x < float64(len(t.texts)):
		return errorValue(fmt.Sprint(t.texts[int(x)]))
	default:
		return nil, fmt.Errorf("a cell of kind %d cannot have the number %v", kind, x)
	}
}

// At returns a cell as [calc.Book.Set] takes it.
func (t *Table) At(row, col int) any {
	contents, _ := t.cell(col*t.Rows + row)
	return contents
}

// Column returns a []float64 if a column is all numbers, and else a []any.
func (t *Table) Column(col int) any {
	if bytes.Count(t.kinds[col*t.Rows:][:t.Rows], []byte{kindNumber}) == t.Rows {
		numbers := make([]float64, t.Rows)
		for row := range numbers {
			numbers[row] = t.number(col*t.Rows + row)
		}
		return numbers
	}
	cells := make([]any, t.Rows)
	for row := range cells {
		cells[row] = t.At(row, col)
	}
	return cells
}

// AllColumns returns each [Table.Column].
func (t *Table) AllColumns() (columns []any) {
	for col := range t.Columns {
		columns = append(columns, t.Column(col))
	}
	return columns
}

// Records returns the cells row by row.
func (t *Table) Records() [][]any {
	cells := make([]any, t.Rows*t.Columns)
	for i := range cells {
		cells[i] = t.At(i/t.Columns, i%t.Columns)
	}
	return slices.Collect(slices.Chunk(cells, max(1, t.Columns)))
}

// A Builder makes a table to be sent. Each of its columns must get as many cells.
type Builder struct {
	numbers, kinds [][]byte
	texts          []byte
	indexes        map[string]int
}

// NewBuilder returns one of so many columns, with room for so many rows.
func NewBuilder(columns, rows int) *Builder {
	b := &Builder{indexes: map[string]int{}}
	for range columns {
		b.numbers, b.kinds = append(b.numbers, make([]byte, 0, rows*numberBytes)), append(b.kinds, make([]byte, 0, rows))
	}
	return b
}

func (b *Builder) add(col int, kind byte, x float64) {
	b.numbers[col], b.kinds[col] = binary.LittleEndian.AppendUint64(b.numbers[col], math.Float64bits(x)), append(b.kinds[col], kind)
}

func (b *Builder) addText(col int, kind byte, text string) {
	index, seen := b.indexes[text]
	if !seen {
		index = len(b.indexes)
		b.indexes[text], b.texts = index, append(append(b.texts, strings.ToValidUTF8(text, "\uFFFD")...), endOfText)
	}
	b.add(col, kind, float64(index))
}

// Add appends a result to a column. Its cell's format may show a date.
func (b *Builder) Add(col int, v calc.Value, showsDate bool) {
	switch x, _ := v.Float(); v.Kind() {
	case calc.Number:
		if t, ok := core.DateOf(v, showsDate); ok {
			b.add(col, kindDate, float64(t.UnixMilli()))
		} else {
			b.add(col, kindNumber, x)
		}
	case calc.Text:
		b.addText(col, kindText, v.String())
	case calc.Bool:
		if isTrue, _ := v.Bool(); isTrue {
			b.add(col, kindBool, 1)
		} else {
			b.add(col, kindBool, 0)
		}
	case calc.Blank:
		b.add(col, kindBlank, 0)
	default:
		b.addText(col, kindError, v.String())
	}
}

// AttachTable attaches what b has built, and returns the value that stands for it. The names may be nil.
func (a *Attachments) AttachTable(b *Builder, names []string) any {
	ref := &TableRef{Columns: len(b.kinds), Names: names, Blob: a.Attach(slices.Concat(b.numbers, b.kinds, [][]byte{b.texts})...)}
	if ref.Columns > 0 {
		ref.Rows = len(b.kinds[0])
	}
	return tagged{Table: ref}
}
