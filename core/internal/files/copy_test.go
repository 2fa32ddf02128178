package files

import (
	"archive/tar"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/action"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func TestHostListsNamesOutsideTheDestination(t *testing.T) {
	inWorld(t, "linux", func(w world) {
		w.write("host/d/a", "a", 0)
		for _, name := range []string{"../x", "/x", "a/../../x", ".", "", "a//b"} {
			w.list(transport.Entry{Path: name, Kind: transport.File})
			_, err := w.planDownload("d")
			w.requireHolds(fmt.Sprint(err), "not a path inside")
		}
		w.list(transport.Entry{Path: "up", Kind: transport.Link, Target: w.dir}, transport.Entry{Path: "up", Kind: transport.Directory},
			transport.Entry{Path: "up/x", Kind: transport.File})
		w.requireHolds(w.download("d").Message, "sent 1 file")
		w.requireFiles("host/d/a")
	})
}

func TestHostSendsWhatWasNotAskedFor(t *testing.T) {
	for _, c := range []struct {
		header tar.Header
		want   string
	}{
		{tar.Header{Name: "../../../x", Size: 1}, "was expected"},
		{tar.Header{Name: "./d/other", Size: 1}, "was expected"},
		{tar.Header{Name: "./d/a", Typeflag: tar.TypeSymlink, Linkname: "/"}, "was expected"},
		{tar.Header{Name: "./d/a", Size: 1, ModTime: time.Unix(1_600_000_000, 0)}, "did not arrive intact"},
	} {
		inWorld(t, "linux", func(w world) {
			w.write("host/d/a", "a", 0)
			var packed strings.Builder
			w.must(tar.NewWriter(&packed).WriteHeader(&c.header))
			w.answerCommands(transport.Exit{}, packed.String()+"b")
			w.requireHolds(w.download("d").Error, c.want)
			w.requireFiles("host/d/a")
		})
	}
}

func TestNamesThatAMacCannotTellApart(t *testing.T) {
	inWorld(t, "darwin", func(w world) {
		w.write("host/d/makefile", "", 0)
		w.write("laptop/d/MAKEFILE", "mine", 0)
		w.list(transport.Entry{Path: "makefile", Kind: transport.File}, transport.Entry{Path: "a", Kind: transport.Link}, transport.Entry{Path: "A", Kind: transport.Directory})
		plan, err := w.planDownload("d")
		w.must(err)
		if p := plan.Preview.(CopyPreview); p.New.Count != 1 || p.Differing.Count != 1 || p.Skipped.Count != 1 {
			t.Errorf("the preview is %+v", p)
		}
	})
}

func TestSourceReplacedByALongerFileDoesNotLandCutShort(t *testing.T) {
	inWorld(t, "linux", func(w world) {
		w.write("host/state", "old", largeFile)
		w.host.beforeRead = func(context.Context) error { w.write("host/state", "new", 2*largeFile); return nil }
		w.requireHolds(w.download("state").Error, "has changed")
		w.requireFiles("host/state")
	})
}

func TestDestinationEditedDuringATransferIsKept(t *testing.T) {
	inWorld(t, "linux", func(w world) {
		w.write("host/state", "new", largeFile)
		w.write("laptop/state", "old", 0)
		plan, err := PlanCopy(t.Context(), CopyRequest{From: w.remote, To: w.local, Source: "state", Destination: "state", Overwrite: true})
		w.must(err)
		w.host.beforeRead = func(context.Context) error { w.write("laptop/state", "edited", 0); return nil }
		w.requireHolds(plan.Apply(w.t.Context(), &action.Run{}).Error, "was kept")
	})
}

func TestCopyOfASourceThatIsRewrittenMeanwhile(t *testing.T) {
	inWorld(t, "linux", func(w world) {
		w.write("host/a", "complete", 0)
		plan, err := PlanCopy(w.t.Context(), CopyRequest{From: w.remote, To: w.remote, Source: "a", Destination: "b"})
		w.must(err)
		w.write("host/a", "half", 0)
		w.requireHolds(plan.Apply(w.t.Context(), &action.Run{}).Error, "has changed")
		w.requireFiles("host/a")
	})
}

func TestStallEndsATransfer(t *testing.T) {
	inWorld(t, "linux", func(w world) {
		w.write("host/state", "", largeFile)
		w.host.beforeRead = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		w.requireHolds(w.download("state").Error, "stalled")
	})
}

func TestPreviewSaysWhatItDidNotCompare(t *testing.T) {
	inWorld(t, "linux", func(w world) {
		w.host.sameSums = true
		for _, name := range []string{"from/a", "from/b", "to/a", "to/b"} {
			w.write("host/"+name, "", comparedBytes*2/3)
		}
		for _, checksum := range []bool{false, true} {
			plan, err := PlanCopy(w.t.Context(), CopyRequest{From: w.remote, To: w.remote, Source: "from", Destination: "to", Checksum: checksum})
			w.must(err)
			p := plan.Preview.(CopyPreview)
			if p.Unchanged.Count != 2 || strings.Contains(p.Notes[0], "1 file (set checksum") == checksum {
				t.Errorf("with checksum %v, the preview is %+v", checksum, p)
			}
		}
	})
}
