package sweep

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/calc/calc/internal/base/parallel"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/sketch"
	"github.com/calc/calc/workbook"
)

// A Summary is the outcome of a sweep.
type Summary struct {
	Scenarios int
	// Settled counts the scenarios by executor. The scalar ones were whole recalculations.
	Settled workbook.ByExecutor
	// NotConverged counts the scenarios in which an output may depend on a circular reference that did not converge.
	// Their results are those of a recalculation, and are summarised with the rest.
	NotConverged int
	// Device is the name of the device that was used, or "cpu". Parts may have used several, which commas divide.
	Device  string
	Outputs []OutputSummary
	// Points has, for the scenarios of [Cross], each point's own outputs. It ends with the first 16,384 of those.
	Points []Point
	// Warnings are what was doubtful, such as an input on which nothing depends.
	Warnings []string
	// Diagnostics are those of the workbook, of the scenarios' data, and of any scenario.
	Diagnostics []workbook.Diagnostic

	premises premises
	saved    map[int]*workbook.Workbook // which only package xlsx can use
}

// An OutputSummary describes one output over all the scenarios.
type OutputSummary struct {
	Column
	// Label is the text beside the cell, if any. Range is the target of which the cell is a part, unless it is all of it.
	Label, Range string
	// Numbers, Errors and Others count the results by kind. Others are text, booleans and blanks.
	Numbers, Errors, Others int
	// True and False count the booleans among the others.
	True, False int
	// ErrorKinds divides the errors, the commonest first.
	ErrorKinds []ErrorKind
	// The rest describes the numbers, and is zero without any.
	Sum, Mean, StdDev, Min, Max float64
	// Percentiles are the 1st, 5th, 25th, 50th, 75th, 95th and 99th.
	Percentiles []Percentile
	// Quantiles and Tails are those that [Options] asked for.
	Quantiles []Quantile
	Tails     []Tail
	Histogram Histogram
	// Influences lists the inputs that vary, those that matter most first. For an output of booleans, they are on its probability.
	// An input on which no output depends has none.
	Influences []Influence
	// Unranked names the inputs whose influence, if listed, is not to be trusted, and that may matter as much
	// as any: the scenarios are too few to tell, or the inputs move together and cannot be told apart.
	Unranked []string

	look        look
	unexplained *float64
}

// Probability returns the part of the booleans that were TRUE, or false if there were none.
func (o OutputSummary) Probability() (float64, bool) {
	return float64(o.True) / float64(max(o.True+o.False, 1)), o.True+o.False > 0
}

// StdError returns the standard error of the mean or, without numbers, that of the probability, or false with fewer than
// two results, or with only their counts. It takes the scenarios to be independent draws, so it means nothing over a grid or a file,
// except at each [Point]. A Latin hypercube or a Sobol sequence is usually closer than that.
func (o OutputSummary) StdError() (float64, bool) {
	if p, ok := o.Probability(); ok && o.Numbers == 0 {
		return math.Sqrt(p * (1 - p) / float64(o.True+o.False)), o.True+o.False > 1
	}
	return o.StdDev / math.Sqrt(float64(max(o.Numbers, 1))), o.Numbers > 1 && o.Percentiles != nil
}

// Unexplained returns the part of the variance, from 0 to 1, that the inputs' separate effects do not add up to: that of inputs acting
// together, and of RAND. It returns false if any input is unranked or the scenarios are too few, and for the cells of a range of over 12.
func (o OutputSummary) Unexplained() (float64, bool) {
	return *cmp.Or(o.unexplained, new(float64)), o.unexplained != nil
}

// A Percentile is a [Quantile] at a whole percentage.
type Percentile struct {
	Percent int     `json:"percent"`
	Value   float64 `json:"value"`
	Within  float64 `json:"within"`
}

// A Quantile is what PERCENTILE.INC would give for all the scenarios, give or take Within. That is zero for
// up to 32,768 of them, and beyond that at most 0.4% of the numbers on either side, however far off others are.
type Quantile struct {
	Percent float64 `json:"percent"`
	Value   float64 `json:"value"`
	Within  float64 `json:"within"`
}

// A Tail is the mean of the numbers that rank at or below a percentile under 50, or else at or above it, give or take Within.
type Tail struct {
	Percent float64 `json:"percent"`
	Mean    float64 `json:"mean"`
	Within  float64 `json:"within"`
}

// A Histogram counts numbers in bars of one width, each from its left edge up to the next.
type Histogram struct {
	From   float64 `json:"from"`
	Width  float64 `json:"width"`
	Counts []int   `json:"counts"`
	// Below and Above count the outliers beyond the bars.
	Below int `json:"below"`
	Above int `json:"above"`
}

func (s *sweeper) summary(ctx context.Context, scenarios *Scenarios) (*Summary, error) {
	devices, failures := s.devices()
	device := cmp.Or(strings.Join(devices, ", "), "cpu")
	summary := &Summary{Scenarios: s.done, Settled: core.ByExecutor(s.byExecutor), Device: device}
	summary.Points, summary.saved, summary.NotConverged = s.points, s.saved, s.notConverged
	summary.Diagnostics, summary.Warnings = s.diagnostics(ctx)
	summary.Warnings = append(summary.Warnings, failures...)
	if err := s.traceFailures(ctx); err != nil {
		return nil, err
	}
	outputs, groups, err := s.describeAll(ctx)
	if err != nil {
		return nil, err
	}
	s.addLabels(outputs)
	for _, point := range s.points {
		for i := range point.Outputs {
			point.Outputs[i].Label, point.Outputs[i].Range = outputs[i].Label, outputs[i].Range
		}
	}
	summary.Outputs, summary.premises = outputs, s.premises(scenarios, groups)
	return summary, nil
}

// devices names those that settled any scenario, and says why one that was tried could not.
func (s *sweeper) devices() (used, failures []string) {
	if s.merged != nil {
		return s.merged.Devices, s.merged.DeviceFailures
	}
	device, failure := s.compiled.Device()
	if s.byExecutor[core.OpenCL] > 0 {
		used = []string{device}
	}
	if failure != nil {
		failures = []string{failure.Error()}
	}
	return used, failures
}

// describeAll also returns the groups of each input.
func (s *sweeper) describeAll(ctx context.Context) ([]OutputSummary, []*sketch.Groups, error) {
	outputs := make([]OutputSummary, len(s.sketches))
	groups, err := s.groupInputs(ctx)
	if err != nil {
		return nil, nil, err
	}
	return outputs, groups, parallel.For(ctx, len(s.sketches), s.compiled.Threads(), func(_, i int) error {
		outputs[i] = s.describe(ctx, i, groups)
		return nil
	})
}

// diagnostics also words as warnings those that are about the sweep itself, and the unsupported formulas that it meets.
func (s *sweeper) diagnostics(ctx context.Context) (_ []workbook.Diagnostic, warnings []string) {
	own := s.ofData
	for _, i := range s.compiled.Unread() {
		if i >= s.named() { // a model may have Risk functions for other outputs
			break
		}
		message := "no output depends on " + s.columns[i].Name
		own = append(own, model.Diagnostic{Code: model.UnusedInput, Area: s.inputs[i].Area(), Message: message})
	}
	for _, d := range own {
		warnings = append(warnings, d.Message)
	}
	for _, in := range s.compiled.Plan().Interpreted {
		if in.Unsupported {
			warnings = append(warnings, s.compiled.Base().Book().Address(in.Area)+" "+in.Reason)
		}
	}
	if s.notConverged > 0 {
		message := fmt.Sprintf("iteration did not converge in %d of the %d scenarios, which are summarised with the rest", s.notConverged, s.done)
		own = append(own, model.Diagnostic{Code: model.NotConverged, Message: message})
	}
	return s.diagnose(ctx, slices.Concat(s.compiled.Base().Diagnostics(ctx), s.doubted, s.ofTexts, own)), warnings
}

func (s *sweeper) describe(ctx context.Context, output int, groups []*sketch.Groups) OutputSummary {
	t, column := s.sketches[output], len(s.inputs)+output
	o := OutputSummary{
		Column: s.columns[column], Numbers: t.Numbers, Errors: t.Errors(), Others: s.done - t.Numbers - t.Errors(),
		True: t.Kinds[sketch.True], False: t.Kinds[sketch.False], ErrorKinds: s.errorKinds(ctx, output),
		look: s.lookOf(s.outputs[output].at),
	}
	o.look.isBrief = s.outputs[output].whole.Size() > shortRange
	var response *sketch.Response
	switch {
	case s.CountsOnly:
		return o
	case o.Numbers > 0:
		o.Sum, o.Mean, o.StdDev, o.Min, o.Max = t.Total(), t.Mean(), t.StdDev(), t.Min, t.Max
		o.addShape(t.Shape(s.sample.Columns[column]), &s.Options, !o.look.isBrief && !s.isPoint)
		response = t.Response(s.sample.Columns[column])
	case o.True > 0 && o.False > 0:
		response = sketch.Condition(s.sample.Columns[column])
	default:
		return o
	}
	s.addInfluences(&o, response, groups)
	return o
}

// shortRange is the most cells of a range that are each described in full.
const shortRange = 12

func (o *OutputSummary) addShape(shape *sketch.Shape, asked *Options, withCurve bool) {
	const bars, curveSteps = 30, 400
	o.Histogram = Histogram(shape.Histogram(bars))
	for _, percent := range []int{1, 5, 25, 50, 75, 95, 99} {
		x, within := shape.Percentile(float64(percent))
		o.Percentiles = append(o.Percentiles, Percentile{percent, x, within})
	}
	for _, percent := range asked.Quantiles {
		x, within := shape.Percentile(percent)
		o.Quantiles = append(o.Quantiles, Quantile{percent, x, within})
	}
	for _, percent := range asked.Tails {
		mean, within := shape.Tail(percent)
		o.Tails = append(o.Tails, Tail{percent, mean, within})
	}
	for step := 0; step <= curveSteps && withCurve; step++ {
		x, _ := shape.Percentile(100 * float64(step) / curveSteps)
		o.look.curve = append(o.look.curve, x)
	}
}
