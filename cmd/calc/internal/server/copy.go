package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/workbook"
	"github.com/calc/calc/xlsx"
)

// A holder is a book, or anything that was compiled from one.
type holder interface {
	io.Closer
	workbook() *book
}

func (b *book) workbook() *book { return b }

func (b *book) session() *core.Session { return (*core.Handle)(b.Engine()).Reveal() }

// snapshot writes the workbook so that another process calculates the same from it.
func snapshot(ctx context.Context, c call, h holder, _ none) (any, error) {
	b := h.workbook()
	if _, err := b.Diagnostics(ctx); err != nil { // which calculates b, and not just the clone
		return nil, err
	}
	clone := b.adopt(b.Clone())
	defer clone.Close() //nolint:errcheck // b has the device and the database still
	s := clone.session()
	if s.HasEditedLinks {
		return nil, errors.New("a copy would lack the linked workbook that was given or edited in memory; save that, and give its file in links")
	}
	s.Strict = false // for this gives nobody a result
	save := func(ctx context.Context, write func(context.Context, *model.Book) error) error {
		return s.Save(ctx, func(ctx context.Context, saved *model.Book) error { return write(ctx, withStartsOfCycles(saved)) })
	}
	var file bytes.Buffer
	if err := xlsx.Write(ctx, &file, (*workbook.Workbook)(model.Hide(model.Shared{Save: save})), nil); err != nil {
		return nil, err
	}
	return map[string]any{"blob": c.Attach(file.Bytes()), "links": b.linksDigest}, nil
}

// withStartsOfCycles puts back the results of the file, if the book iterates, for those are where a cycle starts
// and may decide where it ends. Queries keep their own, which [changed] compares.
func withStartsOfCycles(saved *model.Book) *model.Book {
	if !saved.Iterate {
		return saved
	}
	starts := *saved
	starts.Sheets = nil
	for _, sheet := range saved.Sheets {
		own := *sheet
		own.Cells = sheet.Cells.Clone(saved.Strings)
		for block := range sheet.Blocks.All() {
			for col := block.Left; col < block.Right && !callsSQL(block.Formula.Text); col++ {
				cells := make([]grid.Cell, block.Rows())
				sheet.Stored.Column(col).Read(cells, block.Top)
				own.Cells.Write(block.Top, col, cells)
			}
		}
		starts.Sheets = append(starts.Sheets, &own)
	}
	return &starts
}

func callsSQL(formula string) bool { return strings.Contains(strings.ToUpper(formula), "SQL(") }

// digestOfLinks stands for the contents of the linked files that a book has read.
func digestOfLinks(opened *calc.Book) (string, error) {
	digest, links := sha256.New(), opened.Links()
	for _, target := range slices.Sorted(maps.Keys(links)) {
		if links[target] == "" {
			continue
		}
		data, err := os.ReadFile(links[target])
		if err != nil {
			return "", err
		}
		digest.Write(data)
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}

type changedArgs struct {
	Links string `json:"links"`
	moment
}

// changed says how a book that was opened from a snapshot differs from its original, or returns "".
// Given the moment at which a model was compiled, it compares the cells that depend on the clock or on chance too.
func changed(ctx context.Context, _ call, b *book, args changedArgs) (_ any, err error) {
	switch {
	case args.Links != b.linksDigest:
		return "a linked file has changed", nil
	case b.source == nil:
		return "", nil
	case args.Seed != nil:
		if b, err = b.at(ctx, b.moment(args.moment)); err != nil {
			return nil, err
		}
		defer b.Close() //nolint:errcheck // the original has the device and the database still
	}
	found, err := b.Verify(ctx, calc.Tolerance{Relative: 1e-9, Absolute: 1e-9}) // a device may add in another order
	if err != nil {
		return nil, err
	}
	s := b.session()
	s.Lock()
	defer s.Unlock()
	for _, m := range found.Mismatches {
		if !s.Book().Iterate || callsSQL(m.Formula) {
			return m.Cell + " has another result, as when the database has changed", nil
		}
	}
	return "", nil
}
