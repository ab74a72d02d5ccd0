package rules

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/label"
	"github.com/calc/calc/internal/model"
)

// These words, in a heading or in a label, mark an assumption. They are English; the other signs need no language.
var (
	headsInputs = regexp.MustCompile(`(?i)assumption|\b(inputs|parameters|drivers)\b`)
	namesInput  = regexp.MustCompile(`(?i)assum|\b(rate|growth|inflation|margin|factor|multiplier|discount|escalation|price|tax|vat)\b`)
	namesID     = regexp.MustCompile(`(?i)(\b(number|no|id|code|ref|version|phone)\.?|#)$`)
	saysYear    = regexp.MustCompile(`\b(19|20)\d\d\b`)
)

// findUnusedInputs reports the numbers that look like assumptions, and that no formula reads. Most numbers that
// nothing reads are data, so one must have a label to itself, and be like the inputs or among them.
func (c *checker) findUnusedInputs() {
	// With other inputs, INDIRECT may read any cell.
	if len(c.Inputs) == 0 || slices.ContainsFunc(c.functions, func(calls map[string]bool) bool { return calls["INDIRECT"] }) {
		return
	}
	c.noteMissed()
	inputs := map[entry]model.Place{}
	for _, in := range c.Inputs {
		if at := firstOf(in.Area); in.Size() == 1 && c.isTyped(at) && c.isLabelled(at) {
			inputs[c.entryAt(at)] = at
		}
	}
	for i, sheet := range c.Book.Sheets {
		for col := range sheet.Cells.Width() {
			for top, run := range sheet.Cells.Column(col).Runs(0, grid.MaxRows) {
				c.meter.Check()
				for j, cell := range run {
					if at := (model.Place{Sheet: i, Pos: grid.Pos{Row: top + j, Col: col}}); cell.IsNumber() && !c.isFormula(at) && !c.isRead(at) {
						c.checkUnread(at, inputs)
					}
				}
			}
		}
	}
}

// noteMissed lists what the likely formulas of the faults so far would read. If nothing else does, that is the same mistake.
func (c *checker) noteMissed() {
	for _, f := range c.faults {
		if c.meter.Check(); f.likely == nil {
			continue
		}
		root := parse(f.likely, firstOf(f.Area))
		if root == nil {
			continue
		}
		for _, n := range pattern.Terms(root) {
			if area, ok := c.areaOf(n, f.Sheet); ok {
				last, _ := c.copiedArea(n, f.First(), lastOf(f.Area))
				area.Rect = area.Union(last.Rect)
				c.missed = budget.Append(&c.meter, c.missed, area)
			}
		}
	}
}

// An entry is a number with its label.
type entry struct {
	label  string
	number grid.Cell
}

func (c *checker) entryAt(at model.Place) entry {
	return entry{strings.ToLower(label.Of(c.Book, at.Area())), c.cell(at)}
}

// noteLiteral remembers a number in a formula, unless it is so round that it may be there for any reason.
func (c *checker) noteLiteral(line *core.Line, x float64) {
	hasOneDigit := !strings.Contains(strconv.FormatFloat(x, 'e', -1, 64), ".")
	isRound := hasOneDigit || x == math.Trunc(x) && x < 100 || x == 365
	if !isRound && c.literals[x] == nil {
		c.literals[x] = line
	}
}

func (c *checker) checkUnread(at model.Place, inputs map[entry]model.Place) {
	const longList = 12
	isHole := c.isHole(at)
	if !isHole && (!c.isLabelled(at) || c.isYear(at)) {
		return
	}
	if !isHole && c.cell(across.from(at, 1)).IsNumber() {
		c.checkSeries(at)
		return
	}
	list := c.listAround(at)
	if list.unread > longList {
		return
	}
	e, message := c.entryAt(at), unreadOne
	twin, hasTwin := inputs[e]
	switch typedIn := c.literals[math.Abs(e.number.Float())]; {
	case hasTwin && isWordy(e.label):
		message += "; they read the same number in " + c.name(twin.Area(), at.Sheet)
	case typedIn != nil && list.unread <= list.read+1:
		message += "; its value is typed into " + c.name(typedIn.Area, at.Sheet)
	case !isWordy(e.label), c.isRecord(at, e, list), (!isHole || list.unread > 0) && !c.isAssumption(at, e, list):
		return
	}
	if !c.isExcused(at.Area()) && (message != unreadOne || !c.joinsLast(at)) {
		c.report(Fault{Code: UnusedInput, Area: at.Area(), Message: message})
	}
}

const unreadOne, unreadSeveral = "looks like an input, but no formula reads it", "look like inputs, but no formula reads them"

// joinsLast adds an unread number to the fault just above it, if there is no more to say of either.
func (c *checker) joinsLast(at model.Place) bool {
	if len(c.faults) == 0 {
		return false
	}
	f := &c.faults[len(c.faults)-1]
	if lastOf(f.Area) != down.from(at, -1) || f.Message != unreadOne && f.Message != unreadSeveral {
		return false
	}
	f.Bottom, f.Message = f.Bottom+1, unreadSeveral
	return true
}

// isExcused reports unread numbers that are totals, or that another fault, a rule or an OFFSET accounts for.
func (c *checker) isExcused(area model.Area) bool {
	return saysTotal.MatchString(label.Of(c.Book, area)) || holds(c.missed, firstOf(area)) || c.isReadByRule(firstOf(area)) ||
		c.mayBeReached(area)
}

// mayBeReached reports whether some cells are near those that an OFFSET reads now, and in line with them, as another scenario is.
func (c *checker) mayBeReached(area model.Area) bool {
	const near = 100
	rows, cols := area.Rect, area.Rect
	rows.Left, rows.Right, cols.Top, cols.Bottom = area.Left-near, area.Right+near, area.Top-near, area.Bottom+near
	return slices.ContainsFunc(c.reached, func(r model.Area) bool {
		c.meter.Check()
		return r.Sheet == area.Sheet && (r.Overlaps(rows) || r.Overlaps(cols))
	})
}

// isWordy tells a label that says something from a symbol or a code.
func isWordy(label string) bool {
	const shortest = len("beta")
	return len(label) >= shortest && strings.ContainsFunc(label, unicode.IsLetter) || namesInput.MatchString(label)
}

// checkSeries reports a labelled row of numbers of which none is read, among such rows that all are.
func (c *checker) checkSeries(first model.Place) {
	const fewestRead = 2
	isRecord := c.cell(across.from(first, -2)).IsNumber() // the text is one of its fields
	if isRecord || !c.isRead(down.from(first, -1)) && !c.isRead(down.from(first, 1)) {
		return
	}
	last, counts, isZero := first, true, c.cell(first) == grid.Number(0)
	for next := across.from(last, 1); c.cell(next).IsNumber(); last, next = next, across.from(next, 1) {
		if c.isFormula(next) || c.isRead(next) {
			return
		}
		counts, isZero = counts && c.cell(next).Float() == c.cell(last).Float()+1, isZero && c.cell(next) == grid.Number(0)
	}
	list, row := c.listAround(first), between(first, last)
	isHeading := counts || !c.cell(down.from(first, -1)).IsNumber() && !c.formattedAlike(first, down.from(first, 1))
	if list.unread == 0 && list.read >= fewestRead && !isHeading && !isZero && !c.isExcused(row) {
		c.report(Fault{Code: UnusedInput, Area: row, Message: "looks like a row of inputs, but no formula reads it"})
	}
}

// isRecord reports a number that by its words is a fact that was noted, such as an invoice's number or the figure of some year.
func (c *checker) isRecord(at model.Place, e entry, l list) bool {
	isDated := saysYear.MatchString(e.label) || c.isYear(across.from(at, -2)) && c.cell(across.from(at, -1)).IsText()
	return c.isLabelled(at) && (namesID.MatchString(e.label) || isDated && !namesInput.MatchString(e.label) && !c.isHeaded(l))
}

// isAssumption judges a labelled number by its company.
func (c *checker) isAssumption(at model.Place, e entry, l list) bool {
	const mostlyRead = 2
	isNamed, isOnInputSheet := namesInput.MatchString(e.label), headsInputs.MatchString(c.Book.Sheets[at.Sheet].Name)
	switch {
	case l.read > mostlyRead*l.unread && l.read > 1, c.isHeaded(l):
		return true
	case l.read+l.unread == 0:
		return isNamed || isOnInputSheet
	}
	return isNamed && l.unread <= l.read || isOnInputSheet && (isNamed || l.read > 0)
}

// isLabelled reports whether a text stands before a cell in its row, with only blanks between.
func (c *checker) isLabelled(at model.Place) bool {
	const reach = 6
	for i := 1; i <= reach; i++ {
		if cell := c.cell(across.from(at, -i)); cell != grid.Blank {
			return cell.IsText()
		}
	}
	return false
}

// isHole reports whether a cell lies between two inputs of a longer calculation, and has no neighbour as unread as itself.
func (c *checker) isHole(at model.Place) bool {
	var input *model.Place
	for _, a := range axes {
		before, after := a.from(at, -1), a.from(at, 1)
		if c.isTyped(before) && !c.isRead(before) || c.isTyped(after) && !c.isRead(after) {
			return false
		}
		if c.isTyped(before) && c.isTyped(after) && (a == down || c.isTyped(a.from(at, -2)) || c.isTyped(a.from(at, 2))) {
			input = new(before)
		}
	}
	return input != nil && slices.ContainsFunc(c.engine.Readers(c.ctx, input.Area()), c.IsRead)
}

// isReadByRule reports whether a conditional format or a validation on a cell's sheet refers to it, also by a name.
func (c *checker) isReadByRule(at model.Place) bool {
	return slices.ContainsFunc(c.Book.Sheets[at.Sheet].Rules, func(rule model.Rule) bool {
		c.meter.Check()
		root, err := formula.Parse(rule.Text)
		if err != nil {
			return false
		}
		areas := c.areasOf(root, at.Sheet)
		for _, n := range pattern.Terms(root) {
			if n.Kind == formula.Name {
				areas = append(areas, c.cellsOf(rule.Text[n.Pos:n.End]))
			}
		}
		return holds(areas, at)
	})
}
