package align

import (
	"cmp"
	"math"
	"slices"

	"github.com/calc/calc/internal/excel/value"
)

// A Share is what some edits did to a target. Its Value is what they left.
type Share struct {
	Step
	// Change is NaN if the target was not a number both before and after them.
	Change float64
}

// Change returns the difference of two values, or NaN unless they are numbers. A blank counts as zero.
func Change(from, to value.Value) float64 {
	number := func(v value.Value) float64 {
		switch {
		case v.IsNumber():
			return v.Float()
		case v.IsBlank():
			return 0
		}
		return math.NaN()
	}
	return number(to) - number(from)
}

// Shares returns those that are not nothing: first any that are no number, in the order of the steps, and then the largest.
// Where the first and the last value are numbers, all the shares are: edits that break the target and mend it have one together.
func (a *Alignment) Shares(steps []Step) (shares []Share) {
	const noise = 1e-14 // a sum rounds otherwise once its terms have moved
	from, last := steps[0].Value, steps[len(steps)-1].Value
	inNumbers := !math.IsNaN(Change(from, last))
	if !inNumbers && distance(from, last) == 0 {
		return nil
	}
	const lump = -1
	known := map[int]int{} // the shares of lone edits, which may have two steps, and of the lump
	var s Share
	for _, step := range steps[1:] {
		s.Edits, s.Lumped = append(s.Edits, step.Edits...), s.Lumped || step.Lumped
		if s.Value, s.Change = step.Value, Change(from, step.Value); inNumbers && math.IsNaN(s.Change) {
			continue
		}
		if distance(from, s.Value) == 0 || s.Change == 0 || math.Abs(s.Change) <= noise*math.Abs(from.Float()) {
			s = Share{}
			continue
		}
		s.Edits = slices.Compact(slices.Sorted(slices.Values(s.Edits)))
		key, joins := lump, !math.IsNaN(s.Change) && (s.Lumped || len(s.Edits) == 1)
		if len(s.Edits) == 1 {
			key = s.Edits[0]
		}
		if i, found := known[key]; joins && found {
			shares[i].Change += s.Change
			shares[i].Edits = append(shares[i].Edits, s.Edits...)
		} else if shares = append(shares, s); joins {
			known[key] = len(shares) - 1
		}
		from, s = s.Value, Share{}
	}
	for i := range shares {
		shares[i].Edits = slices.Compact(slices.Sorted(slices.Values(shares[i].Edits)))
	}
	shares = slices.DeleteFunc(a.joinCancelled(shares), func(s Share) bool { return s.Change == 0 })
	// NaN is the least of numbers.
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(-math.Abs(a.Change), -math.Abs(b.Change)) })
	return shares
}

// joinCancelled gives the share of a sort those of edits to its cells that take most of it back, and leaves them with nothing.
// Such parts come of a list that no version had, as when rows are in the order of a date that is yet to be corrected.
func (a *Alignment) joinCancelled(shares []Share) []Share {
	for i := range shares {
		s := &shares[i]
		sorts := slices.DeleteFunc(slices.Clone(s.Edits), func(e int) bool { return a.Edits[e].Kind != Sort })
		var against []*Share
		net := s.Change
		for j := 0; len(sorts) > 0 && j < len(shares); j++ {
			other := &shares[j]
			if len(other.Edits) != 1 || !(other.Change*s.Change < 0) {
				continue
			}
			e := &a.Edits[other.Edits[0]]
			takes := func(sort int) bool {
				return a.Edits[sort].New.Sheet == e.New.Sheet && a.Edits[sort].New.Covers(e.New.Rect)
			}
			if (e.Kind == Value || e.Kind == Formula) && slices.ContainsFunc(sorts, takes) {
				against, net = append(against, other), net+other.Change
			}
		}
		if math.Abs(net) < math.Abs(s.Change)/2 {
			for _, other := range against {
				s.Edits, other.Change = append(s.Edits, other.Edits...), 0
			}
			s.Change = net
			slices.Sort(s.Edits)
		}
	}
	return shares
}
