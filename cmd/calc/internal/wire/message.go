// Package wire carries calls between calc and the program that started it, as docs/protocol.md describes.
// It knows the form of messages, values and tables, and none of the operations.
//
// Start with [Serve], whose handler gets each [Call].
package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/calc/calc"
)

// A request is a message from the client.
type request struct {
	ID     int64           `json:"id"`
	Op     string          `json:"op"`
	Handle int64           `json:"handle"`
	Args   json.RawMessage `json:"args"`
	Sizes  []int64         `json:"blobs"`
	blobs  [][]byte
}

// A response is a message about a call. The last has neither Progress nor Callback.
type response struct {
	ID          int64             `json:"id"`
	Result      any               `json:"result,omitempty"`
	Failure     any               `json:"failure,omitempty"`
	Diagnostics []calc.Diagnostic `json:"diagnostics,omitempty"`
	Progress    *progress         `json:"progress,omitempty"`
	Callback    *callback         `json:"callback,omitempty"`
	Sizes       []int64           `json:"blobs,omitempty"`
}

type progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

type callback struct {
	ID       int64 `json:"id"`
	Function int64 `json:"function"`
	Args     []any `json:"args"`
}

// Decode reads one JSON value. It refuses unknown fields, so that a misspelt or a newer one is never ignored.
func Decode(text []byte, into any) error {
	if len(text) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	err := decoder.Decode(into)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && e.Field != "" {
		return fmt.Errorf("%s cannot be the %s that was given", e.Field[strings.LastIndexByte(e.Field, '.')+1:], e.Value)
	} else if errors.Is(err, io.EOF) { // which is not that of the stream
		return io.ErrUnexpectedEOF
	} else if err == nil && decoder.More() {
		return errors.New("more follows its JSON")
	}
	return err
}

// readRequest returns io.EOF once the client has gone, even in the middle of a message.
func readRequest(in *bufio.Reader) (*request, error) {
	const largest = 1 << 36
	line, err := in.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	r := new(request)
	if err := Decode(line, r); err != nil {
		return nil, fmt.Errorf("%.60q is no request: %w", line, err)
	}
	for _, size := range r.Sizes {
		if size < 0 || size > largest {
			return nil, fmt.Errorf("request %d: a blob cannot have %d bytes", r.ID, size)
		}
		blob := make([]byte, size)
		if _, err := io.ReadFull(in, blob); errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, io.EOF
		} else if err != nil {
			return nil, err
		}
		r.blobs = append(r.blobs, blob)
	}
	return r, nil
}

// Attachments are the blobs of a message that is to be sent. Each may be in pieces.
type Attachments struct{ blobs []net.Buffers }

// Attach adds a blob, and returns the index by which JSON refers to it.
func (a *Attachments) Attach(pieces ...[]byte) int {
	a.blobs = append(a.blobs, pieces)
	return len(a.blobs) - 1
}

// encode returns a whole message.
func (a *Attachments) encode(r *response) (net.Buffers, error) {
	message := net.Buffers{nil}
	for _, pieces := range a.blobs {
		size := 0
		for _, piece := range pieces {
			size += len(piece)
		}
		message, r.Sizes = append(message, pieces...), append(r.Sizes, int64(size))
	}
	line, err := json.Marshal(r)
	message[0] = append(line, '\n')
	return message, err
}
