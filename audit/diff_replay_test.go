package audit_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/formula"
)

// A clerk edits a model as Excel would: a list in columns A to D of Sheet1, some rates, and the sums that read both.
type clerk struct {
	*testing.T
	*calc.Book
}

const mostRows, rateCount, sumCount = 30, 6, 7

func newClerk(t *testing.T, r *rand.Rand, last int) clerk {
	t.Helper()
	script := fmt.Sprintf("add Rates; add Sums; A1 Title; A2 Item; D3:D%d =B3*C3*Rates!$B$1; A%d Total; D%[2]d =SUM(D3:D%[1]d)", last, last+1)
	for row := 3; row <= last; row++ {
		script += fmt.Sprintf("; A%d P%d; B%[1]d %[3]d; C%[1]d %[4]d", row, r.IntN(1e9), r.IntN(1e4), r.IntN(1e4))
	}
	for row := 1; row <= rateCount; row++ {
		script += fmt.Sprintf("; Rates!A%d Rate%[1]d; Rates!B%[1]d 1.%[1]d", row)
	}
	script += fmt.Sprintf("; D%d =B%[1]d/2; Sums!A1 =SUM(Sheet1!D3:D7); Sums!A2 =SUM(Sheet1!D8:D%d); Sums!A3 =Sheet1!D%d*Rates!$B$2",
		3+r.IntN(last-2), last, 3+r.IntN(last-2))
	script += fmt.Sprintf("; Sums!A4 =Sheet1!D%d*Rates!$B$5; Sums!A5 =SUM(Sheet1!$B$3:$B$%d); Sums!A6 =Sheet1!D%[2]d", last+1, last)
	return clerk{t, edit(t, newBook(t, nil), script+"; Sums!A7 =SUM(Sheet1!D:D)*Rates!$B$3*Rates!$B$4+AGGREGATE(9,6,A1:A6)")}
}

func (c clerk) do(format string, args ...any) { edit(c.T, c.Book, fmt.Sprintf(format, args...)) }

// typed returns a cell's formula, or else its constant.
func (c clerk) typed(cell string) string {
	text, err := c.Formula(cell)
	require.NoError(c, err)
	if text != "" {
		return "=" + strings.TrimPrefix(text, "=")
	}
	v, err := c.Get(cell)
	require.NoError(c, err)
	return v.String()
}

func (c clerk) put(cell, typed string) {
	if typed == "" {
		require.NoError(c, c.Set(cell, nil))
	} else {
		require.NoError(c, c.Enter(cell, typed))
	}
}

// sort orders some rows by the rank of their names, and moves formulas as a copy does.
func (c clerk) sort(sheet string, first, last int, rank func(name string) int) {
	type line struct {
		row, rank int
		cells     [4]string
	}
	var lines []line
	for row := first; row <= last; row++ {
		l := line{row: row}
		for col := range l.cells {
			l.cells[col] = c.typed(fmt.Sprintf("%s!%c%d", sheet, 'A'+col, row))
		}
		l.rank = rank(l.cells[0])
		lines = append(lines, l)
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.rank - b.rank })
	for i, l := range lines {
		for col, text := range l.cells {
			if strings.HasPrefix(text, "=") {
				text = "=" + formula.Shift(text[1:], first+i-l.row, 0)
			}
			c.put(fmt.Sprintf("%s!%c%d", sheet, 'A'+col, first+i), text)
		}
	}
}

// moveRate cuts a row of the rates, and inserts it so that it ends up in another. The references to it follow.
func (c clerk) moveRate(from, to int) {
	if from < to {
		to++
	} else {
		from++
	}
	c.do("insert Rates!%d:%[1]d", to)
	for _, col := range "AB" {
		c.put(fmt.Sprintf("Rates!%c%d", col, to), c.typed(fmt.Sprintf("Rates!%c%d", col, from)))
	}
	for _, cell := range c.cells() {
		if text, was := c.typed(cell), fmt.Sprint("Rates!$B$", from); strings.Contains(text, was) {
			c.put(cell, strings.ReplaceAll(text, was, fmt.Sprint("Rates!$B$", to)))
		}
	}
	c.do("delete Rates!%d:%[1]d", from)
}

// cells returns all that may be filled.
func (c clerk) cells() (all []string) {
	for i, size := range [][2]int{{mostRows, 4}, {rateCount, 2}, {sumCount, 1}} {
		for n := range size[0] * size[1] {
			all = append(all, fmt.Sprintf("%s!%c%d", c.Sheets()[i], 'A'+n%size[1], 1+n/size[1]))
		}
	}
	return all
}

// editAtRandom makes each kind of edit, or not.
func (c clerk) editAtRandom(r *rand.Rand, first, last int) {
	anyRow := func() int { return first + r.IntN(last-first+1) }
	for _, step := range []func(){
		func() { c.do("insert 2:2; A2 Note"); first, last = first+1, last+1 },
		func() { c.do("delete %d:%[1]d", anyRow()); last-- },
		func() {
			c.do("insert %d:%[1]d; A%[1]d New; B%[1]d -1; C%[1]d -2; D%[1]d =B%[1]d*C%[1]d", anyRow())
			last++
		},
		func() { c.moveRate(1+r.IntN(2), 4+r.IntN(3)) },
		func() { c.sort("Sheet1", first, last, func(string) int { return r.IntN(1e9) }) },
		func() { c.do("B%d 0.5; Rates!B3 7", anyRow()) },
		func() { c.do("Sums!A3 =Sheet1!D%d*Rates!$B$2; Sums!A1 =SUM(Sheet1!D3:D%d)", anyRow(), 6+r.IntN(3)) },
		func() { c.do("Sums!A2 =SUM(Sheet1!D8:D%d); Sums!A6 =Sheet1!D%[1]d", last-r.IntN(2)) },
		func() { c.do("D%d:D%d =B%[1]d*C%[1]d*Rates!$B$1", first, last) }, // over the one that differs
		func() { c.do("rename Sheet1 List") },
	} {
		if r.IntN(3) > 0 {
			step()
		}
	}
}

var digits = regexp.MustCompile(`(\d+)(?::[A-Z]*(\d+))?$`)

// rowsOf returns the first and the last of an address.
func rowsOf(address string) (first, last int) {
	found := digits.FindStringSubmatch(address)
	first, _ = strconv.Atoi(found[1])
	last, _ = strconv.Atoi(found[2]) // zero for one cell
	return first, max(first, last)
}

// addRows inserts rows in the list. Those that lie in its sort go at the end of that, and a range that ends there takes them in.
func (c clerk) addRows(inserts []audit.Edit, top, bottom int) {
	var sorted []int
	for _, e := range inserts {
		for row, last := rowsOf(e.Where); row <= last; row++ {
			if top <= row && row <= bottom {
				sorted = append(sorted, row)
			} else {
				c.do("insert %d:%[1]d", row-len(sorted))
			}
		}
	}
	end := bottom - len(sorted)
	for i, row := range sorted {
		c.do("insert %d:%[1]d; A%[1]d Added%d", end+1+i, row)
	}
	toEnd := regexp.MustCompile(fmt.Sprintf(`([BD]\$?)%d\b`, end))
	for _, cell := range c.cells() {
		if row, _ := rowsOf(cell); end < bottom && (row > bottom || strings.HasPrefix(cell, "Sums")) {
			c.put(cell, toEnd.ReplaceAllString(c.typed(cell), fmt.Sprint("${1}", bottom)))
		}
	}
}

// replay makes the listed edits. It looks in the newer book only for the order of a sort, and for the contents of the cells that they name.
func (c clerk) replay(edits []audit.Edit, newer clerk) {
	of := func(kinds ...string) []audit.Edit {
		return slices.DeleteFunc(slices.Clone(edits), func(e audit.Edit) bool { return !slices.Contains(kinds, e.Kind) })
	}
	for _, e := range slices.Backward(of("delete")) {
		c.do("delete %s", e.Where)
	}
	for _, e := range of("sheet") {
		c.do("rename %s %s", e.Old, e.New)
	}
	ranks := map[string]int{}
	for row := 1; row <= mostRows; row++ {
		ranks[newer.typed(fmt.Sprint("A", row))], ranks[newer.typed(fmt.Sprint("Rates!A", row))], ranks[fmt.Sprint("Added", row)] = row, row, row
	}
	var typedIn []int // the rows to which blank ones go
	for _, e := range of("value") {
		first, last := rowsOf(e.Where)
		if name, _, _ := strings.Cut(e.Old.String(), "\t"); strings.Contains(e.Where, "!A") {
			for ranks[name] = first; name == "" && first <= last; first++ {
				typedIn = append(typedIn, first)
			}
		}
	}
	rank := func(name string) int {
		if name == "" && len(typedIn) > 0 {
			ranks[name], typedIn = typedIn[0], typedIn[1:]
		}
		return ranks[name]
	}
	var top, bottom int // of the list's sort
	for _, e := range of("sort") {
		if !strings.HasPrefix(e.Where, "Rates") {
			top, bottom = rowsOf(e.Where)
		}
	}
	c.addRows(of("insert"), top, bottom)
	for _, e := range of("move", "sort") {
		sheet, _, _ := strings.Cut(e.Where, "!")
		if first, last := rowsOf(e.Where); e.Kind == "sort" {
			c.sort(sheet, first, last, rank)
		} else {
			from, _ := rowsOf(e.Old.String())
			c.moveRate(from, first)
		}
	}
	for _, e := range of("insert", "value", "formula") {
		first, last := rowsOf(e.Where)
		sheet, address, _ := strings.Cut(e.Where, "!")
		for _, cell := range c.cells() {
			row, _ := rowsOf(cell)
			if col := cell[strings.Index(cell, "!")+1]; strings.HasPrefix(cell, sheet) && first <= row && row <= last &&
				(e.Kind == "insert" || address[0] <= col && col <= address[strings.Index(address, ":")+1]) {
				c.put(cell, newer.typed(cell))
			}
		}
	}
}

// checkReplay checks that the listed edits show what the two books hold, and make the newer of the older. It returns them.
func (c clerk) checkReplay(newer clerk) (listed []string) {
	changes, err := audit.Diff(c.Context(), c.Engine(), newer.Engine(), audit.DiffOptions{Why: "Sums!A7"})
	require.NoError(c, err)
	checkParts(c.T, changes.Why)
	for _, part := range changes.Why.Parts {
		assert.NotEqual(c, "other", part.Kind)
	}
	for _, e := range changes.Edits {
		if listed = append(listed, spell(e)); e.Kind == "formula" {
			first, _, _ := strings.Cut(e.Where, ":")
			if e.Old.String() != "" {
				assert.Equal(c, c.typed(cmp.Or(e.Was, first)), e.Old.String(), spell(e))
			}
			assert.Equal(c, newer.typed(first), e.New.String(), spell(e))
		}
	}
	c.replay(changes.Edits, newer)
	for _, cell := range newer.cells() {
		require.Equal(c, newer.typed(cell), c.typed(cell), "%s after %q", cell, listed)
	}
	return listed
}

func TestTheListedEditsMakeTheNewerOfTheOlder(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 10))
			last := 20 + r.IntN(6)
			older := newClerk(t, r, last)
			newer := clerk{t, older.Clone()}
			newer.editAtRandom(r, 3, last)
			older.checkReplay(newer)
		})
	}
}

func TestRowsTypedUnderAListAndSortedShiftNothing(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 12))
			first, last := 3, 16+r.IntN(6)
			older := newClerk(t, r, last)
			older.do("clear A%d:D%[1]d; Sums!A4 =SUM(Sheet1!$D$3:$D$500); Sums!A6 =COUNT(Sheet1!B3:B%d)", last+1, last)
			if r.IntN(2) == 0 {
				older.do("A28 Total; D28 =SUM(D3:D27)")
			}
			if seed%3 == 0 { // optional columns, which no row fills
				older.do("E1:J1 Note")
			}
			isInOrder := r.IntN(2) == 0
			if isInOrder { // so that nothing else moves
				older.sort("Sheet1", first, last, rankAsText)
			}
			newer := clerk{t, older.Clone()}
			if r.IntN(3) == 0 {
				newer.do("insert 2:2; A2 Note")
				first, last = first+1, last+1
			}
			for range seed % 4 {
				last++
				newer.do("A%d P%d; B%[1]d -%[1]d; C%[1]d 0.%[1]d; D%[1]d =B%[1]d*C%[1]d*Rates!$B$1", last, r.IntN(1e9))
			}
			if seed%4 == 0 || seed%4 == 2 && !isInOrder {
				newer.do("clear A%d:D%[1]d", first+r.IntN(10))
			}
			newer.sort("Sheet1", first, last, rankAsText)
			listed := older.checkReplay(newer)
			assert.NotRegexp(t, `Sums|SUM`, listed)
			if seed%4 != 2 { // one row cleared and another typed may as well be a deletion and an insertion
				assert.NotRegexp(t, `delete`, listed)
			}
		})
	}
}
