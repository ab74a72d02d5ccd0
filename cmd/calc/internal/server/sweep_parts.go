package server

import (
	"context"

	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/sweep"
)

type sweepPartArgs struct {
	job.SweepRun
	First int       `json:"first"`
	End   int       `json:"end"`
	Rows  *struct{} `json:"rows"`
}

// sweptPart is the result of sweep_part and of join_parts.
type sweptPart struct {
	Blob int `json:"blob"`
	Rows any `json:"rows,omitempty"`
}

func sweepPart(ctx context.Context, c call, s *heldSweep, args sweepPartArgs) (_ any, err error) {
	run, count := args.SweepRun, max(0, args.End-args.First)
	rows := s.collector(s.compiled.Columns(), count)
	if args.Rows != nil {
		if run.Rows, err = new(destination).sink(rows); err != nil {
			return nil, err
		}
	}
	run.Guard, run.Progress = s.guard, func(done int) { c.Progress(done, count) }
	part, err := s.compiled.RunPart(ctx, run, args.First, args.End)
	if err != nil {
		return nil, err
	}
	return sweptPart{c.Attach(part), rows.attach(c)}, nil
}

type partsArgs struct {
	Parts []int `json:"parts"`
}

// read returns nil only if there is no list, and not for an empty one.
func (a partsArgs) read(c call) (parts [][]byte, err error) {
	if a.Parts != nil {
		parts = make([][]byte, len(a.Parts))
	}
	for i, blob := range a.Parts {
		if parts[i], err = c.Blob(blob); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func joinParts(ctx context.Context, c call, args partsArgs) (any, error) {
	parts, err := args.read(c)
	if err != nil {
		return nil, err
	}
	joined, err := sweep.JoinParts(ctx, parts...)
	if err != nil {
		return nil, err
	}
	return sweptPart{Blob: c.Attach(joined)}, nil
}
