package align

import (
	"slices"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// A shift often leaves a formula wrong, and its author repairs it: a balance is filled down again, a total takes in a new line or
// drops a lost one. That is part of making the shift, and no evidence against it.

// repairs reports whether shifts explain why a reference was changed, in a formula that has kept its shape.
func (a *Alignment) repairs(home *sheetPair, older, newer *contents, i int) bool {
	was, now := older.ref(i), newer.ref(i)
	want, s := a.follow(was, home, older.at, newer.at), a.pairOfNew(now)
	switch {
	case s == nil || now == was: // it was rather left alone
		return false
	case want.lost:
		return now.lines[rows].len() == 1 && now.lines[cols].len() == 1
	}
	return s.isNew(now) || s.extends(now, want)
}

// isRefilled reports whether a reference to the formula's own sheet lies as far from it as before, as when a run of copies is filled again.
func (a *Alignment) isRefilled(s *sheetPair, older, newer *contents, i int) bool {
	was, now := older.ref(i), newer.ref(i)
	if s == nil || a.pairOf(was) != s || a.pairOfNew(now) != s {
		return false
	}
	if was.sheets = now.sheets; was.hash(older.at) != now.hash(newer.at) {
		return false
	}
	want := a.follow(older.ref(i), s, older.at, newer.at)
	for axis, lines := range now.lines {
		if now.fixed[axis] != [2]bool{true, true} && lines != want.lines[axis] {
			return s.lines[axis].unmoved == nil && (s.new.hasCopy(newer) || s.old.hasCopy(older))
		}
	}
	return false
}

// isRebuilt reports whether a formula has another shape because it has dropped a lost reference, or taken in a new line.
func (a *Alignment) isRebuilt(home *sheetPair, older, newer *contents) bool {
	if older.form == nil || newer.form == nil {
		return false
	}
	var wanted []place
	had := map[uint64]bool{}
	for i := range older.refs {
		was := older.ref(i)
		want := a.follow(was, home, older.at, newer.at)
		if want.lost && !was.lost && len(newer.refs) < len(older.refs) {
			return true
		}
		if !want.lost {
			was.sheets = want.sheets
		}
		wanted, had[was.hash(older.at)] = append(wanted, want), true
	}
	for i := range newer.refs {
		now := newer.ref(i)
		if s := a.pairOfNew(now); s != nil && (len(newer.refs) > len(older.refs) || !had[now.hash(newer.at)]) &&
			(s.isNew(now) || slices.ContainsFunc(wanted, func(want place) bool { return s.extends(now, want) })) {
			return true
		}
	}
	return false
}

// pairOfNew returns the one sheet that a new reference is to, or nil.
func (a *Alignment) pairOfNew(r place) *sheetPair {
	if r.sheets.len() != 1 || a.sheets.oldOf(r.sheets.from) == none {
		return nil
	}
	return a.byOld[a.sheets.oldOf(r.sheets.from)]
}

// isNew reports whether a reference begins and ends in new lines.
func (s *sheetPair) isNew(p place) bool {
	for axis, lines := range p.lines {
		if m := &s.lines[axis]; lines != allOf(axis) && m.oldOf(lines.from) == none && m.oldOf(lines.to-1) == none {
			return true
		}
	}
	return false
}

// extends reports whether a range is another, drawn out to new lines.
func (s *sheetPair) extends(now, want place) bool {
	for axis, is := range now.lines {
		m, was := &s.lines[axis], want.lines[axis]
		if !is.covers(was) || is.from != was.from && m.oldOf(is.from) != none || is.to != was.to && m.oldOf(is.to-1) != none {
			return false
		}
	}
	return now.sheets == want.sheets && now.lines != want.lines
}

// hasCopy reports whether a formula has one next to it.
func (s *sheet) hasCopy(c *contents) bool {
	if c.Formula.Kind == model.Plain && c.Size() > 1 {
		return true
	}
	for _, by := range [...]grid.Pos{{Row: -1}, {Col: -1}, {Row: 1}, {Col: 1}} {
		if at := (grid.Pos{Row: c.at.Row + by.Row, Col: c.at.Col + by.Col}); at.Row >= 0 && at.Col >= 0 {
			if other := s.at(at); other.hasShapeOf(c) && other.copyHash() == c.copyHash() {
				return true
			}
		}
	}
	return false
}
