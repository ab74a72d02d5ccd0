package job

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/base/digits"
	"github.com/calc/calc/sweep"
)

// A SweepResult is what sweep --json prints.
type SweepResult struct {
	Scenarios    int               `json:"scenarios"`
	Settled      calc.ByExecutor   `json:"scenarios_by_executor"`
	NotConverged int               `json:"not_converged"`
	Device       string            `json:"device"`
	Seed         uint64            `json:"seed"`
	Sampling     sweep.Sampling    `json:"sampling"`
	Seconds      sweepSeconds      `json:"seconds"`
	Plan         calc.Plan         `json:"plan"`
	Outputs      []outputJSON      `json:"outputs"`
	Points       []pointJSON       `json:"points,omitempty"`
	Warnings     []string          `json:"warnings"`
	Diagnostics  []calc.Diagnostic `json:"diagnostics"`

	Summary *calc.Summary `json:"-"`
	// Notes tell of what a sink got.
	Notes []string `json:"-"`
}

type sweepSeconds struct {
	Load    float64 `json:"load"`
	Compile float64 `json:"compile"`
	Sweep   float64 `json:"sweep"`
}

// pointJSON is the summary of the draws at one point of a grid, a file or a query.
type pointJSON struct {
	Values  map[string]calc.Value `json:"values"`
	Outputs []outputJSON          `json:"outputs"`
}

// Result restates a summary of the sweep's scenarios.
func (c *CompiledSweep) Result(s *calc.Summary) *SweepResult {
	r := &SweepResult{
		Scenarios: s.Scenarios, Settled: s.Settled, NotConverged: s.NotConverged, Device: s.Device, Seed: c.job.Seed,
		Sampling: cmp.Or(c.job.Sampling, sweep.MonteCarlo), Seconds: sweepSeconds{Compile: c.seconds},
		Plan:    c.Function.Plan(), // which the scenarios may have changed
		Outputs: outputsForJSON(s.Outputs), Warnings: OrEmpty(s.Warnings), Diagnostics: OrEmpty(s.Diagnostics), Summary: s,
	}
	columns := c.Columns()
	for _, point := range s.Points {
		values := map[string]calc.Value{}
		for i, v := range point.Values {
			values[columns[i].Name] = v
		}
		r.Points = append(r.Points, pointJSON{values, outputsForJSON(point.Outputs)})
	}
	return r
}

// Headline says what ran, and how to repeat it.
func (r *SweepResult) Headline() string {
	noun := "scenarios"
	if r.Scenarios == 1 {
		noun = "scenario"
	}
	took := time.Duration(r.Seconds.Sweep * float64(time.Second)).Round(time.Millisecond)
	headline := fmt.Sprintf("%s %s in %v on %s, with seed %d", digits.Grouped(r.Scenarios), noun, took, r.Device, r.Seed)
	if r.NotConverged > 0 {
		headline += "; " + digits.Grouped(r.NotConverged) + " did not converge"
	}
	return headline
}

type outputJSON struct {
	Name        string            `json:"name"`
	Label       string            `json:"label"`
	Numbers     int               `json:"numbers"`
	Errors      int               `json:"errors"`
	Others      int               `json:"others"`
	True        int               `json:"true"`
	False       int               `json:"false"`
	Probability *float64          `json:"probability"`
	ErrorKinds  []sweep.ErrorKind `json:"error_kinds"`
	Sum         *float64          `json:"sum"`
	Mean        *float64          `json:"mean"`
	StdError    *float64          `json:"std_error"`
	StdDev      *float64          `json:"std_dev"`
	Min         *float64          `json:"min"`
	Max         *float64          `json:"max"`
	Percentiles []calc.Percentile `json:"percentiles"`
	Quantiles   []sweep.Quantile  `json:"quantiles"`
	Tails       []sweep.Tail      `json:"tails"`
	Histogram   *calc.Histogram   `json:"histogram"`
	Influences  []calc.Influence  `json:"influences"`
	Unranked    []string          `json:"unranked"`
	Unexplained *float64          `json:"unexplained"`
}

func outputForJSON(o *calc.OutputSummary) outputJSON {
	orNull := func(x float64, known bool) *float64 {
		if !known || !(math.Abs(x) <= math.MaxFloat64) {
			return nil
		}
		return &x
	}
	some := o.Percentiles != nil
	j := outputJSON{
		Name: o.Name, Label: o.Label, Numbers: o.Numbers, Errors: o.Errors, Others: o.Others, True: o.True, False: o.False,
		Probability: orNull(o.Probability()), ErrorKinds: OrEmpty(o.ErrorKinds), Sum: orNull(o.Sum, some), Mean: orNull(o.Mean, some),
		StdError: orNull(o.StdError()), StdDev: orNull(o.StdDev, some), Min: orNull(o.Min, some), Max: orNull(o.Max, some),
		Percentiles: OrEmpty(o.Percentiles), Quantiles: OrEmpty(o.Quantiles), Tails: OrEmpty(o.Tails),
		Influences: OrEmpty(o.Influences), Unranked: OrEmpty(o.Unranked), Unexplained: orNull(o.Unexplained()),
	}
	if some {
		j.Histogram = &o.Histogram
	}
	return j
}

func outputsForJSON(summaries []calc.OutputSummary) (outputs []outputJSON) {
	for i := range summaries {
		outputs = append(outputs, outputForJSON(&summaries[i]))
	}
	return outputs
}
