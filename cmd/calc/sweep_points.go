package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/calc/calc"
)

// printPoints gives each point a line for one output.
func (out *sweepOutcome) printPoints(p *printer, output int) {
	const most = 50
	if len(out.Points) < 2 {
		return
	}
	var header []string
	for _, column := range out.rowColumns[:len(out.Points[0].Values)] {
		header = append(header, oneLine(column.Name))
	}
	figures, _ := shownOutput{&out.Outputs[output], out}.fullRow()
	header = append(header, figures...)
	p.line("  that is over all the points; at each:")
	p.err = cmp.Or(p.err, printTable(p.w, func(p *printer) {
		p.line("  %s", strings.Join(header, "\t"))
		for _, point := range out.Points[:min(most, len(out.Points))] {
			o := shownOutput{&point.Outputs[output], out}
			_, row := o.fullRow()
			if o.Numbers == 0 && out.Outputs[output].Numbers > 0 {
				row = nil
			}
			p.line("  %s", strings.TrimRight(strings.Join(append(slices.Concat(out.fields(point.Values), row), o.oddities()), "\t"), "\t"))
		}
	}))
	first := out.Points[0].Outputs[output]
	switch all := out.Scenarios / (first.Numbers + first.Errors + first.Others); {
	case all > len(out.Points):
		p.line("  and others, to %s in all; --json has the first %s, and --totals can sum any number", grouped(all), grouped(len(out.Points)))
	case all > most:
		p.line("  and %s more; --json lists them all", grouped(all-most))
	}
}

// fields shows the first values of a row.
func (out *sweepOutcome) fields(row []calc.Value) (fields []string) {
	for i, v := range row {
		format := "General"
		if out.rowColumns[i].IsDate {
			format = "yyyy-mm-dd"
		}
		fields = append(fields, shownAs(v, format))
	}
	return fields
}

func (out *sweepOutcome) keepRows(rows [][]calc.Value) error {
	for _, row := range rows {
		out.rows = append(out.rows, slices.Clone(row))
	}
	return nil
}

// printRows gives each scenario a column, as Excel's summary of scenarios does.
func (out *sweepOutcome) printRows(p *printer) {
	lines := make([]string, len(out.rowColumns))
	for _, row := range out.rows {
		for i, field := range out.fields(row) {
			lines[i] += "\t" + field
		}
	}
	p.line("")
	p.err = cmp.Or(p.err, printTable(p.w, func(p *printer) {
		for i, column := range out.rowColumns {
			p.line("%s%s", oneLine(column.Name), lines[i])
		}
	}))
}
