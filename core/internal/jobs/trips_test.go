package jobs

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/config"
	"github.com/tcs-mcp/tcs-mcp/core/internal/files"
	"github.com/tcs-mcp/tcs-mcp/core/internal/journal"
	"github.com/tcs-mcp/tcs-mcp/core/internal/login"
	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport/localfs"
)

// trip is what each call to a farHost takes in virtual time, so that the time of
// a tool counts its calls in sequence.
const trip = time.Millisecond

// farHost has a live chain 1, and a failed job 2.
type farHost struct {
	localfs.Files
	home string
}

func (h farHost) Connect(context.Context) (transport.Host, error) {
	return transport.Host{Home: h.home, OS: "linux"}, nil
}

func (h farHost) Stat(ctx context.Context, paths []string) ([]transport.Resolution, error) {
	time.Sleep(trip)
	return h.Files.Stat(ctx, paths)
}

func (h farHost) Read(ctx context.Context, request transport.ReadRequest, w io.Writer) (transport.Entry, error) {
	time.Sleep(trip)
	return h.Files.Read(ctx, request, w)
}

func (h farHost) Exec(_ context.Context, command transport.Command, stdout, _ io.Writer) (transport.Exit, error) {
	time.Sleep(trip)
	answer := "H,JOB_ID,MD,ST\n,1,ST,RUN\n"
	switch words := strings.Join(command.Argv, " "); {
	case command.Stdin != nil: // the login environment, between markers
		marker := strings.Fields(string(command.Stdin))[1]
		answer = strings.Repeat(strings.TrimSuffix(marker, ";"), 2)
	case strings.Contains(words, "--history"):
		answer += "\n--- tcs-mcp: history ---\nH,JOB_ID,ST,EC,PC,STANDARD OUT FILE,STANDARD ERR FILE\n,2,EXT,1,0," + h.home + "/out," + h.home + "/err\n"
	}
	_, err := io.WriteString(stdout, answer)
	return transport.Exit{}, err
}

type noRules struct{}

func (noRules) Check(context.Context, rules.Job) (rules.Verdict, error) { return rules.Verdict{}, nil }
func (noRules) Describe(context.Context) ([]rules.Site, error)          { return nil, nil }

func TestRoundTrips(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.WriteFile(home+"/job.sh", []byte("#PJM -o out -e err --step --sparam jid=1\ntrue\n"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		far, ctx := farHost{home: home}, t.Context()
		host := login.New(far, nil, time.Minute)
		tree := files.NewTree(files.Machine{Files: far, Info: host.Info, Exec: far.Exec}, []string{home}, "roots", nil)
		s := New(&config.Profile{}, host, pjm.NewClient(host, time.Minute), tree, noRules{}, journal.New(home))
		if _, err := host.Account(ctx); err != nil {
			t.Fatal(err)
		}
		definition := &pjm.Definition{Output: "out", After: "1", Commands: []pjm.Command{{Executable: "true"}}}
		for _, c := range []struct {
			name string
			most time.Duration
			call func() error
		}{
			{"list_jobs", 1, func() error { _, err := s.List(ctx, ListRequest{Limit: 9}); return err }},
			{"list_jobs with history", 1, func() error { _, err := s.List(ctx, ListRequest{HistoryDays: 9, Limit: 9}); return err }},
			{"get_job with logs", 2, func() error { _, _, err := s.Get(ctx, "2"); return err }},
			{"cancel_job", 1, func() error { _, err := s.PlanCancel(ctx, []string{"1", "2", "3"}); return err }},
			{"submit_job of a definition", 2, func() error { _, err := s.PlanSubmit(ctx, Request{Definition: definition}); return err }},
			{"submit_job of a script", 3, func() error { _, err := s.PlanSubmit(ctx, Request{ScriptPath: "job.sh"}); return err }},
		} {
			time.Sleep(time.Hour) // so that nothing is fresh from the call before
			began := time.Now()
			if err := c.call(); err != nil || time.Since(began) > c.most*trip {
				t.Errorf("%s took %d round trips (%v)", c.name, time.Since(began)/trip, err)
			}
		}
	})
}
