package lazy_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/sheettest"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds the property tests try")

// A maker draws a table, and formulas that test its columns. The table has a heading, and then
// names in A, group numbers in B, amounts in C and D, and flags in E. Sheet R has keys for each.
type maker struct {
	*rand.Rand
	rows   int
	moves  bool                       // the latest formula's ranges grow, shrink or slide
	across bool                       // the table is transposed
	end    int                        // if not 0, the last record of every range, which is far below the data
	column func(letter string) string // spells the range of a column
}

func (m *maker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *maker) usual(column byte) any {
	switch column {
	case 'A':
		return m.pick("ant", "Ant", "bee", "cat", "dog", "éel", "fox", "gnu", "h*", "12")
	case 'B':
		return m.IntN(12)
	case 'E':
		return m.IntN(4) == 0
	}
	return float64(m.IntN(4000)-500) / 10
}

// odd is a value that a column of its kind should not hold. An error is the result of most formulas, so it is rare.
func (m *maker) odd() any {
	if m.IntN(12) == 0 {
		return m.pick("#N/A", "#DIV/0!")
	}
	return []any{nil, nil, nil, "", "3", true, false, 0, 3, 3.0000000000000004, 0.3, 0.30000000000000004, "bee", 1e300}[m.IntN(14)]
}

func (m *maker) table(keys int) sheettest.Cells {
	cells := sheettest.Cells{}
	for _, column := range []byte("ABCDE") {
		cells[m.cell(string(column), 1)] = "heading"
		data, wanted := make([]any, m.rows-m.IntN(2)*m.IntN(20)), make([]any, keys)
		for i := range data {
			data[i] = m.usual(column)
		}
		for range m.IntN(3) * m.IntN(4) {
			data[m.IntN(len(data))] = m.odd()
		}
		for i := range wanted {
			if wanted[i] = m.usual(column); m.IntN(6) == 0 {
				wanted[i] = m.odd()
			}
		}
		for i, x := range data {
			cells[m.cell(string(column), i+2)] = x
		}
		cells["R!"+string(column)+"1"] = wanted
	}
	return cells
}

func (m *maker) edits() sheettest.Cells {
	cells := sheettest.Cells{}
	for range 4 {
		column := "ABCDE"[m.IntN(5)]
		cells[m.cell(string(column), 2+m.IntN(m.rows+3))] = []any{m.usual(column), m.odd()}[m.IntN(2)]
	}
	return cells
}

// cell spells the place of a field of a record.
func (m *maker) cell(field string, record int) string {
	if m.across {
		return grid.ColumnName(record-1) + strconv.Itoa(int(field[0]-'A')+1)
	}
	return field + strconv.Itoa(record)
}

// span picks how the next formula spells its ranges: fixed, with the heading, with unused rows, growing, shrinking or sliding.
func (m *maker) span() {
	first, last := 1+m.IntN(2), []int{m.rows + 1, m.rows + 1, m.rows * 3 / 2, m.rows - 30}[m.IntN(4)]
	firstMoves, lastMoves := m.IntN(5) == 0, last < m.rows
	if m.end > 0 {
		last, lastMoves = m.end, false
	}
	if m.end == grid.MaxRows { // whole columns
		first, firstMoves = 1, false
	}
	m.moves = firstMoves || lastMoves
	end := func(field string, record int, moves bool) string {
		name := m.cell(field, record)
		i := strings.IndexAny(name, "123456789")
		switch fixed := "Sheet1!$" + name[:i] + "$" + name[i:]; {
		case !moves:
			return fixed
		case m.across:
			return fmt.Sprintf("INDEX(Sheet1!$%[1]s:$%[1]s,%[2]d+ROW())", name[i:], record)
		}
		return "Sheet1!$" + name
	}
	m.column = func(field string) string {
		to := end(field, last, lastMoves)
		if !m.across {
			to = strings.TrimPrefix(to, "Sheet1!")
		}
		return end(field, first, firstMoves) + ":" + to
	}
}

// fill replaces [A] by a column, and ? and ~ by a condition and some values.
func (m *maker) fill(text string, depth int) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '[':
			out.WriteString(m.column(text[i+1 : i+2]))
			i += 2
		case '?':
			out.WriteString(m.fill(m.condition(depth), depth-1))
		case '~':
			out.WriteString(m.fill(m.values(), 0))
		default:
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

func (m *maker) condition(depth int) string {
	if depth > 0 && m.IntN(2) == 0 {
		return m.pick("(?*?)", "(?*?)", "(?*?*?)", "(?+?)", "((?+?)>0)", "NOT(?)", "--?", "(1-?)", "IF(?,?)", "IFERROR(?,0)")
	}
	op := m.pick("=", "=", "=", "=", "<>", "<", "<=", ">", ">=")
	return "(" + strings.ReplaceAll(m.pick(
		"[A]_$A1", "[A]_$A1", "$A1_[A]", "[B]_$B1", "[B]_$B1", "$B1_[B]", "[C]_$C1", "[D]_$D1", "[E]_$E1", "[B]_$B$1", `[A]_""`, "[C]_0",
		"LEFT([A])_LEFT($A1)", "[A]&[B]_$A1&$B1", "MOD([B],3)_MOD($B1,3)", "[B]/10_$B1/10", "IF([C]>0,[A])_$A1", "ROW([A])_$B1",
		"ABS([C]-$C1)_20", "EXACT([A],$A1)_TRUE", "EXACT([A],$A1)", "EXACT($B1,[B])", "[A]_$B1",
		"N([C]_$C1)", "T(+[A])_$A1", "ISNUMBER(MATCH([A],$A1:$B1,0))", "ISNUMBER(XMATCH([B],$A1:$C1))",
	), "_", op) + ")"
}

func (m *maker) values() string {
	return m.pick("[C]", "[C]", "[C]", "[D]", "[B]", "[A]", "[C]*[D]", "ROW([A])", "(ROW([A])-1)", "ABS([C]-$D1)",
		"[C]*$B1", "1", m.pick("[C]*{1,2}", "[C]*{1;2}"), "[E]")
}

func (m *maker) formula() string {
	masked := m.pick("?*~", "?*~", "~*?", "?*~*$B1", "IF(?,~)", "IF(?,~)", `IF(?,~,"")`, "IF(?,~,0)", "IF(?,9,~)", "~/?", "?", "--?", "1/?",
		`IFERROR(~/?,"")`, "CHOOSE(1+?,0,~)", "IFS(?,~,TRUE,FALSE)", "+~", "LET(x,?,x*x*~)", "INDEX(?*~,0)", "SWITCH(?,TRUE,~,FALSE)")
	mask := m.pick("?", "--?", "1/?", "?*?", "0/?", "IF(?,[C])", "[C]/?", "[A]&[B]", "[C]")
	sought := m.pick("1", "1", "TRUE", "0", "2", "FALSE", "$C1", "$A1&$B1", `"b*"`)
	m.span()
	parts := []string{"@", masked, "%", mask, "^", sought}
	if m.across {
		parts = append(parts, "{1,2},", "{1;2},", "VLOOKUP", "HLOOKUP", "HLOOKUP", "VLOOKUP")
	}
	return m.fill(strings.NewReplacer(parts...).Replace(m.pick(
		"SUM(@)", "SUM(@)", "SUMPRODUCT(@)", "SUMPRODUCT(--?,~)", "SUMPRODUCT(?*1,--?,[C])", "AVERAGE(@)", "COUNT(@)", "MAX(@)", "MIN(@)",
		"MAX(@,$C1)", "SUM(@,1)",
		"MEDIAN(@)", "SMALL(@,1+$B1)", "LARGE(@,1+$B1)", "SUM(LARGE(@,{1,2,3}))", "STDEV(@)", "MODE(@)", "PRODUCT(@)",
		"PERCENTILE(@,0.3)", "AGGREGATE(15,6,@,1+$B1)", "AGGREGATE(14,4,@,2)",
		"AGGREGATE(14,6,@,$B1/2)", "OR(@)", "AND(@)", "XOR(@)", "COUNTA(@)", "ROWS(@)",
		`TEXTJOIN("-",$E1,IF(?,[B],""))`, `CONCAT(IF(?,[B],""))`, "INDEX(@,2+$B1,1)", "SLOPE(IF(?,[C]),[D])", "CORREL(IF(?,[C]),IF(?,[D]))",
		"SUM(--(FREQUENCY(IF(?,[B]+2),ROW([A]))>0))", "MAX(FREQUENCY(IF(?,ROW([A])),[C]))", "COUNTA(UNIQUE(@))",
		`CONCAT(UNIQUE(IF(?,[A],""),,$E1))`, "ROWS(UNIQUE(@,$E1))", "HLOOKUP(^,%,2,$E1)",
		`CONCAT(FILTER([B],?,"none"))`, "SUM(FILTER(~,%))", "ROWS(FILTER(CHOOSE({1,2},[A],[C]),?))",
		"MATCH(^,%,0)", "MATCH(^,%,0)", "MATCH(^,%)", "MATCH(^,%,-1)", "LOOKUP(^,%,~)", "LOOKUP(2,1/?,[C])", "XLOOKUP(^,%,[C]+1,-1,0,-1)",
		"XMATCH(^,%,-1)", "XMATCH(^,%,1,-1)", "XMATCH(^,%,2)", "XMATCH(^,%,0,2)", "VLOOKUP(^,CHOOSE({1,2},%,[D]),2,$E1)",
		"SUM(MAP($A$1:$A$3,LAMBDA(k,SUM(([A]=k)*~))))", "SUM(BYROW([C],LAMBDA(r,r*$B1)))",
	)), 2)
}

// wide draws a formula whose test passes many rows, which an index must measure without listing them.
func (m *maker) wide() string {
	test := m.pick("[C]_$C1", "[D]_$D1", "[B]_$B1", "ROW([A])_40*$B1", "[A]_$A1")
	test = "(" + strings.ReplaceAll(test, "_", m.pick("<", "<=", ">", ">=", "<>")) + ")"
	test += m.pick("", "", "", "*([B]<9)", "*(([B]=1)+([B]>3))", "*(([A]=$A1)+([B]=$B1))", "*ISNUMBER([C])", "+([B]=$B1)", "*?",
		"*ISNUMBER(MATCH([A],$A1:$B1,0))", "*ISNA(XMATCH([B],$A1:$C1))")
	values := m.pick("[C]", "[C]", "[D]", "[B]", "[A]", "[E]", "[C]*[D]", "ROW([A])", "[B]*0+0.1",
		"(-1)^ROW([A])*0.1*[B]", "IF([B]=2,[C],-[C])")
	m.span()
	return m.fill(strings.NewReplacer("@", test, "%", values, "&", m.pick("SUM", "SUM", "AVERAGE", "COUNT", "MIN", "MAX")).Replace(m.pick(
		"&(FILTER(%,@))", "&(FILTER(%,@))", "&(FILTER(%,@,0),0.1)", "&(FILTER(%,@)*2)", "&(--(FILTER(%,@)>$D1))", "ROWS(FILTER(%,@))",
		"COUNTA(FILTER(%,@))", "SUMPRODUCT(FILTER(%,@),FILTER([D],@))", "INDEX(FILTER(%,@),1+$B1)", "INDEX(FILTER(%,@),130)",
		"&(TAKE(FILTER(%,@),-1-$B1))", "&(INDEX(FILTER(CHOOSE({1,2},%,[D]),@),0,2))", "&(INDEX(FILTER([C]:[D],@),0,2))",
		"MATCH($C1,FILTER(%,@),0)", "MEDIAN(FILTER(%,@))", "LET(f,FILTER(%,@),&(FILTER(f,f>$D1)))", "SMALL(FILTER(%,@),1)",
		"&(CHOOSECOLS(FILTER([B]:[D],@),2))", "&(DROP(FILTER([C]:[D],@),,1))", "&(FILTER(FILTER([B]:[D],@),{0,1,0}))",
		"&(CHOOSECOLS(FILTER([B]:[D],@),3,1))", "&(CHOOSEROWS(FILTER(%,@),-1-$B1))", "&(DROP(FILTER(%,@),$B1))",
		"&(IF(@,%))", "&(IF(@,%,0.5))", "&(IF(@,3,1))", "&(IF(@,%),$C1)", "&(0.1,(@)*%,(@)*[D])", "SUMPRODUCT((@)*([B]={1,2})*%)",
		"&(IF(@,[C]:[D]))", "SUMPRODUCT(N(@),+%)", "AGGREGATE(14,6,%/(@),1)", "AGGREGATE(15,6,%/(@),1)", "AGGREGATE(15,4,IF(@,%),1)",
		"SMALL(IF(@,%),1)", "LARGE((@)*%,1)", "OR(@)", "AND(@)", "MATCH(MAX(IF(@,%)),IF(@,%),0)", "XMATCH($B1,(@)*%,0,-1)",
	)), 0)
}

func TestWideTestsAgreeWithPlainArrays(t *testing.T) {
	for seed := range *seeds {
		agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 4)), rows: 300}, 40, 40, (*maker).wide)
		if !testing.Short() {
			agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 5)), rows: 6000}, 6, 40, (*maker).wide)
		}
	}
}

// belowData draws a formula with a test that the empty rows below the data often pass.
func (m *maker) belowData() string {
	test := m.pick("([C]<=$C1)", "([D]<$D1)", "([B]<$B1)", "([A]<>$A1)", `([A]="")`, "([C]<-45)", "(([B]<$B1)*([A]<>$A1))", "(1-[B])", "?")
	values := m.pick("[C]", "[C]", "[D]", "[B]", "[A]", "[E]", "[C]*[D]", "[C]+0.1", "ROW([A])", "1/[D]", "[F]")
	m.span()
	filter := "FILTER(" + values + "," + test + m.pick("", ",0") + ")"
	return m.fill(strings.NewReplacer("@", filter, "%", test, "&", m.pick("SUM", "SUM", "AVERAGE", "COUNT", "MIN", "MAX")).Replace(m.pick(
		"&(@)", "&(@)", "&(@)", "&(@,0.1)", "&(@+1)", "&(@*SEQUENCE(ROWS(@)))", "ROWS(@)", "COUNTA(@)", "SUMPRODUCT(@,FILTER([D],%))",
		"INDEX(@,1+$B1)", "INDEX(@,30*$B1+1)", "&(TAKE(@,-1-$B1))", "&(TAKE(@,150))", "&(DROP(@,100))", "&(CHOOSEROWS(@,-1))",
		"&(CHOOSECOLS(FILTER([B]:[D],%),2))", "&(FILTER([B]:[D],%))", "MEDIAN(@)", "SMALL(@,1+$B1)", "AGGREGATE(14,6,@,1)", "STDEV(@)",
		"ROWS(UNIQUE(@))", `LEN(TEXTJOIN("-",TRUE,@))`, "MATCH($C1,@,0)", "XMATCH(0,@+0,0,-1)", "LOOKUP(1E+99,@)", "OR(@)",
		"LET(f,@,&(FILTER(f,f<$D1)))", "&(FILTER([C],[F]<=$C1))",
		"MATCH(1,--%,0)", "XMATCH(TRUE,%,0,-1)", "XMATCH(2,--%,-1)", "MATCH(2,1/%)", "MATCH($B1,1/%)", "LOOKUP(2,1/%,ROW([C]))",
	)), 0)
}

func TestEmptyRowsThatPassAgreeWithPlainArrays(t *testing.T) {
	for seed := range *seeds {
		agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 6)), rows: 300, end: 320 + 200*int(seed%2^1)}, 60, 30, (*maker).belowData)
		if !testing.Short() {
			agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 7)), rows: 300, end: 9000}, 40, 30, (*maker).belowData)
			agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 8)), rows: 300, end: grid.MaxRows}, 4, 30, (*maker).belowData)
		}
	}
}

// ownKeys draws a formula that seeks a column among the keys of its own row.
func (m *maker) ownKeys() string {
	found := m.pick("MATCH([A],$A1:$B1,0)", "XMATCH([B],$A1:$C1)", "MATCH([C],$B1:$D1,0)",
		"MATCH([B]+1,$B1:$B1,0)", "MATCH(LEFT([A],3),$A1:$E1,0)")
	m.span()
	return m.fill(strings.ReplaceAll(m.pick(
		"SUMPRODUCT(ISNUMBER(@)*?*~)", "SUMPRODUCT(ISNUMBER(@)*?*~)", "SUMPRODUCT(--ISNA(@),[C])", "SUM(IF(ISNUMBER(@)*?,~))", "COUNT(@)",
		"SUM(FILTER(~,ISNUMBER(@)*?,0))", "SUM(IFERROR(@,0)*?)", "MAX(IF(?,IFNA(@,0)))", "SUM(--(ISNUMBER(@)+?>0))", "MATCH(1,ISNUMBER(@)*?,0)",
		"SUM(ISNUMBER(@)*SEQUENCE(ROWS([A])))", "MEDIAN(IF(ISNUMBER(@),IF(?,~)))", "INDEX(@,2+$B1)", "OR(ISNUMBER(@)*?)", "SUM(@*?)",
	), "@", found), 1)
}

func TestOwnKeysAgreeWithPlainArrays(t *testing.T) {
	for seed := range *seeds {
		agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 9)), rows: 300, across: seed%4 == 3}, 50, 30, (*maker).ownKeys)
		if !testing.Short() {
			agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 10)), rows: 600, end: 5000}, 20, 30, (*maker).ownKeys)
		}
	}
}

func TestAnIndexedShortSumCancelsAsAPlainOneDoes(t *testing.T) {
	engine := sheettest.New(t, sheettest.Cells{
		"A1:A300": "=ROW()", "B1:B297": "=0", "B298": 0.1, "B299": 0.2, "B300": -0.3,
		"C1:C40": "=1*SUM(FILTER(B$1:B$300,A$1:A$300>ROW()))",
	}, core.Options{})
	assert.Equal(t, "40", sheettest.Value(t, engine, "SUMPRODUCT(--(C1:C40=0))").String())
}

func TestLazyArraysAgreeWithPlainOnes(t *testing.T) {
	for seed := range *seeds {
		// Trees are compiled from 512 rows, sums change their rule past 4,096 elements, and 48 copies are tried as one program.
		agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 0)), rows: 200}, 90, 50, (*maker).formula)
		agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 2)), rows: 200, across: true}, 50, 30, (*maker).formula)
		agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 3)), rows: 600, across: seed%4 == 3}, 30, 20, (*maker).formula)
		agree(t, &maker{Rand: rand.New(rand.NewPCG(seed, 1)), rows: 4200}, 8, 20+30*int(seed%2), (*maker).formula)
	}
}

// agree fills random formulas down beside the keys, and compares the results with the plain interpreter's, before and after edits.
func agree(t *testing.T, m *maker, formulas, keys int, formula func(*maker) string) {
	t.Helper()
	const firstColumn = 6
	formulas = sheettest.Fewer(formulas)
	cells, texts, isWindow := m.table(keys), make([]string, formulas), make([]bool, formulas)
	for i := range texts {
		texts[i] = "=" + formula(m)
		isWindow[i] = m.moves && keys >= 48 // to which docs/numbers.md allows a tolerance
		cells[fmt.Sprintf("R!%[1]s1:%[1]s%[2]d", grid.ColumnName(firstColumn+i), keys)] = texts[i]
	}
	plain, fast := sheettest.New(t, cells, core.Options{ScalarOnly: true}), sheettest.New(t, cells, core.Options{Threads: 1 + m.IntN(3)})
	at := func(e core.Engine, row, col int) value.Value {
		return value.FromCell(e.Book().Sheets[1].Cells.At(row, col), e.Book().Strings)
	}
	skipped := 0
	if m.end > 1000 { // which takes the plain interpreter long; the last rows have the indexes
		skipped = keys - max(1, 30000/m.end)
		sheettest.Set(t, plain, sheettest.Cells{fmt.Sprintf("R!%s1:ZZ%d", grid.ColumnName(firstColumn), skipped): nil})
	}
	for range 2 {
		for _, e := range []core.Engine{plain, fast} {
			_, err := e.Recalc(t.Context())
			require.NoError(t, err)
		}
		for i, text := range texts {
			for row := skipped; row < keys; row++ {
				got, want := at(fast, row, firstColumn+i), at(plain, row, firstColumn+i)
				if near := isWindow[i] && math.Abs(got.Float()-want.Float()) <= 1e-11*math.Abs(want.Float()); !near && !value.Same(got, want) {
					t.Errorf("%s in row %d = %s (%v), want %s (%v); the keys are %s, %s, %s, %s, %s", text, row+1, got, got.Float(), want, want.Float(),
						at(plain, row, 0), at(plain, row, 1), at(plain, row, 2), at(plain, row, 3), at(plain, row, 4))
					break
				}
			}
		}
		edits := m.edits()
		fast = fast.Clone() // which shares what its template has kept
		sheettest.Set(t, plain, edits)
		sheettest.Set(t, fast, edits)
	}
}

func TestALookupDownOneRowSeesOneKey(t *testing.T) {
	assert.Equal(t, "#N/A", sheettest.Eval(t, nil, "VLOOKUP(7,COLUMN(A1:GZ1)+A9:GZ9,2,FALSE)"))
	assert.Equal(t, "2", sheettest.Eval(t, nil, "VLOOKUP(1,COLUMN(A1:GZ1)+A9:GZ9,2,FALSE)"))
}

func TestAGateComparesAtFifteenDigits(t *testing.T) {
	engine := sheettest.New(t, sheettest.Cells{
		"A1:A300": "=IF(MOD(ROW(),100)=0,0.1+0.2,ROW())", "B1:B40": "=0.3", "C1:C40": "=SUM(FILTER(ROW(A$1:A$300),A$1:A$300=B1,0))+ROW()*0",
		"D1:D40": "=SUM((A$1:A$300=B1)*ROW())/ROW()",
	}, core.Options{})
	assert.Equal(t, "{600,3}", sheettest.Value(t, engine, "HSTACK(MIN(C1:C40),MIN(D1:D40))").String())
}
