package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

func pjwait(c *call) error {
	var ids selection
	blocking, quiet := true, false
	for args := (arguments{rest: c.args}); args.more(); {
		switch option := args.next(); {
		case option == "-z":
			quiet = true
		case option == "-w":
			if mode, _ := args.value(); mode != "waitnone" {
				return refuse("PJM 0603 pjwait Unknown option argument: -w %s.", mode)
			}
			blocking = false
		case !isOperand(option):
			return refuse("PJM 0601 pjwait Unknown option or no option argument: %s.", option)
		default:
			id, valid := parseSelector(option)
			if !valid {
				return refuse("PJM 0611 pjwait Invalid jobid: %s.", option)
			}
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return refuse("PJM 0610 pjwait No jobid(s) specified.")
	}
	for ; ; time.Sleep(pollInterval) {
		var jobs []job
		err := c.store.withQueue(func(q *queue) (err error) {
			jobs, err = c.store.history(ids)
			jobs = append(jobs, q.sorted()...)
			return err
		})
		if err != nil {
			return err
		}
		slices.SortFunc(jobs, byID)
		if lines, pending := waitLines(jobs, ids); !pending || !blocking {
			for _, line := range lines {
				fmt.Fprint(c.out, when(!quiet, line+"\n"))
			}
			return nil
		}
	}
}

// waitLines gives "id, PJM code, exit code, signal" for each named job, and whether any is yet to end.
func waitLines(jobs []job, ids selection) (lines []string, pending bool) {
	marks := map[string]string{queued: "X", running: "X", stuck: "E"}
	for _, j := range jobs {
		tasks, whole := ids.pick(j)
		if len(tasks) == 0 {
			continue
		}
		mark := marks[job(tasks).current().state]
		pending = pending || mark == "X"
		if whole && j[0].model != normal {
			lines = append(lines, fmt.Sprintf("%d %s - -", j[0].id, cmp.Or(mark, "-")))
			if j[0].model == bulk {
				continue
			}
		}
		for _, t := range tasks {
			if t.over() {
				lines = append(lines, fmt.Sprintf("%s %d %d %d", t.fullID(), t.code, max(t.exitCode, 0), t.signal))
			} else {
				lines = append(lines, t.fullID()+" "+marks[t.state]+" - -")
			}
		}
	}
	return lines, pending
}
