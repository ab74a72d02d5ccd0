package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/base/digits"
	"github.com/calc/calc/internal/excel/dates"
	"github.com/calc/calc/internal/numeric/sketch"
	"github.com/calc/calc/sweep"
)

// percentages is a flag that takes numbers between commas, with or without %.
type percentages []float64

func (p *percentages) Type() string   { return "percentages" }
func (p *percentages) String() string { return strings.Trim(fmt.Sprint([]float64(*p)), "[]") }

func (p *percentages) Set(list string) error {
	for field := range strings.SplitSeq(list, ",") {
		x, err := strconv.ParseFloat(strings.Trim(field, " %"), 64)
		if err != nil {
			return errors.New("write percentages between commas, such as 0.5,99.5")
		}
		*p = append(*p, x)
	}
	return nil
}

// mostShown is how many cells of a range the terminal shows.
const mostShown = 12

// printOutputs describes each output, or a long range as one table.
func (out *sweepOutcome) printOutputs(p *printer) {
	var shown []shownOutput
	for i := range out.Outputs {
		shown = append(shown, shownOutput{&out.Outputs[i], out})
	}
	for len(shown) > 0 {
		cells := 1
		for cells < len(shown) && shown[0].Range != "" && shown[cells].Range == shown[0].Range {
			cells++
		}
		if cells > mostShown {
			printRange(p, shown[:cells])
		} else {
			cells = 1
			shown[0].print(p)
			out.printPoints(p, len(out.Outputs)-len(shown))
		}
		shown = shown[cells:]
	}
}

// A shownOutput puts an output's summary into words.
type shownOutput struct {
	*calc.OutputSummary
	sweep *sweepOutcome
}

func (o shownOutput) figure(x float64) string {
	if t, ok := dates.ToTime(x, o.sweep.date1904); ok && o.IsDate && o.Min >= 1 {
		return t.Format(time.DateOnly)
	}
	return figure(x)
}

func (o shownOutput) print(p *printer) {
	p.line("\n%s", oneLine(o.Name))
	o.printOddities(p)
	if chance, ok := o.Probability(); ok {
		p.line("  TRUE in %s of %s: %s%s", grouped(o.True), grouped(o.True+o.False), digits.Percent(chance), o.chanceError())
	}
	switch {
	case o.Min < o.Max:
		o.printNumbers(p)
	case o.Numbers > 0:
		p.line("  always %s", o.figure(o.Min))
	}
	o.printShares(p)
}

func (o shownOutput) printShares(p *printer) {
	const most = 5
	var inputs []string
	for _, in := range o.Influences {
		if len(inputs) < most && in.Share >= 0.005 && !slices.Contains(o.Unranked, in.Input) {
			inputs = append(inputs, fmt.Sprintf("%s %.0f%%", oneLine(in.Input), 100*in.Share))
		}
	}
	if part, _ := o.Unexplained(); inputs != nil && part >= 0.005 {
		inputs = append(inputs, fmt.Sprintf("unexplained %.0f%%", 100*part))
	}
	if inputs != nil {
		p.line("  share of variance: %s", strings.Join(inputs, ", "))
	}
	if names := o.Unranked; names != nil {
		if len(names) > most {
			names = append(names[:most:most], "and "+grouped(len(names)-most)+" more")
		}
		p.line("  no share for %s: too few scenarios to tell, or inputs that move together", oneLine(strings.Join(names, ", ")))
	}
}

// oddities says how many results are neither numbers nor booleans, if any.
func (o shownOutput) oddities() string {
	var parts []string
	if rest := o.Others - o.True - o.False; rest > 0 {
		parts = append(parts, "text or blank in "+grouped(rest))
	}
	if o.Errors > 0 {
		parts = append(parts, "an error in "+grouped(o.Errors))
	}
	if parts == nil {
		return ""
	}
	return strings.Join(parts, " and ") + " of the scenarios"
}

// printOddities also says where the errors began.
func (o shownOutput) printOddities(p *printer) {
	if oddities := o.oddities(); oddities != "" {
		p.line("  %s", oddities)
	}
	for _, kind := range o.ErrorKinds {
		var origins []string
		for _, origin := range kind.Origins {
			origins = append(origins, describeOrigin(origin))
		}
		p.line("    %s in %s: %s", kind.Text, grouped(kind.Count), oneLine(strings.Join(origins, "; ")))
	}
}

func describeOrigin(origin sweep.ErrorOrigin) string {
	var numbers []string
	for _, n := range origin.Scenarios {
		numbers = append(numbers, strconv.Itoa(n))
	}
	text := "scenario" + "s"[:min(len(numbers)-1, 1)] + " " + strings.Join(numbers, ", ")
	if origin.Cell == "" {
		return "as in " + text
	}
	return "from " + origin.Cell + " in " + text
}

func (o shownOutput) chanceError() string {
	const least = 30 // for the rule of three
	switch e, ok := o.StdError(); {
	case !ok || o.Numbers > 0 || !o.sweep.isRandom:
		return ""
	case e > 0:
		return ", " + o.sweep.standardError(digits.Rough(100*e)+" points")
	case o.True+o.False >= least:
		return fmt.Sprintf(", and within %s points of that with 95%% confidence", digits.Rough(300/float64(o.True+o.False)))
	}
	return ""
}

func (out *sweepOutcome) standardError(size string) string {
	if out.result.Sampling != sweep.MonteCarlo {
		return fmt.Sprintf("standard error %s if the draws were independent; %s usually does better", size, out.result.Sampling)
	}
	return "standard error " + size
}

func (o shownOutput) printNumbers(p *printer) {
	p.line("  mean %s, standard deviation %s, from %s to %s", o.figure(o.Mean), figure(o.StdDev), o.figure(o.Min), o.figure(o.Max))
	if e, _ := o.StdError(); o.sweep.isRandom {
		p.line("  the mean has %s", o.sweep.standardError(digits.Rough(e)))
	} else if !o.IsDate && o.sweep.Points == nil {
		p.line("  sum %s", figure(o.Sum))
	}
	var fixed []string
	within := 0.0
	for _, q := range o.Percentiles {
		fixed, within = append(fixed, fmt.Sprintf("%d%% %s", q.Percent, o.figure(q.Value))), max(within, q.Within)
	}
	p.line("  percentiles%s: %s", bound(within), strings.Join(fixed, "  "))
	for _, q := range o.Quantiles {
		p.line("  percentile %v%%: %s%s", q.Percent, o.figure(q.Value), bound(q.Within))
	}
	for _, t := range o.Tails {
		p.line("  mean %s: %s%s", tailName(t), o.figure(t.Mean), bound(t.Within))
	}
	for _, row := range o.drawHistogram() {
		p.line("  %s", row)
	}
}

func tailName(t sweep.Tail) string {
	if t.Percent < 50 {
		return fmt.Sprintf("below %v%%", t.Percent)
	}
	return fmt.Sprintf("above %v%%", t.Percent)
}

func bound(within float64) string {
	if within == 0 {
		return ""
	}
	return " (±" + digits.Rough(within) + ")"
}

// drawHistogram returns rows of bars, and one with the ends of the axis.
func (o shownOutput) drawHistogram() (rows []string) {
	const height, width = 4, 60
	h := sketch.Histogram(o.Histogram)
	eighths, tallest, each := []rune(" ▁▂▃▄▅▆▇█"), max(1, slices.Max(h.Counts)), max(1, width/len(h.Counts))
	for row := height - 1; row >= 0; row-- {
		var text strings.Builder
		for _, count := range h.Counts {
			level := int(math.Ceil(8 * height * float64(count) / float64(tallest)))
			text.WriteString(strings.Repeat(string(eighths[max(0, min(level-8*row, 8))]), each))
		}
		rows = append(rows, strings.TrimRight(text.String(), " "))
	}
	from, to := o.figure(h.Edge(0)), o.figure(h.Edge(len(h.Counts)))
	return append(rows, from+strings.Repeat(" ", max(1, each*len(h.Counts)-len(from)-len(to)))+to)
}

// printRange gives a row each to some cells that are evenly spaced, and tells of the first that has errors.
func printRange(p *printer, cells []shownOutput) {
	p.line("\n%s: %d of its %s cells; --json and --report have them all", oneLine(cells[0].Range), mostShown, grouped(len(cells)))
	var text strings.Builder
	table, header := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight), []string{"TRUE"}
	if i := slices.IndexFunc(cells, func(o shownOutput) bool { return o.Numbers > 0 }); i >= 0 {
		header, _ = cells[i].shortRow()
	}
	_, _ = fmt.Fprintf(table, "\t%s\t\n", strings.Join(header, "\t"))
	for i := range mostShown {
		o := cells[i*(len(cells)-1)/(mostShown-1)]
		own, row := o.shortRow()
		if len(own) == 1 && len(header) > 1 {
			row[0] += " TRUE"
		}
		row = append(row, make([]string, len(header)-len(row))...)
		_, _ = fmt.Fprintf(table, "%s\t%s\t  %.40s\n", oneLine(o.Name), strings.Join(row, "\t"), oneLine(o.Label))
	}
	_ = table.Flush() // to memory
	for line := range strings.Lines(text.String()) {
		p.line("%s", strings.TrimRight(line, " \n"))
	}
	if failed := slices.DeleteFunc(slices.Clone(cells), func(o shownOutput) bool { return o.Errors == 0 }); len(failed) > 0 {
		p.line("  %s of the cells had errors, and the first is %s:", grouped(len(failed)), oneLine(failed[0].Name))
		failed[0].printOddities(p)
	}
}

// row returns an output's figures for a table, and what they are: the mean, some of the usual percentiles, and all that were asked for.
func (o shownOutput) row(percents ...int) (header, row []string) {
	add := func(name, figure string) { header, row = append(header, name), append(row, figure) }
	if o.Numbers > 0 {
		add("mean", o.figure(o.Mean))
		add("std dev", figure(o.StdDev))
	} else if chance, ok := o.Probability(); ok {
		add("TRUE", digits.Percent(chance))
	}
	for _, q := range o.Percentiles {
		if slices.Contains(percents, q.Percent) {
			add(fmt.Sprintf("%d%%", q.Percent), o.figure(q.Value))
		}
	}
	for _, q := range o.Quantiles {
		add(fmt.Sprintf("%v%%", q.Percent), o.figure(q.Value))
	}
	for _, t := range o.Tails {
		add(tailName(t), o.figure(t.Mean))
	}
	return header, row
}

func (o shownOutput) fullRow() (header, row []string) { return o.row(1, 5, 25, 50, 75, 95, 99) }

func (o shownOutput) shortRow() (header, row []string) { return o.row(5, 50, 95) }
