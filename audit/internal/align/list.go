package align

import (
	"math"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/grid"
)

// A sort of rows takes only the columns of its list, which ends at a blank column, as Excel's does. What stands beside the list
// stays in its place. The same goes for a sort of columns, so here "lines" are those that are sorted, and the others are "across".

// rectOf returns the cells where some lines of an axis meet some across it.
func rectOf(axis int, lines, across span) grid.Rect {
	if axis == cols {
		lines, across = across, lines
	}
	return grid.Rect{Top: lines.from, Bottom: lines.to, Left: across.from, Right: across.to}
}

func posOf(axis, line, across int) grid.Pos {
	return rectOf(axis, span{from: line}, span{from: across}).First()
}

func spanOf(r grid.Rect, axis int) span { return [2]span{{r.Top, r.Bottom}, {r.Left, r.Right}}[axis] }

func allOf(axis int) span { return span{0, sizes[axis]} }

// isBeside reports whether some old lines across a sort are no part of its list.
func (sort *shift) isBeside(across span) bool {
	return sort != nil && sort.list.len() > 0 && (across.to <= sort.list.from || across.from >= sort.list.to)
}

// listOf returns the new lines across a sort that it takes. Its list is not empty.
func (s *sheetPair) listOf(axis int, sort *shift) span {
	now := span{sizes[1-axis], 0}
	for old := sort.list.from; old < sort.list.to; old++ {
		if line := s.lines[1-axis].newOf(old); line != none {
			now = now.with(line)
		}
	}
	return now
}

// sortAt returns the sort that takes an old cell along an axis, or nil.
func (s *sheetPair) sortAt(axis int, old grid.Pos) *shift {
	across := lineOf(old, 1-axis)
	if sort := s.lines[axis].sortOf(lineOf(old, axis)); !sort.isBeside(span{across, across + 1}) {
		return sort
	}
	return nil
}

// oldOf returns where a cell was, unless it came with a new line.
// One beside the places that a list has gained did not, and was blank, so it is given a place off the sheet.
func (s *sheetPair) oldOf(at grid.Pos) (grid.Pos, bool) {
	was := [2]int{s.lines[rows].oldOf(at.Row), s.lines[cols].oldOf(at.Col)}
	for axis, across := range [...]int{was[cols], was[rows]} {
		if m, line := &s.lines[axis], lineOf(at, axis); across != none && m.sortInto(line).isBeside(span{across, across + 1}) {
			if was[axis] = m.unmoved.oldOf(line); was[axis] == none {
				was[axis] = sizes[axis]
			}
		}
	}
	return grid.Pos{Row: was[rows], Col: was[cols]}, was[rows] != none && was[cols] != none
}

// newOf returns where an old cell is, unless it was deleted.
func (s *sheetPair) newOf(old grid.Pos) (grid.Pos, bool) {
	var at [2]int
	for axis := range at {
		m, line := &s.lines[axis], lineOf(old, axis)
		if m.sortOf(line) != s.sortAt(axis, old) {
			m = m.unmoved
		}
		at[axis] = m.newOf(line)
	}
	return grid.Pos{Row: at[rows], Col: at[cols]}, at[rows] != none && at[cols] != none
}

// bands returns the runs of old lines across an axis that blank ones part, within some lines of each version.
func (s *sheetPair) bands(meter *budget.Meter, axis int, older, newer span) (bands []span) {
	var filled []bool
	mark := func(line int) {
		if meter.Check(); line != none {
			filled = append(filled, make([]bool, max(0, line+1-len(filled)))...)
			filled[line] = true
		}
	}
	for at := range s.old.cellsIn(rectOf(axis, older, allOf(1-axis))) {
		mark(lineOf(at, 1-axis))
	}
	for at := range s.new.cellsIn(rectOf(axis, newer, allOf(1-axis))) {
		mark(s.lines[1-axis].oldOf(lineOf(at, 1-axis)))
	}
	for line, isFilled := range filled {
		if n := len(bands) - 1; isFilled && n >= 0 && bands[n].to == line {
			bands[n].to++
		} else if isFilled {
			bands = append(bands, span{line, line + 1})
		}
	}
	return bands
}

// boundSorts gives each sort its list.
func (s *sheetPair) boundSorts(meter *budget.Meter) {
	for axis := range s.lines {
		for i := range s.lines[axis].sorts {
			sort := &s.lines[axis].sorts[i]
			sort.list = s.findList(meter, axis, sort)
		}
	}
}

// findList returns the band in which a sort accounts for the most changes, with any others in which it accounts for most of theirs.
// That is empty if it is all of them.
func (s *sheetPair) findList(meter *budget.Meter, axis int, sort *shift) span {
	m, bands := &s.lines[axis], s.bands(meter, axis, sort.old, sort.new)
	if len(bands) < 2 {
		return span{}
	}
	taken, best, most := span{len(bands), 0}, 0, math.MinInt
	for i, band := range bands {
		left, inPlace := s.changes(meter, axis, m, sort, band), s.changes(meter, axis, m.unmoved, sort, band)
		if 2*left < inPlace {
			taken = taken.with(i)
		}
		if inPlace-left > most {
			best, most = i, inPlace-left
		}
	}
	if taken = taken.with(best); taken.len() == len(bands) {
		return span{}
	}
	return span{bands[taken.from].from, bands[taken.to-1].to}
}

// changes counts the cells of a band that differ, but for their references, if a map pairs the lines of a sort.
func (s *sheetPair) changes(meter *budget.Meter, axis int, m *lineMap, sort *shift, band span) (count int) {
	for oldAcross := band.from; oldAcross < band.to; oldAcross++ {
		across := s.lines[1-axis].newOf(oldAcross)
		for line := sort.new.from; line < sort.new.to && across != none; line++ {
			meter.Check()
			was, is := uint64(0), s.new.hashAt(posOf(axis, line, across))
			if old := m.oldOf(line); old != none {
				was = s.old.hashAt(posOf(axis, old, oldAcross))
			} else if m.unmoved != nil { // the insertion accounts for it
				continue
			}
			if was != is {
				count++
			}
		}
	}
	return count
}

// isLike returns a test of whether an old line has text, numbers and formulas where another of a list has them, as a heading does not.
func (s *sheetPair) isLike(meter *budget.Meter, axis int) func(old, sorted int) bool {
	return func(old, sorted int) bool {
		for at := range s.old.cellsIn(rectOf(axis, span{sorted, sorted + 1}, allOf(1-axis))) {
			meter.Check()
			across := lineOf(at, 1-axis)
			p, q := s.old.at(at), s.old.at(posOf(axis, old, across))
			if !s.lines[axis].sortOf(sorted).isBeside(span{across, across + 1}) &&
				(p.constant.IsText() != q.constant.IsText() || p.constant.IsNumber() != q.constant.IsNumber() || q.isBlank()) {
				return false
			}
		}
		return true
	}
}

// leavesOut reports whether a column of the new version was no part of a sort of rows, as a running balance beside the list is not.
// All of it must be as it was, or an edit could pass for the formula that was in its place before.
func (a *Alignment) leavesOut(s *sheetPair, list shift, col int) bool {
	m := &s.lines[rows]
	for row := list.new.from; row < list.new.to; row++ {
		if a.meter.Check(); m.oldOf(row) == none && m.unmoved.oldOf(row) == none {
			continue
		}
		older, newer := s.old.at(grid.Pos{Row: m.oldPlace(row), Col: s.lines[cols].oldOf(col)}), s.new.at(grid.Pos{Row: row, Col: col})
		if !a.isSame(s, &older, &newer) {
			return false
		}
	}
	return true
}
