package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/internal/recordtest"
	"github.com/calc/calc/oclcalc"
	"github.com/calc/calc/sweep"
)

// printed lists what each command prints under --json.
var printed = map[string][]any{
	"calc recalc":      {outcomeJSON{}, fileFailure{}},
	"calc eval":        {calc.Value{}},
	"calc verify":      {verifyJSON{}, fileFailure{}},
	"calc audit":       {job.AuditResult{}},
	"calc inspect":     {audit.Inspection{}},
	"calc trace":       {traceNode{}},
	"calc diff":        {job.DiffByAddress{}, job.AlignedDiff{}},
	"calc sweep":       {job.SweepResult{}},
	"calc sensitivity": {sweep.SensitivityResult{}},
	"calc solve":       {job.SolveResult{}},
	"calc functions":   {calc.Builtin{}},
	"calc devices":     {oclcalc.Info{}},
	"calc cache":       {cacheJSON{}},
	"calc bench":       {benchJSON{}},
}

func TestTheCommandLineKeepsItsPromises(t *testing.T) {
	var lines []string
	for commands := []*cobra.Command{rootCommand()}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		cmd, path := commands[0], commands[0].CommandPath()
		lines = append(lines, path)
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s", path, f.Name, f.Value.Type()))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s is --%s", path, f.Shorthand, f.Name))
			}
		})
		if cmd.Flags().Lookup("json") != nil {
			assert.Contains(t, printed, path, "list the type that it prints")
		}
		for _, example := range printed[path] {
			lines = append(lines, jsonFields(path+" prints ", reflect.TypeOf(example), nil)...)
		}
	}
	recordtest.Promises(t, "../../api/cli.txt", lines)
}

func jsonFields(path string, t reflect.Type, within []reflect.Type) (lines []string) {
	switch {
	case t.Kind() == reflect.Pointer:
		return jsonFields(path, t.Elem(), within)
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{strings.TrimSpace(path) + " " + t.Name()}
	case slices.Contains(within, t):
		return []string{path + " as its parent"}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return jsonFields(path+"[]", t.Elem(), within)
	case t.Kind() == reflect.Map:
		return jsonFields(path+".*", t.Elem(), within)
	case t.Kind() != reflect.Struct:
		return []string{path + " " + t.Kind().String()}
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && !field.Anonymous && name != "-" {
			lines = append(lines, jsonFields(path+"."+cmp.Or(name, field.Name), field.Type, append(within, t))...)
		}
	}
	return lines
}
