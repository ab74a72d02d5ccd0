package audit_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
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
			count := kindsOfEdit(t, older, newer)
			assert.Zero(t, count["sort"]+count["move"], "%s, seed %d", chore.name, seed)
			assert.Equal(t, times, count[chore.listed], "%s, seed %d: %v", chore.name, seed, count)
		}
	}
}

// playNewKeys corrects a few dates of a ledger with so many columns of constants, and sorts it again.
func playNewKeys(t *testing.T, seed uint64, width int, hasBalance bool) (older, newer *calc.Book, times int) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 19))
	var entries [][2]int
	for i, amount := range r.Perm(900)[:15+r.IntN(15)] {
		entries = append(entries, [2]int{45000 + 4*i, 100 + amount})
	}
	ledger := func() *calc.Book {
		c, last := clerk{t, edit(t, newBook(t, nil), "add Out; A1 Date; B1 Amount")}, len(entries)+1
		for i, e := range entries {
			c.do("A%d %d; B%[1]d %[3]d", i+2, e[0], e[1])
			for col := 2; col < width; col++ {
				c.do("%c%d Note%d", 'A'+col, i+2, e[1]%(5*col))
			}
		}
		if hasBalance {
			c.do("%c2 =B2; %[1]c3:%[1]c%[2]d =%[1]c2+B3; Out!A1 =Sheet1!%[1]c%[2]d", 'A'+width, last)
		}
		return c.Book
	}
	older, times = ledger(), 1+2*int(seed%2)
	for k, i := range r.Perm(len(entries))[:times] {
		entries[i][0] = 45001 + k + 4*((i+5+r.IntN(5))%len(entries))
	}
	slices.SortFunc(entries, func(a, b [2]int) int { return a[0] - b[0] })
	return older, ledger(), times
}

func TestReferencesBearOutARecordThatKeptOnlyHalf(t *testing.T) {
	for seed := range uint64(4) {
		older, newer, _ := playNewKeys(t, 2*seed, 4, true)
		c := clerk{t, newer}
		for row := 2; c.typed(fmt.Sprint("A", row)) != ""; row++ {
			if date, _ := strconv.Atoi(c.typed(fmt.Sprint("A", row))); date%4 != 0 {
				c.do("D%d Corrected", row)
			}
		}
		assert.Equal(t, map[string]int{"sort": 1, "value": 2}, kindsOfEdit(t, older, newer), "seed %d", seed)
	}
}

func kindsOfEdit(t *testing.T, older, newer *calc.Book) map[string]int {
	t.Helper()
	changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{})
	require.NoError(t, err)
	count := map[string]int{}
	for _, e := range changes.Edits {
		count[e.Kind]++
	}
	return count
}

func TestAKeyCorrectedAndSortedAgainBlamesNoFormula(t *testing.T) {
	for seed := range uint64(24) {
		older, newer, times := playNewKeys(t, seed, 2+int(seed%3), seed%4 < 2)
		count := kindsOfEdit(t, older, newer)
		assert.Zero(t, count["formula"]+count["insert"]+count["delete"], "seed %d: %v", seed, count)
		assert.Equal(t, times, count["value"], "seed %d: %v", seed, count)
	}
}

// afterYearEnd are the further edits to a statement, each with the kind that it is listed as, if not as values.
var afterYearEnd = []struct{ name, listed string }{
	{"nothing", ""}, {"note", ""}, {"new item", "insert"}, {"lost item", "delete"}, {"new line before", "insert"}, {"rounding", "formula"},
}

// playYearEnd copies each year of a statement over the one before, types new figures, and makes one more edit.
func playYearEnd(t *testing.T, seed uint64, isDown bool, further string) (older, newer *calc.Book) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 18))
	items, periods := 4+r.IntN(12), 2+r.IntN(3)
	cell := func(item, period int) string {
		if isDown {
			item, period = period, item
		}
		return fmt.Sprintf("%c%d", 'A'+period, item+1)
	}
	line := func(isItem bool, i int) string {
		if isItem == isDown {
			return fmt.Sprintf("%c:%[1]c", 'A'+i)
		}
		return fmt.Sprintf("%d:%[1]d", i+1)
	}
	statement := func(first int) clerk {
		c := clerk{t, edit(t, newBook(t, nil), "add Out; A1 Item")}
		for p := 1; p <= periods; p++ {
			figures := rand.New(rand.NewPCG(seed, uint64(first+p)))
			c.do("%s %d; %s =SUM(%s:%s)", cell(0, p), first+p, cell(items+1, p), cell(1, p), cell(items, p))
			for i := 1; i <= items; i++ {
				c.do("%s Line%d; %s %d", cell(i, 0), i, cell(i, p), 100+figures.IntN(900))
			}
			if seed%2 == 0 { // one figure never changes
				c.do("%s 50", cell(1, p))
			}
		}
		c.do("Out!A1 =Sheet1!%s", cell(items+1, periods))
		return c
	}
	c := statement(2021)
	switch further {
	case "note":
		c.do("%s Note; %s ok", cell(0, periods+1), cell(2, periods+1))
	case "new item":
		c.do("insert %s; %s Extra; %s 12", line(true, 3), cell(3, 0), cell(3, periods))
	case "lost item":
		c.do("delete %s", line(true, 3))
	case "new line before":
		c.do("insert %s; %s Note", line(false, 1), cell(0, 1))
	case "rounding":
		c.do("%s =ROUND(%s,2)", cell(items+1, periods), c.typed(cell(items+1, periods))[1:])
	}
	return statement(2020).Book, c.Book
}

func TestAYearRolledForwardBlamesNoFormula(t *testing.T) {
	for _, further := range afterYearEnd {
		for seed := range uint64(8) {
			older, newer := playYearEnd(t, seed, seed >= 4, further.name)
			count, want := kindsOfEdit(t, older, newer), map[string]int{further.listed: 1}
			assert.Positive(t, count["value"])
			delete(count, "value")
			if delete(want, ""); further.name == "note" { // its line may as well have been inserted
				delete(count, "insert")
			}
			assert.Equal(t, want, count, "%s, seed %d", further.name, seed)
		}
	}
}
