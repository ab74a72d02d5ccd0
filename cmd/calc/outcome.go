package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
)

// An outcome is what recalc has to say about one workbook.
type outcome struct {
	path    string
	report  *calc.Report
	audit   *calc.Audit
	targets []string
	values  map[string]calc.Value
	seconds seconds
}

type seconds struct {
	Load float64 `json:"load"`
	Calc float64 `json:"calc"`
	Save float64 `json:"save"`
}

// outcomeJSON is what recalc --json prints. Scripts rely on its names.
type outcomeJSON struct {
	File string `json:"file"`
	job.Recalculation
	Seconds seconds               `json:"seconds"`
	Values  map[string]calc.Value `json:"values"`
}

func (o *outcome) forJSON() outcomeJSON {
	return outcomeJSON{o.path, job.NewRecalculation(o.report, o.audit), o.seconds, o.values}
}

func (j *recalcJob) print(ctx context.Context, o *outcome) error {
	notes := j.notes()
	if n := o.audit.UnsupportedDependents; n > 0 {
		j.warn("unsupported cells feed " + counted(n, "other cell"))
	}
	if j.json {
		return j.printJSON(o.forJSON())
	}
	out := j.results()
	for _, target := range o.targets {
		switch v := o.values[target]; {
		case j.export.wanted():
		case len(o.targets) == 1:
			out.value(ctx, v)
		case v.Kind() == calc.Array:
			out.line("%s", target)
			out.value(ctx, v)
		default:
			out.line("%s\t%s", target, v)
		}
	}
	if len(o.targets) == 0 && j.output != "-" {
		notes = out // the summary is the only result
	}
	if j.options.Explain {
		explain(notes, o.report)
	}
	if len(o.targets) == 0 || j.failOnError {
		summarize(notes, o)
	}
	return out.err
}

// listed is the most findings of one kind that are printed as text.
const listed = 10

func printSome[T any](p *printer, items []T, each func(T)) {
	for _, item := range items[:min(len(items), listed)] {
		each(item)
	}
	countUnlisted(p, len(items))
}

func countUnlisted(p *printer, total int) {
	if total > listed {
		p.line("  and %d more; --json lists them all", total-listed)
	}
}

func summarize(p *printer, o *outcome) {
	p.line("%s, %s", counted(o.audit.Formulas, "formula"), counted(o.audit.Errors, "error"))
	for _, root := range o.audit.ErrorRoots {
		formula := cmp.Or(oneLine(root.Formula), "a constant")
		p.line("  %s in %s, which spoils %s: %s", root.Error, root.Cell, counted(root.Spoils, "cell"), formula)
		if root.Cause != "" {
			p.line("    %s", oneLine(root.Cause))
		}
	}
	countUnlisted(p, o.audit.Roots)
}

func explain(p *printer, report *calc.Report) {
	p.err = cmp.Or(p.err, printTable(p.w, func(rows *printer) {
		rows.line("BLOCK\tEXECUTOR\tTIME\tREASON")
		for _, b := range report.Blocks {
			rows.line("%s\t%s\t%s\t%s", b.Range, executors(b.Cells), b.Time.Round(time.Microsecond), b.Reason)
		}
	}))
	p.line("device: %s; %s built, %d loaded from the cache", report.Device, counted(report.KernelsBuilt, "kernel"), report.KernelsCached)
}

func executors(cells calc.ByExecutor) string {
	var used []string
	for i, n := range []int{cells.OpenCL, cells.Vector, cells.Scalar} {
		if n > 0 {
			used = append(used, []string{"opencl", "vector", "scalar"}[i])
		}
	}
	return strings.Join(used, "+")
}
