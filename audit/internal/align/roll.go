package align

import (
	"cmp"
	"iter"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/grid"
)

// At a year's end, each period's figures are copied over those of the one before. That looks like a deletion and an insertion, which
// would cost far less than the retyping. But no reference has followed them, so here the blame on formulas decides, and not the cost.

// unrolled returns the alignment with the lines of an axis paired whatever their constants are, if that clears a formula of blame.
// It takes the first reading of the sheets, which has the hints for the other axis.
func (a *Alignment) unrolled(first *sheetPair, axis int) *Alignment {
	s := a.byOld[first.old.index]
	before := a.blame(s, axis)
	// A record that leaves a list, while another joins at its foot, upsets a total just as much. That is the likelier in rows.
	if len(s.lines[axis].shifts) == 0 || before.unfollowed == 0 || axis == rows && before.single == 0 {
		return a
	}
	layout := &sheetPair{old: s.old, new: s.new} // without hints, as those come of lines that were paired by their constants
	layout.matchBy(a.meter, axis, &s.lines[1-axis], (*sheet).kinds)
	var best *Alignment
	for _, m := range [...]lineMap{{}, layout.lines[axis]} {
		if len(m.shifts) > 1 || !s.rolls(axis, &m) { // with more, it is no plainer
			continue
		}
		rematched := first.with(axis, m)
		rematched.match(a.meter, 1-axis, &m)
		for _, reading := range [...]*sheetPair{rematched, rematched.with(1-axis, s.lines[1-axis]), rematched.with(1-axis, lineMap{})} {
			if best == nil {
				best = a.compare(reading, refusedCost/2)
			} else {
				best = cmp.Or(best.compare(reading, 0), best)
			}
		}
	}
	if best != nil {
		if after := best.blame(best.byOld[s.old.index], axis); after.unfollowed < before.unfollowed && after.strays <= before.strays {
			a = best
		}
	}
	a.byOld[s.old.index].boundSorts(a.meter) // the readings have shared them
	return a
}

// A blame counts edits of what holds references: formulas, names and tables.
type blame struct {
	strays int // that no shift called for
	// unfollowed have a reference that did not follow the lines of one axis. If that is to a single line, they are also counted as single.
	unfollowed, single int
}

func (a *Alignment) blame(s *sheetPair, axis int) (b blame) {
	count := func(home *sheetPair, older, newer *contents) {
		if !older.hasShapeOf(newer) || home == s && lineOf(older.at, axis) != lineOf(newer.at, axis) { // it may have been filled again
			return
		}
		unfollowed, single := 0, 0
		for i := range older.refs {
			was := older.ref(i)
			if a.pairOf(was) == s && a.strays(home, older, newer, i) &&
				a.follow(was, home, older.at, newer.at).lines[axis] != newer.ref(i).lines[axis] {
				if unfollowed = 1; was.lines[axis].len() == 1 {
					single = 1
				}
			}
		}
		b.unfollowed, b.single = b.unfollowed+unfollowed, b.single+single
	}
	b.strays = a.shared.strays
	for _, e := range a.shared.edits {
		switch {
		case e.defined != nil && e.NewName != nil:
			count(nil, e.defined, a.new.definition(e.NewName))
		case e.Kind == Table && e.Old.Sheet == s.old.index && e.New.Sheet == s.new.index &&
			!s.lines[axis].holds(spanOf(e.Old.Rect, axis), spanOf(e.New.Rect, axis)):
			b.unfollowed++
		}
	}
	for home := range a.pairs() {
		sc := &a.scripts[home.old.index]
		b.strays += sc.strays
		for _, e := range sc.edits {
			if e.Kind == Formula {
				count(home, new(home.old.at(e.Old.First())), new(home.new.at(e.New.First())))
			}
		}
	}
	return b
}

// rolls reports whether the lines that another map pairs differently have only passed their contents along: none has been emptied,
// and no figures have been pushed beyond the first or the last. Rows are more often records that come, go and move one by one,
// so those must have gone the same distance, from the top of a list on.
func (s *sheetPair) rolls(axis int, other *lineMap) bool {
	olds, news := s.old.Cells.Used(grid.Whole()), s.new.Cells.Used(grid.Whole())
	first, reached, places, distances := none, span{sizes[axis], 0}, span{sizes[axis], 0}, map[int]bool{}
	for old := range spanOf(olds, axis).to {
		line, place := s.lines[axis].newOf(old), other.newOf(old)
		if line == place || s.old.isBlank(olds, axis, old) {
			continue
		}
		if place == none || s.new.isBlank(news, axis, place) {
			return false
		}
		if places = places.with(place); first == none {
			first = old
		}
		if line != none && s.new.hasNumber(axis, line) {
			reached, distances[line-place] = reached.with(line), true
		}
	}
	return first != none && places.covers(reached) && (axis == cols || len(distances) == 1 && s.old.opensList(first))
}

func (s *sheet) hasNumber(axis, line int) bool {
	for _, value := range s.cellsIn(rectOf(axis, span{line, line + 1}, allOf(1-axis))) {
		if value.IsNumber() {
			return true
		}
	}
	return false
}

// opensList reports whether a row has numbers, and none of them is under another.
func (s *sheet) opensList(row int) (hasNumber bool) {
	for at := range s.cellsIn(rectOf(rows, span{row, row + 1}, allOf(cols))) {
		if s.at(at).constant.IsNumber() {
			if hasNumber = true; row > 0 && s.at(grid.Pos{Row: row - 1, Col: at.Col}).constant.IsNumber() {
				return false
			}
		}
	}
	return hasNumber
}

// kinds is [sheet.hashes] with all numbers alike, and all texts.
func (s *sheet) kinds(meter *budget.Meter) iter.Seq2[grid.Pos, uint64] {
	return func(yield func(grid.Pos, uint64) bool) {
		for at, h := range s.hashes(meter) {
			if constant := s.at(at).constant; constant.IsNumber() {
				h = 1
			} else if constant.IsText() {
				h = 2
			}
			if !yield(at, h) {
				return
			}
		}
	}
}
