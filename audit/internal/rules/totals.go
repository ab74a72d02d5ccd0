package rules

import (
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/model"
)

// A total is a range whose numbers a line of formulas sums, or otherwise makes one number of, skipping any text.
type total struct {
	line     *core.Line
	function string
	// Area is the range as the line's first cell has it.
	model.Area
	// spelt says that the formula has the range itself, and not a name for it.
	spelt bool
	// countsTexts is true of the SUBTOTAL and the AGGREGATE that are COUNTA.
	countsTexts bool
}

// summed says which arguments of a function are such ranges: all, or else the one with an index.
var summed = map[string]int{
	"SUM": all, "AVERAGE": all, "MIN": all, "MAX": all, "MEDIAN": all, "COUNT": all, "PRODUCT": all, "SUBTOTAL": all, "AGGREGATE": all,
	"STDEV": all, "STDEV.S": all, "STDEV.P": all, "VAR": all, "VAR.S": all, "VAR.P": all, "SUMPRODUCT": all, "NPV": all, "IRR": 0,
	"SUMIF": 2, "SUMIFS": 0, "AVERAGEIF": 2, "AVERAGEIFS": 0,
}

const all = -1

// noteTotals adds those of one call.
func (c *checker) noteTotals(line *core.Line, call *formula.Node) {
	which, ok := summed[call.Text]
	countsTexts := (call.Text == "SUBTOTAL" || call.Text == "AGGREGATE") && len(call.Args) > 0 && int(call.Args[0].Number)%100 == 3
	for i, arg := range call.Args {
		if arg = pattern.Bare(arg); !ok || which != all && which != i || arg.Kind == formula.Reference && arg.Ref.Shape == formula.OneCell {
			continue
		}
		if area, ok := c.resolve(arg, line, firstOf(line.Area)); ok {
			c.totals = budget.Append(&c.meter, c.totals, total{line, call.Text, area, arg.Kind == formula.Reference, countsTexts})
			c.totalsOf[line] = budget.Append(&c.meter, c.totalsOf[line], c.totals[len(c.totals)-1])
		}
	}
}

// totalsNear returns the totals of the formulas that read some of an area.
func (c *checker) totalsNear(area model.Area) (near []total) {
	for _, readers := range c.engine.Readers(c.ctx, area) {
		c.meter.Check()
		near = append(near, c.totalsOf[c.LineAt(firstOf(readers))]...)
	}
	return near
}

// resolve returns the cells that a reference, name or table in a line's formula means in one of its cells.
func (c *checker) resolve(n *formula.Node, line *core.Line, at model.Place) (area model.Area, ok bool) {
	switch n.Kind {
	case formula.Reference:
		return c.copiedArea(n, line.Formula.Origin, at)
	case formula.Name, formula.Table:
		return c.named(line.Formula.Text[n.Pos:n.End], line)
	}
	return area, false
}

// named returns the cells of a name or a table, if a line reads just those.
func (c *checker) named(text string, line *core.Line) (model.Area, bool) {
	area := c.cellsOf(text)
	return area, slices.Contains(line.Reads, area) // if not, the word means something else there
}

// cellsOf returns those of a name or a table, or none.
func (c *checker) cellsOf(text string) model.Area {
	area, known := c.names[text]
	if !known {
		if v, err := c.clone().Resolve(c.ctx, text); err == nil && v.Range() != nil {
			area = model.Area{Sheet: v.Range().Sheet, Rect: v.Range().Rect}
		}
		c.names[text] = area
	}
	return area
}
