package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Job models.
const (
	normal = "NM"
	bulk   = "BU"
	step   = "ST"
)

// States.
const (
	queued    = "QUE"
	running   = "RUN"
	stuck     = "ERR"
	exited    = "EXT"
	cancelled = "CCL"
)

// PJM codes.
const (
	codeDeleted     = 1
	codeDependency  = 6
	codeElapseLimit = 11
	codeMemoryLimit = 12
	codeNoDirectory = 16
	codeNodeDown    = 20
	codeShellFailed = 21
)

const (
	noExitCode        = -1
	reasonElapseLimit = "ELAPSE LIMIT EXCEEDED"
)

// task is what runs once: a normal job, or one sub job of a bulk or step job.
// Times are Unix seconds, and 0 until they happen.
type task struct {
	id, number                        int
	model, name, group                string
	workdir, stdout, stderr, stats    string
	dependencies                      string // the sd= terms, separated by blanks
	nodes, cores, gpus, memoryMiB     int    // nodes is 0 on a shared node
	elapseLimit                       int
	state, reason                     string
	accepted, started, ended          int
	deleteAsked                       int
	code, exitCode, signal            int
	peakBytes, userMilli, systemMilli int
}

func now() int { return int(time.Now().Unix()) }

func (t *task) fullID() string {
	id := strconv.Itoa(t.id)
	switch t.model {
	case bulk:
		return id + "[" + strconv.Itoa(t.number) + "]"
	case step:
		return id + "_" + strconv.Itoa(t.number)
	}
	return id
}

func (t *task) over() bool { return t.state == exited || t.state == cancelled }

func (t *task) end(state string, code int) { t.state, t.code, t.ended = state, code, now() }

// killed records that the scheduler ended the script, which then has no exit code.
func (t *task) killed(state string, code int, signal syscall.Signal, reason string) {
	t.state, t.code, t.signal, t.reason, t.exitCode = state, code, int(signal), reason, noExitCode
}

// A record is one line of NUL-separated fields, the id first. JSON would be several times
// slower on a long history. pjsub keeps newlines out of the texts.
func (t *task) fields() ([17]*int, [10]*string) {
	return [...]*int{&t.id, &t.number, &t.nodes, &t.cores, &t.gpus, &t.memoryMiB, &t.elapseLimit,
			&t.accepted, &t.started, &t.ended, &t.deleteAsked, &t.code, &t.exitCode, &t.signal,
			&t.peakBytes, &t.userMilli, &t.systemMilli},
		[...]*string{&t.model, &t.name, &t.group, &t.workdir, &t.stdout, &t.stderr, &t.stats,
			&t.dependencies, &t.state, &t.reason}
}

func encode(tasks []*task) []byte {
	var records []byte
	for _, t := range tasks {
		numbers, texts := t.fields()
		for _, number := range numbers {
			records = append(strconv.AppendInt(records, int64(*number), 10), 0)
		}
		for _, text := range texts {
			records = append(append(records, *text...), 0)
		}
		records = append(records, '\n')
	}
	return records
}

func decode(record string) (*task, error) {
	t := new(task)
	numbers, texts := t.fields()
	rest := record
	for _, number := range numbers {
		var field string
		var err error
		field, rest, _ = strings.Cut(rest, "\x00")
		if *number, err = strconv.Atoi(field); err != nil {
			return nil, fmt.Errorf("damaged record %q", record)
		}
	}
	for _, text := range texts {
		*text, rest, _ = strings.Cut(rest, "\x00")
	}
	return t, nil
}

// job is the tasks that share an id, by rising number. It is never empty.
type job []*task

func (j job) over() bool {
	return !slices.ContainsFunc(j, func(t *task) bool { return !t.over() })
}

func (j job) find(number int) (int, bool) {
	return slices.BinarySearchFunc(j, number, func(t *task, n int) int { return t.number - n })
}

func (j job) lastEnd() (latest int) {
	for _, t := range j {
		latest = max(latest, t.ended)
	}
	return latest
}

func byID(a, b job) int { return a[0].id - b[0].id }
