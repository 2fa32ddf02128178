package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// natural parses a number written in digits alone.
func natural(text string) (int, bool) {
	number, err := strconv.ParseUint(text, 10, 31)
	return int(number), err == nil
}

// span is a range of numbers that includes both ends.
type span struct{ first, last int }

func (s span) holds(number int) bool { return s.first <= number && number <= s.last }

func parseSpan(text string) (span, bool) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstOK := natural(from)
	last, lastOK := natural(to)
	return span{first, last}, firstOK && lastOK && first <= last
}

// selector is one job id argument: 1, 1-9, 1_2, 1_2-9, 1[2] or 1[2-9].
type selector struct {
	text    string
	ids     span
	model   string // empty when whole jobs are named
	numbers span
}

var subJobID = regexp.MustCompile(`^(\d+)(?:_(.+)|\[(.+)\])$`)

func parseSelector(text string) (selector, bool) {
	parts := subJobID.FindStringSubmatch(text)
	if parts == nil {
		ids, ok := parseSpan(text)
		return selector{text: text, ids: ids}, ok
	}
	model := step
	if parts[3] != "" {
		model = bulk
	}
	ids, idOK := parseSpan(parts[1])
	numbers, ok := parseSpan(parts[2] + parts[3])
	return selector{text, ids, model, numbers}, idOK && ok
}

func (s selector) names(t *task) bool {
	return s.ids.holds(t.id) && (s.model == "" || s.model == t.model && s.numbers.holds(t.number))
}

// selection is all the id arguments of a command. An empty one names every job.
type selection []selector

func (ids selection) touches(id int) bool {
	return len(ids) == 0 || slices.ContainsFunc(ids, func(s selector) bool { return s.ids.holds(id) })
}

// pick returns the named tasks of j, and whether j is named as a whole.
func (ids selection) pick(j job) (tasks []*task, whole bool) {
	if len(ids) == 0 || slices.ContainsFunc(ids, func(s selector) bool { return s.model == "" && s.names(j[0]) }) {
		return j, true
	}
	if !ids.touches(j[0].id) {
		return nil, false
	}
	for _, t := range j {
		if slices.ContainsFunc(ids, func(s selector) bool { return s.names(t) }) {
			tasks = append(tasks, t)
		}
	}
	return tasks, false
}
