package sweep

import (
	"context"
	"slices"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/workbook"
)

// A Point is the outcome of the draws at one point of [Cross].
type Point struct {
	// Values are those of the kept columns, and then of the inputs that the point sets.
	Values  []workbook.Value
	Outputs []OutputSummary
}

// maxPointOutputs bounds the time and the memory that go on the summaries of points.
const maxPointOutputs = 1 << 14

// A crossing is the state of a sweep that gives each point several scenarios.
type crossing struct {
	given   int // inputs, that a point sets
	each    int // scenarios, of each point
	point   *sweeper
	points  []Point
	isGrid  bool
	numbers []int // of the points, if they have their own
	// isPoint marks the sweeper of one point, which has so many scenarios before it.
	isPoint bool
	before  int
	// uncrossed gives the Risk functions their numbers, anew in each scenario, if the points have no draws.
	uncrossed *vector.Routine
}

// position returns how many scenarios come before one of the batch that is being tallied.
// That is its number too, unless several points share their random numbers.
func (s *sweeper) position(b *vector.Batch, lane int) int {
	if s.each > 0 {
		return s.before + s.done + lane
	}
	return b.Number(lane)
}

// read sweeps the points of a source, each once or with all its draws.
func (s *sweeper) read(ctx context.Context, scenarios *Scenarios) (err error) {
	var draws *vector.Routine
	s.given, s.each = len(scenarios.source.inputs()), 1
	s.isGrid, s.numbers = scenarios.source.isGrid, scenarios.source.numbers
	if scenarios.each != nil {
		s.each = scenarios.each.count
		if draws, err = s.drawTape(scenarios.each); err != nil {
			return err
		}
	} else if s.uncrossed, err = s.drawTape(new(Scenarios)); err != nil {
		return err
	} else if len(s.risk.calls) > 0 {
		const message = "the Risk functions draw anew in each scenario, so the differences between scenarios are partly chance; " +
			"give a count of draws, and each point gets the same ones"
		s.ofData = append(s.ofData, model.Diagnostic{Code: model.DoubtfulData, Message: message})
	}
	r := &pager{f: s.Function, source: scenarios.source, strings: s.strings, emptyIsBase: s.EmptyIsBase, each: s.each, pages: make(chan *page)}
	r.room.Store(int64(max(1, s.room.Lanes/s.each)))
	reading, stop := context.WithCancel(ctx)
	go r.read(reading)
	defer func() {
		stop()
		for range r.pages { // the source is the caller's again only when its reader has stopped
		}
	}()
	for p := range r.pages {
		for first, count := s.done, p.points*s.each; s.done < first+count; {
			if err := s.takePoints(ctx, p, s.done-first, min(first+count-s.done, s.room.Lanes), draws); err != nil {
				return err
			}
			s.widen(scenarios.count)
			r.room.Store(int64(max(1, s.room.Lanes/s.each)))
		}
	}
	for _, warning := range r.warnings {
		s.ofData = append(s.ofData, model.Diagnostic{Code: model.DoubtfulData, Message: warning})
	}
	return r.err
}

// widen makes batches longer once a device takes them, for it needs far more lanes than the cores do to be busy.
func (s *sweeper) widen(count int) {
	const cells, most, shareOfMemory = 1 << 25, 1 << 18, 8
	lanes := min(most, cells/len(s.columns))
	if count > 0 {
		lanes = min(lanes, count-s.done)
	}
	isBusy := s.byExecutor[core.OpenCL] > s.done/2
	if isBusy && s.Rows == nil && lanes > s.room.Lanes && s.limits.CheckMemory(shareOfMemory*8*lanes*len(s.columns)) == nil {
		s.room = s.newBatch(lanes)
	}
}

// takePoints takes so many of a page's scenarios, after some that are done.
func (s *sweeper) takePoints(ctx context.Context, p *page, after, lanes int, draws *vector.Routine) error {
	b := s.room.Slice(0, lanes)
	b.First, b.Strings = s.done, p.strings.Clone()
	for i, column := range p.cells {
		repeat(b.In[i], column, after, s.each)
	}
	s.kept = slices.Grow(s.kept[:0], len(p.kept))[:len(p.kept)]
	for i, column := range p.kept {
		s.kept[i] = slices.Grow(s.kept[i][:0], lanes)[:lanes]
		repeat(s.kept[i], column, after, s.each)
	}
	if s.numbers != nil {
		b.Numbers = s.numbers[s.done:][:lanes]
	}
	if draws == nil {
		if err := s.playDraws(ctx, s.uncrossed, b); err != nil {
			return err
		}
		return s.take(ctx, b, true)
	}
	if b.First = after % s.each; b.First+lanes > s.each { // a draw's number decides its random numbers
		b.Numbers = make([]int, lanes)
		for lane := range lanes {
			b.Numbers[lane] = (after + lane) % s.each
		}
	}
	if err := s.playDraws(ctx, draws, b); err != nil {
		return err
	}
	if err := s.take(ctx, b, true); err != nil {
		return err
	}
	return s.tallyPoints(ctx, b)
}

// repeat fills dst with so many copies of each element in turn, without the first few copies.
func repeat[T any](dst, elements []T, without, copies int) {
	if copies == 1 {
		copy(dst, elements[without:])
		return
	}
	for next, left := without/copies, copies-without%copies; len(dst) > 0; next, left = next+1, copies {
		run := dst[:min(left, len(dst))]
		for i := range run {
			run[i] = elements[next]
		}
		dst = dst[len(run):]
	}
}

// tallyPoints takes a batch into the summaries of its points.
func (s *sweeper) tallyPoints(ctx context.Context, b *vector.Batch) error {
	most := max(1, maxPointOutputs/len(b.Out))
	for from := 0; from < b.Lanes && len(s.points) < most; {
		if s.point == nil {
			s.point = s.newSweeper(s.Options, s.each)
			s.point.areLinked = s.areLinked
			s.point.crossing = crossing{each: s.each, isPoint: true, before: len(s.points) * s.each}
		}
		part := b.Slice(from, min(b.Lanes, from+s.each-s.point.done))
		s.point.shown = s.shown.Slice(from, from+part.Lanes)
		if err := s.point.tally(ctx, part, true); err != nil {
			return err
		}
		if s.point.done += part.Lanes; s.point.done == s.each {
			outputs, _, err := s.point.describeAll(ctx)
			if err != nil {
				return err
			}
			values := make([]workbook.Value, len(s.kept)+s.given)
			s.fillRow(values, b.In[:s.given], b, from)
			s.points, s.point = append(s.points, Point{values, outputs}), nil
		}
		from += part.Lanes
	}
	return nil
}
