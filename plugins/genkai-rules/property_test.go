package main

import (
	"flag"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// TestMain fixes the seed, so that every run sees the same jobs; -rapid.seed=0 draws new ones.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var anyJob = rapid.Custom(func(t *rapid.T) rules.Job {
	count := rapid.OneOf(rapid.Just(0), rapid.Just(0), rapid.IntRange(1, 9), rapid.IntRange(1, 200), rapid.IntRange(0, math.MaxInt))
	job := rules.Job{
		Group: rapid.SampledFrom([]string{
			"a-batch", "b-batch", "c-batch", "b-batch-mig", "a-batch-low", "a-pj00000000", "b-inter", "", "other", `odd"${name}`,
		}).Draw(t, "group"),
		Workdir:          rapid.SampledFrom([]string{"", "/home/a", "/tmp"}).Draw(t, "workdir"),
		ExecPolicy:       rapid.SampledFrom([]string{"", "share", "simplex"}).Draw(t, "policy"),
		Nodes:            count.Draw(t, "nodes"),
		Vnodes:           count.Draw(t, "vnodes"),
		VnodeCores:       count.Draw(t, "cores"),
		GPUs:             count.Draw(t, "gpus"),
		MPIProcesses:     count.Draw(t, "processes"),
		ProcessesPerNode: count.Draw(t, "processes a node"),
		Elapse:           time.Duration(rapid.IntRange(0, 200).Draw(t, "hours")*3600+rapid.IntRange(0, 61).Draw(t, "seconds")) * time.Second,
	}
	job.ElapseUnlimited = job.Elapse == 0
	return job
})

func TestEveryOverrideThatAFixOffersWorks(t *testing.T) {
	check := checker(t, "")
	rapid.Check(t, func(t *rapid.T) {
		job := anyJob.Draw(t, "job")
		for _, finding := range check(job).Findings {
			_, snippet, offered := strings.Cut(finding.Fix, "rules block for Genkai: ")
			if !offered {
				if finding.Severity == rules.Error {
					t.Fatalf("%+v offers no override", finding)
				}
				continue
			}
			stillThere := func(f rules.Finding) bool { return strings.HasSuffix(f.Fix, snippet) }
			if after := checker(t, snippet)(job).Findings; slices.ContainsFunc(after, stillThere) {
				t.Fatalf("after %s the findings are %+v", snippet, after)
			}
		}
	})
}

func TestAskingForMoreNeverCostsLess(t *testing.T) {
	check := checker(t, "")
	rapid.Check(t, func(t *rapid.T) {
		job := anyJob.Draw(t, "job")
		before := check(job)
		if before.Cores < 0 || before.MemoryBytes < 0 {
			t.Fatalf("an amount wrapped around: %+v", before)
		}
		for _, count := range []*int{&job.Nodes, &job.Vnodes, &job.VnodeCores, &job.GPUs} {
			*count = rapid.OneOf(rapid.Just(*count), rapid.IntRange(*count, math.MaxInt)).Draw(t, "more")
		}
		if rapid.Bool().Draw(t, "alone") {
			job.ExecPolicy = "simplex"
		}
		low, high := before.PointsPerHour, check(job).PointsPerHour
		if low != nil && high != nil && (*low <= 0 || *high < *low || math.IsInf(*high, 0)) {
			t.Fatalf("the rate went from %v to %v for %+v", *low, *high, job)
		}
	})
}
