package rules

import (
	"fmt"
	"slices"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// sight is how many cells along a row or column the rules look, and farSight how many for something that is rare.
const sight, farSight = 24, 120

// A breach is a cell that interrupts or ends a row or column of copies.
type breach struct {
	at   model.Place
	axis axis
	// side is where the copies are: -1 before the cell, 1 after it, or 0 for both.
	side int
	// copies counts those that are in sight.
	copies int
}

// nearest returns the copy beside the breach.
func (b breach) nearest() model.Place {
	if b.side == 0 {
		return b.axis.from(b.at, -1)
	}
	return b.axis.from(b.at, b.side)
}

// second returns another copy.
func (b breach) second() model.Place {
	if b.side == 0 {
		return b.axis.from(b.at, 1)
	}
	return b.axis.from(b.at, 2*b.side)
}

// beyond returns the cell on the other side from the copies that a breach ends.
func (b breach) beyond() model.Place { return b.axis.from(b.at, -b.side) }

// where names the copies, for a message.
func (b breach) where() string { return fmt.Sprintf("%s and %s", b.nearest().Pos, b.second().Pos) }

// run counts the copies that follow a cell in one direction, and gives their number.
func (c *checker) run(at model.Place, a axis, side int) (number pattern.Number, copies int) {
	if number = c.patterns.At(a.from(at, side)); number <= pattern.Opaque {
		return number, 0
	}
	for copies = 1; copies < sight && c.patterns.At(a.from(at, side*(copies+1))) == number; {
		copies++
	}
	return number, copies
}

// breaches returns the ways in which a cell breaks a run of two copies or more. Those that it interrupts come first.
func (c *checker) breaches(at model.Place) (found []breach) {
	for _, a := range axes {
		before, m := c.run(at, a, -1)
		after, n := c.run(at, a, 1)
		if before == after && m > 0 {
			found = append([]breach{{at, a, 0, m + n}}, found...)
			continue
		}
		if m > 1 {
			found = append(found, breach{at, a, -1, m})
		}
		if n > 1 {
			found = append(found, breach{at, a, 1, n})
		}
	}
	return found
}

// beside returns the same place in the next line on one side of a breach, past a line that only parts them.
func (c *checker) beside(b breach, side int) breach {
	if b.at = b.axis.other().from(b.at, side); !c.cell(b.at).IsNumber() && !c.isFormula(b.at) {
		b.at = b.axis.other().from(b.at, side)
	}
	return b
}

// neighbours looks at the runs on either side of a breach's own. It counts those that go on past it, and those that break
// at the same place in the same way. Where several break together, as at a row of headings, that is the design.
func (c *checker) neighbours(b breach) (goOn, breakToo int) {
	for _, side := range sides {
		beside := c.beside(b, side)
		own, copied := c.patterns.At(beside.at), c.patterns.At(beside.nearest())
		switch {
		case copied <= pattern.Opaque || copied != c.patterns.At(beside.second()):
		case own == copied:
			goOn++
		case c.isFormula(b.at) && own != pattern.None, c.isTyped(b.at) && c.isTyped(beside.at):
			breakToo++
		}
	}
	return goOn, breakToo
}

// copiedAt returns the formula of the copies at a breach, and its tree there. A formula that reads no cell,
// such as =12*Unit or =NA(), is data and sets no pattern.
func (c *checker) copiedAt(b breach) (copied *model.Formula, root *formula.Node, ok bool) {
	copied = c.LineAt(b.nearest()).Formula
	root = parse(copied, b.at)
	return copied, root, root != nil && readsCells(root)
}

func readsCells(root *formula.Node) bool {
	return slices.ContainsFunc(pattern.Terms(root), func(n *formula.Node) bool {
		return n.Kind == formula.Reference || n.Kind == formula.Table && n.Table.Rows == formula.TableThisRow
	})
}

// fits reports whether a run of copies could go on into the cell at its end: there it would read the same kinds of values as
// it does now, and not itself. The references that the cell's own formula has too, if it has one, are taken on trust.
func (c *checker) fits(b breach, copied *model.Formula, own *formula.Node) bool {
	return c.fitsFrom(b.nearest(), b.at, copied, own)
}

// fitsFrom is [checker.fits] for the copy in any cell.
func (c *checker) fitsFrom(from, at model.Place, copied *model.Formula, own *formula.Node) bool {
	here, there := parse(copied, at), parse(copied, from)
	if here == nil || there == nil {
		return false
	}
	var trusted []model.Area
	if own != nil {
		trusted = c.areasOf(own, at.Sheet)
	}
	would, does := c.areasOf(here, at.Sheet), c.areasOf(there, at.Sheet)
	if len(would) != len(does) { // a reference has left the sheet
		return false
	}
	for i, area := range would {
		switch {
		case slices.Contains(trusted, area):
		case area.Sheet == at.Sheet && area.Contains(at.Pos), c.kindIn(area) != c.kindIn(does[i]):
			return false
		case area.Size() == 1 && firstOf(area) != from && holds(c.readsAt(firstOf(area)), at): // as the step of an interpolation does
			return false
		}
	}
	return true
}

// kindIn returns the kind of the first value near the start of an area.
func (c *checker) kindIn(area model.Area) value.Kind {
	for _, cell := range c.Book.Sheets[area.Sheet].Cells.Filled(area.Intersect(grid.Sized(area.First(), sight, sight))) {
		return value.FromCell(cell, c.Book.Strings).Kind()
	}
	return value.Blank.Kind()
}
