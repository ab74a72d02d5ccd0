package rules

import (
	"math"
	"regexp"
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/label"
	"github.com/calc/calc/internal/model"
)

// An axis is one step along a row or down a column.
type axis grid.Pos

var (
	across, down = axis{Col: 1}, axis{Row: 1}
	axes         = [...]axis{across, down}
	sides        = [...]int{-1, 1}
)

// from returns the cell that is some steps on from another. It may be off the sheet.
func (a axis) from(at model.Place, steps int) model.Place {
	at.Row, at.Col = at.Row+steps*a.Row, at.Col+steps*a.Col
	return at
}

func (a axis) other() axis { return axis{Row: a.Col, Col: a.Row} }

// extent returns how many cells a rectangle has along a.
func (a axis) extent(r grid.Rect) int { return a.Row*r.Rows() + a.Col*r.Cols() }

func (a axis) String() string {
	if a == down {
		return "column"
	}
	return "row"
}

func firstOf(area model.Area) model.Place { return model.Place{Sheet: area.Sheet, Pos: area.First()} }

func lastOf(area model.Area) model.Place {
	return model.Place{Sheet: area.Sheet, Pos: grid.Pos{Row: area.Bottom - 1, Col: area.Right - 1}}
}

func between(a, b model.Place) model.Area {
	return model.Area{Sheet: a.Sheet, Rect: a.Rect().Union(b.Rect())}
}

// cell returns a constant or a result, or a blank for a place that is off the sheet.
func (c *checker) cell(at model.Place) grid.Cell {
	if at.Row < 0 || at.Col < 0 {
		return grid.Blank
	}
	return c.Book.Sheets[at.Sheet].Cells.At(at.Row, at.Col)
}

func (c *checker) value(at model.Place) value.Value {
	return value.FromCell(c.cell(at), c.Book.Strings)
}

func (c *checker) isFormula(at model.Place) bool { return c.patterns.At(at) != pattern.None }

// isTyped reports whether a cell has a number that is no result.
func (c *checker) isTyped(at model.Place) bool { return c.cell(at).IsNumber() && !c.isFormula(at) }

// parse returns the tree of a formula as it would read in a cell, or nil.
func parse(f *model.Formula, at model.Place) *formula.Node {
	root, _ := formula.Parse(formula.Shift(f.Text, at.Row-f.Origin.Row, at.Col-f.Origin.Col))
	return root
}

// areaOf returns the cells of a term on a sheet, if it is a plain reference to this workbook.
func (c *checker) areaOf(n *formula.Node, sheet int) (area model.Area, ok bool) {
	if n.Kind != formula.Reference || n.Ref.Book != "" || n.Ref.LastSheet != "" {
		return area, false
	}
	if n.Ref.Sheet != "" {
		sheet = c.Book.SheetIndex(n.Ref.Sheet)
	}
	return model.Area{Sheet: sheet, Rect: pattern.Rect(n.Ref)}, sheet >= 0
}

// copiedArea returns the cells of a reference when it is copied from one cell to another.
func (c *checker) copiedArea(n *formula.Node, from grid.Pos, to model.Place) (area model.Area, ok bool) {
	ref := *n.Ref
	for _, corner := range [...]*formula.Corner{&ref.From, &ref.To} {
		if !corner.AbsRow {
			corner.Row += to.Row - from.Row
		}
		if !corner.AbsCol {
			corner.Col += to.Col - from.Col
		}
	}
	area, ok = c.areaOf(&formula.Node{Kind: formula.Reference, Ref: &ref}, to.Sheet)
	return area, ok && area.Top >= 0 && area.Left >= 0
}

// name spells some cells for a message about a sheet.
func (c *checker) name(area model.Area, sheet int) string {
	if area.Sheet == sheet {
		return area.String()
	}
	return c.Book.Address(area)
}

// clone returns an engine on which evaluating does not use up the caller's random numbers.
func (c *checker) clone() core.Engine {
	if c.scratch == nil {
		c.scratch = c.engine.Clone()
	}
	return c.scratch
}

// evaluate returns what a formula would give in a cell, if that is one value that we can compute.
func (c *checker) evaluate(text string, at model.Place) (result value.Value, ok bool) {
	result, remark, err := c.clone().Eval(c.ctx, text, at)
	if err != nil || remark.Unsupported != "" {
		return result, false
	}
	if r := result.Range(); r != nil && r.Size() == 1 {
		result = value.FromCell(r.Cells.At(r.Top, r.Left), r.Cells.Strings)
	}
	if result.IsBlank() {
		result = value.Number(0)
	}
	return result, result.IsScalar()
}

// gives reports whether a formula would give in a cell what is there now.
func (c *checker) gives(f *model.Formula, at model.Place) bool {
	would, ok := c.evaluate(f.TextAt(at.Pos), at)
	if is := c.value(at); ok && would.IsNumber() && is.IsNumber() {
		return model.SameNumber(would.Float(), is.Float())
	}
	return ok && value.Same(would, c.value(at))
}

// breaks reports whether a formula would give an error in a cell that has none. It is then not what the author meant.
func (c *checker) breaks(f *model.Formula, at model.Place) bool {
	would, ok := c.evaluate(f.TextAt(at.Pos), at)
	return ok && would.IsError() && !c.cell(at).IsError()
}

// areasOf returns the cells of all a formula's plain references.
func (c *checker) areasOf(root *formula.Node, sheet int) (areas []model.Area) {
	for _, n := range pattern.Terms(root) {
		if area, ok := c.areaOf(n, sheet); ok {
			areas = append(areas, area)
		}
	}
	return areas
}

// readsAt returns what the formula in a cell, if it has one, refers to. For one of several copies, that is without its names.
func (c *checker) readsAt(at model.Place) []model.Area {
	if !c.isFormula(at) {
		return nil
	}
	line := c.LineAt(at)
	if line.Size() == 1 {
		return line.Reads
	}
	if root := parse(line.Formula, at); root != nil {
		return c.areasOf(root, at.Sheet)
	}
	return nil
}

func holds(areas []model.Area, at model.Place) bool {
	return slices.ContainsFunc(areas, func(a model.Area) bool { return a.Sheet == at.Sheet && a.Contains(at.Pos) })
}

func (c *checker) isRead(at model.Place) bool {
	return at.Row >= 0 && at.Col >= 0 && c.IsRead(at.Area())
}

// formattedAlike reports whether two cells of a sheet have one number format.
func (c *checker) formattedAlike(a, b model.Place) bool {
	sheet := c.Book.Sheets[a.Sheet]
	return sheet.SavedFormat(a.Pos) == sheet.SavedFormat(b.Pos)
}

func (c *checker) countFilled(area model.Area) (count int) {
	for range c.Book.Sheets[area.Sheet].Cells.Filled(area.Rect) {
		c.meter.Check()
		count++
	}
	return count
}

// heading returns the text that tells a cell from its neighbours along an axis: its row's label, or its column's.
func (c *checker) heading(at model.Place, a axis) string {
	return label.Of(c.Book, between(at, a.other().from(at, 1)))
}

var saysTotal = regexp.MustCompile(`(?i)total|\bsum\b`)

func (c *checker) isCalledTotal(at model.Place, a axis) bool {
	return saysTotal.MatchString(c.heading(at, a))
}

// isYear reports whether a cell could be the year that heads a row or a column.
func (c *checker) isYear(at model.Place) bool {
	x := c.cell(at).Float()
	return 1900 <= x && x <= 2200 && x == math.Trunc(x)
}
