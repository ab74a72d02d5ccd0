package main

import (
	"fmt"
	"slices"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/internal/base/digits"
)

// A sweepOutcome is all that there is to say of a sweep.
type sweepOutcome struct {
	*calc.Summary
	result     *job.SweepResult
	isRandom   bool // all the inputs were drawn, so that the standard errors apply
	date1904   bool
	countsOnly bool
	rowColumns []calc.Column  // with the kept ones
	rows       [][]calc.Value // if they are few, and are shown in place of statistics
}

func (j *sweepJob) print(out *sweepOutcome) error {
	notes, results, errors := j.notes(), j.results(), 0
	for _, note := range out.result.Notes {
		j.warn(note)
	}
	j.warnOfAll(out.Warnings, out.Diagnostics, calc.CodeDoubtfulData, calc.CodeUnusedInput)
	for _, o := range out.Outputs {
		errors += o.Errors
	}
	if hasFailures(out.Diagnostics) {
		errors++
	}
	if !j.failOnError {
		errors = 0
	}
	if j.json {
		return findings(printJSON(j.cmd.OutOrStdout(), out.result), errors)
	}
	if j.output == "-" || j.totals == "-" {
		results = notes
	}
	results.line("%s", out.result.Headline())
	if j.explain {
		out.explain(results)
	}
	switch {
	case out.rows != nil:
		out.printRows(results)
	case out.countsOnly:
		out.printCounts(results)
	default:
		out.printOutputs(results)
	}
	return findings(results.err, errors)
}

func (out *sweepOutcome) explain(p *printer) {
	if out.result.Plan.Recalculates != "" {
		p.line("each scenario is a recalculation, because %s", oneLine(out.result.Plan.Recalculates))
		return
	}
	interpreted := 0
	for _, f := range out.result.Plan.Interpreted {
		interpreted += f.Copies
	}
	p.line("%s compiled, %d interpreted", counted(out.result.Plan.Compiled, "formula"), interpreted)
	for _, f := range out.result.Plan.Interpreted {
		p.line("  %s", oneLine(fmt.Sprintf("%s  %.60s  (%s)", f.Cell, f.Formula, f.Reason)))
	}
	p.line("scenarios by executor: %s vector, %s opencl, %s recalculated",
		grouped(out.Settled.Vector), grouped(out.Settled.OpenCL), grouped(out.Settled.Scalar))
}

// printCounts says only what went wrong, in the first few outputs where anything did.
func (out *sweepOutcome) printCounts(p *printer) {
	const most = 3
	failed := slices.DeleteFunc(slices.Clone(out.Outputs), func(o calc.OutputSummary) bool { return o.Errors == 0 })
	p.line("%s, %d with errors", counted(len(out.Outputs), "output"), len(failed))
	for i := range failed[:min(len(failed), most)] {
		p.line("\n%s", oneLine(failed[i].Name))
		shownOutput{&failed[i], out}.printOddities(p)
	}
}

func grouped(n int) string { return digits.Grouped(n) }

func figure(x float64) string { return digits.Short(x) }
