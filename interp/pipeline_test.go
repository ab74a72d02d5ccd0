package interp_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/device/devicetest"
	"github.com/calc/calc/internal/sheettest"
)

// condition is a column of conditions, most of which are free of errors.
func (m formulaMaker) condition(last string) string {
	return m.fill(m.pick("IFERROR(§>1,0)", "ISNUMBER(§)", `IFERROR(§="pear",FALSE)`, "$A$1:$A$"+last+">"+m.pick("0", "9", "14.5", "99"), "§"),
		func() string { return m.array(m.IntN(2), last) })
}

// step is a function for SCAN. The last few are not associative.
func (m formulaMaker) step() string {
	body := m.pick("a+§", "§+a", "a-§", "a*§", "MAX(a,§)", "MIN(§,a)", "IF(ISNUMBER(b),a+§,a)", "IFERROR(a+§,a)", "IFERROR(MAX(a,b),a)",
		"IF(ISTEXT(b),a+1,IFERROR(a-§,a))", "§-a", "a*0.5+§", "IF(a>9,a,a+§)", "IF(ISTEXT(b),a*2,a+1)", "a+LET(c,§,a)", "SUM(a,b)")
	body = m.fill(body, func() string {
		return m.pick("b", "IF(ISNUMBER(b),b,0.5)", "IFERROR(1+SIGN(b)/64,1)", "ISERROR(b)", "LET(c,ISTEXT(b),c*$A$2)")
	})
	return m.pick("LAMBDA(a,b,"+body+")", "LAMBDA(a,b,"+body+")", "LAMBDA(a,b,"+body+")", m.pick("MAX", "MIN", "SUM"))
}

func (m formulaMaker) scanOf(name, array string) string {
	return name + "(" + m.pick("0", "1", "-2.5", "", "$A$2", "$D$2") + "," + array + "," + m.step() + ")"
}

// stages is a column that has gone through so many filters, maps and scans.
func (m formulaMaker) stages(depth int, last string) string {
	if depth == 0 {
		return m.array(m.IntN(2), last)
	}
	switch m.IntN(5) {
	case 0:
		return "FILTER(" + m.array(m.IntN(2), last) + "," + m.condition(last) + m.pick("", ",0", `,""`, ",$A$1:$A$3") + ")"
	case 1:
		return "LET(x," + m.stages(depth-1, last) + ",FILTER(x,IF(ISNUMBER(x),x>0.5)))"
	case 2:
		return "MAP(FILTER(" + m.array(0, last) + "," + m.condition(last) + "),LAMBDA(v,IFERROR(v*v,-1)))"
	}
	return m.scanOf("SCAN", m.stages(depth-1, last))
}

func (m formulaMaker) pipeline(last string) string {
	stages := m.stages(1+m.IntN(2), last)
	return "=" + m.pick(stages, stages, m.fold()+"("+stages+")", m.fold()+"(2*"+stages+")", m.scanOf("REDUCE", m.stages(m.IntN(2), last)))
}

func pipelinesAgree(t *testing.T, seed uint64, count, rows int, options core.Options, executor core.Executor) {
	t.Helper()
	m := formulaMaker{rand.New(rand.NewPCG(seed, 2)), rows}
	formulas := make([]string, count)
	for i := range formulas {
		formulas[i] = m.pipeline(strconv.Itoa(rows))
	}
	ran := sameResults(t, m.messyColumns(), formulas, rows, options)
	assert.Greater(t, ran[executor], count/5, "formulas by executor: %v", ran)
}

func TestPipelinesAgreeWithInterpreter(t *testing.T) {
	for seed := range uint64(3) {
		pipelinesAgree(t, seed, sheettest.Fewer(300), 300, core.Options{}, core.Vector)
	}
	pipelinesAgree(t, 3, 40, 9000, core.Options{}, core.Vector)
	t.Run("device", func(t *testing.T) {
		pipelinesAgree(t, 4, 16, 1000, core.Options{Device: devicetest.Device(t)}, core.OpenCL)
	})
}

// Each of these must take the fast path, and give the interpreter's bits however long it is.
func TestLongPipelinesAreExact(t *testing.T) {
	const rows = 40_000
	m := formulaMaker{rand.New(rand.NewPCG(7, 2)), rows}
	cells := m.messyColumns()
	for _, text := range sheettest.Sample([]string{
		`=FILTER(D:D,A:A>2)`,
		`=FILTER(A1:D§,ISNUMBER(C1:C§))`,
		`=SUM(FILTER(A1:A§,A1:A§>14))`,
		`=AVERAGE(FILTER(A:A*0.1,ISNUMBER(C:C)))`,
		`=COUNT(FILTER(A1:D§,A1:A§>1))`,
		`=SCAN(0,D1:D§,LAMBDA(n,x,n+ISTEXT(x)))`,
		`=A1:A§/SUM(FILTER(A1:A§,A1:A§>0))-SUM((A1:A§-REDUCE(0,A1:A§,MAX))^2)`,
		`=REDUCE(0,SEQUENCE(§),LAMBDA(a,b,a+b))`,
		`=MAX(SCAN(,A1:A§,MAX)-A1:A§)`,
		`=SCAN(,FILTER(C1:C§,NOT(ISERROR(C1:C§))*ISNUMBER(C1:C§)),MIN)`,
		`=REDUCE(5,FILTER(A1:A§,A1:A§>0),LAMBDA(a,b,IF(b>3,a+INT(b),a)))`,
	}) {
		text = strings.ReplaceAll(text, "§", strconv.Itoa(rows))
		t.Run(text, func(t *testing.T) {
			assert.Equal(t, 1, sameResults(t, cells, []string{text}, rows, core.Options{})[core.Vector])
			assert.Equal(t, 1, sameResults(t, cells, []string{text}, rows, core.Options{Device: devicetest.Device(t)})[core.OpenCL])
		})
	}
}

func TestFilteredSumsFilledDownAreExact(t *testing.T) {
	m := formulaMaker{rand.New(rand.NewPCG(10, 2)), 9000}
	formulas := []string{`@=SUM(FILTER($A$1:$A$9000,ABS($A$1:$A$9000-A3)<2))`, `@=AVERAGE(FILTER($A$1:$A$9500,$A$1:$A$9500>A3,0))`}
	assert.Greater(t, sameResults(t, m.messyColumns(), formulas, 60, core.Options{})[core.Vector], 30)
	assert.Greater(t, sameResults(t, m.messyColumns(), formulas, 60, core.Options{Device: devicetest.Device(t)})[core.OpenCL], 30)
}

func TestLongRunningSumsOnADeviceAreWithinTolerance(t *testing.T) {
	const rows = 20_000
	rng, terms := rand.New(rand.NewPCG(8, 2)), make([]any, rows)
	for i := range terms {
		terms[i] = rng.NormFloat64() / 100
	}
	cells := sheettest.Cells{"A1": terms, "B1": "=SCAN(0,A1:A20000,LAMBDA(a,b,a+b))", "C1": "=SCAN(1,A1:A20000,LAMBDA(a,b,a*(1+b)))"}
	engine := sheettest.New(t, cells, core.Options{Device: devicetest.Device(t)})
	report, err := engine.Recalc(t.Context())
	require.NoError(t, err)
	require.Equal(t, 2, report.Cells[core.OpenCL])
	sheet, sum, size, product := engine.Book().Sheets[0].Cells, 0.0, 0.0, 1.0
	for row := range rows {
		x, tolerance := sheet.At(row, 0).Float(), float64(row+1)*0x1p-52
		sum, size, product = sum+x, size+math.Abs(x), product*(1+x)
		require.InDelta(t, sum, sheet.At(row, 1).Float(), tolerance*size)
		require.InEpsilon(t, product, sheet.At(row, 2).Float(), tolerance)
	}
}

func TestPipelineRules(t *testing.T) {
	const rows = 6000
	column := func(first ...any) []any { return append(first, make([]any, rows-len(first))...) }
	cells := sheettest.Cells{
		"A1": column(0.1, 0.2, -0.3), "B1": column(1e308, 1e308, -1e308, -1e308), "C1": column(1e-200, 1e-200, 1e200), "D6000": 1,
	}
	for _, tc := range []struct{ rule, formula string }{
		{"a short sum snaps to zero", `=SUM(FILTER(A1:A6000,A1:A6000<>0))`},
		{"an overflow lasts", `=REDUCE(0,B1:B6000,LAMBDA(a,b,a+b))`},
		{"an underflow lasts", `=REDUCE(1,C1:C6000,LAMBDA(a,b,IF(b,a*b,a)))`},
		{"unused rows are kept", `=SUM(FILTER(D:D,A:A=0))`},
		{"a filter for each element", `=MAP(A1:A64,LAMBDA(v,SUM(FILTER(A1:A6000,A1:A6000>v,7))))`},
		{"a scan for each element", `=MAP(A1:A64,LAMBDA(v,REDUCE(0,A1:A300,LAMBDA(a,b,a+(b>v)))))`},
		{"a fold feeds a filter", `=LET(t,SUM(A1:A6000*A1:A6000),FILTER(A1:A6000,A1:A6000>t))`},
		{"a scan goes row by row", `=SCAN(0,A1:D300,MAX)*{1,2,3,4}`},
		{"nothing is kept", `=FILTER(A1:A6000,A1:A6000>5,"none")`},
		{"a condition is an error", `=FILTER(A1:A6000,1/A1:A6000)`},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			sameResults(t, cells, []string{tc.formula}, rows, core.Options{})
			sameResults(t, cells, []string{tc.formula}, rows, core.Options{Device: devicetest.Device(t)})
		})
	}
}
