package interp_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/sheettest"
)

// An editor makes random edits to a sheet of inputs, formulas and, in every
// third column, spills. Formulas read the columns to their left and their own
// column above, so there are recurrences but no cycles.
type editor struct{ *rand.Rand }

const (
	editedRows = 90
	editedCols = 12
)

func (e editor) constant() any {
	return []any{nil, "pear", "", true, "#N/A", e.IntN(4), e.IntN(4), e.IntN(9), e.NormFloat64(), e.NormFloat64()}[e.IntN(10)]
}

func (e editor) edit() cells {
	col, top := e.IntN(editedCols), 2+e.IntN(editedRows)
	bottom := min(editedRows+2, top+[]int{0, 0, 3, editedRows}[e.IntN(4)])
	name := grid.ColumnName(col)
	target := fmt.Sprintf("%s%d:%s%d", name, top, name, bottom)
	switch {
	case col < 2 || e.IntN(3) == 0:
		return cells{fmt.Sprint(name, top): e.constant()}
	case col%3 == 2:
		spill := e.pick("=SEQUENCE(1+COUNT(<range>))", "=FILTER(<A>$1:<A>$40,ISNUMBER(<B>$1:<B>$40),0)", "=<range>")
		return cells{name + "1": e.expand(spill, col, 1)}
	}
	return cells{target: "@" + e.expand(e.pick(
		"=<cell>+<cell>", "=IFERROR(<cell>*2,<above>)", "=N(<above>)+COUNT(<range>)", "=SUM(<range>)", "=MAX(<A>$1:<A><row>)",
		"=IF(ISNUMBER(<cell>),<cell>,<above>)", "=COUNTIF(<A>:<A>,<cell>)", "=MATCH(<cell>,<A>$1:<A>$80,0)", `=<cell>&""`,
		`=SUMIF(<A>$1:<A>$70,">1",<B>$3)`, `=INDIRECT("<A>"&ROW())`, "=SUM(OFFSET($A$1,ROW(),<left>,3))", "=COUNT(<A>$1:INDEX(<B>:<B>,ROW()))",
	), col, top)}
}

func (e editor) pick(options ...string) string { return options[e.IntN(len(options))] }

func (e editor) expand(template string, col, row int) string {
	left := func() string { return grid.ColumnName(e.IntN(col)) }
	for strings.Contains(template, "<cell>") {
		template = strings.Replace(template, "<cell>", fmt.Sprint(left(), e.pick("", "", "$"), max(1, row+e.IntN(5)-2)), 1)
	}
	return strings.NewReplacer(
		"<range>", fmt.Sprintf("%s%d:%s%d", left(), max(1, row-e.IntN(4)), left(), row+e.IntN(9)),
		"<above>", fmt.Sprint(grid.ColumnName(col), row-1),
		"<A>", left(), "<B>", left(), "<row>", fmt.Sprint(row), "<left>", fmt.Sprint(e.IntN(col)),
	).Replace(template)
}

func TestIncrementalAgreesWithFull(t *testing.T) {
	const everything = "A1:Z150"
	for seed := range uint64(sheettest.Fewer(16)) {
		e := editor{rand.New(rand.NewPCG(seed, 0))}
		engine := sheettest.New(t, nil, core.Options{Threads: 3})
		var history []cells
		for round := range 25 {
			for range 1 + e.IntN(max(3, 60-60*round)) {
				history = append(history, e.edit())
				sheettest.Set(t, engine, history[len(history)-1])
			}
			if round%5 == 4 {
				engine = engine.Clone()
			}
			recalc(t, engine)
			if len(engine.Cycles()) > 0 {
				break // a wide spill has made one, and which cells are in it depends on the order
			}
			full := engine.Clone()
			full.Rebind()
			require.Equal(t, rounded(t, full, everything), rounded(t, engine, everything), "seed %d after %v", seed, history)
		}
	}
}

// rounded allows for the tolerance of running and sliding aggregates.
func rounded(t *testing.T, engine core.Engine, area string) []string {
	t.Helper()
	return strings.Split(sheettest.Value(t, engine, fmt.Sprintf("IF(ISNUMBER(%[1]s),ROUND(%[1]s,9),%[1]s)", area)).String(), ";")
}
