package server

import (
	"context"
	"io"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/core"
)

// A holder is a book, or anything that was compiled from one.
type holder interface {
	io.Closer
	workbook() *book
}

func (b *book) workbook() *book { return b }

// snapshot writes the workbook for a copy in another process. That gives nobody a result, so no doubt stops it.
func snapshot(ctx context.Context, c call, h holder, args none) (any, error) {
	b := h.workbook()
	if _, err := b.Diagnostics(ctx); err != nil { // which calculates b, and not just the clone
		return nil, err
	}
	lenient := b.adopt(b.Clone())
	defer lenient.Close() //nolint:errcheck // b has the device and the database still
	(*core.Handle)(lenient.Engine()).Reveal().Strict = false
	return write(ctx, c, lenient, args)
}

// changed returns the first cell of a snapshot whose result has changed with a database or a linked file, or "".
// Given the moment at which a model was compiled, it compares the cells that depend on the clock or on chance too.
func changed(ctx context.Context, _ call, b *book, m moment) (_ any, err error) {
	if b.source == nil && b.options.Links == nil && b.options.LinkDir == "" {
		return "", nil
	}
	if m.Seed != nil {
		if b, err = b.at(ctx, b.moment(m)); err != nil {
			return nil, err
		}
		defer b.Close() //nolint:errcheck // the original has the device and the database still
	}
	s, slack := (*core.Handle)(b.Engine()).Reveal(), 1e-9 // a device may add in another order
	if s.Lock(); s.Book().Iterate {
		slack = max(slack, s.Book().MaxChange) // it goes on from where it stopped
	}
	s.Unlock()
	found, err := b.Verify(ctx, calc.Tolerance{Relative: slack, Absolute: slack})
	if err != nil || len(found.Mismatches) == 0 {
		return "", err
	}
	return found.Mismatches[0].Cell, nil
}
