package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const lastStepNumber = 65535

// chainParameters are the --sparam terms of a step job.
type chainParameters struct {
	id, name, number string
	dependencies     []string
}

// dependencyForm captures the code tested, the operator, its values, the scope and the steps.
var dependencyForm = regexp.MustCompile(`^(ec|pc)(==|!=|<=|>=|<|>)(-?\d+(?:,-?\d+)*)(?::(one|after|all)?((?::\d+)*))?$`)

func parseChainParameters(list string) (chain chainParameters, err error) {
	var terms []string
	for term := range strings.SplitSeq(list, ",") {
		// A comma also separates the values of one condition, as in sd=ec==1,2.
		if len(terms) > 0 && !strings.Contains(term, "=") {
			terms[len(terms)-1] += "," + term
		} else if term != "" {
			terms = append(terms, term)
		}
	}
	for _, term := range terms {
		key, value, _ := strings.Cut(term, "=")
		_, valid := natural(value)
		switch key {
		case "jid":
			chain.id = value
		case "sn":
			chain.number = value
		case "jnam":
			chain.name, valid = value, validName(value)
		case "sd":
			form, _, _ := strings.Cut(value, ":")
			if valid = slices.Contains([]string{"NONE", "None", "none"}, form); !valid {
				chain.dependencies, valid = append(chain.dependencies, value), dependencyForm.MatchString(value)
			}
		default:
			return chain, refuse("PJM 0003 pjsub Unknown option argument: --sparam %s.", term)
		}
		if !valid {
			return chain, invalidArgument("--sparam", term)
		}
	}
	if chain.id != "" && chain.name != "" {
		return chain, refuse("PJM 0002 pjsub Invalid combination: jid and jnam")
	}
	return chain, nil
}

// joinChain gives the request its step number, and the id of the live step job it continues.
func (r *request) joinChain(q *queue) error {
	id, _ := natural(r.chain.id)
	next := 0
	for _, j := range q.sorted() {
		if j[0].model == step && (j[0].id == id || j[0].name == r.chain.name) {
			r.template.id, next = j[0].id, j[len(j)-1].number+1
		}
	}
	if r.chain.id != "" && r.template.id == 0 {
		return refuse("PJM 0012 pjsub Job %s does not exist.", r.chain.id)
	}
	if asked, given := natural(r.chain.number); given {
		if asked < next {
			return invalidArgument("--sparam", "sn="+r.chain.number)
		}
		next = asked
	}
	if next > lastStepNumber {
		return refuse("PJM 0060 pjsub Step number overflowed.")
	}
	r.numbers = span{next, next}
	return nil
}

// dependency is one sd= term: when it holds for one of the steps, the task is deleted.
type dependency struct {
	code, operator, scope string
	values, steps         []int
}

func (t *task) parsedDependencies() (all []dependency) {
	for term := range strings.FieldsSeq(t.dependencies) {
		parts := dependencyForm.FindStringSubmatch(term)
		all = append(all, dependency{parts[1], parts[2], parts[4], integers(parts[3], ","), integers(parts[5], ":")})
	}
	return all
}

func integers(list, separator string) (numbers []int) {
	for text := range strings.SplitSeq(list, separator) {
		if number, err := strconv.Atoi(text); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// holds tests the steps the term names, or else the last one that ran.
func (d dependency) holds(earlier job) bool {
	for _, t := range slices.Backward(earlier) {
		if len(d.steps) == 0 && t.started > 0 {
			return d.holdsFor(t)
		}
		if slices.Contains(d.steps, t.number) && d.holdsFor(t) {
			return true
		}
	}
	return false
}

func (d dependency) holdsFor(t *task) bool {
	value := t.code
	if d.code == "ec" {
		value = max(t.exitCode, 0) // a killed script counts as 0, as under pjstat -v
	}
	listed, bound := slices.Contains(d.values, value), d.values[0]
	return map[string]bool{"==": listed, "!=": !listed,
		"<": value < bound, "<=": value <= bound, ">": value > bound, ">=": value >= bound}[d.operator]
}

// advanceChain deletes the steps whose turn has come and whose conditions hold. It returns
// them, and the step that may start now, if there is one.
func advanceChain(j job) (deleted, ready []*task) {
	for at, t := range j {
		if t.over() {
			continue
		}
		if t.state != queued {
			break
		}
		for _, d := range t.parsedDependencies() {
			if d.holds(j[:at]) {
				deleted = append(deleted, deleteSteps(j[at:], d.scope)...)
			}
		}
		if t.state == queued {
			return deleted, []*task{t}
		}
	}
	return deleted, nil
}

// deleteSteps deletes the first of steps, and those after it that scope reaches.
func deleteSteps(steps job, scope string) (deleted []*task) {
	doomed := map[int]bool{steps[0].number: true}
	for at, t := range steps {
		if at > 0 && scope == "after" {
			doomed[t.number] = slices.ContainsFunc(t.parsedDependencies(), func(d dependency) bool {
				return len(d.steps) == 0 && doomed[steps[at-1].number] ||
					slices.ContainsFunc(d.steps, func(number int) bool { return doomed[number] })
			})
		}
		if (scope == "all" || doomed[t.number]) && !t.over() {
			t.end(cancelled, codeDependency)
			deleted = append(deleted, t)
		}
	}
	return deleted
}
