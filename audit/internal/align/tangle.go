package align

import (
	"slices"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// isTangled reports whether what became of an old formula depends on how lines changed places, which two files cannot say:
// a cut rewrites the references to them, while a sort leaves those, and shifts the ones that it carries. A name has no home.
func (a *Alignment) isTangled(home *sheetPair, older *contents) bool {
	for i := 0; older.form != nil && i < len(older.refs); i++ {
		r := older.ref(i)
		s := a.pairOf(r)
		for axis := 0; s != nil && axis < len(sizes); axis++ {
			m, lines, own := &s.lines[axis], r.lines[axis], span{lineOf(older.at, axis), lineOf(older.at, axis) + 1}
			isBeside := m.sortOf(own.from) != s.sortAt(axis, older.at)
			switch {
			case s == home && lines == own && r.fixed[axis] == [2]bool{}: // its own line, either way
			case s == home && !isBeside && m.isReordered(own) && r.fixed[axis] != [2]bool{true, true}, // a sort would shift it
				m.isReordered(lines) && m.movesWithin(lines) == 0 && !m.sortOf(lines.from).isBeside(r.lines[1-axis]): // a cut would rewrite it
				return true
			}
		}
	}
	return false
}

// isReordered is [lineMap.isShuffled] with the whole of each sort, which reaches beyond its shuffles to a new line at its edge.
func (m *lineMap) isReordered(s span) bool { return m.isShuffled(s) || m.isSorted(s) }

// A source is a line that a formula reads singly, or else, with no axis and no line, a sheet that it reads.
type source struct{ sheet, axis, line int }

type sources map[source]bool

func (read sources) note(c contents) {
	for i := 0; c.form != nil && i < len(c.refs); i++ {
		r := c.ref(i)
		read[source{r.sheets.from, none, none}] = true
		for axis, lines := range r.lines {
			if lines.len() == 1 {
				read[source{r.sheets.from, axis, lines.from}] = true
			}
		}
	}
}

// reach reports whether any is of an area, which is some whole lines or a whole sheet.
func (read sources) reach(area model.Area) bool {
	for axis, lines := range [...]span{{area.Top, area.Bottom}, {area.Left, area.Right}} {
		for line := lines.from; line < lines.to && lines.len() < sizes[axis]; line++ {
			if read[source{area.Sheet, axis, line}] {
				return true
			}
		}
	}
	return area.Rect == grid.Whole() && read[source{area.Sheet, none, none}]
}

// tangleGaps marks the insertions and deletions of lines that a tangled formula reads singly, as a running balance does the row above,
// the edits that fill or clear cells of such a line as it changes places, and the new sheets that the formula reads.
// What those read in turn is marked too, or the formula would be made while they were still blank.
func (a *Alignment) tangleGaps() {
	if !slices.ContainsFunc(slices.Collect(a.pairs()), (*sheetPair).hasMoves) {
		return
	}
	inOld, inNew := a.tangledSources()
	for grown := true; grown; {
		grown = false
		for i := range a.Edits {
			e, added, joins := &a.Edits[i], a.Edits[i].New, false
			switch a.meter.Check(); {
			case e.tangled:
			case e.Kind == Delete:
				e.tangled = inOld.reach(e.Old)
			case e.Kind == Insert:
				joins = inNew.reach(added)
			case e.Kind == Sheet && e.Old == nowhere:
				added.Rect = grid.Whole()
				joins = inNew.reach(added)
			case e.Kind == Value || e.Kind == Formula:
				joins = a.movesBlank(added, inNew)
			}
			if joins {
				e.tangled, grown = true, true
				s := a.new.sheets[added.Sheet]
				for at := range s.Cells.Filled(s.Cells.Used(added.Rect)) {
					a.meter.Check()
					inNew.note(s.at(at))
				}
			}
		}
	}
}

// movesBlank reports whether an edit of some cells fills or clears one in a line that is read, and that changed places.
// Made apart from the edit, a sort would leave a hole in a running balance, which no version had.
func (a *Alignment) movesBlank(edited model.Area, read sources) bool {
	s := a.byOld[a.sheets.oldOf(edited.Sheet)]
	for i := 0; s.hasMoves() && i < edited.Size(); i++ {
		at := grid.Pos{Row: edited.Top + i%edited.Rows(), Col: edited.Left + i/edited.Rows()}
		was, found := s.oldOf(at)
		if a.meter.Check(); !found || (s.old.hashAt(was) == 0) == (s.new.hashAt(at) == 0) {
			continue
		}
		for axis := range s.lines {
			m, line := &s.lines[axis], lineOf(was, axis)
			if read[source{edited.Sheet, axis, lineOf(at, axis)}] && m.isReordered(span{line, line + 1}) && m.sortOf(line) == s.sortAt(axis, was) {
				return true
			}
		}
	}
	return false
}

// tangledSources returns those of the tangled formulas, in each version.
func (a *Alignment) tangledSources() (inOld, inNew sources) {
	inOld, inNew = sources{}, sources{}
	for s := range a.pairs() {
		down, across := &s.lines[rows], &s.lines[cols]
		for at := range s.old.Cells.Filled(s.old.Cells.Used(grid.Whole())) {
			a.meter.Check()
			moved, found := s.newOf(at)
			if older := s.old.at(at); found && a.isTangled(s, &older) {
				inOld.note(older)
				inNew.note(s.new.at(moved))
				inNew.note(s.new.at(grid.Pos{Row: down.inPlace().newOf(at.Row), Col: across.inPlace().newOf(at.Col)}))
			}
		}
	}
	return inOld, inNew
}
