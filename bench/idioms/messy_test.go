package idioms

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds the property test tries")

// fewCopies is as many as the plain interpreter calculates quickly over thousands of rows.
const fewCopies = 5

// window finds the calls to which docs/numbers.md allows a tolerance.
var window = regexp.MustCompile(`\b(SUM|AVERAGE|VAR|STDEV|SUBTOTAL)[.\w]*\((\d+,)?([$A-Z]+[$\d]+:[$A-Z]+[$\d]+,?)+\)`)

// conditional finds SUMIFS and its kin.
var conditional = regexp.MustCompile(`[A-Z]IFS?\(`)

// isIndexed reports whether a spelling rests on indexes that the plain interpreter has too, so that many copies are cheap.
func (s spelling) isIndexed() bool {
	return s.kind == "plain" && conditional.MatchString(s.text) && !strings.Contains(s.text, "SUMPRODUCT")
}

// TestMessyData holds each spelling to the plain interpreter, as edits make its data ever messier.
func TestMessyData(t *testing.T) {
	c := readCatalogue(t)
	for seed := range *seeds {
		// Fast paths begin at some number of formulas or of rows, and long sums change their order past 4,096 cells.
		manyCopies := newTemplate(c, size{200 + int(seed%4)*50, 56, 100, 1}, seed)
		manyRows := newTemplate(c, size{4200, 6, 4200, 1}, seed)
		manyOfBoth := newTemplate(c, size{4200, 400, 400, 1}, seed)
		for _, s := range sheettest.Sample(slices.Concat(c.idioms...)) {
			t.Run(fmt.Sprint(s, "/seed", seed), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(s.String())))))
				if wholeColumn.MatchString(s.text) {
					checkMessy(t, rng, manyCopies, s, 2)
					return
				}
				checkMessy(t, rng, manyCopies, s, everyCopy)
				switch {
				case testing.Short():
				case s.isIndexed():
					checkMessy(t, rng, manyOfBoth, s, 400)
				case s.kind != "spill" || !strings.HasPrefix(s.first, "Data!"): // such a spill cannot be cut to a few rows
					checkMessy(t, rng, manyRows, s, fewCopies)
				}
			})
		}
	}
}

// checkMessy compares one engine, after each round of edits, with a new plain one that has had the same edits.
func checkMessy(t *testing.T, rng *rand.Rand, data template, s spelling, copies int) {
	t.Helper()
	tolerance := 0.0
	if window.MatchString(s.text) {
		tolerance = 1e-11
	}
	samples := 0 // of copies to calculate alone, in each round
	if copies > fewCopies && s.kind != "spill" {
		if samples = 1; s.isIndexed() {
			samples = 6
		}
	}
	m := &mess{rng: rng, data: data, copies: copies, computed: map[int]bool{}}
	fast := data.open(t, s, copies, core.Options{Threads: pick(rng, 1, 2, 4)})
	rounds := []func(){m.untidy, m.retype, m.spoil, m.repair}
	if wholeColumn.MatchString(s.text) {
		rounds = []func(){m.untidy, pick(rng, m.retype, m.spoil)}
	}
	for i, round := range rounds {
		done := len(m.edits)
		round()
		plain := data.open(t, s, copies, core.Options{ScalarOnly: true, Threads: 1})
		apply(t, plain, m.edits)
		apply(t, fast, m.edits[done:])
		about := fmt.Sprintf("=%s on %d rows, in round %d", s.text, data.size[dataSheet], i+1)
		want := calculate(t, plain, s)
		requireSame(t, want, calculate(t, fast, s), tolerance, about)
		for range samples {
			requireSame(t, m.recalculateOne(t, s, want), want, 0, about+", beside one copy calculated alone")
		}
	}
}

// recalculateOne returns results with one of them calculated again, by an engine that has no other copy.
// Even the plain interpreter indexes a range that many formulas search, but for one formula it scans.
func (m *mess) recalculateOne(t *testing.T, s spelling, results []result) []result {
	t.Helper()
	book, sheet := m.data.book.Clone(), sheettest.Area(t, m.data.book, s.first).Sheet
	for _, r := range results {
		book.Sheets[sheet].Cells.Set(r.at.Row, r.at.Col, r.Cell(book.Strings))
	}
	engine := sheettest.Engine(book, core.Options{ScalarOnly: true, Threads: 1})
	one := model.Place{Sheet: sheet, Pos: pick(m.rng, results...).at}
	apply(t, engine, append(slices.Clone(m.edits), edit{one.Area(), m.data.formula(t, s)}))
	return calculate(t, engine, s)
}

// An edit fills an area with a constant or a [*model.Formula].
type edit struct {
	area     model.Area
	contents any
}

func apply(t *testing.T, engine core.Engine, edits []edit) {
	t.Helper()
	for _, e := range edits {
		if f, ok := e.contents.(*model.Formula); ok {
			require.NoError(t, engine.PlaceCopies(e.area, f))
		} else {
			require.NoError(t, engine.Fill(e.area, cell(engine.Book(), e.contents)))
		}
	}
}

// A mess draws edits of the data and of the keys. One error or word in a column is the result of most
// formulas that read it, and hides any other fault, so those come in a round of their own.
type mess struct {
	rng      *rand.Rand
	data     template
	copies   int
	edits    []edit
	spoiled  []model.Place
	computed map[int]bool // the fields of the data that are formulas
}

// untidy leaves some columns tidy, and gives the rest values that arithmetic still accepts.
func (m *mess) untidy() {
	m.eachField(func(sheet, field int) {
		records := m.data.size[sheet]
		if sheet == dataSheet && m.rng.IntN(4) == 0 {
			m.computeColumn(field)
		}
		if m.rng.IntN(6) == 0 { // a short column
			short := place(sheet, field, records-1).Area()
			short.Rect = short.Union(place(sheet, field, records-1-m.rng.IntN(4)).Rect())
			m.edits = append(m.edits, edit{short, grid.Blank})
		}
		for range pick(m.rng, 0, 2, min(records/6, 40)) {
			m.set(m.somewhere(sheet, field), m.variant(sheet, field))
		}
	})
}

// retype changes few cells, so that a recalculation has old results and indexes to keep.
func (m *mess) retype() {
	m.eachField(func(sheet, field int) {
		if m.rng.IntN(2) == 0 {
			m.set(m.somewhere(sheet, field), pick(m.rng, m.variant(sheet, field), m.original(m.somewhere(sheet, field))))
		}
	})
}

// spoil puts errors and words in some columns.
func (m *mess) spoil() {
	m.eachField(func(sheet, field int) {
		for range pick(m.rng, 0, 1, 2) {
			at := m.somewhere(sheet, field)
			m.set(at, pick[any](m.rng, "", " ", "n/a", "TRUE", grid.Error(grid.CodeNA), grid.Error(grid.CodeDiv0)))
			m.spoiled = append(m.spoiled, at)
		}
	})
}

// repair undoes most of what spoil did.
func (m *mess) repair() {
	for _, at := range m.spoiled {
		if m.rng.IntN(8) > 0 {
			m.set(at, m.original(at))
		}
	}
}

// variant returns an odd value for a field, most often one that resembles another of its cells.
func (m *mess) variant(sheet, field int) any {
	like := m.original(m.somewhere(sheet, field))
	if m.rng.IntN(3) == 0 {
		return pick[any](m.rng, grid.Blank, grid.Blank, grid.Bool(true), grid.Bool(false), 0, 1, "1", "01")
	}
	if x, ok := like.(float64); ok {
		return pick[any](m.rng, x, -x, x+0.5, math.Nextafter(x, 0), x*(1+4e-16), x*(1+2e-14), fmt.Sprint(x))
	}
	s := like.(string)
	return pick(m.rng, s, strings.ToUpper(s), strings.ToLower(s), s+" ", s[:len(s)-1]+"?", s[:1]+"*", "*", "~"+s, "<>"+s, "="+s, "")
}

// computeColumn makes a column of the data a block of formulas, which read the same cells of Source.
func (m *mess) computeColumn(field int) {
	top := place(dataSheet, field, 0).Pos
	area := model.Area{Sheet: dataSheet, Rect: grid.Sized(top, m.data.size[dataSheet], 1)}
	m.edits = append(m.edits, edit{area, &model.Formula{Text: "Source!" + top.String(), Origin: top, Entered: true}})
	m.computed[field] = true
}

func (m *mess) eachField(do func(sheet, field int)) {
	for sheet, names := range headings {
		for field := range names {
			do(sheet, field)
		}
	}
}

// somewhere returns a cell of a field, often in a record that has a copy of the formula.
func (m *mess) somewhere(sheet, field int) model.Place {
	records := m.data.size[sheet]
	return place(sheet, field, records-1-m.rng.IntN(pick(m.rng, records, records, min(records, 4*m.copies))))
}

// original returns the number or text that the tidy data has in a cell.
func (m *mess) original(at model.Place) any {
	book := m.data.book
	c := book.Sheets[at.Sheet].Cells.At(at.Row, at.Col)
	if c.IsText() {
		return book.Strings.Text(c)
	}
	return c.Float()
}

// set edits a cell, or the one that its formula reads.
func (m *mess) set(at model.Place, contents any) {
	if at.Sheet == dataSheet && m.computed[at.Col] {
		at.Sheet = sourceSheet
	}
	m.edits = append(m.edits, edit{at.Area(), contents})
}
