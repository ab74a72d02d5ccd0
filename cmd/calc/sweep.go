package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
)

type sweepJob struct {
	*settings
	asked  job.Sweep
	wanted job.SweepRun
	// These flags are read into those two.
	query, sampling            string
	grids, draws, pairs, saves []string
	count                      int
	output, totals             string
	export                     export

	explain, failOnError bool
}

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep MODEL.xlsx --get TARGET...",
		Short: "Run many scenarios through a workbook",
		Long: `Run many scenarios through a workbook, and summarise the cells of --get.
With -o or --into, also write a row for each scenario: its inputs, then its outputs.

The scenarios come from --draw, from one of --inputs, --query, --grid and --scenario-manager,
or from both: each of those points then gets the same draws. The Risk functions of a model for @RISK
draw too, and without --get its RiskOutput cells are the outputs. A distribution is one of
` + job.DistributionHelp + ".",
		Example: `  calc sweep quote.xlsx --inputs cases.csv --get Total -o out.csv
  calc sweep solar.xlsx --grid Price=40:80:5 --grid Region=North,South --get EquityValue -o -
  calc sweep solar.xlsx --draw 'Price=normal(58,9)' -n 1000000 --get EquityValue --report risk.html`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeWorkbooks,
	}
	j := &sweepJob{settings: newSettings(cmd)}
	j.addScenarioFlags(cmd)
	j.addResultFlags(cmd)
	cmd.RunE = j.run(func(ctx context.Context, args []string) error {
		j.asked.Outputs = append(j.asked.Outputs, args[1:]...) // as in --get A B
		j.asked.Model = args[0]
		if err := cmp.Or(j.check(), j.readScenarioFlags(), j.readResultFlags()); err != nil {
			return withFlags(err)
		}
		return withFlags(j.sweep(ctx))
	})
	return cmd
}

func (j *sweepJob) sweep(ctx context.Context) (err error) {
	if j.options.Seed == 0 {
		j.options.Seed = job.NewSeed()
	}
	j.asked.Seed, j.postponed = j.options.Seed, isRiskFunction
	watch := stopwatch{time.Now()}
	book, _, err := j.calculated(ctx, j.asked.Model)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, book.Close()) }()
	load, out := watch.lap(), sweepOutcome{isRandom: !j.asked.HasPoints()}
	if err := j.withCSV(ctx, func() error { return j.compileAndRun(ctx, book, &out) }); err != nil {
		return err
	}
	out.Summary, out.result.Seconds.Load = out.result.Summary, load
	return j.print(&out)
}

// isRiskFunction reports whether a diagnostic may be of a function that only a sweep knows.
func isRiskFunction(d calc.Diagnostic) bool {
	return d.Code == calc.CodeUnsupported && strings.Contains(d.Message, "RISK")
}

// withCSV keeps the file of --inputs, if there is one, open during some work.
func (j *sweepJob) withCSV(ctx context.Context, work func() error) (err error) {
	if j.asked.CSV == nil {
		return work()
	}
	if j.asked.CSVFormat, err = j.inputs.csvFormat(j.inputs.scenarios); err != nil {
		return err
	}
	if j.inputs.scenarios != "-" {
		file, err := os.Open(j.inputs.scenarios)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // it was only read
		j.asked.CSV = file
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return work()
		}
	}
	j.asked.CSV = interruptible(ctx, j.asked.CSV)
	return work()
}

func (j *sweepJob) compileAndRun(ctx context.Context, book *calc.Book, out *sweepOutcome) error {
	compiled, err := j.asked.Compile(ctx, book)
	if err != nil {
		return err
	}
	j.warnOfAll(compiled.Warnings, nil)
	if !j.cmd.Flags().Changed("counts-only") { // nobody has asked for the statistics of totals of many outputs
		j.wanted.CountsOnly = j.totals != "" && len(compiled.Function.Outputs()) > mostShown && !j.json && !j.wanted.NeedsStatistics()
	}
	if j.asked.Manager && !j.asked.IsRandom() {
		j.wanted.Rows.Take = out.keepRows // unless they go to a file
	}
	progress := &meter{w: j.cmd.ErrOrStderr(), sweep: compiled}
	defer progress.erase()
	j.wanted.Progress = progress.show
	out.rowColumns, out.countsOnly, out.date1904 = compiled.Columns(), j.wanted.CountsOnly, compiled.Date1904
	out.result, err = compiled.Run(ctx, j.wanted)
	return err
}

// A meter is the progress bar of a sweep, which only a terminal gets.
type meter struct {
	w     io.Writer
	sweep *job.CompiledSweep
	bar   *progressbar.ProgressBar
}

func (m *meter) show(done int) {
	const steps = 1 << 20
	if !isTerminal(m.w) {
		return
	}
	total, at := -1, done
	if share, ok := m.sweep.Share(done); ok {
		total, at = steps, int(share*steps)
	}
	if m.bar == nil {
		m.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(m.w), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
	}
	m.bar.Describe(grouped(done) + " scenarios")
	_ = m.bar.Set(at) // a terminal that has gone needs no progress
}

func (m *meter) erase() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
