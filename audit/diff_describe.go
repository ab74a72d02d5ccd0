package audit

import (
	"cmp"
	"fmt"

	"github.com/calc/calc/audit/internal/align"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/label"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/workbook"
)

// describe puts an edit in users' terms.
func (d *differ) describe(e *align.Edit) Edit {
	d.meter.Check()
	older, newer := d.old.Book(), d.new.Book()
	was, is := placeOf(older, e.Old), placeOf(newer, e.New)
	edit := Edit{Kind: string(e.Kind), Where: cmp.Or(is, was), Old: textOrBlank(was), New: textOrBlank(is)}
	switch e.Kind {
	case align.Insert:
		edit.Old, edit.New = textOrBlank(""), d.firstCells(newer, d.Inserted(e))
	case align.Delete:
		edit.Where, edit.Old, edit.New = was, d.firstCells(older, e.Old), textOrBlank("")
	case align.Move:
		if !e.OfLines() {
			edit.Old, edit.New = core.Snapshot(value.Int(e.Old.Sheet+1), false), core.Snapshot(value.Int(e.New.Sheet+1), false)
		}
	case align.Table:
		edit.Where = e.Table
	case align.Link:
		edit.Where, edit.Old, edit.New = e.NewLink.FileName(), textOrBlank(e.OldLink.Path()), textOrBlank(e.NewLink.Path())
		edit.Where = cmp.Or(edit.Where, e.OldLink.FileName())
	case align.Name:
		name := cmp.Or(e.NewName, e.OldName)
		if edit.Where = model.Bare(name.Name); name.Scope != model.Global {
			edit.Where = formula.QuoteSheet(newer.Sheets[name.Scope].Name) + "!" + edit.Where
		}
		edit.Old, edit.New = definitionOf(e.OldName), definitionOf(e.NewName)
	case align.Formula, align.Value:
		oldFormula, newFormula := d.Formulas(e)
		oldCells, newCells := e.Old, e.New
		if !e.Mixed {
			oldCells.Rect, newCells.Rect = e.Old.First().Rect(), e.New.First().Rect()
		}
		edit.Old, edit.New = d.contents(older, oldCells, oldFormula), d.contents(newer, newCells, newFormula)
		if edit.Old.String() != "" && firstAddress(older, e.Old) != firstAddress(newer, e.New) {
			edit.Was = firstAddress(older, e.Old)
		}
		edit.Label = labelOf(older, newer, e)
	case align.Sort, align.Sheet:
	}
	return edit
}

// labelOf does not look above a text, where it would find the item before it in a list.
func labelOf(older, newer *model.Book, e *align.Edit) string {
	isText := func(book *model.Book, area model.Area) bool {
		return book.Sheets[area.Sheet].Cells.At(area.Top, area.Left).IsText()
	}
	if isText(older, e.Old) || isText(newer, e.New) {
		return label.Left(newer, e.New)
	}
	return label.Of(newer, e.New)
}

func firstAddress(book *model.Book, area model.Area) string {
	return book.Address(model.Area{Sheet: area.Sheet, Rect: area.First().Rect()})
}

// placeOf spells cells, whole lines or a sheet, or is empty for none.
func placeOf(book *model.Book, area model.Area) string {
	if area.Sheet < 0 {
		return ""
	}
	switch name := book.Sheets[area.Sheet].Name; {
	case area.Empty():
		return name
	case area.Cols() == grid.MaxCols:
		return fmt.Sprintf("%s!%d:%d", formula.QuoteSheet(name), area.Top+1, area.Bottom)
	case area.Rows() == grid.MaxRows:
		return fmt.Sprintf("%s!%s:%s", formula.QuoteSheet(name), grid.ColumnName(area.Left), grid.ColumnName(area.Right-1))
	}
	return book.Address(area)
}

func textOrBlank(text string) workbook.Value {
	if text == "" {
		return core.Snapshot(value.Blank, false)
	}
	return core.Snapshot(value.Text(text), false)
}

func definitionOf(name *model.Name) workbook.Value {
	if name == nil {
		return textOrBlank("")
	}
	return textOrBlank("=" + formula.Display(name.Formula))
}

// contents returns a formula as it reads in the first cell of an area or, without one, its constants.
func (d *differ) contents(book *model.Book, area model.Area, f *model.Formula) workbook.Value {
	switch {
	case f != nil:
	case len(book.Sheets[area.Sheet].Blocks.In(area.First().Rect())) > 0: // a spill fills it, and nothing was typed there
		return textOrBlank("")
	default:
		return d.firstCells(book, area)
	}
	text := core.ShowFormula(d.ctx, book, f, model.Place{Sheet: area.Sheet, Pos: area.First()})
	if f.Kind == model.DataTable { // as Excel shows it
		var inputs [2]string
		for i, input := range [...]*grid.Pos{f.WhatIf.RowInput, f.WhatIf.ColumnInput} {
			if input != nil {
				inputs[i] = input.String()
			}
		}
		text = "=TABLE(" + inputs[0] + "," + inputs[1] + ")"
	}
	if f.Kind == model.Array || f.Kind == model.DataTable {
		text = "{" + text + "}"
	}
	return textOrBlank(text)
}

// firstCells returns the values of an area, without the blank rows and columns at its edges, and no more than a glance needs.
func (d *differ) firstCells(book *model.Book, area model.Area) workbook.Value {
	const most = 100
	cells := book.Sheets[area.Sheet].Cells
	used := cells.Used(area.Rect)
	for at := range cells.Filled(used) {
		used.Top = at.Row
		for cells.Used(core.ColumnOf(used, 0)).Empty() {
			used.Left++
		}
		used.Right = min(used.Right, used.Left+most)
		used.Bottom = min(used.Bottom, used.Top+most/used.Cols())
		d.meter.Hold(used.Size() * value.ValueBytes)
		return core.Snapshot((&value.Range{Cells: cells, Sheet: area.Sheet, Rect: used}).Value(), book.Date1904)
	}
	return textOrBlank("")
}
