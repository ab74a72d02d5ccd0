package job

import (
	"fmt"
	"slices"
)

// A Field is one of a job's settings, by its name in JSON.
type Field string

// A FieldError speaks of some fields, which each interface has its own names for.
type FieldError struct {
	format string
	args   []any
}

// fieldErrorf is fmt.Errorf for arguments of which some are a [Field].
func fieldErrorf(format string, args ...any) error { return &FieldError{format, args} }

func (e *FieldError) Error() string { return e.Unwrap().Error() }
func (e *FieldError) Unwrap() error { return fmt.Errorf(e.format, e.args...) }

// Spell returns the error with other names for its fields.
func (e *FieldError) Spell(name func(Field) string) error {
	args := slices.Clone(e.args)
	for i, arg := range args {
		if field, ok := arg.(Field); ok {
			args[i] = name(field)
		}
	}
	return fmt.Errorf(e.format, args...)
}
