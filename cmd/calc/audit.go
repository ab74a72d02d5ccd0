package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/cmd/calc/internal/job"
)

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit IN.xlsx",
		Short: "Find a workbook's likely mistakes",
		Long: `Look for mistakes, such as a formula that breaks the pattern of its row, a constant among
formulas, or a total that stops short. Those that move an output furthest come first.
The exit status is 1 if there are any.`,
		Example:           "  calc audit model.xlsx\n  calc audit model.xlsx --report audit.html",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeWorkbooks,
	}
	s := newSettings(cmd)
	var asked job.Audit
	cmd.Flags().StringVar(&asked.Report, "report", "", "write the findings and a map of each sheet to this HTML `file`")
	cmd.RunE = s.run(func(ctx context.Context, args []string) error {
		if asked.Report == "-" {
			return errReportToStdout
		} else if err := asked.Check(s.guard().With(args[0])); err != nil {
			return withFlags(err)
		}
		book, _, err := s.calculated(ctx, args[0])
		if err != nil {
			return err
		}
		defer book.Close() //nolint:errcheck // nothing is written
		found, err := asked.Run(ctx, book, args[0])
		switch {
		case err != nil:
			return err
		case s.json:
			err = s.printJSON(found)
		default:
			out := s.results()
			printFindings(out, found.Findings)
			err = out.err
		}
		return findings(err, len(found.Findings))
	})
	return cmd
}

func printFindings(p *printer, found []audit.Finding) {
	p.line("%s", tally(found))
	printSome(p, found, func(f audit.Finding) {
		heading := f.Cell
		if f.Range != "" {
			heading = f.Range
		}
		if f.Label != "" {
			heading += " (" + brief(f.Label) + ")"
		}
		p.line("\n%s: %s", oneLine(heading), f.Code)
		p.line("  %s", oneLine(f.Message))
		found, expected := whereTheyDiffer(oneLine(f.Found), oneLine(f.Expected))
		if p.line("  found     %s", found); expected != "" {
			p.line("  expected  %s", expected)
		}
		if f.Impact != nil {
			p.line("  moves     %s", describeImpact(f.Impact))
		}
	})
}

// tally reads: 3 findings: 2 hardcoded, 1 short_range
func tally(found []audit.Finding) string {
	if len(found) == 0 {
		return "no findings"
	}
	var codes []string
	counts := map[string]int{}
	for _, f := range found {
		if counts[f.Code]++; counts[f.Code] == 1 {
			codes = append(codes, f.Code)
		}
	}
	for i, code := range codes {
		codes[i] = fmt.Sprintf("%d %s", counts[code], code)
	}
	return counted(len(found), "finding") + ": " + strings.Join(codes, ", ")
}

// whereTheyDiffer cuts two formulas to a line each, which has their first difference.
func whereTheyDiffer(a, b string) (string, string) {
	const width = 100
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	cut := func(text []rune) string {
		if max(len(x), len(y)) > width && same > width/2 {
			text = append([]rune("…"), text[same-width/2:]...)
		}
		if len(text) > width {
			return string(text[:width-1]) + "…"
		}
		return string(text)
	}
	return cut(x), cut(y)
}

func describeImpact(impact *audit.Impact) string {
	if len(impact.Moves) == 0 {
		return "no output, with today's inputs"
	}
	m := impact.Moves[0]
	text := oneLine(m.Cell)
	if m.Label != "" {
		text += " (" + brief(m.Label) + ")"
	}
	if text += fmt.Sprintf(" from %s to %s", rounded(m.Value), rounded(m.Repaired)); impact.Outputs > 1 {
		text += ", and " + counted(impact.Outputs-1, "other output")
	} else if impact.Outputs == 0 {
		text += ", but no output"
	}
	return text
}

// rounded is [literal] for a glance.
func rounded(v calc.Value) string {
	if x, ok := v.Float(); ok && v.Kind() == calc.Number {
		return fmt.Sprintf("%.10g", x)
	}
	return brief(literal(v))
}
