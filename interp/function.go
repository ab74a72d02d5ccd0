package interp

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/base/parallel"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/device"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/random"
	"github.com/calc/calc/internal/numeric/sketch"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/interp/internal/expr"
	"github.com/calc/calc/interp/internal/graph"
	"github.com/calc/calc/interp/internal/lower"
	"github.com/calc/calc/interp/internal/route"
)

// A function gives the values of some cells for any values of others, as
// setting those and recalculating would. It keeps the workbook as it was when
// compiled, and is safe for concurrent use.
type function struct {
	// Lowered counts the formulas that run on the tape.
	Lowered int
	// Interpreted lists the formulas that the tape leaves to the interpreter, whole or in part.
	Interpreted []*interpreted
	// Whole, if set, says why there is no tape, and each scenario is a recalculation.
	Whole string
	// Seed is that of the scenarios' random numbers.
	Seed uint64

	inputs, outputs []model.Place
	spills          []core.Spill // among the outputs
	tape            *vector.Routine
	calls           lower.Calls // by number; nil for a whole formula, which is in whole
	byBlock         []core.Interpreted
	whole           map[int]*interpreted
	broken          []model.Diagnostic // the cycles that every scenario meets, and does not iterate
	router          *route.Router
	threads         int
	reaches         bool // a scenario may read cells that the tape does not
	drew            bool // a formula that the tape leaves to the interpreter draws random numbers
	expansions      bool // the workbook had a text with ß or its like when the tape was made
	withTables      bool // a recalculation includes the data tables
	hasFewCases     bool // too few to repay compiling a cycle
	// examples, if not nil, are the scenarios for whose values calls are tabulated: see [learner].
	examples   *vector.Batch
	tabulation lower.Tabulation

	cloning sync.Mutex
	base    trials // of the workbook as it is
	pending trials // of a copy in which all that may vary is pending
}

// Compile returns the function from inputs to outputs. An input's formula, if it has one, is set aside.
func (e *engine) Compile(ctx context.Context, inputs, outputs []model.Place, spills ...core.Spill) (core.Function, error) {
	if err := e.Refresh(ctx); err != nil {
		return nil, err
	}
	f, err := e.compile(ctx, inputs, outputs, e.options.Now(), 0, spills...)
	if err != nil {
		return nil, err
	}
	for _, at := range inputs { // scenarios replace their values
		f.base.original.book.Sheets[at.Sheet].ForgetInputs(at.Rect())
	}
	f.base.original.checkInputs(ctx) // now, for later it may only be read
	if f.doubtPivots(ctx, e); f.tape != nil {
		return newLearner(f), nil
	}
	return f, nil
}

// compile makes the function of a data table with so many cases, or for zero that of a sweep.
func (e *engine) compile(
	ctx context.Context, inputs, outputs []model.Place, now time.Time, cases int, spills ...core.Spill,
) (f *function, err error) {
	defer abort.Recover(&err)
	const loopCost = 32 // about how many recalculations it takes to compile a cycle
	withTables := cases == 0
	f = &function{
		Seed: vector.SweepSeed(random.Mix(e.options.Seed, e.recalcs)), inputs: inputs, outputs: outputs, spills: spills,
		router: e.router, threads: e.options.Threads, withTables: withTables, hasFewCases: !withTables && cases < loopCost,
	}
	base := e.clone()
	base.options.Explain, base.options.Seed, base.options.Now = false, f.Seed, func() time.Time { return now }
	if f.sparesDevice() {
		base.router = &route.Router{Threads: 1}
	}
	for _, at := range inputs {
		if err := base.Fill(at.Area(), base.cellAt(at)); err != nil {
			return nil, err
		}
	}
	if _, err := base.recalc(ctx, withTables); err != nil {
		return nil, err
	}
	if err := base.plan(ctx); err != nil {
		return nil, err
	}
	base.options.Threads, f.base.original, f.expansions = 1, base, base.book.Strings.HasExpansions()
	if e.options.ScalarOnly {
		f.Whole, f.pending.original = "only the interpreter was asked for", base
		return f, nil
	}
	for _, s := range spills { // a tape sees only that a size differs from this one, which other random numbers may have given
		if !s.Fit(base, func(int) {}) {
			f.Whole, f.pending.original = "the size of "+s.Name+" is left to chance", base
			return f, nil
		}
	}
	if withTables { // a data table's own function is run only once
		f.examples = f.ownScenario()
	}
	return f, f.lower(ctx)
}

// sparesDevice reports whether a named device is kept for the tape. The single
// cells that the interpreter settles would only wait for it.
func (f *function) sparesDevice() bool {
	return f.router.Device != nil && len(f.router.Device.Funcs()) == 0
}

func (f *function) searches() bool {
	return f.tape.Job.Program.Has(vector.Search)
}

// Plan says how f was compiled.
func (f *function) Plan() core.Plan {
	plan := core.Plan{Lowered: f.Lowered, Whole: f.Whole, Tabulates: f.tabulation.Cases > 0, Seed: f.Seed}
	plan.Interpreted = f.byBlock
	return plan
}

// joinCopies returns one entry for all the formulas of a block that are interpreted for the same reason.
func joinCopies(formulas []*interpreted) (joined []core.Interpreted) {
	type key struct {
		block  *graph.Block
		reason string
	}
	places := map[key]int{}
	for _, in := range formulas {
		i, ok := places[key{in.block, in.Reason}]
		if !ok {
			i, joined = len(joined), append(joined, in.Interpreted)
			places[key{in.block, in.Reason}] = i
		}
		joined[i].Rect, joined[i].Copies = joined[i].Union(in.Rect), joined[i].Copies+1
	}
	return joined
}

// Unread returns the inputs on which no output can depend.
func (f *function) Unread() (inputs []int) {
	if f.tape == nil || f.reaches || f.tabulation.Narrowed {
		return nil
	}
	read := make([]bool, len(f.inputs))
	for _, in := range f.tape.Job.Program.Code {
		if in.Kind == vector.Load {
			read[in.Slot] = true
		}
	}
	for i := range read {
		if !read[i] {
			inputs = append(inputs, i)
		}
	}
	return inputs
}

// Base returns the workbook as it was compiled, which must only be read.
func (f *function) Base() core.Engine { return f.base.original }

// Doubts returns the diagnostics that may bear on an output: those of the
// workbook as it was compiled or, given an outcome, those of its scenarios.
func (f *function) Doubts(ctx context.Context, of *core.Outcome) []model.Diagnostic {
	up := f.upstream(ctx)
	switch {
	case of == nil:
		return up.filter(up.Diagnostics(ctx))
	case of.ReadBeyond:
		return append(up.Diagnostics(ctx), of.Doubts()...)
	}
	return up.filter(of.Doubts())
}

// Draws reports whether an output may depend on random numbers.
func (f *function) Draws(ctx context.Context) bool {
	var draws []model.Diagnostic // which are what an upstream can find
	for b := range f.base.original.graph.Volatile() {
		if b.Flags.Has(expr.Draws) {
			draws = append(draws, model.Diagnostic{Area: b.Area})
		}
	}
	return f.drew || len(f.upstream(ctx).filter(draws)) > 0
}

func (f *function) upstream(ctx context.Context) *upstream {
	up := &upstream{engine: f.base.original, meter: budget.NewMeter(ctx), anywhere: f.reaches}
	for _, at := range f.outputs {
		up.areas = append(up.areas, at.Area())
	}
	return up
}

// Threads returns the most goroutines that work for one call.
func (f *function) Threads() int { return f.threads }

// Strings returns a table for the text of a batch.
func (f *function) Strings() *grid.Strings { return f.pending.original.book.Strings.Clone() }

// Device returns the name of the device that has been used, if any, and once only the failure of the "auto" device.
func (f *function) Device() (name string, failure error) {
	if used := f.router.Used(); used != nil {
		name = used.Name()
	}
	return name, f.router.Warning()
}

// Run computes a batch's outputs.
func (f *function) Run(ctx context.Context, b *vector.Batch) (*core.Outcome, error) {
	return f.run(ctx, b, func(*vector.Batch) error { return nil })
}

// run shows each part of a batch to played, before it recalculates the scenarios that the tape has left pending there.
func (f *function) run(ctx context.Context, b *vector.Batch, played func(*vector.Batch) error) (done *core.Outcome, err error) {
	defer abort.Recover(&err)
	done = new(core.Outcome)
	done.Note(f.broken, false)
	// The tape's searches may take it that no text has ß or its like.
	onDevice, hasTape := false, f.tape != nil && (!b.Strings.HasExpansions() || f.expansions || !f.searches())
	if hasTape && (f.sparesDevice() || !f.tape.Job.Calls()) {
		onDevice, err = f.router.Tape(ctx, f.tape.Job, b.Lanes, len(b.In)+len(b.Out), func(d device.Player) error {
			return d.Play(ctx, f.tape, b, func(formula int, operands *vector.Batch) error {
				return f.inSlices(ctx, operands, 256, func(part *vector.Batch) error { return f.interpret(ctx, formula, part, done) })
			})
		})
		if err != nil {
			return done, err
		}
	}
	size := 512
	if !hasTape {
		size = 8
	}
	var replayed, recalculated atomic.Int64
	err = f.inSlices(ctx, b, size, func(part *vector.Batch) error {
		n, err := f.play(ctx, part, hasTape, onDevice, done)
		if replayed.Add(int64(n)); err == nil {
			err = played(part)
		}
		if err == nil {
			n, err = f.recalculatePending(ctx, part, done)
			recalculated.Add(int64(n))
		}
		return err
	})
	done.Scenarios[core.Scalar] = int(recalculated.Load())
	done.Scenarios[core.OpenCL] = b.Lanes - int(replayed.Load())
	done.Scenarios[core.Vector] = int(replayed.Load() - recalculated.Load())
	return done, err
}

func (f *function) inSlices(ctx context.Context, b *vector.Batch, size int, do func(*vector.Batch) error) error {
	if b.Lanes <= size {
		return do(b)
	}
	return parallel.For(ctx, (b.Lanes+size-1)/size, f.threads, func(_, i int) error {
		return do(b.Slice(i*size, min((i+1)*size, b.Lanes)))
	})
}

// play runs the tape on the CPU, for every lane or for those that a device has
// left. It returns how many that was.
func (f *function) play(ctx context.Context, b *vector.Batch, hasTape, afterDevice bool, done *core.Outcome) (lanes int, err error) {
	host := f.host(ctx, done)
	switch {
	case !hasTape:
		grid.Fill(b.Out[0][:b.Lanes], grid.Pending)
		return b.Lanes, nil
	case !afterDevice:
		return b.Lanes, f.tape.Play(ctx, b, host)
	}
	const fewLanes = 8
	left := pendingLanes(b)
	if len(left) > fewLanes {
		return b.Lanes, f.tape.Play(ctx, b, host)
	}
	for _, lane := range left {
		if err := f.tape.Play(ctx, b.Slice(lane, lane+1), host); err != nil {
			return 0, err
		}
	}
	return len(left), nil
}

func (f *function) host(ctx context.Context, done *core.Outcome) vector.Host {
	return func(formula int, operands *vector.Batch) error { return f.interpret(ctx, formula, operands, done) }
}

func pendingLanes(b *vector.Batch) (lanes []int) {
	for _, column := range b.Out {
		for lane, c := range column[:b.Lanes] {
			if c == grid.Pending {
				lanes = append(lanes, lane)
			}
		}
	}
	slices.Sort(lanes)
	return slices.Compact(lanes)
}

// Sketch has a device draw, play and sketch scenarios, as device.Player does. The
// route is chosen for all that remain. It returns false if the CPU should do the work.
func (f *function) Sketch(
	ctx context.Context, draws *vector.Routine, first, count, remaining int, sketches []*sketch.Sketch,
) (left []int, ran bool, err error) {
	if f.tape == nil || f.tape.Job.Calls() {
		return nil, false, nil
	}
	ran, err = f.router.Tape(ctx, f.tape.Job, remaining, 0, func(d device.Player) (err error) {
		left, err = d.Sketch(ctx, draws, f.tape, first, count, remaining, sketches)
		return err
	})
	return left, ran, err
}
