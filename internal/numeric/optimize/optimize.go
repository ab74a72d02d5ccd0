// Package optimize finds the least value of a function of several numbers, under constraints.
//
// Start with [Problem.Minimize]. A linear problem goes to a simplex, with branch and bound for
// its integers, and each verdict is checked against the problem's own coefficients. Any other gets
// sequential quadratic programming from many starts, and differential evolution. The function may
// have kinks, steps and gaps, as a workbook's does.
//
// Effort is bounded by counting work, never by the clock, so a problem always has the same result.
package optimize

import (
	"context"
	"math"
	"slices"
)

// A Range is the numbers from Min to Max, which may be infinite.
type Range struct{ Min, Max float64 }

// Miss returns how far x lies outside the range.
func (r Range) Miss(x float64) float64 { return max(r.Min-x, x-r.Max, 0) }

func (r Range) clamp(x float64) float64 { return max(r.Min, min(x, r.Max)) }

// A Variable is a number to be chosen.
type Variable struct {
	Range
	Start   float64
	Integer bool
}

// A Linear is a constant plus a multiple of each variable.
type Linear struct {
	Coefficients []float64
	Constant     float64
}

func (l *Linear) isConstant() bool { return l != nil && largest(l.Coefficients) == 0 }

// A Constraint keeps a function of the variables within a range.
type Constraint struct {
	Range
	// Linear is the function, if it is known to be linear.
	Linear *Linear
	// Size is that of the constants in the function, whose rounding is to be excused.
	Size float64
}

// A Problem is an objective to minimise.
type Problem struct {
	Variables   []Variable
	Constraints []Constraint
	// Objective is nil unless it is known to be linear. If it is constant, any feasible point will do.
	Objective *Linear
	// Evaluate returns, for each point, the objective and then each constraint's function. NaN is no value.
	Evaluate func(points [][]float64) ([][]float64, error)
	// Cost is about how many nanoseconds one point takes.
	Cost int
}

// A Status says what is known of a [Result].
type Status uint8

// The statuses. Only the first three come with a solution.
const (
	Proven     Status = iota // no point is better
	Local                    // the search came to rest where its slopes can be trusted
	Feasible                 // there may be better ones, even nearby
	Infeasible               // no point meets the constraints
	Unbounded                // there are ever better ones
	NotFound                 // none was found that meets the constraints
	Diverged                 // ever better ones were found, until the numbers grew too large
)

// A Result is the best point that was found.
type Result struct {
	Status Status
	// X is nil if there is nothing to show. With NotFound it is the point that came nearest, or the start if none had values.
	X []float64
	// Allowed is how far each constraint may miss at X, and still count as met.
	Allowed []float64
	// Gap is the most by which the objective could be less, or infinite if that is unknown.
	Gap float64
}

// Minimize solves the problem. An error is that of ctx or of Evaluate.
func (p Problem) Minimize(ctx context.Context) (Result, error) {
	needsLeniency := func(c Constraint) bool {
		return c.Linear != nil && c.Size > 0 && !hasOnlyIntegers(c.Linear.Coefficients, p.Variables)
	}
	result, err := p.minimize(ctx, false)
	if err == nil && result.Status == Infeasible && slices.ContainsFunc(p.Constraints, needsLeniency) {
		return p.minimize(ctx, true)
	}
	return result, err
}

func (p Problem) minimize(ctx context.Context, lenient bool) (Result, error) {
	m := &meter{ctx: ctx}
	relaxed := p.linearPart(lenient)
	if relaxed == nil {
		return Result{Status: Infeasible}, nil
	}
	p.Variables = relaxed.variables
	isLinear := p.Objective != nil && !slices.ContainsFunc(p.Constraints, func(c Constraint) bool { return c.Linear == nil })
	if m.allow(briefWork); isLinear {
		relaxed.cost = p.Objective.Coefficients
		m.allow(proofWork)
	}
	result := relaxed.solve(m)
	switch {
	case m.failure() != nil || result.Status == Infeasible:
		return result, m.failure()
	case !isLinear:
		return newSearch(&p, m).run(result.X), m.failure()
	case result.X == nil:
		return result, nil
	case p.Objective.isConstant(): // then a point near the start is more welcome than a corner
		if near := newSearch(&p, m).nearStart(); near.Status == Proven {
			return near, m.failure()
		}
	}
	for _, c := range p.Constraints {
		_, terms := dot(c.Linear.Coefficients, result.X)
		result.Allowed = append(result.Allowed, c.allowance(terms))
	}
	return result, m.failure()
}

// allowance returns the miss that is excused in a constraint whose terms have some size. That is seven digits,
// which admits the eight of XIRR, but no more than the precision of Excel's Solver unless rounding demands it.
func allowance(size float64) float64 { return max(1e-11*size, min(1e-7*size, solversPrecision)) }

const solversPrecision = 1e-6

func (c Constraint) allowance(terms float64) float64 {
	if c.Linear.isConstant() { // its terms have cancelled, as in a balance check, and their size is unknown
		return max(allowance(c.Size), solversPrecision)
	}
	return allowance(max(terms, c.Size))
}

// The work that each stage may do, in about nanoseconds.
const (
	briefWork  = 2e9
	searchWork = 10e9
	proofWork  = 40e9
)

// A meter counts work, and keeps the first failure.
type meter struct {
	ctx  context.Context
	err  error
	left float64
}

func (m *meter) allow(work float64) { m.left = work }
func (m *meter) charge(work int)    { m.left -= float64(work) }
func (m *meter) spent() bool        { return m.left <= 0 || m.failure() != nil }

func (m *meter) failure() error {
	if m.err == nil {
		m.err = m.ctx.Err()
	}
	return m.err
}

// dot returns the sum of some products, and that of their sizes, against which its rounding is judged.
func dot(a, b []float64) (sum, terms float64) {
	b = b[:len(a)]
	for i, x := range a {
		product := float64(x * b[i])
		sum, terms = sum+product, terms+math.Abs(product)
	}
	return sum, terms
}

func largest(xs []float64) (size float64) {
	for _, x := range xs {
		size = max(size, math.Abs(x))
	}
	return size
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func matrix(rows, cols int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*cols), cols))
}

// rounded returns the short decimal that lies within some distance of x, if there
// is one so short that it is unlikely to be there by chance, and otherwise x.
func rounded(x, within float64) float64 {
	digits := -int(math.Ceil(math.Log10(within))) - 3
	short := math.Round(x*math.Pow10(digits)) / math.Pow10(digits)
	if digits < 0 {
		short = math.Round(x/math.Pow10(-digits)) * math.Pow10(-digits)
	}
	if math.Abs(short-x) <= within {
		return short + 0 // not -0
	}
	return x
}
