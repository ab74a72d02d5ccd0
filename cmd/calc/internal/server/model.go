package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/wire"
	"github.com/calc/calc/sweep"
)

// A heldModel is a compiled function, with the workbook as it then was. It takes any number of calls at once.
type heldModel struct {
	*book
	function *calc.Function
	inputs   []string
}

type compileArgs struct {
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	moment
}

// compiled is the result of compile. Its moment compiles the same model again.
type compiled struct {
	Outputs []string  `json:"outputs"`
	Plan    calc.Plan `json:"plan"`
	moment
}

func compile(ctx context.Context, c call, b *book, args compileArgs) (any, error) {
	m := b.moment(args.moment)
	pinned, err := b.at(ctx, m)
	if err != nil {
		return nil, err
	}
	f, err := pinned.Compile(pinned.pin(ctx), args.Inputs, args.Outputs)
	if err != nil {
		return nil, errors.Join(err, pinned.Close())
	}
	return compiled{columnNames(f.Outputs()), f.Plan(), m}, c.hold(&heldModel{pinned, f, args.Inputs})
}

func columnNames(columns []calc.Column) (names []string) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

type batchArgs struct {
	Table wire.TableRef `json:"table"`
	// The rows' random numbers go by Numbers, or else by counting from First.
	Numbers *wire.TableRef `json:"numbers"`
	First   int            `json:"first"`
}

func batch(ctx context.Context, c call, m *heldModel, args batchArgs) (any, error) {
	t, err := c.Table(args.Table)
	if err != nil {
		return nil, err
	}
	scenarios, err := m.scenarios(t)
	if err == nil && m.function.Plan().Random {
		scenarios, err = numbered(c, scenarios, &args)
	}
	if err != nil {
		return nil, err
	}
	outputs := m.function.Outputs()
	results := wire.NewBuilder(len(outputs), t.Rows)
	summary, err := m.function.Sweep(ctx, scenarios, &sweep.Options{
		CountsOnly: true,
		Rows: func(rows [][]calc.Value) error {
			for _, row := range rows {
				for col, v := range row[len(row)-len(outputs):] {
					results.Add(col, v, outputs[col].IsDate)
				}
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	c.Diagnostics = m.untold(summary.Diagnostics)
	return c.AttachTable(results, columnNames(outputs)), nil
}

func (m *heldModel) scenarios(t *wire.Table) (*calc.Scenarios, error) {
	if len(m.inputs)+t.Columns > 0 {
		return sweep.FromColumns(m.inputs, t.AllColumns()...)
	}
	rows, err := sweep.FromColumns([]string{"row"}, make([]any, t.Rows)) // a column that only says how many there are
	if err != nil {
		return nil, err
	}
	return rows.Keep("row")
}

func numbered(c call, scenarios *calc.Scenarios, args *batchArgs) (*calc.Scenarios, error) {
	numbers := make([]int, args.Table.Rows)
	for i := range numbers {
		numbers[i] = args.First + i
	}
	if args.Numbers != nil {
		t, err := c.Table(*args.Numbers)
		if err != nil {
			return nil, err
		}
		if t.Columns != 1 || t.Rows != len(numbers) {
			return nil, fmt.Errorf("%d rows need one column of as many numbers, not %d by %d", len(numbers), t.Rows, t.Columns)
		}
		for i := range numbers {
			x, ok := t.At(i, 0).(float64)
			if numbers[i] = int(x); !ok || float64(numbers[i]) != x {
				return nil, fmt.Errorf("row %d: its number is missing, or is not a whole one", i)
			}
		}
	}
	return scenarios.Numbered(numbers)
}
