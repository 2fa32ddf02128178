package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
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
			link: l, channel: channel, requests: requests, environments: map[string]string{},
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
	ssh.DiscardRequests(w.requests)
	w.ended.Store(true)
}

func (w *worker) close() {
	w.ended.Store(true)
	_ = w.channel.Close()
}

// request is bash code to run in a process group of its own.
type request struct {
	// prelude runs in the worker itself, so what it sets is kept.
	prelude string
	body    string
	data    []byte // for tcs_input
	timeout time.Duration
	finish  bool
	relay   bool
}

func (r request) encode(marker string) []byte {
	if r.timeout <= 0 {
		r.timeout = noTimeout
	}
	finish, runner := 0, "tcs_run"
	if r.finish {
		finish = 1
	}
	if r.relay {
		runner = "tcs_relay"
	}
	script := fmt.Sprintf("%s\ntcs_mark=%s tcs_timeout=%.3f tcs_finish=%d tcs_body='%s'\n%s",
		r.prelude, shell.Quote(marker), max(r.timeout.Seconds(), 0.001), finish, strings.ReplaceAll(r.body, "'", `'\''`), runner)
	message := fmt.Appendf(nil, "%d %d\n%s", len(script), base64.StdEncoding.EncodedLen(len(r.data)), script)
	return base64.StdEncoding.AppendEncode(message, r.data)
}

// run sends one request and streams its output. If ctx ends or a writer fails,
// it stops the command and returns that error.
func (w *worker) run(ctx context.Context, r request, stdout, stderr io.Writer) (transport.Exit, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	outputs := &gate{fail: stop}
	defer outputs.shut()
	marker := newMarker()
	sent, begun := make(chan struct{}), make(chan struct{})
	type reply struct {
		exit transport.Exit
		err  error
	}
	replied := make(chan reply, 1)
	go func() {
		_, _ = w.channel.Write(r.encode(marker)) // a failure shows as the end of the output
		close(sent)
		exit, err := w.readReply(marker, begun, outputs.writer(stdout), outputs.writer(stderr))
		replied <- reply{exit, err}
	}()

	// The host owes an answer at the start, after a cancellation, and at the deadline.
	owedSince, patience := time.Now(), silenceLimit
	watchdog := time.NewTimer(patience)
	defer watchdog.Stop()
	var cancelling sync.WaitGroup
	for cancelled, done := false, ctx.Done(); ; {
		select {
		case <-begun:
			if begun = nil; cancelled {
				continue
			}
			if watchdog.Stop(); r.timeout > 0 {
				owedSince = time.Now().Add(r.timeout)
				watchdog.Reset(r.timeout + patience)
			}
		case <-done:
			cancelled, done, owedSince, patience = true, nil, time.Now(), cancelPatience
			watchdog.Reset(patience)
			cancelling.Go(func() {
				<-sent
				_, _ = w.channel.Write([]byte("\n"))
			})
		case <-watchdog.C:
			if !w.link.heardSince(owedSince) {
				w.link.close(fmt.Errorf("the host said nothing for %s", patience))
			}
			if cancelled {
				w.close()
				return transport.Exit{}, fmt.Errorf("%w: the host did not confirm that the command ended (%w)", transport.ErrOutcomeUnknown, context.Cause(ctx))
			}
			owedSince = time.Now()
			watchdog.Reset(patience)
		case reply := <-replied:
			if cancelling.Wait(); reply.err != nil {
				w.close()
				reply.err = w.link.lost()
			} else if r.relay {
				_, _ = w.channel.Write([]byte("done\n"))
			}
			if cancelled {
				return reply.exit, errors.Join(context.Cause(ctx), reply.err)
			}
			return reply.exit, errors.Join(reply.err, outputs.shut())
		}
	}
}

func (w *worker) readReply(marker string, begun chan<- struct{}, stdout, stderr io.Writer) (exit transport.Exit, err error) {
	stderrDone := make(chan error, 1)
	go func() {
		stderrDone <- errors.Join(w.stderr.copyUntil(io.Discard, marker), w.stderr.copyUntil(stderr, marker))
	}()
	if err := w.stdout.copyUntil(io.Discard, marker); err != nil {
		return exit, err
	}
	close(begun)
	if err := w.stdout.copyUntil(stdout, marker); err != nil {
		return exit, err
	}
	const watcherSawDeadline = 10
	var watcherCode int
	status, _ := w.stdout.ReadString('\n')
	if _, err := fmt.Sscanf(status, "%d %d\n", &exit.Code, &watcherCode); err != nil || !strings.HasSuffix(status, "\n") {
		return exit, io.ErrUnexpectedEOF
	}
	exit.TimedOut = watcherCode == watcherSawDeadline
	return exit, <-stderrDone
}
