package core

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/excel/numfmt"
	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/locale"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/workbook"
)

// Area returns the cells that a target names.
func (s *Session) Area(ctx context.Context, target string) (model.Area, error) {
	_, cells, err := s.Target(ctx, target)
	switch {
	case err != nil:
		return model.Area{}, err
	case cells == nil:
		return model.Area{}, fmt.Errorf("%s: not a cell or range of this workbook", target)
	}
	return *cells, nil
}

// InputArea is [Session.Area] for a target that is to be changed.
func (s *Session) InputArea(ctx context.Context, target string) (model.Area, error) {
	area, err := s.Area(ctx, target)
	if err != nil {
		return area, err
	}
	return area, s.checkSheet(target, area.Sheet)
}

// checkSheet refuses a table that is spelled with a sheet that has a copy of it, under a numbered name.
// A formula ignores that sheet, but an input meant for the copy would land in the original.
func (s *Session) checkSheet(target string, actual int) error {
	book := s.Book()
	if !slices.ContainsFunc(book.Tables, func(t model.Table) bool { return t.Sheet != actual }) {
		return nil // so most inputs are not parsed again
	}
	node, err := formula.Parse(s.Quoted(target))
	if err != nil || node.Ref == nil || node.Kind != formula.Name && node.Kind != formula.Table {
		return nil //nolint:nilerr // what does not parse names no sheet
	}
	named := book.SheetIndex(node.Ref.Sheet)
	if named == actual || book.NameIndex().Index(node.Text, named) >= 0 {
		return nil
	}
	table := node.Text
	if node.Table != nil {
		table = node.Table.Name
	}
	stem := func(name string) string { return strings.TrimRight(name, "_0123456789") }
	for _, t := range book.Tables {
		if t.Sheet == named && strings.EqualFold(stem(t.Name), stem(table)) {
			return fmt.Errorf("%s: it is on %s, not on %s, which has the table %s",
				target, book.Sheets[actual].Name, book.Sheets[named].Name, t.Name)
		}
	}
	return nil
}

// Target returns what a target means, and its cells if it has any.
func (s *Session) Target(ctx context.Context, target string) (value.Value, *model.Area, error) {
	v, err := s.Resolve(ctx, s.Quoted(target))
	switch {
	case err != nil && s.Book().SheetIndex(target) >= 0:
		return v, nil, fmt.Errorf("%s: %w; for that sheet, name its cells, as in %s!A1:C9", target, err, formula.QuoteSheet(target))
	case err != nil:
		return v, nil, fmt.Errorf("%s: %w", target, err)
	case v.Kind() == value.KindAreas:
		return v, nil, fmt.Errorf("%s: it is %d separate ranges; name one at a time", target, len(v.Areas()))
	}
	if r := v.Range(); r != nil && r.Sheet != value.NoSheet {
		return v, &model.Area{Sheet: r.Sheet, Rect: r.Rect}, nil
	}
	return v, nil, nil
}

// Quoted supplies the quotes that a shell takes from 'Q1 data'!A1.
func (s *Session) Quoted(target string) string {
	if sheet, rest, ok := strings.Cut(target, "!"); ok && s.Book().SheetIndex(sheet) >= 0 {
		return formula.QuoteSheet(sheet) + "!" + rest
	}
	return target
}

// Read copies what a target holds, and returns its cells too if it has any.
func (s *Session) Read(ctx context.Context, target string) (workbook.Value, *model.Area, error) {
	v, cells, err := s.Target(ctx, target)
	if err != nil {
		return workbook.Value{}, nil, err
	}
	if err := s.Limits.CheckCopy(new(budget.NewMeter(ctx)), v); err != nil {
		return workbook.Value{}, nil, fmt.Errorf("%s: %w", target, err)
	}
	if err := s.CheckStrict(ctx, target); err != nil {
		return workbook.Value{}, nil, err
	}
	return Snapshot(v, s.Book().Date1904), cells, nil
}

// ErrorIn names the cells at which err arose.
func (s *Session) ErrorIn(area model.Area, err error) error {
	return &model.CellError{Cell: s.Book().Address(area), Err: err}
}

// FormulaAt returns the formula that fills a cell as Excel shows it, or "".
func (s *Session) FormulaAt(ctx context.Context, at model.Place) string {
	block, ok := s.BlockAt(at)
	if !ok {
		return ""
	}
	if block.Formula.Kind != model.Plain {
		at.Pos = block.First()
	}
	return ShowFormula(ctx, s.Book(), block.Formula, at)
}

// ShowFormula returns the copy of f in a cell as Excel shows it. Each copy is a new text, so it
// is charged to the call of ctx, and aborts past that call's limits.
func ShowFormula(ctx context.Context, book *model.Book, f *model.Formula, at model.Place) string {
	if f.Kind == model.DataTable {
		return "=TABLE()"
	}
	meter := budget.NewMeter(ctx)
	meter.Check()
	meter.Charge(len(f.Text))
	return "=" + book.Show(f, at)
}

// ShowsDate reports whether a cell is formatted as a date.
func ShowsDate(sheet *model.Sheet, at grid.Pos) bool { return isDateFormat(sheet.SavedFormat(at)) }

// ShowDates is [ShowsDate] for the numbers of a rectangle, column after column.
func ShowDates(sheet *model.Sheet, r grid.Rect) []bool {
	shows, last, isDate := make([]bool, 0, r.Size()), "", false
	for col := r.Left; col < r.Right; col++ {
		column := sheet.Cells.Column(col)
		for row := r.Top; row < r.Bottom; row++ {
			isNumber := column.At(row).IsNumber()
			if isNumber {
				if code := sheet.SavedFormat(grid.Pos{Row: row, Col: col}); code != last {
					last, isDate = code, isDateFormat(code)
				}
			}
			shows = append(shows, isNumber && isDate)
		}
	}
	return shows
}

// DateOf returns the date of a value whose cell's format may show one. A number below 1 is a time of day, and has none.
func DateOf(v workbook.Value, showsDate bool) (time.Time, bool) {
	if x, _ := v.Float(); showsDate && x >= 1 {
		return v.Time()
	}
	return time.Time{}, false
}

func isDateFormat(code string) bool {
	format, err := numfmt.Compile(code, locale.None)
	return err == nil && format.IsDate() && !format.IsDuration()
}

// DefinedNames is calc.Book.Names.
func DefinedNames(book *model.Book) map[string]string {
	names := make(map[string]string, len(book.Names))
	for _, name := range book.Names {
		key := model.Bare(name.Name)
		if 0 <= name.Scope && name.Scope < len(book.Sheets) {
			key = formula.QuoteSheet(book.Sheets[name.Scope].Name) + "!" + key
		}
		names[key] = "=" + formula.Display(name.Formula)
	}
	return names
}

// GetTarget is calc.Book.GetContext.
func (s *Session) GetTarget(ctx context.Context, target string) (workbook.Value, error) {
	return Query(ctx, s, func(ctx context.Context) (workbook.Value, error) {
		v, _, err := s.Read(ctx, target)
		return v, err
	})
}
