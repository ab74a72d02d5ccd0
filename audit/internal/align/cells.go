package align

import (
	"cmp"
	"slices"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// A patch is neighbouring cells that one stroke may have changed. Inserted lines do not part them.
type patch struct {
	grid.Rect
	stroke
	kind    Kind // of its first cell
	tangled bool // in any cell
	cost    int  // apart from that of its cells
}

// A stroke is the same for the cells of a patch.
type stroke struct {
	mixed bool
	hash  uint64
}

// pasted is the stroke of a block of constants that were changed in many different ways.
var pasted = stroke{true, 2}

// compareCells gives up once the script costs as much as a limit.
func (a *Alignment) compareCells(sc *script, s *sheetPair, limit int) {
	// A few rows are often assumptions, each with its own label. A row's cells share one.
	const fewestDown, fewestAcross = 10, 4
	var patches []patch
	var left map[patch]int // the patches that reach the column before, by their rows and strokes
	for col := range max(s.new.Cells.Width(), len(s.lines[cols].from), s.lines[cols].newOf(max(s.old.Cells.Width(), len(s.lines[cols].to)))) {
		if s.lines[cols].oldOf(col) == none && s.lines[cols].sortInto(col) == nil {
			continue
		}
		reaching := map[patch]int{}
		for _, p := range sc.joinPasted(a.compareColumn(sc, s, col, limit), fewestDown, s.isJustAbove) {
			key := patch{Rect: grid.Rect{Top: p.Top, Bottom: p.Bottom}, stroke: p.stroke}
			i, joins := left[key]
			if !joins {
				i, patches = len(patches), budget.Append(a.meter, patches, p)
				if sc.cost += p.cost; p.cost >= strayCost {
					sc.strays++
				}
			}
			patches[i].Right, patches[i].tangled, reaching[key] = col+1, patches[i].tangled || p.tangled, i
		}
		if left = reaching; sc.cost >= limit {
			return
		}
	}
	budget.SortFunc(a.meter, patches, func(p, q patch) int { return cmp.Or(p.Top-q.Top, p.Left-q.Left) })
	for _, p := range sc.joinPasted(patches, fewestAcross, isJustLeft) {
		if p.kind == Value {
			sc.cost += editCost
		}
		sc.edits = budget.Append(a.meter, sc.edits, Edit{
			Kind: p.kind, Mixed: p.mixed && p.Size() > 1, tangled: p.tangled,
			Old: model.Area{Sheet: s.old.index, Rect: s.oldRect(p.Rect)}, New: model.Area{Sheet: s.new.index, Rect: p.Rect},
		})
	}
}

// oldRect returns where some cells were. If they were not together, the first stands for all.
func (s *sheetPair) oldRect(r grid.Rect) grid.Rect {
	first, _ := s.oldOf(r.First())
	last := first
	for axis, lines := range [...]span{{r.Top, r.Bottom}, {r.Left, r.Right}} {
		m, end := &s.lines[axis], lineOf(first, axis)
		for line := lines.from + 1; line < lines.to; line++ {
			was, found := s.oldOf(posOf(axis, line, lineOf(r.First(), 1-axis)))
			for end++; end < len(m.to) && m.to[end] == none; {
				end++
			}
			if !found {
				end--
			} else if last = posOf(axis, end, lineOf(last, 1-axis)); lineOf(was, axis) != end {
				return first.Rect()
			}
		}
	}
	return first.Rect().Union(last.Rect())
}

// joinPasted makes one patch of each run of at least so many patches of constants.
// If few cells are between them, those were pasted too, so a shift gains nothing by matching those by chance.
func (sc *script) joinPasted(patches []patch, fewest int, adjoin func(p, q grid.Rect) bool) []patch {
	joined := patches[:0]
	for len(patches) > 0 {
		n := 1
		for n < len(patches) && patches[n-1].kind == Value && patches[n].kind == Value && adjoin(patches[n-1].Rect, patches[n].Rect) {
			n++
		}
		if n < fewest {
			joined = append(joined, patches[:n]...)
		} else {
			block := patch{patches[0].Union(patches[n-1].Rect), pasted, Value, false, 0}
			same := block.Size()
			for _, p := range patches[:n] {
				same -= p.Size()
			}
			if joined = append(joined, block); same < block.Size()/4 {
				sc.cost += cellCost * same
			}
		}
		patches = patches[n:]
	}
	return joined
}

// isJustAbove allows a few constants between two patches of a column, for some that are pasted happen to be as they were.
func (s *sheetPair) isJustAbove(p, q grid.Rect) bool {
	const widestGap = 2
	between := grid.Rect{Top: p.Bottom, Bottom: q.Top, Left: p.Left, Right: p.Right}
	return between.Empty() || between.Rows() <= widestGap && len(s.new.Blocks.In(between)) == 0
}

func isJustLeft(p, q grid.Rect) bool {
	return p.Top == q.Top && p.Bottom == q.Bottom && p.Right == q.Left
}

// filledRows returns in order those in which a column of the new version is filled, or was.
func (s *sheetPair) filledRows(col int) (filled []int) {
	across := &s.lines[cols]
	for at := range s.new.filled(col) {
		filled = append(filled, at.Row)
	}
	for _, oldCol := range slices.Compact([]int{across.oldOf(col), across.inPlace().oldOf(col)}) { // the second for cells beside a list
		for was := range s.old.filled(oldCol) {
			if at, found := s.newOf(was); found && at.Col == col && at.Row < grid.MaxRows && s.new.Cells.At(at.Row, col) == grid.Blank {
				filled = append(filled, at.Row)
			}
		}
	}
	slices.Sort(filled)
	return filled
}

func (a *Alignment) compareColumn(sc *script, s *sheetPair, col, limit int) (patches []patch) {
	lines, across := &s.lines[rows], &s.lines[cols]
	leftOut := map[*shift]bool{}
	for i, list := range lines.sorts {
		leftOut[&lines.sorts[i]] = across.oldOf(col) != none && a.leavesOut(s, list, col)
	}
	next := 0 // the row that would go on with the last patch
	for _, row := range s.filledRows(col) {
		was, found := s.oldOf(grid.Pos{Row: row, Col: col})
		if a.meter.Check(); !found {
			continue
		}
		older, newer := s.old.at(was), s.new.at(grid.Pos{Row: row, Col: col})
		hasConstant := older.constant != grid.Blank || newer.constant != grid.Blank // which is part of its row, and must go with it
		if a.isSame(s, &older, &newer) || !hasConstant && leftOut[s.sortAt(rows, was)] {
			if newer.constant == grid.Blank && !a.isEqual(s, older.value, newer.value) {
				sc.results++
			}
			continue
		}
		p := patch{newer.at.Rect(), s.strokeOf(&older, &newer), Value, a.isTangled(s, &older), 0}
		if n := len(patches) - 1; n >= 0 && row == next && patches[n].stroke == p.stroke {
			patches[n].Bottom, patches[n].tangled = p.Bottom, patches[n].tangled || p.tangled
		} else {
			p.kind, p.cost = a.kindAndCost(s, &older, &newer)
			patches = append(patches, p)
		}
		if sc.cost += s.changeCost(&older, &newer, patches[len(patches)-1].cost); sc.cost >= limit {
			return nil
		}
		for next = row; ; {
			next++
			if _, found := s.oldOf(grid.Pos{Row: next, Col: col}); found || lines.oldOf(next) != none {
				break
			}
		}
	}
	return patches
}

// kindAndCost takes the first cell of a patch. Constants pay for their listing later, once those that were pasted are joined.
func (a *Alignment) kindAndCost(s *sheetPair, older, newer *contents) (Kind, int) {
	switch {
	case older.form == nil && newer.form == nil:
		return Value, 0
	case !older.isBlank() && !newer.isBlank():
		return Formula, a.rewriteCost(s, older, newer)
	}
	return Formula, editCost
}

func (a *Alignment) isSame(s *sheetPair, older, newer *contents) bool {
	switch {
	case older.form == nil && newer.form == nil:
		return a.isEqual(s, older.constant, newer.constant)
	case older.form == nil || newer.form == nil:
		return false
	case newer.Formula.Kind == model.DataTable && len(newer.refs) == 0: // it has lost an input, and so both
		_, lost := a.followedHash(s, older, newer.at)
		return older.Formula.Kind == model.DataTable && (lost || len(older.refs) == 0)
	}
	// A program that has no spills saves one as an array formula of its size.
	was, is := older.Formula.Kind, newer.Formula.Kind
	hasSize := was != is || is == model.Array
	return (was == model.Plain) == (is == model.Plain) && (!hasSize || older.Rows() == newer.Rows() && older.Cols() == newer.Cols()) &&
		a.follows(s, older, newer)
}

func (a *Alignment) isEqual(s *sheetPair, was, is grid.Cell) bool {
	switch {
	case was.IsText() && is.IsText():
		return s.old.text(was) == s.new.text(is)
	case was.IsNumber() && is.IsNumber():
		return was == is || a.agree(was.Float(), is.Float())
	}
	return was == is
}

// strokeOf knows of entering an array, of filling cells with a formula or a constant, of pasting
// values over an array or a formula's copies, and of typing constants into blank cells or clearing them.
func (s *sheetPair) strokeOf(older, newer *contents) stroke {
	switch {
	case newer.array != nil:
		return stroke{true, mix(uint64(newer.array.Top), uint64(newer.array.Left))}
	case newer.form != nil:
		return stroke{false, newer.copyHash()}
	case older.array != nil:
		return stroke{true, ^mix(uint64(older.array.Top), uint64(older.array.Left))}
	case older.form != nil && newer.isBlank():
		return stroke{false, ^older.copyHash()}
	case older.form != nil:
		return stroke{true, older.copyHash()}
	case older.isBlank():
		return stroke{true, 0}
	case newer.isBlank():
		return stroke{true, 1}
	}
	return stroke{false, mix(s.old.hash(older.constant), s.new.hash(newer.constant))}
}

// Formulas returns those in the first cell of an edit of cells, as each version has it, or nil.
func (a *Alignment) Formulas(e *Edit) (older, newer *model.Formula) {
	s := a.byOld[e.Old.Sheet]
	if c := s.old.at(e.Old.First()); c.form != nil {
		older = c.Formula
	}
	if c := s.new.at(e.New.First()); c.form != nil {
		newer = c.Formula
	}
	return older, newer
}
