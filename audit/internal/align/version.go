package align

import (
	"iter"
	"math"
	"sort"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// A version is one of the two workbooks, with its formulas taken apart.
type version struct {
	*model.Book
	sheets []*sheet
	meter  *budget.Meter
	// newLinks has, in the old version, the new index of each link.
	newLinks    []int
	definitions map[definition]*contents

	parser formula.Parser
	refs   []reference // scratch
}

// A definition is a name's formula, in its scope.
type definition struct {
	formula string
	scope   int
}

type sheet struct {
	*model.Sheet
	index   int
	columns [][]block    // each in the order of its rows
	reads   map[int]bool // the sheets to which its formulas refer
}

type block struct {
	*model.Block
	*form
}

func newVersion(meter *budget.Meter, book *model.Book, newLinks []int) *version {
	v := &version{Book: book, meter: meter, newLinks: newLinks, definitions: map[definition]*contents{}}
	for i, s := range book.Sheets {
		columns, forms, reads := make([][]block, s.Cells.Width()), map[*model.Formula]*form{}, map[int]bool{}
		for b := range s.Blocks.All() {
			f := forms[b.Formula]
			switch {
			case f != nil:
			case b.Formula.Kind == model.DataTable:
				f = dataTable(b.Formula.WhatIf, i)
			default:
				f = v.parse(b.Formula.Text, model.Place{Sheet: i, Pos: b.First()})
				forms[b.Formula] = f
				for _, r := range f.refs {
					reads[r.sheets.from] = true
				}
			}
			for col := b.Left; col < min(b.Right, len(columns)); col++ {
				columns[col] = budget.Append(meter, columns[col], block{b, f})
			}
		}
		for _, column := range columns { // an array comes before the blocks of its later columns
			sort.Slice(column, func(i, j int) bool { return column[i].Top < column[j].Top })
		}
		v.sheets = append(v.sheets, &sheet{s, i, columns, reads})
	}
	return v
}

// contents are what was typed into a cell: a formula, or else a constant. The later cells of an array or a spill are blank.
type contents struct {
	block
	at       grid.Pos
	constant grid.Cell
	value    grid.Cell    // which may be a result
	array    *model.Block // the array, spill or data table that the cell is in
}

func (s *sheet) at(at grid.Pos) contents { return s.contents(at, s.Cells.At(at.Row, at.Col)) }

func (s *sheet) contents(at grid.Pos, value grid.Cell) contents {
	c := contents{at: at, constant: value, value: value}
	if at.Col >= len(s.columns) {
		return c
	}
	column := s.columns[at.Col]
	if i := sort.Search(len(column), func(i int) bool { return column[i].Bottom > at.Row }); i < len(column) && column[i].Top <= at.Row {
		if c.constant = grid.Blank; column[i].Formula.Kind == model.Plain || column[i].First() == at {
			c.block = column[i]
		}
		if column[i].Formula.Kind != model.Plain && column[i].Size() > 1 {
			c.array = column[i].Block
		}
	}
	return c
}

func (c *contents) isBlank() bool { return c.form == nil && c.constant == grid.Blank }

func (c *contents) hasShapeOf(other *contents) bool {
	return c.form != nil && other.form != nil && c.shape == other.shape && len(c.refs) == len(other.refs)
}

func (c *contents) ref(i int) place {
	return c.refs[i].at(grid.Pos{Row: c.at.Row - c.Formula.Origin.Row, Col: c.at.Col - c.Formula.Origin.Col})
}

// copyHash is the same for the copies of a formula.
func (c *contents) copyHash() uint64 {
	h := mix(c.shape, uint64(c.Formula.Kind))
	for i := range c.refs {
		r := c.ref(i)
		h = mix(h, r.hash(c.at))
	}
	return h
}

// filled yields the rows of a column, or of none, that hold a constant or a result.
func (s *sheet) filled(col int) iter.Seq2[grid.Pos, grid.Cell] {
	return s.Cells.Filled(grid.Rect{Left: max(col, 0), Right: col + 1, Bottom: grid.MaxRows})
}

// cellsIn yields, column by column, those that hold a constant or a result.
func (s *sheet) cellsIn(r grid.Rect) iter.Seq2[grid.Pos, grid.Cell] {
	return func(yield func(grid.Pos, grid.Cell) bool) {
		for col := r.Left; col < min(r.Right, s.Cells.Width()); col++ {
			for at, value := range s.Cells.Filled(grid.Rect{Top: r.Top, Bottom: r.Bottom, Left: col, Right: col + 1}) {
				if !yield(at, value) {
					return
				}
			}
		}
	}
}

func (s *sheet) countFilled(r grid.Rect) (count int) {
	for range s.Cells.Filled(r) {
		count++
	}
	return count
}

// hashes yields, column by column, a hash of all contents that does not depend on where they are.
func (s *sheet) hashes(meter *budget.Meter) iter.Seq2[grid.Pos, uint64] {
	return func(yield func(grid.Pos, uint64) bool) {
		for col := range s.Cells.Width() {
			for at, value := range s.filled(col) {
				meter.Check()
				if c := s.contents(at, value); c.form != nil && !yield(at, c.shape) || c.constant != grid.Blank && !yield(at, s.hash(value)) {
					return
				}
			}
		}
	}
}

// hashAt is the same for equal constants, and for formulas of one shape. It is 0 for a blank.
func (s *sheet) hashAt(at grid.Pos) uint64 {
	switch c := s.at(at); {
	case c.form != nil:
		return c.shape
	case c.constant != grid.Blank:
		return mix(0, s.hash(c.constant))
	}
	return 0
}

// hash rounds a number to about 12 digits, since some programs write only 15.
func (s *sheet) hash(c grid.Cell) uint64 {
	switch {
	case c.IsText():
		return hashText(s.text(c))
	case c.IsNumber():
		return (math.Float64bits(c.Float()) + 1<<11) >> 12
	}
	return uint64(c)
}

// text is what a text cell shows, for each file numbers its entities in its own way.
func (s *sheet) text(c grid.Cell) string {
	shown, _ := model.CutEntity(s.Cells.Strings.Text(c))
	return shown
}
