package interp_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/device/devicetest"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds the executors' property tests try")

// A formulaMaker writes random formulas for row 3, over the messy columns A to D.
type formulaMaker struct {
	*rand.Rand
	rows int
}

func (m formulaMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// fill replaces each § of a pattern by a formula.
func (m formulaMaker) fill(pattern string, part func() string) string {
	for strings.Contains(pattern, "§") {
		pattern = strings.Replace(pattern, "§", part(), 1)
	}
	return pattern
}

func (m formulaMaker) literal() string {
	return m.pick("0", "1", "2", "3", "0.1", "-0.5", "100", "TRUE", `""`, `"pear"`, `"7"`, "#N/A", "$A$2", "$C$5", "SUM($A$1:$A$9)", "Rate")
}

// elementwise are the forms that treat scalars and arrays alike.
func (m formulaMaker) elementwise() string {
	return m.pick(
		"§+§", "§-§", "(§+§)", "(§-§)", "§*§", "§*§", "§/§", "(§)^2", "(§)^(§)", "-(§)", "+(§)", "(§)%",
		"(§=§)", "(§<>§)", "(§<§)", "(§<=§)", "(§>§)", "(§>=§)",
		"IF(§,§,§)", "IF(§>§,§)", "IF(§<§,§,)", "IFERROR(§,§)", "IFERROR(§,§)", "IFNA(§,§)", "IFS(§>1,§,§,§)",
		"CHOOSE(§,§,§)", "SWITCH(§,1,§,§,§)", `SWITCH(§,"PEAR",§,§)`, "LET(x,§,x*x+§)", "LAMBDA(a,b,IF(a>b,a,b))(§,§)",
		m.pick("ABS", "SIGN", "SQRT", "EXP", "LN", "LOG", "LOG10", "INT", "TRUNC", "NORMSDIST", "DEGREES", "RADIANS", "NOT")+"(§)",
		m.pick("ISNUMBER", "ISTEXT", "ISNONTEXT", "ISBLANK", "ISERROR", "ISERR", "ISNA", "ISLOGICAL")+"(§)",
		m.pick("MOD", "POWER", "LOG", "ROUND", "ROUNDUP", "ROUNDDOWN")+"(§,§)", "ROUND(§,2)", "(§)/4",
		m.pick("YEAR", "MONTH", "DAY", "WEEKDAY")+m.pick("(§)", "(45000+99*§)"), "WEEKDAY(45000+§,§)", "DATE(2020+§,§,§)",
		"NORM.S.DIST(§,FALSE)", "NORM.DIST(§,§,§,"+m.pick("TRUE", "0")+")",
	)
}

func (m formulaMaker) fold() string { return m.pick("SUM", "MIN", "MAX", "COUNT", "AVERAGE") }

func (m formulaMaker) scalar(depth int) string {
	part := func() string { return m.scalar(depth - 1) }
	switch n := m.IntN(20); {
	case depth == 0 && n < 4:
		return m.literal()
	case depth == 0 || n < 2:
		return m.pick("A3", "A3", "B3", "B3", "C3", "D3", "A2", "B4", "$A$1:$A$305", "ROW()", "ROW(B4)", "_xlfn.SINGLE($C:$C)",
			"Beside", "Mess[[#This Row],[c]]", "Half(B3)")
	case n < 5:
		name := m.pick(m.fold(), m.fold(), "AND", "OR", "COUNTA")
		return m.fill(name+m.pick("(§)", "(§,§)", "(A3:D3)", "(Mess[[#This Row],[a]:[c]])", "(A1:B4,§)", "(§,$C$1:$C$4,{1,2})"), part)
	case n < 6:
		return m.fill(m.pick("N(§)", "(§+0.1-§-0.1)", "EDATE(45000+99*§,§)", "EOMONTH(45000+99*§,§)", "EDATE(§,§)"), part)
	case n < 7:
		return m.reduction(depth-1, m.pick("7", "40"))
	}
	return m.fill(m.elementwise(), part)
}

// array is an array of the rows up to last.
func (m formulaMaker) array(depth int, last string) string {
	column := func() string { c := m.pick("$A$", "$A$", "$B$", "$C$", "$D$"); return c + "1:" + c + last }
	if depth == 0 {
		return column()
	}
	first := true
	return m.fill(m.elementwise(), func() string {
		if first || m.IntN(3) == 0 {
			first = false
			return m.array(m.IntN(depth), last)
		}
		return m.pick(m.literal(), "A3", "B3")
	})
}

func (m formulaMaker) reduction(depth int, last string) string {
	return m.fill(m.pick(
		"SUMPRODUCT(§)", "SUMPRODUCT(§,§)", "SUMPRODUCT(IFERROR((§>A3)*§,0))", "SUMPRODUCT(A3:D3,$A$1:$D$1)",
		m.fold()+"(§)", m.fold()+"(IF(ISNUMBER(§),§))", m.fold()+"(MAP(§,§,LAMBDA(a,b,IFERROR(MAX(a,b)*A3,b))))",
		m.fold()+"(FILTER(§,$A$1:$A$"+last+">B3"+m.pick("", ",0", `,""`)+"))",
	), func() string { return m.array(m.IntN(depth+1), last) })
}

// addNames gives a book the names that random formulas use.
func addNames(book *model.Book) {
	book.Names = []model.Name{
		{Name: "Rate", Scope: model.Global, Formula: "Sheet1!$B$7"},
		{Name: "Beside", Scope: model.Global, Formula: "Sheet1!$C1"},
		{Name: "Half", Scope: model.Global, Formula: "_xlfn.LAMBDA(_xlpm.x,_xlpm.x/2+Rate)"},
	}
	columns := []model.TableColumn{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}}
	book.Tables = []model.Table{{Name: "Mess", Rect: grid.Rect{Bottom: 305, Right: 4}, Columns: columns}}
}

// messyColumns holds only numbers in A, and fewer in each of B to D.
func (m formulaMaker) messyColumns() sheettest.Cells {
	others := []any{
		nil, nil, true, false, "", "pear", "PEAR", "plum", "2", "true", "#N/A", "#DIV/0!",
		1e200, -1.7e308, 3e-308, -1e-200, 1e15, 0.30000000000000004, 0.3, 2.9999999999999996, 1.0000000000000002, 45351.999999, 60,
	}
	cells := sheettest.Cells{}
	for i, mess := range []float64{0, 0.05, 0.3, 0.7} {
		column := make([]any, m.rows)
		for row := range column {
			numbers := []any{m.IntN(4), float64(m.IntN(4000)-1000) / 200, m.NormFloat64() * 3}
			if column[row] = numbers[m.IntN(len(numbers))]; m.Float64() < mess {
				column[row] = others[m.IntN(len(others))]
			}
		}
		cells[grid.ColumnName(i)+"1"] = column
	}
	return cells
}

// edits changes a few cells of the messy columns, and a run of them.
func (m formulaMaker) edits() sheettest.Cells {
	edits := sheettest.Cells{}
	for target, column := range m.messyColumns() {
		values := column.([]any)
		edits[target[:1]+strconv.Itoa(1+m.IntN(m.rows))] = values[0]
	}
	edits[m.pick("A", "B", "C", "D")+strconv.Itoa(10+m.IntN(20))] = m.messyColumns()["C1"].([]any)[:m.rows*9/10]
	return edits
}

// sameResults checks that options give the scalar interpreter's bits for formulas,
// each in a column of its own from F, at first and after each edit. It returns
// the cells that each executor ran at first.
func sameResults(t *testing.T, data cells, formulas []string, rows int, options core.Options, edits ...cells) [3]int {
	t.Helper()
	data = withColumns(data, formulas, rows)
	plain, fast := sheettest.New(t, data, core.Options{ScalarOnly: true}, addNames), sheettest.New(t, data, options, addNames)
	report, err := fast.Recalc(t.Context())
	require.NoError(t, err)
	compareColumns(t, plain, fast, formulas)
	for _, edit := range edits {
		sheettest.Set(t, plain, edit)
		sheettest.Set(t, fast, edit)
		plain.Rebind() // so that it starts afresh
		recalc(t, fast)
		compareColumns(t, plain, fast, formulas)
	}
	return report.Cells
}

const firstColumn = 5

// withColumns adds formulas to cells, filling down the plain ones and those that begin "copies ".
func withColumns(cells sheettest.Cells, formulas []string, rows int) sheettest.Cells {
	for i, text := range formulas {
		target := grid.ColumnName(firstColumn+i) + "3"
		text, copied := strings.CutPrefix(text, "copies ")
		if copied || strings.HasPrefix(text, "@=") {
			target += ":" + grid.ColumnName(firstColumn+i) + strconv.Itoa(rows+2)
		}
		cells[target] = text
	}
	return cells
}

func compareColumns(t *testing.T, plain, fast core.Engine, formulas []string) {
	t.Helper()
	recalc(t, plain)
	assert.Len(t, fast.Cycles(), len(plain.Cycles()))
	at := func(e core.Engine, row, col int) value.Value {
		return value.FromCell(e.Book().Sheets[0].Cells.At(row, col), e.Book().Strings)
	}
	for i, text := range formulas {
		for row := range plain.Book().Sheets[0].Cells.Column(firstColumn + i).End() {
			got, want := at(fast, row, firstColumn+i), at(plain, row, firstColumn+i)
			if got.IsNumber() && got.Float() != want.Float() || got.String() != want.String() {
				t.Errorf("%s in row %d = %s (%v), want %s (%v); A:D are %s, %s, %s, %s", text, row+1, got, got.Float(), want, want.Float(),
					at(plain, row, 0), at(plain, row, 1), at(plain, row, 2), at(plain, row, 3))
				break
			}
		}
	}
}

func randomFormulasAgree(t *testing.T, seed uint64, count int, options core.Options, executor core.Executor) {
	t.Helper()
	m := formulaMaker{rand.New(rand.NewPCG(seed, 1)), 300}
	var blocks, arrays, copies []string
	for range count {
		blocks = append(blocks, "@="+m.scalar(1+m.IntN(3)))
		arrays = append(arrays, "="+[]string{m.array(1+m.IntN(2), "300"), m.reduction(2, "300")}[m.IntN(2)])
		copies = append(copies, "copies ="+m.scalar(1+m.IntN(3)))
	}
	ran := sameResults(t, m.messyColumns(), blocks, m.rows, options, m.edits())
	assert.Greater(t, ran[executor], count*m.rows/2, "rows by executor: %v", ran)
	ran = sameResults(t, m.messyColumns(), arrays, m.rows, options, m.edits())
	assert.Greater(t, ran[executor], count/10, "array formulas by executor: %v", ran)
	ran = sameResults(t, m.messyColumns(), copies[:count/2], m.rows, options, m.edits())
	assert.Greater(t, ran[executor], count*m.rows/8, "copies of array formulas by executor: %v", ran)
}

func TestVectorExecutorAgreesWithInterpreter(t *testing.T) {
	for seed := range *seeds {
		randomFormulasAgree(t, seed, sheettest.Fewer(500), core.Options{}, core.Vector)
	}
}

func TestDeviceAgreesWithInterpreter(t *testing.T) {
	for seed := range *seeds {
		randomFormulasAgree(t, 5+seed, 20, core.Options{Device: devicetest.Device(t)}, core.OpenCL)
	}
}

func TestRandomFormulasOnEveryExecutor(t *testing.T) {
	for seed := range *seeds {
		m := formulaMaker{rand.New(rand.NewPCG(seed, 2)), 40}
		engine := sheettest.New(t, m.messyColumns(), core.Options{}, addNames)
		check := func(count int, except ...string) {
			formulas := make([]string, count)
			for i := range formulas {
				formulas[i] = m.scalar(1 + m.IntN(3))
			}
			for executor, results := range sheettest.CompareExecutors(t, engine, formulas, except...) {
				assert.Greater(t, results["+"]+results["-"]+results["*"], count, "%s computed only %v", executor, results)
			}
		}
		if check(8); !testing.Short() {
			check(150, sheettest.VectorDevice) // whose kernels would take minutes to build
		}
	}
}

// TestNearTiesOnEveryExecutor has each way to compare, or to end on a sum, meet operands a few bits apart.
func TestNearTiesOnEveryExecutor(t *testing.T) {
	var formulas []string
	for _, operands := range [][2]string{{"0.3", "0.30000000000000004"}, {"-1E+100", "-1E+100"}, {"999999.999999999", "1000000"}} {
		for form := range strings.FieldsSeq(`a=b a<>b a<b a<=b a>b a>=b a-b a+b (a-b)*1 SUM(a,b) SUM(a,-b) AVERAGE(a,-b) MIN(a,b) MAX(a,b)
			SWITCH(a,b,1,2) IF(a>b,a,b) MOD(a,b) INT(a/b) ROUNDDOWN(a/b,0) SUMPRODUCT({a,b},{1,-1}) MATCH(a,{b},0) MATCH(a,{b})`) {
			formulas = append(formulas, strings.NewReplacer("a", operands[0], "b", operands[1]).Replace(form))
		}
	}
	for executor, results := range sheettest.CompareExecutors(t, sheettest.New(t, nil, core.Options{}), formulas) {
		for name := range strings.FieldsSeq("= <> < <= > >= - + SUM") {
			assert.Positive(t, results[name], "%s on %s", name, executor)
		}
	}
}

func TestLongReductionsAgree(t *testing.T) {
	m := formulaMaker{rand.New(rand.NewPCG(6, 1)), 9000}
	formulas := []string{
		`=SUMPRODUCT((A:A>1)*A:A)`, `=SUMPRODUCT(--(D:D="pear"),A:A)`, `=MAX(IF(ISNUMBER(C:C),-ABS(C:C)-1))`,
		`=SUM(IFERROR(0.1/A1:A9000,0))`, `=AVERAGE(IF(A1:A9000>0,A1:A9000))`,
		`=SUM(B1:B9000+1)`, // meets text, and so is interpreted
		`@=SUMPRODUCT(EXP(-((A3-$A$1:$A$9000)^2)))`,
	}
	check := func(t *testing.T, options core.Options, executor core.Executor) {
		t.Helper()
		ran := sameResults(t, m.messyColumns(), formulas, 5, options, sheettest.Cells{"A5000": 1e9})
		assert.GreaterOrEqual(t, ran[executor], 10, fmt.Sprint(ran))
	}
	t.Run("vector", func(t *testing.T) { check(t, core.Options{}, core.Vector) })
	t.Run("device", func(t *testing.T) { check(t, core.Options{Device: devicetest.Device(t)}, core.OpenCL) })
}

func TestDatesAgree(t *testing.T) {
	formulas := []string{
		"@=YEAR(A3)", "@=MONTH(A3)", "@=DAY(A3)", "@=WEEKDAY(A3)", "@=WEEKDAY(A3,2)", "@=EDATE(A3,B3)", "@=EOMONTH(A3,B3)",
		"@=DATE(F3,G3+B3,H3-B3)",
	}
	const rows = 6000
	for _, date1904 := range []bool{false, true} {
		cells := sheettest.Cells{
			"A3:A2000": "@=ROW()-9.5", "A2001:A4000": "@=ROW()+33500", "A4001:A6002": "@=(ROW()-4000)*1481", "B3:B6002": "@=MOD(ROW()*7,61)-30",
		}
		fast := sheettest.New(t, withColumns(cells, formulas, rows), core.Options{}, func(b *model.Book) { b.Date1904 = date1904 })
		plain := sheettest.New(t, cells, core.Options{ScalarOnly: true}, func(b *model.Book) { b.Date1904 = date1904 })
		report, err := fast.Recalc(t.Context())
		require.NoError(t, err)
		assert.Less(t, report.Cells[core.Scalar], rows)
		compareColumns(t, plain, fast, formulas)
	}
}

// TestInterpretedPartsOfPrograms has cases in which a part means more than its operands or its value show.
func TestInterpretedPartsOfPrograms(t *testing.T) {
	m := formulaMaker{rand.New(rand.NewPCG(7, 1)), 100}
	formulas := []string{
		"@=SUMPRODUCT(($A$1:$A$40-MEDIAN(A3:A6))^2)",                         // differs by row only in the range of a call
		"@=SUMPRODUCT(IFERROR(1/(ROW()>9)*INDEX($A$1:$A$4,MOD(ROW(),2)),1))", // an error to the left of an array
		"@=IF(A3>2,SUMPRODUCT(($A$1:$A$40>A4)*1),IRR({-9,3,4,5},A3/9))",
		"@=IF(A3>2,SUMPRODUCT($A$1:$A$40/SUMPRODUCT($A$1:$A$50^2)),0)",
		`@=LET(t,REPT("ab",ROW()),LEN(t)*2+A3*3+1)`,
		`=INTEGRATE(LAMBDA(x,IRR({-9,3,4,5},x)),0,1,600,"rectangle")`,
	}
	assert.GreaterOrEqual(t, sameResults(t, m.messyColumns(), formulas, m.rows, core.Options{})[core.Vector], m.rows)
}
