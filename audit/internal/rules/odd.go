package rules

import (
	"fmt"
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/model"
)

// findOddFormulas reports the formulas that are unlike their neighbours, where those are copies of each other.
func (c *checker) findOddFormulas() {
	for i := range c.Lines {
		c.meter.Check()
		line := &c.Lines[i]
		if line.Formulas() < line.Size() { // an array
			continue
		}
		// A stray copy may have joined a line at either end.
		for _, at := range slices.Compact([]model.Place{firstOf(line.Area), lastOf(line.Area)}) {
			if c.patterns.At(at) == pattern.Opaque {
				continue
			}
			for _, b := range c.breaches(at) {
				if c.isStray(b) && !c.isHabit(b) && c.checkOddFormula(b, line.Formula) {
					break
				}
			}
		}
	}
}

// isStray reports whether no copy adjoins a formula, but for those of a run that goes alongside the one that it interrupts.
// It may have been filled from there.
func (c *checker) isStray(b breach) bool {
	for _, side := range sides {
		beside := b.axis.other().from(b.at, side)
		if c.patterns.At(beside) == c.patterns.At(b.at) && (b.side != 0 || !c.isInRun(beside, b.axis)) {
			return false
		}
	}
	return !c.isInRun(b.at, b.axis)
}

// isInRun reports whether a formula has a copy next to it along an axis.
func (c *checker) isInRun(at model.Place, a axis) bool {
	own := c.patterns.At(at)
	return c.patterns.At(a.from(at, 1)) == own || c.patterns.At(a.from(at, -1)) == own
}

// isInBlock reports whether a formula is one of three copies or more along an axis. Two may adjoin by chance.
func (c *checker) isInBlock(at model.Place, a axis) bool {
	const fewest = 3
	copies := 1
	for _, side := range sides {
		if number, n := c.run(at, a, side); number == c.patterns.At(at) {
			copies += n
		}
	}
	return copies >= fewest
}

// A tweak is a formula's last step, if that is by a number, as in …*10.
type tweak struct {
	op formula.Op
	by float64
}

func (c *checker) noteTweak(number pattern.Number, root *formula.Node) {
	if root = pattern.Bare(root); root.Kind == formula.Binary && root.Args[1].Kind == formula.Number {
		c.tweaks[number] = tweak{root.Op, root.Args[1].Number}
	}
}

// isHabit reports whether a formula or its tweak recurs, as a second form does that some lines need: once nearby, or twice further off.
// A block of copies on one side does not excuse it amid another run, for it may have been pasted from there.
func (c *checker) isHabit(b breach) bool {
	own := c.patterns.At(b.at)
	tweak, isTweaked := c.tweaks[own]
	isTweaked = isTweaked && tweak != c.tweaks[c.patterns.At(b.nearest())]
	copies := func(a axis, reach int) (count int) {
		for i := -reach; i <= reach; i++ {
			at := a.from(b.at, i)
			isLike := c.patterns.At(at) == own || isTweaked && a == b.axis && c.tweaks[c.patterns.At(at)] == tweak
			if i != 0 && isLike && (b.side != 0 || !c.isInBlock(at, b.axis)) {
				count++
			}
		}
		return count
	}
	return copies(b.axis, sight) > 0 || copies(b.axis, farSight) > 1 || copies(across, farSight) > 1 || c.recursAt(b, -1) && c.recursAt(b, 1)
}

// recursAt reports whether a formula has a copy in sight on one side, in the line that it breaks.
func (c *checker) recursAt(b breach, side int) bool {
	for i := 1; i <= sight; i++ {
		if c.patterns.At(b.axis.from(b.at, side*i)) == c.patterns.At(b.at) {
			return true
		}
	}
	return false
}

func (c *checker) checkOddFormula(b breach, own *model.Formula) (reported bool) {
	copied, expected, ok := c.copiedAt(b)
	found := parse(own, b.at)
	if !ok || found == nil {
		return false
	}
	d := pattern.Compare(found, expected, c.Book.Sheets[b.at.Sheet].Name)
	goOn, breakToo := c.neighbours(b)
	switch {
	case breakToo > 0 && breakToo >= goOn && !b.isRepointed(d):
		return false
	case b.side != 0 && !readsCells(found) && c.isTyped(b.beyond()): // =120+35 is one more typed figure
		return false
	case goOn == 0 && b.side != 0 && (b.isPicked(d, found) || c.isInTotals(b.at, b.nearest(), b.axis)):
		return false
	case c.followsData(b, d), c.averagesRates(b, d):
		return false
	case !c.isNear(b, d, found), c.sumsCopies(b, found) && !c.sumsCopies(b, expected):
		return false
	case (b.side != 0 || !d.OnlyReferences()) && !c.fits(b, copied, found):
		return false
	case c.isRestated(d, b, found, expected) && c.gives(copied, b.at):
		return false
	case c.variants(b, d, expected) > b.tolerance(goOn), c.breaks(copied, b.at):
		return false
	}
	c.reportOddFormula(b, found)
	return true
}

func (c *checker) reportOddFormula(b breach, found *formula.Node) {
	b, repair := c.expected(b, found)
	copied, expected, _ := c.copiedAt(b)
	f := Fault{Code: InconsistentFormula, Area: b.at.Area(), Formula: repair, likely: copied, copies: c.patterns.At(b.nearest())}
	if c.totalsLine(found, b.at, b.axis) && !c.totalsLine(expected, b.at, b.axis) { // its range may tell more
		f.Message = fmt.Sprintf("is a total among copies of a formula, as in %s, but adds neither of those", b.where())
		c.fallbacks = append(c.fallbacks, f)
		return
	}
	d := pattern.Compare(found, expected, c.Book.Sheets[b.at.Sheet].Name)
	if f.Message = fmt.Sprintf("breaks the pattern of its %s, as in %s%s", b.axis, b.where(), explain(d)); c.isCutShort(d, b.at) {
		f.Code = ShortRange
	}
	c.report(f)
}

// variants counts the other patterns in the same stretch of formulas that differ from the copies as d does: in the same term,
// or, at the end of a run, by as many more terms. What varies so is a choice that is made cell by cell.
func (c *checker) variants(b breach, d pattern.Difference, expected *formula.Node) (count int) {
	if d.Likeness != pattern.Altered && (d.Likeness != pattern.Longer || b.side == 0) {
		return 0
	}
	copied := c.LineAt(b.nearest()).Formula
	seen := []pattern.Number{pattern.Opaque, c.patterns.At(b.at), c.patterns.At(b.nearest())}
	for _, side := range sides {
		for i := 1; i <= sight && c.isFormula(b.axis.from(b.at, side*i)); i++ {
			at := b.axis.from(b.at, side*i)
			if slices.Contains(seen, c.patterns.At(at)) {
				continue
			}
			seen = append(seen, c.patterns.At(at))
			if is, would := parse(c.LineAt(at).Formula, at), parse(copied, at); is != nil && would != nil {
				switch other := pattern.Compare(is, would, c.Book.Sheets[at.Sheet].Name); {
				case other.Likeness != d.Likeness, len(other.Expected) > len(d.Expected):
				case d.Likeness == pattern.Longer && len(other.Found) == len(d.Found),
					d.Likeness == pattern.Altered && firstChange(other, would) == firstChange(d, expected):
					count++
				}
			}
		}
	}
	return count
}

// firstChange returns the index of the first term that a difference has altered.
func firstChange(d pattern.Difference, expected *formula.Node) int {
	return slices.Index(pattern.Terms(expected), d.Expected[0])
}

// sumsCopies reports whether a formula has a range of the copies on one side of it, as the total of a row of totals does.
func (c *checker) sumsCopies(b breach, root *formula.Node) bool {
	return slices.ContainsFunc(c.areasOf(root, b.at.Sheet), func(area model.Area) bool {
		return area.Sheet == b.at.Sheet && b.axis.extent(area.Rect) > 1 && !area.Contains(b.at.Pos) &&
			(area.Contains(b.nearest().Pos) || area.Contains(b.second().Pos))
	})
}

// readsCopies reports whether a formula reads its neighbours in the run, as a subtotal does.
func (c *checker) readsCopies(b breach, root *formula.Node) bool {
	return slices.ContainsFunc(pattern.Terms(root), func(n *formula.Node) bool {
		area, ok := c.areaOf(n, b.at.Sheet)
		return ok && area.Sheet == b.at.Sheet && area.Overlaps(between(b.axis.from(b.at, -1), b.axis.from(b.at, 1)).Rect)
	})
}

// isCutShort reports whether all that differs is a range of a total, which lies inside the one that was expected.
func (c *checker) isCutShort(d pattern.Difference, at model.Place) bool {
	found, expected, ok := c.changedArea(d, at.Sheet)
	return ok && expected.Covers(found.Rect)
}

// explain continues a message with what differs, if that is simple.
func explain(d pattern.Difference) string {
	switch {
	case d.Likeness == pattern.Anchored:
		return ": only its $ signs differ"
	case d.Likeness == pattern.Altered && len(d.Found) == 1:
		return fmt.Sprintf(": it has %s in place of %s", spell(d.Found[0]), spell(d.Expected[0]))
	case d.Likeness == pattern.Longer:
		return ": it has more terms"
	case d.Likeness == pattern.Shorter:
		return ": it has fewer terms"
	}
	return ""
}

// spell returns a term without its operands.
func spell(n *formula.Node) string {
	switch n.Kind {
	case formula.Unary, formula.Binary:
		return n.Op.String()
	case formula.Call:
		return n.Text
	case formula.Missing:
		return "nothing"
	}
	return n.String()
}
