package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/calc/calc/cmd/calc/internal/job"
)

// fieldFlags has the flags that are not spelt as their fields are.
var fieldFlags = map[job.Field]string{
	"output": "-o", "outputs": "--get", "rows": "-o", "scenarios": "--inputs", "n": "--count", "draws": "--draw", "tails": "--tail",
	"correlations": "--correlate", "correlation_ranges": "--correlations", "save_scenarios": "--save-scenario", "goals": "--goal",
}

// withFlags makes a job's error speak of flags.
func withFlags(err error) error {
	if e, ok := errors.AsType[*job.FieldError](err); ok {
		return e.Spell(func(f job.Field) string { return cmp.Or(fieldFlags[f], "--"+strings.ReplaceAll(string(f), "_", "-")) })
	}
	return err
}
