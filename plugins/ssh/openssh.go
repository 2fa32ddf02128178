package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/child"
)

const loginTimeout = 25 * time.Second

// master is an OpenSSH connection, reached through its control socket. OpenSSH
// alone handles config, jump hosts, keys and host keys.
type master struct {
	socket net.Conn
	// stop ends the ssh process if we started it; the user's own is left alone.
	stop func()
	// complaint is what ssh last wrote to stderr.
	complaint func() string
}

func (s settings) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	// A jump host's ssh does not inherit BatchMode. With no terminal and no
	// askpass, it cannot prompt either.
	cmd.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never")
	if s.AgentSocket != "" {
		cmd.Env = append(cmd.Env, "SSH_AUTH_SOCK="+s.AgentSocket)
	}
	cmd.WaitDelay = 200 * time.Millisecond
	return cmd
}

func (s settings) ssh(ctx context.Context, options ...string) *exec.Cmd {
	if s.SSHConfig != "" {
		options = append(options, "-F", s.SSHConfig)
	}
	return s.command(ctx, "ssh", append(options, "-o", "BatchMode=yes", "--", s.Host)...)
}

// openMaster joins a master that the user opened, say with a second factor, or
// else logs in.
func openMaster(ctx context.Context, s settings, backoff *loginBackoff) (*master, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout,
		fmt.Errorf("ssh did not finish logging in within %s; check the network or VPN, and that `ssh %s true` works in a terminal", loginTimeout, s.Host))
	defer cancel()
	if socket := userMaster(ctx, s); socket != nil {
		return &master{socket: socket, stop: func() {}, complaint: func() string { return "" }}, nil
	}
	if err := backoff.wait(func() string { return agentKeys(ctx, s) }); err != nil {
		return nil, err
	}
	m, err := startMaster(ctx, s)
	var refusal *sshExit
	if errors.As(err, &refusal) {
		keys := agentKeys(ctx, s)
		var refusedLogin bool
		if refusedLogin, err = explain(s, refusal.stderr, keys); refusedLogin {
			backoff.fail(err, keys)
		}
	} else if err == nil {
		*backoff = loginBackoff{}
	}
	return m, err
}

func userMaster(ctx context.Context, s settings) net.Conn {
	config, _ := s.ssh(ctx, "-G").Output() // a broken config fails again, and is explained, at login
	for line := range strings.Lines(string(config)) {
		if path, ok := strings.CutPrefix(strings.TrimRight(line, "\n"), "controlpath "); ok {
			socket, _ := net.Dial("unix", path)
			return socket
		}
	}
	return nil
}

// sshExit is ssh ending before it had logged in.
type sshExit struct{ stderr string }

func (e *sshExit) Error() string { return e.stderr }

func startMaster(ctx context.Context, s settings) (*master, error) {
	dir, err := child.SocketDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) // we connect once, so nobody else need find the socket
	path := filepath.Join(dir, "ssh")
	cmd := s.ssh(context.Background(), "-N", "-S", path,
		"-o", "ControlMaster=yes", "-o", "ControlPersist=no", "-o", "ClearAllForwardings=yes",
		"-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=10", "-o", "ServerAliveCountMax=3")
	stderr := &lastBytes{}
	cmd.Stderr = stderr
	group, err := child.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("%w; install the OpenSSH client and put ssh on the PATH that the MCP client passes on", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		group.Kill()
		close(exited)
	}()
	for {
		if socket, err := net.Dial("unix", path); err == nil {
			return &master{socket: socket, stop: group.Kill, complaint: stderr.String}, nil
		}
		select {
		case <-exited:
			return nil, &sshExit{stderr.String()}
		case <-ctx.Done():
			group.Kill()
			return nil, context.Cause(ctx)
		case <-time.After(3 * time.Millisecond):
		}
	}
}

// lastBytes keeps the end of a stream, where a program says why it failed.
type lastBytes struct {
	mu   sync.Mutex
	kept []byte
}

func (l *lastBytes) Write(p []byte) (int, error) {
	const limit = 2000
	l.mu.Lock()
	defer l.mu.Unlock()
	l.kept = append(l.kept, p...)
	l.kept = l.kept[max(len(l.kept)-limit, 0):]
	return len(p), nil
}

func (l *lastBytes) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.TrimSpace(strings.ReplaceAll(string(l.kept), "\r", ""))
}
