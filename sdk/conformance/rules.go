package conformance

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/tcs-mcp/tcs-mcp/sdk"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// RulesChecks returns the suite for site rules, and a check for each case. It
// fails if the plugin does not start or refuses config.
func RulesChecks(ctx context.Context, start Start[rules.Rules], config sdk.Config, cases ...Case) ([]Check, error) {
	s := subject[rules.Rules]{start, config}
	if err := attempt(ctx, func(t *trial) { s.with(t, func(rules.Rules) {}) }); err != nil {
		return nil, err
	}
	on := func(check func(*judge)) func(*trial) {
		return func(t *trial) {
			s.with(t, func(plugin rules.Rules) {
				site, err := plugin.Describe(t.ctx)
				t.succeeds("Describe tells what the site offers", err)
				check(&judge{t, plugin, site})
			})
		}
	}
	checks := []Check{
		{"bad-config", s.refusesBadConfig},
		{"describe", on(describesSite)},
		{"any-job", on(judgesAnyJob)},
		{"verdicts", on(givesWellFormedVerdicts)},
		{"repeatable", on(repeatsVerdicts)},
		{"concurrency", on(judgesManyAtOnce)},
		{"within-limits", on(acceptsDeclaredLimits)},
		{"past-limits", on(flagsPastLimits)},
		{"rates", on(chargesDeclaredRates)},
		{"interactive-groups", on(flagsInteractiveGroups)},
	}
	for _, c := range cases {
		checks = append(checks, Check{"case/" + c.Name, on(c.check)})
	}
	return checks, nil
}

// judge is a configured rules plugin and its description of itself.
type judge struct {
	*trial
	plugin rules.Rules
	site   rules.Site
}

func (j *judge) verdict(job rules.Job) rules.Verdict {
	verdict, err := j.plugin.Check(j.ctx, job)
	j.require(err == nil, "Check answers any job, and a bad one with a finding", "for %s: %w", shownJob(job), err)
	return verdict
}

func describesSite(j *judge) {
	j.require(j.site.Name != "", "Site.Name is required", "it is empty")
	again, err := j.plugin.Describe(j.ctx)
	j.succeeds("Describe may be called again", err)
	j.equal("Describe gives the same answer each time", again, j.site)
	for _, argv := range j.site.StatusCommands {
		j.require(len(argv) > 0 && argv[0] != "", "each of StatusCommands names a program", "got %q", argv)
	}
	named := map[string]bool{"": true}
	for _, group := range j.site.Groups {
		j.require(!named[group.Name], "each group has a name of its own", "got %q", group.Name)
		named[group.Name] = true
		for _, limit := range group.Limits {
			require := func(ok bool, contract string) { j.require(ok, contract, "group %s has %+v", group.Name, limit) }
			require(sizeField(limit.Unit) != "", "Limit.Unit is cores, nodes or gpus")
			require(limit.Max == 0 || limit.Min <= limit.Max, "Limit.Min is at most Max")
			require(min(limit.Min, limit.Max, limit.CoresEach) >= 0 && limit.MaxElapse >= 0 && limit.MemoryBytesEach >= 0 && isRate(limit.PointsPerHour),
				"a Limit's figures are finite and not negative")
		}
	}
}

func isRate(points float64) bool { return points >= 0 && !math.IsInf(points, 0) }

func judgesAnyJob(j *judge) {
	for _, job := range generateJobs(j.site) {
		j.verdict(job)
	}
}

func givesWellFormedVerdicts(j *judge) {
	for _, job := range generateJobs(j.site) {
		verdict := j.verdict(job)
		require := func(ok bool, contract string) {
			j.require(ok, contract, "for %s got %s", shownJob(job), shownVerdict(verdict))
		}
		for _, finding := range verdict.Findings {
			require(finding.Severity == rules.Error || finding.Severity == rules.Warning, "Finding.Severity is Error or Warning")
			require(finding.Field != "", "Finding.Field is required")
			require(strings.TrimSpace(finding.Message) != "", "Finding.Message is required")
			require(strings.TrimSpace(finding.Fix) != "", "Finding.Fix is required")
		}
		require(verdict.PointsPerHour == nil || isRate(*verdict.PointsPerHour), "Verdict.PointsPerHour is nil, or finite and not negative")
		require(verdict.Cores >= 0 && verdict.MemoryBytes >= 0, "Verdict.Cores and MemoryBytes are not negative, and zero if too large to count")
	}
}

// firstVerdicts returns generated jobs, and a function that checks job i again.
func (j *judge) firstVerdicts(contract string) (count int, recheck func(i int)) {
	jobs := generateJobs(j.site)
	first := make([]rules.Verdict, len(jobs))
	for i, job := range jobs {
		first[i] = j.verdict(job)
	}
	return len(jobs), func(i int) {
		again := j.verdict(jobs[i])
		j.require(reflect.DeepEqual(again, first[i]), contract, "for %s got %s, and then %s", shownJob(jobs[i]), shownVerdict(first[i]), shownVerdict(again))
	}
}

func repeatsVerdicts(j *judge) {
	count, recheck := j.firstVerdicts("Check gives the same verdict each time, with its findings in the same order")
	for i := range count {
		recheck(count - 1 - i)
	}
}

func judgesManyAtOnce(j *judge) {
	const callers = 30
	count, recheck := j.firstVerdicts("Check may be called concurrently, and gives the same verdicts")
	var calls sync.WaitGroup
	for first := range callers {
		calls.Go(func() {
			for i := first; i < count; i += callers {
				recheck(i)
			}
		})
	}
	calls.Wait()
}

// Case is a job and the verdict that its author expects.
type Case struct {
	Name string
	Job  rules.Job
	// Findings are all that the job gets, in any order. Severity and Field must be
	// equal; Message and Fix are text that the real ones contain, and may be empty.
	Findings []rules.Finding
	// PointsPerHour, unless nil, is the rate that the job gets.
	PointsPerHour *float64
}

func (c Case) check(j *judge) {
	verdict := j.verdict(c.Job)
	j.require(pairUp(verdict.Findings, c.Findings), "the job gets the findings that its case lists", "got %+v, want %+v", verdict.Findings, c.Findings)
	if c.PointsPerHour != nil {
		j.require(costs(verdict, *c.PointsPerHour), "the job gets the rate that its case gives", "got %s, want %g points an hour", shownVerdict(verdict), *c.PointsPerHour)
	}
}

// pairUp reports whether each finding fits a wanted one of its own.
func pairUp(got, want []rules.Finding) bool {
	if len(got) != len(want) || len(want) == 0 {
		return len(got) == len(want)
	}
	for i, g := range got {
		w := want[0]
		fits := g.Severity == w.Severity && g.Field == w.Field && strings.Contains(g.Message, w.Message) && strings.Contains(g.Fix, w.Fix)
		if fits && pairUp(slices.Concat(got[:i], got[i+1:]), want[1:]) {
			return true
		}
	}
	return false
}

func costs(verdict rules.Verdict, points float64) bool {
	const rounding = 1e-6
	return verdict.PointsPerHour != nil && math.Abs(*verdict.PointsPerHour-points) <= rounding*points
}

// shownJob prints only what a job gives, and only when a failure needs it.
type shownJob rules.Job

func (job shownJob) String() string {
	var given []string
	for field, value := range reflect.ValueOf(job).Fields() {
		if text, isText := value.Interface().(string); isText && text != "" {
			given = append(given, fmt.Sprintf("%s: %.40q", field.Name, text))
		} else if !value.IsZero() {
			given = append(given, fmt.Sprintf("%s: %v", field.Name, value))
		}
	}
	return "Job{" + strings.Join(given, ", ") + "}"
}

type shownVerdict rules.Verdict

func (v shownVerdict) String() string {
	rate := "nil"
	if v.PointsPerHour != nil {
		rate = fmt.Sprint(*v.PointsPerHour)
	}
	return fmt.Sprintf("Verdict{Findings: %+v, PointsPerHour: %s, Cores: %d, MemoryBytes: %d}", v.Findings, rate, v.Cores, v.MemoryBytes)
}
