package align

import (
	"maps"
	"slices"
)

// reorder pairs all the lines that some insertions and deletions leave. One that is like none was typed or cleared.
//
// Where one record went and another came, the first reading has them deleted and inserted. Only if the rest have changed their order
// is there a second, in which the one was typed over the other before the sort.
func (l *list) reorder(gaps []shift) []*sheetPair {
	frame := frameOf(gaps, len(l.old), len(l.new))
	olds, news := paired(frame.to), paired(frame.from)
	was, is := make([]uint64, len(olds)), make([]uint64, len(news))
	for k := range olds {
		was[k], is[k] = hashOf(l.old, olds[k]), hashOf(l.new, news[k])
	}
	var kept, overtyped []pair
	var cleared, entered, order []int
	pairs, typed := permutation(was, is), map[int]bool{}
	for k, inOrder := range longestRising(pairs) {
		to := pairs[k].new
		p, isFilled := pair{olds[k], news[to]}, was[k] != 0 && is[to] != 0
		switch {
		case was[k] == is[to]:
			if !inOrder && l.rekeyed[p.old] {
				typed[p.old] = true
			}
			if isFilled {
				order = append(order, to)
			}
		case inOrder && (k == to || isFilled && k > 0 && to == pairs[k-1].new+1): // it was edited where it stood
		case k == to && was[k] == 0: // or typed there
		case isFilled:
			overtyped = append(overtyped, p)
			continue
		case was[k] != 0:
			typed[p.old], cleared = true, append(cleared, p.old)
		default:
			typed[p.old], entered = true, append(entered, p.new)
		}
		kept = append(kept, p)
	}
	readings := []*sheetPair{l.pairedAs(&frame, kept, typed, typingCost(cleared, entered))}
	if overtyped == nil || slices.IsSorted(order) {
		return readings
	}
	typed, cost := maps.Clone(typed), typingCost(cleared, entered)
	for _, p := range overtyped { // a record gains nothing by taking over the cells of another
		typed[p.old] = true
		cost += shiftCost + cellCost*l.in.old.countFilled(rectOf(l.axis, span{p.old, p.old + 1}, l.band))
	}
	kept = append(kept, overtyped...)
	slices.SortFunc(kept, func(p, q pair) int { return p.old - q.old })
	return append(readings, l.pairedAs(&frame, kept, typed, cost))
}

// pairedAs returns the reading in which only some lines of a frame have partners. They are in the old order.
func (l *list) pairedAs(frame *lineMap, pairs []pair, typed map[int]bool, typing int) *sheetPair {
	to, moved := slices.Repeat([]int{none}, len(frame.to)), make([]bool, len(frame.to))
	for k, inOrder := range longestRising(pairs) {
		to[pairs[k].old], moved[pairs[k].old] = pairs[k].new, !inOrder
	}
	s := l.in.with(l.axis, newLineMap(to, moved, len(frame.from), sortRule{mostMoves: mostCrossing, typed: typed}))
	s.typing += typing
	return s
}

// permutation pairs as many old hashes as new. Equal ones keep their order, as Excel's sort leaves them, and blanks stay where they can.
// Each of the rest takes the place after its neighbour, or its own, or else the first that is free.
func permutation(was, is []uint64) []pair {
	places, taken := map[uint64][]int{}, make([]bool, len(is))
	for k, h := range is {
		if h != 0 {
			places[h] = append(places[h], k)
		}
	}
	pairs := make([]pair, len(was))
	take := func(k, to int) {
		if pairs[k].new == none && to < len(taken) && !taken[to] {
			pairs[k].new, taken[to] = to, true
		}
	}
	for k, h := range was {
		if pairs[k] = (pair{k, none}); len(places[h]) > 0 {
			take(k, places[h][0])
			places[h] = places[h][1:]
		} else if h == 0 && is[k] == 0 {
			take(k, k)
		}
	}
	for k := 1; k < len(was); k++ {
		if next := pairs[k-1].new + 1; was[k] != 0 && next > 0 && next < len(is) && is[next] != 0 {
			take(k, next)
		}
	}
	for k := range was {
		take(k, k)
	}
	for k, free := 0, 0; k < len(was); k++ {
		for ; pairs[k].new == none; free++ {
			take(k, free)
		}
	}
	return pairs
}

// frameOf marks the lines of some gaps as none, among at least so many of each version, and adds blank lines until the rest are as many.
func frameOf(gaps []shift, olds, news int) (frame lineMap) {
	added := gained(gaps)
	for _, gap := range gaps {
		olds, news = max(olds, gap.old.to), max(news, gap.new.to)
	}
	olds = max(olds, news-added)
	frame.to, frame.from = make([]int, olds), make([]int, olds+added)
	for _, gap := range gaps {
		copy(frame.to[gap.old.from:], slices.Repeat([]int{none}, gap.old.len()))
		copy(frame.from[gap.new.from:], slices.Repeat([]int{none}, gap.new.len()))
	}
	return frame
}
