package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/sketch"
	"github.com/calc/calc/internal/vector"
)

// ErrNoOutput is for a function whose outputs were left to a workbook that marks none.
var ErrNoOutput = errors.New("no output is named, and no cell has RiskOutput")

// A Function gives the values of some cells for any values of others, as setting those
// and recalculating would. It is all that package sweep knows of the compiler.
type Function interface {
	Plan() Plan
	Base() Engine
	Unread() (inputs []int)
	Draws(ctx context.Context) bool
	Doubts(ctx context.Context, of *Outcome) []model.Diagnostic
	ForSearch() Shape
	Threads() int
	Scenario(ctx context.Context, b *vector.Batch, lane int) (Engine, error)
	Strings() *grid.Strings
	Device() (name string, failure error)
	Run(ctx context.Context, b *vector.Batch) (*Outcome, error)
	TraceErrors(ctx context.Context, b *vector.Batch, found func(output int, code grid.Code, root model.Place)) error
	Sketch(ctx context.Context, draws *vector.Routine, first, count, remaining int, into []*sketch.Sketch) (left []int, ran bool, err error)
}

// A Spill is the outputs of a [Function] that stand for the result of one formula, whose size may vary.
type Spill struct {
	// Name is what users call them.
	Name string
	// Area has their cells, of which the first has the formula. They are the outputs from First on, row by row.
	model.Area
	First int
}

// Fit calls blank with each output that the formula does not fill in a scenario, and reports whether they hold all of its result.
func (s Spill) Fit(scenario Engine, blank func(output int)) bool {
	block, ok := scenario.BlockAt(model.Place{Sheet: s.Sheet, Pos: s.Area.First()})
	if !ok || block.Rect == s.Rect {
		return true
	}
	for i := range s.Size() {
		if i/s.Cols() >= block.Rows() || i%s.Cols() >= block.Cols() {
			blank(s.First + i)
		}
	}
	return s.Covers(block.Rect)
}

// Cut returns the diagnostic of any scenario whose result does not fit.
func (s Spill) Cut() model.Diagnostic {
	const format = "the output grows beyond the %d by %d cells that it has in the base case, and is cut; name a range that is large enough"
	return model.Diagnostic{Code: model.ArrayCut, Area: s.Area, Name: s.Name, Message: fmt.Sprintf(format, s.Rows(), s.Cols())}
}

// CutError is [Spill.Cut] for a call that has no diagnostics.
func (s Spill) CutError() error { return fmt.Errorf("%s: %s", s.Name, s.Cut().Message) }

// A Plan says how a [Function] was compiled.
type Plan struct {
	// Lowered counts the formulas that run as instructions, and Interpreted lists the others that vary.
	Lowered     int
	Interpreted []Interpreted
	// Whole, if set, says why each scenario is a recalculation.
	Whole string
	// Tabulates says that some calls were compiled for the values seen so far, so that the plan may change as scenarios are run.
	Tabulates bool
	// Seed is that of the scenarios' random numbers.
	Seed uint64
}

// A Shape is what an optimiser needs to know of a [Function].
type Shape struct {
	// Cost is about how many nanoseconds a scenario takes.
	Cost int
	// Forms has those of the outputs that are affine in the inputs. It is nil unless the first output is.
	Forms []*vector.Affine
}

// An Interpreted is a formula of a [Function] that has no instructions, or those among the copies of one.
type Interpreted struct {
	model.Area
	Copies  int
	Formula *model.Formula
	Reason  string
	// Unsupported means that it keeps its stored result, whatever the inputs are.
	Unsupported bool
}

// An Outcome is what else there is to say of some scenarios.
type Outcome struct {
	// Scenarios counts them by the [Executor] that settled them.
	Scenarios [3]int
	// ReadBeyond says that a formula read beyond its precedents.
	ReadBeyond bool
	// NotConverged counts those in which an output may depend on an iteration that did not converge.
	NotConverged atomic.Int64

	mu     sync.Mutex
	doubts map[model.Diagnostic]bool
}

// Note adds what a scenario came upon. Many goroutines may call it at once.
func (o *Outcome) Note(met []model.Diagnostic, readBeyond bool) {
	if len(met) == 0 && !readBeyond {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ReadBeyond = o.ReadBeyond || readBeyond; o.doubts == nil {
		o.doubts = map[model.Diagnostic]bool{}
	}
	for _, d := range met {
		o.doubts[d] = true
	}
}

// Doubts returns the reasons for doubt that any of the scenarios came upon.
func (o *Outcome) Doubts() []model.Diagnostic { return slices.Collect(maps.Keys(o.doubts)) }
