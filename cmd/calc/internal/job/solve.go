package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/sweep"
)

// A Solve is a problem for Goal Seek or for Solver, whose fields are those of [sweep.Problem].
// Without inputs it is the one that Solver has saved in a sheet, with these further constraints.
type Solve struct {
	Minimize    string   `json:"minimize"`
	Maximize    string   `json:"maximize"`
	Goals       []Goal   `json:"goals"`
	Inputs      []string `json:"by"`
	Constraints []string `json:"subject_to"`
	Integers    []string `json:"integer"`
	Binaries    []string `json:"binary"`
	// Low and High bound all the inputs.
	Low       *float64 `json:"low"`
	High      *float64 `json:"high"`
	Tolerance float64  `json:"tolerance"`
	// Sheet has the saved problem, if several have one.
	Sheet string `json:"sheet"`

	// LastInputFirst meets a lone goal by the last input alone, if that can be done.
	LastInputFirst bool `json:"-"`
	// Warn gets the doubts about how the problem was put. It must be set.
	Warn func(doubt error) `json:"-"`
}

// A Goal is a value that a cell should take.
type Goal struct {
	Output string  `json:"output"`
	Value  float64 `json:"value"`
}

// A SolveResult is what solve --json prints.
type SolveResult struct {
	Status      sweep.SolutionStatus    `json:"status"`
	Gap         float64                 `json:"gap,omitempty"`
	Values      map[string]calc.Value   `json:"values"`
	Constraints []sweep.ConstraintState `json:"constraints"`
	Diagnostics []calc.Diagnostic       `json:"diagnostics"`

	Solution *sweep.Solution `json:"-"`
	// HasObjective says that the first of the solution's objectives is no goal.
	HasObjective bool `json:"-"`
	// Unsolved, unless it is nil, says why there is no solution.
	Unsolved error `json:"-"`
}

// Check finds the faults that show without the workbook.
func (j *Solve) Check() error {
	switch aims := j.Minimize+j.Maximize != "" || len(j.Goals) > 0; {
	case aims && len(j.Inputs) == 0, !aims && len(j.Inputs) > 0 && len(j.Constraints) == 0:
		return fieldErrorf("give the result with %s, %s or %s, and the cells to change with %s",
			Field("goals"), Field("minimize"), Field("maximize"), Field("by"))
	case j.Sheet != "" && len(j.Inputs) > 0:
		return fieldErrorf("%s and %s do not go together", Field("by"), Field("sheet"))
	}
	return nil
}

// Run solves the problem, and stores the inputs in the book. If there is no solution, it changes nothing.
func (j *Solve) Run(ctx context.Context, book *calc.Book) (*SolveResult, error) {
	if err := j.Check(); err != nil {
		return nil, err
	}
	j.Inputs = slices.Compact(j.Inputs)
	j.dropOverriddenGoals(ctx, book)
	find := j.optimize
	if j.isGoalSeek(ctx, book) {
		find = j.seekGoal
	}
	s, err := find(ctx, book)
	r := &SolveResult{Values: map[string]calc.Value{}, HasObjective: j.Minimize+j.Maximize != ""}
	if unsolved, ok := errors.AsType[*sweep.UnsolvedError](err); ok {
		s, r.Unsolved = &sweep.Solution{Status: unsolved.Status, Constraints: unsolved.Constraints}, unsolved
	} else if unmet, ok := errors.AsType[*calc.UnmetGoalError](err); ok {
		s, r.Unsolved = &sweep.Solution{Status: sweep.StatusNotFound}, unmet
	} else if err != nil {
		return nil, err
	} else if r.Diagnostics, err = book.Diagnostics(ctx); err != nil {
		return nil, err
	}
	r.Solution, r.Status, r.Gap, r.Constraints, r.Diagnostics = s, s.Status, s.Gap, OrEmpty(s.Constraints), OrEmpty(r.Diagnostics)
	for _, cell := range slices.Concat(s.Inputs, s.Objectives) {
		r.Values[cell.Name] = calc.Value(value.Hide(value.Number(cell.Value), false))
	}
	return r, nil
}

// dropOverriddenGoals keeps the last goal for each cell, however that is spelled.
func (j *Solve) dropOverriddenGoals(ctx context.Context, book *calc.Book) {
	if len(j.Goals) < 2 {
		return
	}
	var goals []Goal
	indexes := map[string]int{}
	for _, goal := range j.Goals {
		cells := goal.Output
		if found, err := audit.Inspect(ctx, book.Engine(), goal.Output); err == nil && len(found.Outputs) == 1 {
			cells = cmp.Or(found.Outputs[0].Cell, cells)
		}
		i, repeated := indexes[cells]
		if !repeated {
			indexes[cells], goals = len(goals), append(goals, goal)
			continue
		}
		if goals[i].Value != goal.Value {
			j.Warn(fieldErrorf("%s is given more than once, and the last holds", Field("goals")))
		}
		goals[i] = goal
	}
	j.Goals = goals
}

// isGoalSeek reports whether the job asks only that one cell take a value, by changing another.
func (j *Solve) isGoalSeek(ctx context.Context, book *calc.Book) bool {
	isCell := func(target string) bool {
		v, err := book.GetContext(ctx, target)
		if err != nil {
			return true // for the goal seek to say what is wrong
		}
		rows, cols := v.Size()
		_, err = book.Formula(target)
		return err == nil && rows*cols == 1
	}
	return len(j.Goals) == 1 && (len(j.Inputs) == 1 || j.LastInputFirst) && j.Minimize+j.Maximize == "" &&
		len(j.Constraints)+len(j.Integers)+len(j.Binaries) == 0 && isCell(j.Goals[0].Output) && isCell(j.Inputs[len(j.Inputs)-1])
}

func (j *Solve) seekGoal(ctx context.Context, book *calc.Book) (*sweep.Solution, error) {
	goal := calc.Goal{
		Output: j.Goals[0].Output, Value: j.Goals[0].Value, Input: j.Inputs[len(j.Inputs)-1],
		Min: *cmp.Or(j.Low, new(math.Inf(-1))), Max: *cmp.Or(j.High, new(math.Inf(1))), Tolerance: j.Tolerance,
	}
	x, err := book.Solve(ctx, goal)
	switch {
	case err != nil && len(j.Inputs) > 1:
		return j.optimize(ctx, book)
	case err != nil:
		return nil, err
	case len(j.Inputs) > 1:
		j.Warn(fieldErrorf("%s is given more than once, and changing %s alone meets the goal", Field("by"), goal.Input))
	}
	output, err := book.GetContext(ctx, goal.Output)
	y, _ := output.Float()
	return &sweep.Solution{
		Status:     sweep.StatusFeasible,
		Inputs:     []sweep.SolvedCell{{Name: goal.Input, Value: x}},
		Objectives: []sweep.SolvedCell{{Name: goal.Output, Value: y}},
	}, err
}

func (j *Solve) optimize(ctx context.Context, book *calc.Book) (_ *sweep.Solution, err error) {
	p := sweep.Problem{Inputs: j.Inputs, Minimize: j.Minimize, Maximize: j.Maximize}
	if len(j.Inputs) == 0 {
		if p, err = sweep.SavedProblem(ctx, book.Engine(), j.Sheet); err != nil {
			return nil, fieldErrorf("%w (see %s, or state a problem with %s and %s, %s or %s)",
				err, Field("sheet"), Field("by"), Field("goals"), Field("minimize"), Field("maximize"))
		}
		j.Minimize, j.Maximize = p.Minimize, p.Maximize
	}
	p.Constraints = append(p.Constraints, j.Constraints...)
	p.Integers, p.Binaries = append(p.Integers, j.Integers...), append(p.Binaries, j.Binaries...)
	for _, goal := range j.Goals {
		p.Goals = append(p.Goals, sweep.Goal{Output: goal.Output, Value: goal.Value})
	}
	for i := range p.Goals {
		p.Goals[i].Tolerance = j.Tolerance
	}
	if j.Tolerance != 0 && len(p.Goals) == 0 {
		return nil, fieldErrorf("%s is for goals, and the problem has none", Field("tolerance"))
	}
	for _, input := range p.Inputs {
		if j.Low != nil {
			p.Constraints = append(p.Constraints, fmt.Sprintf("%s>=%v", input, *j.Low))
		}
		if j.High != nil {
			p.Constraints = append(p.Constraints, fmt.Sprintf("%s<=%v", input, *j.High))
		}
	}
	return sweep.Optimize(ctx, book.Engine(), p)
}
