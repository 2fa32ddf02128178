package plugins

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// Transport forwards each call to whichever process is the transport plugin by then.
type Transport struct{ slot *slot }

var _ transport.Files = Transport{}

// Transport returns the profile's transport.
func (s *Set) Transport() Transport { return Transport{s.transport} }

// notSent is a failure to start the plugin, after which nothing has happened.
type notSent struct{ error }

func (notSent) Unwrap() error { return transport.ErrUnreachable }

func call[T any](ctx context.Context, t Transport, do func(transport.Transport) (T, error)) (result T, err error) {
	process, err := t.slot.get(ctx)
	if err != nil {
		return result, notSent{err}
	}
	// Calls may rightly take hours, so a slow one only prompts a health check.
	defer time.AfterFunc(5*time.Second, func() { stopIfFrozen(process) }).Stop()
	if result, err = do(process.Transport()); errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		go stopIfFrozen(process)
	}
	return result, err
}

func (t Transport) do(ctx context.Context, do func(transport.Transport) error) error {
	_, err := call(ctx, t, func(remote transport.Transport) (struct{}, error) { return struct{}{}, do(remote) })
	return err
}

// Connect is [transport.Transport.Connect].
func (t Transport) Connect(ctx context.Context) (transport.Host, error) {
	return call(ctx, t, func(remote transport.Transport) (transport.Host, error) { return remote.Connect(ctx) })
}

// Exec is [transport.Transport.Exec].
func (t Transport) Exec(ctx context.Context, command transport.Command, stdout, stderr io.Writer) (transport.Exit, error) {
	return call(ctx, t, func(remote transport.Transport) (transport.Exit, error) {
		return remote.Exec(ctx, command, stdout, stderr)
	})
}

// Stat implements [transport.Files].
func (t Transport) Stat(ctx context.Context, paths []string) ([]transport.Resolution, error) {
	return call(ctx, t, func(remote transport.Transport) ([]transport.Resolution, error) { return remote.Stat(ctx, paths) })
}

// Walk implements [transport.Files].
func (t Transport) Walk(ctx context.Context, request transport.WalkRequest, visit func(transport.Entry) error) error {
	return t.do(ctx, func(remote transport.Transport) error { return remote.Walk(ctx, request, visit) })
}

// Read implements [transport.Files].
func (t Transport) Read(ctx context.Context, request transport.ReadRequest, w io.Writer) (transport.Entry, error) {
	return call(ctx, t, func(remote transport.Transport) (transport.Entry, error) { return remote.Read(ctx, request, w) })
}

// Write implements [transport.Files].
func (t Transport) Write(ctx context.Context, request transport.WriteRequest, content io.Reader) error {
	return t.do(ctx, func(remote transport.Transport) error { return remote.Write(ctx, request, content) })
}

// Sum implements [transport.Files].
func (t Transport) Sum(ctx context.Context, extents []transport.Extent) ([]uint32, error) {
	return call(ctx, t, func(remote transport.Transport) ([]uint32, error) { return remote.Sum(ctx, extents) })
}

// Change implements [transport.Files].
func (t Transport) Change(ctx context.Context, ops []transport.Op) error {
	return t.do(ctx, func(remote transport.Transport) error { return remote.Change(ctx, ops) })
}
