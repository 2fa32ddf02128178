package table

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// review gathers the findings for one job.
type review struct {
	rules.Verdict
	site  *site
	job   rules.Job
	group *group // nil unless the job names a known batch group
}

func (s *site) check(job rules.Job) rules.Verdict {
	r := &review{site: s, job: job}
	switch g := s.groupFor(job.Group); {
	case g != nil && g.interactive:
		// Its limits go unchecked: they stop mattering once the job moves to a batch group.
		r.refuseInteractive(g)
	case g != nil:
		r.group, r.Verdict = g, g.allocation(job)
		r.checkSizes()
		r.checkElapse()
	case job.Group != "" && len(s.groups) > 0:
		r.add(rules.Warning, rules.FieldGroup,
			fmt.Sprintf("%q is not a known group of %s, so its limits are not checked", job.Group, s.name),
			r.chooseGroup()+r.override("the group exists", fmt.Sprintf("group %s {}", quote(job.Group))))
	}
	for _, name := range slices.Sorted(maps.Keys(s.rules)) {
		r.checkRule(name, s.rules[name])
	}
	return r.Verdict
}

func (r *review) add(severity rules.Severity, field, message, fix string) {
	r.Findings = append(r.Findings, rules.Finding{Severity: severity, Field: field, Message: message, Fix: fix})
}

// breach reports a broken row, with its source and the line that overrides it.
func (r *review) breach(why evidence, field, message, fix, snippet string) {
	if !why.firm {
		message += "; this is not certain, so the job may still be accepted"
	}
	r.add(why.severity(), field, fmt.Sprintf("%s (source: %s)", message, why.source), fix+r.override("your account differs", snippet))
}

// override ends a fix. The snippet comes last, so that it can be copied whole.
func (r *review) override(condition, snippet string) string {
	return fmt.Sprintf(". If %s, add this line to the profile's rules block for %s: %s", condition, r.site.name, snippet)
}

func (r *review) chooseGroup() string {
	if names := r.site.batchGroups(func(*group) bool { return true }); names != "" {
		return "set the resource group (-L rscgrp) to one of " + names
	}
	return "set the resource group (-L rscgrp) to a batch group"
}

func (r *review) refuseInteractive(g *group) {
	fix := r.chooseGroup()
	if g.batchGroup != "" {
		fix = "use " + g.batchGroup
	}
	r.add(rules.Error, rules.FieldGroup, g.name+" is for interactive use and refuses batch jobs",
		fix+r.override("your account differs", fmt.Sprintf("group %s { interactive = false }", quote(g.name))))
}
