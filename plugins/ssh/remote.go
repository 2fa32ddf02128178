package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

type settings struct {
	Host        string `hcl:"host"`
	SSHConfig   string `hcl:"ssh_config,optional"`
	AgentSocket string `hcl:"agent_socket,optional"`
}

// remote is the transport. It holds at most one link, and replaces a dead one.
type remote struct {
	settings settings
	// open ends at Close, and with it every request. Each holds running for reading.
	open    context.Context
	end     context.CancelFunc
	running sync.RWMutex

	// dialing is a lock that a caller can give up on. It guards what follows.
	dialing  chan struct{}
	current  *link
	failure  error
	failedAt time.Time
	backoff  loginBackoff
}

func newRemote() *remote {
	open, end := context.WithCancel(context.Background())
	return &remote{open: open, end: end, dialing: make(chan struct{}, 1)}
}

func (r *remote) Configure(_ context.Context, config sdk.Config) (err error) {
	s := &r.settings
	if err := config.Decode(s); err != nil {
		return err
	}
	s.Host = strings.TrimSpace(s.Host)
	if s.Host == "" || s.Host[0] == '-' || strings.ContainsFunc(s.Host, func(c rune) bool { return c <= ' ' }) {
		return config.Errorf("host", "host %q is not a host name; give an alias from ~/.ssh/config, as in `ssh genkai`", s.Host)
	}
	if s.AgentSocket != "" {
		if s.AgentSocket, err = config.Path(s.AgentSocket); err != nil {
			return config.Errorf("agent_socket", "%w", err)
		}
	}
	if s.SSHConfig != "" {
		if s.SSHConfig, err = config.Path(s.SSHConfig); err == nil {
			_, err = os.Stat(s.SSHConfig)
		}
		if err != nil {
			return config.Errorf("ssh_config", "%w; correct ssh_config, or remove it to use ~/.ssh/config", err)
		}
	}
	return nil
}

func (r *remote) Connect(ctx context.Context) (host transport.Host, err error) {
	asked := time.Now()
	err = r.use(ctx, func(ctx context.Context, l *link) error {
		if host = l.greeting.host; l.heardSince(asked) && l.alive() {
			return nil
		}
		return l.script(ctx, ":", nil, io.Discard) // proves that the link still stands
	})
	return host, err
}

// use runs one request on a live link.
func (r *remote) use(ctx context.Context, do func(context.Context, *link) error) error {
	r.running.RLock()
	defer r.running.RUnlock()
	if err := errors.Join(ctx.Err(), r.open.Err()); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.open, cancel)()
	l, err := r.link(ctx)
	if err != nil {
		return err
	}
	return do(ctx, l)
}

func (r *remote) link(ctx context.Context) (*link, error) {
	asked := time.Now()
	select {
	case r.dialing <- struct{}{}:
		defer func() { <-r.dialing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if r.current != nil && r.current.alive() {
		return r.current, nil
	}
	if r.failedAt.After(asked) { // calls that waited for one attempt share its result
		return nil, r.failure
	}
	l, err := dial(ctx, r.settings, &r.backoff)
	if err != nil {
		err = fmt.Errorf("%w %s: %w", transport.ErrUnreachable, r.settings.Host, err)
		if ctx.Err() == nil {
			r.failure, r.failedAt = err, time.Now()
		}
		return nil, err
	}
	r.current = l
	return l, nil
}

func (r *remote) Close() error {
	r.end()
	idle := make(chan struct{})
	go func() {
		r.running.Lock()
		defer r.running.Unlock()
		close(idle)
	}()
	select { // give the host time to hear of each cancellation
	case <-idle:
	case <-time.After(800 * time.Millisecond):
	}
	r.dialing <- struct{}{}
	defer func() { <-r.dialing }()
	if r.current != nil {
		r.current.close(errors.New("the transport was closed"))
	}
	return nil
}
