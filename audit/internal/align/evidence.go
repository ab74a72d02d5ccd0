package align

import (
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
)

// costOfSort asks what bears a sort out, since no reference follows one. Excel's leaves blank lines last, and the rest in the order
// of a key. That may be a colour or a custom list, so a sort can do without one.
//
// Any new or missing line could be said to have been typed or cleared, and then sorted. So such a sort must not take a total, and needs
// a key, or else other lines that moved too, and no heading. One of columns always needs the latter, or it is a timeline that rolls on.
func (s *sheetPair) costOfSort(meter *budget.Meter, axis int, sort *shift) int {
	e := s.editOf(axis, *sort)
	olds, news := s.old.Cells.Used(e.Old.Rect), s.new.Cells.Used(e.New.Rect)
	for line := sort.new.from; line < spanOf(news, axis).to; line++ {
		meter.Check()
		if old := s.lines[axis].oldOf(line); old != none && s.new.isBlank(news, axis, line) && s.old.isBlank(olds, axis, old) {
			return refusedCost
		}
	}
	cost, isLike, items := shuffleCost, s.isLike(meter, axis), spanOf(olds, axis)
	for across := spanOf(news, 1-axis); across.len() > 0 && cost == shuffleCost; across.from++ {
		if s.isKey(meter, axis, sort.new, across.from) {
			cost = sortCost
		}
	}
	isEven := func(end int) bool {
		middle := (items.from + items.to) / 2
		return isLike(end, middle) && isLike(middle, end)
	}
	isUneven := items.len() > 0 && (!isEven(items.from) || !isEven(items.to-1))
	hasTotal, needsMore := s.old.hasTotal(meter, olds, axis), cost == shuffleCost || axis == cols
	switch {
	case sort.isJoined && (hasTotal || cost == shuffleCost), // they may be two lists
		sort.typed > 0 && (hasTotal || needsMore && (isUneven || sort.moved <= 2*sort.typed)):
		return refusedCost
	case isUneven:
		return cost + unevenCost
	}
	return cost
}

// isBlank takes one line of some cells.
func (s *sheet) isBlank(r grid.Rect, axis, line int) bool {
	for range s.cellsIn(rectOf(axis, span{line, line + 1}, spanOf(r, 1-axis))) {
		return false
	}
	return true
}

// hasTotal reports whether a lone formula among some cells reads a range that leads up to it along an axis.
func (s *sheet) hasTotal(meter *budget.Meter, r grid.Rect, axis int) bool {
	for _, b := range s.Blocks.In(r) {
		meter.Check()
		c, own := s.at(b.First()), spanOf(b.Rect, axis)
		for i := 0; c.form != nil && own.len() == 1 && i < len(c.refs); i++ {
			p := c.ref(i)
			if p.sheets.from == s.index && p.lines[axis].len() > 1 && p.lines[axis].to <= own.from &&
				p.lines[1-axis] == spanOf(c.at.Rect(), 1-axis) {
				return true
			}
		}
	}
	return false
}

// isKey reports whether some new lines may have been sorted by their cells in a line across: those rise or fall, with the blanks last.
// A value that has changed says nothing, and most must have been kept, as those of a running balance are not.
func (s *sheetPair) isKey(meter *budget.Meter, axis int, lines span, across int) bool {
	last, direction, changed := grid.Blank, 0, 0
	for line := lines.from; line < lines.to; line++ {
		meter.Check()
		at := posOf(axis, line, across)
		is := s.new.at(at).value
		if was, found := s.oldOf(at); found && is != grid.Blank {
			if old := s.old.at(was); old.value != grid.Blank && s.old.hash(old.value) != s.new.hash(is) {
				changed++
				continue
			}
		}
		switch {
		case line == lines.from+changed || is == grid.Blank:
		case last == grid.Blank:
			return false
		default:
			step := value.Order(value.FromCell(last, s.new.Cells.Strings), value.FromCell(is, s.new.Cells.Strings))
			if step*direction < 0 {
				return false
			}
			direction = max(-1, min(direction+step, 1))
		}
		last = is
	}
	return direction != 0 && 2*changed < lines.len()
}
