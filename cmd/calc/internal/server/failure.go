package server

import (
	"context"
	"errors"
	"io/fs"

	"github.com/calc/calc"
	"github.com/calc/calc/formula"
)

// A failure is an error as the client gets it.
type failure struct {
	Kind        string            `json:"kind"`
	Message     string            `json:"message"`
	Cell        string            `json:"cell,omitempty"`
	Nearest     []string          `json:"nearest,omitempty"`
	Diagnostics []calc.Diagnostic `json:"diagnostics,omitempty"`
}

// Describe implements [wire.Handler].
func (*server) Describe(err error) any {
	f := failure{Kind: kindOf(err), Message: err.Error()}
	if e, ok := errors.AsType[*calc.CellError](err); ok {
		f.Cell = e.Cell
	}
	if e, ok := errors.AsType[*calc.NotFoundError](err); ok {
		f.Nearest = e.Nearest
	}
	if e, ok := errors.AsType[*calc.StrictError](err); ok {
		f.Cell, f.Diagnostics = e.Diagnostics[0].Cell, e.Diagnostics
	}
	if e, ok := errors.AsType[*calc.InternalError](err); ok {
		f.Message += "\nThis is a bug in calc. Please report it, with this stack:\n" + e.Stack
	}
	return f
}

func kindOf(err error) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case errors.Is(err, calc.ErrClosed):
		return "closed"
	case errors.Is(err, fs.ErrNotExist):
		return "no_file"
	case errors.Is(err, fs.ErrPermission):
		return "permission"
	case errors.Is(err, calc.ErrNotWorkbook), errors.Is(err, calc.ErrDamaged):
		return "bad_file"
	case errors.Is(err, calc.ErrPassword):
		return "password"
	case errors.Is(err, calc.ErrTooLarge), errors.As(err, new(*calc.LimitError)):
		return "limit"
	case errors.As(err, new(*calc.StrictError)):
		return "strict"
	case errors.As(err, new(*calc.NotFoundError)):
		return "not_found"
	case errors.As(err, new(*formula.SyntaxError)):
		return "syntax"
	case errors.As(err, new(*calc.InternalError)):
		return "internal"
	}
	return "other"
}
