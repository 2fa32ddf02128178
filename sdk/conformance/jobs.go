package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// generateJobs returns the same jobs for the same site: an empty one, those at
// its limits, and a few hundred with options that are odd or do not go together.
func generateJobs(site rules.Site) []rules.Job {
	jobs := []rules.Job{{}}
	groups := []string{"", "no-such-group"}
	for _, group := range site.Groups {
		groups = append(groups, group.Name)
	}
	sizes := []int{1, 2, 3, 7, 48, 1000, 1_000_000, math.MaxInt32}
	for _, r := range corners(site) {
		jobs, sizes = append(jobs, r.job()), append(sizes, r.size, r.size+1)
	}

	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"job", "/home/lab/user", "/", " ", "玄界", "%s\n'", strings.Repeat("long", 300)}
	elapses := []time.Duration{time.Second, time.Hour, 25 * time.Hour, 169 * time.Hour, math.MaxInt32 * time.Second}
	for range 400 {
		job := rules.Job{
			Name: sometimes(random, texts...), Workdir: sometimes(random, "/", "/home/lab/user", "/玄界 x"),
			Group: groups[random.IntN(len(groups))], Project: sometimes(random, texts...),
			Nodes: sometimes(random, sizes...), Vnodes: sometimes(random, sizes...),
			VnodeCores: sometimes(random, sizes...), GPUs: sometimes(random, sizes...),
			Elapse:       sometimes(random, elapses...),
			MPIProcesses: sometimes(random, sizes...), ProcessesPerNode: sometimes(random, sizes...),
			ExecPolicy: sometimes(random, "simplex", "share"), SubJobs: sometimes(random, sizes...), Step: sometimes(random, true),
		}
		job.ElapseUnlimited = job.Elapse == 0 && sometimes(random, true)
		job = withResources(job)
		if key := sometimes(random, "jobenv", "node-mem", "no-such-resource"); key != "" {
			job.Resources[key] = sometimes(random, "singularity", "1Gi", "-1", "%s")
		}
		if job.Nodes > 0 {
			job.Resources["node"] += sometimes(random, "x1", "x1x1:torus", ":noncont")
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// sometimes returns one of the choices a third of the time, and else zero.
func sometimes[T any](random *rand.Rand, choices ...T) (choice T) {
	if random.IntN(3) == 0 {
		choice = choices[random.IntN(len(choices))]
	}
	return choice
}

// withResources adds the -L options that would have given the job's fields.
func withResources(job rules.Job) rules.Job {
	job.Resources = map[string]string{}
	for key, size := range map[string]int{"node": job.Nodes, "vnode": job.Vnodes, "vnode-core": job.VnodeCores, "gpu": job.GPUs} {
		if size != 0 {
			job.Resources[key] = fmt.Sprint(size)
		}
	}
	if job.Group != "" {
		job.Resources["rscgrp"] = job.Group
	}
	if seconds := job.Elapse / time.Second; seconds != 0 {
		job.Resources["elapse"] = fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	} else if job.ElapseUnlimited {
		job.Resources["elapse"] = "unlimited"
	}
	return job
}
