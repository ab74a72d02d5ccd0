package wire

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/calc/calc"
)

// A Call is one request in progress.
type Call struct {
	ID     int64
	Op     string
	Handle int64 // of what it works on
	Args   json.RawMessage
	Received
	// Attachments and Diagnostics go with the result.
	Attachments
	Diagnostics []calc.Diagnostic

	conn     *conn
	cancel   context.CancelFunc
	done     chan struct{}
	reported time.Time
	// passReading has another goroutine read the requests, if that of this call still does.
	passReading func()
}

type callKey struct{}

// Progress tells the client how much is done, of a total that is zero if it is not known.
// It says so only a few times a second, and takes one caller at a time.
func (c *Call) Progress(done, total int) {
	const interval = 100 * time.Millisecond
	if time.Since(c.reported) < interval && done != total {
		return
	}
	c.reported = time.Now()
	message, _ := new(Attachments).encode(&response{ID: c.ID, Progress: &progress{done, total}}) // integers always encode
	c.conn.send(message)
}

// CallBack has the client compute one of its worksheet functions, for the call that ctx belongs to. It suits [calc.Func].
func CallBack(ctx context.Context, function int64, args []calc.Value) (any, error) {
	call, ok := ctx.Value(callKey{}).(*Call)
	if !ok {
		return nil, errors.New("it cannot be called during this operation; recalculate first")
	}
	var attached Attachments
	asked := &callback{ID: call.conn.lastID.Add(1), Function: function, Args: make([]any, len(args))}
	for i, arg := range args {
		asked.Args[i] = attached.Value(arg)
	}
	message, err := attached.encode(&response{ID: call.ID, Callback: asked})
	if err != nil {
		return nil, err
	}
	answers := make(chan *request, 1)
	call.conn.callbacks.Store(asked.ID, answers)
	defer call.conn.callbacks.Delete(asked.ID)
	call.passReading()
	call.conn.send(message)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case r := <-answers:
		return returned(r)
	}
}

func returned(r *request) (any, error) {
	var answer struct {
		Value   Value  `json:"value"`
		Failure string `json:"failure"`
	}
	if err := Decode(r.Args, &answer); err != nil {
		return nil, err
	}
	if answer.Failure != "" {
		return nil, errors.New(answer.Failure)
	}
	return Received{r.blobs}.Contents(answer.Value)
}
