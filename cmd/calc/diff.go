package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/cmd/calc/internal/job"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD.xlsx NEW.xlsx",
		Short: "Compare the formulas and values of two workbooks",
		Long: `Recalculate two workbooks with one clock and one seed, and compare their sheets,
names, formulas and values. The exit status is 1 if they differ.`,
		Example: `  calc diff march.xlsx april.xlsx --align
  calc diff march.xlsx april.xlsx --why NPV
  git show HEAD:model.xlsx | calc diff - model.xlsx --set Rate=7%`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeWorkbooks,
	}
	s, tolerance := newSettings(cmd), toleranceFlags(cmd)
	align := cmd.Flags().Bool("align", false, "match rows, columns and sheets that have moved, and list only the edits")
	why := cmd.Flags().String("why", "", "list the edits that moved a cell of NEW.xlsx, each with its part of the change: `TARGET`")
	cmd.RunE = s.run(func(ctx context.Context, paths []string) error {
		if err := cmp.Or(tolerance.Check(), s.checkStdin(paths, len(paths))); err != nil {
			return err
		}
		if cmd.Flags().Changed("why") && *why == "" {
			return errors.New("--why needs a cell or a name")
		}
		s.options.Seed = cmp.Or(s.options.Seed, rand.Uint64())
		if now := time.Now(); s.options.Now == nil {
			s.options.Now = func() time.Time { return now }
		}
		var books [2]*calc.Book
		for i, path := range paths {
			s.label = path + ": "
			book, _, err := s.calculated(ctx, path)
			if err != nil {
				return err
			}
			defer book.Close() //nolint:errcheck // nothing is written
			books[i] = book
		}
		s.label = ""
		found, err := (&job.Diff{Tolerance: *tolerance, Align: *align, Why: *why}).Run(ctx, books, [2]string(paths))
		if err != nil {
			return err
		}
		if aligned, ok := found.(*job.AlignedDiff); ok {
			return printAligned(s, aligned)
		}
		return printByAddress(s, found.(*job.DiffByAddress)) //nolint:forcetypeassert // it is one or the other
	})
	return cmd
}

func printByAddress(s *settings, found *job.DiffByAddress) error {
	if s.json {
		return findings(s.printJSON(found), len(found.Differences))
	}
	out := s.results()
	for _, d := range found.Differences {
		out.line("%s %s: %s -> %s", d.Kind, d.Where, showSide(d, d.Old), showSide(d, d.New))
	}
	return findings(out.err, len(found.Differences))
}

func showSide(d calc.Difference, v calc.Value) string {
	if d.Kind == "value" {
		return literal(v)
	}
	return cmp.Or(oneLine(v.String()), "(none)")
}

func printAligned(s *settings, found *job.AlignedDiff) (err error) {
	switch {
	case s.json:
		err = s.printJSON(found)
	case found.Why != nil:
		err = printTable(s.cmd.OutOrStdout(), func(p *printer) { printExplanation(p, found.Why) })
	default:
		out := s.results()
		for _, e := range found.Edits {
			out.line("%s", showEdit(e))
		}
		if err = out.err; found.Results > 0 {
			s.notes().line("%s changed", counted(found.Results, "other result"))
		}
	}
	return findings(err, len(found.Edits)+found.Results)
}

func printExplanation(p *printer, why *audit.Explanation) {
	total := ""
	if why.Change != nil {
		total = fmt.Sprintf(" (%+.10g)", *why.Change)
	}
	target := why.Target
	if why.Was != "" {
		target += " (was " + why.Was + ")"
	}
	p.line("%s: %s -> %s%s", oneLine(target), literal(why.Old), literal(why.New), total)
	for _, part := range why.Parts {
		edit := showEdit(part.Edit)
		switch {
		case part.Edits == 0:
			edit = "no edit: a setting, a link, a hidden row or chance"
		case part.Edits > 1:
			edit = oneLine(fmt.Sprintf("%d edits together: %s", part.Edits, part.Where))
		}
		if part.Change != nil {
			p.line("  %+.10g\t%s", *part.Change, edit)
		} else if part.Result != nil {
			p.line("  to %s\t%s", literal(*part.Result), edit)
		}
	}
}

func showEdit(e audit.Edit) string {
	line := e.Kind + " " + e.Where
	if e.Label != "" {
		line += " (" + brief(e.Label) + ")"
	}
	// In an edit of a formula one side may be a constant, and only a formula goes without quotes.
	side := func(v calc.Value) string {
		isFormula := v.Kind() == calc.Text && strings.HasPrefix(strings.TrimPrefix(v.String(), "{"), "=")
		if e.Kind == "value" || e.Kind == "formula" && !isFormula {
			return glance(v)
		}
		return cmp.Or(v.String(), "(none)")
	}
	first := func(v calc.Value) string {
		if v.Kind() != calc.Array {
			return brief(literal(v))
		}
		return glance(v)
	}
	switch {
	case e.Kind == "insert" && e.New.Kind() != calc.Blank:
		line += ": " + first(e.New)
	case e.Kind == "delete" && e.Old.Kind() != calc.Blank:
		line += ": " + first(e.Old)
	case e.Kind == "move" && e.Old.String() == e.New.String():
		line += ": past its neighbours, though other edits leave it the place that it had"
	case e.Kind == "move" && e.Old.Kind() == calc.Number:
		line += ": from position " + e.Old.String() + " to " + e.New.String()
	case e.Kind == "move":
		line += ": from " + e.Old.String()
	case e.Kind != "insert" && e.Kind != "delete" && e.Kind != "sort":
		const longest = 1000
		was, is := side(e.Old), side(e.New)
		if len(was)+len(is) > longest {
			was, is = whereTheyDiffer(was, is)
		}
		if e.Was != "" {
			was += " (in " + e.Was + ")"
		}
		line += ": " + was + " -> " + is
		if (e.Kind == "formula" || e.Kind == "name") && e.Old.String() == e.New.String() {
			line += ", which did not follow the cells that it read"
		}
	}
	return oneLine(line)
}

// glance is [literal], but gives the first few values of an array.
func glance(v calc.Value) string {
	const most = 4
	if v.Kind() != calc.Array {
		return literal(v)
	}
	var shown []string
	rows, cols := v.Size()
	for i := 0; i < rows*cols && len(shown) <= most; i++ {
		if cell := v.At(i/cols, i%cols); cell.Kind() != calc.Blank {
			shown = append(shown, brief(literal(cell)))
		}
	}
	if len(shown) > most {
		shown[most] = "…"
	}
	return strings.Join(shown, ", ")
}
