package sweep

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/base/parallel"
	"github.com/calc/calc/internal/excel/dates"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/tabular"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/workbook"
)

// A delivery is the state of all that takes a sweep's scenarios one by one, in order.
type delivery struct {
	kept   [][]string // the kept columns of the batch in hand
	values []workbook.Value
	lines  [][]workbook.Value // of values
	totals *totals
	saved  map[int]*workbook.Workbook
}

// begin checks what the options ask of the rows, and writes their header.
func (s *sweeper) begin(scenarios *Scenarios) (err error) {
	names := scenarios.Kept()
	for _, column := range s.columns {
		names = append(names, column.Name)
	}
	if s.totals, err = s.newTotals(names); err != nil {
		return err
	}
	if err := s.checkSaved(cmp.Or(scenarios.count, maxScenarios)); err != nil || s.CSV == nil {
		return err
	}
	var header []byte
	for _, name := range names {
		header = tabular.AppendText(header, name)
	}
	return s.write(tabular.EndLine(header, 0))
}

// needsRows reports whether the next scenarios must come to the host.
func (s *sweeper) needsRows() bool {
	isAhead := func(n int) bool { return n > s.done }
	return s.Rows != nil || s.CSV != nil || s.totals != nil || s.CountsOnly || slices.ContainsFunc(s.Save, isAhead)
}

// deliver passes on a batch that has been calculated.
func (s *sweeper) deliver(ctx context.Context, b *vector.Batch) error {
	columns := slices.Concat(s.shown.In, b.Out)
	if err := s.save(ctx, b); err != nil {
		return err
	}
	if s.totals != nil {
		if err := s.totals.add(ctx, s.kept, columns, b); err != nil {
			return err
		}
	}
	if s.CSV != nil {
		if err := s.writeCSV(ctx, columns, b); err != nil {
			return err
		}
	}
	if s.Rows == nil {
		return nil
	}
	width := len(s.kept) + len(columns)
	s.values = slices.Grow(s.values[:0], b.Lanes*width)[:b.Lanes*width]
	s.lines = slices.AppendSeq(slices.Grow(s.lines[:0], b.Lanes), slices.Chunk(s.values, width))
	for lane, row := range s.lines {
		s.fillRow(row, columns, b, lane)
	}
	return abort.Callback(func() error { return s.Rows(s.lines) })
}

// end follows the last batch.
func (s *sweeper) end() error {
	if err := s.checkSaved(s.done); err != nil || s.totals == nil {
		return err
	}
	s.ofData = append(s.ofData, s.totals.doubts()...)
	return s.totals.rows(func(rows [][]workbook.Value) error { return abort.Callback(func() error { return s.Totals(rows) }) })
}

// fillRow gives a row the kept columns of a lane, and then some others.
func (s *sweeper) fillRow(row []workbook.Value, columns [][]grid.Cell, b *vector.Batch, lane int) {
	for i, texts := range s.kept {
		row[i] = s.keptValue(texts[lane])
	}
	for i, column := range columns {
		row[len(s.kept)+i] = s.valueOf(column[lane], b.Strings)
	}
}

func (f *Function) keptValue(text string) workbook.Value {
	if text == "" {
		return f.valueOf(grid.Blank, nil)
	}
	return workbook.Value(value.Hide(value.Text(text), f.date1904))
}

func (s *sweeper) write(text []byte) error {
	return abort.Callback(func() error {
		_, err := s.CSV.Write(text)
		return err
	})
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// writeCSV prints on all cores, for printing a number costs more than most models take to compute it.
func (s *sweeper) writeCSV(ctx context.Context, columns [][]grid.Cell, b *vector.Batch) error {
	const partCells, partBytes = 1 << 14, 1 << 22 // the cells may all share one long text
	longest := max(1, b.Strings.Longest())
	for _, texts := range s.kept {
		for _, text := range texts {
			longest = max(longest, len(text))
		}
	}
	size := max(1, min(partCells, partBytes/longest)/(len(s.kept)+len(columns)))
	return parallel.InOrder(ctx, (b.Lanes+size-1)/size, s.compiled.Threads(), func(part int) (*[]byte, error) {
		text := buffers.Get().(*[]byte) //nolint:forcetypeassert // the pool has nothing else
		*text = s.appendLines((*text)[:0], columns, b, part*size, min((part+1)*size, b.Lanes))
		return text, nil
	}, func(_ int, text *[]byte) error {
		defer buffers.Put(text)
		return s.write(*text)
	})
}

func (s *sweeper) appendLines(dst []byte, columns [][]grid.Cell, b *vector.Batch, from, to int) []byte {
	for lane := from; lane < to; lane++ {
		start := len(dst)
		for _, texts := range s.kept {
			dst = tabular.AppendText(dst, texts[lane])
		}
		for i, column := range columns {
			switch c := column[lane]; {
			case !c.IsNumber():
				dst = tabular.AppendField(dst, value.FromCell(c, b.Strings).Shown())
			case s.columns[i].IsDate && c.Float() >= 1 && dates.Valid(c.Float(), s.date1904):
				t, _ := dates.ToTime(c.Float(), s.date1904)
				dst = tabular.AppendText(dst, dates.FormatISO(t))
			default:
				dst = tabular.AppendNumber(dst, c.Float())
			}
		}
		dst = tabular.EndLine(dst, start)
	}
	return dst
}
