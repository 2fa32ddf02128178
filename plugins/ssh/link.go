package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// link is one SSH connection and the channels open on it.
type link struct {
	master   *master
	conn     ssh.Conn
	pool     *pool
	greeting greeting
	heardAt  atomic.Int64 // when the host last sent anything, in Unix nanoseconds

	dead    chan struct{}
	cause   error
	closing sync.Once
}

func dial(ctx context.Context, s settings, backoff *loginBackoff) (*link, error) {
	m, err := openMaster(ctx, s, backoff)
	if err != nil {
		return nil, err
	}
	l := &link{master: m, dead: make(chan struct{})}
	l.pool = newPool(l)
	defer context.AfterFunc(ctx, func() { l.close(ctx.Err()) })()

	_ = m.socket.SetDeadline(time.Now().Add(loginTimeout))
	conn, channels, requests, err := ssh.NewControlClientConn(heardConn{m.socket, &l.heardAt})
	if err != nil {
		l.close(err)
		return nil, fmt.Errorf("the control socket of ssh did not answer (%w); if you opened a master yourself, close it with `ssh -O exit %s`", err, s.Host)
	}
	_ = m.socket.SetDeadline(time.Time{})
	l.conn = ssh.NewClient(conn, channels, requests)
	go func() {
		_ = l.conn.Wait()
		l.close(errors.New("the connection dropped"))
	}()

	l.pool.warm()
	w, err := l.pool.take(ctx)
	if err != nil {
		l.close(err)
		return nil, l.cause
	}
	l.greeting = w.greeting
	l.pool.put(w)
	return l, nil
}

func (l *link) alive() bool {
	select {
	case <-l.dead:
		return false
	default:
		return true
	}
}

// close fails every request in flight.
func (l *link) close(cause error) {
	l.closing.Do(func() {
		l.cause = cause
		if complaint := l.master.complaint(); complaint != "" {
			l.cause = fmt.Errorf("%w (ssh said: %s)", cause, complaint)
		}
		close(l.dead)
		l.pool.settle.Stop() // it would keep the link's buffers alive
		_ = l.master.socket.Close()
		l.master.stop()
	})
}

// lost is the error for a request whose channel ended under it.
func (l *link) lost() error {
	select {
	case <-l.dead:
		return fmt.Errorf("%w: %v; the next call reconnects", transport.ErrOutcomeUnknown, l.cause.Error())
	case <-time.After(100 * time.Millisecond):
		return fmt.Errorf("%w: the shell on the host ended", transport.ErrOutcomeUnknown)
	}
}

func (l *link) heardSince(t time.Time) bool { return l.heardAt.Load() > t.UnixNano() }

// heardConn notes when data arrives, which tells a slow link from a dead one.
type heardConn struct {
	net.Conn
	heardAt *atomic.Int64
}

func (c heardConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.heardAt.Store(time.Now().UnixNano())
	return n, err
}

// openSession asks a second time after a refusal, since sshd frees a session a
// moment after it confirms that its channel has closed.
func (l *link) openSession() (ssh.Channel, <-chan *ssh.Request, error) {
	channel, requests, err := l.conn.OpenChannel("session", nil)
	if refusal := (*ssh.OpenChannelError)(nil); errors.As(err, &refusal) {
		time.Sleep(200 * time.Millisecond)
		return l.conn.OpenChannel("session", nil)
	}
	return channel, requests, err
}
