package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/dbsrc"
)

// inputs are the flags that bring in outside data.
type inputs struct {
	db          string
	binds, csvs []string
	format      job.CSVFormat
	skipHeader  bool
	scenarios   string // the file of a sweep's --inputs
}

func (in *inputs) addFlags(cmd *cobra.Command, options *calc.Options) {
	flags, csv := cmd.Flags(), &in.format
	flags.StringVar(&in.db, "db", "", "the SQLite `file` that SQL() and --bind read")
	flags.StringArrayVar(&in.binds, "bind", nil, "fill a cell, name or table from a query: `TARGET=QUERY`")
	flags.StringArrayVar(&in.csvs, "csv", nil, "fill a cell, name or table from a CSV file: `TARGET=FILE`")
	flags.BoolVar(&options.Grow, "grow", false, "insert or delete rows so that a table or a named range fits its --bind or --csv")
	flags.IntVar(&options.Limits.QueryRows, "max-rows", 0, "the most rows that a query may return (default 50 million)")
	flags.StringVar(&csv.Encoding, "encoding", "", "the `encoding` of CSV input, such as windows-1252 (default UTF-8)")
	flags.StringVar(&csv.Separator, "separator", "", "the `character` between the fields of CSV input, or tab (default: found from the file)")
	flags.StringVar(&csv.Decimal, "decimal", "", "the decimal `mark` of CSV input, . or , (default: found from the file)")
	flags.StringVar(&csv.DateOrder, "date-order", "", "the `order` of dates in CSV input, mdy or dmy (default: found from the file)")
	flags.StringArrayVar(&csv.TextColumns, "text-column", nil, "keep a column of CSV input as text: its `header`, * for all, or FILE=HEADER")
	flags.BoolVar(&in.skipHeader, "skip-header", false, "do not write the header of a --csv file as its first row")
}

// connect opens the database, which stays open until ctx ends.
func (in *inputs) connect(ctx context.Context, options *calc.Options) error {
	switch {
	case options.Limits.QueryRows < 0:
		return fmt.Errorf("--max-rows %d: give a positive number", options.Limits.QueryRows)
	case in.db == "" && len(in.binds) > 0:
		return errors.New("--bind needs a database; name one with --db")
	case in.db == "" || options.Source != nil:
		return nil
	}
	source, err := dbsrc.Open(in.db)
	if err != nil {
		return fmt.Errorf("--db: %w", err)
	}
	options.Source = source
	context.AfterFunc(ctx, func() { _ = source.Close() }) // it was only read
	return nil
}

func (in *inputs) csvFormat(path string) (calc.CSVFormat, error) {
	own := in.format
	own.TextColumns = in.textColumnsOf(path)
	format, err := own.Parse()
	format.SkipHeader = in.skipHeader
	return format, withFlags(err)
}

// textColumnsOf returns the names from --text-column that are for one file or for all.
func (in *inputs) textColumnsOf(path string) (names []string) {
	files := []string{in.scenarios}
	for _, csv := range in.csvs {
		_, file, _ := cutAssignment("--csv", csv) // fill reports an error
		files = append(files, file)
	}
	for _, name := range in.format.TextColumns {
		name, isOwn := strings.CutPrefix(name, path+"=")
		if isOwn || !slices.ContainsFunc(files, func(file string) bool { return file != "" && strings.HasPrefix(name, file+"=") }) {
			names = append(names, name)
		}
	}
	return names
}

// fill applies --bind and --csv.
func (in *inputs) fill(ctx context.Context, book *calc.Book, stdin io.Reader) error {
	for _, bind := range in.binds {
		target, query, err := cutAssignment("--bind", bind)
		if err != nil {
			return err
		}
		if err := book.Bind(ctx, target, query); err != nil {
			return err
		}
	}
	for _, csv := range in.csvs {
		target, path, err := cutAssignment("--csv", csv)
		format, formatErr := in.csvFormat(path)
		if err := cmp.Or(err, formatErr); err != nil {
			return err
		}
		if err := withInput(path, stdin, func(r io.Reader) error { return book.BindCSV(ctx, target, r, format) }); err != nil {
			return err
		}
	}
	return nil
}

// withInput reads a file, or standard input for "-".
func withInput(path string, stdin io.Reader, read func(io.Reader) error) error {
	if path == "-" {
		return read(stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
