// Package sheettest evaluates formulas on small sheets, for tests.
//
// Start with [Run], which checks a table of rules on the scalar interpreter, and
// then holds every other executor to the interpreter's results.
package sheettest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/interp"
	"github.com/calc/calc/workbook"
)

// Cells maps a cell or range, such as "A1" or "Other!B1:B9", to its contents:
// an int, float64, bool or string, or a []any that runs down a column. A string
// may be a typed formula ("=A1:A3"), a stored plain formula ("@=A1:A3"), a legacy
// array formula ("{=A1:A3}") or an error ("#N/A"). The first sheet is Sheet1.
type Cells map[string]any

// A Case is a rule, a formula that shows it, and its result as a formula would spell it.
type Case = struct{ Rule, Formula, Want string }

// Now is the time in every test: Friday 15 March 2024, at noon.
func Now() time.Time { return time.Date(2024, 3, 15, 12, 0, 0, 0, time.UTC) }

// New returns an engine on a workbook of cells. Each setup may first change the book.
func New(tb testing.TB, cells Cells, options core.Options, setup ...func(*model.Book)) core.Engine {
	tb.Helper()
	book := model.NewBook()
	book.AddSheet("Sheet1")
	for _, target := range slices.Sorted(maps.Keys(cells)) {
		if sheet, _, ok := strings.Cut(target, "!"); ok && book.SheetIndex(sheet) < 0 {
			book.AddSheet(sheet)
		}
	}
	for _, change := range setup {
		change(book)
	}
	options.Now = Now
	engine := Engine(book, options)
	Set(tb, engine, cells)
	return engine
}

// Engine returns an engine that takes over a book.
func Engine(book *model.Book, options core.Options) core.Engine {
	contents := (*workbook.Workbook)(model.Hide(model.Shared{Book: book}))
	public, _ := interp.New(contents, &interp.Options{Locale: book.Locale.Region().Tag}) // it has no engine yet
	engine := (*core.Handle)(public).Reveal().Engine
	engine.Configure(options)
	return engine
}

// Set edits a workbook.
func Set(tb testing.TB, engine core.Engine, cells Cells) {
	tb.Helper()
	for _, target := range slices.Sorted(maps.Keys(cells)) {
		require.NoError(tb, set(engine, Area(tb, engine.Book(), target), cells[target]))
	}
}

// Area returns the area that a reference spells.
func Area(tb testing.TB, book *model.Book, target string) model.Area {
	tb.Helper()
	node, err := formula.Parse(target)
	require.NoError(tb, err)
	ref := node.Ref
	rect := grid.Rect{Top: ref.From.Row, Left: ref.From.Col, Bottom: ref.To.Row + 1, Right: ref.To.Col + 1}
	return model.Area{Sheet: max(0, book.SheetIndex(ref.Sheet)), Rect: rect}
}

func set(engine core.Engine, area model.Area, contents any) error {
	switch x := contents.(type) {
	case nil:
		return engine.Fill(area, grid.Blank)
	case int:
		return engine.Fill(area, grid.Number(float64(x)))
	case float64:
		return engine.Fill(area, grid.Number(x))
	case bool:
		return engine.Fill(area, grid.Bool(x))
	case string:
		return setString(engine, area, x)
	case []any:
		for i, item := range x {
			if err := set(engine, model.Place{Sheet: area.Sheet, Pos: grid.Pos{Row: area.Top + i, Col: area.Left}}.Area(), item); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("a cell cannot hold a %T", contents)
}

func setString(engine core.Engine, area model.Area, s string) error {
	switch code, isError := grid.ParseCode(s); {
	case isError:
		return engine.Fill(area, grid.Error(code))
	case strings.HasPrefix(s, "="):
		return engine.SetFormula(context.Background(), area, s)
	case strings.HasPrefix(s, "@="):
		return engine.Place(area, &model.Formula{Text: s[2:], Origin: area.First()})
	case strings.HasPrefix(s, "{="):
		return engine.Place(area, &model.Formula{Text: s[2 : len(s)-1], Origin: area.First(), Kind: model.Array})
	}
	return engine.Fill(area, engine.Book().Strings.Intern(s))
}

// caller is J2 of the first sheet.
var caller = model.Place{Pos: grid.Pos{Row: 1, Col: 9}}

// Value evaluates a typed formula as if it were in J2 of the first sheet.
func Value(tb testing.TB, engine core.Engine, text string) value.Value {
	tb.Helper()
	result, _, err := engine.Eval(tb.Context(), text, caller)
	require.NoError(tb, err, text)
	if result.IsBlank() {
		return value.Value{}
	}
	return result
}

// Eval returns the result of a formula over cells, as a formula would spell it.
func Eval(tb testing.TB, cells Cells, text string) string {
	tb.Helper()
	return Value(tb, New(tb, cells, core.Options{}), text).String()
}

// Run checks each case over the same cells, by [Agrees], and then a [Sample] of them by [CompareExecutors].
func Run(t *testing.T, cells Cells, cases []Case, setup ...func(*model.Book)) Coverage {
	t.Helper()
	engine, formulas := New(t, cells, core.Options{}, setup...), make([]string, len(cases))
	Check(t, engine, cases)
	for i, c := range cases {
		formulas[i] = c.Formula
	}
	return CompareExecutors(t, engine, Sample(formulas))
}

// Sample returns all the cases, or under -short every seventh. The race detector
// runs with -short, is ten times as slow, and learns little from more of a kind.
func Sample[T any](cases []T) (sample []T) {
	if !testing.Short() {
		return cases
	}
	for run := range slices.Chunk(cases, 7) { // a prime, so as not to keep step with nested loops
		sample = append(sample, run[len(run)/2])
	}
	return sample
}

// Fewer returns how many random cases to try: n, or under -short a quarter of them.
func Fewer(n int) int {
	if testing.Short() {
		return (n + 3) / 4
	}
	return n
}

// Check checks each case on an existing workbook, by [Agrees] alone.
func Check(t *testing.T, engine core.Engine, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Rule, func(t *testing.T) {
			got := Value(t, engine, c.Formula)
			assert.True(t, Agrees(got, c.Want), "%s = %s, want %s", c.Formula, got, c.Want)
		})
	}
}
