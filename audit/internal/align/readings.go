package align

import (
	"iter"
	"math"
	"slices"

	"github.com/calc/calc/internal/budget"
)

// cheapest returns the alignment with the reading of a pair of sheets that costs least. Of equals, it keeps the first.
func (a *Alignment) cheapest(s *sheetPair) *Alignment {
	try := func(readings iter.Seq[*sheetPair]) (isCheaper bool) {
		for reading := range readings {
			held := a.meter.Held()
			if other := a.compare(reading, 0); other != nil {
				a, isCheaper = other, true
			} else {
				a.meter.HoldOnly(held)
			}
		}
		return isCheaper
	}
	try(s.readings(a.meter))
	const mostWork = 1 << 19 // in cells that are compared, so a large sheet has few variants tried
	for tries := mostWork / (1 + a.cellsToCompare(s)); try(s.variants(a.byOld[s.old.index], &tries)); {
		a.meter.Check()
	}
	return a.unrolled(s, cols).unrolled(s, rows)
}

// readings yields the other ways in which lines may have been shifted, since a sort can look like other shifts, and constants can
// look shifted by chance. It only proposes: a reading that is unlikely needs no guard here, as it will cost more than another.
func (s *sheetPair) readings(meter *budget.Meter) iter.Seq[*sheetPair] {
	return func(yield func(*sheetPair) bool) {
		seen := []*sheetPair{s}
		propose := func(other *sheetPair) bool {
			if slices.ContainsFunc(seen, other.isSame) {
				return true
			}
			seen = append(seen, other)
			return yield(other)
		}
		if !s.regroup(meter, propose) || !propose(&sheetPair{old: s.old, new: s.new}) {
			return
		}
		for axis := range s.lines {
			if !s.keepInPlace(meter, axis, propose) {
				return
			}
			for _, l := range s.lists(meter, axis) {
				shifted := l.in.with(axis, matchLines(meter, l.old, l.new, s.hints[axis]))
				if l.rekeyed == nil && !shifted.regroup(meter, propose) {
					return
				}
				for _, gaps := range l.fewerGaps(&shifted.lines[axis], s.hints[axis]) {
					if slices.ContainsFunc(l.reorder(gaps), func(r *sheetPair) bool { return !r.regroup(meter, propose) }) {
						return
					}
				}
			}
		}
	}
}

// keepInPlace yields the plainest readings of an axis, in which none of its lines has shifted, whatever happened on the other.
// It reports whether to go on.
func (s *sheetPair) keepInPlace(meter *budget.Meter, axis int, yield func(*sheetPair) bool) bool {
	if len(s.lines[axis].shifts) == 0 {
		return true
	}
	rematched := s.with(axis, lineMap{})
	rematched.match(meter, 1-axis, &rematched.lines[axis])
	return yield(rematched) && yield(s.with(axis, lineMap{}))
}

// with returns the sheets with the lines of an axis paired by a map.
func (s *sheetPair) with(axis int, m lineMap) *sheetPair {
	other := *s
	other.lines[axis] = m
	return &other
}

func (s *sheetPair) isSame(other *sheetPair) bool {
	return s.lines[rows].isSame(&other.lines[rows]) && s.lines[cols].isSame(&other.lines[cols])
}

func (m *lineMap) isSame(other *lineMap) bool {
	shared := min(len(m.to), len(other.to))
	return slices.Equal(m.shifts, other.shifts) && (m.unmoved == nil || slices.Equal(m.to[:shared], other.to[:shared]))
}

// regroup yields a reading, then the same with its moves taken for sorts by other rules, and last with the cells retyped in place.
// It reports whether to go on.
func (s *sheetPair) regroup(meter *budget.Meter, yield func(*sheetPair) bool) bool {
	if !yield(s) {
		return false
	}
	for axis, m := range s.lines {
		if m.unmoved == nil {
			continue
		}
		count := map[Kind]int{}
		for _, shift := range m.shifts {
			count[shift.kind]++
		}
		isLike, mayWiden, mayJoin := s.isLike(meter, axis), count[Insert] > 0, count[Move]+count[Sort] > 1
		for _, try := range [...]struct {
			differs bool
			rule    sortRule
		}{
			{count[Move] > 0, sortRule{}},
			{mayJoin, sortRule{isOne: true}},
			{mayWiden, sortRule{isLike: isLike}},
			{mayWiden && mayJoin, sortRule{isLike: isLike, isOne: true}},
			{mayWiden && count[Move] > 0, sortRule{isLike: isLike, mostMoves: mostCrossing}},
			{slices.ContainsFunc(m.sorts, func(sort shift) bool { return sort.typed == 0 }), sortRule{mostMoves: math.MaxInt}},
		} {
			if try.rule.typed = m.rule.typed; try.differs && !yield(s.with(axis, newLineMap(m.to, m.moved, len(m.from), try.rule))) {
				return false
			}
		}
		if !yield(s.with(axis, *m.unmoved)) {
			return false
		}
	}
	return true
}

// fewerGaps returns choices of insertions and deletions, for a list whose other new and missing lines were typed and cleared.
//
// A line that is typed under a list and sorted into it looks inserted, with a blank one deleted further down, and one that is cleared
// and sorted to the bottom looks deleted. So a choice keeps only the first and last few gaps of a map. Between those it has none, or
// just enough for the end of the sheet to shift as far as its contents did, or the references to it.
func (l *list) fewerGaps(m *lineMap, h hints) (choices [][]shift) {
	const mostAbove, mostBelow, mostWork = 3, 1, 1 << 24
	gaps := slices.DeleteFunc(slices.Clone(m.shifts), func(s shift) bool { return s.kind != Insert && s.kind != Delete })
	slices.SortStableFunc(gaps, func(s, t shift) int { return s.old.from - t.old.from })
	reach := mostWork / (1 + len(m.to)) // each choice takes a pass over the list, so in a long one only gaps near its ends are tried
	for below := range min(mostBelow, len(gaps)) + 1 {
		if below > 0 && gaps[len(gaps)-below].old.to < len(m.to)-reach {
			break
		}
		for above := range max(1, len(gaps)-below) {
			isTail := above == len(gaps)-1 && gaps[above].old.to == len(m.to)
			if !isTail && (above > mostAbove || above > 0 && gaps[above-1].old.from > reach) {
				continue
			}
			kept := slices.Concat(gaps[:above], gaps[len(gaps)-below:])
			for _, total := range [...]int{gained(kept), h.lastDistance(), gained(gaps)} {
				choice := l.withGain(kept, total-gained(kept))
				if !slices.ContainsFunc(choices, func(c []shift) bool { return slices.Equal(c, choice) }) {
					choices = append(choices, choice)
				}
			}
		}
	}
	return choices
}

func gained(gaps []shift) (lines int) {
	for _, gap := range gaps {
		lines += gap.new.len() - gap.old.len()
	}
	return lines
}

// withGain adds to some gaps the insertion of so many new lines, or the deletion of missing ones. It adds none if there are too few.
func (l *list) withGain(gaps []shift, lines int) []shift {
	more := slices.Clone(gaps)
	for _, gap := range slices.Backward(l.unlike) {
		isKept := func(kept shift) bool { return kept.old.covers(gap.old) && kept.new.covers(gap.new) }
		if gain := gained([]shift{gap}); gain*lines > 0 && !slices.ContainsFunc(gaps, isKept) {
			more, lines = append(more, gap), lines-gain
		}
	}
	if lines != 0 {
		return gaps
	}
	return more
}
