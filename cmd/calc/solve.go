package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/sweep"
)

type solveJob struct {
	*settings
	problem job.Solve
	goals   []string
	between string
	output  string
}

func solveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "solve MODEL.xlsx [--minimize X | --maximize X | --goal TARGET=NUMBER] [--by TARGET]",
		Short: "Find the inputs that give a wanted result, or the best one",
		Long: `Find the values of some cells that meet goals and constraints, with the least or greatest
objective, as Excel's Goal Seek and Solver do. Without --by, solve the Solver model saved in the workbook.
The exit status is 1 if there is no solution to be found.`,
		Example: `  calc solve solar.xlsx --goal EquityValue=0 --by Price
  calc solve solar.xlsx --maximize EquityReturn --by Gearing --between 0:90% --subject-to 'LeastCover>=1.3' -o geared.xlsx
  calc solve plan.xlsx --maximize Profit --by Units --integer Units --subject-to 'Used<=Stock' --subject-to 'Units>=0'
  calc solve saved-with-solver.xlsx`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeWorkbooks,
	}
	j, flags := &solveJob{settings: newSettings(cmd)}, cmd.Flags()
	flags.StringVar(&j.problem.Minimize, "minimize", "", "make this cell or formula least: `TARGET`")
	flags.StringVar(&j.problem.Maximize, "maximize", "", "make this cell or formula greatest: `TARGET`")
	flags.StringArrayVar(&j.goals, "goal", nil, "a cell, and the value that it should take: `TARGET=NUMBER`")
	flags.StringArrayVar(&j.problem.Inputs, "by", nil, "a cell or range to change: `TARGET`")
	flags.StringVar(&j.between, "between", "", "keep those cells within `LOW:HIGH`, of which one may be left out")
	flags.StringArrayVar(&j.problem.Constraints, "subject-to", nil, "a `CONSTRAINT` with <=, >= or =, on cells, ranges or formulas")
	flags.StringArrayVar(&j.problem.Integers, "integer", nil, "cells to change that must be whole numbers: `TARGET`")
	flags.StringArrayVar(&j.problem.Binaries, "binary", nil, "cells to change that must be 0 or 1: `TARGET`")
	flags.StringVar(&j.problem.Sheet, "sheet", "", "solve the Solver model of the sheet with this `name`, if several have one")
	flags.Float64Var(&j.problem.Tolerance, "tolerance", 0, "how far from a goal is near enough (default as near as the formulas allow)")
	flags.StringVarP(&j.output, "output", "o", "", "save the solved workbook to this `file`")
	exclusive(cmd, "minimize", "maximize")
	exclusive(cmd, "by", "sheet")
	cmd.RunE = j.run(func(ctx context.Context, args []string) error {
		if err := cmp.Or(j.readGoals(), j.readBetween(), j.check()); err != nil {
			return err
		}
		return withFlags(j.solve(ctx, args[0]))
	})
	return cmd
}

func (j *solveJob) check() error {
	if err := withFlags(j.problem.Check()); err != nil {
		return errors.New(strings.Replace(err.Error(), "--goal", "--goal TARGET=NUMBER", 1))
	}
	if j.output == "-" && j.json {
		return errors.New("-o - fills standard output with the workbook, so --json cannot use it")
	}
	return j.checkSaving(j.output)
}

func (j *solveJob) readGoals() error {
	for _, wanted := range j.goals {
		target, text, err := cutAssignment("--goal", wanted)
		if err != nil {
			return err
		}
		x, ok := calc.ParseInput(text).(float64)
		if !ok {
			return fmt.Errorf("--goal %s: %s is not a number", wanted, text)
		}
		j.problem.Goals = append(j.problem.Goals, job.Goal{Output: target, Value: x})
	}
	return nil
}

func (j *solveJob) readBetween() error {
	low, high, ok := strings.Cut(cmp.Or(j.between, ":"), ":")
	bound := func(text string) *float64 {
		if text == "" {
			return nil
		}
		x, isNumber := calc.ParseInput(text).(float64)
		ok = ok && isNumber
		return &x
	}
	p := &j.problem
	if p.Low, p.High = bound(low), bound(high); !ok || p.Low != nil && p.High != nil && *p.Low >= *p.High {
		return fmt.Errorf("--between %s: write LOW:HIGH, such as 0:100", j.between)
	}
	return nil
}

func (j *solveJob) solve(ctx context.Context, path string) (err error) {
	book, _, err := j.calculated(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(book.Close(), err) }()
	j.problem.LastInputFirst = true // scripts override a --by by repeating it
	j.problem.Warn = func(doubt error) { j.cmd.PrintErrln("warning:", oneLine(withFlags(doubt).Error())) }
	result, err := j.problem.Run(ctx, book)
	if err != nil {
		return err
	}
	if result.Unsolved != nil {
		j.notes().line("calc: %s", oneLine(result.Unsolved.Error()))
		if _, isOptimization := errors.AsType[*sweep.UnsolvedError](result.Unsolved); isOptimization && j.json {
			return findings(printJSON(j.cmd.OutOrStdout(), result), 1)
		}
		return errFindings
	}
	j.warnOf(book, result.Diagnostics)
	j.doubted = len(result.Diagnostics) > 0 // only the solved workbook counts
	if err := j.saveAs(ctx, book, j.output); err != nil {
		return err
	}
	if j.json {
		return printJSON(j.cmd.OutOrStdout(), result)
	}
	return j.print(result.Solution, result.HasObjective)
}

// print puts the values on standard output, and what is known of them on standard error.
func (j *solveJob) print(s *sweep.Solution, hasObjective bool) error {
	results, notes := j.results(), j.notes()
	if j.output == "-" {
		results = notes
	}
	for _, cell := range slices.Concat(s.Inputs, s.Objectives) {
		results.line("%s\t%v", cell.Name, value.Number(cell.Value))
	}
	goals := len(s.Objectives)
	if hasObjective {
		goals--
	}
	switch {
	case s.Status == sweep.StatusProven:
		notes.line("The optimum is proven.")
	case s.Status == sweep.StatusLocal:
		notes.line("The optimum is local: the best that the search found, but not proven.")
	case s.Gap > 0:
		notes.line("This is feasible, but the search ended early; the optimum is within %.6g of it.", s.Gap)
	case goals < len(s.Objectives):
		notes.line("This is feasible, and the best that the search found, but there may be better points, even nearby.")
	}
	var binding []string
	for i, c := range s.Constraints {
		if c.Binding && i >= goals {
			binding = append(binding, c.Constraint)
		}
	}
	if len(binding) > 0 {
		notes.line("Binding: %s", strings.Join(binding, ", "))
	}
	return results.err
}
