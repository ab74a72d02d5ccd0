package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/cmd/calc/internal/wire"
)

type sweepArgs struct {
	job.SweepRun
	partsArgs
	Rows   *destination `json:"rows"`
	Totals *destination `json:"totals"`
}

// A destination is a file, a table of a SQLite file, or with neither the call's result.
type destination struct {
	Path     string `json:"path"`
	Table    string `json:"table"`
	IfExists string `json:"if_exists"`
}

// swept is the result of sweep.
type swept struct {
	*job.SweepResult
	Rows   any `json:"rows,omitempty"`
	Totals any `json:"totals,omitempty"`
}

func runSweep(ctx context.Context, c call, s *heldSweep, args sweepArgs) (_ any, err error) {
	run, count := args.SweepRun, s.compiled.Scenarios.Count()
	rows, totals := s.collector(s.compiled.Columns(), count), s.collector(s.compiled.TotalsColumns(), 0)
	if run.Rows, err = args.Rows.sink(rows); err != nil {
		return nil, err
	}
	if run.Totals, err = args.Totals.sink(totals); err != nil {
		return nil, err
	}
	if run.Parts, err = args.read(c); err != nil {
		return nil, err
	}
	run.Guard, run.Threads, run.Progress = s.guard, s.options.Threads, func(done int) { c.Progress(done, count) }
	result, err := s.compiled.Run(ctx, run)
	if err != nil {
		return nil, err
	}
	return swept{s.tell(c, result), rows.attach(c), totals.attach(c)}, nil
}

// tell gives a result all the warnings that the command line prints, and the call its new diagnostics.
func (s *heldSweep) tell(c call, result *job.SweepResult) *job.SweepResult {
	c.Diagnostics = s.untold(result.Diagnostics)
	result.Warnings = append(result.Warnings, slices.Concat(s.compiled.Warnings, result.Notes)...)
	return result
}

func (d *destination) sink(into *collector) (job.Sink, error) {
	switch {
	case d == nil:
		return job.Sink{}, nil
	case d.Path == "" && d.Table == "":
		return job.Sink{Take: into.take}, into.begin()
	case d.Path == "":
		return job.Sink{}, fmt.Errorf("table %s needs the path of its database", d.Table)
	}
	policy, err := job.ParseIfExists(cmp.Or(d.IfExists, "fail"))
	return job.Sink{Path: d.Path, Table: d.Table, IfExists: policy}, err
}

// A collector makes a table of some rows, within the limit of memory.
type collector struct {
	columns         []calc.Column
	expected, count int
	checkMemory     func(bytes int) error
	table           *wire.Builder
}

func (s *heldSweep) collector(columns []calc.Column, expected int) *collector {
	return &collector{columns: columns, expected: expected, checkMemory: s.session().Limits.CheckMemory}
}

func (t *collector) check(rows int) error {
	const cellBytes, vast = 9, 1 << 58
	if err := t.checkMemory(int(min(vast, float64(rows)*float64(cellBytes*len(t.columns))))); err != nil {
		return fmt.Errorf("%d rows are too many to return, but not for a file: %w", rows, err)
	}
	return nil
}

func (t *collector) begin() error {
	err := t.check(t.expected)
	if err == nil {
		t.table = wire.NewBuilder(len(t.columns), t.expected)
	}
	return err
}

func (t *collector) take(rows [][]calc.Value) error {
	for _, row := range rows {
		for col, v := range row {
			t.table.Add(col, v, t.columns[col].IsDate)
		}
	}
	t.count += len(rows)
	return t.check(t.count)
}

// attach returns the table as the client gets it, or nil if it was not asked for.
func (t *collector) attach(c call) any {
	if t.table == nil {
		return nil
	}
	return c.AttachTable(t.table, columnNames(t.columns))
}
