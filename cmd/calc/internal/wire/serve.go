package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/calc/calc/internal/base/abort"
)

// A Handler does the operations. It must be safe for concurrent use.
type Handler interface {
	// Do returns a call's result. It should stop soon after ctx ends.
	Do(ctx context.Context, call *Call) (any, error)
	// Describe returns an error as the client is to get it.
	Describe(err error) any
}

// A conn is the state of one [Serve].
type conn struct {
	handler Handler
	in      *bufio.Reader
	stop    context.CancelCauseFunc

	reader    atomic.Pointer[Call] // the call that keeps the reading goroutine busy, if any
	isWatched atomic.Bool

	writing sync.Mutex
	out     *bufio.Writer

	calls     sync.Map // of *Call, by ID, until each is answered
	callbacks sync.Map // of the channel on which each waits for its answer, by ID
	lastID    atomic.Int64
}

// Serve sends a greeting, and then answers the requests from in. When in ends, it cancels the calls that are
// left. Its error is that of a stream or of a malformed message, never that of a call.
func Serve(ctx context.Context, in io.Reader, out io.Writer, greeting any, handler Handler) error {
	const pipeBytes = 1 << 16
	if err := json.NewEncoder(out).Encode(greeting); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	c := &conn{handler: handler, in: bufio.NewReaderSize(in, pipeBytes), out: bufio.NewWriterSize(out, pipeBytes), stop: stop}
	go c.read(ctx)
	<-ctx.Done()
	c.awaitCalls()
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// awaitCalls lets cancelled calls tidy up, as a save must. It does not wait long, for a few cannot be cancelled.
func (c *conn) awaitCalls() {
	grace := time.After(time.Second)
	c.calls.Range(func(_, call any) bool {
		select {
		case <-call.(*Call).done: //nolint:forcetypeassert // it holds nothing else
			return true
		case <-grace:
			return false
		}
	})
}

// read runs each call as it reads it, because waking another thread takes longer than most calls do.
// If one lasts, a new goroutine takes over the reading.
func (c *conn) read(ctx context.Context) {
	const patience = time.Millisecond
	for {
		call, own, err := c.nextCall(ctx)
		if err != nil {
			c.stop(err)
			return
		}
		call.passReading = func() {
			if c.reader.CompareAndSwap(call, nil) {
				go c.read(ctx)
			}
		}
		c.reader.Store(call)
		if !c.isWatched.Swap(true) { // a timer for each call would wake a thread too
			time.AfterFunc(patience, c.watch)
		}
		c.answer(own, call)
		if !c.reader.CompareAndSwap(call, nil) { // another goroutine reads by now
			return
		}
	}
}

func (c *conn) watch() {
	c.isWatched.Store(false)
	if call := c.reader.Load(); call != nil {
		call.passReading()
	}
}

// nextCall returns a call with its context. It passes on the answers to callbacks that come first.
func (c *conn) nextCall(ctx context.Context) (*Call, context.Context, error) {
	r, err := readRequest(c.in)
	for ; err == nil && r.Op == "return"; r, err = readRequest(c.in) {
		if waiting, ok := c.callbacks.LoadAndDelete(r.ID); ok {
			waiting.(chan *request) <- r //nolint:forcetypeassert // it holds nothing else
		}
	}
	if err != nil {
		return nil, nil, err
	}
	call := &Call{ID: r.ID, Op: r.Op, Handle: r.Handle, Args: r.Args, Received: Received{r.blobs}, conn: c, done: make(chan struct{})}
	ctx, call.cancel = context.WithCancel(context.WithValue(ctx, callKey{}, call))
	if _, taken := c.calls.LoadOrStore(r.ID, call); taken {
		return nil, nil, fmt.Errorf("two calls in progress have the id %d", r.ID)
	}
	return call, ctx, nil
}

func (c *conn) answer(ctx context.Context, call *Call) {
	defer close(call.done)
	defer call.cancel()
	var message net.Buffers
	result, err := c.do(ctx, call)
	if err == nil {
		message, err = call.encode(&response{ID: call.ID, Result: result, Diagnostics: call.Diagnostics})
	}
	if err != nil {
		message, err = new(Attachments).encode(&response{ID: call.ID, Failure: c.handler.Describe(err)})
	}
	if c.calls.Delete(call.ID); err != nil {
		c.stop(err)
		return
	}
	c.send(message)
}

func (c *conn) do(ctx context.Context, call *Call) (_ any, err error) {
	defer abort.Recover(&err)
	if call.Op != "cancel" {
		return c.handler.Do(ctx, call)
	}
	if found, ok := c.calls.Load(call.Handle); ok && call.Handle != call.ID {
		other := found.(*Call) //nolint:forcetypeassert // it holds nothing else
		other.cancel()
		select {
		case <-other.done:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (c *conn) send(message net.Buffers) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = message.WriteTo(c.out) // Flush has the error
	if err := c.out.Flush(); err != nil {
		c.stop(err)
	}
}
