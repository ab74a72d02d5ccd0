package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/cmd/calc/internal/wire"
	"github.com/calc/calc/dbsrc"
	"github.com/calc/calc/internal/tabular"
)

// A book is an open workbook, and what its client has been told of it.
type book struct {
	*calc.Book
	*origin
	// turn is held for a whole operation, which may be several calls of the Book. Waiting for it can be cancelled.
	turn chan struct{}
	// told has the diagnostics that were sent and still held when last looked at. If isChecked, there are no others.
	told      map[calc.Diagnostic]bool
	isChecked bool
	closing   sync.Once
	// database, in a book that [book.at] made, is the one state of that which its formulas may read.
	database *databaseState
}

type databaseState struct {
	version int64  // in this process
	stamp   string // in any
}

// An origin is how a book was opened. Its clones share it.
type origin struct {
	path, db string
	options  calc.Options
	source   *dbsrc.Source
	users    atomic.Int64
	// linksDigest is that of the linked files, as they then were.
	linksDigest string
	csvs        sync.Map // whose keys are the paths of those that were bound
}

func (o *origin) adopt(opened *calc.Book) *book {
	o.users.Add(1)
	return &book{Book: opened, origin: o, turn: make(chan struct{}, 1)}
}

// guard has the files that the book reads, beside its own.
func (b *book) guard() job.Guard {
	files := slices.AppendSeq([]string{b.db}, maps.Values(b.Links()))
	for path := range b.csvs.Range {
		files = append(files, fmt.Sprint(path))
	}
	return job.Guard{Files: files}
}

// Close also closes the database, once no clone needs it.
func (b *book) Close() (err error) {
	b.closing.Do(func() {
		if err = b.Book.Close(); b.users.Add(-1) == 0 && b.source != nil {
			err = errors.Join(err, b.source.Close())
		}
	})
	return err
}

// looking makes an operation on a book that neither changes it nor gives its results.
func looking[A any](work func(context.Context, call, *book, A) (any, error)) operation {
	return on(func(ctx context.Context, c call, b *book, args A) (any, error) {
		select {
		case b.turn <- struct{}{}:
			defer func() { <-b.turn }()
			return work(ctx, c, b, args)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
}

// editing makes an operation that changes a book. It calculates no more than it must.
func editing[A any](work func(context.Context, call, *book, A) error) operation {
	return looking(func(ctx context.Context, c call, b *book, args A) (any, error) {
		b.isChecked = false
		return nil, work(ctx, c, b, args)
	})
}

// reading makes an operation that gives a book's results, and with them any new reason to doubt those.
func reading[A any](work func(context.Context, call, *book, A) (any, error)) operation {
	return looking(func(ctx context.Context, c call, b *book, args A) (any, error) {
		result, err := work(ctx, c, b, args)
		if err != nil || b.isChecked {
			return result, err
		}
		all, err := b.Diagnostics(ctx)
		if err != nil {
			return nil, err
		}
		c.Diagnostics = append(b.untold(all), c.Diagnostics...)
		b.told, b.isChecked = setOf(all), true
		b.Warnings() // which the diagnostics repeat, and which would pile up
		return result, nil
	})
}

func (b *book) untold(diagnostics []calc.Diagnostic) (fresh []calc.Diagnostic) {
	for _, d := range diagnostics {
		if !b.told[d] {
			fresh = append(fresh, d)
		}
	}
	return fresh
}

func setOf(diagnostics []calc.Diagnostic) map[calc.Diagnostic]bool {
	set := make(map[calc.Diagnostic]bool, len(diagnostics))
	for _, d := range diagnostics {
		set[d] = true
	}
	return set
}

func clone(_ context.Context, c call, b *book, _ none) (any, error) {
	copied := b.adopt(b.Clone())
	copied.told = b.told
	return nil, c.hold(copied)
}

// A moment is all that results depend on beside a workbook's contents.
type moment struct {
	Seed *uint64 `json:"seed"`
	Now  clock   `json:"now"`
}

// moment fills in what was not asked for, from the book's options or else from chance and the time of day.
func (b *book) moment(asked moment) moment {
	if asked.Seed == nil {
		asked.Seed = new(cmp.Or(b.options.Seed, job.NewSeed()))
	}
	if asked.Now.IsZero() {
		asked.Now.Time = b.options.Now()
	}
	return asked
}

// at returns a clone that is as if it had been opened at a moment, and calculated once. So it gives the
// same random numbers in any process that has the same contents, whatever was done to the book before.
// To run scenarios on it, see [book.pin].
func (b *book) at(ctx context.Context, m moment) (*book, error) {
	told, err := b.Diagnostics(ctx) // which calculates b, so that no clone has to
	if err != nil {
		return nil, err
	}
	pinned := b.adopt(b.Clone())
	pinned.told = setOf(told)
	s := pinned.session()
	err = s.Do(ctx, func(ctx context.Context) error {
		for _, e := range s.Chain() {
			e.Restart(job.Seed(*m.Seed), m.Now.Time)
		}
		stamp := stampOf(b.db)
		if err := s.SyncSource(ctx); err != nil {
			return err
		}
		if version, ok := tabular.SyncedVersion(ctx); ok {
			pinned.database = &databaseState{version, stamp}
		}
		_, err := s.Recalc(pinned.pin(ctx))
		return err
	})
	if err != nil {
		return nil, errors.Join(err, pinned.Close())
	}
	return pinned, nil
}

// pin holds the formulas to the book's one state of the database, if it has such.
func (b *book) pin(ctx context.Context) context.Context {
	if b.database == nil {
		return ctx
	}
	return tabular.Pin(ctx, b.database.version)
}

// A clock is a time as JSON has it.
type clock struct{ time.Time }

func (c clock) MarshalJSON() ([]byte, error) {
	return []byte(c.Format(`"` + wire.TimeLayout + `"`)), nil
}

func (c *clock) UnmarshalJSON(text []byte) (err error) {
	if string(text) != "null" {
		c.Time, err = time.Parse(`"`+wire.TimeLayout+`"`, string(text))
	}
	return err
}
