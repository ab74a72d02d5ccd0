package interp

import (
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/interp/internal/expr"
	"github.com/calc/calc/interp/internal/graph"
	"github.com/calc/calc/interp/internal/lower"
)

// A vector program goes through every row of a column for each formula, as in SUMPRODUCT((A:A=D2)*B:B). The
// interpreter can share work between formulas, and find rows by an index. These constants say when that is left to it.
const (
	// An index repays itself over minRepeats formulas, on a column of over minIndexRows rows.
	minRepeats, minIndexRows = 16, vector.ShortSum
	// It does from minProbedRows, if a program would have to call the interpreter.
	minProbedRows = 1024
	// Over minVastRows, the empty rows of a range cost a block's program more than the interpreter would lose.
	minVastRows = 1 << 15
)

const repeatsReason = "left to the interpreter, which can share work on whole columns and find rows by an index"

// repeatsWork reports whether a level has many formulas that work on whole columns.
func (r *run) repeatsWork(pieces []graph.Piece) bool {
	repeats := 0
	for _, p := range pieces {
		if !mayReadMuch(p.Block) || !p.Block.Flags.Has(expr.ComparesMany) && !folds(p.Block) {
			continue
		}
		if repeats += p.Callers().Size(); repeats >= minRepeats || r.testsInLambda(p) {
			return true
		}
	}
	return false
}

// mayReadMuch reports whether a block's formula refers to many cells, or to a spill, whose size its cost does not cover.
func mayReadMuch(b *graph.Block) bool {
	return b.CellCost >= minVectorCost || b.Flags.Has(expr.ReadsSpill)
}

// leaveToInterpreter reports whether a piece is quicker interpreted. Repeats is [run.repeatsWork] of its level.
//
// In doubt it says so, for the two mistakes differ. Where no index helps, the interpreter runs each array as a vector
// program itself, and loses little. A program in place of an index takes time in the square of the rows.
func (r *run) leaveToInterpreter(p graph.Piece, copies, repeats bool) (leave bool) {
	switch root, tested, isBlock := p.Block.Code.Root, r.testedRows(p), copies && p.Rows() >= minVectorRows; {
	case !isBlock && !expr.Contains(root, isLambda) && expr.Contains(root, lacksInstructions) && r.readsMostlyUnused(p, minIndexRows):
		leave = true // for the compiler would compute all the rows of each part that has no instructions
	case isBlock && 0 < tested && tested <= minIndexRows && !expr.Contains(root, isLambda) && r.readsMostlyUnused(p, minVastRows):
		leave = true // for a program would go through all the rows of a part such as ROW(A:A), in each copy
	case !repeats: // nothing would repay an index
	case isBlock:
		leave = (tested > minIndexRows || tested >= minProbedRows && expr.Contains(root, lacksInstructions)) && r.probe(p, tested)
	case expr.Contains(root, isLambda):
		leave = r.testsInLambda(p)
	case givesArray(p.Block) || copies && p.Rows() >= minRepeats:
		leave = tested > minIndexRows && lower.Folds(root)
	default: // each of these formulas would need a program of its own, and could share nothing with the others
		leave = tested > 0 || !expr.Contains(root, expr.IsLifted)
	}
	if leave && r.options.Explain {
		r.worker(0).explain(p.Block).Reason = repeatsReason
	}
	return leave
}

// readsMostlyUnused reports whether a piece refers to a range of over so many rows, of which few are used, as A:A often is.
func (r *run) readsMostlyUnused(p graph.Piece, rows int) bool {
	for area := range p.Precedents() {
		if area.Rows() > rows && lower.IsMostlyUnused(area.Rows(), r.book.Sheets[area.Sheet].Cells.Used(area.Rect).Rows()) {
			return true
		}
	}
	return false
}

// lacksInstructions reports whether a node works on each element of an array, and has no vector form.
func lacksInstructions(node expr.Node) bool {
	if call, ok := node.(*expr.Call); ok {
		return call.Func.Op == nil && call.Func.Vector == nil && expr.IsLifted(call)
	}
	n, ok := node.(*expr.Binary)
	return ok && n.Op == expr.Concat
}

// testsInLambda reports whether a formula tests a long column in each call of a LAMBDA.
func (r *run) testsInLambda(p graph.Piece) bool {
	return expr.Contains(p.Block.Code.Root, func(node expr.Node) bool {
		return isLambda(node) && lower.Folds(node) && expr.Contains(node, expr.IsComparisonOfMany)
	}) && r.testedRows(p) > minIndexRows
}

func isLambda(node expr.Node) bool {
	_, is := node.(*expr.Lambda)
	return is
}

// testedRows returns the used height of a piece's tallest precedent, if its formula may test a column for some values.
func (r *run) testedRows(p graph.Piece) (rows int) {
	b := p.Block
	if !mayReadMuch(b) || !b.Flags.Has(expr.ComparesMany) {
		return 0
	}
	last := grid.Pos{Row: p.Callers().Bottom - 1, Col: p.Callers().Right - 1}
	for area := range b.Code.Precedents(last.Rect()) {
		if spill, ok := r.BlockAt(firstOf(area)); ok && spill.Formula.Kind == model.Dynamic {
			area.Rect = area.Union(spill.Rect) // of A1#, only the first cell is a precedent
		}
		rows = max(rows, r.book.Sheets[area.Sheet].Cells.Used(area.Rect).Rows())
	}
	return rows
}
