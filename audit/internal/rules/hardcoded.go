package rules

import (
	"fmt"
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// findHardcoded reports the numbers that were typed where a run of copies would have had a formula. Any such is next to the end of a line.
func (c *checker) findHardcoded() {
	var suspects []model.Place
	seen := map[model.Place]bool{}
	for i := range c.Lines {
		c.meter.Check()
		area := c.Lines[i].Area
		for _, a := range axes {
			for _, at := range [...]model.Place{a.from(firstOf(area), -1), a.from(lastOf(area), 1)} {
				if c.isTyped(at) && !seen[at] {
					seen[at], suspects = true, budget.Append(&c.meter, suspects, at)
					c.checkStretch(at, across)
					c.checkStretch(at, down)
				}
			}
		}
	}
	for _, at := range suspects { // those in a stretch are flagged by now
		c.meter.Check()
		c.checkTyped(at)
	}
}

func (c *checker) checkTyped(at model.Place) {
	for _, b := range c.breaches(at) {
		if copied, root, ok := c.copiedAt(b); ok && !c.isStep(b, root) && c.isOverwritten(b, copied) {
			b, expected := c.expected(b, nil)
			message := fmt.Sprintf("is a typed number, where its %s has copies of a formula, as in %s", b.axis, b.where())
			if expected == nil {
				message += "; it may need a formula of its own"
			}
			copies := c.patterns.At(b.nearest())
			c.report(Fault{Code: Hardcoded, Area: at.Area(), Message: message, Formula: expected, likely: copied, copies: copies})
			return
		}
	}
}

// checkStretch reports several numbers from a cell on, amid a run that has more copies than that, as a paste of values leaves them.
func (c *checker) checkStretch(first model.Place, a axis) {
	if !c.isFormula(a.from(first, -1)) || !c.isTyped(a.from(first, 1)) {
		return
	}
	length := c.pastTyped(first, a)
	last := a.from(first, length-1)
	before, m := c.run(first, a, -1)
	after, n := c.run(last, a, 1)
	if before != after || m+n <= length {
		return
	}
	b := breach{first, a, 0, m + n}
	breaksToo := func(side int) bool { p := c.beside(b, side); return c.isTyped(p.at) && c.isFormula(p.nearest()) }
	copied, root, ok := c.copiedAt(b)
	if !ok || slices.ContainsFunc(sides[:], breaksToo) && !b.isLong() || c.isInTypedRun(b) || !c.fits(b, copied, nil) {
		return
	}
	// A series that only counts or carries forward may well be typed for a while.
	if slices.Equal(c.areasOf(root, first.Sheet), []model.Area{b.nearest().Area()}) {
		return
	}
	const format = "are typed numbers, where their %s has copies of a formula, as in %s and %s"
	message := fmt.Sprintf(format, a, b.nearest().Pos, a.from(last, 1).Pos)
	f := Fault{Code: Hardcoded, Area: between(first, last), Message: message, Formula: copied, likely: copied, copies: before}
	for i := range length {
		if !c.isBorneOut(breach{a.from(first, i), a, 0, b.copies}, b.nearest(), nil) {
			f.Formula = nil
		}
	}
	c.report(f)
	for i := range length {
		c.flagged[a.from(first, i)] = true
	}
}

// pastTyped returns the steps from a cell to the next that has no typed number, or to the end of sight.
func (c *checker) pastTyped(at model.Place, a axis) (steps int) {
	for steps = 1; steps < 2*sight && c.isTyped(a.from(at, steps)); {
		steps++
	}
	return steps
}

// isLong reports a run with so many copies that typed numbers are out of place in it, even if the next run has some too.
func (b breach) isLong() bool {
	const fewest = 8
	return b.copies >= fewest
}

// isStep reports a new figure in a row that only carries the last one forward, as a salary is until a rise.
func (c *checker) isStep(b breach, copied *formula.Node) bool {
	before, after, number := across.from(b.at, -1), across.from(b.at, 1), c.patterns.At(b.nearest())
	area, isLink := c.areaOf(pattern.Bare(copied), b.at.Sheet)
	isCarried := c.patterns.At(before) == number || c.patterns.At(after) == number
	return isLink && area == before.Area() && isCarried && c.cell(before) != c.cell(b.at)
}

// isOverwritten tells a number that has replaced a formula from an opening balance, a heading, or the last year of history.
func (c *checker) isOverwritten(b breach, copied *model.Formula) bool {
	goOn, breakToo := c.neighbours(b)
	if c.isInTypedRun(b) {
		return false
	}
	if b.side == 0 {
		alternates := c.isTyped(b.axis.from(b.at, -2)) && c.isTyped(b.axis.from(b.at, 2))
		return (breakToo == 0 || b.isLong() && c.fits(b, copied, nil)) && (b.copies > 2 || !alternates && c.formattedAlike(b.at, b.nearest()))
	}
	if breakToo > goOn || c.isAmongHeadings(b) || c.isInserted(b, copied) || !c.fits(b, copied, nil) {
		return false
	}
	beyond, isPasted := b.beyond(), c.cell(b.at).Float() != 0 && c.gives(copied, b.at)
	switch {
	case c.isTyped(beyond) && !isPasted && holds(c.readsAt(b.nearest()), b.at) && !c.startsBeside(b): // a forecast grows from it
		return false
	case c.isTyped(beyond):
		return breakToo == 0 && (goOn > 0 || isPasted) && !c.gives(copied, beyond)
	case c.isFormula(beyond) && holds(c.readsAt(b.nearest()), b.at) && goOn == 0: // it starts the run that reads it
		return false
	case b.side > 0 && c.cell(b.at) == grid.Number(0) && c.gives(copied, b.at): // it opens at zero
		return false
	case isPasted:
		return true
	case b.copies == 2 && goOn == 0 && c.isFormula(b.axis.from(b.at, 3*b.side)): // the line has no one formula
		return false
	}
	return c.formattedAlike(b.at, b.nearest()) && c.isYear(b.at) == c.isYear(b.nearest())
}

// isInTypedRun reports whether a number belongs more to the typed numbers that cross a run of copies than to the run.
func (c *checker) isInTypedRun(b breach) bool {
	const shortRun = 4
	before, after := b.axis.other().from(b.at, -1), b.axis.other().from(b.at, 1)
	repeats := func(side int) bool { p := c.beside(b, side).at; return c.isTyped(p) && c.cell(p) == c.cell(b.at) }
	return b.copies <= shortRun && c.isTyped(before) && c.isTyped(after) || b.side != 0 && slices.ContainsFunc(sides[:], repeats)
}

// startsBeside reports whether a neighbouring run of copies begins level with a breach, so that the forecast should too.
func (c *checker) startsBeside(b breach) bool {
	return slices.ContainsFunc(sides[:], func(side int) bool {
		beside := c.beside(b, side)
		own := c.patterns.At(beside.at)
		return own > pattern.Opaque && own == c.patterns.At(beside.nearest()) && own != c.patterns.At(beside.beyond())
	})
}

// isAmongHeadings reports whether a number tops a column of copies, level with a text that tops another, and not under headings.
func (c *checker) isAmongHeadings(b breach) bool {
	return b.axis == down && b.side > 0 && slices.ContainsFunc(sides[:], func(side int) bool {
		beside := across.from(b.at, side)
		_, copies := c.run(beside, down, 1)
		isHeaded := c.cell(b.beyond()).IsText() && c.cell(down.from(beside, -1)).IsText()
		return c.cell(beside).IsText() && !c.isFormula(beside) && copies > 1 && !isHeaded
	})
}

// isInserted reports whether the formula that the copies would have here is, to the letter, in the next cell. The line was then
// added to a list that mirrors another, and has no source there.
func (c *checker) isInserted(b breach, copied *model.Formula) bool {
	if !c.isFormula(b.beyond()) {
		return false
	}
	would := copied.TextAt(b.at.Pos)
	return c.LineAt(b.beyond()).Formula.TextAt(b.beyond().Pos) == would && would != copied.TextAt(b.nearest().Pos)
}
