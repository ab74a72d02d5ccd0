package rules

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/model"
)

// findShortRanges reports the totals whose data goes on past an end of their range.
func (c *checker) findShortRanges() {
	for _, t := range c.totals {
		if c.meter.Check(); !t.spelt || !c.cell(firstOf(t.line.Area)).IsNumber() || c.flagged[firstOf(t.line.Area)] {
			continue
		}
		for _, a := range axes {
			if c.runsAlong(t, a) {
				c.checkEnds(t, a)
			}
		}
	}
}

// runsAlong reports whether a total's range is a list along an axis, and not a window that slides or grows with its copies.
func (c *checker) runsAlong(t total, a axis) bool {
	at := firstOf(t.line.Area)
	if c.isInRun(at, a) && !slices.Contains(c.readsAt(a.from(at, 1)), t.Area) {
		return false
	}
	return a.extent(t.Rect) > 1 && a.extent(t.Rect) >= a.other().extent(t.Rect) || t.Size() == 1 && inLine(at, t.Area, a)
}

// inLine reports whether an area, drawn out along an axis, would take in a cell.
func inLine(at model.Place, area model.Area, a axis) bool {
	if a == down {
		return at.Sheet == area.Sheet && area.Left <= at.Col && at.Col < area.Right
	}
	return at.Sheet == area.Sheet && area.Top <= at.Row && at.Row < area.Bottom
}

// An overrun is the items that follow one end of a total's range.
type overrun struct {
	total
	axis axis
	side int
	// The range runs from start to edge, and the items from next to last.
	start, edge, next, last model.Place
	items                   int
}

func (c *checker) checkEnds(t total, a axis) {
	var left []string
	var more [len(sides)]int
	at, whole, isAddedApart := firstOf(t.line.Area), t, false
	for i, side := range slices.Backward(sides[:]) { // the head is judged with the foot mended
		if o, ok := c.leftOut(whole, a, side); ok {
			whole.Rect = whole.Union(o.last.Rect())
			left = slices.Insert(left, 0, c.name(between(o.next, a.other().from(o.last, a.other().extent(t.Rect)-1)), at.Sheet))
			more[i], isAddedApart = o.items, isAddedApart || holds(c.readsAt(at), o.last)
		}
	}
	if left == nil {
		return
	}
	f := Fault{Code: ShortRange, Area: t.line.Area, likely: c.stretched(t, a, more[0], more[1])}
	f.Message = fmt.Sprintf("its range %s leaves out %s", c.name(t.Area, at.Sheet), strings.Join(left, " and "))
	if inner, ok := c.subtotalIn(t, whole.Area, a); ok {
		f.Message = fmt.Sprintf("its range %s takes in the total in %s, and only some of its items", c.name(t.Area, at.Sheet), inner.Pos)
	} else if !isAddedApart && !t.hasTypedCount(a) && c.isPlainList(whole, a) {
		f.Formula = f.likely
	}
	c.report(f)
}

// subtotalIn returns another total within a total's range, that adds some of that range and some of the list beyond it.
func (c *checker) subtotalIn(t total, list model.Area, a axis) (at model.Place, ok bool) {
	for _, u := range c.totalsNear(t.Area) {
		at = firstOf(u.line.Area)
		isInside := u.line != t.line && at.Sheet == t.Sheet && t.Contains(at.Pos) && inLine(at, u.Area, a)
		if isInside && u.Overlaps(t.Rect) && !t.Covers(u.Rect) && list.Covers(u.Rect) {
			return at, true
		}
	}
	return at, false
}

// leftOut returns the items that a total should have had at one end of its range, if there are any.
func (c *checker) leftOut(t total, a axis, side int) (o overrun, ok bool) {
	at, length := firstOf(t.line.Area), a.extent(t.Rect)
	o = overrun{total: t, axis: a, side: side, start: firstOf(t.Area), edge: a.from(firstOf(t.Area), length-1)}
	if side < 0 {
		o.start, o.edge = o.edge, o.start
	}
	if o.next = a.from(o.edge, side); !c.couldGoOn(o) {
		return o, false
	}
	// A range that leaves out most of a list means to.
	for o.last, o.items = o.next, 1; c.isItem(a.from(o.last, side), o); o.last = a.from(o.last, side) {
		if o.items++; o.items >= min(length, mostLeftOut) {
			return o, false
		}
	}
	return o, c.isLeftOut(o) && !holds(c.readsAt(at), o.next) && !c.isCalledTotal(o.next, a) && !c.isSummedApart(o)
}

const (
	mostLeftOut = 10_000
	// totalGap is how many cells without numbers may lie between a list and its total.
	totalGap = 2
)

// couldGoOn is a quick first test. A total that stands apart from its range must have all the rest of a list of like items.
func (c *checker) couldGoOn(o overrun) bool {
	at := firstOf(o.line.Area)
	if !c.cell(o.next).IsNumber() {
		return false
	}
	if inLine(at, o.Area, o.axis) && (c.leadsTo(at, o.start, o.axis, -o.side) || o.isFoot()) {
		return c.isItem(o.next, o)
	}
	isList := o.axis.other().extent(o.Rect) == 1
	return isList && c.patterns.At(o.next) == c.patterns.At(o.edge) && c.isItem(o.next, o) && !c.isItem(o.axis.from(o.start, -o.side), o)
}

// isFoot reports whether a total stands beyond the overrun, and nearer to its range than the range is long.
func (o overrun) isFoot() bool {
	at := firstOf(o.line.Area)
	steps := o.side * (o.axis.Row*(at.Row-o.edge.Row) + o.axis.Col*(at.Col-o.edge.Col))
	return 0 < steps && steps <= o.axis.extent(o.Rect)+totalGap+1
}

// isLeftOut asks for more evidence the further a total stands from the items. With x for an item, its cases are:
//
//	[range] x total    between the two
//	x [range] total    at the far end
//	[range] x          the total is elsewhere
func (c *checker) isLeftOut(o overrun) bool {
	const longList = 4
	at := firstOf(o.line.Area)
	isUnread, isAlike := !c.IsRead(between(o.next, o.last)), c.patterns.At(o.next) == c.patterns.At(o.edge)
	use := c.readerOfBoth(o.next, at)
	switch {
	case use != pattern.None && use == c.readerOfBoth(o.edge, at): // it has a share of the total, as the items do
		return true
	case c.leadsTo(at, o.last, o.axis, o.side): // unless it is a budget, which is set against the total
		return use == pattern.None
	case !c.formattedAlike(o.next, o.edge):
		return false
	case c.leadsTo(at, o.start, o.axis, -o.side):
		return (isUnread || isAlike || o.items == 1) && !c.mayStandApart(o, o.side < 0 || o.axis == across)
	}
	return isAlike && (isUnread || o.axis.extent(o.Rect) >= longList*o.items && !c.isSampled(o)) && !c.mayStandApart(o, o.side < 0)
}

// mayStandApart reports a number that may be next to a list without being of it. At the head that is any that is unlike the items,
// for it may be a heading, a key or a budget; before the flows of NPV it is the outlay. Elsewhere it is one with a use of its
// own, as revenue has above the costs: a formula reads it and the total, or it has as many readers as an item that the total reads.
func (c *checker) mayStandApart(o overrun, atHead bool) bool {
	isCopy := c.isFormula(o.next) && c.patterns.At(o.next) == c.patterns.At(o.edge)
	if atHead && !isCopy && !c.isFirstItem(o) || o.function == "NPV" && o.side < 0 {
		return true
	}
	return c.readerOfBoth(o.next, firstOf(o.line.Area)) != pattern.None || c.countReaders(o.next) >= c.countReaders(o.edge)
}

var saysFirstPeriod, saysSecondPeriod = regexp.MustCompile(`(?i)^(jan|january|q1)\b`), regexp.MustCompile(`(?i)^(feb|february|q2)\b`)

// isFirstItem reports one number before a list that is like the items: it is January's, or is calculated in the same way
// from other cells, or is typed under the column's heading, unread, and within the span of their values.
func (c *checker) isFirstItem(o overrun) bool {
	if o.items > 1 || c.isFormula(o.next) != c.isFormula(o.edge) {
		return false
	}
	if saysFirstPeriod.MatchString(c.heading(o.next, o.axis)) && saysSecondPeriod.MatchString(c.heading(o.edge, o.axis)) {
		return true
	}
	if c.isFormula(o.next) {
		own, item := parse(c.LineAt(o.next).Formula, o.next), parse(c.LineAt(o.edge).Formula, o.next)
		return own != nil && item != nil && len(pattern.Terms(own)) > 1 &&
			pattern.Compare(own, item, c.Book.Sheets[o.Sheet].Name).Likeness == pattern.Altered
	}
	x, least, most := c.cell(o.next).Float(), math.Inf(1), math.Inf(-1)
	for i := range min(o.axis.extent(o.Rect), sight) {
		if item := c.cell(o.axis.from(o.edge, -o.side*i)); item.IsNumber() {
			least, most = min(least, item.Float()), max(most, item.Float())
		}
	}
	return o.axis == down && !c.isRead(o.next) && c.cell(down.from(o.next, -1)).IsText() && least <= x && x <= most
}

// readerOfBoth returns the pattern of a formula that reads both of two cells, if there is one.
func (c *checker) readerOfBoth(at, other model.Place) pattern.Number {
	ofOther := c.engine.Readers(c.ctx, other.Area())
	for _, area := range c.engine.Readers(c.ctx, at.Area()) {
		if c.meter.Check(); holds(ofOther, firstOf(area)) {
			return c.patterns.At(firstOf(area))
		}
	}
	return pattern.None
}

func (c *checker) countReaders(at model.Place) (count int) {
	for _, area := range c.engine.Readers(c.ctx, at.Area()) {
		count += area.Size()
	}
	return count
}

// isSampled reports whether another total has a different part of the same list, so that parts of it are wanted.
func (c *checker) isSampled(o overrun) bool {
	whole := between(o.start, o.last)
	return slices.ContainsFunc(c.totalsNear(whole), func(u total) bool {
		return u.Sheet == o.Sheet && u.Overlaps(whole.Rect) && o.axis.extent(u.Rect) > 1 && !u.Covers(o.Rect)
	})
}

// leadsTo reports whether a total follows a cell, with at most a small gap.
func (c *checker) leadsTo(total, from model.Place, a axis, side int) bool {
	for i := 1; i <= totalGap+1; i++ {
		if at := a.from(from, side*i); at == total || c.cell(at).IsNumber() {
			return at == total
		}
	}
	return false
}

// isItem reports whether a cell has a number that could belong to a total's list. A year at the head of the list does not,
// nor the total itself, nor a formula that works on the list or is another total.
func (c *checker) isItem(at model.Place, o overrun) bool {
	switch number := c.patterns.At(at); {
	case !c.cell(at).IsNumber(), at.Sheet == o.line.Sheet && o.line.Contains(at.Pos):
		return false
	case c.isYear(at) && !c.isYear(firstOf(o.Area)) && !c.cell(o.axis.from(at, -1)).IsNumber():
		return false
	case number == pattern.None || number == c.patterns.At(o.start) || number == c.patterns.At(o.edge):
		return true
	}
	return !slices.ContainsFunc(c.readsAt(at), func(read model.Area) bool {
		return read.Sheet == o.Sheet && read.Overlaps(o.Rect) || holds([]model.Area{read}, firstOf(o.line.Area)) ||
			inLine(at, read, o.axis) && (o.axis.extent(read.Rect) > 1 || read.Contains(o.axis.from(at, 1).Pos))
	})
}

// isSummedApart reports whether another total takes the items without this one's, as in a list in parts,
// or does to the whole list just what this one does to some of it.
func (c *checker) isSummedApart(o overrun) bool {
	whole := between(o.start, o.last)
	return slices.ContainsFunc(c.totalsNear(whole), func(u total) bool {
		return u.Sheet == o.Sheet && u.Contains(o.next.Pos) && o.axis.extent(u.Rect) > 1 && !u.Overlaps(o.Rect) ||
			u.function == o.function && u.hasCopyOver(whole, o.axis)
	})
}

// hasCopyOver reports whether one of the copies of a total takes just some list along an axis.
func (t total) hasCopyOver(list model.Area, a axis) bool {
	return a.extent(t.Rect) == a.extent(list.Rect) && slices.ContainsFunc(t.line.Reads, func(read model.Area) bool {
		return read.Sheet == list.Sheet && read.Covers(list.Rect) && read.Covers(t.Rect) && a.extent(read.Rect) == a.extent(list.Rect)
	})
}

// stretched returns a total's formula with more cells before and after its range.
// The ranges that run beside it, such as those of criteria, move too.
func (c *checker) stretched(t total, a axis, before, after int) *model.Formula {
	at := firstOf(t.line.Area)
	f := t.line.Formula.At(at.Pos)
	root, err := formula.Parse(f.Text)
	if err != nil {
		return nil
	}
	for _, n := range slices.Backward(pattern.Terms(root)) {
		area, ok := c.areaOf(n, at.Sheet)
		if !ok || n.Ref.Shape != formula.Rectangle || a.extent(area.Rect) != a.extent(t.Rect) || !inLine(firstOf(area), t.Area, a.other()) {
			continue
		}
		from, to := &n.Ref.From, &n.Ref.To
		from.Row, from.Col, to.Row, to.Col = from.Row-before*a.Row, from.Col-before*a.Col, to.Row+after*a.Row, to.Col+after*a.Col
		f.Text = f.Text[:n.Pos] + n.Ref.String() + f.Text[n.End:]
	}
	return f
}
