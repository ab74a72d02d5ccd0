// Package server is the operations of the protocol, which docs/protocol.md lists. Each decodes its
// arguments, and calls package calc or the job that the command line calls too.
//
// Start with [Serve]. A book or a compiled model is known by its handle, which is the id of the call that made it.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/cmd/calc/internal/wire"
	"github.com/calc/calc/internal/base/nearest"
)

// protocol is the version. Within one, operations and fields are only ever added.
const protocol = 1

// Serve answers the requests from in until it ends. The version is that of the program.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	return wire.Serve(ctx, in, out, map[string]any{"protocol": protocol, "version": version}, new(server))
}

type server struct {
	held sync.Map // of io.Closer, by handle
}

// A call is one that this server is answering.
type call struct {
	*wire.Call
	*server
}

type operation func(context.Context, call) (any, error)

// operations is never changed.
var operations = map[string]operation{
	"open":      with(open),
	"close":     with(closeHandles),
	"devices":   with(func(ctx context.Context, _ call, _ none) (any, error) { return job.Devices(ctx), nil }),
	"functions": with(func(context.Context, call, none) (any, error) { return calc.Builtins(), nil }),

	"get":         reading(get),
	"frame":       reading(frame),
	"eval":        reading(eval),
	"recalc":      reading(recalc),
	"save":        reading(save),
	"write":       reading(write),
	"snapshot":    on(snapshot),
	"changed":     on(changed),
	"clone":       looking(clone),
	"diagnostics": looking(diagnostics),
	"formula":     looking(formulaOf),
	"contents":    looking(contents),
	"trace":       looking(trace),

	"set":         editing(set),
	"set_formula": editing(withText((*calc.Book).SetFormula)),
	"enter":       editing(withText((*calc.Book).Enter)),
	"bind":        editing(bind),
	"link":        editing(link),
	"freeze":      editing(freeze),

	"insert":       editing(withTarget((*calc.Book).Insert)),
	"delete":       editing(withTarget((*calc.Book).Delete)),
	"add_sheet":    editing(withTarget((*calc.Book).AddSheet)),
	"copy_sheet":   editing(withText((*calc.Book).CopySheet)),
	"rename_sheet": editing(withText((*calc.Book).RenameSheet)),
	"move_sheet":   editing(moveSheet),
	"delete_sheet": editing(withTarget((*calc.Book).DeleteSheet)),
	"define":       editing(withText((*calc.Book).Define)),
	"undefine":     editing(withTarget((*calc.Book).Undefine)),

	"inspect": reading(inspect),
	"audit":   reading(check),
	"verify":  reading(verify),
	"diff":    reading(diff),

	"compile": reading(compile),
	"batch":   on(batch),

	"compile_sweep": looking(compileSweep),
	"sweep":         on(runSweep),
	"sweep_part":    on(sweepPart),
	"join_parts":    with(joinParts),
	"sensitivity":   reading(sensitivity),
	"solve":         reading(solve),
}

// Do implements [wire.Handler].
func (s *server) Do(ctx context.Context, c *wire.Call) (any, error) {
	if do, ok := operations[c.Op]; ok {
		return do(ctx, call{c, s})
	}
	return nil, &calc.NotFoundError{Kind: "operation", Name: c.Op, Nearest: nearest.To(c.Op, slices.Sorted(maps.Keys(operations)))}
}

// none is the arguments of an operation that has none.
type none struct{}

// with makes an operation of work that takes its arguments decoded.
func with[A any](work func(context.Context, call, A) (any, error)) operation {
	return func(ctx context.Context, c call) (any, error) {
		var args A
		if err := wire.Decode(c.Args, &args); err != nil {
			return nil, fmt.Errorf("the arguments of %s: %w", c.Op, err)
		}
		return work(ctx, c, args)
	}
}

// on is [with] for work on what the call's handle stands for.
func on[T io.Closer, A any](work func(context.Context, call, T, A) (any, error)) operation {
	return with(func(ctx context.Context, c call, args A) (any, error) {
		held, err := find[T](c.server, c.Handle)
		if err != nil {
			return nil, err
		}
		if h, ok := any(held).(holder); ok {
			ctx = h.workbook().pin(ctx)
		}
		return work(ctx, c, held, args)
	})
}

func find[T io.Closer](s *server, handle int64) (T, error) {
	found, isHeld := s.held.Load(handle)
	held, ok := found.(T)
	switch {
	case !isHeld:
		return held, calc.ErrClosed
	case !ok:
		return held, fmt.Errorf("handle %d is of the wrong kind for this operation", handle)
	}
	return held, nil
}

// hold makes the call's id the handle of something, until the client closes it.
func (c call) hold(thing io.Closer) error {
	if _, taken := c.held.LoadOrStore(c.ID, thing); taken {
		return errors.Join(fmt.Errorf("the id %d is a handle already", c.ID), thing.Close())
	}
	return nil
}

func closeHandles(_ context.Context, c call, args struct {
	Handles []int64 `json:"handles"`
},
) (_ any, err error) {
	for _, handle := range args.Handles {
		found, _ := c.held.LoadAndDelete(handle)
		if thing, ok := found.(io.Closer); ok {
			err = errors.Join(err, thing.Close())
		}
	}
	return nil, err
}
