package align

import (
	"cmp"
	"iter"
	"slices"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/grid"
)

// A list is a band whose lines may have been sorted without the rest of the sheet.
type list struct {
	axis int
	band span // old lines across
	// in has the pairing across the axis alone.
	in *sheetPair
	// old and new are of the constants of each line. Formulas would mislead, for the first of a running balance stays at the top.
	old, new []profile
	// unlike has a deletion for each old line that the new version lacks, and then an insertion for each that is new.
	unlike []shift
	// doubtful has the pairs among those that may be one record with a new key, and may be two that have much in common.
	doubtful []pair
	// rekeyed has the old lines of such pairs, in a list that takes each for one record. They cost [sheetPair.typing].
	rekeyed map[int]bool
}

// lists returns the band in which most lines are out of order, or else out of place, and the whole sheet if it seems to have shifts.
// One that has doubtful pairs is returned in both ways.
func (s *sheetPair) lists(meter *budget.Meter, axis int) (lists []*list) {
	in := &sheetPair{old: s.old, new: s.new}
	if s.lines[1-axis].unmoved == nil {
		in.lines[1-axis] = s.lines[1-axis]
	}
	bands, most := in.bands(meter, axis, allOf(axis), allOf(axis)), []int{0, 0}
	for _, band := range bands {
		held := meter.Held()
		l := in.newList(meter, axis, band)
		anchors := (&matcher{old: l.old, new: l.new, meter: meter}).anchors()
		outOfOrder := len(slices.DeleteFunc(longestRising(anchors), func(inOrder bool) bool { return inOrder }))
		moved := []int{outOfOrder, len(slices.DeleteFunc(anchors, func(p pair) bool { return p.old == p.new }))}
		if slices.Compare(moved, most) > 0 && (band.len() > 1 || moved[1] > mostCrossing) { // a few single cells were more likely retyped
			lists, most = []*list{l}, moved
		} else {
			meter.HoldOnly(held)
		}
	}
	if (len(s.lines[axis].shifts) > 0 || s.hints[axis].lastDistance() != 0) && len(bands) > len(lists) {
		lists = slices.Insert(lists, 0, in.newList(meter, axis, span{0, bands[len(bands)-1].to}))
	}
	for _, l := range lists {
		if len(l.doubtful) > 0 {
			lists = append(lists, l.withNewKeys(meter))
		}
	}
	return slices.DeleteFunc(lists, func(l *list) bool { return len(l.unlike) > (len(l.old)+len(l.new))*3/4 }) // it was pasted over
}

// withNewKeys returns the list in which each doubtful pair is one record. With its sort, that costs just what deleting the one
// line and inserting the other does, so references decide.
func (l *list) withNewKeys(meter *budget.Meter) *list {
	other := &list{axis: l.axis, band: l.band, in: new(*l.in), old: l.old, new: slices.Clone(l.new), rekeyed: map[int]bool{}}
	known := map[shift]bool{}
	for _, p := range l.doubtful {
		gaps := [...]shift{{kind: Delete, old: span{p.old, p.old + 1}}, {kind: Insert, new: span{p.new, p.new + 1}}}
		if known[gaps[1]] {
			continue
		}
		other.new[p.new], other.rekeyed[p.old] = l.old[p.old], true
		for _, gap := range gaps {
			known[gap] = true
			other.in.typing += l.in.costOf(meter, l.axis, new(l.in.editOf(l.axis, gap)))
		}
		other.in.typing -= (editCost + cellCost) * int(l.old[p.old].cells) / 2
	}
	if len(l.unlike) == 2 { // where others have come or gone too, it takes more to tell these from a leaver and a joiner
		other.in.typing -= sortCost
	}
	other.unlike = slices.DeleteFunc(slices.Clone(l.unlike), func(gap shift) bool { return known[gap] })
	return other
}

func (s *sheetPair) newList(meter *budget.Meter, axis int, band span) *list {
	const lineBytes = 200 // with those of whoever pairs them
	l := &list{axis: axis, band: band, in: s}
	across := [...]span{band, s.listOf(axis, &shift{list: band})}
	for side, lines := range [...]*[]profile{&l.old, &l.new} {
		count := 0
		if across[side].len() > 0 {
			count = spanOf([...]*sheet{s.old, s.new}[side].Cells.Used(rectOf(axis, allOf(axis), across[side])), axis).to
		}
		meter.Hold(count * lineBytes)
		*lines = make([]profile, count)
		for line, cell := range l.constants(meter, side, span{0, count}) {
			(*lines)[line].add(cell)
		}
	}
	l.identify(meter)
	return l
}

// constants yields the line of each in some lines of the old side (0) or the new, and a hash of it and of its place across.
func (l *list) constants(meter *budget.Meter, side int, lines span) iter.Seq2[int, uint64] {
	sheet := [...]*sheet{l.in.old, l.in.new}[side]
	return func(yield func(int, uint64) bool) {
		for old := l.band.from; old < l.band.to; old++ {
			across := [...]int{old, l.in.lines[1-l.axis].newOf(old)}
			if across[1] == none {
				continue
			}
			for at, value := range sheet.cellsIn(rectOf(l.axis, lines, span{across[side], across[side] + 1})) {
				meter.Check()
				if sheet.contents(at, value).constant != grid.Blank && !yield(lineOf(at, l.axis), mix(mix(0, sheet.hash(value)), uint64(old))) {
					return
				}
			}
		}
	}
}

// mostSharing is how many lines may have a constant that is to identify one.
const mostSharing = 2

// identify gives each line that was edited its old profile, so that it is found wherever it has gone. It must have kept half of its
// constants, and among them one that few other lines have. The rest of the lines that have no equal are [list.unlike].
func (l *list) identify(meter *budget.Meter) {
	const mostFields = 500    // with more, the list runs the other way
	spare := map[uint64]int{} // how many more old lines than new have a hash
	for i := range max(len(l.old), len(l.new)) {
		if was, is := hashOf(l.old, i), hashOf(l.new, i); was != is {
			spare[was]++
			spare[is]--
		}
	}
	if delete(spare, 0); l.band.len() > mostFields {
		return
	}
	var edited []int
	sharing := map[uint64][]int{} // the new lines that have a constant of those
	for i := range l.old {
		if spare[l.old[i].hash] > 0 {
			edited = append(edited, i)
			for _, cell := range l.constants(meter, 0, span{i, i + 1}) {
				sharing[cell] = nil
			}
		}
	}
	for j, cell := range l.constants(meter, 1, span{0, min(len(edited), 1) * len(l.new)}) {
		if lines, isWanted := sharing[cell]; isWanted && len(lines) <= mostSharing {
			sharing[cell] = append(lines, j)
		}
	}
	for _, i := range edited {
		if spare[l.old[i].hash]--; spare[l.old[i].hash] < 0 {
			spare[l.old[i].hash] = 0
			continue
		}
		heir, isSure := l.heirOf(meter, i, sharing, spare)
		if isSure {
			spare[l.new[heir].hash]++
			l.new[heir] = l.old[i]
			continue
		}
		if l.unlike = append(l.unlike, shift{kind: Delete, old: span{i, i + 1}}); heir != none {
			l.doubtful = append(l.doubtful, pair{i, heir})
		}
	}
	l.doubtful = slices.DeleteFunc(l.doubtful, func(p pair) bool { return spare[l.new[p.new].hash] >= 0 }) // a surer one took it
	for j := range l.new {
		if spare[l.new[j].hash] < 0 {
			spare[l.new[j].hash]++
			l.unlike = append(l.unlike, shift{kind: Insert, new: span{j, j + 1}})
		}
	}
}

// heirOf returns the new line that an old one became, or may have, or none.
func (l *list) heirOf(meter *budget.Meter, old int, sharing map[uint64][]int, spare map[uint64]int) (heir int, isSure bool) {
	const mostTries = 4
	heir = none
	var tried []int
	for _, cell := range l.constants(meter, 0, span{old, old + 1}) {
		for _, j := range sharing[cell] {
			if len(sharing[cell]) > mostSharing || spare[l.new[j].hash] >= 0 || len(tried) == mostTries || slices.Contains(tried, j) {
				continue
			}
			tried = append(tried, j)
			if kept, isSure := l.keptHalf(meter, old, j); isSure {
				return j, true
			} else if kept && heir == none {
				heir = j
			}
		}
	}
	return heir, false
}

// keptHalf takes a line's first constant for its key. If that has changed, and not alone, just half leaves a doubt,
// for two records often share as much.
func (l *list) keptHalf(meter *budget.Meter, old, line int) (kept, isSure bool) {
	cells, keys := map[uint64]bool{}, [2]uint64{}
	for side, line := range [...]int{old, line} {
		for _, cell := range l.constants(meter, side, span{line, line + 1}) {
			cells[cell], keys[side] = true, cmp.Or(keys[side], cell)
		}
	}
	was, is := int(l.old[old].cells), int(l.new[line].cells)
	lead := 2*(was+is-len(cells)) - max(was, is)
	return lead >= 0, lead > 0 || lead == 0 && (keys[0] == keys[1] || max(was, is) == 2)
}

// hashOf is 0 for a blank line.
func hashOf(lines []profile, line int) uint64 {
	if line < len(lines) {
		return lines[line].hash
	}
	return 0
}
