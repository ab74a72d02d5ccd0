package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/cmd/calc/internal/wire"
	"github.com/calc/calc/internal/core"
)

type textArgs struct {
	Target string `json:"target"`
	Text   string `json:"text"`
}

func withTarget(edit func(*calc.Book, string) error) func(context.Context, call, *book, targetArgs) error {
	return func(_ context.Context, _ call, b *book, args targetArgs) error { return edit(b.Book, args.Target) }
}

func withText(edit func(*calc.Book, string, string) error) func(context.Context, call, *book, textArgs) error {
	return func(_ context.Context, _ call, b *book, args textArgs) error {
		return edit(b.Book, args.Target, args.Text)
	}
}

type setArgs struct {
	Target string     `json:"target"`
	Value  wire.Value `json:"value"`
}

func set(_ context.Context, c call, b *book, args setArgs) error {
	contents, err := c.Contents(args.Value)
	if err != nil {
		return fmt.Errorf("%s: %w", args.Target, err)
	}
	return b.Set(args.Target, contents)
}

type moveArgs struct {
	Target string `json:"target"`
	Index  int    `json:"index"`
}

func moveSheet(_ context.Context, _ call, b *book, args moveArgs) error {
	return b.MoveSheet(args.Target, args.Index)
}

type freezeArgs struct {
	All bool `json:"all"`
}

func freeze(ctx context.Context, _ call, b *book, args freezeArgs) error {
	if args.All {
		return b.FreezeAll(ctx)
	}
	return b.Freeze(ctx)
}

type linkArgs struct {
	Name   string `json:"name"`
	Source int64  `json:"source"`
}

func link(ctx context.Context, c call, b *book, args linkArgs) error {
	source, err := find[*book](c.server, args.Source)
	if err != nil {
		return err
	}
	return b.Link(ctx, args.Name, source.Book)
}

// bindArgs have one of Table, Query and CSV.
type bindArgs struct {
	Target     string         `json:"target"`
	SkipHeader bool           `json:"skip_header"`
	Table      *wire.TableRef `json:"table"`
	Header     []wire.Value   `json:"header"`
	Query      string         `json:"query"`
	Params     []any          `json:"params"`
	CSV        *csvArgs       `json:"csv"`
}

// csvArgs are a CSV file, at a path or in a blob.
type csvArgs struct {
	Path string `json:"path"`
	Blob *int   `json:"blob"`
	job.CSVFormat
}

func bind(ctx context.Context, c call, b *book, args bindArgs) error {
	switch {
	case args.Table != nil:
		t, err := c.Table(*args.Table)
		if err != nil {
			return fmt.Errorf("%s: %w", args.Target, err)
		}
		if t.Names == nil {
			return b.BindRows(ctx, args.Target, t.Records())
		}
		header, err := c.AllContents(args.Header)
		if err == nil && len(header) > 0 && len(header) != t.Columns {
			err = fmt.Errorf("the header has %d cells, and the table %d columns", len(header), t.Columns)
		}
		if err != nil {
			return err
		}
		return b.BindRows(ctx, args.Target, core.Frame{Columns: t.Names, Rows: t.Rows, At: t.At, Header: header})
	case args.CSV != nil:
		return bindCSV(ctx, c, b, &args)
	case args.Query != "":
		return b.Bind(ctx, args.Target, args.Query, queryParams(args.Params)...)
	}
	return errors.New("bind a table, a query or a CSV file")
}

// queryParams keeps whole numbers apart from others, as SQL does.
func queryParams(params []any) []any {
	for i, param := range params {
		if number, ok := param.(json.Number); ok {
			var err error
			if params[i], err = number.Int64(); err != nil {
				params[i], _ = number.Float64() // too large is infinite
			}
		}
	}
	return params
}

func bindCSV(ctx context.Context, c call, b *book, args *bindArgs) error {
	format, err := args.CSV.Parse()
	if err != nil {
		return err
	}
	if format.SkipHeader = args.SkipHeader; args.CSV.Blob != nil {
		data, err := c.Blob(*args.CSV.Blob)
		if err != nil {
			return err
		}
		return b.BindCSV(ctx, args.Target, bytes.NewReader(data), format)
	}
	file, err := os.Open(args.CSV.Path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	b.csvs.Store(args.CSV.Path, nil)
	if err := b.BindCSV(ctx, args.Target, file, format); err != nil {
		return fmt.Errorf("%s: %w", args.CSV.Path, err)
	}
	return nil
}
