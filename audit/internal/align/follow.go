package align

import (
	"math"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// pairOf returns the one sheet that an old reference is to, or nil.
func (a *Alignment) pairOf(r place) *sheetPair {
	if r.sheets.len() != 1 {
		return nil
	}
	return a.byOld[r.sheets.from]
}

// follow returns what Excel would have made of an old reference, in a formula that has gone from one cell of its home to another.
// A name has no home. In one, a relative line is a distance, and stays.
func (a *Alignment) follow(r place, home *sheetPair, from, to grid.Pos) place {
	if r.sheets.len() == 0 {
		return r
	}
	s := a.pairOf(r)
	if r.sheets = a.sheets.span(r.sheets, math.MaxInt); r.sheets.len() == 0 {
		return place{lost: true}
	}
	for axis := 0; s != nil && axis < len(sizes); axis++ {
		m, was, isFixed := &s.lines[axis], r.lines[axis], r.fixed[axis] == [2]bool{true, true}
		now := was
		switch own := lineOf(from, axis); {
		case home == nil && !isFixed:
		case s == home && !isFixed && s.sortAt(axis, from) != nil:
			now = m.carry(was, r.fixed[axis], own, lineOf(to, axis), sizes[axis])
		case m.isSorted(was) || m.movesWithin(was) > 0: // a total of a shuffled list still has all of it
			now = m.afterSort(was, sizes[axis])
		default:
			now = m.span(was, sizes[axis])
		}
		if r.lines[axis] = now; now.len() <= 0 || now.from < 0 || now.to > sizes[axis] {
			return place{lost: true}
		}
	}
	return r
}

// follows reports whether a formula is the old one, with no more than its references following the lines and sheets.
func (a *Alignment) follows(home *sheetPair, older, newer *contents) bool {
	if !older.hasShapeOf(newer) {
		return false
	}
	for i := range older.refs {
		if a.strays(home, older, newer, i) {
			return false
		}
	}
	return true
}

// strays reports whether one reference has not followed, in two formulas of one shape.
func (a *Alignment) strays(home *sheetPair, older, newer *contents, i int) bool {
	was, now := older.ref(i), newer.ref(i)
	want, s := a.follow(was, home, older.at, newer.at), a.pairOf(was)
	for axis := 0; want != now && s != nil && axis < len(sizes); axis++ {
		m := &s.lines[axis]
		isCut := m.unmoved != nil && !m.isSorted(was.lines[axis]) && (s != home || s.sortAt(axis, older.at) == nil)
		if isCut && m.fitsCut(was.lines[axis], now.lines[axis], sizes[axis]) {
			want.lines[axis] = now.lines[axis]
		}
	}
	return want != now && (!want.lost || !now.lost)
}

// afterSort returns what becomes of a range when lines are deleted, inserted and then sorted, which rewrites no reference to them.
// A list gains its new lines at its end, and a range that ends there takes them in.
func (m *lineMap) afterSort(was span, size int) span {
	now := m.inPlace().span(was, size)
	if now.len() <= 0 {
		return now
	}
	last := m.inPlace().oldOf(now.to - 1)
	if list := m.sortOf(last); list != nil && last == list.old.to-1 {
		if now.to = list.new.to; was.len() == 1 {
			now.from = now.to - 1
		}
	}
	return now
}

// carry is [lineMap.afterSort] for a formula that the sort takes from one line to another, as a copy does.
func (m *lineMap) carry(was span, fixed [2]bool, from, to, size int) span {
	now := m.afterSort(was, size)
	copied, by := m.unmoved.span(was, size), to-m.unmoved.newOf(from)
	if copied.len() <= 0 { // a running balance whose row above was deleted is filled in like the rest
		copied, by = was, to-from
	}
	if !fixed[0] {
		now.from = copied.from + by
	}
	if !fixed[1] {
		now.to = copied.to + by
	}
	return span{min(now.from, now.to-1), max(now.from+1, now.to)}
}

// fitsCut reports whether cutting and inserting lines may have made one range of another. Its ends may go with their lines, for we
// cannot tell which of two runs was cut when they changed places.
// Several moves within it would excuse almost any ends, so they excuse none.
func (m *lineMap) fitsCut(was, now span, size int) bool {
	if m.movesWithin(was) > 1 {
		return false
	}
	want := m.span(was, size)
	fits := func(old, want, got int) bool { return got == want || !m.stays(old) && got == m.newOf(old) }
	return fits(was.from, want.from, now.from) && fits(was.to-1, want.to-1, now.to-1)
}

// followedHash is [contents.copyHash] for what an old formula would now be, and says whether that has lost a reference.
func (a *Alignment) followedHash(home *sheetPair, older *contents, at grid.Pos) (h uint64, lost bool) {
	h = mix(older.shape, uint64(older.Formula.Kind))
	for i := range older.refs {
		p := a.follow(older.ref(i), home, older.at, at)
		h, lost = mix(h, p.hash(at)), lost || p.lost && !older.refs[i].lost
	}
	return h, lost
}

// respell returns an old formula as it would now read in a cell, had nobody edited it.
func (a *Alignment) respell(home *sheetPair, older *contents, at grid.Pos) *model.Formula {
	now := *older.Formula
	now.Text, now.Origin, now.Entered = now.TextAt(older.at), at, true
	var places []place
	changed := false
	for i := range older.refs {
		was := older.ref(i)
		p := a.follow(was, home, older.at, at)
		renamed := was.sheets.len() > 0 && !p.lost && (a.old.Sheets[was.sheets.from].Name != a.new.Sheets[p.sheets.from].Name ||
			a.old.Sheets[was.sheets.to-1].Name != a.new.Sheets[p.sheets.to-1].Name)
		places, changed = append(places, p), changed || renamed || p.lines != was.lines || was.sheets.len() == 0
	}
	if now.Kind == model.DataTable {
		now.WhatIf = new(*now.WhatIf)
		for _, input := range [...]**grid.Pos{&now.WhatIf.RowInput, &now.WhatIf.ColumnInput} {
			if *input != nil {
				*input, places = &grid.Pos{Row: places[0].lines[rows].from, Col: places[0].lines[cols].from}, places[1:]
			}
		}
		if _, lost := a.followedHash(home, older, at); lost {
			now.WhatIf = new(model.WhatIf)
		}
	}
	if root, err := formula.Parse(now.Text); changed && err == nil { // otherwise it keeps its author's spacing
		walk(root, func(n *formula.Node) {
			if isReference(n) && len(places) > 0 {
				a.rewrite(n, places[0])
				places = places[1:]
			}
		})
		now.Text = root.String()
	}
	return &now
}

func (a *Alignment) rewrite(n *formula.Node, p place) {
	if p.lost {
		*n = formula.Node{Kind: formula.Error, Text: lostText}
		return
	}
	if n.Ref != nil && n.Ref.Book != "" {
		n.Ref.Book = a.old.link(n.Ref.Book)
	}
	if n.Ref != nil && n.Ref.Sheet != "" && p.sheets.len() > 0 {
		if n.Ref.Sheet, n.Ref.LastSheet = a.new.Sheets[p.sheets.from].Name, ""; p.sheets.len() > 1 {
			n.Ref.LastSheet = a.new.Sheets[p.sheets.to-1].Name
		}
	}
	if n.Kind == formula.Reference {
		n.Ref.From = formula.Corner{Row: p.lines[rows].from, Col: p.lines[cols].from, AbsRow: p.fixed[rows][0], AbsCol: p.fixed[cols][0]}
		n.Ref.To = formula.Corner{Row: p.lines[rows].to - 1, Col: p.lines[cols].to - 1, AbsRow: p.fixed[rows][1], AbsCol: p.fixed[cols][1]}
	}
}
