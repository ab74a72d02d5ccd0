// Package align finds the edits that made one workbook of another.
//
// Start with [New]. It pairs sheets, then their rows and columns, by what does not depend on position: constants and the shapes
// of formulas. Among lines that are blank or alike, references decide. The paired cells are then compared, each reference
// through the pairing. No workbook is rewritten, so the time does not grow with the number of rows that were inserted or moved.
// That is one reading of each sheet. readings.go and variants.go propose others, and the cheapest is kept: see cost.go.
//
// The books must be calculated, and must not change. Everything here aborts past the limits of the call that made it.
package align

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// An Alignment is two versions of a workbook, side by side.
type Alignment struct {
	// Edits has those of sheets, names, tables and links, then sheet by sheet those of lines and of cells.
	Edits []Edit
	// Results counts the cells that were not edited, and whose results differ.
	Results int

	shared  script   // of sheets, names, tables and links
	scripts []script // by old sheet

	old, new *version
	sheets   lineMap
	byOld    []*sheetPair // nil for a sheet that was deleted
	agree    func(x, y float64) bool
	meter    *budget.Meter
}

// A sheetPair is the two versions of a sheet.
type sheetPair struct {
	old, new *sheet
	lines    [2]lineMap
	repeated [2][]bool      // by old line
	looks    [2][2][]uint64 // by axis, the hash of each old line and of each new one
	hints    [2]hints
	// settled says that the two have the same contents but for their references.
	settled bool
	// typing is what it costs that lines which look inserted or deleted were typed or cleared, apart from their cells.
	typing int
}

// New aligns two books. Two numbers that agree are no edit.
func New(ctx context.Context, older, newer *model.Book, agree func(x, y float64) bool) *Alignment {
	meter := new(budget.NewMeter(ctx))
	a := &Alignment{agree: agree, meter: meter}
	a.old, a.new = newVersion(meter, older, matchLinks(older.Links, newer.Links)), newVersion(meter, newer, nil)
	a.matchSheets()
	for s := range a.pairs() {
		s.hints = [2]hints{{}, {}}
		sameCols := s.match(meter, cols, nil)
		s.settled = s.match(meter, rows, &s.lines[cols]) && sameCols
	}
	unsettled := slices.DeleteFunc(slices.Collect(a.pairs()), func(s *sheetPair) bool { return s.settled })
	if len(unsettled) > 0 {
		a.gatherHints()
	}
	for _, s := range unsettled {
		s.match(meter, cols, &s.lines[rows])
		s.match(meter, rows, &s.lines[cols])
		s.boundSorts(meter)
	}
	a.shared, a.scripts = a.compareShared(), make([]script, len(a.byOld))
	for s := range a.pairs() {
		a.scripts[s.old.index] = a.compareSheet(s, math.MaxInt)
	}
	for _, s := range unsettled {
		a = a.cheapest(s)
	}
	a.Edits = a.shared.edits
	for s := range a.pairs() {
		sc := &a.scripts[s.old.index]
		a.Edits, a.Results = append(a.Edits, sc.edits...), a.Results+sc.results
	}
	return a
}

// pairs yields them in the new order.
func (a *Alignment) pairs() iter.Seq[*sheetPair] {
	return func(yield func(*sheetPair) bool) {
		for _, old := range a.sheets.from {
			if old != none && !yield(a.byOld[old]) {
				return
			}
		}
	}
}

// matchSheets pairs them by name, and the rest by their contents, the most alike first.
func (a *Alignment) matchSheets() {
	const farthest = 0.7
	to, taken := make([]int, len(a.old.sheets)), make([]bool, len(a.new.sheets))
	for i, s := range a.old.sheets {
		if to[i] = a.new.SheetIndex(s.Name); to[i] != none {
			taken[to[i]] = true
		}
	}
	type candidate struct {
		pair
		distance float64
	}
	var candidates []candidate
	olds := a.old.profiles(func(i int) bool { return to[i] == none })
	for j, q := range a.new.profiles(func(j int) bool { return !taken[j] && len(olds) > 0 }) {
		for i, p := range olds {
			if d := p.distance(q); d <= farthest {
				candidates = budget.Append(a.meter, candidates, candidate{pair{i, j}, d})
			}
		}
	}
	slices.SortFunc(candidates, func(x, y candidate) int { return cmp.Or(cmp.Compare(x.distance, y.distance), x.old-y.old, x.new-y.new) })
	for _, c := range candidates {
		if to[c.old] == none && !taken[c.new] {
			to[c.old], taken[c.new] = c.new, true
		}
	}
	var pairs []pair
	for _, i := range paired(to) {
		pairs = append(pairs, pair{i, to[i]})
	}
	moved := make([]bool, len(to))
	for k, inOrder := range longestRising(pairs) {
		moved[pairs[k].old] = !inOrder
	}
	a.sheets, a.byOld = newLineMap(to, moved, len(taken), sortRule{mostMoves: mostCrossing}), make([]*sheetPair, len(to))
	for _, p := range pairs {
		a.byOld[p.old] = &sheetPair{old: a.old.sheets[p.old], new: a.new.sheets[p.new]}
	}
}

func (v *version) profiles(wanted func(sheet int) bool) map[int]*profile {
	profiles := map[int]*profile{}
	for i, s := range v.sheets {
		if wanted(i) {
			profiles[i] = new(profile)
			for _, h := range s.hashes(v.meter) {
				profiles[i].add(mix(h, 0))
			}
		}
	}
	return profiles
}

type cellHashes func(*sheet, *budget.Meter) iter.Seq2[grid.Pos, uint64]

// match pairs the lines of an axis, and reports whether all are the same. If those across it are paired
// already, a cell counts only on such a line, and only as like another on the same.
func (s *sheetPair) match(meter *budget.Meter, axis int, across *lineMap) (same bool) {
	return s.matchBy(meter, axis, across, (*sheet).hashes)
}

// matchBy is [sheetPair.match] with some other hashes of the cells.
func (s *sheetPair) matchBy(meter *budget.Meter, axis int, across *lineMap, hashes cellHashes) (same bool) {
	const lineBytes = 200 // with the matcher's own
	defer meter.HoldOnly(meter.Held())
	var lines [2][]profile
	for side, sheet := range [...]*sheet{s.old, s.new} {
		used := sheet.Cells.Used(grid.Whole())
		count, end := [2]int{used.Bottom, used.Right}[axis], 0
		meter.Hold(count * lineBytes)
		profiles := make([]profile, count)
		for at, h := range hashes(sheet, meter) {
			line, crossing := lineOf(at, axis), lineOf(at, 1-axis)
			switch {
			case across == nil:
				crossing = 0
			case side == 0 && across.newOf(crossing) == none:
				crossing = none
			case side == 1:
				crossing = across.oldOf(crossing)
			}
			if end = max(end, line+1); crossing != none {
				profiles[line].add(mix(h, uint64(crossing)))
			}
		}
		lines[side] = profiles[:end]
	}
	for side, profiles := range lines {
		s.looks[axis][side] = make([]uint64, len(profiles))
		for i := range profiles {
			s.looks[axis][side][i] = profiles[i].hash
		}
	}
	if slices.Equal(s.looks[axis][0], s.looks[axis][1]) {
		s.lines[axis] = lineMap{}
		return true
	}
	s.lines[axis], s.repeated[axis] = matchLines(meter, lines[0], lines[1], s.hints[axis]), make([]bool, len(lines[0]))
	for i := range lines[0] {
		s.repeated[axis][i] = lines[0][i].repeated
	}
	return false
}

func (s *sheetPair) hasMoves() bool {
	return s.lines[rows].unmoved != nil || s.lines[cols].unmoved != nil
}

func (s *sheetPair) isRepeated(axis, old int) bool {
	return old < len(s.repeated[axis]) && s.repeated[axis][old]
}

// OldPlace returns where a cell of the new version was, unless it is new.
// Where lines have changed places and the same formula, or a constant, was there before, it is the place that counts, as after a sort.
func (a *Alignment) OldPlace(at model.Place) (model.Place, bool) {
	sheet := a.sheets.oldOf(at.Sheet)
	if sheet == none {
		return at, false
	}
	s := a.byOld[sheet]
	was, found := s.oldOf(at.Pos)
	if found = found && was.Row < grid.MaxRows && was.Col < grid.MaxCols; found {
		older, newer := s.old.at(grid.Pos{Row: s.lines[rows].oldPlace(at.Row), Col: s.lines[cols].oldPlace(at.Col)}), s.new.at(at.Pos)
		if older.form == nil && newer.form == nil || older.form != nil && newer.form != nil && older.copyHash() == newer.copyHash() {
			was = older.at
		}
	}
	return model.Place{Sheet: sheet, Pos: was}, found
}
