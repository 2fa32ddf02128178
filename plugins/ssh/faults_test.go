package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/sshtest"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// startScript runs a script in the home folder, and returns its eventual error.
func startScript(ctx context.Context, r *remote, command transport.Command, script string) <-chan error {
	command.Argv = []string{"sh", "-c", script}
	result := make(chan error, 1)
	go func() {
		_, err := r.Exec(ctx, command, io.Discard, io.Discard)
		result <- err
	}()
	return result
}

const childForEver = `sleep 600 & echo $! >pid; wait`

func TestACutLinkEndsTheCommandAndIsReopened(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	r := open(t, server.PluginConfig())
	result := startScript(t.Context(), r, transport.Command{}, "echo ran >>runs; "+childForEver)
	ended := gone(t, filepath.Join(server.Home, "pid"))
	server.Cut()
	if err := <-result; !errors.Is(err, transport.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
	eventually(t, "the command's child ends", ended)
	if runs, err := sh(t.Context(), r, "cat runs"); runs != "ran\n" {
		t.Errorf("after the cut: %q, %v", runs, err)
	}
}

func TestFinishOutlastsACutButNotItsDeadline(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	r := open(t, server.PluginConfig())
	result := startScript(t.Context(), r, transport.Command{Finish: true, Timeout: 5 * time.Second},
		`echo $$ >pid; until [ -e go ]; do sleep 0.05; done; sleep 1.5; touch finished; exec sleep 600`)
	ended := gone(t, filepath.Join(server.Home, "pid"))
	server.Cut()
	<-result
	must(t, os.WriteFile(filepath.Join(server.Home, "go"), nil, 0o644))
	eventually(t, "the command goes on", exists(filepath.Join(server.Home, "finished")))
	eventually(t, "its deadline ends it", ended)
}

func TestASilentLink(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	r := open(t, server.PluginConfig())
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	result := startScript(ctx, r, transport.Command{Timeout: 2 * time.Second}, childForEver)
	ended := gone(t, filepath.Join(server.Home, "pid"))
	server.Freeze()
	eventually(t, "the host keeps the deadline by itself", ended)
	giveUp()
	if err := <-result; !errors.Is(err, context.Canceled) || !errors.Is(err, transport.ErrOutcomeUnknown) {
		t.Errorf("a cancellation that nobody confirmed gave %v", err)
	}
	if works(t, r); server.Connections() != 2 {
		t.Errorf("%d connections", server.Connections())
	}
}

func TestASilentLinkFailsACallWithNoDeadline(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	r := open(t, server.PluginConfig())
	works(t, r)
	server.Freeze()
	if _, err := r.Stat(t.Context(), []string{"/"}); !errors.Is(err, transport.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
	works(t, r)
}

func roundTripLargeFile(t *testing.T, r *remote, path string) {
	content := make([]byte, largeFile+123)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(content)
	if err := r.Write(t.Context(), transport.WriteRequest{Path: path, Temp: path + ".tmp", Size: int64(len(content))}, bytes.NewReader(content)); err != nil {
		t.Errorf("writing: %v", err)
		return
	}
	var back bytes.Buffer
	if _, err := r.Read(t.Context(), transport.ReadRequest{Path: path, Length: 1 << 40}, &back); err != nil || !bytes.Equal(back.Bytes(), content) {
		t.Errorf("reading gave %d bytes, %v", back.Len(), err)
	}
}

func TestQueuesForSessions(t *testing.T) {
	t.Parallel()
	for _, sessions := range []int{1, 2, 10} {
		t.Run(fmt.Sprint(sessions), func(t *testing.T) {
			server := sshtest.Start(t, sshtest.Options{ServerConfig: fmt.Sprint("MaxSessions ", sessions)})
			r := open(t, server.PluginConfig())
			var calls sync.WaitGroup
			for i := range sessions + 2 {
				calls.Go(func() { roundTripLargeFile(t, r, filepath.Join(server.Home, fmt.Sprint(i))) })
				calls.Go(func() {
					if _, err := sh(t.Context(), r, "sleep 0.1"); err != nil {
						t.Error(err)
					}
				})
			}
			if calls.Wait(); server.Connections() != 1 {
				t.Errorf("%d connections", server.Connections())
			}
		})
	}
}

// go-scp's own quoting would run the command in this name.
func TestALargeFilesNameStaysText(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{Bashrc: noisyBashrc})
	roundTripLargeFile(t, open(t, server.PluginConfig()), filepath.Join(server.Home, "-$(touch ran)`touch ran`\t$HOME　*"))
	if exists(filepath.Join(server.Home, "ran"))() {
		t.Error("a command in a name was run")
	}
}

func TestACutLeavesNoHalfFile(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	r := open(t, server.PluginConfig())
	path := filepath.Join(server.Home, "data")
	content, feed := io.Pipe()
	go func() {
		_, _ = feed.Write(make([]byte, largeFile))
		server.Cut()
		_, _ = feed.Write(make([]byte, largeFile))
	}()
	defer content.Close()
	err := r.Write(t.Context(), transport.WriteRequest{Path: path, Temp: path + ".tmp", Size: 2 * largeFile}, content)
	if !errors.Is(err, transport.ErrOutcomeUnknown) || exists(path)() {
		t.Errorf("got %v; the file exists: %v", err, exists(path)())
	}
}

// A cancellation may reach the worker at any moment, also after its command ended.
func TestCancellationsKeepTheStreamInStep(t *testing.T) {
	t.Parallel()
	r := open(t, sshtest.Start(t, sshtest.Options{}).PluginConfig())
	works(t, r)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 150 {
		command := transport.Command{Argv: []string{"cat"}, ReadOnly: i%2 == 0}
		if i%7 == 0 {
			command.Stdin = []byte("echo leaked\n")
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(12000))*time.Microsecond)
		_, err := r.Exec(ctx, command, io.Discard, io.Discard)
		if cancel(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("round %d: %v", i, err)
		}
		var out bytes.Buffer
		exit, err := r.Exec(t.Context(), transport.Command{Argv: []string{"echo", fmt.Sprint(i)}, Timeout: time.Minute, ReadOnly: i%3 == 0}, &out, &out)
		if err != nil || exit != (transport.Exit{}) || out.String() != fmt.Sprintln(i) {
			t.Fatalf("round %d: %q, %+v, %v", i, &out, exit, err)
		}
	}
}

// A command may end before the shell has finished starting its watcher.
func TestCommandsThatEndAtOnce(t *testing.T) {
	t.Parallel()
	r := open(t, sshtest.Start(t, sshtest.Options{}).PluginConfig())
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var callers sync.WaitGroup
	for i := range 6 {
		callers.Go(func() {
			for range 400 {
				exit, err := r.Exec(ctx, transport.Command{Argv: []string{"true"}, Dir: "/no/such", ReadOnly: i > 0}, io.Discard, io.Discard)
				if err != nil || exit != (transport.Exit{Code: 127}) {
					t.Errorf("got %+v, %v", exit, err)
					return
				}
			}
		})
	}
	callers.Wait()
}
