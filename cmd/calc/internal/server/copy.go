package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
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
	outputs() []string // of which some may be formulas
}

func (b *book) workbook() *book { return b }

func (*book) outputs() []string        { return nil }
func (m *heldModel) outputs() []string { return columnNames(m.function.Outputs()) }
func (s *heldSweep) outputs() []string { return columnNames(s.compiled.Function.Outputs()) }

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
	read := outside{Links: b.linksDigest}
	if b.database != nil && (slices.ContainsFunc(s.Chain(), hasQueries) || slices.ContainsFunc(h.outputs(), callsSQL)) {
		read.Database = b.database.stamp
	}
	return map[string]any{"blob": c.Attach(file.Bytes()), "outside": read}, nil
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

func callsSQL(formula string) bool { return strings.Contains(strings.ToUpper(formula), "SQL(") }

func hasQueries(e core.Engine) bool {
	for _, sheet := range e.Book().Sheets {
		for block := range sheet.Blocks.All() {
			if callsSQL(block.Formula.Text) {
				return true
			}
		}
	}
	return slices.ContainsFunc(e.Book().Names, func(name model.Name) bool { return callsSQL(name.Formula) })
}

// stampOf stands for the state of a SQLite file. It must not open that, for closing it would drop SQLite's locks.
func stampOf(database string) (stamp string) {
	database, _ = filepath.EvalSymlinks(database) // for the log lies beside the file itself
	for _, path := range []string{database, database + "-wal"} {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			stamp += fmt.Sprint(info.Size(), "@", info.ModTime().UnixNano(), ";")
		}
	}
	return stamp
}

// outside stands for what results rest on beside the workbook. A book follows its database, so has no stamp of that.
type outside struct {
	Links    string `json:"links"`
	Database string `json:"database"`
}

// changed says how what was made from a snapshot differs from its original, or returns "".
func changed(_ context.Context, _ call, h holder, original outside) (any, error) {
	switch b := h.workbook(); {
	case original.Links != b.linksDigest:
		return "a linked file has changed", nil
	case original.Database != "" && (b.database == nil || original.Database != b.database.stamp):
		return "the database has changed since the model was compiled, or is a copy with another time of modification", nil
	}
	return "", nil
}
