package main

import (
	"fmt"
	"strings"
)

const (
	unitNodes = 1064
	// nodeCountHeader follows the name of the first column.
	nodeCountHeader = "%-16s NODE\n                 TOTAL   FREE  ALLOC\n"
)

func pjshowrsc(c *call) error {
	var groups []resourceGroup
	for args := (arguments{rest: c.args}); args.more(); {
		option := args.next()
		names, named := args.optionalValue(isOperand)
		switch option {
		case "--ru", "--rscunit":
			if named && names != resourceUnit {
				return refuse("PRM 3207 pjshowrsc Specification of resource unit name is wrong: %s", names)
			}
		case "--rg", "--rscgrp":
			if !named {
				groups = resourceGroups
				continue
			}
			for name := range strings.SplitSeq(names, ",") {
				group, exists := findGroup(name)
				if !exists {
					return refuse("PRM 3229 pjshowrsc The specified resource group name is wrong: %s", name)
				}
				groups = append(groups, group)
			}
		default:
			return refuse("PRM 3204 pjshowrsc Invalid option: %s", option)
		}
	}
	busy := map[string]int{}
	err := c.store.withQueue(func(q *queue) error {
		for _, t := range q.inState(running) {
			busy[t.group] += max(t.nodes, 1)
			busy[resourceUnit] += max(t.nodes, 1)
		}
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(c.out, "[ CLST: genkai ]")
	if groups == nil {
		groups = []resourceGroup{{name: resourceUnit, totalNodes: unitNodes}}
		fmt.Fprintf(c.out, nodeCountHeader, "RSCUNIT")
	} else {
		fmt.Fprintf(c.out, "[ RSCUNIT: %s ]\n"+nodeCountHeader, resourceUnit, "RSCGRP")
	}
	for _, group := range groups {
		allocated := min(busy[group.name], group.totalNodes)
		fmt.Fprintf(c.out, "%-15s %6d %6d %6d\n", group.name, group.totalNodes, group.totalNodes-allocated, allocated)
	}
	return nil
}
