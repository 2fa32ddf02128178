package table

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// site is a table with the profile's overrides applied.
type site struct {
	name           string
	statusCommands [][]string
	buildCommands  []string
	notes          []string
	sources        map[string]string // a source's label to its citation and date
	rules          map[string]rule
	groups         []*group
}

// evidence is why a figure or a rule is believed.
type evidence struct {
	source string
	firm   bool
}

func (e evidence) severity() rules.Severity {
	if e.firm {
		return rules.Error
	}
	return rules.Warning
}

// rule switches on one of the checks in jobChecks.
type rule struct {
	evidence
	refusal  string
	prefixes []string
}

type group struct {
	name        string // may hold the wildcards of path.Match
	description string
	interactive bool
	batchGroup  string
	sizes       map[rules.Unit]size
}

// size is all that is known about sizing a job in one unit. Zero is unknown.
type size struct {
	least bound
	// most may hold a reported bound below a firm one, such as the hardware.
	most          []bound
	tiers         []tier // in order of from
	pointsPerHour *float64
	coresEach     bound
	memoryEach    int64
	sources       []string
}

type bound struct {
	count int
	evidence
}

// tier limits the time of jobs from a count up to the next tier.
type tier struct {
	from    int
	longest time.Duration // zero if there is no limit
	evidence
}

var units = []rules.Unit{rules.Cores, rules.Nodes, rules.GPUs}

func (s *site) groupNamed(name string) *group {
	for _, g := range s.groups {
		if g.name == name {
			return g
		}
	}
	return nil
}

// groupFor prefers an exact name, then the latest pattern, so that a profile wins.
func (s *site) groupFor(name string) *group {
	if g := s.groupNamed(name); g != nil || name == "" {
		return g
	}
	for _, g := range slices.Backward(s.groups) {
		if matched, _ := path.Match(g.name, name); matched {
			return g
		}
	}
	return nil
}

func (s *site) batchGroups(keep func(*group) bool) string {
	var names []string
	for _, g := range s.groups {
		if !g.interactive && keep(g) {
			names = append(names, g.name)
		}
	}
	return strings.Join(names, ", ")
}

// copyAs shares the slices in each size, which are replaced and never edited.
func (g *group) copyAs(name string) *group {
	copied := *g
	copied.name, copied.sizes = name, maps.Clone(g.sizes)
	return &copied
}

// offers reports whether a job may be sized in unit; max = 0 says that it may not.
func (g *group) offers(unit rules.Unit) bool {
	z, listed := g.sizes[unit]
	most, bounded := z.tightest()
	return listed && (!bounded || most > 0)
}

// tightest is the largest count that breaks no bound, if there is any bound.
func (z size) tightest() (count int, bounded bool) {
	for _, b := range z.most {
		if !bounded || b.count < count {
			count, bounded = b.count, true
		}
	}
	return count, bounded
}

// exceeded returns a bound that count is above, a firm one if it can.
func (z size) exceeded(count int) (worst bound, found bool) {
	for _, b := range z.most {
		if count > b.count && (!found || b.firm && !worst.firm) {
			worst, found = b, true
		}
	}
	return worst, found
}

func (z size) tierAt(count int) tier {
	for _, t := range slices.Backward(z.tiers) {
		if t.from <= count {
			return t
		}
	}
	return tier{from: 1}
}

func (t tier) allows(job rules.Job) bool {
	return t.longest == 0 || !job.ElapseUnlimited && job.Elapse <= t.longest
}
