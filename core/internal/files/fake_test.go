package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/action"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport/localfs"
)

// roundTrip is what each call to a fakeHost costs, on synctest's clock.
const roundTrip = time.Second

// fakeHost is this machine's files at a distance. Its hooks make it misbehave.
type fakeHost struct {
	localfs.Files
	walk       func(ctx context.Context, visit func(transport.Entry) error) error
	beforeRead func(ctx context.Context) error
	// sameSums answers that all files are equal, without reading them.
	sameSums bool
}

func (h *fakeHost) Stat(ctx context.Context, paths []string) ([]transport.Resolution, error) {
	time.Sleep(roundTrip)
	return h.Files.Stat(ctx, paths)
}

func (h *fakeHost) Walk(ctx context.Context, r transport.WalkRequest, visit func(transport.Entry) error) error {
	if time.Sleep(roundTrip); h.walk != nil {
		return h.walk(ctx, visit)
	}
	return h.Files.Walk(ctx, r, visit)
}

func (h *fakeHost) Read(ctx context.Context, r transport.ReadRequest, w io.Writer) (transport.Entry, error) {
	if time.Sleep(roundTrip); h.beforeRead != nil {
		if err := h.beforeRead(ctx); err != nil {
			return transport.Entry{}, err
		}
	}
	return h.Files.Read(ctx, r, w)
}

func (h *fakeHost) Sum(ctx context.Context, extents []transport.Extent) ([]uint32, error) {
	if time.Sleep(roundTrip); h.sameSums {
		return make([]uint32, len(extents)), nil
	}
	return h.Files.Sum(ctx, extents)
}

// world is a host and a laptop, each with its home folder as its root.
type world struct {
	t             *testing.T
	host          *fakeHost
	remote, local *Tree
	dir           string
}

func inWorld(t *testing.T, laptopOS string, test func(world)) {
	synctest.Test(t, func(t *testing.T) {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		w := world{t: t, host: &fakeHost{}, dir: dir}
		w.must(errors.Join(err, os.Mkdir(dir+"/host", 0o755), os.Mkdir(dir+"/laptop", 0o755)))
		tree := func(files transport.Files, host transport.Host) *Tree {
			info := func(context.Context) (transport.Host, error) { return host, nil }
			return NewTree(Machine{Files: files, Info: info}, []string{host.Home}, "roots", nil)
		}
		w.remote = tree(w.host, transport.Host{OS: "linux", Home: dir + "/host"})
		w.local = tree(localfs.Files{}, transport.Host{OS: laptopOS, Home: dir + "/laptop"})
		w.answerCommands(transport.Exit{}, "")
		test(w)
	})
}

func (w world) answerCommands(exit transport.Exit, output string) {
	w.remote.Exec = func(_ context.Context, _ transport.Command, stdout, _ io.Writer) (transport.Exit, error) {
		_, err := io.WriteString(stdout, output)
		return exit, err
	}
}

// list makes the host claim that a folder holds these.
func (w world) list(entries ...transport.Entry) {
	w.host.walk = func(_ context.Context, visit func(transport.Entry) error) (err error) {
		for _, entry := range entries {
			err = cmp.Or(err, visit(entry))
		}
		return err
	}
}

func (w world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// write makes a file of the given size, sparse after its content, with a fixed time.
func (w world) write(relative, content string, size int64) {
	w.t.Helper()
	p, when := filepath.Join(w.dir, relative), time.Unix(1_600_000_000, 0)
	w.must(errors.Join(os.MkdirAll(filepath.Dir(p), 0o755), os.WriteFile(p, []byte(content), 0o644),
		os.Truncate(p, max(size, int64(len(content)))), os.Chtimes(p, when, when)))
}

// requireFiles lists every regular file of both machines, but for temporary ones.
func (w world) requireFiles(want ...string) {
	w.t.Helper()
	var got []string
	w.must(filepath.WalkDir(w.dir, func(p string, entry fs.DirEntry, err error) error {
		if action.IsLitter(p) {
			return filepath.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			got = append(got, p[len(w.dir)+1:])
		}
		return err
	}))
	if !slices.Equal(got, want) {
		w.t.Errorf("the files are %q, want %q", got, want)
	}
}

func (w world) planDownload(path string) (*action.Plan, error) {
	return PlanCopy(w.t.Context(), CopyRequest{From: w.remote, To: w.local, Source: path, Destination: path})
}

func (w world) download(path string) action.Outcome {
	w.t.Helper()
	plan, err := w.planDownload(path)
	w.must(err)
	w.must(plan.Recheck(w.t.Context()))
	return plan.Apply(w.t.Context(), &action.Run{})
}

func (w world) requireHolds(got, want string) {
	w.t.Helper()
	if !strings.Contains(got, want) {
		w.t.Errorf("%q is not in %q", want, got)
	}
}
