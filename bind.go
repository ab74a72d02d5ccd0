package calc

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/base/abort"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/reshape"
	"github.com/calc/calc/internal/tabular"
)

// Bind runs a query on Options.Source now, and stores its rows as constants.
// What it does with them depends on the target:
//
//   - A cell, or a name for one, is where they start.
//   - A range is cleared, and they must fit in it.
//   - A name for a range is cleared, and then refers to the rows, however many.
//   - A table takes the columns by their headers, grows or shrinks, fills its
//     calculated columns, and keeps its formats and its totals row.
//
// A range, or a name for one, takes the columns as a table does if the row above it has their headers.
//
// If the rows do not fit, or would overwrite formulas, nothing changes. A name or
// a table does not grow over other data, but with Options.Grow it moves what is below. See [Book.Warnings] too.
func (b *Book) Bind(ctx context.Context, target, query string, args ...any) error {
	return b.bind(ctx, target, func(ctx context.Context, _ destination) (*tabular.Table, error) {
		return b.session.Queries.Run(ctx, b.session.Book(), query, args)
	})
}

// BindCSV is [Book.Bind] for a CSV file. A target that does not find its columns by the
// file's header gets that as its first row, unless the format has SkipHeader.
func (b *Book) BindCSV(ctx context.Context, target string, r io.Reader, format CSVFormat) error {
	return b.bind(ctx, target, func(ctx context.Context, to destination) (*tabular.Table, error) {
		book := b.session.Book()
		reader, err := tabular.NewReader(abort.Reader{Reader: r, Context: ctx}, format, book.Settings)
		if err != nil {
			return nil, err
		}
		return b.fetchHeaded(to, reader.Header, !format.SkipHeader, func(withHeader bool) (*tabular.Table, error) {
			return tabular.ReadCSV(ctx, reader, book, b.session.Limits, withHeader)
		})
	})
}

// fetchHeaded fetches data whose header, if it is wanted, becomes a row unless the target finds its columns by it.
func (b *Book) fetchHeaded(to destination, header []string, wanted bool, fetch func(bool) (*tabular.Table, error)) (*tabular.Table, error) {
	inOrder := b.tableFor(to, header) == nil
	data, err := fetch(inOrder && wanted)
	if err != nil {
		return nil, err
	}
	if data.HasHeaderRow = inOrder && wanted; inOrder && !wanted && to.hasFormulaHeader() {
		data.Warnings = append(data.Warnings, inOrderWarning(formulaHeaders, data))
	}
	for _, t := range b.session.Book().Tables {
		if data.HasHeaderRow && t.Sheet == to.Sheet && t.Data().Contains(to.First()) {
			data.Warnings = append(data.Warnings, "the file's header becomes a row of table "+t.Name+"; to match columns, bind to the table's name")
		}
	}
	return data, nil
}

// BindRows is [Book.Bind] for a slice, whose values are converted as in [Book.Set].
//
// In a slice of structs, or of pointers to them, each exported field is a column. Its header is the field's
// name, or else a tag such as `calc:"Unit price"`; `calc:"-"` leaves the field out. The fields of an embedded
// struct count as the outer one's. A nil pointer gives blanks.
//
// A slice of slices has no headers, and fills in order the columns of a table that are not calculated.
func (b *Book) BindRows(ctx context.Context, target string, rows any) error {
	return b.bind(ctx, target, func(ctx context.Context, to destination) (*tabular.Table, error) {
		frame, isFrame := rows.(core.Frame)
		if !isFrame {
			return b.session.ConvertRows(ctx, rows)
		}
		return b.fetchHeaded(to, frame.Columns, len(frame.Header) > 0, func(withHeader bool) (*tabular.Table, error) {
			if withHeader {
				frame = frame.UnderHeader()
			}
			return b.session.ConvertFrame(ctx, frame)
		})
	})
}

// A destination is what a binding's target stands for.
type destination struct {
	model.Area
	table, name int // the index of the table, or of the name for a range, that it is; or -1

	headers []header // those above a range, or a name for one
}

// isCell reports a target that says only where the data starts.
func (to destination) isCell() bool { return to.table < 0 && to.name < 0 && to.Size() == 1 }

func (to destination) hasFormulaHeader() bool {
	return slices.ContainsFunc(to.headers, func(h header) bool { return h.isFormula })
}

type fetcher func(context.Context, destination) (*tabular.Table, error)

func (b *Book) bind(ctx context.Context, target string, fetch fetcher) error {
	return b.session.Do(ctx, func(ctx context.Context) error { return b.fill(ctx, b.session.Quoted(target), fetch) })
}

func (b *Book) fill(ctx context.Context, target string, fetch fetcher) error {
	area, err := b.session.InputArea(ctx, target)
	if err != nil {
		return err
	}
	to := destination{Area: area, table: b.tableNamed(target), name: b.rangeNamed(target)}
	if to.table < 0 && !to.isCell() {
		to.headers = b.headersAbove(area)
	}
	data, err := fetch(ctx, to)
	var sources []columnSource
	if err == nil {
		sources, err = b.sources(to, data)
	}
	if err == nil && b.options.Grow && (to.table >= 0 || to.name >= 0) {
		to.Area, err = b.grow(ctx, to, sources, data)
	}
	switch {
	case err != nil:
	case to.table >= 0:
		err = b.fillTable(ctx, to.table, sources, data)
	default:
		err = b.fillArea(ctx, to, sources, data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", target, err)
	}
	filled := grid.Sized(area.First(), max(data.Rows, 1), len(sources))
	if to.table >= 0 {
		filled = b.session.Book().Tables[to.table].Data()
	}
	b.warnOfHidden(data, model.Area{Sheet: area.Sheet, Rect: filled})
	b.session.DoubtData(model.DoubtfulData, model.Area{Sheet: area.Sheet, Rect: filled}, target, data.Warnings)
	return nil
}

func (b *Book) fillArea(ctx context.Context, to destination, sources []columnSource, data *tabular.Table) error {
	filled, old := model.Area{Sheet: to.Sheet, Rect: grid.Sized(to.First(), data.Rows, len(sources))}, to.Rect
	earlier := slices.IndexFunc(b.bound, func(a model.Area) bool { return a.Sheet == to.Sheet && a.First() == to.First() })
	if to.isCell() && earlier >= 0 {
		old = b.bound[earlier].Rect
	}
	kept := filled // what the target is afterwards
	if data.Rows == 0 {
		kept.Rect = grid.Sized(to.First(), 1, max(len(sources), to.Cols()))
	}
	// The formulas of a calculated column stay, except in the rows that a name loses.
	cleared, lost := withoutCalculated(old, sources), []grid.Rect(nil)
	if to.name >= 0 {
		lost = old.Minus(kept.Rect)
	}
	if err := b.checkAreaRoom(to, filled.Rect, old, cleared); err != nil {
		return err
	}
	if to.name >= 0 && filled.Bottom > old.Bottom {
		b.doubtLeftBehind(ctx, to, data.Rows)
	}
	for _, rect := range append(cleared, lost...) {
		if err := b.session.Fill(model.Area{Sheet: to.Sheet, Rect: rect}, grid.Blank); err != nil {
			return err
		}
	}
	for i, f := range sources {
		if err := b.fillColumn(model.Area{Sheet: to.Sheet, Rect: core.ColumnOf(filled.Rect, i)}, f, data); err != nil {
			return err
		}
	}
	data.Warnings = append(data.Warnings, b.session.OutgrownTables(filled)...)
	if to.isCell() {
		b.warnOfLeftovers(data, filled)
	}
	switch {
	case to.name >= 0:
		b.redefine(ctx, to.name, kept)
	case earlier >= 0:
		b.bound[earlier] = kept
	default:
		b.bound = append(b.bound, kept)
	}
	return nil
}

// doubtLeftBehind doubts the references to the cells of a name that grows, for only the name follows them.
func (b *Book) doubtLeftBehind(ctx context.Context, to destination, rows int) {
	change := reshape.Begin(ctx, b.session.Book())
	change.DoubtLeftBehind(to.Area, &change.Book.Names[to.name], rows)
	b.session.DoubtShape(change)
}

func withoutCalculated(r grid.Rect, sources []columnSource) []grid.Rect {
	rest := []grid.Rect{r}
	for i, f := range sources {
		if f.formula != nil {
			rest = grid.Without(rest, core.ColumnOf(r, i))
		}
	}
	return rest
}

// checkAreaRoom refuses to fill a rectangle in place of an old one, of which some parts are cleared.
func (b *Book) checkAreaRoom(to destination, filled, old grid.Rect, cleared []grid.Rect) error {
	room, grown := grid.Whole(), filled.Minus(old)
	if to.name < 0 && !to.isCell() {
		room = to.Rect
	}
	if err := checkFit(filled, room); err != nil {
		return err
	}
	if err := b.checkNoFormulas(slices.Concat(grown, cleared), to.Sheet); err != nil || to.name < 0 {
		return err
	}
	return b.checkFree(grown, to.Sheet)
}

// fillColumn fills one column of a target from its source.
func (b *Book) fillColumn(column model.Area, from columnSource, data *tabular.Table) error {
	switch {
	case column.Empty():
		return nil
	case from.formula != nil:
		return b.fillCalculated(column, from.formula)
	case from.column < 0 || data.Rows == 0:
		return b.session.Fill(column, grid.Blank)
	}
	return b.storeColumn(data, from.column, model.Place{Sheet: column.Sheet, Pos: column.First()})
}

// warnOfLeftovers doubts constants right under the data, which a longer result
// may have left in the file. A cell does not say how far its old data went.
func (b *Book) warnOfLeftovers(data *tabular.Table, filled model.Area) {
	below := model.Area{Sheet: filled.Sheet, Rect: grid.Sized(grid.Pos{Row: filled.Bottom, Col: filled.Left}, 1, filled.Cols())}
	if !b.session.Book().Sheets[below.Sheet].Cells.Used(below.Rect).Empty() && len(b.session.Blocks(below)) == 0 {
		data.Warnings = append(data.Warnings,
			fmt.Sprintf("row %d, under the data, keeps its old values; to clear them, bind to a range or a table", below.Top+1))
	}
}

// tableNamed returns the index of the table that target is, with or without a sheet's name before it, or else -1.
func (b *Book) tableNamed(target string) int {
	if node, err := formula.Parse(target); err == nil && node.Kind == formula.Name {
		if node.Ref != nil && b.session.Book().NameIndex().Index(node.Text, b.session.Book().SheetIndex(node.Ref.Sheet)) >= 0 {
			return -1 // the sheet's own name comes first
		}
		target = node.Text
	}
	return b.session.TableNamed(target)
}

// rangeNamed returns the index of the name that target is, if it is defined as
// a rectangle such as $A$1:$C$9, or else -1.
func (b *Book) rangeNamed(target string) int {
	node, err := formula.Parse(target)
	if err != nil || node.Kind != formula.Name {
		return -1
	}
	book, scope := b.session.Book(), 0
	if node.Ref != nil {
		scope = book.SheetIndex(node.Ref.Sheet)
	}
	find := func(scope int) int {
		return book.NameIndex().Index(node.Text, scope)
	}
	index := find(scope)
	if index < 0 {
		index = find(model.Global)
	}
	if index >= 0 {
		def, err := formula.Parse(book.Names[index].Formula)
		if err == nil && def.Kind == formula.Reference && def.Ref.Shape == formula.Rectangle {
			return index
		}
	}
	return -1
}

func (b *Book) redefine(ctx context.Context, name int, area model.Area) {
	book := b.session.Book()
	corner := func(row, col int) formula.Corner {
		return formula.Corner{Row: row, Col: col, AbsRow: true, AbsCol: true}
	}
	book.Names = slices.Clone(book.Names)
	book.Names[name].Formula = formula.Ref{
		Sheet: book.Sheets[area.Sheet].Name, Shape: formula.Rectangle,
		From: corner(area.Top, area.Left), To: corner(area.Bottom-1, area.Right-1),
	}.String()
	b.session.RebindName(ctx, book.Names[name])
}

func checkFit(filled, room grid.Rect) error {
	switch {
	case filled.Bottom > room.Bottom:
		return fmt.Errorf("the data has %d rows, and %d fit; aggregate it, or add a LIMIT", filled.Rows(), room.Bottom-filled.Top)
	case filled.Right > room.Right:
		return fmt.Errorf("the data has %d columns, and %d fit", filled.Cols(), room.Right-filled.Left)
	}
	return nil
}

// checkNoFormulas refuses to write over the cells of formulas.
func (b *Book) checkNoFormulas(rects []grid.Rect, sheet int) error {
	var count int
	var first grid.Pos
	for _, rect := range rects {
		if rect.Empty() {
			continue
		}
		for _, block := range b.session.Blocks(model.Area{Sheet: sheet, Rect: rect}) {
			lost := block.Intersect(rect)
			if count == 0 {
				first = lost.First()
			}
			count += lost.Size()
		}
	}
	if count > 0 {
		return fmt.Errorf("the data would overwrite formulas (%d, such as that in %s); move them or the target", count, first)
	}
	return nil
}

// checkFree refuses to grow over anything.
func (b *Book) checkFree(rects []grid.Rect, sheet int) error {
	book := b.session.Book()
	for _, rect := range rects {
		count, cells := 0, book.Sheets[sheet].Cells
		for col := rect.Left; col < rect.Right; col++ {
			for _, run := range cells.Column(col).Runs(rect.Top, rect.Bottom) {
				count += len(slices.DeleteFunc(slices.Clone(run), func(c grid.Cell) bool { return c == grid.Blank }))
			}
		}
		switch {
		case count > 0:
			return fmt.Errorf("the data would grow over cells in use (%d in %s); move them", count, cells.Used(rect))
		case slices.ContainsFunc(book.Sheets[sheet].Merged, rect.Overlaps):
			return fmt.Errorf("the data would grow over merged cells in %s; move them", rect)
		case slices.ContainsFunc(book.Tables, func(t model.Table) bool { return t.Sheet == sheet && t.Rect.Overlaps(rect) }):
			return fmt.Errorf("the data would grow over a table in %s; move it", rect)
		}
	}
	return nil
}

// storeColumn writes a column of data down from a cell, and has its dates shown as such.
func (b *Book) storeColumn(data *tabular.Table, col int, at model.Place) error {
	cells := make([]grid.Cell, data.Rows)
	data.Cells.Column(col).Read(cells, 0)
	sheet := b.session.Book().Sheets[at.Sheet]
	for _, dates := range data.Dates {
		if dates.Left == col {
			rect := grid.Sized(grid.Pos{Row: at.Row + dates.Top, Col: at.Col}, dates.Rows(), 1)
			sheet.Stylings = append(sheet.Stylings, model.Styling{Rect: rect, Format: dates.Format()})
		}
	}
	column := model.Area{Sheet: at.Sheet, Rect: grid.Sized(at.Pos, data.Rows, 1)}
	sheet.NoteInput(column.Rect)
	return b.session.Write(column, cells)
}
