package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
)

// verifyJSON is what verify --json prints.
type verifyJSON struct {
	File string `json:"file"`
	calc.Verification
	UnsupportedCells []calc.Unsupported `json:"unsupported_cells"`
	Cycles           [][]string         `json:"cycles"`
	Diagnostics      []calc.Diagnostic  `json:"diagnostics"`
}

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify IN.xlsx...",
		Short: "Compare our results with those stored in a workbook",
		Long: `Recalculate a workbook, and compare each result with the one stored in the file.
Cells that are unsupported, or depend on the clock or on chance, are skipped.
The exit status is 1 if any result differs.`,
		Example:           "  calc verify budget.xlsx\n  calc verify --json --tolerance 1e-6 models/*.xlsx",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeWorkbooks,
	}
	s, tolerance := newReadingSettings(cmd), toleranceFlags(cmd)
	cmd.Flags().StringVar(&s.inputs.db, "db", "", "the SQLite `file` that SQL() reads")
	cmd.RunE = s.run(func(ctx context.Context, paths []string) error {
		if err := tolerance.Check(); err != nil {
			return err
		}
		return s.eachFile(ctx, paths, func(ctx context.Context, path string) error { return verify(ctx, s, path, *tolerance) })
	})
	return cmd
}

func toleranceFlags(cmd *cobra.Command) *job.Tolerance {
	t := new(job.Tolerance)
	cmd.Flags().Float64Var(&t.Relative, "tolerance", 1e-9, "numbers agree if they differ by this `fraction` or less")
	cmd.Flags().Float64Var(&t.Absolute, "abs-tolerance", 1e-12, "or by this `amount` or less")
	return t
}

func verify(ctx context.Context, s *settings, path string, tolerance job.Tolerance) error {
	book, report, err := s.calculated(ctx, path)
	if err != nil {
		return err
	}
	defer book.Close() //nolint:errcheck // nothing is written
	found, err := job.Verify(ctx, book, tolerance)
	switch {
	case errors.Is(err, job.ErrNothingStored):
		return fmt.Errorf("%s: %w; to find its errors, use recalc --fail-on-error", path, err)
	case err != nil:
		return err
	case s.json:
		err = s.printJSON(verifyJSON{path, *found, job.OrEmpty(report.Unsupported), job.OrEmpty(report.Cycles), job.OrEmpty(report.Diagnostics)})
	default:
		out := s.results()
		out.line("%d of %s agree; %d skipped, %d not stored",
			found.Compared-len(found.Mismatches), counted(found.Compared, "result"), found.Skipped, found.Unstored)
		printSome(out, found.Mismatches, func(m calc.Mismatch) {
			out.line("  %s: stored %s, computed %s: %s", m.Cell, literal(m.Stored), literal(m.Computed), oneLine(m.Formula))
		})
		err = out.err
	}
	return findings(err, len(found.Mismatches))
}

// literal shows a value on one line, and so that 1 and "1" do not look alike.
func literal(v calc.Value) string {
	switch rows, cols := v.Size(); v.Kind() {
	case calc.Blank:
		return "(blank)"
	case calc.Text:
		return strconv.Quote(v.String())
	case calc.Array:
		return fmt.Sprintf("(%d by %d)", rows, cols)
	default:
		return v.String()
	}
}
