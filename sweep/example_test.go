package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/calc/calc/interp"
	"github.com/calc/calc/sweep"
	"github.com/calc/calc/xlsx"
)

func Example() {
	ctx := context.Background()
	engine, err := interp.New(xlsx.New(), nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(engine.Set("A1", 1), engine.SetFormula("B1", "=A1^2")); err != nil {
		log.Fatal(err)
	}
	scenarios, err := sweep.Grid(sweep.Axis{Input: "A1", Values: []any{1, 2, 3, 4}})
	if err != nil {
		log.Fatal(err)
	}
	square, err := sweep.Compile(ctx, engine, scenarios.Inputs(), []string{"B1"})
	if err != nil {
		log.Fatal(err)
	}
	summary, err := square.Sweep(ctx, scenarios, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Scenarios, summary.Outputs[0].Mean)
	fmt.Println(sweep.Solve(ctx, engine, sweep.Goal{Output: "B1", Value: 49, Input: "A1", Min: 0, Max: 100}))
	// Output:
	// 4 7.5
	// 7 <nil>
}

// Each part could be run on a machine of its own, which compiles the same workbook with the same seed.
func ExampleFunction_SweepPart() {
	ctx := context.Background()
	engine, err := interp.New(xlsx.New(), &interp.Options{Seed: 7})
	if err != nil {
		log.Fatal(err)
	}
	dice, err := sweep.Draws(90_000, sweep.Choice("A1", 1, 2, 3, 4, 5, 6), sweep.Choice("A2", 1, 2, 3, 4, 5, 6))
	if err != nil {
		log.Fatal(err)
	}
	total, err := sweep.Compile(ctx, engine, dice.Inputs(), []string{"=A1+A2"})
	if err != nil {
		log.Fatal(err)
	}
	var parts [][]byte
	for first := 0; first < dice.Count(); first += 30_000 {
		part, err := total.SweepPart(ctx, dice, first, first+30_000, nil)
		if err != nil {
			log.Fatal(err)
		}
		parts = append(parts, part)
	}
	summary, err := total.MergeParts(ctx, dice, nil, parts...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Scenarios, summary.Outputs[0].Percentiles[3])
	// Output: 90000 {50 7 0}
}
