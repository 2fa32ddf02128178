package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	scp "github.com/bramvdbogaerde/go-scp"
	"golang.org/x/crypto/ssh"

	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
)

// largeFile is the size from which a file gets a channel of its own. A channel's
// window caps its speed, so several large files at once go several times as fast.
const largeFile = 8 << 20

// go-scp puts a path in the command unquoted in effect, so it only ever sees this one.
const dummyPath = "data"

func (l *link) upload(ctx context.Context, path string, size int64, content io.Reader) error {
	return l.copy(ctx, "-qt", path, func(ctx context.Context, client *scp.Client, stop func(error)) error {
		return client.Copy(ctx, &exactReader{content, size, stop}, dummyPath, "0600", size)
	})
}

// download writes the first length bytes of the file, which may have grown.
func (l *link) download(ctx context.Context, path string, length int64, w io.Writer) error {
	return l.copy(ctx, "-qf", path, func(ctx context.Context, client *scp.Client, stop func(error)) error {
		output := &gate{fail: stop}
		defer func() { _ = output.shut() }()
		return client.CopyFromRemotePassThru(ctx, output.writer(writerFunc(func(p []byte) (int, error) {
			wanted := p[:min(int64(len(p)), length)]
			length -= int64(len(wanted))
			_, err := w.Write(wanted)
			return len(p), err
		})), dummyPath, nil)
	})
}

func (l *link) copy(ctx context.Context, flags, path string, run func(context.Context, *scp.Client, func(error)) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w, release, err := l.pool.takeForGood(ctx)
	if err != nil {
		return err
	}
	defer release()
	defer context.AfterFunc(ctx, w.close)()
	conn := &scpConn{Conn: l.conn, worker: w, command: shell.Join("exec", "scp", flags, "--", path)}
	client, err := scp.NewClientBySSH(&ssh.Client{Conn: conn})
	if err == nil {
		err = run(ctx, &client, stop)
	}
	switch w.close(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case l.script(ctx, "type -P scp || tcs_fail scp 'command not found'", nil, io.Discard) == nil:
		return classify(fmt.Sprintf("copying %s: %v", path, err))
	case !l.alive():
		return l.lost()
	}
	return errors.New("the host has no scp, which files of 8 MiB or more need; ask its administrators for the OpenSSH client")
}

// exactReader stops the copy if its content is short, where scp would wait for ever.
type exactReader struct {
	content io.Reader
	left    int64
	stop    func(error)
}

func (r *exactReader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	n, err := r.content.Read(p[:min(int64(len(p)), r.left)])
	if r.left -= int64(n); err != nil && r.left > 0 {
		r.stop(fmt.Errorf("the content ended %d bytes early: %w", r.left, err))
		return n, io.ErrUnexpectedEOF
	}
	return n, nil
}

// scpConn gives go-scp a worker's channel. The worker's shell becomes scp, which
// saves the time of a new session and of the user's start-up files.
type scpConn struct {
	ssh.Conn
	worker  *worker
	command string
}

func (c *scpConn) OpenChannel(string, []byte) (ssh.Channel, <-chan *ssh.Request, error) {
	return &scpChannel{Channel: c.worker.channel, output: c.worker.stdout, marker: newMarker(), command: c.command}, c.worker.exitStatus, nil
}

// scpChannel runs our own command in place of the one that go-scp asks for, and
// hides all output before it, which would break the scp protocol.
type scpChannel struct {
	ssh.Channel
	output          frames
	marker, command string
	skip            sync.Once
	// After a cancellation go-scp closes its side while it may still be writing.
	sending sync.Mutex
}

func (c *scpChannel) Write(p []byte) (int, error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.Channel.Write(p)
}

func (c *scpChannel) CloseWrite() error {
	if !c.sending.TryLock() { // the write is stuck, and ends when the channel closes
		return nil
	}
	defer c.sending.Unlock()
	return c.Channel.CloseWrite()
}

func (c *scpChannel) SendRequest(name string, wantReply bool, payload []byte) (bool, error) {
	if name != "exec" {
		return c.Channel.SendRequest(name, wantReply, payload)
	}
	_, err := c.Write(message("printf %s "+shell.Quote(c.marker)+"; "+c.command, nil))
	return true, err
}

func (c *scpChannel) Read(p []byte) (int, error) {
	c.skip.Do(func() { _ = c.output.copyUntil(io.Discard, c.marker) })
	return c.output.Read(p)
}
