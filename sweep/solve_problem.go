package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/base/nearest"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/optimize"
)

// A Problem is what [Optimize] solves.
type Problem struct {
	// Sheet is that of the addresses and names that give none. The default is the first.
	Sheet string
	// Inputs are the cells to change: targets that hold no formulas.
	Inputs []string
	// Integers are those of them that must be whole numbers, and Binaries those that must be 0 or 1.
	Integers, Binaries []string
	// Minimize or Maximize, if either is set, is the objective: a cell or a formula.
	Minimize, Maximize string
	// Goals must all be met. An Output may be a range or a formula. An Input, if there is one, is changed too, from Min to Max.
	// A Tolerance is drawn on only if the goals cannot be met exactly.
	Goals []Goal
	// Constraints compare cells, ranges or formulas by <=, >= or =, as in "Used<=Stock", "A1*B1>=25" and "0<=Mix<=1".
	Constraints []string
}

// The solvers keep dense matrices. Excel's Solver takes 200 inputs and 100 constraints.
const maxInputs, maxConditions = 1000, 10000

// scratchName is one that no sheet of a workbook can have.
const scratchName = "[problem]"

// A statement is a [Problem] in terms of cells.
type statement struct {
	// Session is a fork of the caller's, with a sheet for the problem's formulas.
	*core.Session
	scratch model.Place  // the next free cell of that sheet
	spills  []core.Spill // the formulas on it

	inputs    []namedCell
	variables []optimize.Variable
	objective *namedCell
	sign      float64 // -1 to maximise
	// conditions has the goals, and then the constraints.
	conditions []condition
	goals      int
}

type namedCell struct {
	name string
	model.Place
}

func placesOf(cells []namedCell) (places []model.Place) {
	for _, cell := range cells {
		places = append(places, cell.Place)
	}
	return places
}

// A condition keeps the left cell less the right within a range.
type condition struct {
	left, right namedCell
	op          formula.Op
	tolerance   float64
}

func (c condition) String() string { return c.left.name + c.op.String() + c.right.name }

func (c condition) within() optimize.Range {
	switch c.op {
	case formula.OpLe:
		return optimize.Range{Min: math.Inf(-1)}
	case formula.OpGe:
		return optimize.Range{Max: math.Inf(1)}
	}
	return optimize.Range{}
}

func state(ctx context.Context, s *core.Session, p Problem) (*statement, error) {
	st := &statement{Session: s.Fork()}
	book := st.Book()
	p, err := st.qualified(p)
	if err != nil {
		return nil, err
	}
	st.scratch.Sheet = len(book.Sheets)
	book.AddSheet(scratchName)
	book.Scratch++
	st.RebindSheet(ctx, scratchName)
	for _, step := range []func(context.Context, Problem) error{st.addInputs, st.addIntegers, st.addObjective, st.addConditions} {
		if err := step(ctx, p); err != nil {
			return nil, err
		}
	}
	switch {
	case len(st.inputs) == 0:
		return nil, errors.New("a problem needs a cell to change")
	case st.objective == nil && len(st.conditions) == 0:
		return nil, errors.New("a problem needs an objective, a goal or a constraint")
	}
	return st, nil
}

// qualified returns a copy of a problem in which its Sheet is spelled out.
func (st *statement) qualified(p Problem) (Problem, error) {
	book := st.Book()
	sheet := book.SheetIndex(p.Sheet)
	switch {
	case p.Sheet == "":
		return p, nil
	case sheet < 0:
		return p, &model.NotFoundError{Kind: "sheet", Name: p.Sheet, Nearest: nearest.To(p.Sheet, book.SheetNames())}
	}
	texts := []*string{&p.Minimize, &p.Maximize}
	for _, list := range []*[]string{&p.Inputs, &p.Integers, &p.Binaries, &p.Constraints} {
		*list = slices.Clone(*list)
		for i := range *list {
			texts = append(texts, &(*list)[i])
		}
	}
	p.Goals = slices.Clone(p.Goals)
	for i := range p.Goals {
		texts = append(texts, &p.Goals[i].Output, &p.Goals[i].Input)
	}
	for _, text := range texts {
		if node, err := st.parse(*text); err == nil && *text != "" { // the others are refused where they are used
			qualify(book, node, sheet)
			*text = node.String()
		}
	}
	return p, nil
}

// qualify makes a formula mean, wherever it is read, what it means on one sheet.
func qualify(book *model.Book, n *formula.Node, sheet int) {
	if names := book.NameIndex(); n.Kind == formula.Name && n.Ref == nil && max(names.Index(n.Text, sheet), names.Index(n.Text, 0)) >= 0 {
		n.Ref = new(formula.Ref)
	}
	if n.Ref != nil && n.Ref.Sheet == "" && n.Ref.Book == "" {
		n.Ref.Sheet = book.Sheets[sheet].Name
	}
	for _, arg := range n.Args {
		qualify(book, arg, sheet)
	}
}

func (st *statement) addInputs(ctx context.Context, p Problem) error {
	for _, target := range p.Inputs {
		if err := st.addInput(ctx, target, 0, 0); err != nil {
			return fmt.Errorf("input %w", err)
		}
	}
	for _, goal := range p.Goals {
		if !(goal.Min <= goal.Max && goal.Tolerance >= 0 && math.Abs(goal.Value) <= math.MaxFloat64) {
			return errBadGoal
		}
		if goal.Input == "" {
			continue
		}
		if err := st.addInput(ctx, goal.Input, goal.Min, goal.Max); err != nil {
			return fmt.Errorf("input %w", err)
		}
	}
	return nil
}

// addInput adds the cells of a target that are not inputs yet. They are bounded unless low and high are both zero.
func (st *statement) addInput(ctx context.Context, target string, low, high float64) error {
	area, err := st.InputArea(ctx, target)
	if err != nil {
		return err
	}
	for i := range area.Size() {
		cell := st.cellOf(target, area, i)
		j := st.inputIndex(cell.Place)
		switch {
		case st.FormulaAt(ctx, cell.Place) != "":
			return fmt.Errorf("%s: it holds a formula; change a cell that holds a value", cell.name)
		case j < 0 && len(st.inputs) == maxInputs:
			return fmt.Errorf("%s: a problem has at most %d cells to change", target, maxInputs)
		case j < 0:
			v := optimize.Variable{Range: optimize.Range{Min: math.Inf(-1), Max: math.Inf(1)}}
			if start := cellAt(st, cell.Place); start.IsNumber() {
				v.Start = start.Float()
			}
			j, st.inputs, st.variables = len(st.inputs), append(st.inputs, cell), append(st.variables, v)
		}
		if v := &st.variables[j]; low != 0 || high != 0 {
			v.Min, v.Max = max(v.Min, low), min(v.Max, high)
		}
	}
	return nil
}

func (st *statement) inputIndex(at model.Place) int {
	return slices.IndexFunc(st.inputs, func(input namedCell) bool { return input.Place == at })
}

// cellOf returns a cell of an area, counting row by row. It goes by the area's name if it is the only one.
func (st *statement) cellOf(name string, area model.Area, i int) namedCell {
	at := placeIn(area, i)
	switch {
	case area.Size() == 1:
	case area.Sheet == st.scratch.Sheet:
		name = fmt.Sprintf("INDEX(%s,%d,%d)", name, at.Row-area.Top+1, at.Col-area.Left+1)
	default:
		name = st.Book().Address(at.Area())
	}
	return namedCell{name, at}
}

func placeIn(area model.Area, i int) model.Place {
	return model.Place{Sheet: area.Sheet, Pos: grid.Pos{Row: area.Top + i/area.Cols(), Col: area.Left + i%area.Cols()}}
}

func cellAt(e core.Engine, at model.Place) grid.Cell {
	return e.Book().Sheets[at.Sheet].Cells.At(at.Row, at.Col)
}

func (st *statement) addIntegers(ctx context.Context, p Problem) error {
	for k, target := range slices.Concat(p.Integers, p.Binaries) {
		area, err := st.InputArea(ctx, target)
		if err != nil {
			return fmt.Errorf("integer %w", err)
		}
		for i := range area.Size() {
			cell := st.cellOf(target, area, i)
			j := st.inputIndex(cell.Place)
			if j < 0 {
				return fmt.Errorf("integer %s: it is not one of the cells to change", cell.name)
			}
			v := &st.variables[j]
			if v.Integer = true; k >= len(p.Integers) {
				v.Min, v.Max = max(v.Min, 0), min(v.Max, 1)
			}
		}
	}
	return nil
}

func (st *statement) addObjective(ctx context.Context, p Problem) error {
	text := p.Minimize + p.Maximize
	switch st.sign = 1; {
	case text == "":
		return nil
	case text == p.Maximize:
		st.sign = -1
	case text != p.Minimize:
		return errors.New("a problem has one objective, to minimise or to maximise")
	}
	area, err := st.place(ctx, text)
	if err == nil && area.Size() > 1 {
		err = fmt.Errorf("%s: it is %d cells, and an objective is one", text, area.Size())
	}
	if err != nil {
		return fmt.Errorf("objective %w", err)
	}
	st.objective = new(st.cellOf(text, area, 0))
	return nil
}

func (st *statement) addConditions(ctx context.Context, p Problem) error {
	for _, goal := range p.Goals {
		// Go's shortest spelling of the value keeps all its digits.
		if err := st.compare(ctx, goal.Output, formula.OpEq, fmt.Sprint(goal.Value), goal.Tolerance); err != nil {
			return fmt.Errorf("output %w", err)
		}
	}
	st.goals = len(st.conditions)
	for _, text := range p.Constraints {
		node, err := st.parse(text)
		if err == nil {
			err = st.addComparison(ctx, node)
		}
		if err != nil {
			return fmt.Errorf("constraint %s: %w", text, err)
		}
	}
	return nil
}

func (st *statement) parse(text string) (*formula.Node, error) {
	return st.Book().Parser(model.Place{}).Parse(st.Quoted(strings.TrimPrefix(text, "=")))
}

func isComparison(n *formula.Node) bool { return n.Kind == formula.Binary && n.Op <= formula.OpGe }

// addComparison adds a comparison, or each of a chain of them.
func (st *statement) addComparison(ctx context.Context, n *formula.Node) error {
	if !isComparison(n) || !slices.Contains([]formula.Op{formula.OpLe, formula.OpGe, formula.OpEq}, n.Op) {
		return errors.New("compare two sides by <=, >= or =")
	}
	left := n.Args[0]
	if isComparison(left) {
		if err := st.addComparison(ctx, left); err != nil {
			return err
		}
		left = left.Args[1]
	}
	return st.compare(ctx, left.String(), n.Op, n.Args[1].String(), 0)
}

// compare adds a condition for each pair of cells. As in Solver, one cell goes with all of a range, and a row with a column.
func (st *statement) compare(ctx context.Context, left string, op formula.Op, right string, tolerance float64) error {
	a, err := st.place(ctx, left)
	if err != nil {
		return err
	}
	b, err := st.place(ctx, right)
	if err != nil {
		return err
	}
	count, isLine := max(a.Size(), b.Size()), func(area model.Area) bool { return min(area.Rows(), area.Cols()) == 1 }
	switch pairs := a.Size() == b.Size() && (a.Rows() == b.Rows() || isLine(a) && isLine(b)); {
	case !pairs && min(a.Size(), b.Size()) > 1:
		return fmt.Errorf("%s is %d by %d cells, and %s is %d by %d", left, a.Rows(), a.Cols(), right, b.Rows(), b.Cols())
	case len(st.conditions)+count > maxConditions:
		return fmt.Errorf("%s: a problem has at most %d cells of goals and constraints", left, maxConditions)
	}
	for i := range count {
		st.conditions = append(st.conditions, condition{st.cellOf(left, a, i%a.Size()), st.cellOf(right, b, i%b.Size()), op, tolerance})
	}
	return nil
}

// place returns the cells that have the value of a formula: those that it names, or else new ones on the scratch sheet.
func (st *statement) place(ctx context.Context, text string) (model.Area, error) {
	text = strings.TrimPrefix(text, "=")
	_, cells, err := st.Target(ctx, text) // which refuses what is misspelt
	if err != nil {
		return model.Area{}, err
	}
	node, err := st.parse(text)
	if err != nil {
		return model.Area{}, fmt.Errorf("%s: %w", text, err)
	}
	// A name for OFFSET need not mean the same cells whatever the inputs are.
	if kind := meaning(st.Session, st.Quoted(text)).Kind; cells != nil && (kind == formula.Reference || kind == formula.Table) {
		return *cells, nil
	}
	result, _, err := st.Eval(ctx, st.Quoted(text), model.Place{})
	if err != nil {
		return model.Area{}, fmt.Errorf("%s: %w", text, err)
	}
	rows, cols := result.Shape()
	if rows*cols > maxConditions {
		return model.Area{}, fmt.Errorf("%s: a problem has at most %d cells of goals and constraints", text, maxConditions)
	}
	first := st.scratch.Area()
	area := first
	area.Bottom, area.Right, st.scratch.Row = area.Top+rows, cols, area.Top+rows
	if isLiteral(node) && result.Kind() == value.KindNumber { // so it is known to be constant even if nothing compiles
		return area, st.Fill(area, grid.Number(result.Float()))
	}
	st.spills = append(st.spills, core.Spill{Name: formula.Display(text), Area: area})
	return area, st.SetFormula(ctx, first, "="+st.Quoted(text))
}

func isLiteral(n *formula.Node) bool {
	isOperator := n.Kind == formula.Unary || n.Kind == formula.Binary || n.Kind == formula.Paren
	return n.Kind == formula.Number || isOperator && !slices.ContainsFunc(n.Args, func(arg *formula.Node) bool { return !isLiteral(arg) })
}
