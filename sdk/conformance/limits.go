package conformance

import (
	"cmp"
	"slices"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// request is a job in the terms of a Limit.
type request struct {
	group  rules.Group
	unit   rules.Unit
	size   int
	elapse time.Duration
}

func (r request) job() rules.Job {
	job := rules.Job{Name: "conformance", Group: r.group.Name, Elapse: r.elapse}
	switch r.unit {
	case rules.Cores:
		job.VnodeCores = r.size
	case rules.Nodes:
		job.Nodes = r.size
	case rules.GPUs:
		job.GPUs = r.size
	}
	return withResources(job)
}

// sized returns the group's limits that take the request's size, for any elapse.
func (r request) sized() []rules.Limit {
	return slices.DeleteFunc(slices.Clone(r.group.Limits), func(l rules.Limit) bool {
		return l.Unit != r.unit || r.size < l.Min || l.Max != 0 && r.size > l.Max
	})
}

func sizeField(unit rules.Unit) string {
	return map[rules.Unit]string{rules.Cores: rules.FieldVnodeCores, rules.Nodes: rules.FieldNodes, rules.GPUs: rules.FieldGPUs}[unit]
}

// corners returns the smallest and the largest request of each batch limit, at
// its longest elapse.
func corners(site rules.Site) []request {
	var requests []request
	for _, group := range site.Groups {
		if group.Interactive {
			continue
		}
		for _, limit := range group.Limits {
			least := max(limit.Min, 1)
			for _, size := range slices.Compact([]int{least, max(limit.Max, least)}) {
				requests = append(requests, request{group, limit.Unit, size, cmp.Or(limit.MaxElapse, time.Minute)})
			}
		}
	}
	return requests
}

// skipUnless skips a check that found nothing to try.
func (j *judge) skipUnless(tried bool, lacking string) {
	if !tried {
		j.skip("Describe declares no " + lacking)
	}
}

// acceptsDeclaredLimits ignores findings on other fields: a site may also want a
// project, or a certain workdir.
func acceptsDeclaredLimits(j *judge) {
	limited := []string{rules.FieldGroup, rules.FieldNodes, rules.FieldVnodeCores, rules.FieldGPUs, rules.FieldElapse}
	requests := corners(j.site)
	for _, r := range requests {
		for _, finding := range j.verdict(r.job()).Findings {
			j.require(finding.Severity != rules.Error || !slices.Contains(limited, finding.Field),
				"Check accepts what Describe offers", "%s got %+v", shownJob(r.job()), finding)
		}
	}
	j.skipUnless(len(requests) > 0, "limit of a batch group")
}

func flagsPastLimits(j *judge) {
	tried := false
	flags := func(contract, field string, within, past request) {
		tried = true
		before, verdict := j.verdict(within.job()), j.verdict(past.job())
		j.require(slices.ContainsFunc(verdict.Findings, func(f rules.Finding) bool { return f.Field == field && !slices.Contains(before.Findings, f) }),
			contract, "%s got no new finding on %s, but %s", shownJob(past.job()), field, shownVerdict(verdict))
	}
	for _, r := range corners(j.site) {
		larger, longer := r, r
		larger.size++
		longer.elapse += time.Second
		if !slices.ContainsFunc(r.group.Limits, func(l rules.Limit) bool { return l.Unit == r.unit && (l.Max == 0 || l.Max > r.size) }) {
			flags("Check flags a size past the largest that Describe offers", sizeField(r.unit), r, larger)
		}
		if !slices.ContainsFunc(r.sized(), func(l rules.Limit) bool { return l.MaxElapse == 0 || l.MaxElapse > r.elapse }) {
			flags("Check flags an elapse past the longest that Describe offers", rules.FieldElapse, r, longer)
		}
	}
	j.skipUnless(tried, "largest size or longest elapse")
}

func chargesDeclaredRates(j *judge) {
	tried := false
	for _, r := range corners(j.site) {
		limits, verdict := r.sized(), j.verdict(r.job())
		// Where tiers overlap, any of them may be the one that applies.
		agrees := func(contract string, fits func(rules.Limit) bool) {
			j.require(slices.ContainsFunc(limits, fits), contract, "%s got %s under %+v", shownJob(r.job()), shownVerdict(verdict), limits)
		}
		agrees("Verdict.PointsPerHour is the size times the rate that Describe gives", func(l rules.Limit) bool {
			return l.PointsPerHour == 0 || costs(verdict, float64(r.size)*l.PointsPerHour)
		})
		agrees("Verdict.Cores, if known, is the size times CoresEach", func(l rules.Limit) bool {
			return l.CoresEach == 0 || verdict.Cores == 0 || verdict.Cores == r.size*l.CoresEach
		})
		agrees("Verdict.MemoryBytes, if known, is the size times MemoryBytesEach", func(l rules.Limit) bool {
			return l.MemoryBytesEach == 0 || verdict.MemoryBytes == 0 || verdict.MemoryBytes == int64(r.size)*l.MemoryBytesEach
		})
		tried = tried || slices.ContainsFunc(limits, func(l rules.Limit) bool { return l.PointsPerHour != 0 || l.CoresEach != 0 || l.MemoryBytesEach != 0 })
	}
	j.skipUnless(tried, "rate, cores or memory")
}

func flagsInteractiveGroups(j *judge) {
	tried := false
	for _, group := range j.site.Groups {
		if !group.Interactive {
			continue
		}
		tried = true
		job := request{group: group, elapse: time.Minute}.job()
		verdict := j.verdict(job)
		j.require(slices.ContainsFunc(verdict.Findings, func(f rules.Finding) bool { return f.Field == rules.FieldGroup }),
			"an Interactive group takes no batch job", "%s got no finding on %s, but %s", shownJob(job), rules.FieldGroup, shownVerdict(verdict))
	}
	j.skipUnless(tried, "interactive group")
}
