// Package sweep runs a workbook for many values of its inputs: scenarios, Monte Carlo and goal seeking.
//
// Start with [Compile], which turns the formulas between some inputs and outputs into a [Function].
// Call that for a few scenarios, or give [Function.Sweep] those of [Grid], [Draws], [FromSimulation], [FromColumns], [FromCSV],
// [FromQuery] or [FromScenarioManager] for a [Summary]. [Scenarios.Inputs] has the inputs to compile for them.
// Machines can share draws through [Function.SweepPart] and [Function.MergeParts].
// [Sensitivity] ranks the inputs. [Solve] finds the one that gives an output, and [Optimize] the best ones.
//
// The engine comes from package interp, or from the Engine method of a calc.Book.
// A type has JSON tags only if the command line prints it as it is.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/base/parallel"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/sketch"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/workbook"
)

// Options say what else a sweep does. Nil or zero gives just a summary. The hooks are called one at a time.
type Options struct {
	// Rows gets the scenarios in order, some at a time, each with a value for each of
	// [Scenarios.Kept] and then of [Function.Columns]. The slices are used again after the call.
	Rows func(rows [][]workbook.Value) error
	// CSV gets a header and the same rows, as calc.WriteCSV would write them but far sooner.
	CSV io.Writer
	// Progress is told how many scenarios are done.
	Progress func(done int)
	// Quantiles and Tails ask for each output's [Quantile] and [Tail] at some percentages, from 0 to 100.
	Quantiles, Tails []float64

	// Totals gets, at the end and as Rows does, a row for each value of the column GroupBy: that value, and then the sum of
	// each output. Without GroupBy it gets one row of sums. TRUE counts as 1, and a sum that meets an error is that error.
	Totals  func(rows [][]workbook.Value) error
	GroupBy string
	// CountsOnly leaves out of the summary all but the counts of each kind of result, and the origins of errors.
	// The statistics of hundreds of outputs cost several times what their totals do.
	CountsOnly bool
	// EmptyIsBase makes an empty value of a grid, a file or a query leave its cell as the workbook has it, and not clear it.
	EmptyIsBase bool
	// Save numbers, from 1, the scenarios that [Summary.WriteScenario] is to write.
	Save []int
}

func (o *Options) check() error {
	for _, percent := range slices.Concat(o.Quantiles, o.Tails) {
		if o.CountsOnly {
			return errors.New("CountsOnly leaves out what Quantiles and Tails need")
		} else if !(0 <= percent && percent <= 100) {
			return fmt.Errorf("a percentile or a tail is a percentage from 0 to 100, not %v", percent)
		}
	}
	return nil
}

// Sweep runs scenarios, in memory that does not grow with their number, and
// summarises each output. If nothing needs the rows, a device draws and summarises by itself.
func (f *Function) Sweep(ctx context.Context, scenarios *Scenarios, options *Options) (summary *Summary, err error) {
	defer abort.Recover(&err)
	s, err := f.prepare(scenarios, options)
	if err != nil {
		return nil, err
	}
	if err := s.sweep(ctx, scenarios, scenarios.count); err != nil {
		return nil, err
	}
	return s.finish(ctx, scenarios)
}

// prepare checks that the function, the scenarios and the options go together.
func (f *Function) prepare(scenarios *Scenarios, options *Options) (*sweeper, error) {
	switch {
	case f.isZero():
		return nil, errNoFunction
	case scenarios.isZero():
		return nil, errNoScenarios
	case len(scenarios.inputs) != f.named():
		return nil, fmt.Errorf("the scenarios have %d inputs, and the function %d", len(scenarios.inputs), f.named())
	}
	for i, input := range scenarios.inputs {
		if input != f.columns[i].Name {
			return nil, fmt.Errorf("input %d is %s in the scenarios, and %s in the function", i+1, input, f.columns[i].Name)
		}
	}
	s := f.newSweeper(*cmp.Or(options, new(Options)), scenarios.count)
	if err := s.check(); err != nil {
		return nil, err
	}
	s.strings, s.room = f.compiled.Strings(), f.newBatch(f.batchLanes(scenarios.count))
	s.areLinked = len(scenarios.drawing().correlations) > 0 || len(f.risk.calls) > 0 // whose parameters may be other draws
	return s, nil
}

// sweep runs all the scenarios of a source, or else the draws up to an end.
func (s *sweeper) sweep(ctx context.Context, scenarios *Scenarios, end int) error {
	err := s.begin(scenarios)
	switch {
	case err != nil:
	case scenarios.source != nil:
		err = s.read(ctx, scenarios)
	default:
		err = s.draw(ctx, scenarios, end)
	}
	if err != nil {
		return err
	}
	return s.end()
}

func (s *sweeper) finish(ctx context.Context, scenarios *Scenarios) (summary *Summary, err error) {
	err = budget.Run(ctx, s.limits.MemoryBytes, func(ctx context.Context) (err error) {
		summary, err = s.summary(ctx, scenarios)
		return err
	})
	return summary, err
}

// batchLanes returns how many scenarios to run at once: enough for all cores,
// and few enough for the memory and for progress to show.
func (f *Function) batchLanes(count int) int {
	const cells, least = 1 << 21, 256
	lanes := max(least, min(sketch.SampleSize, cells/len(f.columns)))
	if f.compiled.Plan().Whole != "" {
		lanes = min(lanes, least*f.compiled.Threads())
	}
	return min(lanes, cmp.Or(count, lanes))
}

// A sweeper is the state of one call of [Function.Sweep].
type sweeper struct {
	*Function
	Options
	strings *grid.Strings // each batch has a clone, so that its text goes with it
	room    *vector.Batch
	shown   *vector.Batch // the batch in hand, as its rows and the sample have it
	delivery
	crossing

	// done is the position of the next scenario, and first that of the first: it is zero but in a part.
	first, done int
	merged      *findings // of the parts, if they were run elsewhere
	byExecutor  [3]int
	sketches    []*sketch.Sketch
	sample      sketch.Sample
	failures    failures
	ofData      []model.Diagnostic // the doubts about the scenarios' data
	ofTexts     []model.Diagnostic // and about text for numbers
	doubted     []model.Diagnostic

	notConverged int
	// suspects are the inputs that vary in the sample, and that an output may read. areLinked says that some may go together.
	suspects  []int
	areLinked bool
}

// newSweeper returns one that can tally so many scenarios, or any number for zero.
func (f *Function) newSweeper(options Options, count int) *sweeper {
	s := &sweeper{Function: f, Options: options}
	for range f.outputs {
		s.sketches = append(s.sketches, sketch.New(len(f.outputs), count))
	}
	return s
}

// next returns the room for the next scenarios.
func (s *sweeper) next(lanes int) *vector.Batch {
	b := s.room.Slice(0, lanes)
	b.First, b.Strings = s.done, s.strings.Clone()
	return b
}

// take computes a batch whose inputs are set, and takes in the results.
func (s *sweeper) take(ctx context.Context, b *vector.Batch, sampled bool) error {
	done, err := s.run(ctx, b)
	if err != nil {
		return err
	}
	s.doubted = core.MergeDiagnostics(ctx, append(s.doubted, done.Doubts()...))
	s.notConverged += int(done.NotConverged.Load())
	s.ofTexts = s.appendTextForNumbers(s.ofTexts, b)
	if s.shown = b; sampled || s.needsRows() {
		if s.shown, err = s.withRiskValues(ctx, b); err != nil {
			return err
		}
	}
	if err := s.tally(ctx, b, sampled); err != nil {
		return err
	}
	if err := s.deliver(ctx, b); err != nil {
		return err
	}
	return s.advance(done.Scenarios)
}

// tally takes a batch that has been calculated into the statistics.
func (s *sweeper) tally(ctx context.Context, b *vector.Batch, sampled bool) error {
	if err := s.limits.CheckMemory(s.summaryBytes(s.done + b.Lanes)); err != nil && !s.CountsOnly {
		return err
	}
	return parallel.For(ctx, len(s.sketches)+1, s.compiled.Threads(), func(_, i int) error {
		if i > 0 {
			s.sketch(b, i-1)
		} else if sampled && !s.CountsOnly {
			s.sample.Add(slices.Concat(s.shown.In, b.Out), b.Strings)
		}
		return nil
	})
}

// summaryBytes estimates what the sketches and the sample take after so many scenarios.
func (s *sweeper) summaryBytes(scenarios int) int {
	const wordBytes = 8
	bytes := wordBytes * len(s.columns) * min(scenarios, sketch.SampleSize)
	for _, t := range s.sketches {
		bytes += t.Bytes(scenarios)
	}
	if s.sample.Strings != nil {
		bytes += int(s.sample.Strings.Added())
	}
	return bytes
}

func (s *sweeper) advance(counts [3]int) error {
	for executor, n := range counts {
		s.byExecutor[executor] += n
		s.done += n
	}
	if s.Progress == nil {
		return nil
	}
	return abort.Callback(func() error { s.Progress(s.done - s.first); return nil })
}

// draw sweeps random scenarios. The first of them are as fair a sample as any, and
// give the sketches their bins. After as many as that, a device may do without the host.
func (s *sweeper) draw(ctx context.Context, scenarios *Scenarios, end int) error {
	draws, err := s.drawTape(scenarios)
	if err != nil {
		return err
	}
	// A device's turns grow quickly, but so that progress shows and an early failure costs little.
	const growth, most = 64, 1 << 26
	for s.done < end && err == nil {
		remaining, taken, ran := end-s.done, s.done-s.first, false
		if !s.needsRows() && taken >= sketch.SampleSize && s.byExecutor[core.Scalar] <= taken/8 {
			ran, err = s.sketchOnDevice(ctx, draws, min(remaining, growth*taken, most), remaining)
		}
		if unsampled := sketch.SampleSize - s.done; unsampled > 0 {
			remaining = min(remaining, unsampled)
		}
		if !ran && err == nil {
			err = s.takeDrawn(ctx, draws, s.next(min(remaining, s.room.Lanes)))
		}
	}
	return err
}

// takeDrawn draws a batch's inputs, and takes it.
func (s *sweeper) takeDrawn(ctx context.Context, draws *vector.Routine, b *vector.Batch) error {
	if err := s.playDraws(ctx, draws, b); err != nil {
		return err
	}
	return s.take(ctx, b, s.done < sketch.SampleSize)
}

// playDraws fills the inputs that are not given.
func (s *sweeper) playDraws(ctx context.Context, draws *vector.Routine, b *vector.Batch) error {
	const size = 1024
	inputs := b.With(nil, b.In[s.given:])
	return parallel.For(ctx, (b.Lanes+size-1)/size, s.compiled.Threads(), func(_, i int) error {
		return draws.Play(ctx, inputs.Slice(i*size, min((i+1)*size, b.Lanes)), nil)
	})
}

// sketchOnDevice offers so many scenarios to a device, and settles those that it leaves.
func (s *sweeper) sketchOnDevice(ctx context.Context, draws *vector.Routine, count, remaining int) (bool, error) {
	left, ran, err := s.compiled.Sketch(ctx, draws, s.done, count, remaining, s.sketches)
	if !ran || err != nil {
		return false, err
	}
	if err := s.advance([3]int{core.OpenCL: count - len(left)}); err != nil {
		return false, err
	}
	for numbers := range slices.Chunk(left, s.room.Lanes) {
		b := s.next(len(numbers))
		b.Numbers = numbers
		if err := s.takeDrawn(ctx, draws, b); err != nil {
			return false, err
		}
	}
	return true, nil
}
