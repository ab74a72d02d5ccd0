package rules

import (
	"regexp"
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/model"
)

// This file tells a slip from a difference that was meant, by what differs.

// isRepointed reports that the copies all read one cell, and that the odd one is anchored likewise to another in line with it.
// No first period needs that, so it is no excuse that the next row has it too.
func (b breach) isRepointed(d pattern.Difference) bool {
	if d.Likeness != pattern.Altered || len(d.Found) != 1 || !d.OnlyReferences() {
		return false
	}
	found, expected := d.Found[0].Ref.From, d.Expected[0].Ref.From
	if b.axis == across {
		return found.AbsCol && expected.AbsCol && found.Row == expected.Row
	}
	return found.AbsRow && expected.AbsRow && found.Col == expected.Col
}

// isPicked reports a plain link at the end of a column of them, or of two in a row. They are picked item by item,
// and their sources may adjoin by chance.
func (b breach) isPicked(d pattern.Difference, found *formula.Node) bool {
	isLink := pattern.Bare(found).Kind == formula.Reference
	return (b.axis == down || b.copies == 2) && isLink && d.Likeness == pattern.Altered && !b.isRepointed(d)
}

// isInTotals reports a cell that is in a line of totals, and so no part of the run that a copy is in.
func (c *checker) isInTotals(at, copied model.Place, a axis) bool {
	return c.isCalledTotal(at, a) && !c.isCalledTotal(copied, a)
}

// followsData reports a reference that differs because the data does. It is a range that ends with its own list, or it reaches
// past a subtotal to the period before.
func (c *checker) followsData(b breach, d pattern.Difference) bool {
	found, expected, ok := c.changedArea(d, b.at.Sheet)
	if !ok {
		return false
	}
	if found.Size() == 1 {
		skipped := firstOf(expected)
		before, after := b.axis.from(skipped, -1), b.axis.from(skipped, 1)
		return b.side > 0 && firstOf(found) == before && c.patterns.At(before) == c.patterns.At(after) &&
			c.patterns.At(skipped) != c.patterns.At(after) && c.isFormula(skipped)
	}
	// Where the shorter range is used, the longer would add only blanks.
	wide, narrow := expected, found
	if found.Covers(expected.Rect) {
		wide, ok = c.copiedArea(d.Found[0], b.at.Pos, b.nearest())
		narrow, _ = c.copiedArea(d.Expected[0], b.at.Pos, b.nearest())
	}
	return ok && wide.Covers(narrow.Rect) && c.countFilled(wide) == c.countFilled(narrow)
}

// changedArea returns the cells of the one reference that differs, if that is all, and both are on one sheet.
func (c *checker) changedArea(d pattern.Difference, sheet int) (found, expected model.Area, ok bool) {
	if d.Likeness != pattern.Altered || len(d.Found) != 1 {
		return found, expected, false
	}
	found, ok = c.areaOf(d.Found[0], sheet)
	expected, alsoOK := c.areaOf(d.Expected[0], sheet)
	return found, expected, ok && alsoOK && found.Sheet == expected.Sheet
}

var saysRate = regexp.MustCompile(`(?i)%|\b(rate|price|margin|per|average|avg|mean)\b`)

// averagesRates reports an average among sums, of figures that by their heading are not to be added.
func (c *checker) averagesRates(b breach, d pattern.Difference) bool {
	return d.Likeness == pattern.Altered && d.Found[0].Text == "AVERAGE" && saysRate.MatchString(c.heading(b.at, b.axis))
}

// tolerance is how many other variants of the copies a run's row or column may have before they are taken for the design.
func (b breach) tolerance(goOn int) int {
	if b.side == 0 {
		return 1 + goOn
	}
	return goOn
}

// isNear reports whether a formula is like enough to the copies to be a slip. One that they surround need be less so.
func (c *checker) isNear(b breach, d pattern.Difference, found *formula.Node) bool {
	const fewTerms, manyCopies = 2, 4
	switch few := len(d.Found) <= fewTerms && len(d.Expected) <= fewTerms; {
	case d.Likeness == pattern.Altered && !slices.EqualFunc(d.Found, d.Expected, couldSlip):
		return false
	case d.Likeness == pattern.Altered && b.side != 0 && !slices.EqualFunc(d.Found, d.Expected, isInLine):
		return false
	case d.Likeness == pattern.Altered && c.isStub(b, d):
		return false
	case d.Likeness == pattern.Reordered, d.Likeness == pattern.Altered && d.OnlyReferences():
		return true
	case b.side == 0:
		return few && d.Likeness != pattern.Unrelated || b.copies >= manyCopies && !c.readsCopies(b, found)
	case d.Likeness == pattern.Shorter: // the first of a running balance has nothing to bring forward
		return few && b.side < 0
	case d.Likeness == pattern.Longer: // a plug or a sign; a first or last period may well take in another cell
		return few && slices.ContainsFunc(d.Found, func(n *formula.Node) bool { return n.Kind == formula.Number }) || len(d.Found) == 1
	default:
		return few && d.Likeness != pattern.Unrelated
	}
}

// isStub reports a first or last step of a series that differs only by a number, as a short period does.
func (c *checker) isStub(b breach, d pattern.Difference) bool {
	return b.side != 0 && len(d.Found) == 1 && d.Found[0].Kind == formula.Number && d.Expected[0].Kind == formula.Number &&
		holds(c.readsAt(b.at), b.axis.from(b.at, -1))
}

// couldSlip reports whether one term could stand for another by accident. It takes an effort to write a range
// for a cell, to turn to another sheet, to type another text, or to leave an argument out.
func couldSlip(found, expected *formula.Node) bool {
	if found.Kind == formula.Reference && expected.Kind == formula.Reference {
		return found.Ref.Sheet == expected.Ref.Sheet && (expected.Ref.Shape != formula.OneCell || found.Ref.Shape == formula.OneCell)
	}
	return found.Kind != formula.Missing && found.Kind != formula.String
}

// isInLine is false for two references that share neither a row nor a column. A slip of the mouse or of a fill does one or the other.
func isInLine(found, expected *formula.Node) bool {
	return found.Kind != formula.Reference || expected.Kind != formula.Reference ||
		found.Ref.From.Row == expected.Ref.From.Row || found.Ref.From.Col == expected.Ref.From.Col
}

// isRestated reports a difference that is no slip if the results agree, for then it is another spelling of one thing.
func (c *checker) isRestated(d pattern.Difference, b breach, found, expected *formula.Node) bool {
	own, theirs := c.areasOf(found, b.at.Sheet), c.areasOf(expected, b.at.Sheet)
	switch {
	case d.Likeness == pattern.Reordered:
		return true
	case d.Likeness == pattern.Anchored: // a first period holds on to the opening figure
		return b.side > 0 && len(own) == 1 && holds(own, b.beyond())
	case d.Likeness == pattern.Longer: // a guard
		return d.Found[0].Kind == formula.Call && slices.Equal(own, theirs)
	case d.Likeness == pattern.Shorter, len(d.Found) == 1:
		return false
	}
	// It has x/2 for x*0.5, or it comes to the same number from wholly other cells, as in other units.
	isShared := slices.ContainsFunc(own, func(a model.Area) bool { return slices.Contains(theirs, a) })
	return slices.Equal(own, theirs) || !isShared && c.cell(b.at).IsNumber() && c.cell(b.at).Float() != 0
}
