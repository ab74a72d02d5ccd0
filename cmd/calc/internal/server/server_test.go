package server_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/cmd/calc/internal/server"
)

// A client talks to a server that runs until the test ends. Python's tests go through every operation.
type client struct {
	testing.TB
	requests io.WriteCloser
	answers  *bufio.Reader
	ended    chan error
}

func connect(tb testing.TB) *client {
	tb.Helper()
	tb.Chdir("../../../..")
	in, requests := io.Pipe()
	answers, out := io.Pipe()
	c := &client{tb, requests, bufio.NewReader(answers), make(chan error, 1)}
	go func() { c.ended <- server.Serve(tb.Context(), in, out, "v1.2.0 linux/amd64") }()
	tb.Cleanup(func() { _, _ = requests.Close(), answers.Close() })
	return c
}

func (c *client) send(request string, blobs ...string) {
	_, err := io.WriteString(c.requests, request+"\n"+strings.Join(blobs, ""))
	require.NoError(c, err)
}

func (c *client) line() string {
	line, err := c.answers.ReadString('\n')
	require.NoError(c, err)
	return strings.TrimSuffix(line, "\n")
}

func (c *client) ask(request string, blobs ...string) string {
	c.send(request, blobs...)
	return c.line()
}

// withBook connects, and opens a workbook as handle 1.
func withBook(tb testing.TB, args string) *client {
	tb.Helper()
	c := connect(tb)
	c.line()
	require.JSONEq(tb, `{"id":1}`, c.ask(`{"id":1,"op":"open","args":`+args+`}`))
	return c
}

func TestTheManualsConversation(t *testing.T) {
	c := connect(t)
	page, err := os.ReadFile("docs/protocol.md")
	require.NoError(t, err)
	opening, _, _ := strings.Cut(string(page), "\n## ")
	turns := regexp.MustCompile(`(?m)^(←|→) (.*)$`).FindAllStringSubmatch(opening, -1)
	require.NotEmpty(t, turns)
	for _, turn := range turns {
		if turn[1] == "→" {
			c.send(turn[2])
		} else {
			assert.JSONEq(t, turn[2], c.line())
		}
	}
	require.NoError(t, c.requests.Close())
	assert.NoError(t, <-c.ended)
}

const (
	zero = "\x00\x00\x00\x00\x00\x00\x00\x00"
	one  = "\x00\x00\x00\x00\x00\x00\xf0\x3f"
)

func TestATableComesBackAsItWent(t *testing.T) {
	const blob = one + zero + one + zero + one + zero + "\x00\x01\x02\x04\x03\x05" + "é\xff#N/A\xff"
	const table = `{"table":{"rows":3,"columns":2,"blob":0}}`
	c, sizes := withBook(t, `{}`), fmt.Sprintf(`"blobs":[%d]`, len(blob))
	assert.JSONEq(t, `{"id":2}`, c.ask(`{"id":2,"op":"set","handle":1,"args":{"target":"A1","value":`+table+`},`+sizes+`}`, blob))
	assert.JSONEq(t, `{"id":3,"result":`+table+`,`+sizes+`}`, c.ask(`{"id":3,"op":"get","handle":1,"args":{"target":"A1:B3"}}`))
	got := make([]byte, len(blob))
	_, err := io.ReadFull(c.answers, got)
	require.NoError(t, err)
	assert.Equal(t, blob, string(got))
}

func TestABadRequestFailsAlone(t *testing.T) {
	set := func(value string) string { return `"op":"set","handle":1,"args":{"target":"A1","value":` + value + `}` }
	const cell = `{"table":{"rows":1,"columns":1,"blob":0}}`
	c := withBook(t, `{}`)
	for _, tc := range []struct{ request, blob, want string }{
		{`"op":"gets"`, "", "did you mean get"},
		{`"op":"get","handle":7`, "", `"kind":"closed"`},
		{`"op":"batch","handle":1`, "", "wrong kind"},
		{`"op":"get","handle":1,"args":{"cell":"A1"}`, "", "unknown field"},
		{`"op":"get","handle":1,"args":{"target":"Sheet2!A1"}`, "", `"kind":"not_found"`},
		{set(`[1]`), "", "is no value"},
		{set(`9007199254740993`), "", "would round"},
		{set(`{"error":"#WHAT"}`), "", "not one of Excel's"},
		{set(`{"table":{"rows":1,"columns":1,"blob":1}}`), "", "no blob 1"},
		{set(cell), zero, "cannot hold"},
		{set(cell), one + "\x04", "kind 4 cannot have the number 1"},
		{set(cell), zero + "\x09", "kind 9"},
		{set(`{"table":{"rows":2000000000,"columns":0,"blob":0}}`), "", "cannot hold"},
	} {
		assert.Contains(t, c.ask(fmt.Sprintf(`{"id":2,%s,"blobs":[%d]}`, tc.request, len(tc.blob)), tc.blob), tc.want, tc.request)
	}
	c.send("no JSON")
	assert.ErrorContains(t, <-c.ended, "is no request")
}

func TestACallBackIsAnsweredOrCancelled(t *testing.T) {
	c := withBook(t, `{"functions":[{"id":7,"name":"Twice","max_args":1}]}`)
	const eval = `{"id":%d,"op":"eval","handle":1,"args":{"formula":"=TWICE(2)"}}`
	assert.JSONEq(t, `{"id":2,"callback":{"id":1,"function":7,"args":[2]}}`, c.ask(fmt.Sprintf(eval, 2)))
	assert.Contains(t, c.ask(`{"id":3,"op":"cancel","handle":2}`), `{"id":2,"failure":{"kind":"cancelled"`)
	assert.JSONEq(t, `{"id":3}`, c.line())
	assert.JSONEq(t, `{"id":4,"callback":{"id":2,"function":7,"args":[2]}}`, c.ask(fmt.Sprintf(eval, 4)))
	c.send(`{"id":1,"op":"return","args":{"value":"too late"}}`)
	assert.JSONEq(t, `{"id":4,"result":4}`, c.ask(`{"id":2,"op":"return","args":{"value":4}}`))
}

func BenchmarkSetAndGet(b *testing.B) {
	c := withBook(b, `{"path":"examples/quote.xlsx"}`)
	for b.Loop() {
		c.ask(`{"id":2,"op":"set","handle":1,"args":{"target":"TaxRate","value":0.08}}`)
		c.ask(`{"id":3,"op":"get","handle":1,"args":{"target":"Total"}}`)
	}
}
