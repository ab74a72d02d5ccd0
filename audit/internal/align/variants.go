package align

import (
	"iter"
	"slices"
)

// variants yields readings that differ little from the best so far, while it has tries left. Lines are matched by their looks, so among
// like ones, as subtotals are, a gap may be cut a little off, or two may be taken for one that has moved.
func (s *sheetPair) variants(best *sheetPair, tries *int) iter.Seq[*sheetPair] {
	return func(yield func(*sheetPair) bool) {
		for axis, m := range best.lines {
			try := func(to []int, newLines int) bool {
				*tries--
				return *tries >= 0 && (to == nil || yield(best.with(axis, m.pairedAs(to, newLines))))
			}
			if !try(m.cutShort(s.looks[axis])) {
				return
			}
			for _, shift := range m.shifts {
				if shift.kind == Move && s.isRepeated(axis, shift.old.from) && !try(m.parted(shift), len(m.from)) {
					return
				}
				for _, by := range [...]int{1, -1, 2, -2, 3, -3} {
					if (shift.kind == Insert || shift.kind == Delete) && !try(m.slid(shift, by, s.looks[axis]), len(m.from)) {
						return
					}
				}
			}
		}
	}
}

// pairedAs returns a map with other partners, in which the same lines have moved.
func (m *lineMap) pairedAs(to []int, newLines int) lineMap {
	moved := make([]bool, len(to))
	for old := range min(len(to), len(m.to)) {
		moved[old] = m.moved[old] && to[old] != none
	}
	return newLineMap(to, moved, newLines, m.rule)
}

// slid returns [lineMap.to] with an insertion or a deletion so many lines later, or nil.
// It passes only lines that stay, and gives none that is unchanged a partner that looks different.
func (m *lineMap) slid(gap shift, by int, looks [2][]uint64) []int {
	to := slices.Clone(m.to)
	lines, partners := gap.old, m.to
	if gap.kind == Insert {
		lines, partners = gap.new, m.from
	}
	passed, step := span{lines.to, lines.to + by}, -lines.len()
	if by < 0 {
		passed, step = span{lines.from + by, lines.from}, lines.len()
	}
	if passed.from < 0 || passed.to > len(partners) || slices.Contains(partners[passed.from:passed.to], none) {
		return nil
	}
	if gap.kind == Delete {
		copy(to[passed.from:passed.to], slices.Repeat([]int{none}, passed.len()))
	}
	isAlike := func(p pair) bool {
		return p.old < len(looks[0]) && p.new < len(looks[1]) && looks[0][p.old] == looks[1][p.new]
	}
	for line := passed.from; line < passed.to; line++ {
		was, is := pair{line, partners[line]}, pair{line + step, partners[line]}
		if gap.kind == Insert {
			was, is = pair{partners[line], line}, pair{partners[line], line + step}
		}
		if to[is.old] = is.new; m.moved[was.old] || isAlike(was) && !isAlike(is) {
			return nil
		}
	}
	return to
}

// parted returns [lineMap.to] with the lines of a move deleted, and others inserted.
func (m *lineMap) parted(move shift) []int {
	return slices.Concat(m.to[:move.old.from], slices.Repeat([]int{none}, move.old.len()), m.to[move.old.to:])
}

// cutShort returns [lineMap.to] and the number of new lines, with the old ones past the new end deleted rather than cleared.
// That is nil if there are none.
func (m *lineMap) cutShort(looks [2][]uint64) (to []int, newLines int) {
	olds, news := len(looks[0]), len(looks[1])
	if m.unmoved != nil || olds == 0 || m.newOf(olds-1) < news {
		return nil, 0
	}
	for old := m.oldOf(news); old != none && old < olds-1 && looks[0][old] == 0; old = m.oldOf(news) {
		news++ // blank lines stay
	}
	for old := range olds {
		if to = append(to, m.newOf(old)); to[old] >= news {
			to[old] = none
		}
	}
	return to, news
}
