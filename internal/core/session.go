package core

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/tabular"
)

// ErrClosed is calc.ErrClosed.
var ErrClosed = errors.New("the workbook is closed")

// A Session is an open workbook: an [Engine] that callers take turns at, within
// limits, and that knows cells by the targets which users write. calc.Book and
// interp.Engine are two faces of it.
//
// The methods that calc.Book has under some name lock the session themselves.
// The others, the Engine's included, are for work that [Session.Do] runs.
type Session struct {
	Engine
	Limits budget.Limits
	// Strict makes a diagnostic an error.
	Strict bool
	// Queries are those of the SQL function. Clones share them.
	Queries *tabular.Queries

	sync.Mutex
	Closed bool
	// HasEditedLinks says that a linked workbook is not as any file has it.
	HasEditedLinks bool
	version        *int64 // of the database, from which the results of all queries are; nil before any has run
}

// A Handle is the inside of an interp.Engine. Only packages that can import this one can convert between the two.
type Handle struct{ session *Session }

// Hide wraps s.
func Hide(s *Session) *Handle { return &Handle{s} }

// Reveal is the reverse of [Hide].
func (h *Handle) Reveal() *Session { return h.session }

// Fork returns a session on a clone of the engine.
func (s *Session) Fork() *Session {
	return &Session{
		Engine: s.Clone(), Limits: s.Limits, Strict: s.Strict, Queries: s.Queries, Closed: s.Closed, version: s.version,
		HasEditedLinks: s.HasEditedLinks,
	}
}

// Do runs work as one call: alone, within the limit of memory, and with a panic as its error.
func (s *Session) Do(ctx context.Context, work func(context.Context) error) error {
	s.Lock()
	defer s.Unlock()
	if s.Closed {
		return ErrClosed
	}
	return budget.Run(s.Queries.ForCall(ctx), s.Limits.MemoryBytes, func(ctx context.Context) (err error) {
		s.Compact() // between calls, nothing holds a cell
		// Any call may run queries, if only to find the cells of a name, and even one that fails keeps their results.
		defer func() { err = cmp.Or(err, s.followSource(ctx)) }()
		return work(ctx)
	})
}

// Query is [Session.Do] for work that reads results, which it first brings up to date.
// If a query of the work's own finds the database changed, it is all done again.
func Query[T any](ctx context.Context, s *Session, work func(context.Context) (T, error)) (result T, err error) {
	err = s.Do(ctx, func(ctx context.Context) (err error) {
		for again := true; again && err == nil; again = s.lagsSource(ctx) {
			if err = s.refresh(ctx); err == nil {
				result, err = work(ctx)
			}
		}
		return err
	})
	return result, err
}

// refresh brings the results up to date. If that takes a query, and the database has changed, all queries run again.
func (s *Session) refresh(ctx context.Context) error {
	if err := s.Refresh(ctx); err != nil || !s.lagsSource(ctx) {
		return err
	}
	if err := s.followSource(ctx); err != nil {
		return err
	}
	return s.Refresh(ctx)
}

// SyncSource marks as out of date the formulas whose queries may have other results by now.
func (s *Session) SyncSource(ctx context.Context) error {
	if err := s.Queries.Sync(ctx); err != nil {
		return err
	}
	return s.followSource(ctx)
}

// lagsSource reports whether the call has seen another version of the database than results are from. It sees only one.
func (s *Session) lagsSource(ctx context.Context) bool {
	version, seen := tabular.SyncedVersion(ctx)
	return seen && s.version != nil && *s.version != version
}

// followSource takes up the version that the call has seen, if any, and marks as out of date the results of another.
func (s *Session) followSource(ctx context.Context) error {
	if s.lagsSource(ctx) {
		for _, e := range s.Chain() {
			if err := e.ExpireExtensions(ctx); err != nil {
				return err
			}
		}
	}
	if version, seen := tabular.SyncedVersion(ctx); seen {
		s.version = new(version)
	}
	return nil
}

// Save is that of [model.Shared].
func (s *Session) Save(ctx context.Context, write func(context.Context, *model.Book) error) error {
	return s.Do(ctx, func(ctx context.Context) error {
		if err := s.refresh(ctx); err != nil {
			return err
		}
		saved, err := s.Saved(ctx)
		if err != nil {
			return err
		}
		if err := s.CheckStrict(ctx); err != nil {
			return err
		}
		return write(ctx, saved.WithoutScratch())
	})
}
