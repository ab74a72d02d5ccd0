package model

import (
	"slices"

	"github.com/calc/calc/internal/grid"
)

// A Sheet is one tab of a workbook. A chart sheet is one with no cells.
type Sheet struct {
	Name   string
	Hidden bool
	// Cells holds constants and results. The cells of Blocks are grid.Pending
	// until they are calculated.
	Cells  *grid.Sheet
	Blocks BlockList
	// Stored holds the results that the file had in the cells of its blocks. It
	// moves with them but is never written, and is never an input to a formula
	// that we can compute.
	Stored *grid.Sheet
	// StoredSpills has the extent that each spill had in the file, by its first cell. It too is never written.
	StoredSpills map[grid.Pos]grid.Rect
	// Edited lists where constants or formulas have changed since loading.
	Edited []grid.Rect
	// Rewritten says that formulas have followed an edit, so that outside Edited too the file may have other texts for them.
	Rewritten bool
	// Marked lists, in the order of Blocks, the plain formulas that a save marks as volatile and otherwise leaves as the file had them.
	Marked []grid.Rect
	// Stylings lists the styles that a save gives to cells, applied in order.
	Stylings []Styling

	HiddenRows []int       // sorted
	Filters    []grid.Rect // ranges with an active filter, which is then what hid their rows
	Merged     []grid.Rect
	Rules      []Rule // as the file had them
	// Validations are those that object to a value. Inputs lists the cells that the caller has filled, if there are any of them.
	Validations []*Validation
	Inputs      []grid.Rect
	// Scenarios are those of Excel's Scenario Manager.
	Scenarios []Scenario
	// Format returns the number format code of a cell. It may be nil, and slow at first.
	Format func(grid.Pos) string
	// Style returns the index that a cell's style has in the file. It is like Format.
	Style func(grid.Pos) int
	// Width returns how many digits fit in a column, or zero if it is hidden. It may be nil.
	Width func(col int) float64
	// Pivots returns the sheet's PivotTables. It may be nil, and slow at first.
	Pivots func() ([]Pivot, error)
}

// A Rule is one formula of a conditional format or a validation. Rules are not calculated.
type Rule struct {
	At   grid.Pos // the top left corner of the cells that it applies to
	Text string
	// IsList marks a validation's list that is spelt out, as in "a,b,c". No function may stand for it.
	IsList bool
}

// A Scenario is values, as they would be typed, for some cells of a sheet.
type Scenario struct {
	Name   string
	Cells  []grid.Pos
	Values []string
}

// A Styling changes the style of some cells, in one of two ways.
type Styling struct {
	grid.Rect
	// Format, if set, is a number format such as yyyy-mm-dd, for those numbers
	// in the rectangle whose format is General.
	Format string
	// Like, if Format is empty, is the style of another cell, which these take.
	Like Style
}

// A Style is one of the file's.
type Style struct {
	Index  int
	Format string
}

// StandardWidth is the Width of a column in a new sheet.
const StandardWidth = 8

// A Formula is immutable, and shared by the blocks that hold copies of it.
type Formula struct {
	Text   string   // as files store it, without the equals sign
	Origin grid.Pos // the cell that Text was written for
	Kind   Kind
	WhatIf *WhatIf // for a DataTable
	// Entered marks a formula that the file did not have, so that the stored
	// results in its cells are another's.
	Entered bool
	// Typed marks a formula whose Kind we chose, by what its names and tables meant at the time.
	Typed bool
	// Volatile marks a formula that the file tells Excel to calculate on opening.
	Volatile bool
	// KeepsBlanks marks a dynamic formula of a scratch sheet that spills a blank as a blank, and not as zero.
	KeepsBlanks bool
}

// A Kind says how a formula treats arrays.
type Kind uint8

// The kinds of formula.
const (
	Plain     Kind = iota // one value, by implicit intersection
	Array                 // a legacy array formula of fixed size
	Dynamic               // spills; its block is its latest extent
	DataTable             // a what-if data table, which has no Text
)

// CopyBytes returns about how much memory each cell takes, beside its value, when an area is filled with f.
func (f *Formula) CopyBytes() int {
	const blockBytes, formulaBytes = 120, 64 // a block is copied twice on its way to the sheet
	switch f.Kind {
	case Plain:
		return 0
	case Dynamic:
		return blockBytes
	default:
		return blockBytes + formulaBytes + len(f.Text)
	}
}

// A WhatIf names the input cells of a data table, on the table's own sheet. One
// of them is nil in a table of one variable, and both if an input was deleted.
type WhatIf struct {
	RowInput    *grid.Pos // takes the values in the row above the block
	ColumnInput *grid.Pos // takes the values in the column left of the block
}

// RowHidden reports whether a row is hidden, and whether a filter hid it.
func (s *Sheet) RowHidden(row int) (hidden, filtered bool) {
	if _, hidden = slices.BinarySearch(s.HiddenRows, row); !hidden {
		return false, false
	}
	return true, slices.ContainsFunc(s.Filters, func(r grid.Rect) bool { return r.Top <= row && row < r.Bottom })
}

// Formulas counts the cells that hold a formula. An array formula is one.
func (s *Sheet) Formulas() (count int) {
	for block := range s.Blocks.All() {
		if count++; block.Size() > 1 && block.Formula.Kind == Plain {
			count += block.Size() - 1
		}
	}
	return count
}
