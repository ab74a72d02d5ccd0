package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACompiledSweepOutlivesItsBookAndRunsAgain(t *testing.T) {
	c := withBook(t, `{"path":"examples/quote.xlsx","device":"cpu"}`)
	compiled := c.ask(`{"id":2,"op":"compile_sweep","handle":1,"args":{"outputs":["=2*TaxRate"],"grid":[{"input":"TaxRate","text":"1:3:1"}]}}`)
	assert.Contains(t, compiled, `"count":3,"columns":["TaxRate","=2*TaxRate"]`)
	c.ask(`{"id":3,"op":"close","args":{"handles":[1]}}`)
	for _, id := range []string{"4", "5"} {
		assert.JSONEq(t, `{"id":`+id+`,"progress":{"done":3,"total":3}}`, c.ask(`{"id":`+id+`,"op":"sweep","handle":2}`))
		assert.Contains(t, c.line(), `"sum":12,`)
	}
	for args, want := range map[string]string{
		`{"rows":{"table":"t"}}`: "needs the path",
		`{"if_empty":"skip"}`:    "if_empty skip: write clear or base",
	} {
		assert.Contains(t, c.ask(`{"id":6,"op":"sweep","handle":2,"args":`+args+`}`), want)
	}
}

func TestAProblemWithNoSolutionIsNoFailure(t *testing.T) {
	c := withBook(t, `{"path":"examples/quote.xlsx"}`)
	const request = `{"id":2,"op":"solve","handle":1,"args":{"goals":[{"output":"Tax","value":0}],"by":["TaxRate"],"low":LOW}}`
	assert.Contains(t, c.ask(strings.Replace(request, "LOW", "1", 1)), `"unsolved":"found no value of TaxRate`)
	assert.Contains(t, c.ask(strings.Replace(request, "LOW", "-1", 1)), `"values":{"Tax":0,"TaxRate":0}`)
}
