package interp_test

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
)

func TestChainsOfNamesDoNotOverflowTheStack(t *testing.T) {
	if testing.Short() {
		t.Skip("the chains must be long")
	}
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 20)) // a quarter of Go's own limit
	for _, tc := range []struct {
		rule       string
		names      int
		link, want string
	}{
		{"a long chain waits for its far end", 2500, "+1+1", "5007"},
		{"a chain of deep formulas is too deep", 300, strings.Repeat("+1", 3000), "#NUM!"},
	} {
		engine := sheettest.New(t, sheettest.Cells{"A1": "=n_0", "B1": "=C1+4", "C1": "=1+2"}, core.Options{}, func(book *model.Book) {
			for i := range tc.names {
				book.Names = append(book.Names, model.Name{Name: fmt.Sprint("n_", i), Scope: model.Global, Formula: fmt.Sprint("n_", i+1, tc.link)})
			}
			book.Names = append(book.Names, model.Name{Name: fmt.Sprint("n_", tc.names), Scope: model.Global, Formula: "Sheet1!$B$1+0"})
		})
		sheettest.Check(t, engine, []sheettest.Case{{Rule: tc.rule, Formula: "A1", Want: tc.want}})
	}
}
