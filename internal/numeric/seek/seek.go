// Package seek finds where a function of one number takes a given value.
//
// The function may have gaps, steps and poles, as a workbook's does. Call [Goal.From].
package seek

import (
	"math"
	"strconv"
)

// A Goal is what to look for, and where.
type Goal struct {
	// F gives NaN where it has no value.
	F     func(x float64) float64
	Value float64
	// Min and Max bound x. They may be infinite.
	Min, Max float64
	// Tolerance is how far F may be from Value. Zero means as near as F can get,
	// which must be within about seven digits.
	Tolerance float64
}

// A Point is an argument, the function's value there, and by how much that exceeds the goal.
type Point struct{ X, Y, Miss float64 }

func (p Point) defined() bool { return !math.IsNaN(p.Miss) }

func (p Point) nearerThan(q Point) bool {
	if p.Miss == q.Miss { // a far goal rounds away the difference between the values
		return p.Miss < 0 && p.Y > q.Y || p.Miss > 0 && p.Y < q.Y
	}
	return math.Abs(p.Miss) < math.Abs(q.Miss) || p.defined() && !q.defined()
}

func straddle(p, q Point) bool { return p.Miss <= 0 && q.Miss >= 0 || p.Miss >= 0 && q.Miss <= 0 }

// A Result is the point that meets a goal, or else the one that came nearest.
type Result struct {
	Point
	Met bool
	// Tolerance is the miss that was allowed there.
	Tolerance float64
}

type search struct {
	Goal
	best    Point   // of all that were tried
	allowed float64 // the tolerance at the last point that was judged
}

const (
	// The search moves out from the start by steps that grow from firstStep times its size.
	firstStep, growth, steps = 1e-3, 1.25, 200
	// Between bounds, no step is more than this share of their distance.
	longestStep = 1.0 / 128
	maxHalvings = 200
)

// From looks for the goal, first near start.
func (g Goal) From(start float64) Result {
	s := &search{Goal: g, best: Point{start, math.NaN(), math.NaN()}, allowed: g.Tolerance}
	origin := s.at(max(g.Min, min(start, g.Max)))
	if origin.Miss == 0 {
		return Result{origin, true, g.Tolerance}
	}
	step := firstStep * math.Abs(origin.X)
	if step == 0 {
		step = firstStep * firstStep
	}
	sides := [2][2]Point{{origin, origin}, {origin, origin}} // the last two points above and below
	for i := range steps + int(1/longestStep) {
		for k := range sides {
			before, last := sides[k][0], sides[k][1]
			x := max(g.Min, min(last.X+step*float64(1-2*k), g.Max))
			if x == last.X || math.IsInf(x, 0) || i >= steps && math.IsInf(g.Max-g.Min, 0) {
				continue
			}
			if before == last && k == 1 {
				before = sides[0][1]
			}
			next := s.at(x)
			if found, ok := s.examine(before, last, next); ok {
				return Result{s.tidy(found), true, s.allowed}
			}
			sides[k] = [2]Point{last, next}
		}
		step = min(step*growth, (g.Max-g.Min)*longestStep)
	}
	return Result{s.best, math.Abs(s.best.Miss) <= g.Tolerance, g.Tolerance}
}

func (s *search) at(x float64) Point {
	y := s.F(x)
	p := Point{x, y, y - s.Value}
	if p.nearerThan(s.best) {
		s.best = p
	}
	return p
}

// meets reports whether p, the nearest point in an interval of some width, is near enough.
func (s *search) meets(p Point, width float64) bool {
	if s.allowed = s.Tolerance; s.allowed == 0 {
		s.allowed = s.noise(p.X, width)
	}
	return math.Abs(p.Miss) <= s.allowed
}

// noise returns the largest miss at x that is F's own rounding, and not a step
// over the goal. XIRR, for one, moves in steps of 1e-8.
func (s *search) noise(x, width float64) float64 {
	const excelsTolerance = 1e-3 // the default of its Goal Seek
	size, onePercent := math.Abs(s.Value), math.Abs(x)/100
	// The width shows the scale of F when x is near zero. It grows with the
	// distance from the start, so it must not excuse much.
	near, far := s.rise(x, onePercent), s.rise(x, max(onePercent, width))
	ofInput := min(1e-5*near, excelsTolerance*max(size, 1)) // the seventh digit of x
	ofOutput := min(1e-7*max(size, 1), far/10)              // that of F, if the steps around are as small
	return max(1e-9*max(size, far), ofInput, ofOutput)
}

// rise returns how far F is from the goal at some distance from x. Taking the
// lesser side keeps a pole or a cliff from excusing a real miss.
func (s *search) rise(x, distance float64) float64 {
	least := math.Inf(1)
	for _, beside := range [...]float64{max(x-distance, s.Min), min(x+distance, s.Max)} {
		if p := s.at(beside); beside != x && p.defined() {
			least = min(least, math.Abs(p.Miss))
		}
	}
	if math.IsInf(least, 0) {
		return 0
	}
	return least
}

// examine looks for the goal around three points in a row, of which only the last is new.
func (s *search) examine(before, last, next Point) (Point, bool) {
	switch {
	case straddle(last, next):
		return s.bisect(last, next)
	case last.defined() && !next.defined():
		return s.approach(last, next)
	case next.defined() && !last.defined():
		return s.approach(next, last)
	case before.defined() && last.nearerThan(before) && last.nearerThan(next):
		return s.descend(before, last, next)
	}
	return last, false
}

// bisect closes in on a change of sign, which may prove to be a step or a pole.
func (s *search) bisect(a, b Point) (Point, bool) {
	width := math.Abs(b.X - a.X)
	for range maxHalvings {
		x := a.X/2 + b.X/2
		if x == a.X || x == b.X || a.Miss == 0 || b.Miss == 0 {
			break
		}
		switch mid := s.at(x); {
		case !mid.defined():
			return mid, false
		case straddle(a, mid):
			b = mid
		default:
			a = mid
		}
	}
	if b.nearerThan(a) {
		a = b
	}
	return a, s.meets(a, width)
}

// approach follows the function to the edge of a gap.
func (s *search) approach(inside, outside Point) (Point, bool) {
	for range maxHalvings {
		x := inside.X/2 + outside.X/2
		if x == inside.X || x == outside.X {
			break
		}
		switch mid := s.at(x); {
		case !mid.defined():
			outside = mid
		case straddle(inside, mid):
			return s.bisect(inside, mid)
		default:
			inside = mid
		}
	}
	return inside, false
}

// descend follows a dip, in which the function may touch the goal or cross it twice.
func (s *search) descend(a, low, b Point) (Point, bool) {
	const golden = 0.381966
	width := math.Abs(b.X - a.X)
	for range maxHalvings / 2 {
		if math.Abs(a.X-low.X) > math.Abs(b.X-low.X) {
			a, b = b, a
		}
		switch p := s.at(low.X + golden*(b.X-low.X)); {
		case straddle(low, p):
			return s.bisect(low, p)
		case p.nearerThan(low):
			a, low = low, p
		default:
			b = p
		}
	}
	return low, s.meets(low, width)
}

// tidy returns the point of fewest digits that is as good as p.
func (s *search) tidy(p Point) Point {
	for digits := range 16 {
		x, _ := strconv.ParseFloat(strconv.FormatFloat(p.X, 'e', digits-1, 64), 64)
		if digits == 0 {
			x = math.Round(p.X)
		}
		if s.Min <= x && x <= s.Max {
			if q := s.at(x); !p.nearerThan(q) {
				return q
			}
		}
	}
	return p
}
