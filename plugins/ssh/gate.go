package main

import (
	"errors"
	"io"
	"sync"
)

// gate guards a caller's writers. Nothing passes once one has failed or the call
// has returned, though the goroutines that feed them may still be running.
type gate struct {
	fail func(error) // told of the first failure

	mu     sync.Mutex
	closed bool
	err    error
}

// shut returns the first failure.
func (g *gate) shut() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	return g.err
}

func (g *gate) writer(w io.Writer) io.Writer {
	return writerFunc(func(p []byte) (n int, err error) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.closed {
			return 0, errors.New("the call is over")
		}
		if n, err = w.Write(p); err != nil {
			g.closed, g.err = true, err
			g.fail(err)
		}
		return n, err
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
