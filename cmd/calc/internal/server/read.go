package server

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/cmd/calc/internal/wire"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/excel/dates"
)

type targetArgs struct {
	Target string `json:"target"`
}

type getArgs struct {
	Target string `json:"target"`
	As     string `json:"as"`
	Rows   bool   `json:"rows"`
}

func get(ctx context.Context, c call, b *book, args getArgs) (any, error) {
	read, known := map[string]func(context.Context, string) (calc.Value, error){
		"": b.GetContext, "serials": b.GetContext, "formatted": b.Formatted, "formulas": b.Formulas,
	}[args.As]
	if !known {
		return nil, fmt.Errorf("cannot get cells as %q; ask for serials, formatted or formulas", args.As)
	}
	v, err := read(ctx, args.Target)
	if err != nil {
		return nil, err
	}
	rows, cols := v.Size()
	records, isCell := [][]any{{v}}, rows*cols == 1 && !args.Rows && !isSpeltAsRange(args.Target)
	switch {
	case args.As == "":
		if records, err = b.Records(ctx, args.Target); err != nil { // which knows the dates
			return nil, err
		}
		isCell, records = isCell && len(records) == rows, records[len(records)-rows:] // without a table's header
	case v.Kind() == calc.Array:
		return c.Value(v), nil
	}
	if isCell {
		return wire.Field(records[0][0]), nil
	}
	return c.tableOf(records, cols, nil), nil
}

// isSpeltAsRange reports a target that stays a table when it has only one cell, as Sales[Amount] may.
func isSpeltAsRange(target string) bool {
	node, err := formula.Parse(target[strings.LastIndexByte(target, '!')+1:])
	return err == nil && (node.Kind == formula.Table || node.Kind == formula.Reference && node.Ref.Shape != formula.OneCell ||
		node.Kind == formula.Call && node.Text == "ANCHORARRAY")
}

func (c call) tableOf(records [][]any, cols int, names []string) any {
	b := wire.NewBuilder(cols, len(records))
	for _, record := range records {
		for col, field := range record {
			b.AddField(col, field)
		}
	}
	return c.AttachTable(b, names)
}

type frameArgs struct {
	Target string `json:"target"`
	Header string `json:"header"`
}

// frame gives a target's cells with names for the columns.
func frame(ctx context.Context, c call, b *book, args frameArgs) (any, error) {
	v, err := b.GetContext(ctx, args.Target)
	if err != nil {
		return nil, err
	}
	records, err := b.Records(ctx, args.Target)
	if err != nil {
		return nil, err
	}
	rows, cols := v.Size()
	if len(records) > rows { // a table, which has a header of its own
		return c.tableOf(records[1:], cols, namesOf(records[0])), nil
	}
	var first, above []any
	if rows > 0 {
		first = records[0]
	}
	if found, err := b.Records(ctx, "OFFSET("+args.Target+",-1,0,1)"); err == nil && len(found) == 1 && len(found[0]) == cols {
		above = found[0]
	}
	switch asked := args.Header; {
	case asked == "" && isHeader(first) && isHeader(above):
		return nil, fmt.Errorf(`%s: its first row and the one above are both text; say which is the header, "first" or "above"`, args.Target)
	case asked == "first" && rows > 0 || asked == "" && isHeader(first):
		return c.tableOf(records[1:], cols, namesOf(first)), nil
	case asked == "above" && above != nil || asked == "" && isHeader(above):
		return c.tableOf(records, cols, namesOf(above)), nil
	case asked == "none":
		return c.tableOf(records, cols, nil), nil
	}
	return nil, fmt.Errorf(`%s: found no header; say that it is the "first" row, the one "above", or "none"`, args.Target)
}

func isHeader(row []any) bool {
	if len(row) > 1 && row[0] == nil { // the corner above the rows' labels
		row = row[1:]
	}
	return row != nil && !slices.ContainsFunc(row, func(field any) bool { _, isText := field.(string); return !isText })
}

func namesOf(header []any) []string {
	names := make([]string, len(header))
	for i, field := range header {
		switch x := field.(type) {
		case time.Time:
			names[i] = dates.FormatISO(x)
		case float64:
			names[i] = strconv.FormatFloat(x, 'f', -1, 64)
		case nil:
		default:
			names[i] = fmt.Sprint(x)
		}
	}
	return names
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
