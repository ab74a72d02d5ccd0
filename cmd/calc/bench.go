package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/oclcalc"
)

// A benchCase is a formula over a table of random numbers from B1. The cell A1 is an input.
type benchCase struct {
	name       string
	rows, cols int
	formula    string
	filled     bool // down the whole table
	size       string
}

func benchCases(scale float64) []benchCase {
	scaled := func(n int, dimensions float64) int {
		return min(grid.MaxRows, max(8, int(math.Round(float64(n)*math.Pow(scale, 1/dimensions)))))
	}
	rows, points, order := scaled(grid.MaxRows, 1), scaled(20_000, 2), scaled(1024, 3)
	var cases []benchCase
	for _, name := range []string{"SUM", "MIN", "MAX", "COUNT", "AVERAGE"} {
		cases = append(cases, benchCase{name, rows, 1, name + "(B:B)", false, counted(rows, "cell")})
	}
	square := "B1:" + address(order-1, order)
	matrix, panels := fmt.Sprintf("%d by %[1]d", order), max(2, int(1e9*scale))
	return append(cases, []benchCase{
		{"SUMPRODUCT", rows, 2, "SUMPRODUCT(B:B,C:C)", false, counted(rows, "pair")},
		{"filled", rows, 2, "B1*NORM.S.DIST(LN(B1/C1)/$A$1,TRUE)-C1*EXP(-$A$1)", true, counted(rows, "row")},
		{"pairwise", points, 2, fmt.Sprintf("SUMPRODUCT($C$1:$C$%d*EXP(-0.5*((B1-$B$1:$B$%[1]d)/$A$1)^2))/$A$1", points), true,
			fmt.Sprintf("%d by %[1]d", points)},
		{"MMULT", order, order, fmt.Sprintf("INDEX(MMULT(%s,%[1]s),1,1)", square), false, matrix},
		{"MINVERSE", order, order, fmt.Sprintf("INDEX(MINVERSE(%s),1,1)", square), false, matrix},
		{"MDETERM", order, order, "MDETERM(" + square + ")", false, matrix},
		{"INTEGRATE", 1, 1, fmt.Sprintf(`INTEGRATE("EXP(-(x^2))",0,B1,%d,"simpson")`, panels), false, counted(panels, "panel")},
	}...)
}

func address(row, col int) string {
	corner := formula.Corner{Row: row, Col: col}
	return formula.Ref{From: corner, To: corner}.String()
}

// A benchResult is in seconds.
type benchResult struct {
	Kernel      string  `json:"kernel"`
	Size        string  `json:"size"`
	CPU         float64 `json:"cpu"`
	DeviceFirst float64 `json:"device_first"`
	Device      float64 `json:"device"`
}

// benchJSON is what bench --json prints.
type benchJSON struct {
	Device  string        `json:"device"`
	Cores   int           `json:"cores"`
	Results []benchResult `json:"results"`
}

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench [KERNEL...]",
		Short: "Time each kernel on the CPU and on a device",
		Long: `Time each kernel on the CPU and on a device: the median of five recalculations,
each after an edit. The first on the device, which builds and uploads, is shown apart.`,
		Example: "  calc bench\n  calc bench --device gpu MMULT MINVERSE",
	}
	flags := cmd.Flags()
	choice := flags.String("device", "opencl", "opencl, gpu, or an index from \"calc devices\"")
	scale := flags.Float64("scale", 0, "multiplies the work (default 1 on a GPU, and otherwise 0.02)")
	show := listing(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if !(*scale >= 0 && *scale <= 64) {
			return fmt.Errorf("--scale %v: give a number above 0, up to 64", *scale)
		}
		device, err := oclcalc.Open(cmd.Context(), *choice, nil)
		if err != nil {
			return err
		}
		defer device.Close()
		if *scale == 0 {
			if *scale = 0.02; device.Info().GPU {
				*scale = 1
			}
		}
		cases, err := pickCases(benchCases(*scale), names)
		if err != nil {
			return err
		}
		results := make([]benchResult, len(cases))
		for i, c := range cases {
			if results[i], err = c.compare(cmd.Context(), device); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
		return show(benchJSON{device.Info().Name, runtime.GOMAXPROCS(0), results}, func(p *printer) { listBench(p, device.Info().Name, results) })
	}
	return cmd
}

func pickCases(all []benchCase, names []string) ([]benchCase, error) {
	if len(names) == 0 {
		return all, nil
	}
	var known []string
	for _, c := range all {
		known = append(known, c.name)
	}
	var picked []benchCase
	for _, name := range names {
		i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) })
		if i < 0 {
			return nil, fmt.Errorf("no benchmark is named %s; there are %s", name, strings.Join(known, ", "))
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

func listBench(p *printer, device string, results []benchResult) {
	p.line("%s against %s", device, counted(runtime.GOMAXPROCS(0), "core"))
	p.line("KERNEL\tSIZE\tCPU\tDEVICE\tFIRST RUN\tSPEED-UP")
	for _, r := range results {
		p.line("%s\t%s\t%.3f ms\t%.3f ms\t%.0f ms\t%.2f", r.Kernel, r.Size, r.CPU*1e3, r.Device*1e3, r.DeviceFirst*1e3, r.CPU/r.Device)
	}
}

func (c *benchCase) compare(ctx context.Context, device *oclcalc.Device) (benchResult, error) {
	result := benchResult{Kernel: c.name, Size: c.size}
	_, median, want, err := c.time(ctx, &calc.Options{Device: "cpu"})
	if result.CPU = median; err != nil {
		return result, err
	}
	first, median, got, err := c.time(ctx, &calc.Options{OpenCL: device})
	if result.DeviceFirst, result.Device = first, median; err == nil && math.Abs(got-want) > 1e-7*math.Abs(want) {
		err = fmt.Errorf("the device gives %v and the CPU %v", got, want)
	}
	return result, err
}

// time returns the seconds of the first recalculation and the median of the rest, and the last result.
func (c *benchCase) time(ctx context.Context, options *calc.Options) (first, median, result float64, err error) {
	book, err := calc.New(options)
	if err != nil {
		return 0, 0, 0, err
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	output, last, rng := address(0, c.cols+1), 0, rand.New(rand.NewPCG(1, 1))
	if c.filled {
		last = c.rows - 1
	}
	numbers, unit := make([]float64, c.rows), 1.0
	if c.name == "MDETERM" {
		unit = math.Sqrt(12 * math.E / float64(c.rows)) // which keeps the determinant within range
	}
	for col := 1; col <= c.cols; col++ {
		for i := range numbers {
			numbers[i] = (0.5 + rng.Float64()) * unit
		}
		err = errors.Join(err, book.Set(address(0, col), numbers))
	}
	err = errors.Join(err, book.SetFormula(output+":"+address(last, c.cols+1), c.formula))
	var seconds [6]float64
	for i := 0; i < len(seconds) && err == nil; i++ {
		err = errors.Join(book.Set("A1", 0.5+rng.Float64()), book.Set("B1", 0.5+rng.Float64()))
		start := time.Now()
		_, failure := book.Recalc(ctx)
		seconds[i], err = time.Since(start).Seconds(), errors.Join(err, failure)
	}
	if err != nil {
		return 0, 0, 0, err
	}
	v, err := book.Get(output)
	result, isNumber := v.Float()
	if err == nil && !isNumber {
		err = fmt.Errorf("the result is %s", v)
	}
	slices.Sort(seconds[1:])
	return seconds[0], seconds[3], result, err
}
