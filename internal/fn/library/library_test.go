package library_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/fn"
	"github.com/calc/calc/internal/fn/library"
	"github.com/calc/calc/internal/sheettest"
)

// TestExamples also holds each executor to the fast forms that functions declare.
// On the way, package sheettest checks that sweeps and blocks compile the same formulas.
func TestExamples(t *testing.T) {
	var cases []sheettest.Case
	fast := strings.Fields("CHOOSE IF IFERROR IFNA IFS LET SWITCH MAP SUMPRODUCT")
	for _, family := range library.Families() {
		for _, f := range family.Funcs {
			if _, folds := f.Fold(); folds || f.Op != nil || f.Vector != nil || f.Lower != nil {
				fast = append(fast, f.Name)
			}
			for _, example := range f.Examples {
				cases = append(cases, sheettest.Case{f.Name, example.Formula, example.Result})
			}
		}
	}
	coverage := sheettest.Run(t, nil, cases)
	if testing.Short() {
		return // only a sample ran on the fast executors
	}
	for executor, results := range coverage {
		unrun := slices.DeleteFunc(slices.Clone(fast), func(name string) bool {
			// These need cells or have no operand, so package interp tries them.
			return results[name] > 0 || slices.Contains([]string{"COUNTA", "RAND", "SUMIF", "SUMIFS"}, name)
		})
		assert.Empty(t, unrun, "%s never ran these", executor)
	}
}

func TestDeclarationsAreComplete(t *testing.T) {
	for _, family := range library.Families() {
		for _, f := range family.Funcs {
			for _, name := range append([]string{f.Name}, f.Aliases...) {
				assert.Same(t, f, library.Lookup(strings.ToLower(name)), "%s is declared twice", name)
			}
			assert.NotEmpty(t, f.Doc, f.Name)
			assert.NotEmpty(t, f.Examples, f.Name)
			assert.Equal(t, f.Form != 0, f.Eval == nil, f.Name)
			for _, p := range f.Params {
				assert.NotEmpty(t, p.Doc, "%s %s", f.Name, p.Name)
			}
		}
	}
}

// Package formula lies below the declarations, and so has its own list of the arguments that take a function.
func TestTheParserKnowsWhichArgumentsAreFunctions(t *testing.T) {
	for _, name := range library.Names() {
		for i, p := range library.Lookup(name).Params {
			if p.Kind == fn.Function {
				stored, err := formula.Stored(name + "(" + strings.Repeat("1,", i) + "SUM)")
				require.NoError(t, err)
				assert.Contains(t, stored, "_xleta.SUM")
			}
		}
	}
}
