package rules_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/audit/internal/rules"
	"github.com/calc/calc/audit/internal/survey"
	"github.com/calc/calc/internal/core"
)

// TestRecallInRealModels plants faults, one at a time, in the workbooks that $CALC_CORPUS/SOURCES.md calls models.
// They are counted in two halves, so that a rule can be tuned on one and tried on the other.
func TestRecallInRealModels(t *testing.T) {
	const perKind, least = 8, 0.85
	type tally struct{ planted, found, repairs, wrong int }
	tallies := map[string]tally{}
	for i, path := range corpusModels(t) {
		book, err := calc.Open(path, &calc.Options{Seed: 1})
		require.NoError(t, err)
		engine := engineOf(book)
		before := faultsOf(t, engine)
		p := newPlanter(t, engine, rand.New(rand.NewPCG(*seed, uint64(i))))
		for _, plant := range []func() (planted, bool){p.oddFormula, p.hardcoded, p.shortRange, p.unusedInput} {
			for range perKind {
				fault, ok := retry(plant)
				if !ok || fault.isAmong(before) {
					continue
				}
				trial := engine.Clone()
				require.NoError(t, fault.edit(trial), fault.what)
				after := faultsOf(t, trial)
				isFound := fault.isAmong(after)
				repairs, wrong := p.judgeRepairs(fault, after)
				if (!isFound || wrong != nil) && *misses {
					t.Logf("missed in %s, half %d: %s %s %v", filepath.Base(path), i%2, engine.Book().Address(fault.Area), fault.what, wrong)
				}
				half := [...]string{"even", "odd"}[i%2]
				for _, key := range []string{half, half + " " + fault.code} {
					sum := tallies[key]
					if sum.planted++; isFound {
						sum.found++
					}
					sum.repairs, sum.wrong = sum.repairs+repairs, sum.wrong+len(wrong)
					tallies[key] = sum
				}
			}
		}
		require.NoError(t, book.Close())
	}
	for _, key := range slices.Sorted(maps.Keys(tallies)) {
		sum := tallies[key]
		recall := float64(sum.found) / float64(sum.planted)
		t.Logf("%s: %d of %d, %.1f%%; %d of %d repairs are wrong", key, sum.found, sum.planted, 100*recall, sum.wrong, sum.repairs)
		if key == "even" || key == "odd" {
			assert.GreaterOrEqual(t, recall, least, key)
		}
	}
}

func TestKnownFaultsOfARealModel(t *testing.T) {
	paths := corpusModels(t)
	i := slices.IndexFunc(paths, func(path string) bool { return strings.Contains(path, "Wazobia_Global_Ltd_-_v10") })
	require.GreaterOrEqual(t, i, 0)
	book, err := calc.Open(paths[i], nil)
	require.NoError(t, err)
	var found []string
	for _, f := range faultsOf(t, engineOf(book)) {
		found = append(found, engineOf(book).Book().Address(f.Area)+" "+f.Code)
	}
	assert.Subset(t, found, []string{"'Financial Model'!J19 inconsistent_formula", "'Financial Model'!D32 unused_input"})
}

var (
	seed   = flag.Uint64("seed", 1, "of the planted faults")
	misses = flag.Bool("misses", false, "log the planted faults that were not found, or were repaired wrongly")
)

func corpusModels(t *testing.T) (paths []string) {
	t.Helper()
	corpus := os.Getenv("CALC_CORPUS")
	if corpus == "" {
		t.Skip("CALC_CORPUS names no folder of workbooks")
	}
	sources, err := os.ReadFile(filepath.Join(corpus, "SOURCES.md"))
	require.NoError(t, err)
	for line := range strings.Lines(string(sources)) {
		if fields := strings.Split(line, "|"); len(fields) > 3 && strings.HasPrefix(fields[3], " model") {
			found, err := filepath.Glob(filepath.Join(corpus, strings.Trim(fields[1], " `"), "*.xls[xm]"))
			require.NoError(t, err)
			paths = append(paths, found...)
		}
	}
	require.NotEmpty(t, paths)
	return paths
}

func engineOf(book *calc.Book) core.Engine { return (*core.Handle)(book.Engine()).Reveal().Engine }

func surveyOf(t *testing.T, engine core.Engine) *survey.Survey {
	t.Helper()
	require.NoError(t, engine.Refresh(t.Context()))
	s, err := survey.New(t.Context(), engine)
	require.NoError(t, err)
	return s
}

func faultsOf(t *testing.T, engine core.Engine) []rules.Fault {
	t.Helper()
	faults, err := rules.Run(t.Context(), engine, surveyOf(t, engine))
	require.NoError(t, err)
	return faults
}

// retry draws until a fault suits the place that was drawn for it.
func retry(plant func() (planted, bool)) (planted, bool) {
	for range 200 {
		if fault, ok := plant(); ok {
			return fault, true
		}
	}
	return planted{}, false
}
