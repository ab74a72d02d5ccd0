package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/cmd/calc/internal/wire"
	"github.com/calc/calc/sweep"
)

// A heldSweep is a compiled sweep, with the workbook as it then was. It takes any number of calls at once.
type heldSweep struct {
	*book
	compiled *job.CompiledSweep
	guard    job.Guard
	file     *os.File // of scenarios, or nil
}

func (s *heldSweep) Close() error {
	if s.file != nil {
		_ = s.file.Close() // it was only read
	}
	return s.book.Close()
}

type compileSweepArgs struct {
	job.Sweep
	Grid  []axis         `json:"grid"`
	Table *wire.TableRef `json:"table"`
	CSV   *csvArgs       `json:"csv"`
	moment
}

// An axis has its values in a column, or spelt as on the command line.
type axis struct {
	Input  string         `json:"input"`
	Values *wire.TableRef `json:"values"`
	Text   *string        `json:"text"`
}

func (a axis) read(c call) (found calc.Axis, err error) {
	var t *wire.Table
	if found.Input = a.Input; a.Text != nil {
		found.Values, err = job.ParseAxis(*a.Text)
	} else if a.Values != nil {
		if t, err = c.Table(*a.Values); err == nil {
			found.Values = slices.Concat(t.Records()...)
		}
	}
	if err != nil {
		return found, fmt.Errorf("%s: %w", a.Input, err)
	}
	return found, nil
}

// compiledSweep is the result of compile_sweep. Its moment compiles the same sweep again.
type compiledSweep struct {
	Count   int       `json:"count"`
	Columns []string  `json:"columns"`
	Outputs []string  `json:"outputs"`
	Plan    calc.Plan `json:"plan"`
	moment
}

func compileSweep(ctx context.Context, c call, b *book, args compileSweepArgs) (any, error) {
	m := b.moment(args.moment)
	pinned, err := b.at(ctx, m)
	if err != nil {
		return nil, err
	}
	pinned.told = b.told // for it is the sweep that knows which still hold, once Risk functions draw
	s := &heldSweep{book: pinned, guard: b.guard().With(b.path)}
	args.Model, args.Sweep.Seed = cmp.Or(b.path, "a workbook"), *m.Seed
	if err = s.readPoints(c, &args); err == nil {
		s.compiled, err = args.Compile(pinned.pin(ctx), pinned.Book)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	f := s.compiled.Function
	return compiledSweep{s.compiled.Scenarios.Count(), columnNames(s.compiled.Columns()), columnNames(f.Outputs()), f.Plan(), m}, c.hold(s)
}

// readPoints gives the job those arguments that JSON has no types for.
func (s *heldSweep) readPoints(c call, args *compileSweepArgs) (err error) {
	for _, a := range args.Grid {
		found, err := a.read(c)
		if err != nil {
			return err
		}
		args.Sweep.Grid = append(args.Sweep.Grid, found)
	}
	if args.Table != nil {
		t, err := c.Table(*args.Table)
		if err != nil {
			return err
		}
		if args.Points, err = sweep.FromColumns(t.Names, t.AllColumns()...); err != nil {
			return err
		}
	}
	if args.Params = queryParams(args.Params); args.CSV == nil {
		return nil
	}
	if args.CSVFormat, err = args.CSV.Parse(); err != nil {
		return err
	}
	if args.CSV.Blob != nil {
		data, err := c.Blob(*args.CSV.Blob)
		args.Sweep.CSV = bytes.NewReader(data)
		return err
	}
	s.file, err = os.Open(args.CSV.Path)
	args.Sweep.CSV, s.guard = s.file, s.guard.With(args.CSV.Path)
	return err
}
