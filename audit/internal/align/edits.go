package align

import (
	"cmp"
	"slices"
	"strings"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// A Kind is what an [Edit] does.
type Kind string

// The kinds. A Move or a Sort is of lines, or of sheets. A Sheet is added, deleted or renamed.
const (
	Insert  Kind = "insert"
	Delete  Kind = "delete"
	Move    Kind = "move"
	Sort    Kind = "sort"
	Sheet   Kind = "sheet"
	Name    Kind = "name"
	Table   Kind = "table"
	Link    Kind = "link"
	Formula Kind = "formula"
	Value   Kind = "value"
)

// An Edit is one thing that a person did.
type Edit struct {
	Kind Kind
	// Old and New are its cells in each version. For a whole sheet there is only the index. It is -1 in a version that has none.
	Old, New model.Area
	// Mixed says that the constants of its cells are not all the same.
	Mixed bool
	// Table is the name of a table.
	Table string
	// OldName and NewName are the definitions of a name, or nil. The scope of the old one is its sheet's new index.
	OldName, NewName *model.Name
	OldLink, NewLink *model.Link

	defined  *contents // the formula of OldName, read in its old scope
	followed string    // the same, as the other edits would have left it
	tangled  bool      // it can only be made together with the moves
}

var nowhere = model.Area{Sheet: none}

// OfLines reports whether e is of rows or columns.
func (e *Edit) OfLines() bool {
	return e.Kind == Insert || e.Kind == Delete || (e.Kind == Move || e.Kind == Sort) && !e.New.Empty()
}

func (a *Alignment) compareShared() (sc script) {
	a.compareSheets(&sc)
	a.compareNames(&sc)
	a.compareTables(&sc)
	a.compareLinks(&sc)
	return sc
}

func (s *sheetPair) editOf(axis int, shift shift) Edit {
	was, is := allOf(1-axis), allOf(1-axis)
	if sort := s.lines[axis].sortInto(shift.new.from); sort != nil && sort.list.len() > 0 && shift.kind == Sort {
		was, is = sort.list, s.listOf(axis, sort)
	}
	return Edit{
		Kind: shift.kind,
		Old:  model.Area{Sheet: s.old.index, Rect: rectOf(axis, shift.old, was)},
		New:  model.Area{Sheet: s.new.index, Rect: rectOf(axis, shift.new, is)},
	}
}

// Inserted returns the cells that came with an insertion. Where a sort has taken its lines, those are the cells of the list.
func (a *Alignment) Inserted(e *Edit) model.Area {
	return model.Area{Sheet: e.New.Sheet, Rect: a.byOld[e.Old.Sheet].inserted(e.New.Rect)}
}

func (s *sheetPair) inserted(r grid.Rect) grid.Rect {
	axis := rows
	if spanOf(r, rows) == allOf(rows) {
		axis = cols
	}
	if sort := s.lines[axis].sortInto(spanOf(r, axis).from); sort != nil && sort.list.len() > 0 {
		return rectOf(axis, spanOf(r, axis), s.listOf(axis, sort))
	}
	return r
}

func (a *Alignment) compareSheets(sc *script) {
	for i, j := range a.sheets.to {
		e := Edit{Kind: Sheet, Old: model.Area{Sheet: i}, New: model.Area{Sheet: j}}
		if j == none || a.old.Sheets[i].Name != a.new.Sheets[j].Name {
			sc.edits = append(sc.edits, e)
		}
		if e.Kind = Move; a.sheets.moved[i] {
			sc.edits = append(sc.edits, e)
		}
	}
	for j, i := range a.sheets.from {
		if i == none {
			sc.edits = append(sc.edits, Edit{Kind: Sheet, Old: nowhere, New: model.Area{Sheet: j}})
		}
	}
}

func (v *version) definition(name *model.Name) *contents {
	key := definition{name.Formula, name.Scope}
	if v.definitions[key] == nil {
		b := &model.Block{Formula: &model.Formula{Text: name.Formula}}
		v.definitions[key] = &contents{block: block{b, v.parse(name.Formula, model.Place{Sheet: name.Scope})}}
	}
	return v.definitions[key]
}

// namesake returns the index that an old name has in the new version, or none, and its scope there.
func (a *Alignment) namesake(name model.Name) (index, scope int) {
	if scope = name.Scope; scope != model.Global {
		if scope = a.sheets.newOf(scope); scope == none {
			return none, none
		}
	}
	return a.new.NameIndex().Index(name.Name, scope), scope
}

// compareNames leaves out those that came or went with their sheet, and the hidden ones that programs keep for themselves.
func (a *Alignment) compareNames(sc *script) {
	isOwn := func(name *model.Name) bool {
		bare := model.Bare(name.Name)
		return bare == "_FilterDatabase" || strings.HasPrefix(bare, "_xl")
	}
	index, seen, first := a.new.NameIndex(), map[int]bool{}, len(sc.edits)
	for _, name := range a.old.Names {
		older, newer, e := a.old.definition(&name), new(contents), Edit{Kind: Name, Old: nowhere, New: nowhere, OldName: &name}
		i, scope := a.namesake(name)
		if i != none {
			e.NewName, newer = &a.new.Names[i], a.new.definition(&a.new.Names[i])
			isRepeated := seen[i]
			if seen[i] = true; isRepeated || a.follows(nil, older, newer) {
				continue
			}
		}
		if wentWithSheet := name.Scope != model.Global && scope == none; !wentWithSheet && !isOwn(&name) {
			name.Scope, e.tangled = scope, a.isTangled(nil, older)
			e.defined, e.followed = older, a.respell(nil, older, grid.Pos{}).Text
			sc.add(e, a.rewriteCost(nil, older, newer))
		}
	}
	for i, name := range a.new.Names {
		cameWithSheet := name.Scope != model.Global && a.sheets.oldOf(name.Scope) == none
		if !seen[i] && !cameWithSheet && !isOwn(&name) && index.Index(name.Name, name.Scope) == i {
			sc.edits = append(sc.edits, Edit{Kind: Name, Old: nowhere, New: nowhere, NewName: &name})
		}
	}
	slices.SortStableFunc(sc.edits[first:], func(x, y Edit) int {
		return cmp.Compare(cmp.Or(x.NewName, x.OldName).Name, cmp.Or(y.NewName, y.OldName).Name)
	})
}

// compareTables takes a table that has gained the lines which were inserted at its edge as having followed them.
func (a *Alignment) compareTables(sc *script) {
	for _, t := range a.old.Tables {
		if model.FindTable(a.new.Tables, t.Name, model.Place{}) == nil && a.byOld[t.Sheet] != nil {
			sc.edits = append(sc.edits, Edit{Kind: Table, Table: t.Name, Old: model.Area{Sheet: t.Sheet, Rect: t.Rect}, New: nowhere})
		}
	}
	for _, t := range a.new.Tables {
		e := Edit{Kind: Table, Table: t.Name, Old: nowhere, New: model.Area{Sheet: t.Sheet, Rect: t.Rect}}
		if was := model.FindTable(a.old.Tables, t.Name, model.Place{}); was != nil {
			e.Old = model.Area{Sheet: was.Sheet, Rect: was.Rect}
			if s := a.byOld[was.Sheet]; s != nil && s.new.index == t.Sheet &&
				s.lines[rows].holds(span{was.Rect.Top, was.Rect.Bottom}, span{t.Rect.Top, t.Rect.Bottom}) &&
				s.lines[cols].holds(span{was.Rect.Left, was.Rect.Right}, span{t.Rect.Left, t.Rect.Right}) {
				continue
			}
		} else if a.sheets.oldOf(t.Sheet) == none {
			continue
		}
		if e.New.Covers(e.Old.Rect) { // it grows by itself when a row is typed under it
			sc.add(e, shiftCost)
		} else {
			sc.add(e, shiftCost+strayCost)
		}
	}
}
