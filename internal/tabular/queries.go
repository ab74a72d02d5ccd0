package tabular

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/fn"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/workbook"
)

// A UsersSource is a source each of whose calls is an [abort.Callback].
type UsersSource struct{ workbook.Source }

// Query implements [workbook.Source].
func (s UsersSource) Query(ctx context.Context, query string, args []any, read func(driver.Rows) error) (err error) {
	defer abort.RecoverCallback(&err)
	return s.Source.Query(ctx, query, args, func(rows driver.Rows) (err error) {
		defer abort.Recover(&err) // read is ours, and must not unwind through the source
		return read(rows)
	})
}

// Version implements [workbook.Source].
func (s UsersSource) Version(ctx context.Context) (version int64, err error) {
	defer abort.RecoverCallback(&err)
	return s.Source.Version(ctx)
}

// ErrNoSource reports a query with no database to run it.
var ErrNoSource = errors.New("there is no database to query")

// Queries runs a workbook's queries, and keeps the results of those in formulas
// until the database changes. The workbook's clones share it.
type Queries struct {
	source workbook.Source // may be nil
	limits budget.Limits

	turn    *semaphore.Weighted // a mutex that sees a context, for it is held while a query runs
	version int64
	synced  bool
	results map[string]*Table
	size    int

	mu       sync.Mutex
	warnings []model.Diagnostic
}

// NewQueries returns the queries of a source, which may be nil.
func NewQueries(source workbook.Source, limits budget.Limits) *Queries {
	return &Queries{source: source, limits: limits.WithDefaults(), turn: semaphore.NewWeighted(1)}
}

// Run runs a query, without keeping its result.
func (q *Queries) Run(ctx context.Context, book *model.Book, query string, args []any) (t *Table, err error) {
	if q.source == nil {
		return nil, ErrNoSource
	}
	err = q.source.Query(ctx, query, args, func(rows driver.Rows) (err error) {
		t, err = FromRows(rows, book, q.limits)
		return err
	})
	if err == nil && (t == nil || len(t.Columns) == 0) {
		err = errors.New("the query has no columns")
	}
	return t, err
}

// Sync drops the results if the database has changed. It looks once in a call.
func (q *Queries) Sync(ctx context.Context) error {
	if q == nil || q.source == nil {
		return nil
	}
	if err := q.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer q.turn.Release(1)
	return q.sync(ctx)
}

// A check is one call's look at the database's version, which waits until a formula needs a query.
type check struct {
	done    bool
	version int64
}

type checkKey struct{}

// ForCall returns a context under which the first formula to need a query does a [Queries.Sync], unless one was done.
// Until then the database is left alone.
func (q *Queries) ForCall(ctx context.Context) context.Context {
	if q == nil || q.source == nil {
		return ctx
	}
	return context.WithValue(ctx, checkKey{}, new(check))
}

// SyncedVersion returns the version of the database that the call of ctx has seen, if any. No formula may be running.
func SyncedVersion(ctx context.Context) (version int64, ok bool) {
	if c, _ := ctx.Value(checkKey{}).(*check); c != nil {
		return c.version, c.done
	}
	return 0, false
}

type pinKey struct{}

var errChanged = errors.New("the database has changed since the model began to be compiled; compile it again")

// Pin returns a context under which a formula gets the results of one version of the database, or else fails.
func Pin(ctx context.Context, version int64) context.Context {
	return context.WithValue(ctx, pinKey{}, version)
}

func (q *Queries) checkVersion(ctx context.Context, pinned int64) error {
	version, err := q.source.Version(ctx)
	if err == nil && version != pinned {
		return errChanged
	}
	return err
}

// sync is [Queries.Sync] in the caller's turn. Outside a call, as in a compiled function, only the first of all queries looks.
func (q *Queries) sync(ctx context.Context) error {
	c, _ := ctx.Value(checkKey{}).(*check)
	if q.synced && (c == nil || c.done) {
		return nil
	}
	version, err := q.source.Version(ctx)
	if err != nil {
		return err
	}
	if !q.synced || version != q.version {
		q.version, q.synced, q.results, q.size = version, true, map[string]*Table{}, 0
	}
	if c != nil {
		c.done, c.version = true, version
	}
	return nil
}

// TakeWarnings returns the diagnostics of the formulas' queries since its last call.
func (q *Queries) TakeWarnings() (warnings []model.Diagnostic) {
	q.mu.Lock()
	defer q.mu.Unlock()
	warnings, q.warnings = q.warnings, nil
	return warnings
}

// Func returns the SQL worksheet function.
func (q *Queries) Func() *fn.Func {
	return &fn.Func{
		Name: "SQL",
		Doc:  "Returns the rows of a SELECT on the database that the caller names. They may be more than a sheet holds.",
		Params: []fn.Param{
			{Name: "query", Kind: fn.Text, Doc: "One SELECT, with a ? for each parameter."},
			{Name: "parameter", Kind: fn.Scalar, Optional: true, Doc: "A value for the next ?. A blank is NULL."},
		},
		Repeat:   1,
		Traits:   fn.Extension | fn.ReturnsArray,
		Examples: []fn.Example{{`SUM(SQL("SELECT ? UNION ALL SELECT 2",40))`, `42`}},
		Eval:     q.eval,
	}
}

type internedKey struct{}

func (q *Queries) eval(c *fn.Call, args []value.Value) value.Value {
	if q.source == nil {
		return c.Unsupported("SQL without a database")
	}
	t, err := q.result(c, args[0].Text(), parameters(args[1:]))
	if err != nil {
		return c.Fail(err)
	}
	for _, warning := range t.Warnings {
		c.Doubt(model.DoubtfulData, "SQL: "+warning)
	}
	// A range cannot be empty, and a blank row adds nothing to a sum or a count.
	r := value.Range{Cells: t.Cells, Sheet: value.NoSheet, Rect: grid.Rect{Bottom: max(t.Rows, 1), Right: len(t.Columns)}}
	if t.hasText && t.Cells.Strings != c.Book.Strings {
		r.Cells = fn.Derive(c, internedKey{}, func() *grid.Sheet { return t.internedIn(c.Book.Strings) }, r)
	}
	return r.Value()
}

// parameters binds a whole number as an integer, as LIMIT and a comparison with text need.
func parameters(args []value.Value) (bound []any) {
	for _, v := range args {
		switch x := v.Float(); {
		case v.IsOmitted():
		case v.IsText():
			bound = append(bound, v.Text())
		case v.IsBool():
			bound = append(bound, v.Bool())
		case !v.IsNumber():
			bound = append(bound, nil)
		case x == math.Trunc(x) && math.Abs(x) <= largestExact:
			bound = append(bound, int64(x))
		default:
			bound = append(bound, x)
		}
	}
	return bound
}

func (q *Queries) result(c *fn.Call, query string, args []any) (*Table, error) {
	const mostWarnings, smallResult = 100, 1 << 16
	key := fmt.Sprintf("%q%#v", query, args)
	if err := q.turn.Acquire(c.Context(), 1); err != nil {
		return nil, err
	}
	defer q.turn.Release(1)
	if err := q.sync(c.Context()); err != nil {
		return nil, err
	}
	pinned, isPinned := c.Context().Value(pinKey{}).(int64)
	if isPinned && q.version != pinned {
		return nil, errChanged
	} else if t := q.results[key]; t != nil {
		return t, nil
	}
	t, err := q.Run(c.Context(), c.Book, query, args)
	if err == nil && isPinned {
		err = q.checkVersion(c.Context(), pinned) // afterwards, so that no change slips in between
	}
	if err != nil {
		return nil, err
	}
	// The book's texts would live as long as a result that refers to them.
	if t.size < smallResult {
		t.Cells = t.internedIn(grid.NewStrings())
	} else {
		t.size += int(c.Book.Strings.Unpinned() / value.CellBytes)
	}
	q.keep(key, t)
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, warning := range t.Warnings[:min(len(t.Warnings), mostWarnings-len(q.warnings))] {
		q.warnings = append(q.warnings, model.Diagnostic{Code: model.DoubtfulData, Name: fmt.Sprintf("SQL(%.60q)", query), Message: warning})
	}
	return t, nil
}

// keep stores a result, within a bound on the size and on the number of results.
func (q *Queries) keep(key string, t *Table) {
	const mostResults, candidates = 1024, 8
	size := func(key string, t *Table) int { return t.size + 64*len(t.Columns) + len(key)/8 } // in cells
	if len(q.results) == mostResults {
		// The smallest of a few, taken at random, is cheap to run again.
		smallest, tried := "", 0
		for other, result := range q.results {
			if tried == 0 || result.size < q.results[smallest].size {
				smallest = other
			}
			if tried++; tried == candidates {
				break
			}
		}
		q.size -= size(smallest, q.results[smallest])
		delete(q.results, smallest)
	}
	if q.size += size(key, t); q.size > q.limits.ArrayCells {
		q.results, q.size = map[string]*Table{}, size(key, t)
	}
	q.results[key] = t
}

// internedIn copies the cells for another table of texts, such as a clone's.
func (t *Table) internedIn(strings *grid.Strings) *grid.Sheet {
	sheet, cells := grid.NewSheet(strings), make([]grid.Cell, 0, min(t.Rows, grid.ChunkRows))
	for col := range t.Columns {
		for top, run := range t.Cells.Column(col).Runs(0, t.Rows) {
			cells = append(cells[:0], run...)
			for i, c := range cells {
				if c.IsText() {
					cells[i] = strings.Intern(t.Cells.Strings.Text(c))
				}
			}
			sheet.Write(top, col, cells)
		}
	}
	return sheet
}
