package audit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
)

// rankAsText ranks the names of a clerk's items as Excel would, with the blanks last.
func rankAsText(name string) int {
	if name == "" {
		return math.MaxInt32
	}
	n, _ := strconv.Atoi((name + "000000000")[1:10])
	return n
}

// editList makes each kind of edit, or not, and sorts the list. It returns how many rows were really inserted, less those deleted.
func (c clerk) editList(r *rand.Rand, first, last int) (gained int) {
	anyRow := func() int { return first + 1 + r.IntN(last-first-1) }
	enter := func(row int) {
		if c.do("A%d P%d", row, r.IntN(1e9)); r.IntN(3) > 0 { // else it has one constant
			c.do("B%d -%d; C%[1]d 0.%[3]d; D%[1]d =B%[1]d*C%[1]d*Rates!$B$1", row, r.IntN(1e4), r.IntN(1e4))
		}
	}
	for _, step := range []func(){
		func() { c.do("insert 2:2; A2 Note"); first, last, gained = first+1, last+1, gained+1 },
		func() { c.do("delete %d:%[1]d", anyRow()); last, gained = last-1, gained-1 },
		func() { row := anyRow(); c.do("insert %d:%[1]d", row); enter(row); last, gained = last+1, gained+1 },
		func() { c.moveRate(1+r.IntN(2), 4+r.IntN(3)) },
		func() { last++; enter(last) },
		func() { last++; enter(last) },
		func() { c.do("B%d 0.5; Rates!B3 7", anyRow()) },
		func() { c.do("D%d:D%d =B%[1]d*C%[1]d*Rates!$B$1*2", first, last) },
		func() { c.do("clear A%d:D%[1]d", anyRow()) },
		func() { c.do("Sums!A3 %s+1", c.typed("Sums!A3")) },
	} {
		if r.IntN(3) == 0 {
			step()
		}
	}
	c.sort("Sheet1", first, last, rankAsText)
	return gained
}

func TestOnlyShiftsThatReferencesBearOutAreListed(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 13))
			first, last := 3, 12+r.IntN(10)
			older := newClerk(t, r, last)
			older.do("clear A%d:D%[1]d; clear Sums!A1:A6; Sums!A3 =Rates!$B$2; Sums!A4 =SUM(Sheet1!$D$3:$D$500)", last+1)
			if r.IntN(2) == 0 {
				older.do("A27 Total; D27 =SUM(D3:D26)")
			}
			if r.IntN(2) == 0 {
				older.do("B%d:D%[1]d tbc", first+r.IntN(8))
			}
			if r.IntN(2) == 0 {
				older.sort("Sheet1", first, last, rankAsText)
			}
			newer := clerk{t, older.Clone()}
			gained, listed := newer.editList(r, first, last), older.checkReplay(newer)
			assert.NotRegexp(t, `SUM`, listed)
			for _, edit := range listed {
				if kind, lines, _ := strings.Cut(edit, " "); kind == "insert" || kind == "delete" {
					top, bottom := rowsOf(lines)
					gained -= map[string]int{"insert": 1, "delete": -1}[kind] * (bottom + 1 - top)
				}
			}
			assert.Zero(t, gained, listed)
		})
	}
}

func TestARowTypedAndSortedAmongManyEdits(t *testing.T) {
	const count, summary = 400, "add Sums; Sums!A1 =SUM(Sheet1!D2:D900); clear A402:D403"
	items := byName(randomItems(rand.New(rand.NewPCG(1, 14)), count, 1e8))
	for i := range items {
		items[i].name += 1e8 // so that they are in order as text
	}
	older := edit(t, listOf(t, items, false), summary)
	for i := 0; i < count; i += 3 {
		items[i].price += 1000
	}
	newer := listOf(t, byName(items, []item{{15e7, 3, 7, "=B#*C#"}}), false)
	edit(t, newer, strings.Replace(summary, "A402", "A403", 1))
	edits, _ := explain(t, older, newer, "Sums!A1")
	assert.NotRegexp(t, `insert|delete|SUM`, edits)
}

func TestATypedRowIsNotLabelledWithAnotherItem(t *testing.T) {
	edits := diffOf(t, "A1 Name; B1 Qty; A2 Anvil; B2 1", "A3 Bucket; B3 2", "").Edits
	require.Len(t, edits, 1)
	assert.Empty(t, edits[0].Label)
}

func TestOneFormulaVouchesForTwoSheets(t *testing.T) {
	var start, edits []string
	for _, sheet := range []string{"Jan", "Feb"} {
		start = append(start, strings.ReplaceAll("add #; #!A1 a; #!B1 1; #!A2 c; #!B2 7; #!A3 d; #!B3 4", "#", sheet))
		edits = append(edits, strings.ReplaceAll("#!A2 b; #!B2 9; #!A3 c; #!B3 7; #!A4 d; #!B4 4", "#", sheet))
	}
	changes := diffOf(t, strings.Join(start, "; ")+"; A1 =SUM(Jan!B1:B99,Feb!B1:B99)", strings.Join(edits, "; "), "A1")
	assert.Equal(t, "24>42 | +9 value Jan!A2:B2 | +9 value Feb!A2:B2", spellParts(changes.Why))
}

func TestANameVouchesForARolledYear(t *testing.T) {
	const start = "A1 Item; B1 2023; C1 2024; A2 Cash; B2 100; C2 140; A3 Plant; B3 80; C3 110; A4 Stock; B4 60; C4 55; " +
		"A5 Total; B5:C5 =SUM(B2:B4); define Assets Sheet1!$C$5; add Out; Out!A1 =Assets"
	changes := diffOf(t, start, "B1 2024; B2 140; B3 110; B4 55; C1 2025; C2 160; C3 100; C4 70", "Out!A1")
	assert.Equal(t, "305>330 | +20 value C2 | +15 value C4 | -10 value C3", spellParts(changes.Why))
}

func TestANewEntryAtTheEdgeOfASortIsTangledWithIt(t *testing.T) {
	ledger := func(days ...int) *calc.Book {
		script := fmt.Sprintf("A1 Day; C1 1000; C2:C%d =C1+B2; add Out; Out!A1 =Sheet1!C%[1]d", len(days)+1)
		for i, day := range days { // day 87 is the entry of day 70, corrected
			entry := day
			if day == 87 {
				entry = 70
			}
			script += fmt.Sprintf("; A%d %d; B%[1]d %[3]d; D%[1]d P%[3]d", i+2, day, entry+1000)
		}
		return edit(t, newBook(t, nil), script)
	}
	for want, days := range map[string][]int{
		"1035": {10, 20, 30, 35, 40, 50, 60, 80, 87, 90, 100, 110, 120},
		"1105": {10, 20, 30, 40, 50, 60, 80, 87, 90, 100, 105, 110, 120},
	} {
		older := ledger(10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120)
		_, parts := explain(t, older, ledger(days...), "Out!A1")
		assert.Equal(t, map[string]string{"several": want}, parts)
	}
}

func TestAnEntryTypedUnderALedgerIsTangledWithItsSort(t *testing.T) {
	for _, tc := range []struct {
		rule, balance string
		spare         int
	}{
		{"the balance was filled down beforehand", `=IF(B2="","",C1+B2)`, 5},
		{"it is filled down to the entry", "=C1+B2", 0},
	} {
		ledger := func(days ...int) *calc.Book {
			script := fmt.Sprintf("A1 Day; C1 1000; C2:C%d %s", max(len(days), 8+tc.spare)+1, tc.balance)
			for i, day := range days {
				script += fmt.Sprintf("; A%d %d; B%[1]d %[3]d", i+2, day, day+1000)
			}
			return edit(t, newBook(t, nil), script+"; add Out; Out!A1 =LOOKUP(1E+99,Sheet1!C2:C99); Out!A2 =SUM(Sheet1!B2:B99)")
		}
		older, newer := ledger(10, 20, 30, 40, 50, 60, 70, 80), ledger(10, 20, 30, 35, 40, 50, 60, 70, 80)
		_, parts := explain(t, older, newer, "Out!A1")
		assert.Equal(t, map[string]string{"several": "1035"}, parts, tc.rule)
	}
}

func TestACorrectedKeyThatCancelsASortSharesItsPart(t *testing.T) {
	ledger := func(entries ...int) *calc.Book {
		script := "A1 Day; C1 1000; C2:C13 =C1+B2"
		for i, entry := range entries {
			day := entry
			if entry == 20 && i > 1 {
				day = 115
			}
			script += fmt.Sprintf("; A%d %d; B%[1]d %[3]d; D%[1]d P%[3]d", i+2, day, entry+1000)
		}
		return edit(t, newBook(t, nil), script+"; add Out; Out!A1 =INDEX(Sheet1!C2:C13,MAX((Sheet1!A2:A13<=35)*(ROW(Sheet1!A2:A13)-1)))")
	}
	older := ledger(10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120)
	_, parts := explain(t, older, ledger(10, 30, 40, 50, 60, 70, 80, 90, 100, 110, 20, 120), "Out!A1")
	assert.Equal(t, map[string]string{"several": "-1020"}, parts)
}
