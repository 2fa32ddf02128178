package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// deletion is pjdel's arguments.
type deletion struct {
	ids     selection
	reason  string
	noStats bool
}

func pjdel(c *call) error {
	d, err := parseDeletion(c.args)
	if err != nil {
		return err
	}
	return c.store.withQueue(func(q *queue) error {
		var changed []*task
		var failures []error
		jobs := q.sorted()
		for _, id := range d.ids {
			found := false
			for _, j := range jobs {
				tasks, _ := selection{id}.pick(j)
				tasks = slices.DeleteFunc(slices.Clone(tasks), (*task).over)
				if len(tasks) > 0 {
					found = true
					announceDeletion(c, id, tasks)
					changed = append(changed, d.apply(tasks)...)
				}
			}
			if !found && !strings.Contains(id.text, "-") {
				failures = append(failures, refuse("PJM 0112 pjdel Job %s does not exist.", id.text))
			}
		}
		if err := q.commit(changed); err != nil {
			return err
		}
		if len(q.jobs) > 0 {
			failures = append(failures, c.store.wakeRunner())
		}
		return errors.Join(failures...)
	})
}

func parseDeletion(words []string) (d deletion, err error) {
	for args := (arguments{rest: words}); args.more(); {
		option := args.next()
		known := true
		switch option {
		case "--enforce":
		case "--no-stats":
			d.noStats = true
		case "-R", "--reason":
			d.reason, known = args.value()
			if len(d.reason) > 63 || strings.Contains(d.reason, "\n") {
				return d, refuse("PJM 0104 pjdel Invalid option argument: %s %s.", option, d.reason)
			}
		default:
			id, valid := parseSelector(option)
			if known = isOperand(option); known && !valid {
				return d, refuse("PJM 0111 pjdel Invalid jobid: %s.", option)
			}
			d.ids = append(d.ids, id)
		}
		if !known {
			return d, refuse("PJM 0101 pjdel Unknown option or no option argument: %s.", option)
		}
	}
	if len(d.ids) == 0 {
		return d, refuse("PJM 0110 pjdel No jobid(s) specified.")
	}
	return d, nil
}

// announceDeletion prints one line for each step, but one for any number of bulk sub jobs.
func announceDeletion(c *call, id selector, tasks []*task) {
	announce := func(name string, covered ...*task) {
		if slices.ContainsFunc(covered, func(t *task) bool { return t.deleteAsked == 0 }) {
			fmt.Fprintf(c.out, "[INFO] PJM 0100 pjdel Accepted job %s.\n", name)
		} else {
			fmt.Fprintf(c.out, "[INFO] PJM 0119 pjdel Already accepted job %s.\n", name)
		}
	}
	switch {
	case tasks[0].model == step:
		for _, t := range tasks {
			announce(t.fullID(), t)
		}
	case id.model == bulk:
		announce(id.text, tasks...)
	default:
		announce(strconv.Itoa(tasks[0].id), tasks...)
	}
}

// apply ends waiting tasks at once, and marks running ones for the runner to signal.
func (d deletion) apply(tasks []*task) []*task {
	for _, t := range tasks {
		t.deleteAsked, t.reason = now(), d.reason
		if t.state != running {
			t.stats = when(!d.noStats, t.stats)
			t.end(cancelled, codeDeleted)
		}
	}
	return tasks
}
