package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
)

// A traceNode is a cell or a range, with those that it leads to. It is what trace --json prints.
type traceNode struct {
	Range   string `json:"range"`
	Formula string `json:"formula"` // that of the first cell
	// Value is left out for a range of more than shownCells.
	Value    *calc.Value  `json:"value,omitempty"`
	Repeated bool         `json:"repeated"` // its links are listed where it first appears
	More     bool         `json:"more"`     // it has links beyond --depth
	Links    []*traceNode `json:"links"`
	// Diagnostics are the workbook's, and only the first node has them.
	Diagnostics []calc.Diagnostic `json:"diagnostics,omitzero"`

	shown string
}

const shownCells = 100

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace IN.xlsx CELL",
		Short: "Show where a cell's value comes from, or where it goes",
		Long: `Print the tree of cells and ranges that a cell, range or name refers to, with their
values and formulas. References made by INDIRECT and OFFSET are not followed.`,
		Example: "  calc trace quote.xlsx Total\n  calc trace quote.xlsx Prices!B2 --dependents --depth 10",
		Args:    cobra.ExactArgs(2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return completeWorkbooks(cmd, args, prefix)
			}
			return completeTargets(cmd, args, prefix)
		},
	}
	s := newSettings(cmd)
	dependents := cmd.Flags().Bool("dependents", false, "show the cells that use it instead")
	depth := cmd.Flags().Int("depth", 4, "how many `levels` to follow")
	cmd.RunE = s.run(func(ctx context.Context, args []string) error {
		const deepest = 1000
		if *depth < 1 || *depth > deepest {
			return fmt.Errorf("--depth %d: give a number from 1 to %d", *depth, deepest)
		}
		book, report, err := s.calculated(ctx, args[0])
		if err != nil {
			return err
		}
		defer book.Close() //nolint:errcheck // nothing is written
		t := tracer{book: book, links: book.Precedents, expanded: map[string]bool{}}
		if *dependents {
			t.links = book.Dependents
		}
		root, err := t.node(ctx, args[1], *depth)
		switch {
		case err != nil:
			return err
		case s.json:
			root.Diagnostics = job.OrEmpty(report.Diagnostics)
			return s.printJSON(root)
		}
		out := s.results()
		root.print(out, 0)
		return out.err
	})
	return cmd
}

type tracer struct {
	book     *calc.Book
	links    func(context.Context, string) ([]string, error)
	expanded map[string]bool
}

func (t *tracer) node(ctx context.Context, target string, depth int) (*traceNode, error) {
	links, err := t.links(ctx, target)
	if err != nil {
		return nil, err
	}
	n := &traceNode{Range: target, Links: []*traceNode{}}
	if err := t.describe(ctx, n); err != nil {
		return nil, err
	}
	switch {
	case len(links) == 0:
	case t.expanded[target]:
		n.Repeated = true
	case depth == 0:
		n.More = true
	default:
		t.expanded[target] = true
		for _, link := range links {
			next, err := t.node(ctx, link, depth-1)
			if err != nil {
				return nil, err
			}
			n.Links = append(n.Links, next)
		}
	}
	return n, nil
}

func (t *tracer) describe(ctx context.Context, n *traceNode) (err error) {
	if n.Formula, err = t.book.Formula(n.Range); err != nil {
		return err
	}
	v, err := t.book.GetContext(ctx, n.Range)
	if _, huge := errors.AsType[*calc.LimitError](err); huge {
		n.shown = "(too large to read)"
		return nil
	}
	if rows, cols := v.Size(); rows*cols <= shownCells {
		n.Value = &v
	}
	n.shown = preview(v)
	return err
}

// preview shows a small array as a formula would spell it.
func preview(v calc.Value) string {
	const most = 6
	rows, cols := v.Size()
	if v.Kind() != calc.Array || rows*cols > most {
		return literal(v)
	}
	lines := make([]string, rows)
	for row := range lines {
		fields := make([]string, cols)
		for col := range fields {
			fields[col] = literal(v.At(row, col))
		}
		lines[row] = strings.Join(fields, ",")
	}
	return "{" + strings.Join(lines, ";") + "}"
}

func (n *traceNode) print(p *printer, level int) {
	line := strings.TrimSpace(n.Range + "  " + n.shown + "  " + oneLine(n.Formula))
	switch {
	case n.Repeated:
		line += "  (see above)"
	case n.More:
		line += "  (more with --depth)"
	}
	p.line("%*s%s", 2*level, "", line)
	for _, link := range n.Links {
		link.print(p, level+1)
	}
}
