package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/numeric/sketch"
	"github.com/calc/calc/internal/vector"
)

// SweepPart runs the draws that are numbered from first up to end, counting from 0, and returns what [Function.MergeParts] needs of
// them. So machines can share a sweep, if each compiles the same file with the same seed and time, and with the same version of calc.
//
// The hooks of the options get the part's own rows, totals and progress. Quantiles, Tails and Save are left to the merging.
func (f *Function) SweepPart(ctx context.Context, draws *Scenarios, first, end int, options *Options) (encoded []byte, err error) {
	defer abort.Recover(&err)
	s, err := f.prepareParts(draws, options)
	if err != nil {
		return nil, err
	}
	if first < 0 || end < first || end > draws.count {
		return nil, fmt.Errorf("a part of %d scenarios cannot be from %d up to %d", draws.count, first, end)
	}
	if err := s.checkSaved(draws.count); err != nil {
		return nil, err
	}
	s.first, s.done, s.Save = first, first, nil
	if err := s.sweep(ctx, draws, end); err != nil {
		return nil, err
	}
	return s.part(draws).encode()
}

// JoinParts makes one part of several that leave no gap between them. They may come in any order.
// It needs no workbook, so a large sweep can be merged in stages.
func JoinParts(ctx context.Context, parts ...[]byte) (encoded []byte, err error) {
	defer abort.Recover(&err)
	p, err := join(ctx, parts)
	if err != nil {
		return nil, err
	}
	return p.encode()
}

// MergeParts returns the summary that [Function.Sweep] would, but for the rounding of sums, given parts from [Function.SweepPart] or
// [JoinParts] in any order. It is an error if they are of another sweep, or do not have each scenario exactly once.
// The options may ask for Quantiles, Tails and Save, and must agree with those of the parts on CountsOnly.
func (f *Function) MergeParts(ctx context.Context, draws *Scenarios, options *Options, parts ...[]byte) (summary *Summary, err error) {
	defer abort.Recover(&err)
	s, err := f.prepareParts(draws, options)
	if err != nil {
		return nil, err
	}
	if s.Rows != nil || s.CSV != nil || s.Totals != nil || s.GroupBy != "" {
		return nil, errors.New("parts have no rows or totals to merge; ask for those as each part is run")
	}
	p, err := join(ctx, parts)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(s.identity(draws).check(p.Sweep), checkAdjacent(0, p.First), checkAdjacent(p.End, draws.count), s.checkSaved(draws.count))
	if err != nil {
		return nil, err
	}
	if err := s.adopt(ctx, draws, p); err != nil {
		return nil, err
	}
	return s.finish(ctx, draws)
}

// prepareParts refuses the scenarios of which some cannot be made without the others.
func (f *Function) prepareParts(draws *Scenarios, options *Options) (*sweeper, error) {
	if !draws.isZero() && draws.source != nil {
		return nil, errors.New("only draws can be swept in parts; share out the rows of a grid or a table instead")
	}
	return f.prepare(draws, options)
}

// part returns what the sweeper has found.
func (s *sweeper) part(draws *Scenarios) *partial {
	p := &partial{extent: extent{s.identity(draws), s.first, s.done}, findings: findings{
		Sketches: s.sketches, ByExecutor: s.byExecutor, NotConverged: s.notConverged, Doubted: s.doubted, OfTexts: s.ofTexts,
		Failures: s.failures.first,
	}}
	p.Devices, p.DeviceFailures = s.devices()
	if s.sample.Columns != nil {
		p.Sample = []sampled{sampledOf(&s.sample)}
	}
	return p
}

// adopt makes the sweeper as it would be after running the whole sweep.
func (s *sweeper) adopt(ctx context.Context, draws *Scenarios, p *partial) error {
	tape, err := s.drawTape(draws)
	if err != nil {
		return err
	}
	// A scenario's number is enough to draw it again, for tracing or saving.
	redraw := func(number int) (*vector.Batch, error) {
		s.done = number
		b := s.next(1)
		return b, s.playDraws(ctx, tape, b)
	}
	for kind, numbers := range p.Failures {
		for _, number := range numbers {
			b, err := redraw(number)
			if err != nil {
				return err
			}
			s.failures.keep(kind, number, b, 0)
		}
	}
	for _, n := range s.Save {
		b, err := redraw(n - 1)
		if err == nil {
			err = s.save(ctx, b)
		}
		if err != nil {
			return err
		}
	}
	for _, rows := range p.Sample {
		rows.addTo(&s.sample)
	}
	s.done, s.merged = p.End, &p.findings
	s.sketches, s.byExecutor, s.notConverged, s.doubted, s.ofTexts = p.Sketches, p.ByExecutor, p.NotConverged, p.Doubted, p.OfTexts
	return nil
}

// A sampled is some scenarios of a sample, with no table of strings.
type sampled struct {
	Columns [][]grid.Cell
	Texts   map[grid.Cell]string
}

func sampledOf(sample *sketch.Sample) sampled {
	rows := sampled{sample.Columns, map[grid.Cell]string{}}
	for _, column := range rows.Columns {
		for _, c := range column {
			if c.IsText() {
				rows.Texts[c] = sample.Strings.Text(c)
			}
		}
	}
	return rows
}

func (rows sampled) addTo(sample *sketch.Sample) {
	texts := grid.NewStrings()
	for _, column := range rows.Columns {
		for lane, c := range column {
			if c.IsText() {
				column[lane] = texts.Intern(rows.Texts[c])
			}
		}
	}
	sample.Add(rows.Columns, texts)
}
