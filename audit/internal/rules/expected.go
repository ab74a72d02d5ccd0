package rules

import (
	"regexp"
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// This file says when a repair is offered. A wrong one is worse than none, so the workbook must bear it out, in one of three ways:
// it gives the number that was typed, it is a plain copy, or it only lengthens a range over a plain list.

// expected returns the copies that are borne out at the cell of a breach, which has a number or else the formula own.
// If there are none, or two kinds, it returns that breach and no formula.
func (c *checker) expected(b breach, own *formula.Node) (breach, *model.Formula) {
	var passed []breach
	for _, k := range c.breaches(b.at) {
		_, root, ok := c.copiedAt(k)
		isOther := ok && !holds(c.areasOf(root, k.at.Sheet), k.at) && c.patterns.At(k.nearest()) != c.patterns.At(k.at)
		if isOther && c.isBorneOut(k, k.nearest(), own) {
			passed = append(passed, k)
		}
	}
	differs := func(k breach) bool { return c.patterns.At(k.nearest()) != c.patterns.At(passed[0].nearest()) }
	if passed == nil || slices.ContainsFunc(passed, differs) {
		return b, nil
	}
	return passed[0], c.LineAt(passed[0].nearest()).Formula
}

// distrustReported takes back each repair that would copy a formula which is itself reported, anywhere.
// A total that differs from short copies by having just what they lack is no fault at all.
func (c *checker) distrustReported() {
	reported, lengthened := map[pattern.Number]bool{}, map[pattern.Number]pattern.Number{}
	for _, f := range c.faults {
		at := firstOf(f.Area)
		if reported[c.patterns.At(at)] = true; f.Code == ShortRange && f.likely != nil {
			if root := parse(f.likely, at); root != nil {
				lengthened[c.patterns.At(at)] = pattern.Of(root, c.Book.Sheets[at.Sheet].Name, at.Pos)
			}
		}
	}
	c.faults = slices.DeleteFunc(c.faults, func(f Fault) bool {
		return f.Code == InconsistentFormula && lengthened[f.copies] == c.patterns.At(firstOf(f.Area))
	})
	for i, f := range c.faults {
		if f.copies != pattern.None && reported[f.copies] {
			c.faults[i].Formula = nil
		}
	}
}

// isBorneOut reports whether the cell of a breach should have a copy of the formula in from. A typed number bears out the one
// neighbour that gives it from sound cells, and no other.
func (c *checker) isBorneOut(b breach, from model.Place, own *formula.Node) bool {
	reproduces := func(p model.Place) bool { // too many formulas give zero for that to count
		return own == nil && c.cell(b.at).Float() != 0 && c.patterns.At(p) > pattern.Opaque && c.gives(c.LineAt(p).Formula, b.at)
	}
	for _, side := range sides {
		if p := b.axis.other().from(b.at, side); c.patterns.At(p) != c.patterns.At(from) && !c.isInRun(p, b.axis) && reproduces(p) {
			return false
		}
	}
	isSuspect := func(read model.Area) bool { return c.isFormula(firstOf(read)) && c.flagged[firstOf(read)] }
	root := parse(c.LineAt(from).Formula, b.at)
	return root != nil && reproduces(from) && !slices.ContainsFunc(c.areasOf(root, b.at.Sheet), isSuspect) || c.isPlainCopy(b, from, own)
}

// isPlainCopy reports whether nothing sets the cell of a breach apart from the copies, one of which is in from.
func (c *checker) isPlainCopy(b breach, from model.Place, own *formula.Node) bool {
	const fewest = 3 // of two copies, one may be the slip
	copied := c.LineAt(from).Formula
	if b.copies < fewest || !c.fitsFrom(from, b.at, copied, own) || c.isHeadedApart(b.at, from, b.axis) || c.hasRival(b, from, own) {
		return false
	}
	root, before := parse(copied, b.at), b.axis.from(b.at, -1)
	isRunning := holds(c.areasOf(root, b.at.Sheet), before)
	// Which total suits a line depends on its items. They vouch for their neighbours' total if they are copies of those items.
	item := b.axis.other().from(b.at, -1)
	isSettled := !c.totalsLine(root, b.at, b.axis.other()) || c.isFormula(item) && c.isInRun(item, b.axis)
	if own == nil {
		// A first or last period may have had a formula of its own. A subtotal has a reader that its items lack.
		return b.side == 0 && isSettled && (isRunning || c.countReaders(b.at) <= c.countReaders(before))
	}
	d := pattern.Compare(own, root, c.Book.Sheets[b.at.Sheet].Name)
	isCall := func(n *formula.Node) bool { return n.Kind == formula.Call }
	switch {
	case c.dropsItem(b.at, own, root):
		return false
	case !c.isOneSlip(b, d), d.Likeness == pattern.Shorter && isRunning: // a running sum may start again
		return false
	case !isSettled && slices.ContainsFunc(slices.Concat(d.Found, d.Expected), isCall):
		return false
	}
	return (!c.totalsLine(own, b.at, b.axis) || c.totalsLine(root, b.at, b.axis)) && !c.readsPastEnd(b, root, own)
}

// dropsItem reports whether a cell's own formula takes more than the copies do: more cells in one of their ranges,
// or one more number next to a range or a term of theirs. It may be the only total that was brought up to date.
func (c *checker) dropsItem(at model.Place, own, copied *formula.Node) bool {
	has, would := c.areasOf(own, at.Sheet), c.areasOf(copied, at.Sheet)
	isDropped := func(p model.Place) bool { return p != at && c.cell(p).IsNumber() && holds(has, p) && !holds(would, p) }
	for i, area := range would {
		isLonger := func(other model.Area) bool {
			cells := c.Book.Sheets[area.Sheet].Cells
			isShared := countOf(would, other) >= countOf(has, other) // the copy has it too, elsewhere
			return other.Sheet == area.Sheet && other.Covers(area.Rect) && !isShared && !holds([]model.Area{other}, at) &&
				slices.ContainsFunc(other.Minus(area.Rect), func(more grid.Rect) bool { return !cells.Used(more).Empty() })
		}
		if area.Size() > 1 && slices.ContainsFunc(has, isLonger) {
			return true
		}
		for _, a := range axes {
			isList := a.extent(area.Rect) > 1 || len(has) > len(would) || slices.Contains(would[:i], area)
			if isList && (isDropped(a.from(firstOf(area), -1)) || isDropped(a.from(lastOf(area), 1))) {
				return true
			}
		}
	}
	return false
}

func countOf(areas []model.Area, area model.Area) int {
	return len(areas) - len(slices.DeleteFunc(slices.Clone(areas), func(other model.Area) bool { return other == area }))
}

// isOneSlip reports a difference of one term, with its operator. Amid a run, several references may have slipped together.
// At its end, a formula may well be simpler, or have a rate of its own.
func (c *checker) isOneSlip(b breach, d pattern.Difference) bool {
	switch d.Likeness {
	case pattern.Unrelated:
		return false
	case pattern.Altered:
		if b.side == 0 {
			return len(d.Found) == 1 || d.OnlyReferences()
		}
		return len(d.Found) == 1 && d.Found[0].Kind != formula.Number
	case pattern.Longer:
		return len(d.Found) <= 2
	case pattern.Shorter:
		return len(d.Expected) <= 2 && b.side == 0 && c.isInRun(b.nearest(), b.axis) && c.isInRun(b.second(), b.axis)
	}
	return true
}

var (
	saysSummary = regexp.MustCompile(`(?i)\b(q[1-4]|h[12]|quarter|year|ytd|all|overall|balance|opening|budget|target|prior|paid|of which)\b`)
	saysPeriod  = regexp.MustCompile(`(?i)^(q[1-4]|(jan|febr?)(uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|` +
		`sept?|oct(ober)?|nov|dec|(sept|nov|dec)ember)(\b|\d)`)
)

// isHeadedApart reports whether a cell's heading calls it a total, a ratio, a month or the like, and a copy's does not.
func (c *checker) isHeadedApart(at, copied model.Place, a axis) bool {
	own, other := c.heading(at, a), c.heading(copied, a)
	return slices.ContainsFunc([]*regexp.Regexp{saysTotal, saysRate, saysSummary, saysPeriod}, func(says *regexp.Regexp) bool {
		return says.MatchString(own) && !says.MatchString(other)
	})
}

// hasRival looks along the line that crosses a breach, for a formula that is in no run alongside. The cell may belong with
// that formula, if it is a total, or is next to the cell. Against a formula of the cell's own, a rival must be like it, and
// be a total or have copies.
func (c *checker) hasRival(b breach, from model.Place, own *formula.Node) bool {
	for i := -sight; i <= sight; i++ {
		at := b.axis.other().from(b.at, i)
		number := c.patterns.At(at)
		if i == 0 || number <= pattern.Opaque || number == c.patterns.At(from) || c.isInRun(at, b.axis) {
			continue
		}
		rival := parse(c.LineAt(at).Formula, b.at)
		switch {
		case rival == nil:
		case own != nil && pattern.Compare(own, rival, c.Book.Sheets[at.Sheet].Name).Likeness == pattern.Unrelated:
		case c.totalsLine(rival, b.at, b.axis):
			return true
		case at != c.beside(b, -1).at && at != c.beside(b, 1).at:
		case own == nil, c.isInRun(at, b.axis.other()), number == c.patterns.At(b.axis.other().from(b.at, -i)):
			return true
		}
	}
	return false
}

// totalsLine reports whether a formula in a cell has a range along that cell's own row or column, or only adds cells of it.
func (c *checker) totalsLine(root *formula.Node, at model.Place, a axis) bool {
	if root == nil {
		return false
	}
	terms, added := pattern.Terms(root), 0
	for _, n := range terms {
		area, ok := c.areaOf(n, at.Sheet)
		switch ok = ok && inLine(at, area, a); {
		case ok && a.extent(area.Rect) > 1:
			return true
		case ok, n.Kind == formula.Binary && n.Op == formula.OpAdd, n.Kind == formula.Call && n.Text == "SUM":
			added++
		}
	}
	return len(terms) > 2 && added == len(terms)
}

// readsPastEnd reports whether a copy at the end of its run would read beyond that end, where the cell's own formula does not.
// What lies there may be a subtotal, which the first period after it must skip.
func (c *checker) readsPastEnd(b breach, copied, own *formula.Node) bool {
	has, shared := c.areasOf(own, b.at.Sheet), c.readsAt(b.nearest())
	return b.side != 0 && slices.ContainsFunc(c.areasOf(copied, b.at.Sheet), func(area model.Area) bool {
		return inLine(b.beyond(), area, b.axis.other()) && !slices.Contains(has, area) && !slices.Contains(shared, area)
	})
}

// isPlainList reports whether a total's range, once it is lengthened, is a whole list of like items that runs up to the total.
func (c *checker) isPlainList(t total, a axis) bool {
	at, first, last := firstOf(t.line.Area), firstOf(t.Area), lastOf(t.Area)
	goesOn := func(end model.Place) bool {
		isHeading := c.isTyped(end) && c.isYear(end) && !c.cell(a.from(end, -1)).IsNumber()
		return end != at && (c.cell(end).IsNumber() || c.cell(end).IsError()) && !isHeading
	}
	switch {
	case !c.leadsTo(at, last, a, 1) && !c.leadsTo(at, first, a, -1), holds([]model.Area{t.Area}, at):
		return false
	case goesOn(a.from(first, -1)), goesOn(a.from(last, 1)), c.isContested(t, a):
		return false
	case !c.cell(first).IsNumber(), c.isYear(first) != c.isYear(last), !c.formattedAlike(first, last): // it begins at a heading
		return false
	case c.isHeadedApart(first, last, a), c.isHeadedApart(last, first, a):
		return false
	}
	for pos := range c.Book.Sheets[t.Sheet].Cells.Filled(t.Rect) {
		if c.meter.Check(); c.patterns.At(model.Place{Sheet: t.Sheet, Pos: pos}) != c.patterns.At(last) {
			return false
		}
	}
	return true
}

// hasTypedCount reports a formula such as SUM(B2:B7)/6, in which more than the range would have to change.
func (t total) hasTypedCount(a axis) bool {
	root := parse(t.line.Formula, firstOf(t.line.Area))
	return root == nil || slices.ContainsFunc(pattern.Terms(root), func(n *formula.Node) bool {
		return n.Kind == formula.Binary && pattern.Bare(n.Args[1]).Number == float64(a.extent(t.Rect))
	})
}

// isContested reports whether another total takes a shorter stretch of a total's range, as a quarter does of a year,
// or takes the total itself for one more item.
func (c *checker) isContested(t total, a axis) bool {
	return slices.ContainsFunc(c.totalsNear(t.Area), func(u total) bool {
		return u.line != t.line && a.extent(u.Rect) > 1 &&
			(a.extent(u.Rect) < a.extent(t.Rect) || holds(u.line.Reads, firstOf(t.line.Area)))
	})
}
