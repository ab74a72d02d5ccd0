package rules

import (
	"fmt"
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// checkIfError reports an error that IFERROR keeps out of a line's results, unless it is one that IFERROR is commonly there for:
// a division by zero, a table that INDIRECT may not find, or a failure that shows as a text.
func (c *checker) checkIfError(line *core.Line, call *formula.Node) {
	if call.Text != "IFERROR" || len(call.Args) != 2 || line.Formulas() != line.Size() {
		return
	}
	tried, fallback := call.Args[0], pattern.Bare(call.Args[1])
	suspects, isRare := []model.Place{firstOf(line.Area)}, false
	if isWhole := call.End-call.Pos == len(line.Formula.Text); isWhole && fallback.Kind == formula.Number {
		suspects = c.cellsWith(line.Area, grid.Number(fallback.Number))
		if isRare = len(suspects) <= min(mostRare, (line.Size()+1)/2); !isRare {
			suspects = suspects[:1]
		}
	}
	bare := *line.Formula
	bare.Text = bare.Text[:call.Pos] + "(" + bare.Text[tried.Pos:tried.End] + ")" + bare.Text[call.End:]
	for _, at := range suspects {
		v, ok := c.evaluate(bare.TextAt(at.Pos), at)
		if ok && v.IsError() && !c.cell(at).IsError() && c.isUnforeseen(v.Code(), tried, line, at, isRare) {
			message := fmt.Sprintf("IFERROR hides %s, and the cell shows %q", v, c.value(at).String())
			c.fallbacks = append(c.fallbacks, Fault{Code: HiddenError, Area: at.Area(), Message: message})
		}
	}
}

// mostRare is the most cells of a line that may fall back before that is taken for the design.
const mostRare = 3

// cellsWith returns the first few cells of an area that have a value: one more than are rare.
func (c *checker) cellsWith(area model.Area, wanted grid.Cell) (found []model.Place) {
	for i := 0; i < area.Size() && len(found) <= mostRare; i++ {
		if at := down.from(across.from(firstOf(area), i%area.Cols()), i/area.Cols()); c.cell(at) == wanted {
			found = append(found, at)
		}
	}
	return found
}

// isUnforeseen reports a broken formula, an error that began in another cell, or else a rare failure on data that is all there.
func (c *checker) isUnforeseen(code grid.Code, tried *formula.Node, line *core.Line, at model.Place, isRare bool) bool {
	inherits, lacksData := false, false
	for _, n := range pattern.Terms(tried) {
		if n.Kind == formula.Call && slices.Contains([]string{"INDIRECT", "OFFSET", "SEARCH", "FIND", "NA"}, n.Text) {
			return false
		}
		if area, ok := c.resolve(n, line, at); ok && area.Size() == 1 {
			operand := c.cell(firstOf(area))
			inherits = inherits || operand == grid.Error(code)
			lacksData = lacksData || operand == grid.Blank || operand == grid.EmptyText
		}
	}
	switch code {
	case grid.CodeRef, grid.CodeName:
		return true
	case grid.CodeNA:
		return isRare && !lacksData
	case grid.CodeValue: // a first copy reads the heading in place of the period before
		return inherits || isRare && !lacksData && at != firstOf(line.Area)
	}
	return inherits
}
