package rules

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/model"
)

// This file chooses the formula that a cell should have. A wrong repair is worse than none, so all that could be meant are weighed.

// A candidate is a formula that a cell may have been meant to have.
type candidate struct {
	formula *model.Formula
	number  pattern.Number
	// It is a copy of the cells that where names in a row or column, or else their total.
	axis    axis
	where   string
	isTotal bool
	support int
}

// The points of support. Besides these, a candidate has one for each doubling of its copies in sight.
const (
	forSurrounding = 1 // its copies are on both sides
	forSibling     = 2 // a line alongside goes on here as it would; taken off for one that does not
	forHeading     = 3 // the cell is headed as other subtotals are; taken off for a copy of the items, if it is called a total
	forFitting     = 5 // taken off if it would read other kinds of values than it does where it is
	forAgreeing    = 4 // it gives the number that was typed, or is one slip from the formula that was found
	// clearLead is how far the best must be ahead of the next, and of nothing.
	clearLead = 2
)

// expected returns the best candidate for the cell of a breach, which has a number or else the formula own.
// If none is clearly the best, it returns the breach's copies without their formula.
func (c *checker) expected(b breach, own *formula.Node) candidate {
	var all []candidate
	at := b.at
	for _, a := range axes {
		for _, side := range sides {
			all = c.appendCopy(all, at, own, a, side)
		}
		all = c.appendTotal(all, at, a)
	}
	all = slices.DeleteFunc(all, func(k candidate) bool { return k.number == c.patterns.At(at) })
	for i := range all {
		all[i].support += c.agreement(all[i].formula, at, own)
	}
	all = append(all, candidate{}) // nothing
	slices.SortStableFunc(all, func(j, k candidate) int { return cmp.Compare(k.support, j.support) })
	best := all[0]
	isClose := func(k candidate) bool { return k.number != best.number && k.support > best.support-clearLead }
	if best.formula == nil || slices.ContainsFunc(all, isClose) {
		return candidate{axis: b.axis, where: b.where()}
	}
	return best
}

// appendCopy adds the nearest formula on one side of a cell, past any typed numbers.
func (c *checker) appendCopy(all []candidate, at model.Place, own *formula.Node, a axis, side int) []candidate {
	steps, back := c.pastTyped(at, a, side), c.pastTyped(at, a, -side)
	from := a.from(at, steps)
	k := candidate{number: c.patterns.At(from), axis: a, where: from.String()}
	if k.number <= pattern.Opaque {
		return all
	}
	k.formula = c.LineAt(from).Formula
	if root := parse(k.formula, at); root == nil || !readsCells(root) || holds(c.areasOf(root, at.Sheet), at) {
		return all
	}
	second := steps + side
	if c.patterns.At(a.from(at, back)) == k.number {
		second, k.support = back, forSurrounding
	}
	if c.patterns.At(a.from(at, second)) == k.number {
		k.where += " and " + a.from(at, second).String()
	}
	var copies uint
	for i := -sight; i <= sight; i++ {
		if c.patterns.At(a.from(from, i)) == k.number {
			copies++
		}
	}
	if k.support += bits.Len(copies); copies == 1 && own != nil { // of two lone formulas, either may be the slip
		return all
	}
	for _, way := range sides {
		sibling := c.beside(breach{at: at, axis: a}, way).at
		switch is, copied := c.patterns.At(sibling), c.patterns.At(a.from(sibling, steps)); {
		case is <= pattern.Opaque || copied <= pattern.Opaque:
		case is == copied:
			k.support += forSibling
		case copied == c.patterns.At(a.from(sibling, second)):
			k.support -= forSibling
		}
	}
	if c.isInTotals(at, from, a) {
		k.support -= forHeading
	}
	if !c.fitsFrom(from, at, k.formula, own) {
		k.support -= forFitting
	}
	return append(all, k)
}

// pastTyped returns the steps from a cell to the first on one side that has no typed number, or to the end of sight.
func (c *checker) pastTyped(at model.Place, a axis, side int) (steps int) {
	for steps = side; steps*side < 2*sight && c.isTyped(a.from(at, steps)); {
		steps += side
	}
	return steps
}

// appendTotal adds a total of the copies before a cell, written as the like subtotals in its line are.
// Without those, it is a sum, and only if the cell is called a total.
func (c *checker) appendTotal(all []candidate, at model.Place, a axis) []candidate {
	first := a.from(at, c.pastTyped(at, a, -1))
	number := c.patterns.At(first)
	for number > pattern.Opaque && c.patterns.At(a.from(first, -1)) == number {
		c.meter.Check()
		first = a.from(first, -1)
	}
	if number <= pattern.Opaque || !c.isInRun(first, a) || c.isTyped(a.from(first, -1)) { // which may be an item, or a heading
		return all
	}
	items, isCalled := between(first, a.from(at, -1)).String(), c.isInTotals(at, a.from(at, -1), a)
	text, siblings, heading := "SUM("+items+")", 0, c.heading(at, a)
	if heading == c.heading(a.from(at, -1), a) { // it is one more item
		return all
	}
	for i := -farSight; i <= farSight; i++ {
		other := a.from(at, i)
		if i == 0 || c.patterns.At(a.from(other, -1)) != number || c.patterns.At(other) == number {
			continue
		}
		if like, ok := c.asTotalOf(items, other, a); ok && (isCalled || c.heading(other, a) == heading) {
			text, siblings = like, siblings+1
		}
	}
	root, err := formula.Parse(text)
	if err != nil || siblings == 0 && !isCalled {
		return all
	}
	k := candidate{formula: &model.Formula{Text: text, Origin: at.Pos, Entered: true}, axis: a, where: items, isTotal: true}
	k.number, k.support = pattern.Of(root, c.Book.Sheets[at.Sheet].Name, at.Pos), forSibling*min(siblings, len(sides))
	if siblings > 0 {
		k.support += forHeading
	}
	if i := slices.IndexFunc(all, func(j candidate) bool { return j.number == k.number }); i >= 0 { // the next line has one too
		k.support += max(0, all[i].support)
	}
	return append(all, k)
}

// asTotalOf returns the formula of a subtotal with another range. A subtotal reads only a range that ends just before it.
func (c *checker) asTotalOf(items string, at model.Place, a axis) (text string, ok bool) {
	reads := c.readsAt(at)
	if len(reads) != 1 || a.extent(reads[0].Rect) == 1 || lastOf(reads[0]) != a.from(at, -1) {
		return "", false
	}
	text = c.LineAt(at).Formula.At(at.Pos).Text
	if root, err := formula.Parse(text); err == nil {
		for _, n := range slices.Backward(pattern.Terms(root)) {
			if n.Kind == formula.Reference {
				text, ok = text[:n.Pos]+items+text[n.End:], true
			}
		}
	}
	return text, ok
}

// agreement is the support that a formula has from what is in a cell now.
func (c *checker) agreement(f *model.Formula, at model.Place, own *formula.Node) int {
	if own == nil {
		if c.cell(at).Float() != 0 && c.gives(f, at) {
			return forAgreeing
		}
		return 0
	}
	d := pattern.Compare(own, parse(f, at), c.Book.Sheets[at.Sheet].Name)
	switch terms := max(len(d.Found), len(d.Expected)); d.Likeness {
	case pattern.Unrelated:
		return 0
	case pattern.Anchored, pattern.Reordered:
		return forAgreeing
	case pattern.Altered:
		return forAgreeing / terms
	default: // an operand comes with its operator
		return forAgreeing / ((terms + 1) / 2)
	}
}
