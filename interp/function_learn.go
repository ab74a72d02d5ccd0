package interp

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/numeric/sketch"
	"github.com/calc/calc/internal/vector"
)

// A learner is a function whose tape may provide only for the values that it has seen in some places, such as the
// rows by which an OFFSET moves. At first those are the workbook's own. Once enough scenarios have had to be
// recalculated, it compiles again with them in view. That changes how soon results come, and never what they are.
type learner struct {
	*function // as first compiled, whose texts the batches have
	latest    atomic.Pointer[function]

	mu       sync.Mutex
	missed   *vector.Batch // some of the scenarios that the latest tape has left pending
	misses   int           // how many it has left
	patience int           // how many it may leave
	lessons  int
}

const (
	// Compiling costs about as much as firstPatience recalculations.
	firstPatience = 64
	// A lesson has so many scenarios at most, and there are so many lessons at most.
	lessonSize, maxLessons = 512, 8
)

var errLearned = errors.New("there is a better tape")

func newLearner(f *function) *learner {
	l := &learner{function: f, patience: firstPatience}
	if l.latest.Store(f); f.tabulation.Cases == 0 { // then only text in arithmetic is left to learn
		l.patience *= 4
	}
	return l
}

// ownScenario returns a batch of one scenario, which has the inputs that the workbook has.
func (f *function) ownScenario() *vector.Batch {
	b := &vector.Batch{Lanes: 1, In: vector.Columns(len(f.inputs), 1), Strings: f.base.original.book.Strings}
	b.Numbers = []int{0}
	for i, at := range f.inputs {
		b.In[i][0] = f.base.original.cellAt(at)
	}
	return b
}

// probe returns that of the examples in each case of the data tables, or nil if there are no examples.
func (w *assembly) probe() *vector.Probe {
	if w.examples == nil {
		return nil
	}
	const mostCases = 32
	p := &vector.Probe{Batch: carriedBatch(w.examples, w.trial.run.book.Strings)}
	for _, headers := range w.headers {
		p.Cases = min(max(p.Cases, len(headers)), mostCases)
	}
	return p
}

// carriedBatch returns a batch whose inputs have their texts in another table.
func carriedBatch(b *vector.Batch, to *grid.Strings) *vector.Batch {
	moved := b.With(slices.Clone(b.In), b.Out)
	for i, column := range moved.In {
		if column = column[:b.Lanes]; slices.ContainsFunc(column, grid.Cell.IsText) {
			moved.In[i] = slices.Clone(column)
			carryAll(moved.In[i], b.Strings, to)
		}
	}
	moved.Strings = to
	return moved
}

// carryAll is [carried] for a column, which most often has a few texts over and over.
func carryAll(cells []grid.Cell, from, to *grid.Strings) {
	var recent [64]struct{ from, to grid.Cell }
	for i, c := range cells {
		if c.IsText() {
			r := &recent[int(c>>grid.SpellingBits)%len(recent)]
			if r.from != c {
				r.from, r.to = c, carried(c, from, to)
			}
			cells[i] = r.to
		}
	}
}

// appendScenario adds the inputs of a lane to a batch that has Numbers.
func appendScenario(to, from *vector.Batch, lane int) {
	for i, column := range from.In {
		to.In[i] = append(to.In[i], carried(column[lane], from.Strings, to.Strings))
	}
	to.Lanes, to.Numbers = to.Lanes+1, append(to.Numbers, from.Number(lane))
}

// Plan says how the latest tape was compiled.
func (l *learner) Plan() core.Plan { return l.latest.Load().Plan() }

// Run computes a batch's outputs with the latest tape.
func (l *learner) Run(ctx context.Context, b *vector.Batch) (*core.Outcome, error) {
	for {
		f, own := l.latest.Load(), b
		if f != l.function {
			own = carriedBatch(b, f.Strings())
		}
		done, err := f.run(ctx, own, func(played *vector.Batch) error { return l.learn(ctx, f, played) })
		if errors.Is(err, errLearned) {
			continue
		}
		for i := 0; i < len(b.Out) && own != b && err == nil; i++ {
			carryAll(b.Out[i][:b.Lanes], own.Strings, b.Strings)
		}
		return done, err
	}
}

// Sketch is that of the latest tape, unless that would not know the texts that are drawn.
func (l *learner) Sketch(
	ctx context.Context, draws *vector.Routine, first, count, remaining int, sketches []*sketch.Sketch,
) (left []int, ran bool, err error) {
	f := l.latest.Load()
	hasText := func(cells []grid.Cell) bool { return slices.ContainsFunc(cells, grid.Cell.IsText) }
	gathersText := func(lookup *vector.Lookup) bool { return hasText(lookup.Cells) }
	if f != l.function && (hasText(draws.Job.Consts) || slices.ContainsFunc(draws.Job.Lookups, gathersText)) {
		return nil, false, nil
	}
	return f.Sketch(ctx, draws, first, count, remaining, sketches)
}

// learn notes the scenarios that f has left pending. It returns errLearned if they are better run again.
func (l *learner) learn(ctx context.Context, f *function, played *vector.Batch) error {
	lanes := pendingLanes(played)
	if len(lanes) == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest.Load() != f {
		return errLearned
	} else if l.lessons == maxLessons {
		return nil
	}
	if l.missed == nil {
		l.missed = &vector.Batch{In: make([][]grid.Cell, len(played.In)), Strings: l.Strings()}
	}
	for _, lane := range lanes[:min(len(lanes), lessonSize-l.missed.Lanes)] {
		appendScenario(l.missed, played, lane)
	}
	if l.misses += len(lanes); l.misses < l.patience {
		return nil
	}
	examples := l.missed
	for lane := range f.examples.Lanes {
		appendScenario(examples, f.examples, lane)
	}
	l.missed, l.misses = nil, 0
	next, err := f.recompiled(ctx, examples)
	if err != nil {
		return ctx.Err() // the tape in hand will do, if a better one passes a limit
	}
	if l.lessons++; next.tape == nil || next.tabulation.Cases == f.tabulation.Cases && next.expansions == f.expansions {
		l.patience *= 8 // those scenarios were pending for some other reason
		return nil
	}
	l.latest.Store(next)
	return errLearned
}

// recompiled returns the same function with a tape for other examples.
func (f *function) recompiled(ctx context.Context, examples *vector.Batch) (*function, error) {
	next := &function{
		Seed: f.Seed, inputs: f.inputs, outputs: f.outputs, spills: f.spills,
		router: f.router, threads: f.threads, withTables: true, examples: examples,
	}
	f.cloning.Lock()
	next.base.original = f.base.original.clone()
	f.cloning.Unlock()
	next.expansions = examples.Strings.HasExpansions()
	return next, budget.Run(ctx, next.base.original.options.Limits.MemoryBytes, next.lower)
}
