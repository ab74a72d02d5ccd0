package server

import (
	"cmp"
	"context"
	"errors"

	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/sweep"
)

type sensitivityArgs struct {
	Outputs []string `json:"outputs"`
	Inputs  []string `json:"by"`
	Step    *float64 `json:"step"`
	Rows    axis     `json:"rows"`
	Columns axis     `json:"columns"`
	moment
}

func sensitivity(ctx context.Context, c call, b *book, args sensitivityArgs) (_ any, err error) {
	options := &sweep.SensitivityOptions{Inputs: args.Inputs, Step: *cmp.Or(args.Step, new(0.0))}
	if args.Step != nil && options.Step == 0 { // which would be taken for the default
		return nil, errors.New("a step is above 0 and at most 100%, not 0%")
	}
	if options.Rows, err = args.Rows.read(c); err != nil {
		return nil, err
	}
	if options.Columns, err = args.Columns.read(c); err != nil {
		return nil, err
	}
	pinned, err := b.at(ctx, b.moment(args.moment))
	if err != nil {
		return nil, err
	}
	defer pinned.Close() //nolint:errcheck // nothing is written
	found, err := sweep.Sensitivity(pinned.pin(ctx), pinned.Engine(), args.Outputs, options)
	if err != nil {
		return nil, err
	}
	c.Diagnostics = pinned.untold(found.Diagnostics)
	return found, nil
}

// solved is the result of solve, even if there is no solution.
type solved struct {
	*job.SolveResult
	// Inputs and Objectives name the values, in order.
	Inputs     []string `json:"inputs"`
	Objectives []string `json:"objectives"`
	Warnings   []string `json:"warnings"`
	Unsolved   string   `json:"unsolved,omitempty"`
}

func solve(ctx context.Context, _ call, b *book, args job.Solve) (_ any, err error) {
	s := solved{Inputs: []string{}, Objectives: []string{}, Warnings: []string{}}
	b.isChecked, args.Warn = false, func(doubt error) { s.Warnings = append(s.Warnings, doubt.Error()) }
	if s.SolveResult, err = args.Run(ctx, b.Book); err != nil {
		return nil, err
	}
	for _, cell := range s.Solution.Inputs {
		s.Inputs = append(s.Inputs, cell.Name)
	}
	for _, cell := range s.Solution.Objectives {
		s.Objectives = append(s.Objectives, cell.Name)
	}
	if unsolved := s.SolveResult.Unsolved; unsolved != nil {
		s.Unsolved = unsolved.Error()
	}
	return s, nil
}
