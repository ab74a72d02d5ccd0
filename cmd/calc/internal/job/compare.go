package job

import (
	"context"
	"errors"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
)

// A Tolerance is [calc.Tolerance] as JSON has it.
type Tolerance struct {
	Relative float64 `json:"tolerance"`
	Absolute float64 `json:"abs_tolerance"`
}

// Check refuses one that no two numbers could meet.
func (t Tolerance) Check() error {
	if t.Relative >= 0 && t.Absolute >= 0 {
		return nil
	}
	return errors.New("a tolerance is a number, zero or greater")
}

// ErrNothingStored is a verification that had nothing to compare, which must not pass for agreement.
var ErrNothingStored = errors.New("no results are stored in it, as when a script wrote it")

// Verify compares a book's results with those that its file had.
func Verify(ctx context.Context, book *calc.Book, tolerance Tolerance) (*calc.Verification, error) {
	if err := tolerance.Check(); err != nil {
		return nil, err
	}
	found, err := book.Verify(ctx, calc.Tolerance(tolerance))
	switch {
	case err != nil:
		return nil, err
	case found.Compared == 0 && found.Unstored > 0:
		return nil, ErrNothingStored
	}
	found.Mismatches = OrEmpty(found.Mismatches)
	return found, nil
}

// A Diff compares two workbooks, which should have one seed and one clock.
type Diff struct {
	Tolerance
	Align bool `json:"align"`
	// Why is a cell whose change is to be explained. It implies Align.
	Why string `json:"why"`
}

// A DiffByAddress is the result of a [Diff] that does not align.
type DiffByAddress struct {
	Differences []calc.Difference `json:"differences"`
	// Diagnostics are those of both workbooks. Each message begins with the name of its own.
	Diagnostics []calc.Diagnostic `json:"diagnostics"`
}

// An AlignedDiff is the result of one that does.
type AlignedDiff struct {
	audit.Changes
	Diagnostics []calc.Diagnostic `json:"diagnostics"`
}

// Run returns a [*DiffByAddress] or an [*AlignedDiff] from the older book to the newer.
func (j *Diff) Run(ctx context.Context, books [2]*calc.Book, names [2]string) (any, error) {
	if err := j.Check(); err != nil {
		return nil, err
	}
	diagnostics := []calc.Diagnostic{}
	for i, book := range books {
		own, err := book.Diagnostics(ctx)
		if err != nil {
			return nil, err
		}
		for _, d := range own {
			d.Message = names[i] + ": " + d.Message
			diagnostics = append(diagnostics, d)
		}
	}
	if !j.Align && j.Why == "" {
		found, err := calc.Diff(ctx, books[0], books[1], calc.Tolerance(j.Tolerance))
		return &DiffByAddress{OrEmpty(found), diagnostics}, err
	}
	found, err := audit.Diff(ctx, books[0].Engine(), books[1].Engine(),
		audit.DiffOptions{Tolerance: j.Relative, AbsTolerance: j.Absolute, Why: j.Why})
	if err != nil {
		return nil, err
	}
	return &AlignedDiff{*found, diagnostics}, nil
}
