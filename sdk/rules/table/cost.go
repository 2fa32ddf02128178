package table

import (
	"math"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// asked is the count that a job gives for unit; cores and GPUs are for each virtual node.
func asked(job rules.Job, unit rules.Unit) int {
	switch unit {
	case rules.Cores:
		return max(job.VnodeCores, 0)
	case rules.GPUs:
		return max(job.GPUs, 0)
	default:
		return max(job.Nodes, 0)
	}
}

// askedInAll is a float, here and below, so that huge counts cannot wrap around.
func askedInAll(job rules.Job, unit rules.Unit) float64 {
	if unit == rules.Nodes {
		return float64(asked(job, unit))
	}
	return float64(asked(job, unit)) * virtualNodes(job)
}

func virtualNodes(job rules.Job) float64 { return float64(max(job.Vnodes, 1)) }

func isSimplex(job rules.Job) bool { return job.ExecPolicy == "simplex" }

// held is the most that a job can keep from other users, or zero if unknown.
// Where the scheduler has a choice it takes the dearer, since a cost is a ceiling.
func (g *group) held(job rules.Job) (unit rules.Unit, count float64) {
	hasVirtualNodes := job.Vnodes > 0 || job.VnodeCores > 0 || job.GPUs > 0
	switch {
	case job.Nodes > 0 || isSimplex(job) && hasVirtualNodes:
		// Each virtual node may land on a node of its own.
		return rules.Nodes, max(askedInAll(job, rules.Nodes), virtualNodes(job)*max(1, g.toBringCores(job, rules.Nodes)))
	case job.GPUs > 0 && job.VnodeCores > 0:
		// Extra cores leave the GPUs that they belong to idle.
		needed := g.toBringCores(job, rules.GPUs)
		if needed == 0 {
			return rules.GPUs, 0
		}
		return rules.GPUs, virtualNodes(job) * max(float64(job.GPUs), needed)
	case job.GPUs > 0:
		return rules.GPUs, askedInAll(job, rules.GPUs)
	default:
		return rules.Cores, askedInAll(job, rules.Cores)
	}
}

// toBringCores is how many of unit bring the cores of one virtual node, or zero if unknown.
func (g *group) toBringCores(job rules.Job, unit rules.Unit) float64 {
	coresEach := g.sizes[unit].coresEach.count
	if coresEach == 0 {
		return 0
	}
	return math.Ceil(float64(asked(job, rules.Cores)) / float64(coresEach))
}

// allocation is a verdict with everything but the findings.
func (g *group) allocation(job rules.Job) rules.Verdict {
	unit, count := g.held(job)
	if count == 0 {
		return rules.Verdict{}
	}
	z := g.sizes[unit]
	verdict := rules.Verdict{
		Cores:       int(zeroAbove(math.MaxInt32, count*float64(z.coresEach.count))),
		MemoryBytes: int64(zeroAbove(1<<62, count*float64(z.memoryEach))),
	}
	if z.pointsPerHour == nil {
		return verdict
	}
	rate := count * *z.pointsPerHour
	// A job sized in several units may be charged by any of them.
	for _, other := range units {
		if each := g.sizes[other].pointsPerHour; each != nil {
			rate = max(rate, askedInAll(job, other)**each)
		}
	}
	verdict.PointsPerHour = &rate
	return verdict
}

// zeroAbove turns an amount too large for its field into "unknown".
func zeroAbove(most, amount float64) float64 {
	if amount > most {
		return 0
	}
	return amount
}
