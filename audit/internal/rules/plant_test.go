package rules_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/audit/internal/rules"
	"github.com/calc/calc/audit/internal/survey"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// A planted fault is found if one with its code is reported in its cells.
type planted struct {
	code string
	model.Area
	what string
	edit func(core.Engine) error
}

func (p planted) isAmong(faults []rules.Fault) bool {
	return slices.ContainsFunc(faults, func(f rules.Fault) bool {
		isKind := f.Code == p.code || p.code == rules.InconsistentFormula && f.Code == rules.ShortRange // a slip may shorten a range
		return isKind && f.Sheet == p.Sheet && f.Overlaps(p.Rect)
	})
}

// A planter draws faults for a workbook. It shares no judgement with the rules: copies are those whose texts are.
type planter struct {
	*survey.Survey
	engine core.Engine
	rng    *rand.Rand
	// runs are rows and columns of three copies or more, and totals the lines that are a SUM or an AVERAGE of one range.
	runs   []model.Area
	totals []core.Line
	// inputs are numbers that formulas refer to singly, with a label just before them and no number just after.
	inputs []model.Place
}

var isTotal = regexp.MustCompile(`^\+?(SUM|AVERAGE)\([$A-Z0-9]+:[$A-Z0-9]+\)$`)

func newPlanter(t *testing.T, engine core.Engine, rng *rand.Rand) *planter {
	t.Helper()
	p := &planter{Survey: surveyOf(t, engine), engine: engine, rng: rng}
	for _, line := range p.Lines {
		if line.Formula.Kind != model.Plain {
			continue
		}
		for _, step := range []grid.Pos{{Row: 1}, {Col: 1}} {
			if run := p.runFrom(first(line.Area), step); run.Size() >= 3 && len(line.Reads) > 0 {
				p.runs = append(p.runs, run)
			}
		}
		if isTotal.MatchString(line.Formula.Text) {
			p.totals = append(p.totals, line)
		}
	}
	for _, in := range p.Inputs {
		at := first(in.Area)
		isLabelled := p.cell(at, 0, -1).IsText() || p.cell(at, 0, -1) == grid.Blank && p.cell(at, 0, -2).IsText()
		if in.Size() == 1 && p.cell(at, 0, 0).IsNumber() && isLabelled && !p.cell(at, 0, 1).IsNumber() {
			p.inputs = append(p.inputs, at)
		}
	}
	return p
}

func first(area model.Area) model.Place { return model.Place{Sheet: area.Sheet, Pos: area.First()} }

func moved(at model.Place, rows, cols int) model.Place {
	return model.Place{Sheet: at.Sheet, Pos: grid.Pos{Row: at.Row + rows, Col: at.Col + cols}}
}

func (p *planter) cell(at model.Place, rows, cols int) grid.Cell {
	if at = moved(at, rows, cols); at.Row < 0 || at.Col < 0 {
		return grid.Blank
	}
	return p.Book.Sheets[at.Sheet].Cells.At(at.Row, at.Col)
}

// runFrom returns the copies that begin at a cell, or nothing if they begin before it.
func (p *planter) runFrom(at model.Place, step grid.Pos) (run model.Area) {
	own := p.LineAt(at).Formula
	isCopy := func(steps int) bool {
		other := moved(at, steps*step.Row, steps*step.Col)
		return other.Row >= 0 && other.Col >= 0 && p.LineAt(other) != nil && own.IsCopy(p.LineAt(other).Formula)
	}
	for n := 0; !isCopy(-1) && isCopy(n); n++ {
		run = model.Area{Sheet: at.Sheet, Rect: at.Rect().Union(moved(at, n*step.Row, n*step.Col).Rect())}
	}
	return run
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

// site draws the start, the end or, as often as both, the middle of a run.
func (p *planter) site() (at model.Place, where string) {
	run := pick(p.rng, p.runs...)
	middle := 1 + p.rng.IntN(run.Size()-2)
	i := pick(p.rng, 0, middle, middle, run.Size()-1)
	return moved(first(run), i/run.Cols(), i%run.Cols()), fmt.Sprint("in ", run.Rect)
}

func (p *planter) textAt(at model.Place) string { return p.LineAt(at).Formula.TextAt(at.Pos) }

// terms returns those of a formula that are of a kind, from left to right.
func terms(text string, kind formula.Kind) []*formula.Node {
	root, err := formula.Parse(text)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(pattern.Terms(root), func(n *formula.Node) bool { return n.Kind != kind })
}

func splice(text string, from, to int, with string) string { return text[:from] + with + text[to:] }

func setFormula(area model.Area, text string) func(core.Engine) error {
	return func(e core.Engine) error {
		return e.Place(area, &model.Formula{Text: text, Origin: area.First(), Entered: true})
	}
}

func (p *planter) oddFormula() (planted, bool) {
	if len(p.runs) == 0 {
		return planted{}, false
	}
	return p.slipAt(p.site())
}

func (p *planter) slipAt(at model.Place, where string) (planted, bool) {
	text := p.textAt(at)
	odd := pick(p.rng, p.misdirect, p.misdirect, p.reanchor, p.swapOperator, p.swapFunction, p.addConstant)(text)
	what := fmt.Sprintf("%s: =%s for =%s", where, odd, text)
	return planted{rules.InconsistentFormula, at.Area(), what, setFormula(at.Area(), odd)}, odd != text && p.engine.Check(odd, at) == nil
}

// changeReference returns a formula with one of its references changed.
func (p *planter) changeReference(text string, change func(from, to *formula.Corner)) string {
	refs := terms(text, formula.Reference)
	if len(refs) == 0 {
		return text
	}
	n := pick(p.rng, refs...)
	if change(&n.Ref.From, &n.Ref.To); n.Ref.Shape > formula.Rectangle || min(n.Ref.From.Row, n.Ref.From.Col) < 0 {
		return text
	}
	return splice(text, n.Pos, n.End, n.Ref.String())
}

func (p *planter) misdirect(text string) string {
	by := pick(p.rng, grid.Pos{Row: -1}, grid.Pos{Row: 1}, grid.Pos{Col: -1}, grid.Pos{Col: 1})
	return p.changeReference(text, func(from, to *formula.Corner) {
		from.Row, from.Col, to.Row, to.Col = from.Row+by.Row, from.Col+by.Col, to.Row+by.Row, to.Col+by.Col
	})
}

func (p *planter) reanchor(text string) string {
	return p.changeReference(text, func(from, to *formula.Corner) {
		anchor := !from.AbsRow && !from.AbsCol
		from.AbsRow, from.AbsCol, to.AbsRow, to.AbsCol = anchor, anchor, anchor, anchor
	})
}

func (p *planter) swapOperator(text string) string {
	ops := terms(text, formula.Binary)
	if len(ops) == 0 {
		return text
	}
	n := pick(p.rng, ops...)
	if n.Op < formula.OpAdd || n.Op > formula.OpPow {
		return text
	}
	return splice(text, n.Args[0].End, n.Args[1].Pos, pick(p.rng, "+", "-", "*", "/"))
}

func (p *planter) swapFunction(text string) string {
	swap := pick(p.rng, [][2]string{{"SUM(", "AVERAGE("}, {"AVERAGE(", "SUM("}, {"MAX(", "MIN("}, {"MIN(", "MAX("}, {"EXP(", "LN("}}...)
	return strings.Replace(text, swap[0], swap[1], 1)
}

func (p *planter) addConstant(text string) string {
	return fmt.Sprintf(pick(p.rng, "%s+100", "%s-1", "(%s)*1.05"), text)
}

func (p *planter) hardcoded() (planted, bool) {
	if len(p.runs) == 0 {
		return planted{}, false
	}
	at, where := p.site()
	was := p.cell(at, 0, 0)
	typed := pick(p.rng, was, grid.Number(math.Round(was.Float()*110+100)/100))
	what := fmt.Sprintf("%s: %v for =%s, %v", where, typed.Float(), p.textAt(at), was.Float())
	return planted{rules.Hardcoded, at.Area(), what, func(e core.Engine) error { return e.Fill(at.Area(), typed) }}, was.IsNumber()
}

// shortRange drops a number from either end of a total of three cells or more, in one cell or in all its copies.
func (p *planter) shortRange() (planted, bool) {
	if len(p.totals) == 0 {
		return planted{}, false
	}
	line := pick(p.rng, p.totals...)
	area, i := line.Area, p.rng.IntN(line.Size())
	if p.rng.IntN(2) == 0 {
		area = moved(first(area), i/area.Cols(), i%area.Cols()).Area()
	}
	text := p.textAt(first(area))
	n := terms(text, formula.Reference)[0]
	r := pattern.Rect(n.Ref)
	end, step := pick(p.rng, &n.Ref.From, &n.Ref.To), 1
	dropped := model.Place{Sheet: area.Sheet, Pos: grid.Pos{Row: end.Row, Col: end.Col}}
	if end == &n.Ref.To {
		step = -1
	}
	end.Row, end.Col = end.Row+step*min(1, r.Rows()-1), end.Col+step*min(1, r.Cols()-1)
	short := splice(text, n.Pos, n.End, n.Ref.String())
	// Copies that all move along their range are a window, and a shorter window is no total that stops short.
	isWindow := area.Rows() > 1 && r.Rows() > 1 || area.Cols() > 1 && r.Cols() > 1
	ok := r.Size() >= 3 && min(r.Rows(), r.Cols()) == 1 && p.cell(dropped, 0, 0).IsNumber() && !isWindow
	return planted{rules.ShortRange, area, fmt.Sprintf("=%s for =%s", short, text), setFormula(area, short)}, ok
}

func (p *planter) unusedInput() (planted, bool) {
	if len(p.inputs) == 0 {
		return planted{}, false
	}
	at := pick(p.rng, p.inputs...)
	return pick(p.rng, p.typeIntoReaders, p.redirectReaders, p.addAssumption)(at)
}

func (p *planter) typeIntoReaders(at model.Place) (planted, bool) {
	return p.cutOff(at, "typed into its readers", func(formula.Ref) string { return fmt.Sprintf("(%v)", p.cell(at, 0, 0).Float()) })
}

func (p *planter) redirectReaders(at model.Place) (planted, bool) {
	by := pick(p.rng, -1, 1)
	fault, ok := p.cutOff(at, "its readers pointed at a neighbour", func(r formula.Ref) string {
		r.From.Row, r.To.Row = r.From.Row+by, r.To.Row+by
		return r.String()
	})
	return fault, ok && p.cell(at, by, 0).IsNumber()
}

// cutOff rewrites the references to an input. It fails if something would still read it, such as a range or a name.
func (p *planter) cutOff(at model.Place, what string, rewrite func(formula.Ref) string) (planted, bool) {
	var edits []func(core.Engine) error
	for _, readers := range p.engine.Readers(context.Background(), at.Area()) {
		for pos := range p.Book.Sheets[readers.Sheet].Cells.Filled(readers.Rect) {
			reader := model.Place{Sheet: readers.Sheet, Pos: pos}
			text := p.textAt(reader)
			for _, n := range slices.Backward(terms(text, formula.Reference)) {
				isOnSheet := cmp.Or(n.Ref.Sheet, p.Book.Sheets[reader.Sheet].Name) == p.Book.Sheets[at.Sheet].Name
				if isOnSheet && pattern.Rect(n.Ref) == at.Rect() {
					text = splice(text, n.Pos, n.End, rewrite(*n.Ref))
				}
			}
			if text == p.textAt(reader) || p.LineAt(reader).Formula.Kind != model.Plain {
				return planted{}, false
			}
			edits = append(edits, setFormula(reader.Area(), text))
		}
	}
	return planted{rules.UnusedInput, at.Area(), what, func(e core.Engine) (err error) {
		for _, edit := range edits {
			err = cmp.Or(err, edit(e))
		}
		return err
	}}, len(edits) > 0
}

// addAssumption writes a label and a number in the first free row under an input, or else below all that is on its sheet.
func (p *planter) addAssumption(under model.Place) (planted, bool) {
	at := moved(under, 1, 0)
	if p.rng.IntN(3) == 0 {
		at.Row = p.Book.Sheets[at.Sheet].Cells.Used(grid.Whole()).Bottom + 1
	}
	for p.cell(at, 0, -2) != grid.Blank || p.cell(at, 0, -1) != grid.Blank || p.cell(at, 0, 0) != grid.Blank {
		at.Row++
	}
	label := pick(p.rng, "Inflation", "Wage growth", "Scrap rate", "Safety factor", "Lead time (days)", "Unit price")
	return planted{rules.UnusedInput, at.Area(), "a new " + label, func(e core.Engine) error {
		cells := []grid.Cell{e.Book().Strings.Intern(label), grid.Number(0.035)}
		return e.Write(model.Area{Sheet: at.Sheet, Rect: grid.Sized(moved(at, 0, -1).Pos, 1, 2)}, cells)
	}}, !p.IsRead(at.Area())
}

// pasteAt puts numbers in one formula's cell or in a small block of them: their results, or others.
func (p *planter) pasteAt(at model.Place) (planted, bool) {
	more := pick(p.rng, 0, 17.0)
	area := model.Area{Sheet: at.Sheet, Rect: grid.Sized(at.Pos, pick(p.rng, 1, 1, 1, 2), pick(p.rng, 1, 1, 1, 2))}
	var numbers []grid.Cell
	for i := range area.Size() {
		cell := moved(at, i/area.Cols(), i%area.Cols())
		if p.LineAt(cell) == nil {
			return planted{}, false
		}
		numbers = append(numbers, grid.Number(p.cell(cell, 0, 0).Float()+more))
	}
	return planted{rules.Hardcoded, area, fmt.Sprint("results plus ", more), func(e core.Engine) error { return e.Write(area, numbers) }}, true
}

// judgeRepairs counts the formulas that are expected in the cells of a planted fault, and lists those that were not there before.
func (p *planter) judgeRepairs(fault planted, faults []rules.Fault) (repairs int, wrong []string) {
	patternOf := func(f *model.Formula) pattern.Number {
		root, err := formula.Parse(f.Text)
		if err != nil {
			return pattern.Opaque
		}
		return pattern.Of(root, p.Book.Sheets[fault.Sheet].Name, f.Origin)
	}
	for _, f := range faults {
		if f.Formula == nil || f.Sheet != fault.Sheet || !f.Overlaps(fault.Rect) {
			continue
		}
		repairs++
		for pos := range p.Book.Sheets[f.Sheet].Cells.Filled(f.Intersect(fault.Rect)) {
			if was := p.LineAt(model.Place{Sheet: f.Sheet, Pos: pos}); was == nil || patternOf(was.Formula) != patternOf(f.Formula) {
				wrong = append(wrong, fmt.Sprintf("%s =%s", pos, f.Formula.TextAt(pos)))
				break
			}
		}
	}
	return repairs, wrong
}
