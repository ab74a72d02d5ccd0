package lower

import (
	"slices"
	"sync"

	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/fn"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/vector"
)

const (
	// minStageLanes is the fewest elements that repay a stage.
	minStageLanes = 64
	// maxKeptColumns bounds the width of an array that FILTER takes through a stage.
	maxKeptColumns = 32
)

// pipeline lowers FILTER, SCAN or REDUCE in a lone formula, or returns nil.
func (l *lowerer) pipeline(which fn.Intrinsic, args []term) term {
	switch {
	case l.repeated():
		return nil
	case which == fn.Filter:
		return l.filter(args[0], args[1], args[2])
	}
	stage := l.scan(args[0], args[1], args[2])
	if stage == nil {
		return nil
	}
	if which == fn.Scan {
		_, cols := shape(args[1])
		return l.output(stage, cols)
	}
	l.afford(stage.Len)
	last := l.main.Body()
	return lane{b: l.main, reg: l.main.Reduce(vector.Max, 1, last, last.Load(vector.Source{Stage: stage, Top: stage.Len - 1}))}
}

// separately returns the job of what emit makes, apart from the job in hand. It
// returns nil if that depends on the lanes of the job in hand, or is refused.
func (l *lowerer) separately(lanes int, emit func() []vector.Reg) *vector.Job {
	main, b, crossed := l.main, l.b, l.crossed
	defer func() { l.main, l.b, l.crossed = main, b, crossed }()
	l.main, l.crossed = new(vector.Builder), false
	l.b = l.main
	if results := emit(); l.reason == "" && !l.crossed {
		results[0] = l.checked(results[0])
		return l.job(l.main, lanes, results...).Hoisted(l.runNow)
	}
	return nil
}

// runNow returns the results of a job, which are Pending if it cannot be run.
func (l *lowerer) runNow(job *vector.Job) [][]grid.Cell {
	results := vector.Columns(len(job.Program.Results), job.Lanes)
	if _, err := l.world.Jobs.Run(l.world, job, results); err != nil {
		l.err = err
		for _, cells := range results {
			grid.Fill(cells, grid.Pending)
		}
	}
	return results
}

// output returns the array that a stage makes. Where it is not read whole and
// in order, the stage runs at once.
func (l *lowerer) output(stage *vector.Stage, cols int) term {
	if !l.afford(3 * stage.Len) { // its pieces, its output and a copy of that
		return known{value.ErrNA}
	}
	rows := stage.Len / cols
	computed := sync.OnceValue(func() term {
		var b vector.Builder
		cells := l.runNow(b.Job(stage.Len, b.Load(vector.Source{Stage: stage})))[0]
		if slices.Contains(cells, grid.Pending) {
			return l.refuse("scans or filters values that vector programs do not model")
		}
		return known{value.CellArray(rows, cols, cells, l.world.Book.Strings).Value()}
	})
	return table{extent: extent{rows: rows, cols: cols, used: rows}, compute: computed, element: func(at site) vector.Reg {
		if at.cols == cols && 0 < at.rows && at.rows <= rows {
			return l.b.Load(vector.Source{Stage: stage})
		}
		return l.element(computed(), at)
	}}
}

// filter is FILTER of the rows of an array. It counts them at once, for every
// array needs a size.
func (l *lowerer) filter(array, include, ifEmpty term) term {
	rows, cols := shape(array)
	if height, width := shape(include); height != rows || width != 1 || rows < minStageLanes || cols > maxKeptColumns {
		return nil
	}
	holds := func(at site) vector.Reg {
		return l.b.Apply(vector.ToNumber, l.b.Apply(vector.ToBool, l.element(include, at)))
	}
	if used := max(extentOf(include).used, minStageLanes); used < rows {
		tail := l.separately(1, func() []vector.Reg { return []vector.Reg{holds(site{Pos: grid.Pos{Row: used}})} })
		if tail != nil && l.runNow(tail)[0][0] == 0 {
			rows = used
		} else if IsMostlyUnused(rows, used) {
			return l.refuse("keeps the empty rows of a long range, which the interpreter need only count")
		}
	}
	counting := l.separately(1, func() []vector.Reg {
		l.b = l.main.Body()
		return []vector.Reg{l.main.Reduce(vector.Sum, rows, l.b, holds(l.across(rows, 1)))}
	})
	keeping := l.separately(rows, func() []vector.Reg {
		at := l.across(rows, 1)
		results := []vector.Reg{holds(at)}
		for col := range cols {
			results = append(results, l.element(l.column(array, col), at))
		}
		return results
	})
	if counting == nil || keeping == nil {
		return nil
	}
	switch count := l.runNow(counting)[0][0]; {
	case count == grid.Pending:
		return l.refuse("filters by values that vector programs do not model")
	case count.IsError():
		return l.lane(l.b.Const(count))
	case count != 0:
		kept := l.across(int(count.Float()), cols)
		return l.output(&vector.Stage{Job: keeping, Pass: vector.Keep, Len: kept.rows * cols}, cols)
	case isOmitted(ifEmpty):
		return l.lane(l.b.Const(grid.Error(grid.CodeCalc)))
	}
	return ifEmpty
}

// foldKept folds what FILTER keeps, or returns nil to have that done in place.
// In place is quicker, but leaves a sum of many terms to the interpreter.
func (l *lowerer) foldKept(f *fn.Func, filterArgs []term) term {
	fold, _ := f.Fold()
	rows, cols := shape(filterArgs[0])
	if cols == 1 && (rows <= vector.ShortSum || fold != vector.Sum && fold != vector.Average) {
		return nil
	}
	kept := l.pipeline(fn.Filter, filterArgs)
	if _, isKnown := kept.(known); isKnown || kept == nil {
		return nil
	}
	return l.fold(fold, []term{kept})
}

// column returns one column of an array.
func (l *lowerer) column(array term, col int) term {
	rows, cols := shape(array)
	if cols == 1 {
		return array
	}
	if t, ok := array.(table); ok && t.compute != nil {
		array = t.compute()
	}
	if k, ok := array.(known); ok && hasElements(k) {
		return known{k.Slice(grid.Sized(grid.Pos{Col: col}, rows, 1))}
	}
	return l.refuse("filters an array whose columns cannot be told apart")
}
