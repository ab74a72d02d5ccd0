package calc

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/model"
)

// A Report says what one recalculation did, and what it could not do.
type Report struct {
	// Device is the name of the OpenCL device in use, or "cpu".
	Device string
	// DeviceFailure says why the "auto" device is no longer used, in the first
	// report after it failed. The CPU has done its work.
	DeviceFailure error
	// Cells counts the formulas that were evaluated.
	Cells ByExecutor
	// KernelsBuilt and KernelsCached count the kernels that the device has
	// compiled, and read from the binary cache, since it was opened.
	KernelsBuilt, KernelsCached int
	// Unsupported lists the workbook's cells that we cannot compute. Each keeps
	// the result stored in the file, or has #NAME? if there was none.
	Unsupported []Unsupported
	// Cycles lists the workbook's circular references, unless it iterates. In
	// each, a cell reads the next and the last reads the first. They hold 0.
	Cycles [][]string
	// Diagnostics are those of [Book.Diagnostics], which include the two lists above.
	Diagnostics []Diagnostic
	// Blocks needs Options.Explain.
	Blocks []Block
}

// An Unsupported is a cell that calls a macro, an add-in or an outside service,
// or whose formula Excel would not accept.
type Unsupported struct {
	Cell    string `json:"cell"`
	Formula string `json:"formula"`
	Reason  string `json:"reason"`
	// Nearest lists the functions that a misspelt one may have meant.
	Nearest []string `json:"nearest,omitempty"`
}

// A Block says how a run of copies of one formula was calculated.
type Block struct {
	Range   string     `json:"range"`
	Formula string     `json:"formula"` // that of the first cell
	Cells   ByExecutor `json:"cells_by_executor"`
	Reason  string     `json:"reason"`
	// Time is summed over threads.
	Time time.Duration `json:"nanoseconds"`
}

// Recalc calculates the volatile formulas and whatever is out of date: at first
// every formula, and later those that edits have affected. If ctx ends, the
// rest of the work is left for the next call. A [*StrictError] comes with the report.
func (b *Book) Recalc(ctx context.Context) (report *Report, err error) {
	err = b.session.Do(ctx, func(ctx context.Context) error {
		if err := b.session.SyncSource(ctx); err != nil {
			return err
		}
		done, err := b.session.Recalc(ctx)
		if err != nil {
			return err
		}
		if report = b.report(ctx, done); b.options.Strict {
			return core.StrictError(report.Diagnostics)
		}
		return nil
	})
	return report, err
}

func (b *Book) report(ctx context.Context, done *core.Stats) *Report {
	meter := budget.NewMeter(ctx)
	book, report := b.session.Book(), &Report{Cells: core.ByExecutor(done.Cells), Diagnostics: b.session.Diagnose(ctx)}
	describeDevice(b.session, report)
	guesses := map[string][]string{}
	for _, u := range b.session.Unsupported(ctx) {
		if _, known := guesses[u.What]; !known {
			guesses[u.What] = b.session.NearestFuncs(u.What)
		}
		formula := b.session.FormulaAt(ctx, u.At)
		report.Unsupported = append(report.Unsupported, Unsupported{book.Address(u.At.Area()), formula, u.What, guesses[u.What]})
	}
	for _, cycle := range b.session.Cycles() {
		meter.Check()
		path := make([]string, len(cycle))
		for i, at := range cycle {
			path[i] = book.Address(at.Area())
		}
		report.Cycles = append(report.Cycles, path)
	}
	for _, block := range done.Blocks {
		first := model.Place{Sheet: block.Area.Sheet, Pos: block.Area.First()}
		report.Blocks = append(report.Blocks, Block{
			book.Address(block.Area), core.ShowFormula(ctx, book, block.Formula, first), core.ByExecutor(block.Cells), block.Reason, block.Time,
		})
	}
	return report
}

// The codes of diagnostics.
const (
	// CodeCycle is a circular reference in a workbook that does not iterate.
	CodeCycle = DiagnosticCode(model.Cycle)
	// CodeNotConverged is a result that was still changing when iteration stopped.
	CodeNotConverged = DiagnosticCode(model.NotConverged)
	// CodeUnsupported is a formula that we cannot compute, as in [Report.Unsupported].
	CodeUnsupported = DiagnosticCode(model.Unsupported)
	// CodeArrayCut is a script's formula that gives or takes one value where its
	// author must have meant many (see [Options.Dynamic]), or a sweep's output that outgrows its columns.
	CodeArrayCut = DiagnosticCode(model.ArrayCut)
	// CodeExcelRefuses is a formula for which Excel would refuse or repair the file.
	CodeExcelRefuses = DiagnosticCode(model.ExcelRefuses)
	// CodeCachedLink is a formula that reads the file's own copy of another workbook's values.
	CodeCachedLink = DiagnosticCode(model.CachedLink)
	// CodeBrokenLink is a reference to a sheet, name or table that a supplied workbook lacks.
	CodeBrokenLink = DiagnosticCode(model.BrokenLink)
	// CodeLimitExceeded is a result that became an error value for passing one of the [Limits].
	CodeLimitExceeded = DiagnosticCode(model.LimitExceeded)
	// CodeNegatedBase is an integrand such as "-x^2", which means (-x)^2.
	CodeNegatedBase = DiagnosticCode(model.NegatedBase)
	// CodeDoubtfulData is something odd in a query's result or a CSV file, such as numbers stored as text.
	CodeDoubtfulData = DiagnosticCode(model.DoubtfulData)
	// CodeAmbiguousDate is text such as "2/3/2023" that was read as a date without an [Options.Locale].
	CodeAmbiguousDate = DiagnosticCode(model.AmbiguousDate)
	// CodeStalePivot is a PivotTable whose source has changed, and that Excel has yet to refresh.
	CodeStalePivot = DiagnosticCode(model.StalePivot)
	// CodeInvalidInput is an input that its cell's data validation would refuse, or one that was
	// entered under what looks like a name, such as Tax1, but is an empty cell that nothing reads.
	CodeInvalidInput = DiagnosticCode(model.InvalidInput)
	// CodeStaleReference is something that could not follow the rows, columns or sheets that it refers to.
	CodeStaleReference = DiagnosticCode(model.StaleReference)
	// CodeTextForNumber is text given to a cell that held a number, and that a formula reads.
	CodeTextForNumber = DiagnosticCode(model.TextForNumber)
	// CodeUnusedInput is an input of a sweep on which no output depends.
	CodeUnusedInput = DiagnosticCode(model.UnusedInput)
)

// Diagnostics returns the reasons to doubt the workbook's results as they now are,
// in the workbook's order. Given targets, or formulas that begin with "=", it returns just
// those that may bear on them: all, if they depend on a formula that uses OFFSET or INDIRECT.
func (b *Book) Diagnostics(ctx context.Context, targets ...string) ([]Diagnostic, error) {
	return core.Query(ctx, b.session, func(ctx context.Context) (_ []Diagnostic, err error) {
		for _, target := range targets {
			if strings.HasPrefix(target, "=") {
				err = b.session.Check(target, model.Place{})
			} else {
				_, _, err = b.session.Target(ctx, target)
			}
			if err != nil {
				return nil, err
			}
		}
		return b.session.Diagnose(ctx, targets...), nil
	})
}

// Warnings returns what was doubtful in the data that queries and CSV files have
// brought in since the last call, such as numbers stored as text, and the first few references
// that did not follow its length. It also names a cell that became an error value for passing one of the [Limits],
// and doubts an integrand such as "-x^2". [Book.Diagnostics] has these too, for as long as they hold.
// Only Warnings tells of an ambiguous date that [Book.Eval] read.
func (b *Book) Warnings() (warnings []string) {
	b.session.Lock()
	defer b.session.Unlock()
	found := b.session.TakeWarnings()
	bound := 0 // what was bound comes before the formulas' queries
	for bound < len(found) && (found[bound].Code == model.DoubtfulData || found[bound].Code == model.StaleReference) {
		bound++
	}
	for _, d := range slices.Insert(found, bound, b.session.Queries.TakeWarnings()...) {
		warnings = append(warnings, core.Locate(b.session.Book(), d).String())
	}
	return warnings
}
