package rules

import (
	"fmt"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// searches has the functions that take their second argument as sorted, unless another says otherwise.
var searches = map[string]struct {
	mode  int    // the index of that other, or 0
	exact string // what it is for an exact match
	axis  axis   // along which the keys lie, if not the longer
}{"VLOOKUP": {3, "FALSE", down}, "HLOOKUP": {3, "FALSE", across}, "MATCH": {mode: 2, exact: "0"}, "LOOKUP": {}}

// checkLookup reports an approximate lookup in keys that are out of order.
func (c *checker) checkLookup(line *core.Line, call *formula.Node) {
	search, ok := searches[call.Text]
	if !ok || len(call.Args) < max(2, search.mode) || seeksLast(call.Args[0]) {
		return
	}
	order, from, to := 1, call.End-len(")"), call.End-len(")")
	if search.mode > 0 && search.mode < len(call.Args) {
		mode := call.Args[search.mode]
		if order, from, to = orderOf(mode), call.Args[search.mode-1].End, mode.End; call.Text != "MATCH" {
			order *= order
		}
	}
	keys, ok := c.resolve(pattern.Bare(call.Args[1]), line, firstOf(line.Area))
	if !ok || order == 0 {
		return
	}
	a := search.axis
	if a == (axis{}) {
		if a = down; keys.Cols() > keys.Rows() {
			a = across
		}
	}
	keys = between(firstOf(keys), a.from(firstOf(keys), a.extent(keys.Rect)-1))
	at, found := c.disorder(keys, order)
	if !found {
		return
	}
	f := Fault{Code: UnsortedLookup, Area: line.Area}
	f.Message = fmt.Sprintf("%s takes %s as sorted, but %s is out of order", call.Text, c.name(keys, line.Sheet), at)
	if search.mode > 0 {
		exact := *line.Formula
		exact.Text = exact.Text[:from] + "," + search.exact + exact.Text[to:]
		if !c.breaks(&exact, firstOf(line.Area)) { // as it does if the keys are bands
			f.Formula = &exact
		}
	}
	c.fallbacks = append(c.fallbacks, f)
}

// seeksLast recognizes a key such as 9.9E+307, "zzz" or MAX(x)+1, by which formulas find the last entry, in whatever order.
func seeksLast(key *formula.Node) bool {
	key = pattern.Bare(key)
	if key.Kind == formula.Binary && key.Op == formula.OpAdd {
		return key.Args[0].Kind == formula.Call && key.Args[0].Text == "MAX" && key.Args[1].Number > 0
	}
	return key.Kind == formula.Number && key.Number >= 1e9 || key.Kind == formula.Binary && key.Op == formula.OpPow ||
		key.Kind == formula.Call && key.Text == "REPT" || key.Kind == formula.String && value.CompareText(key.Text, "zz") >= 0
}

// orderOf returns the sign of a constant, and 0 for anything else.
func orderOf(mode *formula.Node) int {
	switch mode = pattern.Bare(mode); {
	case mode.Kind == formula.Unary && mode.Op == formula.OpNeg:
		return -orderOf(mode.Args[0])
	case mode.Number > 0:
		return 1
	}
	return 0
}

// disorder returns the first key that is out of order with the one of its kind before it. A first text may be a heading.
// It looks at each range once, and at a bounded number of keys, for ranges may slide.
func (c *checker) disorder(keys model.Area, order int) (at grid.Pos, found bool) {
	if c.searched[keys] {
		return at, false
	}
	c.searched[keys] = true
	previous, first := map[value.Kind]value.Value{}, true
	for pos, cell := range c.Book.Sheets[keys.Sheet].Cells.Filled(keys.Rect) {
		if c.keysRead++; c.keysRead > mostKeys {
			break
		}
		key := value.FromCell(cell, c.Book.Strings)
		if before, ok := previous[key.Kind()]; ok && !key.IsError() && order*value.Compare(before, key) > 0 {
			return pos, true
		}
		if cell != grid.EmptyText && (!first || !key.IsText()) {
			previous[key.Kind()] = key
		}
		first = false
	}
	return at, false
}

const mostKeys = 4 * grid.MaxRows
