package server

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/wire"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/excel/dates"
	"github.com/calc/calc/internal/grid"
)

// cells are what [calc.Book.Records] gives, without the cost of boxing each.
type cells struct {
	calc.Value
	isDate []bool   // by the cells' formats, column after column; or nil
	header []string // of a table
}

func (b *book) read(ctx context.Context, target string) (cells, error) {
	s := b.session()
	return core.Query(ctx, s, func(ctx context.Context) (cells, error) {
		v, area, err := s.Read(ctx, target)
		if err != nil || area == nil {
			return cells{Value: v}, err
		}
		rows, cols := v.Size()
		found := cells{Value: v, isDate: core.ShowDates(s.Book().Sheets[area.Sheet], grid.Sized(area.First(), rows, cols))}
		if index := s.TableNamed(target); index >= 0 {
			for _, column := range s.Book().Tables[index].Columns {
				found.header = append(found.header, column.Name)
			}
		}
		return found, nil
	})
}

type getArgs struct {
	Target string `json:"target"`
	As     string `json:"as"`
	Rows   bool   `json:"rows"`
}

func get(ctx context.Context, c call, b *book, args getArgs) (_ any, err error) {
	var found cells
	switch args.As {
	case "":
		found, err = b.read(ctx, args.Target)
	case "serials":
		found.Value, err = b.GetContext(ctx, args.Target)
	case "formatted":
		found.Value, err = b.Formatted(ctx, args.Target)
	case "formulas":
		found.Value, err = b.Formulas(ctx, args.Target)
	default:
		err = fmt.Errorf("cannot get cells as %q; ask for serials, formatted or formulas", args.As)
	}
	switch {
	case err != nil:
		return nil, err
	case found.Kind() == calc.Array || found.header != nil || args.Rows || isSpeltAsRange(args.Target):
		return c.AttachRows(found.Value, 0, found.isDate, nil), nil
	}
	return wire.Cell(found.Value, found.isDate != nil && found.isDate[0]), nil
}

// isSpeltAsRange reports a target that stays a table when it has only one cell, as Sales[Amount] may.
func isSpeltAsRange(target string) bool {
	node, err := formula.Parse(target[strings.LastIndexByte(target, '!')+1:])
	return err == nil && (node.Kind == formula.Table || node.Kind == formula.Reference && node.Ref.Shape != formula.OneCell ||
		node.Kind == formula.Call && node.Text == "ANCHORARRAY")
}

type frameArgs struct {
	Target string `json:"target"`
	Header string `json:"header"`
}

// frame gives a target's cells with names for the columns.
func frame(ctx context.Context, c call, b *book, args frameArgs) (any, error) {
	found, err := b.read(ctx, args.Target)
	if err != nil {
		return nil, err
	} else if found.header != nil || args.Header == "none" {
		return c.AttachRows(found.Value, 0, found.isDate, found.header), nil
	}
	rows, cols := found.Size()
	above, err := b.read(ctx, "OFFSET("+args.Target+",-1,0,1)")
	hasAbove := err == nil && above.isDate != nil // so it is cells, and not #REF!
	switch asked, isFirst, isAbove := args.Header, rows > 0 && found.startsWithHeader(cols), hasAbove && above.startsWithHeader(cols); {
	case asked == "" && isFirst && isAbove:
		return nil, fmt.Errorf(`%s: its first row and the one above are both text; say which is the header, "first" or "above"`, args.Target)
	case asked == "first" && rows > 0 || asked == "" && isFirst:
		return c.AttachRows(found.Value, 1, found.isDate, found.names(cols)), nil
	case asked == "above" && hasAbove || asked == "" && isAbove:
		return c.AttachRows(found.Value, 0, found.isDate, above.names(cols)), nil
	}
	return nil, fmt.Errorf(`%s: found no header; say that it is the "first" row, the one "above", or "none"`, args.Target)
}

// startsWithHeader reports a first row of text. The corner above the rows' labels may be blank.
func (c cells) startsWithHeader(cols int) bool {
	for col := range cols {
		if kind := c.At(0, col).Kind(); kind != calc.Text && (kind != calc.Blank || col > 0 || cols == 1) {
			return false
		}
	}
	return true
}

// names spells the first row.
func (c cells) names(cols int) []string {
	rows, own := c.Size()
	names := make([]string, cols)
	for col := range min(cols, own) {
		v := c.At(0, col)
		if t, ok := core.DateOf(v, c.isDate != nil && c.isDate[col*rows]); ok {
			names[col] = dates.FormatISO(t)
		} else if x, ok := v.Float(); ok {
			names[col] = strconv.FormatFloat(x, 'f', -1, 64)
		} else {
			names[col] = v.String()
		}
	}
	return names
}
