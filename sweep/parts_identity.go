package sweep

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/random"
)

// An identity tells one sweep from another, so that a mistake cannot mix their parts. It is no defence against forgery.
type identity struct {
	Count                int
	CountsOnly           bool
	Seed                 uint64
	Columns, Draws, Book digest
}

// A digest is a hash of all that has been added to it.
type digest uint64

func (d *digest) add(values ...any) {
	*d = digest(random.Mix(uint64(*d), uint64(crc32.ChecksumIEEE(fmt.Appendln(nil, values...)))))
}

func (id identity) check(other identity) error {
	var differ string
	switch {
	case id == other:
		return nil
	case id.Count != other.Count:
		differ = "their counts"
	case id.CountsOnly != other.CountsOnly:
		differ = "CountsOnly"
	case id.Seed != other.Seed:
		differ = "their seeds, or in the recalculations before compiling"
	case id.Columns != other.Columns:
		differ = "their inputs or outputs"
	case id.Draws != other.Draws:
		differ = "their draws"
	default:
		differ = "their workbooks, or in the time or the data that those read"
	}
	return errors.New("the parts are not all of this sweep: the sweeps differ in " + differ)
}

func (s *sweeper) identity(draws *Scenarios) identity {
	how, sampling := new(digest), MonteCarlo
	if draws.sampling.isEven() {
		sampling = draws.sampling
	}
	how.add(sampling)
	for i, d := range draws.draws {
		if i == 0 || d.is != draws.draws[i-1].is { // the cells of a range share one, whose values may be many
			how.add(i, d.text, d.is.params, d.is.values)
		}
	}
	for _, c := range draws.correlations {
		how.add(c.between[0].name, c.between[1].name, c.rank)
	}
	columns := new(digest)
	for _, column := range s.columns {
		columns.add(column.Name)
	}
	s.hashing.Do(func() { s.bookHash = s.hashBook() })
	return identity{draws.count, s.CountsOnly, s.compiled.Plan().Seed, *columns, *how, s.bookHash}
}

// hashBook covers the formulas and the constants. Of the results it has only the outputs, for others may show the time or the machine.
func (f *Function) hashBook() digest {
	book, h := f.compiled.Base().Book(), new(digest)
	h.add(book.Date1904, book.PrecisionAsDisplayed, book.Iterate, book.MaxIterations, book.MaxChange)
	for _, name := range book.Names {
		h.add(name.Name, name.Scope, name.Formula)
	}
	for _, sheet := range book.Sheets {
		constants := hashCells(sheet, grid.Rect{Bottom: grid.MaxRows, Right: grid.MaxCols})
		for block := range sheet.Blocks.All() {
			constants -= hashCells(sheet, block.Rect)
			h.add(block.Rect, block.Formula.Origin, block.Formula.Text)
		}
		h.add(sheet.Name, constants)
	}
	for _, o := range f.outputs {
		h.add(hashCells(book.Sheets[o.at.Sheet], o.at.Rect()))
	}
	return *h
}

// hashCells returns a sum over the cells, so that some of them can be taken out again.
func hashCells(sheet *model.Sheet, r grid.Rect) (sum uint64) {
	for at, c := range sheet.Cells.Filled(r) {
		bits := uint64(c)
		if c.IsText() {
			bits = uint64(crc32.ChecksumIEEE([]byte(sheet.Cells.Strings.Text(c))))
		}
		sum += random.Mix(random.Mix(uint64(at.Row), uint64(at.Col)), bits)
	}
	return sum
}
