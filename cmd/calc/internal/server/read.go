package server

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/cmd/calc/internal/wire"
)

type targetArgs struct {
	Target string `json:"target"`
}

type evalArgs struct {
	Formula string                   `json:"formula"`
	Columns map[string]wire.TableRef `json:"columns"`
}

func eval(ctx context.Context, c call, b *book, args evalArgs) (_ any, err error) {
	b.isChecked = false // for the database may have changed
	if args.Columns != nil {
		return compute(ctx, c, b, args)
	}
	before, err := b.Diagnostics(ctx)
	if err != nil {
		return nil, err
	}
	b.Warnings()
	v, err := b.Eval(ctx, args.Formula)
	if err != nil {
		return nil, err
	}
	warnings := b.Warnings()
	bearing, err := b.Diagnostics(ctx, "="+strings.TrimPrefix(strings.TrimSpace(args.Formula), "="))
	c.Diagnostics = slices.DeleteFunc(bearing, func(d calc.Diagnostic) bool { return slices.Contains(before, d) }) // the formula's own
	for _, warning := range warnings {
		if !slices.ContainsFunc(c.Diagnostics, func(d calc.Diagnostic) bool { return strings.Contains(warning, d.Message) }) {
			c.Diagnostics = append(c.Diagnostics, calc.Diagnostic{Code: calc.CodeDoubtfulData, Message: warning})
		}
	}
	return c.Value(v), err
}

func compute(ctx context.Context, c call, b *book, args evalArgs) (any, error) {
	columns := map[string][]float64{}
	for name, ref := range args.Columns {
		t, err := c.Table(ref)
		if err != nil {
			return nil, err
		}
		if t.Columns == 1 {
			columns[name], _ = t.Column(0).([]float64)
		}
		if columns[name] == nil {
			return nil, fmt.Errorf("%s must be one column of numbers, with none missing", name)
		}
	}
	v, err := b.Compute(ctx, args.Formula, columns)
	return c.Value(v), err
}

func recalc(ctx context.Context, _ call, b *book, _ none) (any, error) {
	b.isChecked = false
	report, err := b.Recalc(ctx)
	if err != nil {
		return nil, err
	}
	survey, err := b.Audit(ctx, 0)
	if err != nil {
		return nil, err
	}
	return job.NewRecalculation(report, survey), nil
}

type targetsArgs struct {
	Targets []string `json:"targets"`
}

func diagnostics(ctx context.Context, _ call, b *book, args targetsArgs) (any, error) {
	found, err := b.Diagnostics(ctx, args.Targets...)
	return job.OrEmpty(found), err
}

func formulaOf(_ context.Context, _ call, b *book, args targetArgs) (any, error) {
	return b.Formula(args.Target)
}

func contents(_ context.Context, _ call, b *book, _ none) (any, error) {
	return map[string]any{"sheets": b.Sheets(), "names": b.Names(), "links": b.Links()}, nil
}

type traceArgs struct {
	Target     string `json:"target"`
	Dependents bool   `json:"dependents"`
}

func trace(ctx context.Context, _ call, b *book, args traceArgs) (any, error) {
	follow := b.Precedents
	if args.Dependents {
		follow = b.Dependents
	}
	found, err := follow(ctx, args.Target)
	return job.OrEmpty(found), err
}
