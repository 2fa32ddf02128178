package main

import (
	"testing"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/plugintest"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules/table"
)

func job(group string, nodes int, elapse time.Duration) rules.Job {
	return rules.Job{Group: group, Project: "hp000000", Nodes: nodes, Elapse: elapse}
}

func shaped(group, shape string, nodes, processes int) rules.Job {
	j := job(group, nodes, time.Hour)
	j.MPIProcesses, j.Resources = processes, map[string]string{"node": shape}
	return j
}

func gets(name string, j rules.Job, severity rules.Severity, field, fix string) plugintest.Case {
	return plugintest.Case{Name: name, Job: j, Findings: []rules.Finding{{Severity: severity, Field: field, Fix: fix}}}
}

func TestFugaku(t *testing.T) {
	const day = 24 * time.Hour
	plugintest.Rules(t, func() rules.Rules { return table.New("fugaku.hcl", fugaku) }, "",
		plugintest.Case{Name: "all of small", Job: job("small", 384, 3*day)},
		plugintest.Case{Name: "least of large", Job: job("large", 385, day)},
		plugintest.Case{Name: "all of large", Job: job("large", 12288, day)},
		plugintest.Case{Name: "a shape", Job: shaped("large", "8x8x8:strict", 512, 512*48)},
		gets("a shape past small", shaped("small", "1x32x16", 512, 0), rules.Error, rules.FieldNodes, "for this long: large"),
		gets("too many processes", shaped("small", "2x2x2", 8, 8*48+1), rules.Warning, rules.FieldMPI, "at most 384"),
		gets("too long for small", job("small", 1, 3*day+time.Second), rules.Error, rules.FieldElapse, "at most 72 h"),
		gets("too small for large", job("large", 384, day), rules.Error, rules.FieldNodes, "for this long: small"),
		gets("too large for large", job("large", 12289, day), rules.Error, rules.FieldNodes, "at most 12288 nodes"),
		gets("a form's limit", job("spot-small", 1, 5*time.Hour), rules.Warning, rules.FieldElapse, "at most 4 h"),
		gets("interactive", job("int", 1, time.Hour), rules.Error, rules.FieldGroup, "use small"),
		gets("no project", rules.Job{Group: "small", Nodes: 1}, rules.Error, rules.FieldProject, "-g PROJECT"),
		gets("a GPU", rules.Job{Group: "small", Project: "hp000000", GPUs: 1}, rules.Error, rules.FieldGPUs, "remove gpu"),
	)
}
