package table

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

func (r *review) checkElapse() {
	unit, count, limited := r.unitThatLimitsTime()
	z := r.group.sizes[unit]
	t := z.tierAt(count)
	if !limited || t.allows(r.job) {
		return
	}
	wanted, setting := "an unlimited time", quote(unlimited)
	if !r.job.ElapseUnlimited {
		wanted, setting = spoken(r.job.Elapse), quote(written(r.job.Elapse))
	}
	message := fmt.Sprintf("the time limit of %s is %s, not %s", r.group.name, spoken(t.longest), wanted)
	fix := "ask for at most " + spoken(t.longest)
	if len(z.tiers) > 1 {
		message = fmt.Sprintf("at %s %s", amount(count, unit), message)
		setting = fmt.Sprintf("{ %d = %s }", t.from, setting)
	}
	if fewer := r.largestThatFits(unit, z, count); fewer > 0 {
		fix = fmt.Sprintf("use at most %s, or %s", amount(fewer, unit), fix)
	} else {
		fix += ", and split longer work into a chain of step jobs"
	}
	// An open range such as 1:00:00- insists only on its lower end.
	if r.job.ElapseUnlimited && strings.Contains(r.job.Resources["elapse"], "-") {
		t.firm = false
	}
	r.breach(t.evidence, rules.FieldElapse, message, fix+r.otherGroups(unit, count), r.limitSnippet(unit, "max_elapse", setting))
}

// unitThatLimitsTime is the coarsest listed unit that the job is sized in. With
// none, the job gets the benefit of the doubt: the group's longest time.
func (r *review) unitThatLimitsTime() (unit rules.Unit, count int, limited bool) {
	for _, unit := range []rules.Unit{rules.Nodes, rules.GPUs, rules.Cores} {
		if count := asked(r.job, unit); count > 0 && r.group.offers(unit) {
			return unit, count, true
		}
	}
	var longest time.Duration
	for _, candidate := range units {
		if !r.group.offers(candidate) {
			continue
		}
		for _, limit := range r.group.sizes[candidate].limits(candidate) {
			if limit.MaxElapse == 0 {
				return "", 0, false
			}
			if limit.MaxElapse > longest {
				unit, count, longest = candidate, limit.Min, limit.MaxElapse
			}
		}
	}
	return unit, count, count > 0
}

// largestThatFits is the largest smaller count that may run for the job's time, or zero.
func (r *review) largestThatFits(unit rules.Unit, z size, count int) int {
	for _, limit := range slices.Backward(z.limits(unit)) {
		if limit.Max < count && z.tierAt(limit.Min).allows(r.job) {
			return limit.Max
		}
	}
	return 0
}
