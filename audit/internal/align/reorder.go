package align

import "slices"

// reorder pairs all the lines that some insertions and deletions leave. One that is like none was typed or cleared.
func (l *list) reorder(gaps []shift) *sheetPair {
	frame := frameOf(gaps, len(l.old), len(l.new))
	olds, news := paired(frame.to), paired(frame.from)
	was, is := make([]uint64, len(olds)), make([]uint64, len(news))
	for k := range olds {
		was[k], is[k] = hashOf(l.old, olds[k]), hashOf(l.new, news[k])
	}
	pairs := permutation(was, is)
	var cleared, entered []int
	moved, typed, overtyped := make([]bool, len(frame.to)), map[int]bool{}, 0
	for k, inOrder := range longestRising(pairs) {
		old, to := olds[k], pairs[k].new
		isRetyped := k > 0 && to == pairs[k-1].new+1 && inOrder && was[k] != 0 && is[to] != 0 // where it stood
		if frame.to[old], moved[old] = news[to], !inOrder; was[k] == is[to] || isRetyped || k == to {
			continue
		}
		if typed[old] = true; was[k] != 0 {
			cleared = append(cleared, old)
		}
		if is[to] != 0 {
			entered = append(entered, news[to])
		}
		if was[k] != 0 && is[to] != 0 { // an item gains nothing by taking over the cells of another
			overtyped += l.in.old.countFilled(rectOf(l.axis, span{old, old + 1}, l.band))
		}
	}
	s := l.in.with(l.axis, newLineMap(frame.to, moved, len(frame.from), sortRule{mostMoves: mostCrossing, typed: typed}))
	s.typing = typingCost(cleared, entered) + cellCost*overtyped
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
