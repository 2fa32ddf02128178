package table_test

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules/table"
)

const header = `
name = "Test"
source "manual" {
  cite = "the manual"
  date = "2026-04-01"
}
`

const testTable = header + `
notes = ["First."]
rule "workdir_prefix" {
  prefixes = ["/home/"]
  source   = "manual"
}
group "cpu" { source = "manual" }
limit "cpu" "nodes" {
  min             = 2
  max             = 16
  max_elapse      = { 1 = "48h", 4 = "12h", 32 = "1h" }
  cores_each      = 10
  points_per_hour = 10
  source          = "manual"
  firm            = true
}
group "pj*" {
  like   = "cpu"
  source = "manual"
}
`

// profileLine is where the block starts in the imagined profile.
const profileLine = 10

func configure(t *testing.T, source, profile string) (rules.Rules, error) {
	impl := table.New("test.hcl", []byte(source))
	return impl, impl.Configure(t.Context(), sdk.Config{Source: []byte(profile), Filename: "config.hcl", Line: profileLine})
}

func mustConfigure(t *testing.T, source, profile string) rules.Rules {
	t.Helper()
	impl, err := configure(t, source, profile)
	if err != nil {
		t.Fatal(err)
	}
	return impl
}

// outline gives a verdict as "rate; severity field; ...", with "?" for an unknown rate.
func outline(t *testing.T, impl rules.Rules, job rules.Job) string {
	t.Helper()
	verdict, err := impl.Check(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	text := "?"
	if verdict.PointsPerHour != nil {
		text = fmt.Sprint(*verdict.PointsPerHour)
	}
	for _, f := range verdict.Findings {
		text += fmt.Sprintf("; %s %s", f.Severity, f.Field)
	}
	return text
}

func onNodes(group string, nodes int, hours time.Duration) rules.Job {
	return rules.Job{Group: group, Nodes: nodes, Elapse: hours * time.Hour}
}

func TestAProfileChangesOnlyWhatItSets(t *testing.T) {
	const oneTier, member = `limit "cpu" "nodes" { max_elapse = { 4 = "24h" } }`, `limit "pj1" "nodes" { points_per_hour = 1 }`
	for _, c := range []struct {
		name, profile string
		job           rules.Job
		want          string
	}{
		{"no override", "", onNodes("cpu", 17, 13), "170; error nodes; error elapsed"},
		{"max keeps the tiers", `limit "cpu" "nodes" { max = 17 }`, onNodes("cpu", 17, 13), "170; error elapsed"},
		{"max can be lowered", `limit "cpu" "nodes" { max = 3 }`, onNodes("cpu", 4, 1), "40; error nodes"},
		{"a limit that only warns", "limit \"cpu\" \"nodes\" {\nmax = 3\nfirm = false\n}", onNodes("cpu", 4, 1), "40; warning nodes"},
		{"below min", "", onNodes("cpu", 1, 1), "10; error nodes"},
		{"min", `limit "cpu" "nodes" { min = 1 }`, onNodes("cpu", 1, 1), "10"},
		{"one tier", oneTier, onNodes("cpu", 4, 24), "40"},
		{"one tier keeps the others", oneTier, onNodes("cpu", 3, 48), "30"},
		{"one time replaces all tiers", `limit "cpu" "nodes" { max_elapse = "24h" }`, onNodes("cpu", 3, 48), "30; error elapsed"},
		{"no time limit", `limit "cpu" "nodes" { max_elapse = "unlimited" }`, onNodes("cpu", 4, 9999), "40"},
		{"free is not unknown", `limit "cpu" "nodes" { points_per_hour = 0 }`, onNodes("cpu", 2, 1), "0"},
		{"a pattern's member", member, onNodes("pj1", 17, 1), "17; error nodes"},
		{"the pattern's other members", member, onNodes("pj2", 2, 1), "20"},
		{"a later pattern wins", "group \"p*\" {}", onNodes("pj2", 99, 1), "?"},
		{"a copy is independent", `limit "cpu" "nodes" { max = 99 }`, onNodes("pj1", 17, 1), "170; error nodes"},
		{"like sees rows above it", "limit \"cpu\" \"nodes\" { max = 99 }\ngroup \"new\" { like = \"cpu\" }", onNodes("new", 17, 1), "170"},
		{"an unknown group", "", onNodes("new", 1, 1), "?; warning resourceGroup"},
		{"an interactive group", `group "cpu" { interactive = true }`, onNodes("cpu", 2, 1), "?; error resourceGroup"},
		{"a new rule is firm", `rule "project_required" {}`, onNodes("cpu", 2, 1), "20; error project"},
		{"a rule keeps its firmness", `rule "workdir_prefix" { prefixes = ["/a"] }`, rules.Job{Workdir: "/home/u"}, "?; warning workdir"},
		{"a rule made firm", `rule "workdir_prefix" { firm = true }`, rules.Job{Workdir: "/tmp"}, "?; error workdir"},
		{"a rule turned off", `rule "workdir_prefix" { enabled = false }`, rules.Job{Workdir: "/tmp"}, "?"},
		{"the root as a prefix", `rule "workdir_prefix" { prefixes = ["/"] }`, rules.Job{Workdir: "/tmp"}, "?"},
		{"GPUs of unknown cores", `limit "cpu" "gpus" { points_per_hour = 1 }`, rules.Job{Group: "cpu", GPUs: 1, VnodeCores: 5}, "?; warning vnodeCores"},
		{"the dearest unit", `limit "cpu" "gpus" { points_per_hour = 50 }`, rules.Job{Group: "cpu", Nodes: 2, GPUs: 1}, "50"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := outline(t, mustConfigure(t, testTable, c.profile), c.job); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAMistakeInAProfileNamesItsLineAndFix(t *testing.T) {
	for mistake, want := range map[string]string{
		`colour = "red"`:                                       "Unsupported argument",
		`limit "cpu" "nodes" { mx = 1 }`:                       `Did you mean "m`,
		`limit "cpu" "nodes" { max = 1.5 }`:                    "whole number",
		`limit "cpu" "nodes" { max = -1 }`:                     "use 0 or more",
		`limit "cpu" "nodes" { max = 1 }`:                      "min (2) is above max (1)",
		`limit "cpu" "nodes" { points_per_hour = 1e300 }`:      "or less",
		`limit "cpu" "nodes" { firm = false }`:                 "add min, max or max_elapse",
		`limit "cpu" "nodes" { max_elapse = "48:00:00" }`:      `such as "48h"`,
		`limit "cpu" "nodes" { max_elapse = "-1h" }`:           `such as "48h"`,
		`limit "cpu" "nodes" { max_elapse = null }`:            `such as "48h"`,
		`limit "cpu" "nodes" { max_elapse = { many = "1h" } }`: "the count at which a tier starts",
		`limit "cpu" "nodes" { source = "hearsay" }`:           `no source "hearsay"`,
		`limit "cpu" "node" { max = 1 }`:                       `use "cores", "nodes" or "gpus"`,
		`limit "cup" "nodes" { max = 1 }`:                      `put group "cup" {} above`,
		`group "a[" {}`:                                        "nor a pattern",
		`group "new" { like = "nothing" }`:                     "no group declared above",
		`rule "be_nice" {}`:                                    "use one of group_required",
		`rule "workdir_prefix" { prefixes = ["home"] }`:        "absolute folders",
		`rule "group_required" { prefixes = ["/home"] }`:       "prefixes belongs in",
		`status_commands = [[]]`:                               "starts with a program",
	} {
		_, err := configure(t, testTable, "\n\n"+mistake+"\n")
		place := fmt.Sprintf("config.hcl:%d: ", profileLine+2)
		if err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q at %s", mistake, err, want, place)
		}
	}
}

func TestMistakesComeAtOnce(t *testing.T) {
	_, err := configure(t, testTable, "rule \"x\" {}\nlimit \"y\" \"nodes\" {}")
	if err == nil || strings.Count(err.Error(), "config.hcl:") != 2 {
		t.Errorf("got %v, want two mistakes", err)
	}
}

func TestATableNeedsANameAndSources(t *testing.T) {
	for source, want := range map[string]string{
		"":                                  "test.hcl:1: set name",
		header + `group "a" {}`:             "test.hcl:7: this row needs a source",
		header + `rule "group_required" {}`: "test.hcl:7: this row needs a source",
		header + "source \"x\" {\ncite = \"x\"\ndate = \"\"\n}": "test.hcl:7: source \"x\" needs both",
	} {
		impl, err := configure(t, source, "")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := impl.Check(t.Context(), rules.Job{}); err == nil {
			t.Error("a table that did not load gave a verdict")
		}
		if _, err := impl.Describe(t.Context()); err == nil {
			t.Error("a table that did not load gave a description")
		}
	}
}

func TestDescribeCutsTiersToTheRange(t *testing.T) {
	site, err := mustConfigure(t, testTable, `notes = ["Second."]`).Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	low := rules.Limit{Unit: rules.Nodes, Min: 2, Max: 3, MaxElapse: 48 * time.Hour, PointsPerHour: 10, CoresEach: 10, Source: "the manual, 2026-04-01"}
	high := low
	high.Min, high.Max, high.MaxElapse = 4, 16, 12*time.Hour
	if got, want := site.Groups[0].Limits, []rules.Limit{low, high}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if want := []string{"First.", "Second."}; !slices.Equal(site.Notes, want) {
		t.Errorf("got notes %q, want %q", site.Notes, want)
	}
}

func TestAHugeCountIsDearAndItsCoresUnknown(t *testing.T) {
	verdict, err := mustConfigure(t, testTable, "").Check(t.Context(), onNodes("cpu", math.MaxInt, 1))
	if err != nil || *verdict.PointsPerHour < math.MaxInt || verdict.Cores != 0 {
		t.Errorf("got %+v, %v", verdict, err)
	}
}

func TestTheDocumentedTableAndOverridesWork(t *testing.T) {
	page, err := os.ReadFile("../../../docs/rules-table.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```hcl\n(?:rules \"mysite\" \\{(.*?)\\}\n|(.*?))```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) != 2 {
		t.Fatalf("found %d HCL blocks, want a table and a profile's block", len(blocks))
	}
	source, overrides, job := blocks[0][2], blocks[1][1], onNodes("priority", 128, 24)
	if got := outline(t, mustConfigure(t, source, overrides), job); got != "384" {
		t.Errorf("with the overrides: got %q", got)
	}
	job.Group = "regular"
	if got := outline(t, mustConfigure(t, source, ""), job); got != "192; error nodes; error elapsed" {
		t.Errorf("without them: got %q", got)
	}
}
