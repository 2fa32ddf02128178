package table

import (
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

func (s *site) describe() rules.Site {
	described := rules.Site{Name: s.name, StatusCommands: s.statusCommands, BuildCommands: s.buildCommands, Notes: s.notes}
	for _, g := range s.groups {
		var limits []rules.Limit
		for _, unit := range units {
			if g.offers(unit) {
				limits = append(limits, g.sizes[unit].limits(unit)...)
			}
		}
		described.Groups = append(described.Groups,
			rules.Group{Name: g.name, Description: g.description, Interactive: g.interactive, Limits: limits})
	}
	return described
}

// limits splits the counts that get no finding into one Limit for each elapse tier.
func (z size) limits(unit rules.Unit) []rules.Limit {
	most, bounded := z.tightest()
	current := rules.Limit{
		Unit: unit, Min: max(z.least.count, 1), Max: most,
		CoresEach: z.coresEach.count, MemoryBytesEach: z.memoryEach, Source: strings.Join(z.sources, "; "),
	}
	set(&current.PointsPerHour, z.pointsPerHour)
	current.MaxElapse = z.tierAt(current.Min).longest

	var limits []rules.Limit
	for _, t := range z.tiers {
		if t.from <= current.Min || bounded && t.from > most {
			continue
		}
		finished := current
		finished.Max = t.from - 1
		limits = append(limits, finished)
		current.Min, current.MaxElapse = t.from, t.longest
	}
	return append(limits, current)
}
