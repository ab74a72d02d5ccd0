package rules_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/audit/internal/rules"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

var slipsEach = flag.Int("slips", 16, "how many of a layout's slips to try; 10000 is all")

// TestARepairRestoresTheValues plants slips in ordinary layouts: in one cell, in several copies, and two at once.
// Any repair must leave the values of the healthy sheet as they are, unless it follows a majority that nothing shows to be wrong.
func TestARepairRestoresTheValues(t *testing.T) {
	text, err := os.ReadFile("testdata/layouts.txt")
	require.NoError(t, err)
	tried, found, repairs := 0, 0, 0
	for i, paragraph := range strings.Split(string(text), "\n\n")[1:] {
		name, entries, _ := strings.Cut(paragraph, "\n")
		rng := rand.New(rand.NewPCG(*seed, uint64(i)))
		healthy := typeLayout(t, rng, entries)
		p, before := newPlanter(t, healthy, rng), faultsOf(t, healthy)
		for _, f := range before {
			assert.Nil(t, f.Formula, "%s: %s %s", name, f.Rect, f.Message)
		}
		single := sample(rng, p.everySlip(), *slipsEach)
		for _, slip := range slices.Concat(single, pairs(single), sample(rng, p.spreadSlips(), *slipsEach/2)) {
			trial := healthy.Clone()
			require.NoError(t, slip.edit(trial))
			after := faultsOf(t, trial)
			if tried++; len(after) > len(before) {
				found++
			}
			for _, f := range after {
				if f.Formula == nil {
					continue
				}
				repairs++
				if !keepsValues(t, healthy, f) && !p.isOutvoted(newPlanter(t, trial, rng), slip, f, after) {
					t.Errorf("%s: %s %s: %s is told to be =%s", name, slip.Rect, slip.what, f.Rect, f.Formula.TextAt(f.First()))
				}
			}
		}
	}
	t.Logf("%d slips, %d found, %d repairs", tried, found, repairs)
	assert.Greater(t, repairs, tried/5)
}

func sample(rng *rand.Rand, slips []planted, n int) []planted {
	rng.Shuffle(len(slips), func(i, j int) { slips[i], slips[j] = slips[j], slips[i] })
	return slips[:min(len(slips), n)]
}

// pairs joins slips two by two, if they are in different cells.
func pairs(slips []planted) (joined []planted) {
	for two := range slices.Chunk(slips, 2) {
		if a, b := two[0], two[len(two)-1]; !a.Overlaps(b.Rect) {
			both := func(e core.Engine) error { return errors.Join(a.edit(e), b.edit(e)) }
			joined = append(joined, planted{a.code, a.Area, fmt.Sprint(a.what, " and ", b.Rect, " ", b.what), both})
		}
	}
	return joined
}

// spreadSlips puts one slip in all the copies of a line but one, and in those before or after that one.
func (p *planter) spreadSlips() (slips []planted) {
	for _, line := range p.Lines {
		for _, slip := range p.appendFormulas(nil, line.Area, p.miswritings(first(line.Area))) {
			k := p.rng.IntN(line.Size())
			right := grid.Pos{Row: line.Top + k/line.Cols(), Col: line.Left + k%line.Cols()}.Rect()
			last := grid.Pos{Row: line.Bottom - 1, Col: line.Right - 1}.Rect()
			for _, spared := range []grid.Rect{right, right.Union(line.First().Rect()), right.Union(last)} {
				edit := func(e core.Engine) error {
					return errors.Join(slip.edit(e), e.PlaceCopies(model.Area{Rect: spared}, line.Formula))
				}
				if spared != line.Rect {
					slips = append(slips, planted{slip.code, line.Area, fmt.Sprint(slip.what, " but for ", spared), edit})
				}
			}
		}
	}
	return slips
}

// isOutvoted reports a repair that copies a slip which most of a line has, if no copy is reported and no item would be dropped.
func (p *planter) isOutvoted(trial *planter, slip planted, f rules.Fault, all []rules.Fault) bool {
	wrong := 0
	for pos := range p.Book.Sheets[0].Cells.Filled(slip.Rect) {
		at := model.Place{Pos: pos}
		if text := f.Formula.TextAt(pos); text != p.textAt(at) && trial.LineAt(at) != nil && text == trial.textAt(at) {
			if wrong++; slices.ContainsFunc(all, func(g rules.Fault) bool { return g.Code != rules.UnusedInput && g.Contains(pos) }) {
				return false
			}
		}
	}
	is, would := terms(p.textAt(first(f.Area)), formula.Reference), terms(f.Formula.TextAt(f.First()), formula.Reference)
	if len(is) > 0 && len(would) > 0 {
		if has, left := pattern.Rect(is[0].Ref), pattern.Rect(would[0].Ref); has != left && has.Covers(left) && left.Size() > 1 {
			return false
		}
	}
	return 2*wrong > slip.Size()
}

func keepsValues(t *testing.T, healthy core.Engine, f rules.Fault) bool {
	t.Helper()
	repaired := healthy.Clone()
	require.NoError(t, f.Repair(repaired))
	require.NoError(t, repaired.Refresh(t.Context()))
	for pos, was := range healthy.Book().Sheets[0].Cells.Filled(grid.Whole()) {
		if is := repaired.Book().Sheets[0].Cells.At(pos.Row, pos.Col); is != was && !model.SameNumber(is.Float(), was.Float()) {
			return false
		}
	}
	return true
}

// typeLayout makes a workbook of the entries that testdata/layouts.txt describes.
func typeLayout(t *testing.T, rng *rand.Rand, entries string) core.Engine {
	t.Helper()
	book, err := calc.New(nil)
	require.NoError(t, err)
	for entry := range strings.FieldsFuncSeq(entries, func(r rune) bool { return r == '|' || r == '\n' }) {
		target, text, _ := strings.Cut(strings.TrimSpace(entry), " ")
		ref := terms(target, formula.Reference)[0].Ref
		for row := ref.From.Row; row <= ref.To.Row; row++ {
			for col := ref.From.Col; col <= ref.To.Col; col++ {
				for i, line := range strings.Split(text, "~") {
					for j, cell := range strings.Split(line, ";") {
						if cell == "?" {
							cell = fmt.Sprint(100 + rng.IntN(900))
						} else if cell[0] == '=' {
							cell = "=" + formula.Shift(cell[1:], row-ref.From.Row, col-ref.From.Col)
						}
						require.NoError(t, book.Enter(grid.Pos{Row: row + i, Col: col + j}.String(), cell), entry)
					}
				}
			}
		}
	}
	return engineOf(book)
}

// everySlip lists each kind of slip in each formula, and ranges that are off in a whole line of copies.
func (p *planter) everySlip() (slips []planted) {
	for _, line := range p.Lines {
		for pos := range p.Book.Sheets[0].Cells.Filled(line.Rect) {
			at := model.Place{Pos: pos}
			for _, typed := range []grid.Cell{p.cell(at, 0, 0), grid.Number(777)} {
				fill := func(e core.Engine) error { return e.Fill(at.Area(), typed) }
				slips = append(slips, planted{rules.Hardcoded, at.Area(), fmt.Sprint(typed.Float()), fill})
			}
			if paste, ok := p.pasteAt(at); ok {
				slips = append(slips, paste)
			}
			slips = p.appendFormulas(slips, at.Area(), p.miswritings(at))
		}
		if line.Size() > 1 {
			slips = p.appendFormulas(slips, line.Area, resized(p.textAt(first(line.Area))))
		}
	}
	return slips
}

func (p *planter) appendFormulas(slips []planted, area model.Area, texts []string) []planted {
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		if text != p.textAt(first(area)) && !strings.Contains(text, "#REF!") {
			place := func(e core.Engine) error {
				return e.PlaceCopies(area, &model.Formula{Text: text, Origin: area.First(), Entered: true})
			}
			slips = append(slips, planted{rules.InconsistentFormula, area, "=" + text, place})
		}
	}
	return slips
}

// miswritings returns a cell's formula with various slips, and copies of the other formulas in its row and column.
func (p *planter) miswritings(at model.Place) []string {
	text := p.textAt(at)
	texts := resized(text)
	for _, slip := range []func(string) string{p.misdirect, p.misdirect, p.reanchor, p.swapOperator, p.swapFunction, p.addConstant} {
		texts = append(texts, slip(text), slip(text))
	}
	for _, line := range p.Lines {
		if line.Top <= at.Row && at.Row < line.Bottom || line.Left <= at.Col && at.Col < line.Right {
			texts = append(texts, line.Formula.TextAt(at.Pos))
		}
	}
	return texts
}

// resized returns a formula with its first range a cell longer or shorter at either end, or both.
func resized(text string) (texts []string) {
	refs := terms(text, formula.Reference)
	i := slices.IndexFunc(refs, func(n *formula.Node) bool { return n.Ref.From != n.Ref.To })
	if i < 0 {
		return nil
	}
	for head := -1; head <= 1; head++ {
		for foot := -1; foot <= 1; foot++ {
			r := *refs[i].Ref
			if r.From.Col == r.To.Col {
				r.From.Row, r.To.Row = max(0, r.From.Row+head), max(0, r.To.Row+foot)
			} else {
				r.From.Col, r.To.Col = max(0, r.From.Col+head), max(0, r.To.Col+foot)
			}
			texts = append(texts, splice(text, refs[i].Pos, refs[i].End, r.String()))
		}
	}
	return texts
}
