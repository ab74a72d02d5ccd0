package audit_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/internal/sheettest"
)

// An item is a row of a list. In its formula, # is the row.
type item struct {
	name, units, price int
	formula            string
}

func randomItems(r *rand.Rand, count, names int) []item {
	items := make([]item, count)
	for i := range items {
		name := r.IntN(names)
		items[i] = item{name, 1 + name%19, 1 + name%997, "=B#*C#"}
	}
	return items
}

// listOf has a total under the items and, if asked, a running balance beside them.
func listOf(t *testing.T, items []item, balance bool) *calc.Book {
	t.Helper()
	last := len(items) + 1
	script := []string{fmt.Sprintf("A1 Item; B1 Units; C1 Price; A%d Total; D%[1]d =SUM(D2:D%d); G1 =D2", last+1, last)}
	for i, it := range items {
		row := fmt.Sprintf("A# P%d; B# %d; C# %d; D# %s", it.name, it.units, it.price, it.formula)
		script = append(script, strings.ReplaceAll(row, "#", fmt.Sprint(i+2)))
	}
	if balance {
		script = append(script, fmt.Sprintf("E2 =D2; E3:E%d =D3+E2", last))
	}
	return edit(t, newBook(t, nil), strings.Join(script, "; "))
}

func TestSortingEditsNoFormula(t *testing.T) {
	for seed := range uint64(sheettest.Fewer(300)) {
		r := rand.New(rand.NewPCG(seed, 1))
		items := randomItems(r, 2+r.IntN(20), []int{6, 1e6}[r.IntN(2)])
		balance, ownFormulas := seed%3 == 1, seed%3 == 2
		if ownFormulas { // which go with their rows
			items[0].formula = "=B#*C#/2"
		}
		target := fmt.Sprintf("%c%d", "BDE"[r.IntN(3)], 2+r.IntN(len(items)+1))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			older := listOf(t, items, balance)
			slices.SortStableFunc(items, func(a, b item) int { return a.name - b.name })
			newer := listOf(t, items, balance)
			changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: target})
			require.NoError(t, err)
			for _, e := range changes.Edits {
				assert.NotEqual(t, "formula", e.Kind, spell(e))
			}
			oldTarget := target
			if ownFormulas && changes.Why.Was != "" {
				oldTarget = changes.Why.Was
			}
			was, err := older.Get(oldTarget)
			require.NoError(t, err)
			is, err := newer.Get(target)
			require.NoError(t, err)
			assert.Equal(t, was.String()+">"+is.String(), changes.Why.Old.String()+">"+changes.Why.New.String(), changes.Edits)
			checkParts(t, changes.Why)
		})
	}
}

func TestSortingWithOneEdit(t *testing.T) {
	for seed := range uint64(sheettest.Fewer(900)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 2))
			items := randomItems(r, 5+r.IntN(26), 1e6)
			older, last := listOf(t, items, false), len(items)+1
			slices.SortStableFunc(items, func(a, b item) int { return a.name - b.name })
			row, total := 2+r.IntN(len(items)-1), fmt.Sprint("D", last+1)
			tc := []struct{ kind, cell, was, is string }{
				{"value", fmt.Sprint("B", row), fmt.Sprint(items[row-2].units), "99"},
				{"formula", fmt.Sprint("D", row), fmt.Sprintf("=B%d*C%[1]d", row), fmt.Sprintf("=B%d*C%d", row, row+1)},
				{"formula", total, fmt.Sprintf("=SUM(D2:D%d)", last), fmt.Sprintf("=SUM(D2:D%d)", last-1)},
			}[seed%3]
			newer := edit(t, listOf(t, items, false), tc.cell+" "+tc.is)
			changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: total})
			require.NoError(t, err)
			checkParts(t, changes.Why)
			if e := changes.Edits; tc.cell == total && len(e) == 1 && e[0].Kind == "move" {
				return // to cut one row and insert it below the range does just that
			}
			var got []string
			for _, e := range changes.Edits {
				if e.Kind != "move" && e.Kind != "sort" {
					got = append(got, spell(e))
				}
			}
			if i := slices.IndexFunc(changes.Edits, func(e audit.Edit) bool { return e.Kind == "formula" && e.Was != "" }); i >= 0 {
				tc.was = clerk{t, older}.typed(changes.Edits[i].Was)
			}
			want := fmt.Sprintf("%s %s %s>%s", tc.kind, tc.cell, tc.was, tc.is)
			if tc.kind == "value" && len(items) < 12 { // a short list may be fewer edits when taken as retyped
				assert.NotContains(t, strings.Join(got, " "), "formula")
				return
			}
			require.Equal(t, []string{want}, got)
			for _, part := range changes.Why.Parts {
				assert.Equal(t, want, spell(part.Edit))
			}
		})
	}
}

func byName(items ...[]item) []item {
	return slices.SortedStableFunc(slices.Values(slices.Concat(items...)), func(a, b item) int { return a.name - b.name })
}

// explain returns the edits but for moves and sorts, and the part of each edit.
func explain(t *testing.T, older, newer *calc.Book, why string) (edits []string, parts map[string]string) {
	t.Helper()
	changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: why})
	require.NoError(t, err)
	checkParts(t, changes.Why)
	for _, e := range changes.Edits {
		if e.Kind != "move" && e.Kind != "sort" {
			edits = append(edits, spell(e))
		}
	}
	parts = map[string]string{}
	for _, p := range changes.Why.Parts {
		parts[p.Kind] = fmt.Sprint(reflect.Indirect(reflect.ValueOf(p.Change)))
	}
	return edits, parts
}

func TestSortingABalanceThatGainsOrLosesARow(t *testing.T) {
	for seed := range uint64(40) {
		items := randomItems(rand.New(rand.NewPCG(seed, 3)), 20, 1e6)
		added, parts := explain(t, listOf(t, items, true), listOf(t, byName(items, []item{{5e5, 3, 7, "=B#*C#"}}), true), "E22")
		assert.NotRegexp(t, "value|delete", added, seed)
		if len(added) == 1 {
			assert.Equal(t, map[string]string{"several": "21"}, parts, seed)
		}
		deleted, _ := explain(t, listOf(t, items, true), listOf(t, byName(items[:19]), true), "D21")
		assert.NotRegexp(t, "value|insert", deleted, seed)
	}
}

func TestALedgerThatLosesARowAndIsSorted(t *testing.T) {
	ledger := func(items []item) *calc.Book {
		last := len(items) + 2
		script := fmt.Sprintf("A1 Item; A2 Opening; C2 100; C3:C%d =C2+B3; A%d Closing; C%[2]d =C%[1]d", last, last+1)
		for i, it := range items {
			script += fmt.Sprintf("; A%d P%d; B%[1]d %[3]d", i+3, it.name, it.units*it.price)
		}
		return edit(t, newBook(t, nil), script)
	}
	for seed := range uint64(sheettest.Fewer(200)) {
		r := rand.New(rand.NewPCG(seed, 6))
		items, gone := randomItems(r, 12, 1e6), 1+r.IntN(10)
		_, parts := explain(t, ledger(items), ledger(byName(items[:gone], items[gone+1:])), "C14")
		assert.Equal(t, []string{fmt.Sprint(-items[gone].units * items[gone].price)}, slices.Collect(maps.Values(parts)), seed)
		assert.NotRegexp(t, "sort|move", parts, seed)
	}
}

func TestEditingAFormulaThatReadsSortedRows(t *testing.T) {
	for seed := range uint64(40) {
		items := randomItems(rand.New(rand.NewPCG(seed, 4)), 20, 1e6)
		sorted := byName(items)
		older := edit(t, listOf(t, items, false), "G23 =D2*2; G24 =SUM(D2:D6)")
		edits, parts := explain(t, older, edit(t, listOf(t, sorted, false), "G23 =D2*3; G24 =SUM(D2:D9)"), "G23")
		assert.Equal(t, []string{"formula G23 =D2*2>=D2*3", "formula G24 =SUM(D2:D6)>=SUM(D2:D9)"}, edits, seed)
		change := 3*sorted[0].units*sorted[0].price - 2*items[0].units*items[0].price
		kind := "several"
		if sorted[0] == items[0] { // the row that it reads has stayed
			kind = "formula"
		}
		assert.Equal(t, map[string]string{kind: fmt.Sprint(change)}, parts, seed)
	}
}

// isSort reports whether one sort of all the rows is listed.
func isSort(t *testing.T, older, newer *calc.Book, rows string) bool {
	t.Helper()
	changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{})
	require.NoError(t, err)
	return slices.ContainsFunc(changes.Edits, func(e audit.Edit) bool { return e.Kind == "sort" && e.Where == "Sheet1!"+rows })
}

func TestEditingARangeOverPartOfASortedList(t *testing.T) {
	tried := 0
	for seed := range uint64(sheettest.Fewer(200)) {
		items := randomItems(rand.New(rand.NewPCG(seed, 7)), 10, 1e6)
		older := edit(t, listOf(t, items, false), "G13 =SUM(D2:D6); G14 =SUM(D2:D6); G15 =SUM(D2:D8); E2:E11 =SUM(D$2:D2)")
		newer := edit(t, listOf(t, byName(items), false),
			"G13 =SUM(D2:D9); G14 =SUM(D2:D4); G15 =SUM(D3:D8); E2:E11 =SUM(D$2:D2); E6 =SUM(D$3:D6)")
		if isSort(t, older, newer, "2:11") {
			tried++
			edits, _ := explain(t, older, newer, "G13")
			assert.Regexp(t, `^formula E6 \S+ formula G13 \S+ formula G14 \S+ formula G15 \S+$`, strings.Join(edits, " "), seed)
		}
	}
	assert.Greater(t, tried, sheettest.Fewer(100))
}

func TestASortedLedgerThatGainsARowKeepsItsFormulas(t *testing.T) {
	for _, balance := range []string{"=SUM(B$3:B3)", "=C2+B3"} {
		ledger := func(items []item) *calc.Book {
			script := fmt.Sprintf("A1 Item; A2 Opening; C2 100; C3:C%d %s; E1 =SUM(C:C)", len(items)+2, balance)
			for i, it := range items {
				script += fmt.Sprintf("; A%d P%d; B%[1]d %[3]d", i+3, it.name, it.units*it.price)
			}
			return edit(t, newBook(t, nil), script)
		}
		tried := 0
		for seed := range uint64(sheettest.Fewer(200)) {
			items := randomItems(rand.New(rand.NewPCG(seed, 8)), 12, 1e6)
			added := item{int(seed%2) * 5e5, 3, 7, ""} // at the top, or near the middle
			older, newer := ledger(items), ledger(byName(items, []item{added}))
			if isSort(t, older, newer, "3:15") {
				tried++
				edits, parts := explain(t, older, newer, "E1")
				assert.NotRegexp(t, `formula \S+ =`, edits, "only the new row may have a new one")
				assert.NotContains(t, parts, "other", seed)
			}
		}
		assert.Greater(t, tried, sheettest.Fewer(100))
	}
}

func TestASortedListThatGainsARowKeepsItsFixedPlaces(t *testing.T) {
	list := func(items []item) *calc.Book {
		script := fmt.Sprintf("E2:E%d =B2/B$2; G1 =SUM(E:E); H1 =SUM(D2:D6); I1 =D2; G%d =SUM(D2:D6)/D%[2]d", len(items)+1, len(items)+2)
		return edit(t, listOf(t, items, false), script)
	}
	tried := 0
	for seed := range uint64(100) {
		items := randomItems(rand.New(rand.NewPCG(seed, 9)), 12, 1e6)
		sorted := byName(items, []item{{int(seed%2) * 2e5, 3, 7, "=B#*C#"}}) // at the top, or near it
		older, newer := list(items), list(sorted)
		if !isSort(t, older, newer, "2:14") {
			continue
		}
		tried++
		for _, target := range []string{"G1", "H1", "I1"} {
			edits, parts := explain(t, older, newer, target)
			assert.NotContains(t, strings.Join(edits, " "), "formula", seed)
			assert.NotContains(t, parts, "other", seed)
		}
		edits, _ := explain(t, older, edit(t, newer, "E8 =B7/B$2; H1 =SUM(D2:D4)"), "H1")
		assert.Regexp(t, "formula H1 ", edits, seed)
		assert.Regexp(t, "formula E8 |insert 8:8", edits, seed)
	}
	assert.Greater(t, tried, 50)
}

func TestAReferencePointedBackToItsOldAddressIsAnEdit(t *testing.T) {
	items := randomItems(rand.New(rand.NewPCG(1, 9)), 12, 1e6)
	for _, tc := range []struct{ rule, shift, reader, want string }{
		{"a new row above the list", "insert 1:1; B1 5", "Sums!A1 =Sheet1!B1", "formula"},
		{"through a name", "insert 1:1; B1 5", "define Top =Sheet1!$B$1", "name"},
		{"new title rows", "insert 1:2", "Sums!A1 =SUM(Sheet1!D2:D13)", "formula"},
		{"the top five under them", "insert 1:2", "Sums!A1 =SUM(Sheet1!D2:D6)", "formula"},
		{"a list that loses a row", "delete 6:6", "Sums!A1 =SUM(Sheet1!D2:D13)", "formula"},
	} {
		older := edit(t, listOf(t, items, false), "add Sums; "+tc.reader)
		newer := edit(t, listOf(t, byName(items), false), tc.shift+"; add Sums; "+tc.reader)
		edits, _ := explain(t, older, newer, "Sums!A1")
		assert.Contains(t, strings.Join(edits, " "), tc.want, tc.rule)
	}
}

func TestAHeadingIsNotSortedToSpareAFormula(t *testing.T) {
	const start = "A1 Rate; B1 0.5; A2 Item; B2 Cost; A3 a; B3 1; A4 b; B4 2; A5 c; B5 3; add Sums; Sums!A1 =Sheet1!B1"
	edits := diffOf(t, start, "insert 1:1; A1 Newer; B1 0.7; Sums!A1 =Sheet1!B1", "").Edits
	require.Len(t, edits, 2)
	assert.Equal(t, "insert 1:1, formula Sums!A1 =B1>=B1", spell(edits[0])+", "+spell(edits[1]))
}

func TestMendingAShortTotalOfASortedListIsAnEdit(t *testing.T) {
	items := randomItems(rand.New(rand.NewPCG(1, 9)), 12, 1e6)
	older := edit(t, listOf(t, items, false), "add Sums; Sums!A1 =SUM(Sheet1!D2:D12)")
	newer := edit(t, listOf(t, byName(slices.Delete(slices.Clone(items), 2, 5)), false), "add Sums; Sums!A1 =SUM(Sheet1!D2:D10)")
	edits, _ := explain(t, older, newer, "Sums!A1")
	assert.Contains(t, strings.Join(edits, " "), "formula")
}

func TestATangledFormulaIsMadeWithTheNewCellsThatItReads(t *testing.T) {
	build := func(script, uplift string) *calc.Book {
		book := newBook(t, nil)
		if uplift != "" {
			require.NoError(t, book.AddSheet("Price"))
			require.NoError(t, book.Set("Price!A1", 1.5))
		}
		return edit(t, book, script+uplift)
	}
	older := build("A1 Units; B1 10; A2 Price; B2 8; A3 Staff; B3 3; A5 Sales; B5 =B1*B2", "")
	for _, uplift := range []string{"B5 =B1*B3*Price!A1", "B5 =B1*B3; insert 5:5; A5 Index; B5 =Price!A1; B6 =B1*B3*B5"} {
		newer := build("A1 Price; B1 8; A2 Staff; B2 3; A3 Units; B3 10; A5 Sales; ", uplift)
		_, parts := explain(t, older, newer, fmt.Sprint("B", 5+strings.Count(uplift, "insert")))
		assert.Equal(t, map[string]string{"several": "40"}, parts, uplift)
	}
}

func TestOnlyEditsTangledWithAMoveShareItsPart(t *testing.T) {
	const (
		profit = "A1 Sales; B1 900; A2 Interest; B2 30; A3 Fees; B3 70; A4 Profit; B4 =B1-B2-B3; A5 Tax; B5 =B4/4; A7 Net; B7 =B4-B5"
		cut    = "A9 Interest; B9 30; B4 =B1-B3; delete 2:2"
		swap   = "A2 Wages; B2 200; A1 Power; B1 30; A3 Rent; B3 100"
	)
	for _, tc := range []struct{ rule, start, edits, target, want string }{
		{"a formula that read the row", profit, cut, "B6", "600>622.5 | +22.5 several move 8:8, formula B3"},
		{"but not a constant", profit, cut + "; B1 1000", "B6", "600>697.5 | +75 value B1 | +22.5 several move 8:8, formula B3"},
		{"nor a formula that reads other rows", costs, swap + "; B7 =B4*(2+B6)", "B7", "495>825 | +330 formula B7"},
		{"nor a total of them all", costs, swap + "; B4 =2*SUM(B1:B3)", "B4", "330>660 | +330 formula B4"},
		{
			"nor a new row that reads the row above", costs + "; B7 =SUM(B4:B6)", swap + "; insert 5:5; A5 VAT; B5 =B4/10",
			"B8", "330.5>363.5 | +33 insert 5:5",
		},
	} {
		t.Run(tc.rule, func(t *testing.T) { assert.Equal(t, tc.want, spellParts(diffOf(t, tc.start, tc.edits, tc.target).Why)) })
	}
	edited := diffOf(t, profit, cut, "").Edits[1]
	assert.Equal(t, "Sheet1!B4: formula B3 =B1-B2-B3>=B1-B2", edited.Was+": "+spell(edited))
}

func TestMovingAnItemBetweenSortedSectionsEditsOnlyTheSubtotals(t *testing.T) {
	sections := func(first, second []item) *calc.Book {
		n := len(first) + 2
		book := listOf(t, slices.Concat(first, []item{{-1, 0, 0, "0"}, {-2, 0, 0, "0"}}, second), false)
		return edit(t, book, fmt.Sprintf("clear B%d:D%d; D%[1]d =SUM(D2:D%[3]d); D24 =SUM(D%d:D23); clear G1", n, n+1, n-1, n+2))
	}
	for seed := range uint64(40) {
		items := randomItems(rand.New(rand.NewPCG(seed, 5)), 20, 1e6)
		edits, _ := explain(t, sections(items[:10], items[10:]), sections(byName(items[:4], items[5:10]), byName(items[10:], items[4:5])), "D24")
		assert.Regexp(t, `^formula D11 \S+( formula D24 \S+)?$`, strings.Join(edits, " "), seed)
	}
}

func TestAFormulaThatWasSortedAndEditedSaysWhereItWas(t *testing.T) {
	const list, sorted = "A1 a; A2 b; A3 c; A4 d; A5 e; A6 f; B1:B6 =A1&$D$1", "A1 f; A2 e; A3 d; A4 c; A5 b; A6 a; B2 =A1&$D$1"
	edited := diffOf(t, list+"; B5 =A5&$D$2", sorted+"; B5 =A5&$D$1", "").Edits[1]
	assert.Equal(t, "Sheet1!B5: formula B2 =A5&$D$2>=A1&$D$1", edited.Was+": "+spell(edited))
	edited = diffOf(t, list, sorted, "").Edits[1]
	assert.Equal(t, "Sheet1!B5: formula B2 =A5&$D$1>=A1&$D$1", edited.Was+": "+spell(edited), "though its copy was in that place")
}

func TestWhySaysWhereTheTargetWas(t *testing.T) {
	assert.Empty(t, diffOf(t, costs, "B1 110", "B7").Why.Was)
	assert.Equal(t, "Sheet1!B7", diffOf(t, costs, "insert 2:2", "B8").Why.Was)
	moved := diffOf(t, costs, "insert 1:1; A1 Total; B1 =B5*(1+B7); delete 8:8", "B1").Why
	assert.Equal(t, "Sheet1!B7 495>495", moved.Was+" "+spellParts(moved))
}

func TestAPastedBlockIsOneEdit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	items := randomItems(r, 300, 1e6)
	older, dearer := listOf(t, items, false), slices.Clone(items)
	for i := range dearer {
		dearer[i].price += min(1, (i+1)%7) // some stay
	}
	for want, pasted := range map[string][]item{"Sheet1!C2:C301": dearer, "Sheet1!A2:C301": randomItems(r, 300, 1e6)} {
		changes, err := audit.Diff(t.Context(), older.Engine(), listOf(t, pasted, false).Engine(), audit.DiffOptions{Why: "D302"})
		require.NoError(t, err)
		require.Len(t, changes.Edits, 1)
		require.Len(t, changes.Why.Parts, 1)
		assert.Equal(t, want, changes.Why.Parts[0].Where)
		checkParts(t, changes.Why)
	}
}
