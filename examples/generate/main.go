// Generate writes the example workbooks: excelize lays them out, and calc stores their results.
package main

//go:generate go run . ..

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/calc/calc"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate DIRECTORY")
	}
	for name, layOut := range map[string]func(*layout){
		"quote.xlsx": quote, "basket.xlsx": basket, "solar.xlsx": solar, "report/template.xlsx": report, "invoice/template.xlsx": invoice,
	} {
		l := &layout{File: excelize.NewFile()}
		layOut(l)
		if err := l.save(context.Background(), filepath.Join(os.Args[1], name)); err != nil {
			log.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(os.Args[1], "invoice/lines.csv"), invoiceLines(), 0o600); err != nil {
		log.Fatal(err)
	}
}

// A layout keeps its errors, so that it reads as a list of cells.
type layout struct {
	*excelize.File
	sheet string // the one being filled
	err   error
}

func (l *layout) check(err error) { l.err = errors.Join(l.err, err) }

func (l *layout) save(ctx context.Context, path string) error {
	book, err := calc.FromExcelize(ctx, l.File, nil)
	if err := errors.Join(l.err, err, l.Close()); err != nil {
		return err
	}
	return errors.Join(book.SaveContext(ctx, path), book.Close())
}

func (l *layout) address(col, row int, absolute bool) string {
	address, err := excelize.CoordinatesToCellName(col, row, absolute)
	l.check(err)
	return address
}

// begin adds a sheet with its first rows.
func (l *layout) begin(sheet string, rows [][]any) {
	if l.sheet == "" {
		l.check(l.SetSheetName("Sheet1", sheet))
	}
	l.sheet = sheet
	_, err := l.NewSheet(sheet)
	l.check(errors.Join(err, l.SetColWidth(sheet, "A", "AZ", 15)))
	for i, row := range rows {
		for k, contents := range row {
			l.put(k+1, i+1, contents, "")
		}
	}
}

// put fills a cell. Contents that begin with "=" are a formula.
func (l *layout) put(col, row int, contents any, format string) {
	cell := l.address(col, row, false)
	if text, _ := contents.(string); strings.HasPrefix(text, "=") {
		l.check(l.SetCellFormula(l.sheet, cell, l.spell(text[1:], row)))
	} else {
		l.check(l.SetCellValue(l.sheet, cell, contents))
	}
	l.style(cell, cell, format, row == 1)
}

func (l *layout) style(from, to, format string, bold bool) {
	style := &excelize.Style{Font: &excelize.Font{Bold: bold}}
	if format != "" {
		style.CustomNumFmt = &format
	}
	id, err := l.NewStyle(style)
	l.check(errors.Join(err, l.SetCellStyle(l.sheet, from, to, id)))
}

// entries fills a column with labels, each of which is also the name of the cell beside it.
func (l *layout) entries(col, top int, entries []entry) {
	for i, e := range entries {
		l.put(col, top+i, e.name, "")
		l.put(col+1, top+i, e.contents, e.format)
		l.check(l.SetDefinedName(&excelize.DefinedName{Name: e.name, RefersTo: l.sheet + "!" + l.address(col+1, top+i, true)}))
	}
}
