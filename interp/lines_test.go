package interp_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
)

// A modeller edits a model of items by periods, which runs across or down. The first two items are inputs. A formula
// reads earlier items up to its own period, and any item in earlier periods, so there are groups but no cycles.
// Every fourth item is kept free for the spills of the one before.
type modeller struct {
	editor
	across bool
}

const modelItems, modelPeriods = 14, 90

func (m modeller) cell(item, period int) grid.Pos {
	if m.across {
		return grid.Pos{Row: item, Col: period}
	}
	return grid.Pos{Row: period, Col: item}
}

// A placement fills some cells with a constant, or with copies of a formula.
type placement struct {
	grid.Rect
	constant any
	formula  *model.Formula
}

func (p placement) String() string { return fmt.Sprint(p.Rect, " ", p.constant, " ", p.formula) }

func (m modeller) placement() placement {
	item, from := m.IntN(modelItems), 1+m.IntN([]int{2, modelPeriods}[m.IntN(2)])
	to := min(modelPeriods, from+[]int{0, 3, 12, modelPeriods, modelPeriods}[m.IntN(5)])
	if item < 2 || item%4 == 1 || m.IntN(6) == 0 {
		return placement{Rect: m.cell(item, from).Rect(), constant: m.constant()}
	}
	kinds := []model.Kind{model.Plain, model.Plain, model.Plain, model.Array, model.Dynamic}
	f := &model.Formula{Origin: m.cell(item, from), Kind: kinds[m.IntN(len(kinds))]}
	text := m.pick(
		"N(<now>)+COUNT(<last>)", "IFERROR(MOD(<last>*3+<now>,11),1)", "IF(ISNUMBER(<now>),<now>,<last>)", `LEFT(<last>&<now>,3)`,
		"SUM(<todate>)", "MAX(<todate>)", "COUNTA(<todate>)", "AVERAGE(<ahead>)", "MIN(<rest>)", "SUBTOTAL(9,<todate>)", "COUNT(<past>)",
		"SUMIF(<inputs>,<now>,<inputs>)", "SUM(IF(ISNUMBER(<todate>),1,2))", "SUMPRODUCT(--ISTEXT(<ahead>))", "COUNT(<inputs>,<last>)",
		"MIN(9,SUMPRODUCT(<todate>,<todate>))", "SUMPRODUCT(<ahead>,<ahead>)", "IFERROR(ROUND(STDEV(<todate>),6),0)",
		"OFFSET(<last>,0,0)", `INDIRECT(ADDRESS(ROW(<now>),COLUMN(<now>)))`, "ISFORMULA(<now>)", "<now>", "ROW()+COLUMN()",
	)
	last := item
	if item%4 == 0 && m.IntN(2) == 0 {
		if f.Kind, text = model.Dynamic, "SEQUENCE(1+COUNT(<now>))"; !m.across {
			text = "TRANSPOSE(" + text + ")"
		}
	} else if item%4 == 2 && m.IntN(4) == 0 {
		last, text = item+1, "N(<now>)+1"
	}
	f.Text = regexp.MustCompile("<[a-z]+>").ReplaceAllStringFunc(text, func(what string) string { return m.reference(what, item, from) })
	return placement{Rect: f.Origin.Rect().Union(m.cell(last, to).Rect()), formula: f}
}

func (m modeller) reference(what string, item, period int) string {
	fixed := func(at grid.Pos) string { return fmt.Sprintf("$%s$%d", grid.ColumnName(at.Col), at.Row+1) }
	earlier, other, input := m.IntN(item), m.IntN(modelItems), m.IntN(2)
	return map[string]string{
		"<now>":    m.cell(earlier, period).String(),
		"<last>":   m.cell(other, period-1).String(),
		"<todate>": fixed(m.cell(earlier, 0)) + ":" + m.cell(earlier, period).String(),
		"<past>":   fixed(m.cell(other/2, 0)) + ":" + m.cell(other, period-1).String(),
		"<ahead>":  m.cell(input, period).String() + ":" + m.cell(input, period+40).String(),
		"<rest>":   m.cell(input, period).String() + ":" + fixed(m.cell(input, modelPeriods)),
		"<inputs>": fixed(m.cell(input, 0)) + ":" + fixed(m.cell(input, modelPeriods)),
	}[what]
}

// apply makes a placement. With apart, each cell gets a spelling of its own, so that none is a copy of another.
func (p placement) apply(t *testing.T, engine core.Engine, apart bool) {
	t.Helper()
	switch {
	case p.formula == nil:
		sheettest.Set(t, engine, cells{p.Rect.String(): p.constant})
	case !apart:
		require.NoError(t, engine.PlaceCopies(model.Area{Rect: p.Rect}, p.formula))
	default:
		for i := range p.Size() {
			at := grid.Pos{Row: p.Top + i%p.Rows(), Col: p.Left + i/p.Rows()}
			text := formula.Shift(p.formula.Text, at.Row-p.Top, at.Col-p.Left) + strings.Repeat(" ", at.Row%2+2*(at.Col%2))
			require.NoError(t, engine.Place(model.Area{Rect: at.Rect()}, &model.Formula{Text: text, Origin: at, Kind: p.formula.Kind}))
		}
	}
}

func TestLinesOfCopiesAgreeWithSeparateFormulas(t *testing.T) {
	for seed := range uint64(sheettest.Fewer(12)) {
		m := modeller{editor{rand.New(rand.NewPCG(seed, 1))}, seed%3 > 0}
		everything := m.cell(0, 0).Rect().Union(m.cell(modelItems, modelPeriods).Rect()).String()
		engine, separate := sheettest.New(t, nil, core.Options{Threads: 3}), sheettest.New(t, nil, core.Options{ScalarOnly: true})
		var history []placement
		for i := range 2 * modelPeriods {
			history = append(history, placement{Rect: m.cell(i%2, i/2).Rect(), constant: m.IntN(9)})
		}
		for round, done := 0, 0; round < 16; round++ {
			for range 1 + m.IntN(max(3, 50-50*round)) {
				history = append(history, m.placement())
			}
			for ; done < len(history); done++ {
				history[done].apply(t, engine, false)
				history[done].apply(t, separate, true)
			}
			if round%5 == 4 {
				engine = engine.Clone()
			}
			want := rounded(t, separate.Clone(), everything) // which has never been calculated
			require.Equal(t, want, rounded(t, engine, everything), "seed %d after %v", seed, history[2*modelPeriods:])
			require.Empty(t, engine.Cycles())
		}
	}
}

func TestAnEditToALineRunsOnlyWhatItAffects(t *testing.T) {
	engine := calculated(t, cells{"A1:ALL1": 1, "A2:ALL2": "=A1*2", "A3:ALL3": "=SUM($A2:A2)", "A5:A104": "=SUM(A$2:B$2*ROW())"})
	sheettest.Set(t, engine, cells{"ALJ1": 2})
	require.Equal(t, 1+3, recalc(t, engine))
	sheettest.Set(t, engine, cells{"ALK2": "=7", "A50": "=SUM(ALL3:ALL4*1)"})
	require.Equal(t, 1+2+1, recalc(t, engine))
	expect(t, engine, `A49:A51`, `{196;2007;204}`)
}
