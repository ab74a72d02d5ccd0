package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/sweep"
)

func (j *sweepJob) addScenarioFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&j.inputs.scenarios, "inputs", "", "a CSV `file` of scenarios, whose header names the input cells")
	flags.StringVar(&j.query, "query", "", "a `query` on --db, whose columns name the input cells")
	flags.StringArrayVar(&j.grids, "grid", nil, "try every combination: `TARGET=FROM:TO:STEP` or TARGET=A,B,...")
	flags.BoolVar(&j.asked.Manager, "scenario-manager", false, "run the scenarios that were saved with Excel's Scenario Manager")
	flags.StringArrayVar(&j.draws, "draw", nil, "draw an input at random: `TARGET=DISTRIBUTION`")
	flags.IntVarP(&j.count, "count", "n", job.DefaultCount, "how many scenarios to draw; without --draw, only RAND and Risk functions vary")
	flags.StringArrayVar(&j.pairs, "correlate", nil, "give two drawn inputs a rank correlation: `A,B=0.6`")
	flags.StringArrayVar(&j.asked.CorrelationRanges, "correlations", nil,
		"a `range` of rank correlations, whose first row and column name the inputs")
	flags.StringVar(&j.sampling, "sampling", string(sweep.MonteCarlo), "the `method` that spreads the draws: random, lhs, sobol")
	flags.StringArrayVar(&j.asked.Keep, "keep", nil, "a `column` of the scenarios that is no input, and passes through as text")
	flags.StringVar(&j.wanted.IfEmpty, "if-empty", "clear",
		"whether an empty field clears its cell, or leaves the workbook's value: `clear|base`")
	exclusive(cmd, "inputs", "query", "grid", "scenario-manager")
}

func (j *sweepJob) addResultFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&j.asked.Outputs, "get", nil, "an output cell, range or name, or a formula such as =NPV<0: `TARGET`")
	flags.StringVarP(&j.output, "output", "o", "", "write the rows to this CSV or .xlsx `file`, or - for standard output")
	flags.StringVar(&j.export.into, "into", "", "store the rows in SQLite: `FILE:TABLE`")
	j.export.addIfExists(cmd)
	flags.Var((*percentages)(&j.wanted.Percentiles), "percentiles",
		"also give each output's percentiles at these `percentages`: 0.5,99.5")
	flags.Var((*percentages)(&j.wanted.Tails), "tail",
		"give each output's mean below these `percentiles`, or above those from 50 up: 5,99")
	flags.StringVar(&j.wanted.Report, "report", "", "write the assumptions, the results and their charts to this HTML `file`")
	flags.BoolVar(&j.explain, "explain", false, "name the formulas that are not on the fast path")
	flags.BoolVar(&j.failOnError, "fail-on-error", false, "exit with 1 if an output is an error value, or on a cycle or unsupported cell")
	flags.StringVar(&j.totals, "totals", "", "write the sum of each output to this CSV or .xlsx `file`, or - for standard output")
	flags.StringVar(&j.asked.GroupBy, "group-by", "", "give --totals a row for each value of this `column`")
	flags.BoolVar(&j.wanted.CountsOnly, "counts-only", false,
		"summarise only the errors and other kinds of result, which saves time on many outputs")
	flags.StringArrayVar(&j.saves, "save-scenario", nil, "save the workbook as it is in a scenario, counting from 1: `N=FILE.xlsx`")
	exclusive(cmd, "output", "into")
}

// check finds the faults that only a command line can have.
func (j *sweepJob) check() error {
	switch {
	case j.query != "" && j.inputs.db == "":
		return errors.New("--query needs a database; name one with --db")
	case j.output == "-" && j.json:
		return errors.New("-o - fills standard output with the rows, so --json cannot use it")
	case j.wanted.Report == "-":
		return errReportToStdout
	case j.wanted.IfEmpty == "":
		return errors.New("--if-empty : write clear or base")
	case j.totals == "" && (j.asked.GroupBy != "" || j.cmd.Flags().Changed("totals")):
		return errors.New("name a file for the sums with --totals")
	case j.totals == "-" && (j.output == "-" || j.json):
		return errors.New("--totals - fills standard output, so neither -o - nor --json can use it")
	}
	return cmp.Or(j.checkStdin([]string{j.asked.Model, j.inputs.scenarios}, 1), j.export.checkFlags())
}

func (j *sweepJob) readScenarioFlags() error {
	flags, asked := j.cmd.Flags(), &j.asked
	if flags.Changed("inputs") {
		asked.CSV = j.cmd.InOrStdin() // until it is opened
	}
	if flags.Changed("query") {
		asked.Query = &j.query
	}
	if flags.Changed("count") {
		asked.Count = &j.count
	}
	if flags.Changed("sampling") {
		asked.Sampling = cmp.Or(sweep.Sampling(j.sampling), sweep.MonteCarlo)
	}
	for _, flag := range j.grids {
		axis, err := parseAxis("--grid", flag)
		if err != nil {
			return err
		}
		asked.Grid = append(asked.Grid, axis)
	}
	for _, flag := range j.draws {
		target, text, err := cutAssignment("--draw", flag)
		if err != nil {
			return err
		}
		asked.Draws = append(asked.Draws, job.Draw{Input: target, Distribution: text})
	}
	for _, flag := range j.pairs {
		pair, err := job.ParseCorrelation(flag)
		if err != nil {
			return fmt.Errorf("--correlate %s: %w", flag, err)
		}
		asked.Correlations = append(asked.Correlations, pair)
	}
	return asked.Check()
}

func parseAxis(flag, assignment string) (calc.Axis, error) {
	target, text, err := cutAssignment(flag, assignment)
	if err != nil {
		return calc.Axis{}, err
	}
	values, err := job.ParseAxis(text)
	if err != nil {
		return calc.Axis{}, fmt.Errorf("%s %s: %w", flag, assignment, err)
	}
	return calc.Axis{Input: target, Values: values}, nil
}

func (j *sweepJob) readResultFlags() error {
	wanted := &j.wanted
	wanted.Rows, wanted.Totals = j.sink(j.output), j.sink(j.totals)
	if path, name := j.export.destination(); name != "" {
		wanted.Rows = job.Sink{Path: path, Table: name, IfExists: j.export.policy()}
	}
	for _, flag := range j.saves {
		digits, path, _ := strings.Cut(flag, "=")
		n, err := strconv.Atoi(digits)
		if err != nil || n < 1 || path == "" || path == "-" {
			return fmt.Errorf("--save-scenario %s: write N=FILE.xlsx, where the first scenario is 1", flag)
		}
		wanted.Saves = append(wanted.Saves, job.SavedScenario{Number: n, Path: path})
	}
	wanted.Guard, wanted.Threads = j.guard().With(j.asked.Model, j.inputs.scenarios), j.options.Threads
	return wanted.Check()
}

// sink returns a file, or standard output for "-".
func (j *sweepJob) sink(path string) job.Sink {
	if path == "-" {
		return job.Sink{CSV: j.cmd.OutOrStdout()}
	}
	return job.Sink{Path: path}
}
