package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

//go:embed worker.bash
var workerScript string

const (
	// shellTimeout covers a slow .bashrc on a busy login node.
	shellTimeout = 40 * time.Second
	// A host that owes an answer and says nothing at all for this long is gone.
	silenceLimit   = 20 * time.Second
	cancelPatience = 3 * time.Second
	// noTimeout stands for none, as the worker's watcher always needs one.
	noTimeout = 20 * 24 * time.Hour
)

// worker is a bash on the host that runs one request at a time; see worker.bash.
type worker struct {
	link           *link
	channel        ssh.Channel
	requests       <-chan *ssh.Request
	stdout, stderr frames
	greeting       greeting
	ended          atomic.Bool
	// exitStatus gets the host's word on how the shell ended, and is then closed.
	exitStatus chan *ssh.Request
	// environments maps each list of variables sent so far to its array there.
	environments map[string]string
}

// greeting is what a new worker reports.
type greeting struct {
	host transport.Host
	env  []string
}

func startWorker(l *link) (*worker, error) {
	type started struct {
		worker *worker
		err    error
	}
	ctx, cancel := context.WithTimeout(context.Background(), shellTimeout)
	defer cancel()
	result := make(chan started, 1)
	go func() {
		channel, requests, err := l.openSession()
		if err != nil {
			result <- started{err: fmt.Errorf("the host refused a session (%w); close other sessions that share this connection", err)}
			return
		}
		w := &worker{
			link: l, channel: channel, requests: requests, environments: map[string]string{}, exitStatus: make(chan *ssh.Request, 1),
			stdout: newFrames(channel), stderr: newFrames(channel.Stderr()),
		}
		keep := context.AfterFunc(ctx, func() {
			w.close()
			w.wait()
		})
		if err = w.greet(); err == nil {
			keep()
		}
		result <- started{w, err}
	}()
	select {
	case r := <-result:
		return r.worker, r.err
	case <-ctx.Done():
		return nil, fmt.Errorf("no shell started on the host within %s; check that nothing in ~/.bashrc waits for input", shellTimeout)
	}
}

// startBash is the only command that the login shell, which may be zsh or tcsh,
// has to parse. All else goes to bash on its standard input. -p keeps the user's
// functions and BASH_ENV out of it.
const startBash = "exec bash --noprofile --norc -p -s"

// execBash starts bash on a new session channel and gives it a first script. The
// requests go out together, without waiting for a reply in between.
func execBash(channel ssh.Channel, script string) error {
	if _, err := channel.SendRequest("exec", false, ssh.Marshal(struct{ Command string }{startBash})); err != nil {
		return err
	}
	_, err := channel.Write([]byte(script))
	return err
}

// greet skips whatever the user's start-up files print, reads the greeting, and
// leaves a bash with a clean environment serving requests.
func (w *worker) greet() error {
	marker := newMarker()
	boot := fmt.Sprintf(`printf %%s %[1]s; printf '%%s\0' "$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))" "$OSTYPE" "$HOSTNAME" "${USER:-$LOGNAME}" "$HOME" "$SHELL"; `+
		`env -0; printf %%s %[1]s; exec env -i LC_ALL=C PATH="/usr/bin:/bin:$PATH" "$BASH" --noprofile --norc -s`+"\n%[2]s\ntcs_serve; exit\n",
		shell.Quote(marker), withoutComments(workerScript))
	var report bytes.Buffer
	if execBash(w.channel, boot) != nil || w.stdout.copyUntil(io.Discard, marker) != nil || w.stdout.copyUntil(&report, marker) != nil {
		complaint := &lastBytes{}
		_, _ = io.Copy(complaint, w.stderr)
		return fmt.Errorf("bash did not start on the host; check that `ssh HOST bash --version` works and that no start-up file exits or reads input. %s", complaint)
	}
	fields := strings.Split(strings.TrimSuffix(report.String(), "\x00"), "\x00")
	if len(fields) < 6 || fields[0] < "404" || !strings.HasPrefix(fields[1], "linux") {
		return errors.New("the host must run Linux with bash 4.4 or later; on any other, use the direct transport there")
	}
	w.greeting = greeting{
		host: transport.Host{OS: "linux", Name: fields[2], User: fields[3], Home: fields[4], Shell: fields[5], Remote: true},
		env:  fields[6:],
	}
	return nil
}

// withoutComments shortens a script that bash must read a byte at a time.
func withoutComments(script string) string {
	var kept strings.Builder
	for line := range strings.Lines(script) {
		if line = strings.TrimLeft(line, " "); line[0] != '#' && line[0] != '\n' {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// wait returns when the channel has closed.
func (w *worker) wait() {
	for request := range w.requests {
		if strings.HasPrefix(request.Type, "exit-") && len(w.exitStatus) == 0 {
			w.exitStatus <- request
		} else {
			_ = request.Reply(false, nil)
		}
	}
	w.ended.Store(true)
	close(w.exitStatus)
}

func (w *worker) close() {
	w.ended.Store(true)
	_ = w.channel.Close()
}
