package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/dbsrc"
	"github.com/calc/calc/internal/excel/dates"
)

// An export is the flags that send the results of --get elsewhere.
type export struct {
	format   string
	into     string
	ifExists string
}

func (x *export) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&x.format, "format", "", "print the results of --get alone, as `csv|json`")
	flags.StringVar(&x.into, "into", "", "store the results of --get in SQLite, the first row naming the columns: `FILE:TABLE`")
	x.addIfExists(cmd)
	exclusive(cmd, "format", "json")
}

func (x *export) addIfExists(cmd *cobra.Command) {
	cmd.Flags().StringVar(&x.ifExists, "if-exists", "fail", "what --into does with an existing table: `fail|replace|append`")
}

func (x *export) policy() dbsrc.IfExists {
	policy, _ := job.ParseIfExists(x.ifExists) // checkFlags has the error
	return policy
}

func (x *export) wanted() bool { return x.format != "" || x.into != "" }

// destination splits at the last colon, since a path may have its own.
func (x *export) destination() (path, name string) {
	colon := strings.LastIndexByte(x.into, ':')
	return x.into[:max(colon, 0)], x.into[colon+1:]
}

func (x *export) check(targets []string) error {
	if x.wanted() && len(targets) == 0 {
		return cmp.Or(x.checkFlags(), errors.New("--format and --into need a --get"))
	}
	return x.checkFlags()
}

func (x *export) checkFlags() error {
	switch path, name := x.destination(); {
	case x.format != "" && x.format != "csv" && x.format != "json":
		return fmt.Errorf("--format %s: write csv or json", x.format)
	case x.into != "" && (path == "" || name == "" || strings.ContainsAny(name, `/\`)):
		return fmt.Errorf("--into %s: write FILE:TABLE", x.into)
	}
	_, err := job.ParseIfExists(x.ifExists)
	return withFlags(err)
}

// run exports one range as it is, or single cells as a row under their targets.
func (x *export) run(ctx context.Context, book *calc.Book, targets []string, s *settings) error {
	if !x.wanted() {
		return nil
	}
	records := [][]any{nil, nil}
	for _, target := range targets {
		got, err := book.Records(ctx, target)
		switch {
		case err != nil:
			return err
		case len(got) == 1 && len(got[0]) == 1:
			records[0], records[1] = append(records[0], target), append(records[1], got[0][0])
		case len(targets) > 1:
			return fmt.Errorf("%s is a range; --format and --into take one range, or any number of single cells", target)
		default:
			records = got
		}
	}
	if x.format == "json" {
		if err := s.checkJSONSize(records); err != nil {
			return err
		}
	}
	if x.into != "" {
		if err := x.store(ctx, records); err != nil {
			return err
		}
	}
	switch x.format {
	case "csv":
		return calc.WriteCSV(s.cmd.OutOrStdout(), records)
	case "json":
		job.Replace(records, dates.FormatISO)
		return printJSON(s.cmd.OutOrStdout(), records)
	}
	return nil
}

func (x *export) store(ctx context.Context, records [][]any) error {
	path, name := x.destination()
	t := dbsrc.Table{Name: name, Rows: records[1:]}
	for i, header := range records[0] {
		text, ok := header.(string)
		if !ok || text == "" {
			return fmt.Errorf("--into: the first row names the columns, and its cell %d is not text; include the header in --get", i+1)
		}
		t.Columns = append(t.Columns, text)
	}
	t.Rows = slices.Clone(t.Rows)
	for i := range t.Rows {
		t.Rows[i] = slices.Clone(t.Rows[i])
	}
	job.Replace(t.Rows, calc.Value.String)
	err := dbsrc.WriteTable(ctx, path, t, x.policy())
	if err == nil && x.policy() == dbsrc.Replace { // the next workbook must not drop this one's rows
		x.ifExists = job.IfExistsChoices[dbsrc.Append]
	}
	return err
}
