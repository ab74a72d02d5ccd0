package audit_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// edit does what a script says. A line is "TARGET typed", or a verb and its words.
func edit(t *testing.T, book *calc.Book, script string) *calc.Book {
	t.Helper()
	for line := range strings.SplitSeq(script, "; ") {
		verb, rest, _ := strings.Cut(line, " ")
		first, second, _ := strings.Cut(rest, " ")
		do, found := map[string]func() error{
			"":         func() error { return nil },
			"insert":   func() error { return book.Insert(rest) },
			"delete":   func() error { return book.Delete(rest) },
			"clear":    func() error { return book.Set(rest, nil) },
			"add":      func() error { return book.AddSheet(rest) },
			"drop":     func() error { return book.DeleteSheet(rest) },
			"front":    func() error { return book.MoveSheet(rest, 0) },
			"rename":   func() error { return book.RenameSheet(first, second) },
			"define":   func() error { return book.Define(first, second) },
			"undefine": func() error { return book.Undefine(rest) },
		}[verb]
		if !found {
			do = func() error { return book.Enter(verb, rest) }
		}
		require.NoError(t, do(), line)
	}
	return book
}

func diffOf(t *testing.T, start, edits, why string) *audit.Changes {
	t.Helper()
	older := edit(t, newBook(t, nil), start)
	_, err := older.Recalc(t.Context())
	require.NoError(t, err)
	newer := edit(t, older.Clone(), edits)
	changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: why})
	require.NoError(t, err)
	return changes
}

func spell(e audit.Edit) string {
	text := e.Kind + " " + e.Where
	if e.Kind != "insert" && e.Kind != "delete" && e.Kind != "sort" && e.Kind != "several" {
		text += " " + e.Old.String() + ">" + e.New.String()
	}
	return strings.NewReplacer("Sheet1!", "", "\t", ",", "\n", ";").Replace(text)
}

const (
	costs = "A1 Rent; B1 100; A2 Wages; B2 200; A3 Power; B3 30; A4 Sum; B4 =SUM(B1:B3); A6 Tax; B6 0.5; A7 Total; B7 =B4*(1+B6)"
	chain = "A1 Year; B1 Stock; A2 1; B2 5; A3:A5000 =A2+1; B3:B5000 =B2+$D$1; D1 2; D2 =B5000"
	alike = "A1:A5000 7; B1:B5000 =A1*2; add Out; Out!A1 =SUM(Sheet1!B1:B2000); Out!A2 =SUM(Sheet1!B2001:B5000)"
)

func TestDiffFindsTheEdits(t *testing.T) {
	for _, tc := range []struct{ rule, start, edits, want string }{
		{"nothing", costs, "", ""},
		{
			"an inserted row has its contents, and what follows it is no edit", costs,
			"insert 3:3; A3 Water; B3 9; B7 0.25; B8 =B5*(2+B7)", "insert 3:3 | value B7 0.5>0.25 | formula B8 =B4*(1+B6)>=B5*(2+B7)",
		},
		{"a row and a column at once", costs, "insert B:B; B1:B4 EUR; delete 2:2; C1 101", "delete 2:2 | insert B:B | value C1 100>101"},
		{"an edited row beside an inserted one", costs, "insert 2:2; A2 Water; B2 9; B3 201", "insert 2:2 | value B3 200>201"},
		{"a lost reference only followed", costs, "delete 6:6", "delete 6:6"},
		{"a mended one is an edit", costs, "delete 6:6; B6 =B4*2", "delete 6:6 | formula B6 =B4*(1+B6)>=B4*2"},
		{"a reference that stayed behind is an edit", costs, "insert 5:5; B8 =B4*(1+B6)", "insert 5:5 | formula B8 =B4*(1+B6)>=B4*(1+B6)"},
		{"a dollar is an edit, and spelling is none", costs, "B4 = sum( Sheet1!B1:B3 ); B7 =$B4*(1+B6)", "formula B7 =B4*(1+B6)>=$B4*(1+B6)"},
		{"a cleared row is not deleted", costs, "clear A2:B2", "value A2:B2 Wages,200>"},
		{"nor is the last", "A1 a; A2 b; B1 1; B2 2; C1 =SUM(B1:B2)", "clear A2:B2", "value A2:B2 b,2>"},
		{"unless a range has shrunk", "A1 1; A2 2; C1 =SUM(A1:A2)", "delete 2:2", "delete 2:2"},
		{"rows at the end were typed", "A1 a; B1 1", "A2 b; B2 2; A3 c; B3 3", "value A2:B3 >b,2;c,3"},
		{"unless a range has grown", "A1 a; B1 1; C1 =SUM(B1:B99)", "insert 2:2; A2 b; B2 2", "insert 2:2"},
		{"references place a blank row among blanks", "A1 =SUM(B2:B4); A2 =SUM(B6:B8); A9 end", "insert 7:7; A2 =SUM(B6:B9)", "insert 7:7"},
		{"so do names", "A9 end; define Gap Sheet1!$A$4:$A$5", "insert 5:5", "insert 5:5"},
		{"constants that look shifted by chance", "A1 5; A2 7; C9 =A1; C10 =A2*2", "A1 7; A2 9", "value A1 5>7 | value A2 7>9"},
		{"copies down", chain, "B3:B5000 =B2*$D$1", "formula B3:B5000 =B2+$D$1>=B2*$D$1"},
		{"copies across, and a constant's", "A1:F1 1; A2:F3 =A1+1", "B1:F1 2; A2:F3 =A1+2", "value B1:F1 1>2 | formula A2:F3 =A1+1>=A1+2"},
		{"values pasted over copies", "A1:A3 =ROW()", "A1 1; A2 2; A3 3", "formula A1:A3 =ROW()>1;2;3"},
		{"an inserted row does not part copies", "A1:A9 1; B1:B9 =A1", "B1:B9 =A1*2; insert 5:5", "insert 5:5 | formula B1:B10 =A1>=A1*2"},
		{"a blank row among thousands alike", chain, "insert 3000:3001", "insert 3000:3001"},
		{"a deleted one breaks the chain", chain, "delete 3000:3000", "delete 3000:3000"},
		{"ranges place one among constants", alike, "delete 2001:2001; insert 100:100", "delete 2001:2001 | insert 100:100"},
		{"too many to search", "A1:A50000 7", "insert 20001:30000", "insert 20001:30000"},
		{
			"a moved row takes its references along", costs,
			"insert 1:1; A1 Tax; B1 0.5; B8 =B5*(1+B1); delete 7:7", "move 1:1 6:6>1:1",
		},
		{
			"a moved column", "A1 a; B1 b; C1 c; D1 d; A2 1; B2 2; C2 3; D2 =A2+B2",
			"E1 a; E2 1; D2 =E2+B2; delete A:A", "move D:D A:A>D:D",
		},
		{
			"a sort leaves references alone", "A1 a; A2 b; A3 c; A4 d; A5 e; A6 f; B1:B6 =A1&$A$8; A8 =COUNTA(A1:A6)",
			"A1 f; A2 e; A3 d; A4 c; A5 b; A6 a", "sort 1:6",
		},
		{
			"so does a short one", "A1 a; A2 b; A3 c; B1 1; B2 2; B3 3; A5 =B1*2", "A1 c; B1 3; A2 a; B2 1; A3 b; B3 2", "sort 1:3",
		},
		{
			"many cuts are no sort", "A1 a; A2 b; A3 c; A4 d; A5 e; A7 =A1; B7 =A2; C7 =A4; D7 =A5&A1",
			"A1 e; A2 d; A4 b; A5 a; A7 =A5; B7 =A4; C7 =A2; D7 =A1&A5", "move 5:5 1:1>5:5 | move 4:4 2:2>4:4 | move 3:3 3:3>3:3 | move 2:2 4:4>2:2",
		},
		{
			"sheets", costs + "; add Notes; Notes!A1 =Sheet1!B7; add Old; Old!A1 x; add Last; Last!A1 =SUM(Sheet1:Old!B1)",
			"rename Sheet1 Costs; drop Old; add New; New!A1 5; front Last; insert Costs!1:1",
			"sheet Costs Sheet1>Costs | sheet Old Old> | move Last 4>1 | sheet New >New | insert Costs!1:1",
		},
		{
			"names", costs + "; define Rate Sheet1!$B$6; define Cost Sheet1!$B$1; define Gone 1",
			"insert 1:1; define Cost Sheet1!$B$3; undefine Gone; define More 2",
			"name Cost =$B$1>=$B$3 | name Gone =1> | name More >=2 | insert 1:1",
		},
		{
			"a leaver is not retyped as a joiner", "A1 a; A2 b; A3 c; A4 d; A5 e; A6 f; B1 1; B2 2; B3 3; B4 4; B5 5; B6 6; B7 =SUM(B1:B6)",
			"delete 1:1; insert 6:6; A6 g; B6 7; B7 =SUM(B1:B6)", "delete 1:1 | insert 6:6 | formula B7 =SUM(B1:B6)>=SUM(B1:B6)",
		},
		{"a retyped row", "A1 Sales; B1 1; C1 2; D1 3; E1 4", "B1 5; C1 6; D1 7; E1 8", "value B1:E1 1,2,3,4>5,6,7,8"},
		{"values pasted over a spill", "A1 =SEQUENCE(2,2)", "A1 1; A2 3; B1:B2 0", "formula A1:B2 =SEQUENCE(2,2)>1,0;3,0"},
		{"a cell cleared for a spill", "A1 =SEQUENCE(2); A2 x", "clear A2", "value A2 x>"},
		{"a spill that grows is no edit", "A1 2; B1 =SEQUENCE(A1)", "A1 4", "value A1 2>4"},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			var got []string
			for _, e := range diffOf(t, tc.start, tc.edits, "").Edits {
				got = append(got, spell(e))
			}
			assert.Equal(t, tc.want, strings.Join(got, " | "))
		})
	}
}

func TestDiffCountsChangedResults(t *testing.T) {
	assert.Equal(t, 2, diffOf(t, costs, "insert 1:1; B2 101", "").Results)
	assert.Zero(t, diffOf(t, costs, "insert 1:1", "").Results)
}

func TestDiffOfLinks(t *testing.T) {
	linked := func(text string, files ...string) *calc.Book {
		book := newBook(t, nil)
		session := (*core.Handle)(book.Engine()).Reveal()
		for _, file := range files {
			cells := grid.NewSheet(session.Book().Strings)
			cells.Set(0, 0, grid.Number(float64(len(file))))
			session.Book().Links = append(session.Book().Links, model.Link{Target: file, Sheets: []model.LinkedSheet{{Name: "S", Cells: cells}}})
		}
		session.Rebind()
		return edit(t, book, "A1 "+text)
	}
	older := linked("=[2]S!A1", "unused.xlsx", "may.xlsx")
	for want, newer := range map[string]*calc.Book{
		"8>8":                     linked("=[1]S!A1", "may.xlsx"),
		"8>9 | +1 link june.xlsx": linked("=[2]S!A1", "unused.xlsx", "june.xlsx"),
		"8>11 | +3 formula A1":    linked("=[2]S!A1", "may.xlsx", "unused.xlsx"),
	} {
		changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: "A1"})
		require.NoError(t, err)
		assert.Equal(t, want, spellParts(changes.Why))
		assert.Len(t, changes.Edits, len(changes.Why.Parts))
	}
}

func spellParts(why *audit.Explanation) string {
	parts := []string{why.Old.String() + ">" + why.New.String()}
	for _, p := range why.Parts {
		what := strings.TrimSpace(p.Kind + " " + strings.ReplaceAll(p.Where, "Sheet1!", ""))
		if p.Change != nil {
			parts = append(parts, fmt.Sprintf("%+g %s", *p.Change, what))
		} else {
			parts = append(parts, fmt.Sprintf("to %s %s", p.Result, what))
		}
	}
	return strings.Join(parts, " | ")
}

func TestWhy(t *testing.T) {
	const lookup = "A1 a; B1 1; C1 10; A2 b; B2 2; C2 20; A4 =VLOOKUP(\"b\",A1:C2,3,FALSE)"
	for _, tc := range []struct{ rule, start, edits, target, want string }{
		{"no change", costs, "A1 Lease", "B7", "495>495"},
		{"an interaction goes to the later edit", costs, "B1 110; B6 1; A1 Lease", "B7", "495>680 | +170 value B6 | +15 value B1"},
		{"edits that cancel out", costs, "B1 110; B2 190", "B4", "330>330 | +10 value B1 | -10 value B2"},
		{"new contents", costs, "insert 2:2; A2 Water; B2 10; B4 32", "B8", "495>513 | +15 insert 2:2 | +3 value B4"},
		{"a deleted row", costs, "delete 2:2", "B6", "495>195 | -300 delete 2:2"},
		{"a mended formula has the net effect", costs, "delete 6:6; B6 =B4*2", "B6", "495>660 | +165 formula B6"},
		{"a target that is lost", costs, "B1 110; delete 6:6", "B6", "495>#REF! | to #REF! delete 6:6"},
		{"a target that is new", costs, "insert 5:5; A5 Half; B5 =B4/2", "B5", ">165 | +165 insert 5:5"},
		{"text", "A1 1; A2 a; A3 x; B1 =A1&A2", "A1 2; A2 b; A3 y", "B1", "1a>2b | to 2a value A1 | to 2b value A2"},
		{"a number that becomes an error", costs, "B1 110; B6 x", "B7", "495>#VALUE! | to #VALUE! value B6 | +15 value B1"},
		{
			"an error on the way", "A1 1; A2 2; A3 8; B1 =A3/(A1-A2)", "A1 2; A2 0; A3 4",
			"B1", "-8>2 | +12 several value A1, value A2 | -2 value A3",
		},
		{"an insertion that misleads a lookup", lookup, "insert B:B; insert 1:1", "A5", "20>2 | -18 insert B:B"},
		{
			"a renaming that INDIRECT does not follow", "A1 4; add Out; Out!A1 =INDIRECT(\"Sheet1!A1\")",
			"rename Sheet1 In", "Out!A1", "4>#REF! | to #REF! sheet In",
		},
		{
			"sheets that come and go", "A1 1; add Two; Two!A1 20; add End; End!B1 =SUM(Sheet1:End!A1)",
			"drop Two; add New; New!A1 5; End!C1 =B1+New!A1", "End!B1", "21>1 | -20 sheet Two",
		},
		{"a changed name", costs + "; define Rate 0.5; B7 =B4*Rate", "define Rate 2; B1 101", "B7", "165>662 | +495 name Rate | +2 value B1"},
		{"a new name", costs, "define Rate 2; B7 =B4*Rate", "B7", "495>660 | +165 formula B7"},
		{"a target's own name", costs + "; define It Sheet1!$B$4", "define It Sheet1!$B$7", "It", "330>495 | +165 name It"},
		{"copies", chain, "B3:B5000 =B2+2*$D$1; insert 2:2", "D3", "10001>19997 | +9996 formula B4:B5001"},
		{"a spill", "A1 =SEQUENCE(3); B1 =SUM(A:A)", "A1 =SEQUENCE(2); A3 7", "B1", "6>10 | +7 value A3 | -3 formula A1"},
		{"chance stands still", "A1 1; A2 =A1+INT(RAND()*1E6)*0+(RAND()=RAND()); A3 =RAND(); A4 =A3-A3+A2", "A1 2", "A4", "1>2 | +1 value A1"},
	} {
		t.Run(tc.rule, func(t *testing.T) { assert.Equal(t, tc.want, spellParts(diffOf(t, tc.start, tc.edits, tc.target).Why)) })
	}
}

func TestWhyLumpsThousandsOfEdits(t *testing.T) {
	const count, large = 3000, 1234
	older, was, is := newBook(t, typed{"C1": "=SUM(A:A)"}), make([]int, 4*count), make([]int, 4*count)
	for i := range count {
		was[4*i], is[4*i] = 10*i, 10*i+1 // too far apart to be one block
	}
	is[4*large] += 1e6
	require.NoError(t, older.Set("A1", was))
	newer := older.Clone()
	require.NoError(t, newer.Set("A1", is))
	changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: "C1"})
	require.NoError(t, err)
	assert.Len(t, changes.Edits, count)
	parts, edits, sum := changes.Why.Parts, 0, 0.0
	assert.Equal(t, fmt.Sprint("Sheet1!A", 4*large+1), parts[0].Where)
	assert.Equal(t, "several", parts[1].Kind)
	assert.Less(t, len(parts), count/10)
	for _, p := range parts {
		edits, sum = edits+p.Edits, sum+*p.Change
	}
	assert.Equal(t, count, edits)
	assert.InDelta(t, 1e6+count, sum, 0)
}

func TestWhyNeedsOneCell(t *testing.T) {
	engine := edit(t, newBook(t, nil), costs).Engine()
	for target, want := range map[string]string{"B1:B2": "B1:B2: it has 2 cells; name one", "Profit": "Profit"} {
		_, err := audit.Diff(t.Context(), engine, engine, audit.DiffOptions{Why: target})
		assert.ErrorContains(t, err, want)
	}
}

// Small sheets of few distinct contents are full of lines that match by chance.
func TestDiffOfRandomEdits(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		cell := func() string { return fmt.Sprintf("%c%d", 'A'+r.IntN(5), 1+r.IntN(9)) }
		typing := func() string {
			return cell() + " " + []string{"1", "2", "3", "x", cell(), "=Far!A1*2", "=ROW()", "=SEQUENCE(2)", "=COUNT(Far!A:A)"}[r.IntN(9)]
		}
		start := []string{"add Far", "Far!A1 3", "Far!B1 =SUM(Sheet1!A1:E9)+10*N(Sheet1!" + cell() + ")+COUNTA(Sheet1!C:C)"}
		for range r.IntN(40) {
			start = append(start, typing())
		}
		var edits []string
		for range 1 + r.IntN(6) {
			line := []string{fmt.Sprintf("%d:%[1]d", 1+r.IntN(9)), fmt.Sprintf("%c:%[1]c", 'A'+r.IntN(5))}[r.IntN(2)]
			edits = append(edits, []string{typing(), "clear " + cell(), "insert " + line, "delete " + line}[r.IntN(4)])
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			older := edit(t, newBook(t, nil), strings.Join(start, "; "))
			newer := edit(t, older.Clone(), strings.Join(edits, "; "))
			changes, err := audit.Diff(t.Context(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: "Far!B1"})
			require.NoError(t, err)
			byAddress, err := calc.Diff(t.Context(), older, newer, calc.Tolerance{})
			require.NoError(t, err)
			assert.Equal(t, len(byAddress) > 0, len(changes.Edits) > 0, "%q, then %q: %v", start, edits, changes.Edits)
			for book, want := range map[*calc.Book]calc.Value{older: changes.Why.Old, newer: changes.Why.New} {
				got, err := book.Get("Far!B1")
				require.NoError(t, err)
				assert.Equal(t, want.String(), got.String())
			}
			checkParts(t, changes.Why)
			for _, part := range changes.Why.Parts {
				assert.NotEqual(t, "other", part.Kind, "%q, then %q", start, edits)
			}
		})
	}
}

func ExampleDiff() {
	older, err := calc.Open("../examples/quote.xlsx", nil)
	if err != nil {
		log.Fatal(err)
	}
	newer := older.Clone()
	for _, err := range []error{newer.Insert("Quote!1:1"), newer.Delete("Items!3:3"), newer.Set("TaxRate", 0.25)} {
		if err != nil {
			log.Fatal(err)
		}
	}
	changes, err := audit.Diff(context.Background(), older.Engine(), newer.Engine(), audit.DiffOptions{Why: "Total"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(changes.Edits), "edits")
	for _, part := range changes.Why.Parts {
		fmt.Printf("%+.2f %s %s\n", *part.Change, part.Kind, part.Where)
	}
	// Output:
	// 3 edits
	// -1024.56 delete Items!3:3
	// +203.55 value Quote!B3
}
