package library_test

import (
	"fmt"
	"math/rand/v2"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/fn"
	"github.com/calc/calc/internal/fn/library"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
)

var extremes = strings.Fields(`0 1 -1 2 0.5 1E-300 -1E-300 0.999999999999999 255 32768 2958465 1E9 -1E9 2147483648 1E15 1E19 -1E19
	9E307 -9E307
	"" "a" "1E308" "*~" "1E300+1E300i" "😀" REPT("9",300) TRUE #N/A Z99 Data!A1:A4 Data!A1:B4 Data!A:A Data!1:1 Data!A:XFD Data!C1:D2
	(Data!A1,Data!B2) Sheet1:Data!A1 {1,2;3,4} {1E300,-1E300,0} {"a",#N/A} LAMBDA(x,x) LAMBDA(x,y,y) SUM`)

// TestExtremeArguments changes the arguments of each function's examples. A call
// may give any result or exceed a limit, but it must not panic, hang or take much memory.
func TestExtremeArguments(t *testing.T) {
	const (
		callsPerFunction = 40
		mostBytes        = 256 << 20
	)
	cells := sheettest.Cells{"Data!A1": []any{1, 2, 3, 1e300}, "Data!B1": []any{"a", true, nil, -5}}
	engine := sheettest.New(t, cells, core.Options{Limits: budget.Limits{ArrayCells: 1 << 12, IntegrationPanels: 1 << 12}})
	random := rand.New(rand.NewPCG(1, 2))
	for _, family := range library.Families() {
		for _, f := range family.Funcs {
			for range min(len(f.Params), 1) * sheettest.Fewer(callsPerFunction) {
				text, before := extremeCall(random, f), allocated()
				finish(t, engine, text)
				assert.Less(t, allocated()-before, uint64(mostBytes), text)
			}
		}
	}
}

// extremeCall keeps some arguments of an example, so that calls get past the first checks.
func extremeCall(random *rand.Rand, f *fn.Func) string {
	var args []string
	if example, err := formula.Parse(f.Examples[random.IntN(len(f.Examples))].Formula); err == nil {
		args = argumentsOf(example, f.Name)
	}
	for len(args) < len(f.Params) && (f.Params[len(args)].Required() || random.IntN(3) > 0) {
		args = append(args, f.Params[len(args)].Default)
	}
	for range min(len(args), 1+random.IntN(3)) {
		args[random.IntN(len(args))] = extremes[random.IntN(len(extremes))]
	}
	return f.Name + "(" + strings.Join(args, ",") + ")"
}

// argumentsOf spells the arguments of the first call of a function in a tree.
func argumentsOf(n *formula.Node, name string) (args []string) {
	for _, arg := range n.Args {
		if n.Kind == formula.Call && n.Text == name {
			args = append(args, arg.String())
		} else if args = argumentsOf(arg, name); args != nil {
			break
		}
	}
	return args
}

// finish evaluates a formula. The deadline is only there to name one that hangs.
func finish(t *testing.T, engine core.Engine, text string) {
	t.Helper()
	done := make(chan error, 1)
	go func() {
		_, _, err := engine.Eval(t.Context(), text, model.Place{})
		done <- err
	}()
	select {
	case err := <-done:
		assert.NotContains(t, fmt.Sprint(err), "internal error", text)
	case <-time.After(time.Minute):
		t.Fatalf("%s does not finish", text)
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
