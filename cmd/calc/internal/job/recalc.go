package job

import "github.com/calc/calc"

// A Recalculation is the state of a workbook that has been recalculated.
type Recalculation struct {
	Formulas              int                `json:"formulas"`
	Errors                int                `json:"errors"`
	ErrorRoots            []calc.ErrorRoot   `json:"error_roots"`
	Unsupported           int                `json:"unsupported"`
	UnsupportedCells      []calc.Unsupported `json:"unsupported_cells"`
	UnsupportedDependents int                `json:"unsupported_dependents"`
	Cycles                [][]string         `json:"cycles"`
	Diagnostics           []calc.Diagnostic  `json:"diagnostics"`
	Device                string             `json:"device"`
	CellsByExecutor       calc.ByExecutor    `json:"cells_by_executor"`
	KernelsBuilt          int                `json:"kernels_built"`
	KernelsCached         int                `json:"kernels_cached"`
	Blocks                []calc.Block       `json:"blocks,omitempty"`
}

// NewRecalculation joins what a recalculation did to a survey of its results.
func NewRecalculation(r *calc.Report, a *calc.Audit) Recalculation {
	return Recalculation{
		Formulas: a.Formulas, Errors: a.Errors, ErrorRoots: OrEmpty(a.ErrorRoots),
		Unsupported: len(r.Unsupported), UnsupportedCells: OrEmpty(r.Unsupported), UnsupportedDependents: a.UnsupportedDependents,
		Cycles: OrEmpty(r.Cycles), Diagnostics: OrEmpty(r.Diagnostics), Device: r.Device, CellsByExecutor: r.Cells,
		KernelsBuilt: r.KernelsBuilt, KernelsCached: r.KernelsCached, Blocks: r.Blocks,
	}
}

// OrEmpty makes a nil list [] in JSON.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Seed returns a user's seed as package calc takes it, to which zero means a random one.
func Seed(given uint64) uint64 {
	if given == 0 {
		return 1 << 63
	}
	return given
}
