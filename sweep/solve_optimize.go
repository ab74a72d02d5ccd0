package sweep

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/optimize"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/interp"
)

// Optimize is Excel's Solver. It finds the inputs that meet a problem's goals and constraints with the best
// objective, checks them by a recalculation, and stores them. Failing that it changes nothing, and
// returns an [*UnsolvedError]. The same workbook and problem always give the same solution.
//
// The clock and the random numbers stand still, as they do for [Solve].
func Optimize(ctx context.Context, engine *interp.Engine, problem Problem) (*Solution, error) {
	if engine == nil {
		return nil, errNoEngine
	}
	s := (*core.Handle)(engine).Reveal()
	return core.Query(ctx, s, func(ctx context.Context) (*Solution, error) {
		if err := s.SyncSource(ctx); err != nil {
			return nil, err
		}
		o := &optimizer{ctx: ctx, moment: s.Moment()}
		var err error
		if o.statement, err = state(ctx, s, problem); err != nil {
			return nil, err
		}
		if err := o.compile(); err != nil {
			return nil, err
		}
		found, err := o.search(0)
		if err == nil && !found.isSolved() && slices.ContainsFunc(problem.Goals, func(g Goal) bool { return g.Tolerance > 0 }) {
			found, err = o.search(1)
		}
		if err != nil {
			return nil, err
		}
		return o.store(s, found)
	})
}

// An optimizer is the state of one call of [Optimize].
type optimizer struct {
	*statement
	ctx    context.Context
	moment core.Moment

	// cells are those that the problem reads. The first is an input, so that the others may have forms.
	cells    []namedCell
	columns  map[model.Place]int
	sides    [][2]int // the columns of each condition
	compiled core.Function
	shape    core.Shape
}

// A finding is the end of a search, and the values of the optimizer's cells there, from a recalculation.
type finding struct {
	Solution
	notNumber string
	x, values []float64
	session   *core.Session // that was recalculated
}

func (f *finding) isSolved() bool {
	return f.Status == StatusProven || f.Status == StatusLocal || f.Status == StatusFeasible
}

func (o *optimizer) column(cell namedCell) int {
	if _, ok := o.columns[cell.Place]; !ok {
		o.columns[cell.Place], o.cells = len(o.cells), append(o.cells, cell)
	}
	return o.columns[cell.Place]
}

func (o *optimizer) compile() (err error) {
	o.columns = map[model.Place]int{}
	o.column(o.inputs[0])
	for _, c := range o.conditions {
		o.sides = append(o.sides, [2]int{o.column(c.left), o.column(c.right)})
	}
	if o.objective != nil {
		o.column(*o.objective)
	}
	if _, err := o.RecalcAt(o.ctx, o.moment); err != nil {
		return err
	}
	if o.compiled, err = o.Compile(o.ctx, placesOf(o.inputs), placesOf(o.cells)); err != nil {
		return err
	}
	if o.shape = o.compiled.ForSearch(); o.shape.Forms == nil {
		o.shape.Forms = o.plainForms()
	}
	return cmp.Or(o.checkSupport(), o.checkStatement())
}

// checkSupport refuses a formula between the inputs and the results that would keep its stored result whatever is tried.
func (o *optimizer) checkSupport() error {
	var inputs []model.Area
	for _, input := range o.inputs {
		inputs = append(inputs, input.Area())
	}
	varying := o.Dependents(o.ctx, inputs...)
	for _, u := range o.Unsupported(o.ctx) {
		if !overlaps(varying, u.At.Area()) {
			continue
		}
		spoilt := append(o.Dependents(o.ctx, u.At.Area()), u.At.Area())
		if slices.ContainsFunc(o.cells, func(cell namedCell) bool { return overlaps(spoilt, cell.Area()) }) {
			return o.ErrorIn(u.At.Area(), fmt.Errorf("the problem depends on it, but we cannot compute %s", u.What))
		}
	}
	return nil
}

// plainForms returns the forms that need no compiler: those of the inputs and of constants.
func (o *optimizer) plainForms() []*vector.Affine {
	forms := make([]*vector.Affine, len(o.cells))
	for k, at := range placesOf(o.cells) {
		if j := o.inputIndex(at); j >= 0 {
			forms[k] = &vector.Affine{Terms: []vector.Term{{Slot: j, Factor: 1}}}
		} else if c := cellAt(o, at); c.IsNumber() && o.FormulaAt(o.ctx, at) == "" {
			forms[k] = &vector.Affine{Constant: c.Float()}
		}
	}
	return forms
}

// checkStatement refuses what is surely a slip: an objective that no input affects, or a constant that is no number.
func (o *optimizer) checkStatement() error {
	if o.objective != nil {
		if form := o.shape.Forms[o.column(*o.objective)]; form != nil && len(form.Terms) == 0 {
			return fmt.Errorf("%s does not depend on the cells to change", o.objective.name)
		}
	}
	for _, c := range o.conditions {
		for _, side := range []namedCell{c.left, c.right} {
			if math.IsNaN(numberIn(cellAt(o, side.Place))) && o.FormulaAt(o.ctx, side.Place) == "" && o.inputIndex(side.Place) < 0 {
				return fmt.Errorf("constraint %v: %s is not a number", c, side.name)
			}
		}
	}
	return nil
}

// numberIn returns what a cell is as an operand of arithmetic, or NaN for a text or an error.
func numberIn(c grid.Cell) float64 {
	if c = vector.ToNumber.Scalar(c, 0, 0); c.IsNumber() {
		return c.Float()
	}
	return math.NaN()
}

// search solves the problem, with some share of the goals' tolerances. The compiled function is quick, but has
// random numbers and a clock of its own. So the workbook has the last word, and is itself searched if it disagrees.
func (o *optimizer) search(leeway float64) (*finding, error) {
	found, agreed, err := o.searchWith(o.play, o.shape, leeway)
	if err != nil || agreed {
		return found, err
	}
	const perClone, perFormula = 100_000, 200
	plain := core.Shape{Cost: perClone + perFormula*o.Book().Formulas(), Forms: o.plainForms()}
	found, _, err = o.searchWith(o.recalculateEach, plain, leeway)
	return found, err
}

var statuses = [...]SolutionStatus{
	optimize.Proven: StatusProven, optimize.Local: StatusLocal, optimize.Feasible: StatusFeasible,
	optimize.Infeasible: StatusInfeasible, optimize.Unbounded: StatusUnbounded,
	optimize.NotFound: StatusNotFound, optimize.Diverged: StatusDiverged,
}

// An evaluator returns the values of the optimizer's cells at each of some points.
type evaluator func(points [][]float64) ([][]float64, error)

// searchWith also reports whether a recalculation bears out what the evaluator gave.
func (o *optimizer) searchWith(evaluate evaluator, shape core.Shape, leeway float64) (found *finding, agreed bool, err error) {
	result, err := o.problem(evaluate, shape, leeway).Minimize(o.ctx)
	if err != nil {
		return nil, false, err
	}
	if found = (&finding{Solution: Solution{Status: statuses[result.Status]}, x: result.X}); result.X == nil {
		return found, true, nil
	}
	quick, err := evaluate([][]float64{result.X})
	if err != nil {
		return nil, false, err
	}
	found.session = o.Fork()
	if found.values, err = o.recalculate(found.session, result.X); err != nil {
		return nil, false, err
	}
	agreed = slices.EqualFunc(quick[0], found.values, isAlike)
	o.describe(found, result)
	return found, agreed, nil
}

func isAlike(a, b float64) bool {
	return math.Abs(a-b) <= 1e-9*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b)
}

// problem states the problem in numbers: an objective to minimise, and a difference for each condition.
func (o *optimizer) problem(evaluate evaluator, shape core.Shape, leeway float64) optimize.Problem {
	zero := new(vector.Affine)
	linear := func(a *vector.Affine, factor float64, b *vector.Affine) *optimize.Linear {
		if a == nil || b == nil {
			return nil
		}
		sum := a.Plus(factor, b)
		l := &optimize.Linear{Coefficients: make([]float64, len(o.inputs)), Constant: sum.Constant}
		for _, term := range sum.Terms {
			l.Coefficients[term.Slot] = term.Factor
		}
		return l
	}
	p, objective := optimize.Problem{Variables: o.variables, Objective: linear(zero, 0, zero), Cost: shape.Cost}, -1
	if o.objective != nil {
		objective = o.column(*o.objective)
		p.Objective = linear(zero, o.sign, shape.Forms[objective])
	}
	for i, c := range o.conditions {
		left, right, within := shape.Forms[o.sides[i][0]], shape.Forms[o.sides[i][1]], c.within()
		within.Min, within.Max = within.Min-leeway*c.tolerance, within.Max+leeway*c.tolerance
		size := max(math.Abs(cmp.Or(left, zero).Constant), math.Abs(cmp.Or(right, zero).Constant))
		p.Constraints = append(p.Constraints, optimize.Constraint{Range: within, Linear: linear(left, -1, right), Size: size})
	}
	p.Evaluate = func(points [][]float64) ([][]float64, error) {
		rows, err := evaluate(points)
		for k, cells := range rows {
			if rows[k] = make([]float64, 1+len(o.sides)); objective >= 0 {
				rows[k][0] = o.sign * cells[objective]
			}
			for i, sides := range o.sides {
				rows[k][i+1] = cells[sides[0]] - cells[sides[1]]
			}
		}
		return rows, err
	}
	return p
}

// play evaluates points as one batch of the compiled function. All are scenario 0, so they share their random numbers.
func (o *optimizer) play(points [][]float64) ([][]float64, error) {
	n := len(points)
	b := &vector.Batch{Lanes: n, In: vector.Columns(len(o.inputs), n), Out: vector.Columns(len(o.cells), n), Strings: o.compiled.Strings()}
	b.Numbers = make([]int, n)
	for lane, x := range points {
		for j, column := range b.In {
			column[lane] = grid.Number(x[j])
		}
	}
	if _, err := o.compiled.Run(o.ctx, b); err != nil {
		return nil, err
	}
	rows := slices.Collect(slices.Chunk(make([]float64, n*len(o.cells)), len(o.cells)))
	for k, column := range b.Out {
		for lane, c := range column {
			rows[lane][k] = numberIn(c)
		}
	}
	return rows, nil
}

func (o *optimizer) recalculateEach(points [][]float64) (rows [][]float64, err error) {
	rows = make([][]float64, len(points))
	for k, x := range points {
		if rows[k], err = o.recalculate(o.Clone(), x); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// recalculate sets the inputs of an engine, and returns the values of the cells. Those of a sheet that it lacks are NaN.
func (o *optimizer) recalculate(e core.Engine, x []float64) ([]float64, error) {
	for j, input := range o.inputs {
		if err := e.Fill(input.Area(), grid.Number(x[j])); err != nil {
			return nil, err
		}
	}
	_, err := e.RecalcAt(o.ctx, o.moment)
	values := make([]float64, len(o.cells))
	for k, at := range o.cells {
		if values[k] = math.NaN(); at.Sheet < len(e.Book().Sheets) {
			values[k] = numberIn(cellAt(e, at.Place))
		}
	}
	return values, err
}

// describe fills in the solution from the recalculated values. If those miss a condition, it is no solution.
func (o *optimizer) describe(f *finding, result optimize.Result) {
	if k := slices.IndexFunc(f.values, math.IsNaN); k >= 0 {
		f.Status, f.notNumber = StatusNotFound, o.cells[k].name
		return
	}
	for j, input := range o.inputs {
		f.Inputs = append(f.Inputs, SolvedCell{input.name, f.x[j]})
	}
	if o.objective != nil {
		f.Objectives = append(f.Objectives, SolvedCell{o.objective.name, f.values[o.column(*o.objective)]})
	} else if f.isSolved() {
		f.Status = StatusFeasible
	}
	if !math.IsInf(result.Gap, 0) {
		f.Gap = result.Gap
	}
	for i, c := range o.conditions {
		left, right := f.values[o.sides[i][0]], f.values[o.sides[i][1]]
		allowed := result.Allowed[i]
		if c.tolerance > 0 { // a solution may lie on its very edge, and so be rounded past it
			allowed = c.tolerance + min(allowed, c.tolerance/1000)
		}
		allowed += 1e-14 * math.Abs(right)
		met := c.within().Miss(left-right) <= allowed
		f.Constraints = append(f.Constraints, ConstraintState{c.String(), left, right, met, math.Abs(left-right) <= allowed})
		if i < o.goals {
			f.Objectives = append(f.Objectives, SolvedCell{c.left.name, left})
		}
		if !met && f.isSolved() {
			f.Status = StatusNotFound
		}
	}
}

// store puts a solution in the caller's workbook, and takes it out again unless that gives what was checked.
func (o *optimizer) store(s *core.Session, f *finding) (*Solution, error) {
	if !f.isSolved() {
		return nil, &UnsolvedError{f.Solution, f.notNumber}
	}
	for _, spill := range o.spills {
		if !spill.Fit(f.session.Engine, func(int) {}) {
			return nil, spill.CutError()
		}
	}
	if err := f.session.CheckStrict(o.ctx); err != nil {
		return nil, err
	}
	values, err := o.recalculate(s, f.x)
	for k, at := range o.cells {
		// Only a function written in Go can answer differently the second time.
		if err == nil && at.Sheet != o.scratch.Sheet && !isAlike(values[k], f.values[k]) {
			err = &UnsolvedError{Solution: Solution{Status: StatusNotFound}}
		}
	}
	for _, input := range o.inputs {
		if err == nil {
			s.Book().Sheets[input.Sheet].NoteInput(input.Rect())
		} else {
			_ = s.Fill(input.Area(), cellAt(o, input.Place)) // which fails only for a cell of an array formula
		}
	}
	if err != nil {
		return nil, err
	}
	return &f.Solution, nil
}
