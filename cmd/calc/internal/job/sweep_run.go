package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/base/atomicfile"
	"github.com/calc/calc/xlsx"
)

// A SweepRun says what to make of a sweep's results. The zero one gives just a summary.
type SweepRun struct {
	Percentiles []float64 `json:"percentiles"`
	Tails       []float64 `json:"tails"`
	CountsOnly  bool      `json:"counts_only"`
	// IfEmpty says whether an empty value of a point clears its cell, or leaves the workbook's: clear, which is the default, or base.
	IfEmpty string `json:"if_empty"`

	Rows   Sink            `json:"-"`
	Totals Sink            `json:"-"`
	Report string          `json:"report"`
	Saves  []SavedScenario `json:"save_scenarios"`

	// Parts, unless it is nil, is merged in place of running the scenarios.
	Parts [][]byte `json:"-"`

	// Guard has the files that were read for the book and the scenarios.
	Guard Guard `json:"-"`
	// Threads is the most that save a scenario.
	Threads  int            `json:"-"`
	Progress func(done int) `json:"-"`
}

// A SavedScenario is a file for the workbook as it is in one scenario, counting from 1.
type SavedScenario struct {
	Number int    `json:"number"`
	Path   string `json:"path"`
}

// NeedsStatistics reports whether anything is asked for that CountsOnly leaves out.
func (r *SweepRun) NeedsStatistics() bool {
	return r.Report != "" || len(r.Percentiles)+len(r.Tails) > 0
}

// Check finds the faults that show without the workbook. No file may replace another, or one that is read.
func (r *SweepRun) Check() error {
	var written Guard
	rows, totals := r.Rows.replaces(), r.Totals.replaces()
	switch {
	case r.IfEmpty != "" && r.IfEmpty != "clear" && r.IfEmpty != "base":
		return fieldErrorf("%s %s: write clear or base", Field("if_empty"), r.IfEmpty)
	case r.CountsOnly && r.NeedsStatistics():
		return fieldErrorf("%s leaves out what %s, %s and %s need", Field("counts_only"), Field("report"), Field("percentiles"), Field("tails"))
	case r.Report != "" && r.Report == rows || written.overwrites(r.Report, rows):
		return fieldErrorf("%s and %s name the same file", Field("rows"), Field("report"))
	}
	read := r.Guard
	for _, sink := range []Sink{r.Rows, r.Totals} {
		if sink.Table != "" {
			read = read.With(sink.Path)
		}
	}
	check := func(field Field, path string, extensions ...string) error {
		if written.has(path) {
			return fieldErrorf("%s is named for %s and for another output", path, field)
		}
		written = written.With(path)
		return cmp.Or(read.Check("sweep", path), CheckExtension(field, path, extensions...))
	}
	err := cmp.Or(check("rows", rows, ".csv", ".xlsx"), check("report", r.Report, ".html"), check("totals", totals, ".csv", ".xlsx"))
	for _, save := range r.Saves {
		err = cmp.Or(err, check("save_scenarios", save.Path, ".xlsx", ".xlsm"), save.check())
	}
	return err
}

// check is done beforehand, so that a bad path wastes no sweep.
func (s SavedScenario) check() error {
	if info, err := os.Stat(s.Path); err == nil && info.IsDir() {
		return fieldErrorf("%s %d=%s: %s is a folder", Field("save_scenarios"), s.Number, s.Path, s.Path)
	}
	_, err := os.Stat(filepath.Dir(s.Path))
	return err
}

// Run sweeps into all the files that r names. A failure leaves them as they were.
func (c *CompiledSweep) Run(ctx context.Context, r SweepRun) (result *SweepResult, err error) {
	if err := c.check(&r); err != nil {
		return nil, err
	}
	if r.Report == "" {
		return c.run(ctx, &r)
	}
	err = atomicfile.Write(r.Report, func(page io.Writer) (err error) { // opened first, so that a bad path wastes no sweep
		if result, err = c.run(ctx, &r); err != nil {
			return err
		}
		return result.Summary.WriteReport(page, "Sweep of "+filepath.Base(c.job.Model), "calc ran "+result.Headline()+".")
	})
	return result, err
}

// RunPart sweeps the draws from first up to end, for the Parts of a later run. It checks all of r, but writes no file.
func (c *CompiledSweep) RunPart(ctx context.Context, r SweepRun, first, end int) ([]byte, error) {
	if err := c.check(&r); err != nil {
		return nil, err
	}
	options := c.Options(&r)
	options.Rows = r.Rows.Take
	return c.Function.SweepPart(ctx, c.Scenarios, first, end, options)
}

func (c *CompiledSweep) check(r *SweepRun) error {
	r.Guard = r.Guard.With(slices.Collect(maps.Values(c.links))...)
	return r.Check()
}

// Options returns those of a run, but for its sinks.
func (c *CompiledSweep) Options(r *SweepRun) *calc.SweepOptions {
	options := &calc.SweepOptions{
		Progress: r.Progress, Quantiles: r.Percentiles, Tails: r.Tails, CountsOnly: r.CountsOnly, EmptyIsBase: r.IfEmpty == "base",
		GroupBy: c.job.GroupBy,
	}
	for _, save := range r.Saves {
		options.Save = append(options.Save, save.Number)
	}
	return options
}

// run opens the sink of the totals, within it that of the rows, and within that sweeps.
func (c *CompiledSweep) run(ctx context.Context, r *SweepRun) (*SweepResult, error) {
	var summary *calc.Summary
	start, options, totalsFailed := time.Now(), c.Options(r), false
	sweep := func() (err error) {
		if r.Parts != nil {
			summary, err = c.Function.MergeParts(ctx, c.Scenarios, options, r.Parts...)
		} else {
			summary, err = c.Function.Sweep(ctx, c.Scenarios, options)
		}
		if err != nil {
			return err
		}
		return r.saveScenarios(ctx, summary)
	}
	rows := table{
		columns: c.Columns(), count: c.Scenarios.Count(),
		rows: func(take rowTaker) error { options.Rows = take; return sweep() },
		csv:  func(w io.Writer) error { options.CSV = w; return sweep() },
	}
	totals := table{columns: c.TotalsColumns(), rows: func(take rowTaker) error {
		if take != nil {
			options.Totals = func(rows [][]calc.Value) error {
				totalsFailed = totalsFailed || hasErrors(rows)
				return take(rows)
			}
		}
		return r.Rows.fill(ctx, rows)
	}}
	if err := r.Totals.fill(ctx, totals); err != nil {
		return nil, err
	}
	result := c.Result(summary)
	if result.Seconds.Sweep = secondsSince(start); totalsFailed { // they may be too wide for anyone to look through
		result.Notes = append(result.Notes, "some totals are errors, because a scenario in their group gives one")
	}
	return result, nil
}

func hasErrors(rows [][]calc.Value) bool {
	return slices.ContainsFunc(rows, func(row []calc.Value) bool {
		return slices.ContainsFunc(row, func(v calc.Value) bool { return v.Kind() == calc.Error })
	})
}

func (r *SweepRun) saveScenarios(ctx context.Context, summary *calc.Summary) error {
	for _, save := range r.Saves {
		options := &xlsx.Options{Threads: r.Threads, Extension: filepath.Ext(save.Path)}
		err := atomicfile.Write(save.Path, func(w io.Writer) error { return summary.WriteScenario(ctx, w, save.Number, options) })
		if err != nil {
			return fmt.Errorf("scenario %d: %w", save.Number, err)
		}
	}
	return nil
}
