package table

import (
	"fmt"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

func (r *review) checkSizes() {
	for _, unit := range units {
		count := asked(r.job, unit)
		if count == 0 {
			continue
		}
		if z, listed := r.group.sizes[unit]; listed {
			r.checkCount(unit, z, count)
		} else {
			r.checkUnlistedUnit(unit, count)
		}
	}
	if r.job.Vnodes > 1 {
		r.add(rules.Warning, rules.FieldVnodeCores,
			fmt.Sprintf("the limits of %s are known for one virtual node, so vnode=%d may be refused; the cost counts each in full", r.group.name, r.job.Vnodes),
			"use vnode=1, or ask for whole nodes with node in place of vnode")
	}
}

func (r *review) checkCount(unit rules.Unit, z size, count int) {
	name := r.group.name
	most, tooMany := z.exceeded(count)
	switch {
	case tooMany && most.count == 0:
		r.breach(most.evidence, wording[unit].field, fmt.Sprintf("%s has no %s to ask for", name, wording[unit].many),
			"remove "+wording[unit].option+r.otherGroups(unit, count), r.limitSnippet(unit, "max", count))
	case tooMany:
		tightest, _ := z.tightest()
		fix := "use at most " + amount(tightest, unit)
		if unit != rules.Nodes && r.group.offers(rules.Nodes) {
			fix += ", or ask for whole nodes instead"
		}
		r.breach(most.evidence, wording[unit].field, fmt.Sprintf("%s takes at most %s, not %d", name, amount(most.count, unit), count),
			fix+r.otherGroups(unit, count), r.limitSnippet(unit, "max", count))
	case count < z.least.count:
		r.breach(z.least.evidence, wording[unit].field, fmt.Sprintf("%s takes at least %s, not %d", name, amount(z.least.count, unit), count),
			"use at least "+amount(z.least.count, unit)+r.otherGroups(unit, count), r.limitSnippet(unit, "min", count))
	}
}

// checkUnlistedUnit warns and no more, unless the hardware settles the matter:
// a table's silence is not a refusal.
func (r *review) checkUnlistedUnit(unit rules.Unit, count int) {
	g := r.group
	nodeCores, gpuCores := g.sizes[rules.Nodes].coresEach, g.sizes[rules.GPUs].coresEach.count
	var offered []string
	for _, other := range units {
		if g.offers(other) {
			offered = append(offered, wording[other].option)
		}
	}
	switch {
	case unit == rules.Cores && nodeCores.count > 0 && count > nodeCores.count:
		r.breach(nodeCores.evidence, rules.FieldVnodeCores, fmt.Sprintf("a node of %s has %s, not %d", g.name, amount(nodeCores.count, unit), count),
			"remove vnode-core and size the job with "+strings.Join(offered, " or "), r.limitSnippet(unit, "max", count))
	case unit == rules.Cores && r.job.GPUs > 0 && gpuCores > 0:
		if float64(count) > float64(r.job.GPUs)*float64(gpuCores) {
			r.add(rules.Warning, rules.FieldVnodeCores,
				fmt.Sprintf("a GPU of %s brings %s, so vnode-core=%d with gpu=%d may be refused; the cost counts the GPUs that those cores belong to",
					g.name, amount(gpuCores, unit), count, r.job.GPUs),
				"remove vnode-core, and ask for more GPUs if the job needs more cores")
		}
	case len(offered) > 0:
		r.add(rules.Warning, wording[unit].field, fmt.Sprintf("%s is not known to take %s", g.name, wording[unit].option),
			"size the job with "+strings.Join(offered, " or ")+" only"+r.otherGroups(unit, count)+
				r.override("the group takes it", r.limitSnippet(unit, "max", count)))
	}
}

// otherGroups names the groups whose known limits cover this size and the job's time.
func (r *review) otherGroups(unit rules.Unit, count int) string {
	names := r.site.batchGroups(func(g *group) bool {
		z := g.sizes[unit]
		most, _ := z.tightest()
		t := z.tierAt(count)
		return z.least.count <= count && count <= most && t.longest > 0 && t.allows(r.job)
	})
	if names == "" {
		return ""
	}
	return fmt.Sprintf("; groups that take %s for this long: %s", amount(count, unit), names)
}

func (r *review) limitSnippet(unit rules.Unit, setting string, value any) string {
	return fmt.Sprintf("limit %s %q { %s = %v }", quote(r.group.name), unit, setting, value)
}
