package lazy_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/fn/library"
	"github.com/calc/calc/internal/sheettest"
)

// elementwise spells each operator and choice, and each function with a vector form for each count of arguments. A ? is an operand.
func elementwise() []string {
	texts := []string{
		"-?", "?%", "+?*?", "IF(?,?)", "IF(?,?,?)", "IF(?,,?)", "IF(?,?,)", "IFERROR(?/?,?)", "IFNA(?,?)", "CHOOSE(?,?,?)",
		"IFS(?,?,?,?)", "SWITCH(?,?,?,?)", "SWITCH(?,?,?)", "(LEFT(?)=?)*?", "IF(?>?,?)=?", "LET(x,?-?,x*x+x)", "ROUND(?,)",
	}
	for op := range strings.FieldsSeq("+ - * / ^ = <> < <= > >=") {
		texts = append(texts, "?"+op+"?")
	}
	for _, name := range library.Names() {
		if f := library.Lookup(name); (f.Op != nil || f.Vector != nil) && !f.Draws() {
			least, most := f.Arity()
			for n := max(least, 1); n <= min(most, len(f.Params)); n++ {
				texts = append(texts, name+"(?"+strings.Repeat(",?", n-1)+")")
			}
		}
	}
	return texts
}

// Texts come with the edits, and leave a few rows to the interpreter.
func TestProgramsAgreeWithPlainArrays(t *testing.T) {
	const rows = 600
	numeric := []any{nil, true, false, 0, 1, 1, 2, 3, 12, -1, 0.05, 0.5, 2.5, 0.1 + 0.2, 45_000, 1e300, "#N/A", "#DIV/0!"}
	for seed := range *seeds {
		rng, cells := rand.New(rand.NewPCG(seed, 3)), sheettest.Cells{}
		for _, column := range "ABCDEF" {
			for row := range rows {
				cells[fmt.Sprintf("%c%d", column, row+1)] = numeric[rng.IntN(len(numeric))]
			}
		}
		plain, fast := sheettest.New(t, cells, core.Options{ScalarOnly: true}), sheettest.New(t, cells, core.Options{})
		for _, edits := range []sheettest.Cells{{}, {"A7": "", "B7": "ant", "B9": ""}, {"A3": "3", "B3": "TRUE", "C5": "bee", "A7": "Ant"}} {
			sheettest.Set(t, plain, edits)
			sheettest.Set(t, fast, edits)
			for _, text := range sheettest.Sample(elementwise()) {
				for i := 0; strings.Contains(text, "?"); i++ {
					operand := fmt.Sprintf("%[1]c1:%[1]c%[2]d", 'A'+i, rows)
					if i > 0 && rng.IntN(3) == 0 {
						operand = []string{"0", "1", "2", "0.5", "TRUE", `""`, `"ant"`, `"2"`, "Z1", "{3}", "NA()"}[rng.IntN(11)]
					}
					text = strings.Replace(text, "?", operand, 1)
				}
				got, want := elements(sheettest.Value(t, fast, text)), elements(sheettest.Value(t, plain, text))
				require.Len(t, got, len(want), text)
				for i := range want {
					if !value.Same(got[i], want[i]) {
						t.Errorf("%s in row %d = %s, want %s", text, i+1, got[i], want[i])
						break
					}
				}
			}
		}
	}
}

func elements(column value.Value) []value.Value {
	rows, _ := column.Shape()
	all := make([]value.Value, rows)
	for row := range all {
		all[row] = column.At(row, 0)
	}
	return all
}

// Tests that pass from few rows to all, and factors that differ in each formula, meet both ways of computing a masked array.
func TestBroadTestsAgreeWithPlainOnes(t *testing.T) {
	for seed := range *seeds {
		for _, rows := range []int{2500, 4200} {
			m := &maker{Rand: rand.New(rand.NewPCG(seed, uint64(rows))), rows: rows}
			agree(t, m, 10, 20, func(m *maker) string {
				m.span()
				test := m.pick("([C]>$C1)", "([C]>$C1)*([B]<>$B1)", "([A]<>$A1)", "(([B]<$B1)+([D]>$D1))", `(LEFT([A])<>"a")*([D]<$D1)`)
				factor := m.pick("([C]-$C1)", "[D]*(1+$B1/100)", "ROUND([D]/$C1,2)", "MONTH(ABS([D])*$B1)", "LEN([A]&$B1)", "10^([B]*$B1)")
				return m.fill(fmt.Sprintf(m.pick(
					"SUM(%s*%s)", "SUMPRODUCT(--%s,%s)", "AVERAGE(IF(%s,%s))", "COUNT(1/(%s)*%s)", "MAX(IF(%s,%s))", "MEDIAN(IF(%s,%s))",
					`AVERAGE(IF(%s,%s,""))`, `MIN(IFERROR(%s*%s,""))`, `COUNT(IF(%s,%s,[A]))`, `SUM(IFERROR(%s*%s,LEFT([A])))`,
					`SUM(IFERROR(%[2]s/[B],""))`, `AVERAGE(IF([B],%[2]s,""))`, `AVERAGE(IFERROR(%[2]s,[A]))`,
					"SUM(FILTER(%[2]s,%[1]s))", `CONCAT(TAKE(FILTER([A],%s*%s,"none"),-9))`,
				), test, factor), 0)
			})
		}
	}
}
