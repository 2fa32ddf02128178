package main

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const resourceUnit = "rscunit_pg01"

type hardware struct{ cores, gpus, memoryMiB int }

var (
	nodeA   = hardware{120, 0, 463872}
	nodeB   = hardware{120, 4, 928200}
	nodeMIG = hardware{112, 28, 928200}
	nodeC   = hardware{112, 8, 7800000}
)

type resourceGroup struct {
	name                 string
	node                 hardware
	totalNodes, jobNodes int
}

var resourceGroups = []resourceGroup{
	{"a-batch", nodeA, 1020, 128},
	{"a-batch-low", nodeA, 1020, 128},
	{"a-inter", nodeA, 4, 1},
	{"b-batch", nodeB, 35, 4},
	{"b-batch-mig", nodeMIG, 2, 1},
	{"b-inter", nodeB, 1, 1},
	{"b-inter-mig", nodeMIG, 2, 1},
	{"c-batch", nodeC, 2, 1},
	{"c-inter", nodeC, 2, 1},
}

var projectGroup = regexp.MustCompile(`^a-pj\d{8}$`)

func findGroup(name string) (resourceGroup, bool) {
	for _, group := range resourceGroups {
		if group.name == name {
			return group, true
		}
	}
	return resourceGroup{name, nodeA, 128, 128}, projectGroup.MatchString(name)
}

// longestElapse is the limit in seconds, which falls as a job takes more nodes.
func longestElapse(nodes int) int {
	for _, tier := range []struct{ nodes, hours int }{{64, 6}, {32, 12}, {16, 24}, {4, 48}, {2, 96}} {
		if nodes >= tier.nodes {
			return tier.hours * 3600
		}
	}
	return 168 * 3600
}

var elapseForms = []*regexp.Regexp{
	regexp.MustCompile(`^(?:(?:(\d{1,9}):)?(\d{1,9}):)?(\d{1,10})$`),
	regexp.MustCompile(`^(?:(\d{1,9})h)?(?:(\d{1,9})m)?(?:(\d{1,10})s)?$`),
}

func parseElapse(text string) (seconds int, ok bool) {
	if text == "unlimited" {
		return math.MaxInt32, true
	}
	for _, form := range elapseForms {
		if parts := form.FindStringSubmatch(text); parts != nil && text != "" {
			for _, part := range parts[1:] {
				number, _ := strconv.Atoi(part) // an absent part counts as 0
				seconds = seconds*60 + number
			}
			return seconds, true
		}
	}
	return 0, false
}

func checkRange(key string, value, most int) error {
	if value < 1 {
		return refuse("PJM 0054 pjsub %s=%d is less than the lower limit (1).", key, value)
	}
	if value > most {
		return refuse("PJM 0057 pjsub %s=%d is greater than the upper limit (%d).", key, value, most)
	}
	return nil
}

// chooseGroup applies the rules of Genkai's pjsub wrapper, then PJM's own on groups.
func chooseGroup(resources map[string]string) (resourceGroup, error) {
	name, unit := resources["rscgrp"], cmp.Or(resources["rscunit"], resourceUnit)
	group, exists := findGroup(name)
	switch {
	case name == "":
		return group, refuse("GENKAI1003 pjsub rscgrp is not specified.")
	case resources["gpu"] != "" && resources["node"] != "":
		return group, refuse("GENKAI1006 pjsub node and gpu cannot be specified together.")
	case resources["gpu"] != "" && resources["exec-policy"] == "simplex":
		return group, refuse("GENKAI0029 pjsub gpu and exec-policy=simplex cannot be specified together.")
	case unit != resourceUnit:
		return group, refuse("PJM 0058 pjsub rscunit=%s does not exist.", unit)
	case !exists:
		return group, refuse("PJM 0058 pjsub rscgrp=%s does not exist.", name)
	case strings.Contains(name, "-inter"):
		return group, refuse("PJM 0070 pjsub No execute permission: pjsub batch.")
	}
	return group, nil
}

// allocate sets the task's group, size and time limit, or refuses them.
func (t *task) allocate(resources map[string]string) error {
	group, err := chooseGroup(resources)
	if err != nil {
		return err
	}
	t.group = group.name
	for _, size := range []struct {
		key   string
		count *int
		most  int
	}{{"node", &t.nodes, group.jobNodes}, {"gpu", &t.gpus, group.node.gpus}, {"vnode-core", &t.cores, group.node.cores}} {
		text, given := resources[size.key]
		if !given {
			continue
		}
		var ok bool
		if *size.count, ok = natural(text); !ok {
			return invalidArgument("-L", size.key+"="+text)
		}
		if err := checkRange(size.key, *size.count, size.most); err != nil {
			return err
		}
	}
	switch {
	case t.gpus > 0:
		t.cores = t.gpus * group.node.cores / group.node.gpus
	case t.nodes > 0 || t.cores == 0:
		t.nodes = max(t.nodes, 1)
		t.cores, t.gpus = t.nodes*group.node.cores, t.nodes*group.node.gpus
	}
	t.memoryMiB = group.node.memoryMiB * t.cores / group.node.cores

	t.elapseLimit = 3600
	if text, given := resources["elapse"]; given {
		var ok bool
		if t.elapseLimit, ok = parseElapse(text); !ok {
			return invalidArgument("-L", "elapse="+text)
		}
	}
	return checkRange("elapse", t.elapseLimit, longestElapse(t.nodes))
}
