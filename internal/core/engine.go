// Package core is what the public packages share about an open workbook, and do not export.
//
// Start with [Session], which is the inside of a calc.Book and of an interp.Engine. [Engine] and
// [Function] are the scheduler's methods, in terms of areas and cells. They are interfaces
// only so that package interp, which implements and documents them, need not export them.
package core

import (
	"context"
	"time"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/device"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/fn"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/reshape"
	"github.com/calc/calc/workbook"
)

// An Engine keeps the results of one workbook up to date. It is not safe for
// concurrent use. Its clones are independent of it.
type Engine interface {
	Book() *model.Book
	Configure(options Options)
	AddFuncs(funcs []*fn.Func)
	Threads() int
	Clone() Engine
	Reseed(seed uint64)
	Restart(seed uint64, now time.Time)
	Compact()

	// Editing.

	Fill(area model.Area, c grid.Cell) error
	Write(area model.Area, cells []grid.Cell) error
	SetFormula(ctx context.Context, area model.Area, text string) error
	Place(area model.Area, f *model.Formula) error
	PlaceCopies(area model.Area, f *model.Formula) error
	Adopt(change *reshape.Change)
	// DoubtShape records the doubts of a change that leaves the book as it is.
	DoubtShape(change *reshape.Change)
	ResizeTable(ctx context.Context, index, rows int) error
	Rebind()
	RebindName(ctx context.Context, name model.Name)
	RebindSheet(ctx context.Context, name string)
	DoubtData(code model.DiagnosticCode, area model.Area, name string, messages []string)
	ExpireExtensions(ctx context.Context) error
	FreezeExtensions(ctx context.Context) error
	FreezeAll(ctx context.Context) error

	// Linking.

	Follow(link int, source Engine, file string)
	Followed(link int) Engine
	Chain() []Engine
	Contents(ctx context.Context, file string) model.Link
	Supply(link int, contents model.Link)

	// Calculating.

	Recalc(ctx context.Context) (*Stats, error)
	Refresh(ctx context.Context) error
	Saved(ctx context.Context) (*model.Book, error)
	Resolve(ctx context.Context, target string) (value.Value, error)
	Eval(ctx context.Context, text string, at model.Place) (value.Value, Remark, error)
	Compute(ctx context.Context, text string, columns map[string][]float64) (value.Value, Remark, error)
	Compile(ctx context.Context, inputs, outputs []model.Place, spills ...Spill) (Function, error)
	MayMove(ctx context.Context, target string, inputs []model.Place) (bool, error)
	Moment() Moment
	RecalcAt(ctx context.Context, m Moment) (*Stats, error)
	Widen(ctx context.Context, blocks int) error
	Replay(ctx context.Context, m Moment, at model.Place, c grid.Cell) error

	// Inspecting.

	Blocks(area model.Area) []model.Block
	BlockAt(at model.Place) (model.Block, bool)
	ExpectsNumber(area model.Area) bool
	Check(text string, at model.Place) error
	Fault(f *model.Formula, sheet int) error
	Lines(ctx context.Context, upstreamOf ...model.Area) ([]Line, error)
	Precedents(ctx context.Context, of model.Area) []model.Area
	Readers(ctx context.Context, of model.Area) []model.Area
	Dependents(ctx context.Context, of ...model.Area) []model.Area
	Unrepeatable(ctx context.Context) ([]model.Area, error)
	ErrorRoots(ctx context.Context) (errors int, roots []ErrorRoot)
	Unsupported(ctx context.Context) []Unsupported
	Cycles() [][]model.Place
	NearestFuncs(word string) []string
	Device() (used device.Device, failure error)
	Diagnostics(ctx context.Context) []model.Diagnostic
	DiagnosticsFor(ctx context.Context, remark Remark, texts ...string) []model.Diagnostic
	TakeWarnings() []model.Diagnostic
}

// Options configure an [Engine]. The zero value works.
type Options struct {
	// Threads is the most goroutines that calculate at once. Zero means one for each core.
	Threads int
	// Device, if there is one, runs all that it can.
	Device device.Device
	// DeviceCells is the fewest cells of a vector program that Device runs. Zero means 256.
	DeviceCells int
	// Auto, if there is no Device, runs the work that repays it.
	Auto device.Auto
	// ScalarOnly leaves everything to the scalar interpreter.
	ScalarOnly bool
	// Dynamic takes the book's plain formulas as typed ones, which may spill.
	Dynamic bool
	// Explain makes reports list each block.
	Explain bool
	// Seed fixes the random numbers.
	Seed uint64
	// Now is the clock. Nil means time.Now.
	Now func() time.Time
	// Limits bound what a formula may ask for. Zero means the default.
	Limits budget.Limits
	// Funcs are worksheet functions beside the built-in ones.
	Funcs []*fn.Func
}

// An Executor is one of the three ways to run a formula.
type Executor uint8

func (x Executor) String() string { return [...]string{"scalar", "vector", "opencl"}[x] }

// The executors.
const (
	Scalar Executor = iota
	Vector
	OpenCL
)

// ByExecutor names counts that are indexed by [Executor].
func ByExecutor(counts [3]int) workbook.ByExecutor {
	return workbook.ByExecutor{Scalar: counts[Scalar], Vector: counts[Vector], OpenCL: counts[OpenCL]}
}

// Stats say what one recalculation did.
type Stats struct {
	// Cells counts the formulas evaluated, by [Executor].
	Cells [3]int
	// Blocks is in the workbook's order. It needs Options.Explain.
	Blocks []BlockStats
	// Doubts is the part of [Engine.Diagnostics] that the evaluated formulas came upon.
	Doubts []model.Diagnostic
}

// BlockStats say how one block was calculated.
type BlockStats struct {
	Area    model.Area
	Formula *model.Formula
	Cells   [3]int
	Reason  string
	// Time is summed over threads.
	Time time.Duration
}

// A Line is copies of one formula along a row or down a column, or else one formula and the cells of its result.
type Line struct {
	model.Area
	Formula *model.Formula
	// Reads has, for each of its references, the cells that any of the copies reads by it.
	Reads []model.Area
	// Reached counts those at the end of Reads that it does not spell, but finds at present, as through OFFSET or INDIRECT.
	Reached int
	// Copies says that each cell has a formula of its own.
	Copies bool
}

// Formulas counts those of a line.
func (l *Line) Formulas() int {
	if l.Copies {
		return l.Size()
	}
	return 1
}

// A Remark is what the evaluation of a formula that is in no cell found, beside its value.
type Remark struct {
	// Unsupported names the first thing met that we cannot compute.
	Unsupported string
	Doubts      []model.Diagnostic
	Beyond      []model.Area // what it read outside its functions' arguments
}

// A Moment fixes the clock and the random numbers of a recalculation.
type Moment struct {
	Recalcs uint64
	Now     time.Time
}

// An ErrorRoot is a cell in which an error value began.
type ErrorRoot struct {
	At   model.Place
	Code grid.Code
	// Spoils counts the other cells whose error came from this one.
	Spoils int
}

// An Unsupported is a cell whose formula we cannot compute.
type Unsupported struct {
	At   model.Place
	What string
}
