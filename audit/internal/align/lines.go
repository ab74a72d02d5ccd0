package align

import (
	"cmp"
	"slices"
	"sort"
)

const none = -1

// mostCrossing is how many moves may cross each other before they are taken for a sort, unless the formulas say otherwise.
const mostCrossing = 3

// A sortRule says what is taken for a sort.
type sortRule struct {
	mostMoves int  // more than so many that cross each other
	isOne     bool // all of them are one sort, though some lines between them stayed
	// isLike, if not nil, has a sort take in the new lines after it too, and those beyond a few old ones that are like its own.
	isLike func(old, sorted int) bool
	// typed has the old lines that were typed or cleared, and are elsewhere. Nobody would cut those, so they were sorted.
	typed map[int]bool
}

// A lineMap says where the rows, the columns or the sheets of the old version are in the new. The zero one moves nothing.
type lineMap struct {
	// to has the new line of each old one and from the reverse, or none. Past their ends, the lines pair off in order.
	to, from []int
	// moved marks the old lines that have left the order of the rest. Those that are neither moved nor deleted stay.
	moved []bool
	// next and previous have, for each old line, the nearest that stays.
	next, previous []int
	// unmoved is the map with the insertions and deletions alone, or nil if no line has moved. It has a sorted list's new lines at its end.
	unmoved *lineMap
	// shuffles has, for each run that has moved, the old lines among which it changed places. They are in order.
	shuffles []span

	shifts []shift
	sorts  []shift // those of that kind, in order
	rule   sortRule
}

// A span is the lines from one up to another.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

func (s span) covers(t span) bool { return t.len() == 0 || s.from <= t.from && t.to <= s.to }

func (s span) with(line int) span { return span{min(s.from, line), max(s.to, line+1)} }

// A shift is an insertion, a deletion or a move. Of an insertion, old is empty and says where it is.
type shift struct {
	kind     Kind
	old, new span
	// list has, in [lineMap.sorts], the old lines across that a sort takes. It is empty if nothing stands beside them.
	list span
	// typed and moved count, of a sort, the lines that were typed or cleared, and those that have left the order of the rest.
	typed, moved int
	isJoined     bool // see [sortRule.isOne]
}

func newLineMap(to []int, moved []bool, newLines int, rule sortRule) lineMap {
	m := lineMap{to: to, moved: moved, rule: rule, from: slices.Repeat([]int{none}, newLines)}
	m.next, m.previous = make([]int, len(to)), make([]int, len(to))
	last := none
	for i, j := range to {
		if j != none {
			m.from[j] = i
		}
		if m.stays(i) {
			last = i
		}
		m.previous[i] = last
	}
	last = len(to)
	for i := range slices.Backward(to) {
		if m.stays(i) {
			last = i
		}
		m.next[i] = last
	}
	m.findGaps()
	m.findMoves(rule)
	return m
}

func (m *lineMap) stays(old int) bool { return old >= len(m.to) || m.to[old] != none && !m.moved[old] }

func (m *lineMap) newOf(old int) int {
	if old < len(m.to) {
		return m.to[old]
	}
	return old - len(m.to) + len(m.from)
}

func (m *lineMap) oldOf(line int) int {
	if line < len(m.from) {
		return m.from[line]
	}
	return line - len(m.from) + len(m.to)
}

// inPlace maps each line to the one that is now in its place, as a sort sees them. A short sort looks like moves.
func (m *lineMap) inPlace() *lineMap { return cmp.Or(m.unmoved, m) }

// oldPlace returns the old line that was in the place of one that is not new. The places that a sorted list has gained count as its last.
func (m *lineMap) oldPlace(line int) int {
	if old := m.inPlace().oldOf(line); old != none {
		return old
	}
	return m.sortInto(line).old.to - 1
}

// movesWithin counts the runs that have moved within some old lines. It is 0 if one may have left or joined them.
func (m *lineMap) movesWithin(s span) int {
	first := sort.Search(len(m.shuffles), func(i int) bool { return m.shuffles[i].to > s.from })
	end := sort.Search(len(m.shuffles), func(i int) bool { return m.shuffles[i].from >= s.to })
	if first >= end || m.shuffles[first].from < s.from || m.shuffles[end-1].to > s.to {
		return 0
	}
	return end - first
}

// isShuffled reports whether lines have changed places around the first or the last of some old ones.
func (m *lineMap) isShuffled(s span) bool {
	around := func(line int) bool {
		i := sort.Search(len(m.shuffles), func(i int) bool { return m.shuffles[i].to > line })
		return i < len(m.shuffles) && m.shuffles[i].from <= line
	}
	return around(s.from) || around(s.to-1)
}

// sortOf returns the sort that has an old line, or nil.
func (m *lineMap) sortOf(old int) *shift {
	if i := sort.Search(len(m.sorts), func(i int) bool { return m.sorts[i].old.to > old }); i < len(m.sorts) && m.sorts[i].old.from <= old {
		return &m.sorts[i]
	}
	return nil
}

// sortInto returns the sort that has a new line, or nil.
func (m *lineMap) sortInto(line int) *shift {
	if i := sort.Search(len(m.sorts), func(i int) bool { return m.sorts[i].new.to > line }); i < len(m.sorts) && m.sorts[i].new.from <= line {
		return &m.sorts[i]
	}
	return nil
}

// isSorted reports whether a sort has the first or the last of some old lines.
func (m *lineMap) isSorted(s span) bool { return m.sortOf(s.from) != nil || m.sortOf(s.to-1) != nil }

// span returns what becomes of the lines of a range on an axis of some size, which may be none. The rules are those of package reshape.
func (m *lineMap) span(s span, size int) span {
	first, last := s.from, s.to-1
	switch {
	case s.len() == size:
		return s
	case last < len(m.to) && m.moved[first] && m.moved[last]:
		if whole := (span{m.to[first], m.to[last] + 1}); whole.len() == s.len() || whole.len() > 0 && m.holds(s, whole) {
			return whole
		}
	}
	if first < len(m.to) {
		first = m.next[first]
	}
	if last < len(m.to) {
		last = m.previous[last]
	}
	switch {
	case first > last:
		return span{}
	case s.to == size && s.len() > 1:
		return span{m.newOf(first), size}
	}
	return span{m.newOf(first), min(m.newOf(last)+1, size)}
}

func (m *lineMap) findGaps() {
	for i := 0; i < len(m.to); i++ {
		if first := i; m.to[i] == none {
			for i < len(m.to) && m.to[i] == none {
				i++
			}
			m.shifts = append(m.shifts, shift{kind: Delete, old: span{first, i}})
		}
	}
	for j, at := 0, 0; j < len(m.from); {
		first := j
		for j < len(m.from) && m.from[j] == none {
			j++
		}
		if j > first {
			m.shifts = append(m.shifts, shift{kind: Insert, old: span{at, at}, new: span{first, j}})
		} else if j++; !m.moved[m.from[first]] {
			at = m.from[first] + 1
		}
	}
}

// findMoves makes one shift of each run that has moved, or of many runs that cross each other, as a sort leaves them.
func (m *lineMap) findMoves(rule sortRule) {
	olds, news := paired(m.to), paired(m.from)
	var runs []shift
	typed, lastMoved := 0, none
	for i, isMoved := range m.moved {
		if isMoved && rule.isOne {
			lastMoved = i
		}
	}
	places := slices.Clone(m.to)
	// The lines up to the k-th are closed under the moves when the farthest that any has gone is the k-th too.
	for k, first, farthest := 0, 0, 0; k < len(olds); k++ {
		i, j := olds[k], m.to[olds[k]]
		if n := len(runs) - 1; m.moved[i] && n >= 0 && runs[n].old.to == i && runs[n].new.to == j {
			runs[n].old.to, runs[n].new.to = i+1, j+1
		} else if m.moved[i] {
			runs = append(runs, shift{kind: Move, old: span{i, i + 1}, new: span{j, j + 1}})
		}
		if rule.typed[i] {
			typed++
		}
		if places[i], farthest = news[k], max(farthest, j); farthest > news[k] || len(runs) > 0 && i < lastMoved {
			continue
		}
		all := shift{kind: Sort, old: span{olds[first], i + 1}, new: span{news[first], farthest + 1}, typed: typed, isJoined: rule.isOne}
		for _, run := range runs {
			m.shuffles, all.moved = append(m.shuffles, all.old), all.moved+run.old.len()
		}
		if len(runs) > rule.mostMoves || typed > 0 {
			runs, m.sorts = append(runs[:0], all), append(m.sorts, all)
		}
		m.shifts, runs, first, typed = append(m.shifts, runs...), runs[:0], k+1, 0
	}
	for i := range m.shifts {
		if sort := m.sortOf(m.shifts[i].old.from); m.shifts[i].kind == Sort {
			m.widen(sort, rule)
			for n, old := range paired(m.to[sort.old.from:sort.old.to]) {
				places[sort.old.from+old] = sort.new.from + n
			}
			m.shifts[i] = *sort
		}
	}
	if len(m.shuffles) > 0 {
		m.unmoved = new(newLineMap(places, make([]bool, len(places)), len(m.from), sortRule{}))
	}
}

// widen gives a sort the new lines that may have been sorted to its ends, past any old ones that happened to stay.
func (m *lineMap) widen(sort *shift, rule sortRule) {
	const mostStayed = 3
	reach := func(line, step int) {
		for old, stayed := sort.old, 0; line >= 0 && line < len(m.from) && m.sortInto(line) == nil; line += step {
			switch i := m.from[line]; {
			case i == none:
				sort.old, sort.new = old, sort.new.with(line)
			case rule.isLike == nil || stayed == mostStayed || m.isShuffled(span{i, i + 1}) || !rule.isLike(i, sort.old.from):
				return
			default:
				old, stayed = old.with(i), stayed+1
			}
		}
	}
	if reach(sort.new.from-1, -1); rule.isLike != nil {
		reach(sort.new.to, 1)
	}
}

// paired returns in order the lines that both versions have.
func paired(partners []int) []int {
	lines := make([]int, 0, len(partners))
	for i, partner := range partners {
		if partner != none {
			lines = append(lines, i)
		}
	}
	return lines
}

// holds reports whether two spans have the same lines, but for those that were inserted or deleted.
func (m *lineMap) holds(older, newer span) bool {
	within := func(s, other span, partner func(int) int) bool {
		for line := s.from; line < s.to; line++ {
			if p := partner(line); p != none && (p < other.from || p >= other.to) {
				return false
			}
		}
		return true
	}
	return within(older, newer, m.newOf) && within(newer, older, m.oldOf)
}
