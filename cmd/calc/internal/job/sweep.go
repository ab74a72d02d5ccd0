package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/tabular"
	"github.com/calc/calc/sweep"
)

// DefaultCount is how many scenarios a sweep draws, unless it is told.
const DefaultCount = 10_000

// A Sweep says which scenarios to run, and for which outputs. They are points, or draws, or the same draws at each point.
type Sweep struct {
	Outputs []string `json:"outputs"`

	// The points are those of at most one of these.
	Points    *calc.Scenarios `json:"-"`
	CSV       io.Reader       `json:"-"`
	CSVFormat calc.CSVFormat  `json:"-"`
	Grid      []calc.Axis     `json:"-"`
	Query     *string         `json:"query"`
	Manager   bool            `json:"scenario_manager"`
	// Params are those of the query.
	Params []any `json:"params"`
	// Keep names their columns that are no inputs.
	Keep []string `json:"keep"`
	// GroupBy is the column by which totals go. It is kept too, if it names no cell.
	GroupBy string `json:"group_by"`

	Count             *int           `json:"n"`
	Draws             []Draw         `json:"draws"`
	Correlations      []Correlation  `json:"correlations"`
	CorrelationRanges []string       `json:"correlation_ranges"`
	Sampling          sweep.Sampling `json:"sampling"`

	// Model and Seed are the book's file and seed, which results tell of.
	Model string `json:"-"`
	Seed  uint64 `json:"-"`
}

// NewSeed returns a random seed that is short, for it is shown to be typed again.
func NewSeed() uint64 { return 1 + rand.Uint64N(999_999) }

// HasPoints reports whether any inputs are given, and not drawn.
func (j *Sweep) HasPoints() bool { return j.sources() > 0 }

func (j *Sweep) sources() int {
	given := []bool{j.Points != nil, j.CSV != nil, j.Grid != nil, j.Query != nil, j.Manager}
	return len(slices.DeleteFunc(given, func(is bool) bool { return !is }))
}

func (j *Sweep) asksForDraws() bool { return len(j.Draws) > 0 || j.Count != nil }

// IsRandom reports whether the job asks for draws, or leaves nothing else.
func (j *Sweep) IsRandom() bool { return j.asksForDraws() || !j.HasPoints() }

// Check finds the faults that show without the workbook.
func (j *Sweep) Check() error {
	switch {
	case j.sources() > 1:
		return fieldErrorf("give only one of %s, %s, %s and %s", Field("scenarios"), Field("query"), Field("grid"), Field("scenario_manager"))
	case !j.IsRandom() && (len(j.Correlations)+len(j.CorrelationRanges) > 0 || j.Sampling != ""):
		return fieldErrorf("%s, %s and %s need %s or %s",
			Field("correlations"), Field("correlation_ranges"), Field("sampling"), Field("draws"), Field("n"))
	}
	return nil
}

// A CompiledSweep can run any number of times, even at once, until its book is closed. But it reads a CSV file only once.
type CompiledSweep struct {
	Function  *calc.Function
	Scenarios *calc.Scenarios
	// Date1904 says from when the dates in a summary count.
	Date1904 bool
	// Warnings are the doubts about how the sweep was asked for.
	Warnings []string

	job     Sweep
	links   map[string]string
	seconds float64
}

// Compile makes the scenarios, and the function for them, from the book as it is now.
func (j *Sweep) Compile(ctx context.Context, book *calc.Book) (*CompiledSweep, error) {
	start, c := time.Now(), &CompiledSweep{job: *j, links: book.Links()}
	if err := j.Check(); err != nil {
		return nil, err
	}
	// Each evaluation moves the random numbers on, so what a seed gives depends on this one.
	epoch, err := book.Eval(ctx, "DATE(1904,1,1)")
	if err != nil {
		return nil, err
	}
	c.Date1904 = epoch.String() == "0"
	scenarios, err := j.scenarios(ctx, book)
	if err != nil {
		return nil, err
	}
	switch err := c.compile(ctx, book, scenarios, j.Keep); {
	case errors.Is(err, core.ErrNoOutput):
		return nil, fieldErrorf("name an output with %s", Field("outputs"))
	case err != nil:
		return nil, err
	case !j.HasPoints() && !j.asksForDraws() && len(c.Function.Columns()) == len(c.Function.Outputs()): // nor does a Risk function draw
		return nil, fieldErrorf("say where the scenarios come from: %s, %s, %s, %s, or %s and %s",
			Field("scenarios"), Field("query"), Field("grid"), Field("scenario_manager"), Field("draws"), Field("n"))
	}
	c.warnOfKeptInputs(ctx, book)
	c.seconds = secondsSince(start)
	return c, nil
}

func (j *Sweep) scenarios(ctx context.Context, book *calc.Book) (_ *calc.Scenarios, err error) {
	var draws *calc.Scenarios
	if j.IsRandom() {
		draws, err = j.simulate(ctx, book)
	} else if j.Manager {
		draws, err = calc.Draws(1) // so that they have the same random numbers, and each its own summary
	}
	if err != nil || !j.HasPoints() {
		return draws, err
	}
	points, err := j.points(ctx, book)
	if err != nil || draws == nil {
		return points, err
	}
	return sweep.Cross(points, draws)
}

func (j *Sweep) points(ctx context.Context, book *calc.Book) (*calc.Scenarios, error) {
	switch {
	case j.CSV != nil:
		return book.CSVScenarios(j.CSV, j.CSVFormat)
	case j.Query != nil:
		return book.QueryScenarios(ctx, *j.Query, j.Params...)
	case j.Grid != nil:
		return calc.Grid(j.Grid...)
	case j.Manager:
		return sweep.FromScenarioManager(ctx, book.Engine())
	}
	return j.Points, nil
}

func (j *Sweep) simulate(ctx context.Context, book *calc.Book) (*calc.Scenarios, error) {
	simulation := sweep.Simulation{Count: *cmp.Or(j.Count, new(DefaultCount)), CorrelationRanges: j.CorrelationRanges, Sampling: j.Sampling}
	for _, d := range j.Draws {
		draw, err := parseDistribution(d.Input, d.Distribution)
		if err != nil {
			return nil, fieldErrorf("%s %s=%s: %w", Field("draws"), d.Input, d.Distribution, err)
		}
		simulation.Draws = append(simulation.Draws, draw)
	}
	for _, pair := range j.Correlations {
		simulation.Correlations = append(simulation.Correlations, sweep.Correlation(pair))
	}
	return sweep.FromSimulation(ctx, book.Engine(), simulation)
}

// compile sets the kept columns apart, and compiles for the rest.
func (c *CompiledSweep) compile(ctx context.Context, book *calc.Book, all *calc.Scenarios, keep []string) (err error) {
	j := &c.job
	if c.Scenarios, err = all.Keep(keep...); err != nil {
		return fieldErrorf("%s: %w", Field("keep"), err)
	}
	c.Function, err = sweep.CompileRisk(ctx, book.Engine(), c.Scenarios.Inputs(), j.Outputs)
	unknown, isUnknown := errors.AsType[*calc.NotFoundError](err)
	switch isTable := j.Points != nil || j.CSV != nil || j.Query != nil; {
	case !isTable || !isUnknown || !slices.Contains(c.Scenarios.Inputs(), unknown.Name):
		return err
	case sameColumn(unknown.Name, j.GroupBy) && len(unknown.Nearest) == 0: // else it may be an input, misspelt
		return c.compile(ctx, book, all, append(slices.Clip(keep), unknown.Name))
	}
	return fieldErrorf("%w (if the column is no input, pass it through with %s %q)", err, Field("keep"), unknown.Name)
}

func sameColumn(a, b string) bool { return tabular.HeaderKey(a) == tabular.HeaderKey(b) }

// warnOfKeptInputs catches a column that was kept only to be seen in the rows, where an input is anyway.
func (c *CompiledSweep) warnOfKeptInputs(ctx context.Context, book *calc.Book) {
	for _, name := range c.Scenarios.Kept() {
		if readers, _ := book.Dependents(ctx, name); len(readers) > 0 && !c.job.Manager { // most name no cell at all
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s is kept, so it does not set the cell of that name, which %s reads", name, readers[0]))
		}
	}
}

// Columns returns those of the rows: the kept ones, the inputs and the outputs.
func (c *CompiledSweep) Columns() (columns []calc.Column) {
	for _, name := range c.Scenarios.Kept() {
		columns = append(columns, calc.Column{Name: name})
	}
	return append(columns, c.Function.Columns()...)
}

// TotalsColumns returns those of the totals: the group, if there is one, and the outputs.
func (c *CompiledSweep) TotalsColumns() (columns []calc.Column) {
	all, outputs := c.Columns(), c.Function.Outputs()
	i := slices.IndexFunc(all, func(column calc.Column) bool { return column.Name == c.job.GroupBy })
	if i < 0 { // as the sweep looks for it
		i = slices.IndexFunc(all, func(column calc.Column) bool { return sameColumn(column.Name, c.job.GroupBy) })
	}
	if i >= 0 {
		if columns = append(columns, all[i]); i >= len(all)-len(outputs) { // whose sum has its name too
			columns[0].Name += " (group)"
		}
	}
	for _, output := range outputs {
		columns = append(columns, calc.Column{Name: output.Name}) // a sum of dates is no date
	}
	return columns
}

// Share returns how much of the sweep so many scenarios are, from 0 to 1, or false if there is no telling.
// For a file, how far it has been read stands for that.
func (c *CompiledSweep) Share(done int) (float64, bool) {
	if file, ok := c.job.CSV.(*os.File); ok {
		info, err := file.Stat()
		at, _ := file.Seek(0, io.SeekCurrent)
		if err == nil && info.Size() > 0 {
			return float64(min(at, info.Size()-1)) / float64(info.Size()), true // the reading runs ahead
		}
	}
	count := c.Scenarios.Count()
	return float64(done) / float64(max(count, 1)), count > 0
}

func secondsSince(start time.Time) float64 {
	return time.Since(start).Round(time.Microsecond).Seconds()
}
