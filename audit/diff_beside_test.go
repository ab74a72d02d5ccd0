package audit_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/audit"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/grid"
)

// A desk is a clerk's sheet with a list in fields 0 to 2, and something beside it in fields 4 and 5.
// Its lines, counted from 0, are rows and its fields columns, or the reverse if it is turned.
type desk struct {
	clerk
	isTurned bool
}

const deskLines, deskFields = 20, 6

func (d desk) turn(line, field int) (row, col int) {
	if d.isTurned {
		return field, line
	}
	return line, field
}

func (d desk) cell(line, field int) string {
	row, col := d.turn(line, field)
	return grid.Pos{Row: row, Col: col}.String()
}

func (d desk) insert(line int) {
	if d.isTurned {
		d.do("insert %s:%[1]s", grid.ColumnName(line))
	} else {
		d.do("insert %d:%[1]d", line+1)
	}
}

// area returns an address with its lines as rows.
func (d desk) area(address string) (r grid.Rect) {
	n, err := formula.Parse(address)
	require.NoError(d, err)
	r.Top, r.Left = d.turn(n.Ref.From.Row, n.Ref.From.Col)
	r.Bottom, r.Right = d.turn(n.Ref.To.Row+1, n.Ref.To.Col+1)
	r.Bottom, r.Right = min(r.Bottom, deskLines), min(r.Right, deskFields)
	return r
}

// sort orders the lines of an area by the rank of their first cells.
func (d desk) sort(r grid.Rect, rank func(name string) int) {
	lines, cells := []int{}, map[[2]int]string{}
	for line := r.Top; line < r.Bottom; line++ {
		lines = append(lines, line)
		for field := r.Left; field < r.Right; field++ {
			cells[[2]int{line, field}] = d.typed(d.cell(line, field))
		}
	}
	slices.SortStableFunc(lines, func(i, j int) int { return rank(cells[[2]int{i, r.Left}]) - rank(cells[[2]int{j, r.Left}]) })
	for i, line := range lines {
		for field := r.Left; field < r.Right; field++ {
			text := cells[[2]int{line, field}]
			if rows, cols := d.turn(r.Top+i-line, 0); strings.HasPrefix(text, "=") {
				text = "=" + formula.Shift(text[1:], rows, cols)
			}
			d.put(d.cell(r.Top+i, field), text)
		}
	}
}

func (d desk) putItem(line int, name string, units int) {
	d.do("%s %s; %s %d; %s =%[3]s*2", d.cell(line, 0), name, d.cell(line, 1), units, d.cell(line, 2))
}

// all returns what was typed in each cell.
func (d desk) all() map[string]string {
	cells := map[string]string{}
	for n := range deskLines * deskFields {
		cell := d.cell(n/deskFields, n%deskFields)
		if text := d.typed(cell); text != "" {
			cells[cell] = text
		}
	}
	return cells
}

// replay is [clerk.replay] for insertions, sorts and edits of cells.
func (d desk) replay(edits []audit.Edit, newer desk) {
	ranks, sorts, filled := map[string]int{}, []grid.Rect{}, []grid.Rect{}
	for n := range deskLines * deskFields {
		ranks[newer.typed(d.cell(n/deskFields, n%deskFields))] = n / deskFields
	}
	for _, e := range edits {
		if e.Kind == "sort" {
			sorts = append(sorts, d.area(e.Where))
		}
	}
	for _, e := range edits {
		r := d.area(e.Where)
		if i := slices.IndexFunc(sorts, func(s grid.Rect) bool { return s.Top <= r.Top && r.Top < s.Bottom }); e.Kind == "insert" && i >= 0 {
			end := sorts[i].Bottom - 1
			d.insert(end)
			for cell, text := range d.all() {
				d.put(cell, strings.ReplaceAll(text, ":"+d.cell(end-1, 2), ":"+d.cell(end, 2)))
			}
			r.Left, r.Right, ranks[""] = sorts[i].Left, sorts[i].Right, r.Top
		} else if e.Kind == "insert" {
			for range r.Rows() {
				d.insert(r.Top)
			}
		} else if e.Kind == "value" && e.Old.String() == "" && r.Left == 0 { // a line that was typed in
			ranks[""] = r.Top
		}
		if e.Kind != "sort" {
			filled = append(filled, r)
		}
	}
	for _, r := range sorts {
		d.sort(r, func(name string) int { return ranks[name] })
	}
	for _, r := range filled {
		for n := range r.Size() {
			cell := d.cell(r.Top+n/r.Cols(), r.Left+n%r.Cols())
			d.put(cell, newer.typed(cell))
		}
	}
}

// newDesk has a list down to a last line, and beside it a panel or else some other items.
func newDesk(t *testing.T, r *rand.Rand, isTurned bool, last, others int) desk {
	t.Helper()
	d := desk{clerk{t, edit(t, newBook(t, nil), "A1 Item")}, isTurned}
	for line := 1; line <= last; line++ {
		d.putItem(line, fmt.Sprint("P", line), 100+r.IntN(1e4))
	}
	for line := 1; line <= others; line++ {
		d.do("%s Q%d; %s %d", d.cell(line, 4), line, d.cell(line, 5), r.IntN(1e4))
	}
	if at := d.cell; others == 0 {
		d.do("%s Total; %s =SUM(%s:%s)", at(last+1, 0), at(last+1, 2), at(1, 2), at(last, 2))
		d.do("%s Rate; %s 0.5; %s Tax; %s =%[2]s*SUM(%[5]s:%s)", at(1, 4), at(1, 5), at(3, 4), at(3, 5), at(1, 2), at(last, 2))
	}
	return d
}

// sortAtRandom may add an item of some rank first, and may sort the other items too.
func (d desk) sortAtRandom(r *rand.Rand, newRank, last, others int) (isOtherSorted bool) {
	ranks := map[string]int{"New": newRank}
	for line := range deskLines {
		ranks[fmt.Sprint("P", line)], ranks[fmt.Sprint("Q", line)] = r.IntN(1e9), r.IntN(1e9)
	}
	if line := last + 1; r.IntN(3) > 0 {
		if others == 0 { // beside another list it is typed at the end
			line = 5 + r.IntN(last-4)
			d.insert(line)
		}
		d.putItem(line, "New", 7)
		last++
	}
	rank := func(name string) int { return ranks[name] }
	d.sort(grid.Rect{Top: 1, Bottom: last + 1, Right: 3}, rank)
	if isOtherSorted = others > 0 && r.IntN(3) == 0; isOtherSorted {
		d.sort(grid.Rect{Top: 1, Bottom: others + 1, Left: 4, Right: 6}, rank)
	}
	return isOtherSorted
}

func TestASortLeavesWhatStandsBesideIt(t *testing.T) {
	const seeds = 60
	replayed := 0
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 11))
			last, others := 10+r.IntN(5), int(seed/2%2)*(8+r.IntN(10))
			older := newDesk(t, r, seed%2 == 1, last, others)
			newer, made := desk{clerk{t, older.Clone()}, older.isTurned}, []string(nil)
			isOtherSorted := newer.sortAtRandom(r, []int{-1, 5e8, 1e9}[seed%3], last, others)
			if r.IntN(2) == 0 {
				newer.put(newer.cell(1, 5), "0.25")
				made = append(made, "Sheet1!"+newer.cell(1, 5))
			}
			changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: newer.cell(3, 5)})
			require.NoError(t, err)
			checkParts(t, changes.Why)
			assert.False(t, slices.ContainsFunc(changes.Why.Parts, func(p audit.Part) bool { return p.Kind == "other" }))
			var listed, beside []string
			olds, news := older.all(), newer.all()
			for _, e := range changes.Edits {
				if listed = append(listed, spell(e)); e.Kind != "value" && e.Kind != "formula" {
					continue
				}
				checkIsIn(t, olds, e.Old.String(), spell(e))
				checkIsIn(t, news, e.New.String(), spell(e))
				if others == 0 || older.area(e.Where).Right > 3 {
					beside = append(beside, e.Where)
				}
			}
			if !isOtherSorted {
				assert.Equal(t, made, beside, listed)
			}
			if !slices.ContainsFunc(changes.Edits, func(e audit.Edit) bool { return e.Kind == "move" || e.Kind == "delete" }) {
				replayed++
				older.replay(changes.Edits, newer)
				assert.Equal(t, news, older.all(), listed)
			}
		})
	}
	assert.Greater(t, replayed, seeds*3/4)
}

// checkIsIn checks that each of the contents which an edit shows is that of some cell.
func checkIsIn(t *testing.T, cells map[string]string, shown, edit string) {
	t.Helper()
	for _, text := range strings.FieldsFunc(shown, func(r rune) bool { return r == '\t' || r == '\n' }) {
		assert.Contains(t, slices.Collect(maps.Values(cells)), text, edit)
	}
}

func TestSwappingTwoRowsOfAListLeavesAPanel(t *testing.T) {
	const start = "A1 Item; A2 a; B2 1; A3 b; B3 2; A4 c; B4 3; A5 d; B5 4; D2 Rate; E2 0.5; D3 Fee; E3 7"
	edits := diffOf(t, start, "A2 c; B2 3; A4 a; B4 1", "").Edits
	require.Len(t, edits, 1)
	assert.Equal(t, "sort A2:B4", spell(edits[0]))
}

func TestASortThatExplainsNoMoreThanNoneIsNotListed(t *testing.T) {
	// On the first sheet, only a sort will do. On the second the constants are in a new order, but the formulas have not gone with them.
	start, edits := "add Other", "A1 P1"
	for row := 1; row <= 12; row++ {
		start += fmt.Sprintf("; A%d P%[1]d; B%[1]d 1%[1]d; C%[1]d 2%[1]d; D%[1]d 3%[1]d", row)
		edits += fmt.Sprintf("; A%d P%d; B%[1]d 1%[2]d; C%[1]d 2%[2]d; D%[1]d 3%[2]d", row, 13-row)
	}
	for row := 1; row <= 6; row++ {
		start += fmt.Sprintf("; Other!A%d %[1]d; Other!B%[1]d =$Y$2%[1]d; Other!C%[1]d =$Z$2%[1]d", row)
		edits += fmt.Sprintf("; Other!A%d %d", row, 7-row)
	}
	edits += "; Other!B1 =$Y$9; Other!C2 =$Z$9" // so that neither column is as it was
	var sorts []string
	for _, e := range diffOf(t, start, edits, "").Edits {
		if e.Kind == "sort" {
			sorts = append(sorts, e.Where)
		}
	}
	assert.Equal(t, []string{"Sheet1!1:12"}, sorts)
}
