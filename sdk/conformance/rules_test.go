package conformance_test

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk"
	"github.com/tcs-mcp/tcs-mcp/sdk/conformance"
	"github.com/tcs-mcp/tcs-mcp/sdk/internal/testkit"
	"github.com/tcs-mcp/tcs-mcp/sdk/plugin"
	"github.com/tcs-mcp/tcs-mcp/sdk/plugintest"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// site has two tiers of nodes and wants a project. Its fields break it.
type site struct {
	lenient bool
	site    func(*rules.Site)
	job     func(*rules.Job)
	verdict func(rules.Job, *rules.Verdict)
}

func (s site) Configure(_ context.Context, config sdk.Config) error {
	if s.lenient {
		return nil
	}
	return config.Decode(&struct{}{})
}

func (s site) Describe(context.Context) (rules.Site, error) {
	described := rules.Site{Name: "site", Groups: []rules.Group{{Name: "batch", Limits: []rules.Limit{
		{Unit: rules.Nodes, Min: 1, Max: 4, MaxElapse: 48 * time.Hour, PointsPerHour: 30, CoresEach: 48},
		{Unit: rules.Nodes, Min: 5, Max: 16, MaxElapse: 12 * time.Hour, PointsPerHour: 30, CoresEach: 48},
	}}, {Name: "inter", Interactive: true}}}
	if s.site != nil {
		s.site(&described)
	}
	return described, nil
}

func (s site) Check(_ context.Context, job rules.Job) (rules.Verdict, error) {
	if s.job != nil {
		s.job(&job)
	}
	verdict := rules.Verdict{PointsPerHour: new(30 * float64(job.Nodes)), Cores: 48 * job.Nodes}
	refuse := func(bad bool, field string) {
		if bad {
			verdict.Findings = append(verdict.Findings, rules.Finding{Severity: rules.Error, Field: field, Message: "bad " + field, Fix: "change " + field})
		}
	}
	refuse(job.Project == "", rules.FieldProject)
	refuse(job.Group != "batch", rules.FieldGroup)
	refuse(job.Nodes > 16, rules.FieldNodes)
	refuse(job.Elapse > 48*time.Hour || job.Nodes > 4 && job.Elapse > 12*time.Hour, rules.FieldElapse)
	if s.verdict != nil {
		s.verdict(job, &verdict)
	}
	return verdict, nil
}

func eachFinding(change func(*rules.Finding)) site {
	return site{verdict: func(_ rules.Job, v *rules.Verdict) {
		for i := range v.Findings {
			change(&v.Findings[i])
		}
	}}
}

var calls, callsUnderWay atomic.Int64

var broken = []struct {
	name, check, contract string
	site                  site
}{
	{"takes-any-config", "bad-config", "refuses a setting", site{lenient: true}},
	{"has-no-name", "describe", "Site.Name is required", site{site: func(s *rules.Site) { s.Name = "" }}},
	{"repeats-a-group", "describe", "name of its own", site{site: func(s *rules.Site) { s.Groups[1].Name = "batch" }}},
	{"invents-a-unit", "describe", "Limit.Unit", site{site: func(s *rules.Site) { s.Groups[0].Limits[0].Unit = "racks" }}},
	{"divides-by-zero", "any-job", "divide by zero", site{job: func(j *rules.Job) { j.ProcessesPerNode = j.MPIProcesses / j.Nodes }}},
	{"exits-on-a-sweep", "any-job", "Check answers any job", site{job: func(j *rules.Job) {
		if j.SubJobs > 0 {
			os.Exit(1)
		}
	}}},
	{"gives-no-fix", "verdicts", "Finding.Fix", eachFinding(func(f *rules.Finding) { f.Fix = "" })},
	{"invents-a-severity", "verdicts", "Finding.Severity", eachFinding(func(f *rules.Finding) { f.Severity = "fatal" })},
	{"charges-nan", "verdicts", "finite", site{verdict: func(_ rules.Job, v *rules.Verdict) { v.PointsPerHour = new(math.NaN()) }}},
	{"counts-its-calls", "repeatable", "same verdict each time", site{verdict: func(_ rules.Job, v *rules.Verdict) { v.MemoryBytes = calls.Add(1) }}},
	{"shares-state", "concurrency", "called concurrently", site{verdict: func(_ rules.Job, v *rules.Verdict) {
		v.MemoryBytes = callsUnderWay.Add(1)
		time.Sleep(time.Millisecond)
		callsUnderWay.Add(-1)
	}}},
	{"offers-too-much", "within-limits", "accepts what Describe offers", site{site: func(s *rules.Site) { s.Groups[0].Limits[1].Max = 17 }}},
	{"allows-a-node-more", "past-limits", "size past the largest", site{site: func(s *rules.Site) { s.Groups[0].Limits[1].Max = 15 }}},
	{"ignores-seconds", "past-limits", "elapse past the longest", site{job: func(j *rules.Job) { j.Elapse = j.Elapse.Truncate(time.Minute) }}},
	{"ignores-a-tier", "past-limits", "elapse past the longest", site{site: func(s *rules.Site) { s.Groups[0].Limits[1].MaxElapse = time.Hour }}},
	{"charges-one-node", "rates", "size times the rate", site{verdict: func(_ rules.Job, v *rules.Verdict) { v.PointsPerHour = new(30.0) }}},
	{"miscounts-cores", "rates", "Verdict.Cores", site{verdict: func(_ rules.Job, v *rules.Verdict) { v.Cores = 48 }}},
	{"takes-any-group", "interactive-groups", "takes no batch job", site{job: func(j *rules.Job) { j.Group = "batch" }}},
}

func TestMain(m *testing.M) {
	roles := map[string]func(){
		"sound": func() { plugin.ServeRules(site{}) },
		"bare":  func() { plugin.ServeRules(site{site: func(s *rules.Site) { s.Groups = nil }}) },
	}
	for _, b := range broken {
		roles[b.name] = func() { plugin.ServeRules(b.site) }
	}
	testkit.Main(m, roles)
}

func TestSoundRulesPass(t *testing.T) {
	plugintest.Binary(t, testkit.As(t, "sound"), "")
}

func TestBrokenRulesAreCaught(t *testing.T) {
	for _, b := range broken {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			checks, err := conformance.BinaryChecks(t.Context(), testkit.As(t, b.name), sdk.Config{})
			if err != nil {
				t.Fatal(err)
			}
			meant := checks[slices.IndexFunc(checks, func(c conformance.Check) bool { return c.Name == b.check })]
			testkit.Mentions(t, meant.Run(t.Context()).Err, b.contract)
		})
	}
}

func TestBinaryReportsWhatDoesNotApply(t *testing.T) {
	var skipped []string
	err := conformance.Binary(t.Context(), testkit.As(t, "bare"), sdk.Config{}, func(result conformance.Result) {
		if result.Err != nil {
			t.Errorf("%s: %v", result.Name, result.Err)
		}
		if strings.HasPrefix(result.Skipped, "Describe declares no ") {
			skipped = append(skipped, result.Name)
		}
	})
	if want := []string{"within-limits", "past-limits", "rates", "interactive-groups"}; err != nil || !slices.Equal(skipped, want) {
		t.Errorf("skipped %v (%v), want %v", skipped, err, want)
	}
}

func TestBinaryFailsIfTheSuiteCannotRun(t *testing.T) {
	never := func(result conformance.Result) { t.Errorf("%s ran", result.Name) }
	sound := testkit.As(t, "sound")
	testkit.Mentions(t, conformance.Binary(t.Context(), sound+"-absent", sdk.Config{}, never), "sound-absent does not exist")
	config := sdk.Config{Source: []byte("\ntypo = 1"), Filename: "body.hcl"}
	testkit.Mentions(t, conformance.Binary(t.Context(), sound, config, never), "refused its config", "body.hcl:2")

	ctx, cancel := context.WithCancel(t.Context())
	reports := 0
	err := conformance.Binary(ctx, sound, sdk.Config{}, func(conformance.Result) { reports++; cancel() })
	if !errors.Is(err, context.Canceled) || reports != 1 {
		t.Errorf("after a cancel got %v and %d reports", err, reports)
	}
}

func TestCases(t *testing.T) {
	job := rules.Job{Group: "batch", Nodes: 17}
	project := rules.Finding{Severity: rules.Error, Field: rules.FieldProject}
	nodes := rules.Finding{Severity: rules.Error, Field: rules.FieldNodes, Message: "bad", Fix: "change"}
	cases := []conformance.Case{
		{Name: "right", Job: job, Findings: []rules.Finding{nodes, project}, PointsPerHour: new(510.0)},
		{Name: "wrong rate", Job: job, Findings: []rules.Finding{nodes, project}, PointsPerHour: new(0.0)},
		{Name: "one too few", Job: job, Findings: []rules.Finding{nodes}},
		{Name: "one twice", Job: job, Findings: []rules.Finding{nodes, nodes}},
		{Name: "wrong severity", Job: job, Findings: []rules.Finding{nodes, {Severity: rules.Warning, Field: rules.FieldProject}}},
		{Name: "wrong message", Job: job, Findings: []rules.Finding{nodes, {Severity: rules.Error, Field: rules.FieldProject, Message: "other"}}},
	}
	checks, err := conformance.RulesChecks(t.Context(), func() (rules.Rules, func(), error) { return site{}, func() {}, nil }, sdk.Config{}, cases...)
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range checks[len(checks)-len(cases):] {
		if err := check.Run(t.Context()).Err; (err == nil) != (check.Name == "case/right") {
			t.Errorf("%s: got error %v", check.Name, err)
		}
	}
}
