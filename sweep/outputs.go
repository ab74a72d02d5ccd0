package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// maxOutputs keeps a row of results within a worksheet's width.
const maxOutputs = grid.MaxCols / 2

// An outputCell is one cell of what a caller has named as an output.
type outputCell struct {
	name, target string
	at           model.Place
	from         model.Place // where a scenario has its value, which is at unless the target may move
	whole        model.Area  // the target's cells
	// like has the cells whose labels and headings describe those. They differ only for a formula.
	like model.Area
}

func outputCells(ctx context.Context, s *core.Session, targets []string, formulas map[string]model.Place) (cells []outputCell, err error) {
	for _, target := range targets {
		o := outputCell{name: target, target: target}
		first, hasCell := formulas[target]
		if hasCell {
			o.whole, o.like = resultOf(ctx, s, first)
		} else if o.whole, err = s.Area(ctx, target); err != nil {
			if !isFormula(target) && strings.ContainsAny(target, "<=>") {
				err = fmt.Errorf(`%w; begin a formula with "="`, err)
			}
			return nil, fmt.Errorf("output %w", err)
		}
		if len(cells)+o.whole.Size() > maxOutputs {
			return nil, fmt.Errorf("output %s: a function has at most %d cells of output", target, maxOutputs)
		}
		o.like = cmp.Or(o.like, o.whole)
		for i := range o.whole.Size() {
			o.at = model.Place{Sheet: o.whole.Sheet, Pos: grid.Pos{Row: o.whole.Top + i/o.whole.Cols(), Col: o.whole.Left + i%o.whole.Cols()}}
			switch {
			case o.whole.Size() == 1:
			case hasCell:
				o.name = fmt.Sprintf("%s [%d]", target, i+1)
			default:
				o.name = s.Book().Address(o.at.Area())
			}
			o.from = o.at
			cells = append(cells, o)
		}
	}
	if len(cells) == 0 {
		return nil, errors.New("a function needs an output")
	}
	return cells, nil
}

// resultOf returns the cells that a formula fills and, if those are several, the first range of their shape that it reads.
func resultOf(ctx context.Context, s *core.Session, first model.Place) (result, like model.Area) {
	block, _ := s.BlockAt(first)
	result = model.Area{Sheet: first.Sheet, Rect: block.Rect}
	for _, read := range s.Precedents(ctx, result) {
		if result.Size() > 1 && read.Rows() == result.Rows() && read.Cols() == result.Cols() {
			return result, read
		}
	}
	return result, result
}

// withFormulas returns a session that has each output that is a formula in a cell, to be compiled like any other. Each has a
// scratch sheet of a fork to itself, where it has room to spill and no range of the workbook can take it in.
func withFormulas(ctx context.Context, s *core.Session, outputs []string) (*core.Session, map[string]model.Place, error) {
	cells := map[string]model.Place{}
	for _, text := range outputs {
		if _, seen := cells[text]; seen || !needsCell(ctx, s, text) {
			continue
		}
		if len(cells) == 0 {
			s = s.Fork()
		}
		var err error
		if cells[text], err = enter(ctx, s, text); err != nil {
			return nil, nil, fmt.Errorf("output %s: %w", text, err)
		}
	}
	if len(cells) == 0 {
		return s, nil, nil
	}
	return s, cells, settle(ctx, s)
}

// settle calculates new formulas at the present moment, for a new one would change the seed of the draws.
func settle(ctx context.Context, s *core.Session) error {
	if _, err := s.RecalcAt(ctx, s.Moment()); err != nil {
		return err
	}
	return s.Refresh(ctx)
}

// withSpills makes each output whose cells may vary the result of one formula, which follows it and shows its size. A formula
// and a spill are that already. A target that may move gets one that copies it, in a fork, and its outputs are read from there.
func withSpills(
	ctx context.Context, given *core.Session, outputs []outputCell, mayMove func(target string) (bool, error),
) (s *core.Session, spills []core.Spill, err error) {
	s = given
	for first := 0; first < len(outputs); first += outputs[first].whole.Size() {
		o := outputs[first]
		spill, text := core.Spill{Name: o.target, Area: o.whole, First: first}, s.Quoted(strings.TrimPrefix(o.target, "="))
		switch n := meaning(s, text); {
		case s.Book().IsScratch(o.at.Sheet), n.Kind == formula.Call && n.Text == "ANCHORARRAY" && n.Args[0].Kind == formula.Reference:
		case n.Kind == formula.Reference, n.Kind == formula.Table:
			continue
		default:
			if moves, err := mayMove(text); err != nil {
				return nil, nil, fmt.Errorf("output %s: %w", o.target, err)
			} else if !moves {
				continue
			}
			if s == given {
				s = s.Fork()
			}
			if spill.Area, err = copyOf(ctx, s, text, o.whole); err != nil {
				return nil, nil, fmt.Errorf("output %s: %w", o.target, err)
			}
			for i := range spill.Size() {
				outputs[first+i].from = placeIn(spill.Area, i)
			}
		}
		spills = append(spills, spill)
	}
	if s != given {
		err = settle(ctx, s)
	}
	return s, spills, err
}

// meaning returns the formula of a target that is a name, or else the target's own. It is Missing if that does not parse.
func meaning(s *core.Session, target string) *formula.Node {
	book := s.Book()
	n, err := book.Parser(model.Place{}).Parse(target)
	if err == nil && n.Kind == formula.Name {
		sheet := 0
		if n.Ref != nil {
			sheet = book.SheetIndex(n.Ref.Sheet)
		}
		name := book.NameIndex().Visible(n.Text, sheet)
		if name == nil { // then only a table has cells
			return &formula.Node{Kind: formula.Table}
		}
		n, err = formula.Parse(name.Formula)
	}
	if err != nil {
		return new(formula.Node)
	}
	return n
}

// copyOf has a scratch sheet show a target, blanks and all. It returns as many cells there as the target has now.
func copyOf(ctx context.Context, s *core.Session, target string, now model.Area) (model.Area, error) {
	at, err := enter(ctx, s, "="+target)
	if err != nil {
		return model.Area{}, err
	}
	block, _ := s.BlockAt(at)
	copies := &model.Formula{Text: block.Formula.Text, Kind: model.Dynamic, Entered: true, KeepsBlanks: true}
	return model.Area{Sheet: at.Sheet, Rect: grid.Sized(at.Pos, now.Rows(), now.Cols())}, s.Place(at.Area(), copies)
}

func isFormula(target string) bool { return strings.HasPrefix(target, "=") }

// needsCell reports whether an output is a formula. It is false for a reference or a name after the "="
// that has cells, for those have labels and formats.
func needsCell(ctx context.Context, s *core.Session, text string) bool {
	if !isFormula(text) {
		return false
	}
	n, err := formula.Parse(text)
	if err == nil && (n.Kind == formula.Reference || n.Kind == formula.Name || n.Kind == formula.Table) {
		_, cells, err := s.Target(ctx, text)
		return err == nil && cells == nil
	}
	return true
}

// enter puts a formula on a new scratch sheet. It refuses an unknown name or function too, which would make every scenario #NAME?.
func enter(ctx context.Context, s *core.Session, text string) (model.Place, error) {
	book := s.Book()
	at := model.Place{Sheet: len(book.Sheets)}
	book.AddSheet(text) // so that an address in a message shows the formula
	book.Scratch++
	s.RebindSheet(ctx, text)
	if err := s.Check(text, at); err != nil {
		return at, err
	}
	if err := s.SetFormula(ctx, at.Area(), text); err != nil {
		return at, err
	}
	block, _ := s.BlockAt(at)
	return at, s.Fault(block.Formula, at.Sheet)
}
