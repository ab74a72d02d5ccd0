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
	"strconv"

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
	read, err := b.outside(ctx)
	return map[string]any{"blob": c.Attach(file.Bytes()), "outside": read}, err
}

// withStartsOfCycles puts back the results of the file, if the book iterates, for those are where a cycle starts
// and may decide where it ends.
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
			for col := block.Left; col < block.Right; col++ {
				cells := make([]grid.Cell, block.Rows())
				sheet.Stored.Column(col).Read(cells, block.Top)
				own.Cells.Write(block.Top, col, cells)
			}
		}
		starts.Sheets = append(starts.Sheets, &own)
	}
	return &starts
}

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

// outside has digests of what a book has read beside its workbook.
type outside struct {
	Links   string            `json:"links"`
	Queries map[string]string `json:"queries"`
}

func (b *book) outside(ctx context.Context) (_ outside, err error) {
	read, results := outside{b.linksDigest, map[string]string{}}, b.compiledWith
	if results == nil {
		results, err = b.session().Queries.Kept(ctx)
	}
	for query, t := range results {
		read.Queries[query] = t.Digest()
	}
	return read, err
}

// holdCompiled is [call.hold] for what keeps the results that its queries have now.
func (c call) holdCompiled(ctx context.Context, h holder) (err error) {
	b := h.workbook()
	if b.compiledWith, err = b.session().Queries.Kept(ctx); err != nil {
		return errors.Join(err, h.Close())
	}
	return c.hold(h)
}

// changed says how what was made from a snapshot differs from its original, or returns "".
func changed(ctx context.Context, _ call, h holder, original outside) (any, error) {
	b := h.workbook()
	if _, err := b.Diagnostics(ctx); err != nil { // which runs its queries
		return nil, err
	}
	own, err := b.outside(ctx)
	if err != nil {
		return nil, err
	} else if own.Links != original.Links {
		return "a linked file has changed", nil
	}
	for _, query := range slices.Sorted(maps.Keys(own.Queries)) {
		if digest, ran := original.Queries[query]; ran && digest != own.Queries[query] {
			text, _ := strconv.QuotedPrefix(query)
			return "the query " + text + " has another result", nil
		}
	}
	return "", nil
}
