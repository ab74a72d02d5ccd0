package rules_test

import (
	"fmt"
	"math/rand/v2"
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

// TestWhatIsExpectedIsWhatWasThere plants slips in any formula of some ordinary layouts, one at a time.
func TestWhatIsExpectedIsWhatWasThere(t *testing.T) {
	const books, slips = 5, 30
	for name, draw := range map[string]func(layout){"statement": layout.statement, "groups": layout.groups, "orders": layout.orders} {
		given := 0
		for i := range uint64(books) {
			book, err := calc.New(nil)
			require.NoError(t, err)
			rng := rand.New(rand.NewPCG(*seed, i))
			draw(layout{t, book, rng})
			engine := engineOf(book)
			require.Empty(t, faultsOf(t, engine), name)
			p := newPlanter(t, engine, rng)
			for range slips {
				fault, ok := retry(func() (planted, bool) { return pick(rng, p.slipAnywhere, p.pasteAnywhere, p.shortRange)() })
				require.True(t, ok)
				trial := engine.Clone()
				require.NoError(t, fault.edit(trial))
				repairs, wrong := p.judgeRepairs(fault, faultsOf(t, trial))
				assert.Empty(t, wrong, "%s %d: %s %s", name, i, fault.Rect, fault.what)
				given += repairs
			}
		}
		t.Logf("%s: %d repairs for %d slips", name, given, books*slips)
		assert.Greater(t, given, books*slips/2, name)
	}
}

// judgeRepairs counts the formulas that are expected in the cells of a planted fault, and lists those that were not there before.
func (p *planter) judgeRepairs(fault planted, faults []rules.Fault) (repairs int, wrong []string) {
	patternOf := func(f *model.Formula) pattern.Number {
		root, err := formula.Parse(f.Text)
		if err != nil {
			return pattern.Opaque
		}
		return pattern.Of(root, p.Book.Sheets[fault.Sheet].Name, f.Origin)
	}
	for _, f := range faults {
		if f.Formula == nil || f.Sheet != fault.Sheet || !f.Overlaps(fault.Rect) {
			continue
		}
		repairs++
		for pos := range p.Book.Sheets[f.Sheet].Cells.Filled(f.Intersect(fault.Rect)) {
			if was := p.LineAt(model.Place{Sheet: f.Sheet, Pos: pos}); was == nil || patternOf(was.Formula) != patternOf(f.Formula) {
				wrong = append(wrong, fmt.Sprintf("%s =%s", pos, f.Formula.TextAt(pos)))
				break
			}
		}
	}
	return repairs, wrong
}

// anywhere draws a formula's cell. One that has no copies is as likely as a whole line of them.
func (p *planter) anywhere() model.Place {
	area := pick(p.rng, p.Lines...).Area
	return moved(first(area), p.rng.IntN(area.Rows()), p.rng.IntN(area.Cols()))
}

func (p *planter) slipAnywhere() (planted, bool) { return p.slipAt(p.anywhere(), "anywhere") }

// pasteAnywhere puts numbers in one formula's cell or in a small block of them: their results, or others.
func (p *planter) pasteAnywhere() (planted, bool) {
	at, more := p.anywhere(), pick(p.rng, 0, 17.0)
	area := model.Area{Sheet: at.Sheet, Rect: grid.Sized(at.Pos, pick(p.rng, 1, 1, 1, 2), pick(p.rng, 1, 1, 1, 2))}
	var numbers []grid.Cell
	for i := range area.Size() {
		cell := moved(at, i/area.Cols(), i%area.Cols())
		if p.LineAt(cell) == nil {
			return planted{}, false
		}
		numbers = append(numbers, grid.Number(p.cell(cell, 0, 0).Float()+more))
	}
	return planted{rules.Hardcoded, area, fmt.Sprint("results plus ", more), func(e core.Engine) error { return e.Write(area, numbers) }}, true
}

// A layout types a healthy model of a random size.
type layout struct {
	t    *testing.T
	book *calc.Book
	rng  *rand.Rand
}

// put types entries such as "B2:B9 =A2*2", with a bar between them. A ? is a random number in each cell.
func (l layout) put(format string, args ...any) {
	for entry := range strings.SplitSeq(fmt.Sprintf(format, args...), "|") {
		target, text, _ := strings.Cut(entry, " ")
		if text == "?" {
			text = fmt.Sprint(100 + l.rng.IntN(900))
		}
		require.NoError(l.t, l.book.Enter(target, text), entry)
	}
}

// statement has periods across, with a total after each three, or after all. Its profits are copies of each other, two rows apart.
func (l layout) statement() {
	l.put("A1 Tax rate|B1 0.25|A2 Cost share|B2 0.4|A3 Overhead share|B3 0.3")
	l.put("A6 Revenue|A7 Cost|A8 Gross profit|A9 Overheads|A10 Profit|A11 Tax|A12 Net profit")
	parts, periods, heading := 1, 3+l.rng.IntN(10), "Total"
	if l.rng.IntN(2) == 0 {
		parts, periods, heading = 2+l.rng.IntN(3), 3, "Quarter"
	}
	for part := range parts {
		from := 'B' + part*(periods+1)
		for col := from; col < from+periods; col++ {
			l.put("%[1]c5 Month|%[1]c6 ?|%[1]c7 =%[1]c6*$B$2|%[1]c8 =%[1]c6-%[1]c7|%[1]c9 =%[1]c6*$B$3", col)
			l.put("%[1]c10 =%[1]c8-%[1]c9|%[1]c11 =%[1]c10*$B$1|%[1]c12 =%[1]c10-%[1]c11", col)
		}
		l.put("%[1]c5 %[2]s|%[1]c6:%[1]c12 =SUM(%[3]c6:%[4]c6)", from+periods, heading, from, from+periods-1)
	}
}

// groups is a list with a subtotal under each part, which may not say that it is one.
func (l layout) groups() {
	l.put("A1 Item|B1 Quantity|C1 Price|D1 Amount|E1 VAT")
	heading, sum, hasTax := pick(l.rng, "Subtotal", "Section"), pick(l.rng, "SUM(", "SUBTOTAL(9,"), l.rng.IntN(2) == 0
	row, subtotals := 2, []string{}
	for range 2 + l.rng.IntN(3) {
		top := row
		for range 3 + l.rng.IntN(5) {
			if l.put("A%[1]d Part|B%[1]d ?|C%[1]d ?|D%[1]d =B%[1]d*C%[1]d", row); hasTax {
				l.put("E%[1]d =D%[1]d*0.2", row)
			}
			row++
		}
		if l.put("A%[1]d %[2]s|D%[1]d =%[3]sD%[4]d:D%[5]d)", row, heading, sum, top, row-1); hasTax {
			l.put("E%d =%sE%d:E%d)", row, sum, top, row-1)
		}
		subtotals = append(subtotals, fmt.Sprint("D", row))
		row++
	}
	l.put("A%[1]d Total|D%[1]d =%[2]s", row, strings.Join(subtotals, "+"))
}

// orders has several columns of copies, and totals under some.
func (l layout) orders() {
	l.put("A1 Item|B1 Quantity|C1 Price|D1 Net|E1 VAT|F1 Fee|G1 Gross|I1 VAT rate|J1 0.2")
	last := 4 + l.rng.IntN(25)
	for row := 2; row <= last; row++ {
		l.put("A%[1]d Part|B%[1]d ?|C%[1]d ?", row)
	}
	l.put("D2:D%[1]d =B2*C2|E2:E%[1]d =D2*$J$1|F2:F%[1]d =$J$1*10|G2:G%[1]d =D2+E2+F2", last)
	l.put("A%[1]d Total|%[2]c%[1]d:G%[1]d =SUM(%[2]c2:%[2]c%[3]d)", last+1, pick(l.rng, 'D', 'F', 'G'), last)
}
