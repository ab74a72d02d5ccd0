package audit_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
)

// A role says how a row of an everyday sheet is filled.
type role int

const (
	spacer role = iota
	heading
	years
	typedItem
	shareItem // of the first item
	grownItem // from the period before
	subtotal  // of the items under a heading
	total     // of the subtotals
	result    // the last one, less the items since
	running   // of the row above
	present   // value of the last result
	opening
	entry // of a ledger, with its balance
)

type sheetRow struct {
	role     role
	id, seed int
	rate     int // in its formula
}

// A session is everyday edits to a statement, a budget, a ledger or a timeline. Its user mends every formula that a shift upsets.
type session struct {
	clerk
	*rand.Rand
	rows    []sheetRow
	periods []int
	lastID  int
	// shifts has the kind and the length of each true insertion and deletion, and edits counts those and all the others.
	shifts []string
	edits  int
	sorted bool
	// near has the ids of rows, and the negated ones of periods, at which something has shifted. Two shifts there could be told as one.
	near map[int]bool
}

func (s *session) newRows(roles ...role) (rows []sheetRow) {
	for _, role := range roles {
		s.lastID++
		rows = append(rows, sheetRow{role, s.lastID, s.IntN(1e6), 1 + s.IntN(50)})
	}
	return rows
}

func (s *session) items(most int, kinds ...role) (roles []role) {
	for range 1 + s.IntN(most) {
		roles = append(roles, kinds[s.IntN(len(kinds))])
	}
	return roles
}

func newSession(t *testing.T, seed uint64) *session {
	t.Helper()
	s := &session{clerk: clerk{t, edit(t, newBook(t, nil), "add Out")}, Rand: rand.New(rand.NewPCG(seed, 16)), near: map[int]bool{}}
	roles, periods := []role{heading, years}, 3+s.IntN(7)
	switch seed % 4 {
	case 0:
		roles = append(roles, typedItem)
		for range 2 + s.IntN(3) {
			roles = append(append(roles, s.items(3, typedItem, shareItem, grownItem)...), result)
		}
		roles = append(roles, spacer, present)
	case 1:
		gap := make([]role, s.IntN(2))
		for range 3 + s.IntN(2) {
			roles = slices.Concat(roles, []role{heading, typedItem}, s.items(4, typedItem), []role{subtotal}, gap)
		}
		roles = append(roles, total)
	case 2:
		roles, periods = slices.Concat([]role{heading, opening}, slices.Repeat([]role{entry}, 10+s.IntN(30))), 4
	default:
		roles = slices.Concat(roles, []role{typedItem}, s.items(5, typedItem, shareItem, grownItem), []role{result, running, spacer, present})
	}
	s.rows = s.newRows(roles...)
	for id := range periods {
		s.periods = append(s.periods, 10*(id+1))
	}
	s.mend()
	s.edits = 0
	return s
}

// above returns the numbers of the rows before one that have some roles.
func (s *session) above(i int, roles ...role) (numbers []int) {
	for k, row := range s.rows[:i] {
		if slices.Contains(roles, row.role) {
			numbers = append(numbers, k+1)
		}
	}
	return numbers
}

// cell returns what belongs in a row, in a period or, for -1, as its label.
func (s *session) cell(i, p int) string {
	row, col := s.rows[i], string(rune('B'+p))
	lastOf := func(roles ...role) int { return slices.Max(append(s.above(i, roles...), 3)) }
	switch {
	case row.role == spacer, p >= 0 && row.role == heading, p > 0 && row.role == present:
		return ""
	case p < 0 && row.role == subtotal:
		return "Subtotal"
	case p < 0 && row.role == entry:
		return fmt.Sprint(45000 + row.id)
	case p < 0:
		return fmt.Sprint("Line", row.id)
	}
	number := fmt.Sprint(10 + rand.New(rand.NewPCG(uint64(row.seed), uint64(s.periods[p]))).IntN(900))
	switch row.role {
	case years:
		return fmt.Sprint(2000 + s.periods[p])
	case shareItem:
		return fmt.Sprintf("=%s3/1%d", col, row.rate)
	case grownItem:
		if p > 0 {
			return fmt.Sprintf("=%c%d*1.0%d1", 'A'+p, i+1, row.rate)
		}
	case subtotal:
		return fmt.Sprintf("=SUM(%s%d:%[1]s%[3]d)", col, lastOf(heading)+1, i)
	case total:
		return "=" + col + strings.ReplaceAll(strings.Trim(fmt.Sprint(s.above(i, subtotal)), "[]"), " ", "+"+col)
	case result:
		if lastOf(result)+1 == i {
			return fmt.Sprintf("=%s%d-%[1]s%[3]d", col, i-1, i)
		}
		return fmt.Sprintf("=%s%d-SUM(%[1]s%[3]d:%[1]s%[4]d)", col, lastOf(result), lastOf(result)+1, i)
	case running:
		return fmt.Sprintf("=N(%c%d)+%s%d", 'A'+p, i+1, col, i)
	case present:
		return fmt.Sprintf("=NPV(0.1,B%d:%c%[1]d)", lastOf(result), 'A'+len(s.periods))
	case opening:
		return [...]string{"", "", "", number}[p]
	case entry:
		amounts := [2]string{}
		amounts[row.seed%2] = number
		return [...]string{fmt.Sprint("Payee", row.seed%13), amounts[0], amounts[1], fmt.Sprintf("=E%d+C%d-D%[2]d", i, i+1)}[p]
	}
	return number
}

// mend types what the cells lack. Each run of old ones in a row counts as an edit.
func (s *session) mend() {
	retype := func(cell, text string) (isEdit bool) {
		was := s.typed(cell)
		if was != text {
			s.put(cell, text)
		}
		return was != text && was != ""
	}
	for i := range s.rows {
		for p, inRun := -1, false; p < len(s.periods); p++ {
			isEdit := retype(fmt.Sprintf("%c%d", 'B'+p, i+1), s.cell(i, p))
			if isEdit && !inRun {
				s.edits++
			}
			inRun = isEdit
		}
	}
	foot := "B"
	if s.rows[1].role == opening {
		foot = "E"
	}
	if s.rows[0].seed%2 == 0 && retype("Out!A1", fmt.Sprint("=Sheet1!", foot, len(s.rows))) {
		s.edits++
	}
}

// claim reports whether nothing has shifted at some rows or periods yet, and keeps later shifts away from them.
func (s *session) claim(ids ...int) bool {
	if slices.ContainsFunc(ids, func(id int) bool { return s.near[id] }) {
		return false
	}
	for _, id := range ids {
		s.near[id] = true
	}
	return true
}

// shiftRows deletes so many rows, or else inserts some.
func (s *session) shiftRows(at, deleted int, roles ...role) {
	var ids []int
	added := s.newRows(roles...)
	for _, row := range slices.Concat(s.rows[at-1:min(at+deleted+1, len(s.rows))], added) {
		ids = append(ids, row.id)
	}
	if verb, count := [...]string{"insert", "delete"}[min(deleted, 1)], deleted+len(added); s.claim(ids...) {
		s.do("%s %d:%d", verb, at+1, at+count)
		s.rows, s.shifts = slices.Replace(s.rows, at, at+deleted, added...), append(s.shifts, fmt.Sprint(verb, " rows ", count))
	}
}

func (s *session) shiftPeriod() {
	p := 1 + s.IntN(len(s.periods)-1)
	switch id := s.periods[p]; {
	case s.rows[1].role != years:
	case s.IntN(2) == 0 && s.claim(-s.periods[p-1], -id, 5-id):
		s.do("insert %c:%[1]c", 'B'+p)
		s.periods, s.shifts = slices.Insert(s.periods, p, id-5), append(s.shifts, "insert columns 1")
	case len(s.periods) > 3 && s.claim(-s.periods[p-1], -id, -s.periods[min(p+1, len(s.periods)-1)]):
		s.do("delete %c:%[1]c", 'B'+p)
		s.periods, s.shifts = slices.Delete(s.periods, p, p+1), append(s.shifts, "delete columns 1")
	}
}

// anyRow returns the index of one that has some role, more often the first or the last. It is 0 if there is none.
func (s *session) anyRow(roles ...role) int {
	numbers := slices.DeleteFunc(s.above(len(s.rows), roles...), func(n int) bool { return n <= 3 && s.rows[n-1].role != heading || n == 1 })
	if len(numbers) == 0 {
		return 0
	}
	return numbers[[...]int{0, len(numbers) - 1, s.IntN(len(numbers)), s.IntN(len(numbers))}[s.IntN(4)]] - 1
}

func (s *session) shiftSection() {
	if head := s.anyRow(heading); head > 0 {
		end := head + 1 + slices.IndexFunc(s.rows[head+1:], func(r sheetRow) bool { return r.role == heading || r.role == total })
		if s.IntN(2) == 0 && len(s.above(len(s.rows), subtotal)) > 2 {
			s.shiftRows(head, end-head)
			return
		}
		roles := slices.Concat([]role{heading, typedItem}, s.items(3, typedItem), []role{subtotal})
		if s.rows[end-1].role == spacer {
			roles = append(roles, spacer)
		}
		s.shiftRows([...]int{head, end}[s.IntN(2)], 0, roles...)
	} else if at := s.anyRow(result); at > 0 && s.rows[at+1].role != running {
		s.shiftRows(at+1, 0, append(s.items(2, typedItem, shareItem), result)...)
	}
}

func (s *session) shift() {
	at := s.anyRow(typedItem, shareItem, grownItem, entry)
	isItem := func(i int) bool {
		return i > 2 && i < len(s.rows) && slices.Contains([]role{typedItem, shareItem, grownItem, entry}, s.rows[i].role)
	}
	switch kind := s.IntN(4); {
	case kind == 0 && s.rows[at].role != entry:
		s.shiftSection()
	case kind == 1 && s.rows[at].role != entry:
		s.shiftPeriod()
	case at == len(s.rows)-1: // nothing would tell a shift there from typing
	case s.IntN(2) == 0:
		s.shiftRows(at+s.IntN(2), 0, s.items(2, s.rows[at].role)...)
	case isItem(at-1) || isItem(at+1):
		s.shiftRows(at, 1)
	}
}

// run makes one to four edits, and sometimes a sort.
func (s *session) run() {
	retyped := 0
	for range 1 + s.IntN(4) {
		if s.IntN(4) > 0 {
			s.shift()
		} else {
			retyped++
		}
	}
	for range retyped {
		if at := s.anyRow(shareItem, grownItem); at > 0 {
			s.rows[at].rate++
		}
	}
	s.mend()
	if last := s.anyRow(subtotal, entry); s.IntN(5) == 0 && last > 0 {
		first, edits := slices.Max(s.above(last, heading, opening)), s.edits
		if s.rows[last].role == entry {
			last = len(s.rows)
		}
		slices.SortStableFunc(s.rows[first:last], func(a, b sheetRow) int {
			return cmp.Compare(rand.New(rand.NewPCG(uint64(a.seed), 10)).IntN(900), rand.New(rand.NewPCG(uint64(b.seed), 10)).IntN(900))
		})
		s.mend()
		s.edits, s.sorted = edits+1, true
	}
	for range retyped {
		if at := s.anyRow(typedItem, entry); at > 0 {
			s.do("C%d 0.%d", at+1, 1+s.IntN(99))
			s.edits++
		}
	}
	s.edits += len(s.shifts)
}

func playSession(t *testing.T, seed uint64) (older *calc.Book, s *session) {
	t.Helper()
	s = newSession(t, seed)
	older = s.Clone()
	s.run()
	return older, s
}

func TestEverydaySessionsAreListedAsTheyWereMade(t *testing.T) {
	for seed := range uint64(64) {
		older, s := playSession(t, seed)
		if s.sorted { // new rows may as well have been typed at the end
			continue
		}
		changes, err := audit.Diff(t.Context(), older.Engine(), s.Engine(), audit.DiffOptions{})
		require.NoError(t, err)
		var listed, shifts []string
		for _, e := range changes.Edits {
			listed = append(listed, spell(e))
			switch lines := strings.TrimPrefix(e.Where, "Sheet1!"); {
			case e.Kind == "value" || e.Kind == "formula":
			case lines[0] >= 'A':
				shifts = append(shifts, fmt.Sprint(e.Kind, " columns ", 1+lines[len(lines)-1]-lines[0]))
			default:
				first, last := rowsOf(lines)
				shifts = append(shifts, fmt.Sprint(e.Kind, " rows ", 1+last-first))
			}
		}
		assert.ElementsMatch(t, s.shifts, shifts, "seed %d: %q", seed, listed)
		assert.LessOrEqual(t, len(listed), s.edits, "seed %d: %q", seed, listed)
	}
}

func TestAShortTimelineThatRollsOnIsRetyped(t *testing.T) {
	timeline := func(first int) (script string) {
		for p := range 6 {
			script += fmt.Sprintf("; %c1 %d; %[1]c2 %[3]d", 'B'+p, 2020+first+p, 10*(1+first+p))
		}
		return script
	}
	const rest = "A1 Year; A2 Sales; A3 Cost; B3:G3 =B2*$B$6; A4 Profit; B4:G4 =B2-B3; A5 NPV; B5 =NPV(0.1,B4:G4); A6 Margin; B6 0.6"
	edits := diffOf(t, rest+timeline(0), timeline(1), "").Edits
	require.Len(t, edits, 2)
	assert.Equal(t, []string{"Sheet1!B1:G1", "Sheet1!B2:G2"}, []string{edits[0].Where, edits[1].Where})
}

// A register is a list in the order of its first column. Its style is plain, with a total, or with a running balance.
type register struct {
	*rand.Rand
	records [][4]int
	style   int
}

func (g *register) record(key int) [4]int {
	return [4]int{key, g.IntN(1e6), g.IntN(3), 100 + g.IntN(900)}
}

func (g *register) book(t *testing.T, isRead bool) *calc.Book {
	t.Helper()
	c, last := clerk{t, edit(t, newBook(t, nil), "add Out; A1 ID; B1 Name; C1 Team; D1 Pay")}, len(g.records)+1
	for i, r := range g.records {
		c.do("A%d %d; B%[1]d Name%[3]d; C%[1]d Team%[4]d; D%[1]d %[5]d", i+2, r[0], r[1], r[2], r[3])
	}
	foot := "D:D"
	switch g.style {
	case 1:
		c.do("E2:E%d =D2*12; A%d Total; E%[2]d =SUM(E2:E%[1]d)", last, last+1)
		foot = fmt.Sprint("E", last+1)
	case 2:
		c.do("E2:E%d =N(E1)+D2", last)
		foot = fmt.Sprint("E", last)
	}
	if isRead {
		c.do("Out!A1 =SUM(Sheet1!%s)", foot)
	}
	return c.Book
}

// chores are the kinds of edit to a register. Each is done at a record, and must be listed as the kind of edit that it names.
var chores = []struct {
	name, listed string
	do           func(g *register, at int)
}{
	{"deletions", "delete", func(g *register, at int) { g.records = slices.Delete(g.records, at, at+1) }},
	{"insertions", "insert", func(g *register, at int) { g.records = slices.Insert(g.records, at, g.record(g.records[at][0]-5)) }},
	{"leavers and joiners", "delete", func(g *register, at int) {
		g.records = append(slices.Delete(g.records, at, at+1), g.record(g.records[len(g.records)-2][0]+20))
	}},
	{"renamed keys", "value", func(g *register, at int) { g.records[at][0] += 5000 }},
	{"duplicated rows", "insert", func(g *register, at int) { g.records = slices.Insert(g.records, at, g.records[at]) }},
}

// playChore does one several times, at records that are apart. The last few could as well have been retyped.
func playChore(t *testing.T, do func(*register, int), seed uint64) (older, newer *calc.Book, times int) {
	t.Helper()
	g := &register{Rand: rand.New(rand.NewPCG(seed, 17)), style: int(seed % 3)}
	for i := range 12 + g.IntN(30) {
		g.records = append(g.records, g.record(1000+10*i))
	}
	older = g.book(t, seed%2 == 0)
	for at, most := len(g.records)-4-g.IntN(7), 1+g.IntN(7); at > 0 && times < most; at -= 3 + g.IntN(4) {
		do(g, at)
		times++
	}
	return older, g.book(t, seed%2 == 0), times
}

func TestRecordsThatKeepTheirOrderWereNotSorted(t *testing.T) {
	for _, chore := range chores {
		for seed := range uint64(12) {
			older, newer, times := playChore(t, chore.do, seed)
			changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{})
			require.NoError(t, err)
			count := map[string]int{}
			for _, e := range changes.Edits {
				count[e.Kind]++
			}
			assert.Zero(t, count["sort"]+count["move"], "%s, seed %d", chore.name, seed)
			assert.Equal(t, times, count[chore.listed], "%s, seed %d: %v", chore.name, seed, count)
		}
	}
}

// playYearEnd copies each year of a statement over the one before, and types new figures.
func playYearEnd(t *testing.T, seed uint64) (older, newer *calc.Book) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 18))
	last, periods := 4+r.IntN(12), 2+r.IntN(3)
	statement := func(first int) *calc.Book {
		c := clerk{t, edit(t, newBook(t, nil), "add Out; A1 Item")}
		for p := range periods {
			figures := rand.New(rand.NewPCG(seed, uint64(first+p)))
			c.do("%c1 %d; %[1]c%[3]d =SUM(%[1]c2:%[1]c%[4]d)", 'B'+p, first+p, last+1, last)
			for row := 2; row <= last; row++ {
				c.do("A%d Line%[1]d; %[2]c%[1]d %[3]d", row, 'B'+p, 100+figures.IntN(900))
			}
			if seed%2 == 0 { // one figure never changes
				c.do("%c2 50", 'B'+p)
			}
		}
		c.do("Out!A1 =Sheet1!%c%d", 'A'+periods, last+1)
		return c.Book
	}
	return statement(2020), statement(2021)
}

func TestAYearRolledForwardBlamesNoFormula(t *testing.T) {
	for seed := range uint64(16) {
		older, newer := playYearEnd(t, seed)
		changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{})
		require.NoError(t, err)
		require.NotEmpty(t, changes.Edits)
		for _, e := range changes.Edits {
			assert.Equal(t, "value", e.Kind, "seed %d: %s", seed, spell(e))
		}
	}
}
