package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk"
	"github.com/tcs-mcp/tcs-mcp/sdk/conformance"
	"github.com/tcs-mcp/tcs-mcp/sdk/plugin"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// broken is the direct transport with a mistake that another might make. Each
// function that is set changes a request or an answer on its way.
type broken struct {
	*direct
	lenient, mergesStreams, ignoresContext, serial, writesInPlace, carriesOn, staysOpen bool

	host    func(*transport.Host)
	command func(*transport.Command)
	exit    func(*transport.Exit)
	path    func(*string)
	stat    func(*transport.Resolution)
	walk    func(*transport.WalkRequest)
	read    func(*transport.ReadRequest)
	entry   func(*transport.Entry)
	readErr func(*error)
	write   func(*transport.WriteRequest)
	extent  func(*transport.Extent)
	op      func(*transport.Op)
}

func altered[T any](value T, change func(*T)) T {
	if change != nil {
		change(&value)
	}
	return value
}

func allAltered[T any](values []T, change func(*T)) []T {
	for i := range values {
		values[i] = altered(values[i], change)
	}
	return values
}

func (b broken) Configure(ctx context.Context, config sdk.Config) error {
	if b.lenient {
		return nil
	}
	return b.direct.Configure(ctx, config)
}

func (b broken) Connect(ctx context.Context) (transport.Host, error) {
	host, err := b.direct.Connect(ctx)
	return altered(host, b.host), err
}

var oneAtATime sync.Mutex

func (b broken) Exec(ctx context.Context, command transport.Command, stdout, stderr io.Writer) (transport.Exit, error) {
	switch {
	case b.mergesStreams:
		stderr = stdout
	case b.ignoresContext:
		ctx = context.WithoutCancel(ctx)
	case b.serial:
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
	}
	exit, err := b.direct.Exec(ctx, altered(command, b.command), stdout, stderr)
	return altered(exit, b.exit), err
}

func (b broken) Stat(ctx context.Context, paths []string) ([]transport.Resolution, error) {
	resolutions, err := b.direct.Stat(ctx, allAltered(paths, b.path))
	return allAltered(resolutions, b.stat), err
}

func (b broken) Walk(ctx context.Context, request transport.WalkRequest, visit func(transport.Entry) error) error {
	return b.direct.Walk(ctx, altered(request, b.walk), func(entry transport.Entry) error { return visit(altered(entry, b.entry)) })
}

func (b broken) Read(ctx context.Context, request transport.ReadRequest, w io.Writer) (transport.Entry, error) {
	entry, err := b.direct.Read(ctx, altered(request, b.read), w)
	return altered(entry, b.entry), altered(err, b.readErr)
}

func (b broken) Write(ctx context.Context, request transport.WriteRequest, content io.Reader) error {
	if b.writesInPlace {
		_ = os.WriteFile(request.Path, nil, 0o666)
		request.Mode = transport.Append
	}
	return b.direct.Write(ctx, altered(request, b.write), content)
}

func (b broken) Sum(ctx context.Context, extents []transport.Extent) ([]uint32, error) {
	return b.direct.Sum(ctx, allAltered(extents, b.extent))
}

func (b broken) Change(ctx context.Context, ops []transport.Op) (err error) {
	for _, op := range ops {
		if err == nil || b.carriesOn {
			err = errors.Join(err, b.direct.Change(ctx, []transport.Op{altered(op, b.op)}))
		}
	}
	return err
}

func (b broken) Close() error {
	if b.staysOpen {
		return nil
	}
	return b.direct.Close()
}

func through(wrapper ...string) func(*transport.Command) {
	return func(c *transport.Command) { c.Argv = slices.Concat(wrapper, c.Argv) }
}

func follow(path *string) {
	if real, err := filepath.EvalSymlinks(*path); err == nil {
		*path = real
	}
}

var mistakes = []struct {
	name, check, contract string
	transport             broken
}{
	{"takes-any-config", "bad-config", "refuses a setting", broken{lenient: true}},
	{"capitalises-the-os", "connect", "Host.OS", broken{host: func(h *transport.Host) { h.OS = strings.ToUpper(h.OS) }}},
	{"drops-empty-arguments", "exec-arguments", "byte for byte", broken{command: func(c *transport.Command) {
		c.Argv = slices.DeleteFunc(c.Argv, func(word string) bool { return word == "" })
	}}},
	{"adds-a-variable", "exec-environment", `"WORKER" was added`, broken{command: through("/usr/bin/env", "WORKER=1")}},
	{"drops-shell-functions", "exec-environment", "BASH_FUNC_module%%", broken{command: func(c *transport.Command) {
		c.Env = slices.DeleteFunc(c.Env, func(variable string) bool { return strings.Contains(variable, "%") })
	}}},
	{"runs-through-env", "exec-program", "may hold =", broken{command: through("/usr/bin/env")}},
	{"starts-at-the-root", "exec-directory", "the home folder", broken{command: func(c *transport.Command) { c.Dir = "/" + c.Dir }}},
	{"caps-exit-codes", "exec-exit-codes", "Exit.Code", broken{exit: func(e *transport.Exit) { e.Code = min(e.Code, 128) }}},
	{"merges-streams", "exec-streams", "arrive apart", broken{mergesStreams: true}},
	{"cuts-read-only-input", "exec-stdin", "standard input (with ReadOnly)", broken{command: func(c *transport.Command) {
		if c.ReadOnly {
			c.Stdin = c.Stdin[:min(len(c.Stdin), 4<<20)]
		}
	}}},
	{"ignores-timeout", "exec-timeout", "ends at Timeout", broken{command: func(c *transport.Command) { c.Timeout = 0 }}},
	{"hides-timeout", "exec-timeout", "Exit.TimedOut", broken{exit: func(e *transport.Exit) { e.TimedOut = false }}},
	{"ignores-cancel", "exec-cancel", "ends when ctx does", broken{ignoresContext: true}},
	{"ignores-the-cap", "exec-output-cap", "ends when a writer fails", broken{ignoresContext: true}},
	{"spares-leftovers", "exec-leftovers", "ends when the command does", broken{command: func(c *transport.Command) { c.Finish = true }}},
	{"ignores-finish", "exec-leftovers", "left alone", broken{command: func(c *transport.Command) { c.Finish = false }}},
	{"waits-for-the-pipe", "exec-daemon", "though a daemon", broken{command: through("sh", "-c", `"$@" | cat`, "sh")}},
	{"fails-on-missing", "stat", "as realpath -m does", broken{stat: func(r *transport.Resolution) {
		if r.Entry.Kind == transport.Missing {
			r.Err = fs.ErrNotExist
		}
	}}},
	{"cleans-before-resolving", "stat-links", "deep/..", broken{path: func(p *string) { *p = filepath.Clean(*p) }}},
	{"ignores-depth", "walk", "Depth 1", broken{walk: func(r *transport.WalkRequest) { r.Depth = 0 }}},
	{"prunes-by-pattern", "walk-prune", "PruneNames is no pattern", broken{walk: func(r *transport.WalkRequest) {
		if slices.Contains(r.PruneNames, "a*") {
			r.PruneNames = append(r.PruneNames, "ab")
		}
	}}},
	{"has-no-tail", "read", "Offset -3", broken{read: func(r *transport.ReadRequest) { r.Offset = max(r.Offset, 0) }}},
	{"reads-past-its-size", "read-growing", "nothing past the size", broken{entry: func(e *transport.Entry) { e.Size-- }}},
	{"create-overwrites", "write", "Create fails", broken{write: func(r *transport.WriteRequest) {
		if r.Mode == transport.Create {
			_ = os.Remove(r.Path)
		}
	}}},
	{"ignores-perm", "write-modes", "Perm is the exact mode", broken{write: func(r *transport.WriteRequest) { r.Perm &^= 0o022 }}},
	{"ignores-the-time", "write-modes", "ModTime", broken{write: func(r *transport.WriteRequest) { r.ModTime = time.Time{} }}},
	{"writes-in-place", "write-atomic", "the old file is intact", broken{writesInPlace: true}},
	{"cuts-large-reads", "large-file", "moves intact", broken{read: func(r *transport.ReadRequest) { r.Length = min(r.Length, 8<<20) }}},
	{"sums-whole-files", "sum", "what cksum prints", broken{extent: func(e *transport.Extent) {
		if info, err := os.Stat(e.Path); err == nil {
			e.Length = info.Size()
		}
	}}},
	{"ignores-mkdir-perm", "change-create", "exact mode of a new directory", broken{op: func(op *transport.Op) { op.Perm = 0 }}},
	{"rename-overwrites", "change-rename", "refuses a name in use", broken{op: func(op *transport.Op) { op.Replace = true }}},
	{"remove-follows-links", "change-remove", "not what it leads to", broken{op: func(op *transport.Op) { follow(&op.Path) }}},
	{"carries-on", "change-many", "stops after a failure", broken{carriesOn: true}},
	{"read-follows-links", "links-refused", "Read fails with ErrLink", broken{read: func(r *transport.ReadRequest) { follow(&r.Path) }}},
	{"flattens-errors", "missing-files", "fs.ErrNotExist", broken{readErr: func(err *error) { *err = errors.New("no such file or directory") }}},
	{"trims-names", "odd-names", "Walk takes any name", broken{entry: func(e *transport.Entry) { e.Path = strings.TrimSpace(e.Path) }}},
	{"runs-one-at-a-time", "concurrency", "one command can wait for another", broken{serial: true}},
	{"lacks-xargs", "host-tools", "can run xargs", broken{command: without("xargs")}},
	{"remote-lacks-tar", "host-tar", "GNU tar", broken{host: func(h *transport.Host) { h.Remote = true }, command: without("tar")}},
	{"stays-open", "close", "Close ends every command", broken{staysOpen: true}},
}

func without(program string) func(*transport.Command) {
	return func(c *transport.Command) {
		if c.Argv[0] == program {
			c.Env = []string{"PATH=/nowhere"}
		}
	}
}

// TestMain serves the transport that the test program is named after, if any.
func TestMain(m *testing.M) {
	name := filepath.Base(os.Args[0])
	if name == "tcs-mcp-transport-direct" {
		main()
	}
	for _, mistake := range mistakes {
		if mistake.name == name {
			mistake.transport.direct = newDirect()
			plugin.ServeTransport(mistake.transport)
		}
	}
	m.Run()
}

func TestBrokenTransportsAreCaught(t *testing.T) {
	scratch := isolate(t)
	// Several only wait for a deadline, so more run at once than t.Parallel allows.
	var running sync.WaitGroup
	slots := make(chan struct{}, 10)
	for _, mistake := range mistakes {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(mistake.name, func(t *testing.T) {
				checks, err := conformance.BinaryChecks(t.Context(), program(t, mistake.name), sdk.Config{})
				if err != nil {
					t.Fatal(err)
				}
				meant := checks[slices.IndexFunc(checks, func(c conformance.Check) bool { return c.Name == mistake.check })]
				if err := meant.Run(t.Context()).Err; err == nil || !strings.Contains(err.Error(), mistake.contract) {
					t.Errorf("%s gave error %v, want one that states %q", mistake.check, err, mistake.contract)
				}
			})
		})
	}
	running.Wait()
	requireEmpty(t, scratch)
}
