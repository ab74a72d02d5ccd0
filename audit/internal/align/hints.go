package align

import (
	"maps"
	"slices"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// hints say where references show the old lines to have gone. They decide among lines that are blank or alike.
type (
	hints       map[int]hintsOfLine
	hintsOfLine []hint
)

type hint struct {
	role   role
	new    int
	weight float64
}

// A role is what a line is to a reference.
type role uint8

const (
	onlyLine role = iota
	firstLine
	lastLine
	lostLine // the reference has become #REF!
)

func (h hints) add(old int, x hint) {
	const most = 8
	list := h[old]
	if i := slices.IndexFunc(list, func(y hint) bool { return x.role == y.role && x.new == y.new }); i >= 0 {
		list[i].weight += x.weight
	} else if len(list) < most {
		h[old] = append(list, x)
	}
}

func (l hintsOfLine) forKeeping(as int) (weight float64) {
	for _, h := range l {
		if h.role != lostLine && h.new == as {
			weight += h.weight
		}
	}
	return weight
}

// forDropping weighs the hints that a line was deleted just before a new one.
func (l hintsOfLine) forDropping(before int) (weight float64) {
	for _, h := range l {
		if h.role == lostLine || h.role == firstLine && h.new == before || h.role == lastLine && h.new == before-1 {
			weight += h.weight
		}
	}
	return weight
}

// lastDistance returns how far the last line that has hints has gone, by the weightiest of them.
func (h hints) lastDistance() (distance int) {
	last, weight := none, 0.0
	for old, list := range h {
		for _, x := range list {
			if x.role != lostLine && (old > last || old == last && x.weight > weight) {
				last, weight, distance = old, x.weight, x.new-old
			}
		}
	}
	return distance
}

type hintAt struct {
	old    int
	weight float64
}

// byDistance returns the hints from an old line on, by how far they say that it has gone.
func (h hints) byDistance(from int) map[int][]hintAt {
	found := map[int][]hintAt{}
	for _, old := range slices.Sorted(maps.Keys(h)) {
		for _, x := range h[old] {
			if old >= from && x.role != lostLine {
				found[x.new-old] = append(found[x.new-old], hintAt{old, x.weight})
			}
		}
	}
	return found
}

// gatherHints compares the references at the ends of each block, and in each name, with those that were there.
// A formula and all its copies weigh as much as one edit, so that no line is inserted just to explain one that was changed.
func (a *Alignment) gatherHints() {
	for s := range a.pairs() {
		blocks := map[*model.Formula]int{}
		for block := range s.new.Blocks.All() {
			blocks[block.Formula]++
		}
		for block := range s.new.Blocks.All() {
			weight := 1 / float64(blocks[block.Formula])
			if block.Rows() > 1 && block.Formula.Kind == model.Plain {
				weight /= 2
				a.hintsAt(s, grid.Pos{Row: block.Bottom - 1, Col: block.Left}, weight)
			}
			a.hintsAt(s, block.First(), weight)
		}
	}
	for _, name := range a.old.Names {
		if i, _ := a.namesake(name); i != none {
			a.hintsOf(nil, a.old.definition(&name), a.new.definition(&a.new.Names[i]), 1)
		}
	}
}

func (a *Alignment) hintsAt(s *sheetPair, at grid.Pos, weight float64) {
	if was, found := s.oldOf(at); found {
		a.hintsOf(s, new(s.old.at(was)), new(s.new.at(at)), weight)
	}
}

// hintsOf takes two formulas of a sheet or, without one, of a name.
func (a *Alignment) hintsOf(s *sheetPair, older, newer *contents, weight float64) {
	a.meter.Check()
	if older.form == nil || newer.form == nil || older.shape != newer.shape {
		return
	}
	weight /= float64(len(older.refs))
	for i := range older.refs {
		r, now := older.ref(i), newer.ref(i)
		target := a.pairOf(r)
		if target == nil || target.settled || !now.lost && now.sheets.from != target.new.index {
			continue
		}
		for axis, h := range target.hints {
			from, to, own := r.lines[axis], now.lines[axis], lineOf(older.at, axis)
			switch {
			case from.len() == sizes[axis], s == nil && r.fixed[axis] != [2]bool{true, true}:
			case now.lost:
				h.add(from.from, hint{lostLine, 0, weight / 2}) // it may have been the other axis
			case target == s && to.from-from.from == lineOf(newer.at, axis)-own && from.len() == to.len() && s.isRepeated(axis, own):
				// Any of the lines that are alike would say as much.
			case from.len() == 1 && to.len() == 1:
				h.add(from.from, hint{onlyLine, to.from, weight})
			default:
				if h.add(from.from, hint{firstLine, to.from, weight}); from.to < sizes[axis] {
					h.add(from.to-1, hint{lastLine, to.to - 1, weight})
				}
			}
		}
	}
}
