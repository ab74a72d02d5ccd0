package align

import (
	"slices"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/grid"
)

// Every reading of two sheets gives edits that make the one of the other, so they are judged by one cost: the length of those edits.
// That is also how evidence counts. A shift that nobody made leaves references that did not follow it, and cells below and beside it
// that must be moved back. A shift that spares nothing costs more than the same cells do when typed or cleared.
const (
	editCost  = 3 // of listing an edit of cells
	cellCost  = 3 // of each cell's contents that come or go, by whatever edit
	copyCost  = 1 // instead, of a formula that has a copy next to it
	shiftCost = 4 // of an insertion or a deletion
	blankCost = 3 // more if its lines are blank, for then no contents vouch for it
	moveCost  = 5
	// strayCost is that of a formula or a name that was rewritten, or of each reference in it that is not where the shifts would put it.
	strayCost = 11
	// These take its place where the shifts called for the edit, and its cells then cost nothing: see repair.go.
	repairCost, refillCost = 4, 1

	sortCost = 5 // if it leaves its list in order
	// shuffleCost is that of a sort that leaves no order. It is just more than three moves.
	shuffleCost = 3*moveCost + 1
	unevenCost  = 2 // more if its first or last line is unlike the rest, as a heading is
	// refusedCost is that of a sort that nobody would have made.
	refusedCost = 1 << 24
)

// A script is some edits, and what they cost.
type script struct {
	edits   []Edit
	results int // see [Alignment.Results]
	cost    int
	strays  int // the edits of formulas, names and tables that no shift called for
}

func (sc *script) add(e Edit, cost int) {
	sc.edits, sc.cost = append(sc.edits, e), sc.cost+cost
	if (e.Kind == Name || e.Kind == Table) && cost >= strayCost {
		sc.strays++
	}
}

// compare returns an alignment with one pair of sheets read in another way, or nil unless that costs less, with some allowance.
// Only the sheets that read it are compared again.
func (a *Alignment) compare(s *sheetPair, allowance int) *Alignment {
	other, changed := *a, s.old.index
	other.byOld, other.scripts = slices.Clone(a.byOld), slices.Clone(a.scripts)
	other.byOld[changed] = s
	s.boundSorts(a.meter)
	readers, left := []*sheetPair{s}, allowance+a.shared.cost+a.scripts[changed].cost
	for reader := range a.pairs() {
		if reader.old.reads[changed] && reader.old != s.old {
			readers, left = append(readers, reader), left+a.scripts[reader.old.index].cost
		}
	}
	for _, reader := range readers {
		other.scripts[reader.old.index] = other.compareSheet(reader, left)
		if left -= other.scripts[reader.old.index].cost; left <= 0 {
			return nil
		}
	}
	if other.shared = other.compareShared(); other.shared.cost >= left {
		return nil
	}
	return &other
}

// cellsToCompare is about the most work that [Alignment.compare] does for a pair of sheets.
func (a *Alignment) cellsToCompare(s *sheetPair) (count int) {
	for reader := range a.pairs() {
		if reader.old == s.old || reader.old.reads[s.old.index] {
			count += reader.old.countFilled(grid.Whole()) + reader.new.countFilled(grid.Whole())
		}
	}
	return count + len(a.old.Names) + len(s.lines[rows].to) + len(s.lines[cols].to)
}

// compareSheet lists the edits of lines and of cells. It gives up once they cost as much as a limit.
func (a *Alignment) compareSheet(s *sheetPair, limit int) script {
	sc := script{cost: s.typing}
	for axis := range s.lines {
		for _, shift := range s.lines[axis].shifts {
			e := s.editOf(axis, shift)
			if sc.add(e, s.costOf(a.meter, axis, &e)); sc.cost >= limit {
				return sc
			}
		}
	}
	a.compareCells(&sc, s, limit)
	return sc
}

// changeCost takes one edited cell, and the cost of its patch. A repair costs the same however many copies it has.
func (s *sheetPair) changeCost(older, newer *contents, patchCost int) int {
	switch {
	case older.form == nil && newer.form == nil:
		return cellCost
	case older.form == nil || newer.form == nil:
		return s.old.cost(older) + s.new.cost(newer)
	case patchCost <= repairCost:
		return 0
	}
	return cellCost
}

func (s *sheet) cost(c *contents) int {
	switch {
	case c.isBlank():
		return 0
	case c.form != nil && s.hasCopy(c):
		return copyCost
	}
	return cellCost
}

// typingCost is that of lines that were cleared or typed and then sorted, apart from their cells. With its listing, each run costs as a
// shift would, though the sort gathers the cleared ones in one block. So a sort that reorders no record costs more than those shifts,
// and only a reference that did not follow them can bear it out. Within a true sort, typing wins a near tie, as it claims less.
func typingCost(cleared, entered []int) int {
	if cleared == nil && entered == nil {
		return 0
	}
	const nearTie = 2
	return (shiftCost-editCost)*(runs(entered)+min(runs(cleared), 1)) + (shiftCost+refillCost)*max(runs(cleared)-1, 0) - nearTie
}

// runs counts those of neighbouring lines.
func runs(lines []int) (count int) {
	for i, line := range lines {
		if i == 0 || line != lines[i-1]+1 {
			count++
		}
	}
	return count
}

// rewriteCost takes a formula or a name that was edited. Each reference counts, so that mending one of them is a gain.
func (a *Alignment) rewriteCost(home *sheetPair, older, newer *contents) int {
	if !older.hasShapeOf(newer) {
		if a.isRebuilt(home, older, newer) {
			return repairCost
		}
		return strayCost
	}
	strays, cost := 0, 0
	for i := range older.refs {
		switch {
		case !a.strays(home, older, newer, i):
		case a.isRefilled(home, older, newer, i):
			cost = max(cost, refillCost)
		case a.repairs(home, older, newer, i):
			cost = repairCost
		default:
			strays++
		}
	}
	return max(cost, strayCost*strays)
}

// costOf takes an edit of lines.
func (s *sheetPair) costOf(meter *budget.Meter, axis int, e *Edit) int {
	var cells grid.Rect
	side, partner := s.old, s.lines[rows].newOf
	switch e.Kind {
	case Delete:
		cells = e.Old.Rect
	case Insert:
		cells, side, partner = s.inserted(e.New.Rect), s.new, s.lines[rows].oldOf
	case Sort:
		return s.costOfSort(meter, axis, s.lines[axis].sortInto(spanOf(e.New.Rect, axis).from))
	default:
		if s.new.countFilled(e.New.Rect) == 0 { // nothing says that they are the same lines
			return 2*(shiftCost+blankCost) + 1
		}
		return moveCost
	}
	cost, blank := shiftCost, blankCost
	for at, value := range side.cellsIn(cells) {
		meter.Check()
		if blank = 0; axis == rows || partner(at.Row) != none { // or else it came or went with its row
			cost += side.cost(new(side.contents(at, value)))
		}
	}
	return cost + blank
}
