package main

import (
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// queue is the live jobs. On disk it is a journal in which the last record of a task wins,
// so that a change is one append. Its methods need the store's lock.
type queue struct {
	store   store
	journal *os.File // positioned after the last record applied
	records int
	jobs    map[int]job
}

// withQueue runs action on the live jobs, under the lock.
func (s store) withQueue(action func(*queue) error) error {
	return s.locked(func() error {
		q := &queue{store: s}
		defer func() { q.journal.Close() }()
		if err := q.refresh(); err != nil {
			return err
		}
		return action(q)
	})
}

// refresh applies the records written since the last call.
func (q *queue) refresh() error {
	if q.journalReplaced() {
		journal, err := os.OpenFile(q.store.path(queueFile), os.O_RDONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		q.journal.Close()
		q.journal, q.records, q.jobs = journal, 0, map[int]job{}
	}
	data, err := io.ReadAll(q.journal)
	if err != nil || len(data) == 0 {
		return err
	}
	for record := range strings.Lines(string(data)) {
		t, err := decode(record)
		if err != nil {
			return err
		}
		q.records++
		if at, known := q.jobs[t.id].find(t.number); known {
			q.jobs[t.id][at] = t
		} else {
			q.jobs[t.id] = slices.Insert(q.jobs[t.id], at, t)
		}
	}
	maps.DeleteFunc(q.jobs, func(_ int, j job) bool { return j.over() })
	return nil
}

func (q *queue) journalReplaced() bool {
	held, heldErr := q.journal.Stat()
	current, err := os.Stat(q.store.path(queueFile))
	return heldErr != nil || err != nil || !os.SameFile(held, current)
}

func (q *queue) sorted() []job { return slices.SortedFunc(maps.Values(q.jobs), byID) }

func (q *queue) inState(state string) (tasks []*task) {
	for _, j := range q.jobs {
		for _, t := range j {
			if t.state == state {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks
}

// commit records tasks of the queue that were changed in place, and moves each job that has
// wholly ended to the history. Pointers to tasks are stale afterwards.
func (q *queue) commit(changed []*task) error {
	if len(changed) == 0 {
		return nil
	}
	var retired []*task
	seen := map[int]bool{}
	for _, t := range changed {
		if t.over() {
			writeStats(t)
		}
		if !seen[t.id] && q.jobs[t.id].over() {
			retired = append(retired, q.jobs[t.id]...)
			_ = os.RemoveAll(q.store.path(spoolFolder, strconv.Itoa(t.id))) // a leftover only takes space
		}
		seen[t.id] = true
	}
	err := errors.Join(
		q.store.appendTo(historyFile, encode(retired)),
		q.store.appendTo(queueFile, encode(changed)),
		q.refresh())
	if err != nil {
		return err
	}
	return q.compact()
}

// compact rewrites the journal once most of it is out of date.
func (q *queue) compact() error {
	const tolerated = 256
	live := 0
	for _, j := range q.jobs {
		live += len(j)
	}
	if q.records <= 2*live+tolerated {
		return nil
	}
	if err := q.store.replace(queueFile, encode(slices.Concat(q.sorted()...))); err != nil {
		return err
	}
	return q.refresh()
}
