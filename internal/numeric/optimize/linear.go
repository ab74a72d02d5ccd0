package optimize

import (
	"math"
	"slices"
)

// A program is a linear problem: to minimise cost·x, with each row·x within its range.
type program struct {
	variables []Variable
	cost      []float64
	rows      [][]float64
	ranges    []Range
}

// linearPart returns the linear constraints, without a cost. Those on one variable become
// its bounds. It returns nil if they plainly contradict each other.
//
// Subtracting large constants leaves their rounding in a range. That is excused if lenient, and in any case
// where the variables are whole, for a hair may then decide a whole unit.
func (p *Problem) linearPart(lenient bool) *program {
	lp := &program{variables: slices.Clone(p.Variables), cost: make([]float64, len(p.Variables))}
	for _, c := range p.Constraints {
		if c.Linear == nil {
			continue
		}
		row, within := c.Linear.Coefficients, Range{c.Min - c.Linear.Constant, c.Max - c.Linear.Constant}
		if lenient || hasOnlyIntegers(row, p.Variables) {
			rounding := 1e-15 * c.Size
			within = Range{within.Min - rounding, within.Max + rounding}
		}
		switch first := slices.IndexFunc(row, func(a float64) bool { return a != 0 }); {
		case first < 0:
			if within.Miss(0) > c.allowance(0) {
				return nil
			}
		case largest(row[first+1:]) == 0:
			v, a, b := &lp.variables[first], within.Min/row[first], within.Max/row[first]
			v.Range = Range{max(v.Min, min(a, b)), min(v.Max, max(a, b))}
		default:
			lp.rows, lp.ranges = append(lp.rows, row), append(lp.ranges, within)
		}
	}
	if !lp.tighten() {
		return nil
	}
	return lp
}

func hasOnlyIntegers(row []float64, variables []Variable) bool {
	for j, a := range row {
		if a != 0 && !variables[j].Integer {
			return false
		}
	}
	return true
}

// tighten rounds the ranges of whole numbers inwards, and reports whether all still hold a number.
func (lp *program) tighten() bool {
	for j := range lp.variables {
		v := &lp.variables[j]
		switch {
		case v.Integer:
			v.Range, v.Start = v.multiplesOf(1), math.Round(v.Start)
		case v.Min > v.Max && v.Min-v.Max <= 1e-11*math.Abs(v.Max): // they differ only by rounding
			v.Min = v.Max
		}
		if v.Start = v.clamp(v.Start); v.Min > v.Max {
			return false
		}
	}
	for i, row := range lp.rows {
		if step := lp.step(row); step > 0 {
			lp.ranges[i] = lp.ranges[i].multiplesOf(step)
		}
		if lp.ranges[i].Min > lp.ranges[i].Max {
			return false
		}
	}
	return true
}

func (r Range) multiplesOf(step float64) Range {
	down := func(x float64) float64 { return math.Floor(x/step+min(1e-9+1e-13*math.Abs(x/step), 0.01)) * step }
	return Range{0 - down(-r.Min), down(r.Max)}
}

// step returns a number of which row·x is always a multiple, or else zero.
func (lp *program) step(row []float64) float64 {
	if !hasOnlyIntegers(row, lp.variables) {
		return 0
	}
	divisor := 0.0
	for _, a := range row {
		if a != math.Trunc(a) {
			return 0
		}
		for a = math.Abs(a); a != 0; {
			divisor, a = a, math.Mod(divisor, a)
		}
	}
	return divisor
}

// solve gives a result without its Allowed.
func (lp *program) solve(m *meter) Result {
	result := newTree(lp, m).search()
	if result.Status == Unbounded { // but for the integers. With any point that has those too, it is so.
		anyPoint := *lp
		anyPoint.cost = make([]float64, len(lp.cost))
		if result = newTree(&anyPoint, m).search(); result.X != nil {
			return Result{Status: Unbounded}
		}
	}
	for j, x := range result.X {
		switch v := lp.variables[j]; {
		case lp.cost[j] == 0 && !slices.ContainsFunc(lp.rows, func(row []float64) bool { return row[j] != 0 }):
			result.X[j] = v.Start
		case x != 0 && !v.Integer:
			result.X[j] = v.clamp(rounded(x, 1e-14*math.Abs(x)))
		}
	}
	return result
}
