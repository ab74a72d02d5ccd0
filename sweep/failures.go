package sweep

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/sketch"
	"github.com/calc/calc/internal/vector"
)

// An ErrorKind is one error value that an output took.
type ErrorKind struct {
	// Text is as Excel shows it, such as #DIV/0!.
	Text  string `json:"error"`
	Count int    `json:"count"`
	// Origins account for the first five scenarios that gave it. Later ones may have others.
	Origins []ErrorOrigin `json:"origins"`
}

// An ErrorOrigin is the cell in which an error began, in some scenarios.
type ErrorOrigin struct {
	// Cell is empty if they were not traced. Formula is empty for an input or a constant.
	Cell    string `json:"cell"`
	Formula string `json:"formula"`
	// Scenarios are numbered from 1.
	Scenarios []int `json:"scenarios"`
}

// failures are the first scenarios in which each output took each error value.
type failures struct {
	sync.Mutex
	first map[failure][]int
	cases map[int]*failedCase // by the scenario's position
}

type failure struct {
	Output int
	Code   grid.Code
}

type failedCase struct {
	number  int
	inputs  []value.Value
	origins map[failure]model.Place // nil until it is traced
}

// sketch adds a batch's results for one output to its sketch, and keeps examples of the errors among them.
func (s *sweeper) sketch(b *vector.Batch, output int) {
	t := s.sketches[output]
	seen, wanted := t.Kinds, 0
	if s.CountsOnly {
		t.CountKinds(b.Out[output])
	} else {
		t.Add(b.Out[output])
	}
	for code, n := range seen[:sketch.False] {
		wanted += max(0, min(t.Kinds[code], sketch.Examples)-n)
	}
	for lane := 0; wanted > 0; lane++ {
		if c := b.Out[output][lane]; c.IsError() && seen[c.Code()] < sketch.Examples {
			s.failures.keep(failure{output, c.Code()}, s.position(b, lane), b, lane)
			seen[c.Code()]++
			wanted--
		}
	}
}

func (f *failures) keep(kind failure, position int, b *vector.Batch, lane int) {
	f.Lock()
	defer f.Unlock()
	if f.first == nil {
		f.first, f.cases = map[failure][]int{}, map[int]*failedCase{}
	}
	if f.first[kind] = append(f.first[kind], position); f.cases[position] == nil {
		c := &failedCase{number: b.Number(lane)}
		for _, column := range b.In {
			c.inputs = append(c.inputs, value.FromCell(column[lane], b.Strings))
		}
		f.cases[position] = c
	}
}

// traceFailures finds where the errors began. That takes a recalculation for each scenario,
// so it stops after a few dozen, and sees to the first example of every kind before any second.
func (s *sweeper) traceFailures(ctx context.Context) error {
	const most = 32
	traced := 0
	for example := range sketch.Examples {
		for output := range s.sketches {
			for code := range grid.Code(sketch.False) {
				first := s.failures.first[failure{output, code}]
				if example >= len(first) || s.failures.cases[first[example]].origins != nil {
					continue
				}
				if err := s.trace(ctx, s.failures.cases[first[example]]); err != nil {
					return err
				}
				if traced++; traced == most {
					return nil
				}
			}
		}
	}
	return nil
}

func (s *sweeper) trace(ctx context.Context, c *failedCase) error {
	b := s.newBatch(1)
	b.First, c.origins = c.number, map[failure]model.Place{}
	for i, v := range c.inputs {
		b.In[i][0] = v.Cell(b.Strings)
	}
	return s.compiled.TraceErrors(ctx, b, func(output int, code grid.Code, origin model.Place) {
		c.origins[failure{output, code}] = origin
	})
}

// errorKinds returns those of an output, the commonest first.
func (s *sweeper) errorKinds(ctx context.Context, output int) (kinds []ErrorKind) {
	for code, count := range s.sketches[output].Kinds[:sketch.False] {
		if count == 0 {
			continue
		}
		key := failure{output, grid.Code(code)}
		kind := ErrorKind{Text: key.Code.String(), Count: count}
		for _, position := range s.failures.first[key] {
			var origin ErrorOrigin
			if at, ok := s.failures.cases[position].origins[key]; ok {
				origin = s.originAt(ctx, at)
			}
			i := slices.IndexFunc(kind.Origins, func(o ErrorOrigin) bool { return o.Cell == origin.Cell })
			if i < 0 {
				i, kind.Origins = len(kind.Origins), append(kind.Origins, origin)
			}
			kind.Origins[i].Scenarios = append(kind.Origins[i].Scenarios, position+1)
		}
		kinds = append(kinds, kind)
	}
	slices.SortStableFunc(kinds, func(a, b ErrorKind) int { return cmp.Compare(b.Count, a.Count) })
	return kinds
}

func (s *sweeper) originAt(ctx context.Context, at model.Place) ErrorOrigin {
	base := &core.Session{Engine: s.compiled.Base()}
	book := base.Book()
	if book.IsScratch(at.Sheet) {
		return ErrorOrigin{Cell: book.Sheets[at.Sheet].Name}
	}
	return ErrorOrigin{Cell: book.Address(at.Area()), Formula: cmp.Or(s.risk.formulas[at], base.FormulaAt(ctx, at))}
}
