package main

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	runnerCommand = "run-queue"
	runnerLockFD  = 3
	pollInterval  = 15 * time.Millisecond
)

func (s store) stopping() bool {
	_, err := os.Stat(s.path(stopFile))
	return err == nil
}

// wakeRunner starts the site's one runner unless it is alive or could start nothing.
// The caller holds the store's lock, under which a runner also decides to leave.
func (s store) wakeRunner() error {
	if current, err := s.settings(); err != nil || current.Slots == 0 || s.stopping() {
		return err
	}
	lock, err := s.flock(runnerLockFile, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(s.path(runnerLogFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := &exec.Cmd{Path: self, Args: []string{"pjmsim", runnerCommand, s.dir}, Dir: "/", Stderr: log,
		ExtraFiles: []*os.File{lock}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	return cmd.Start()
}

// runner starts queued tasks and watches them, for as long as there are any.
type runner struct {
	queue     *queue
	processes map[*process]bool
	ended     chan *process
}

func runQueue(s store) error {
	syscall.CloseOnExec(runnerLockFD)
	// SIGXCPU would otherwise leave core files in the jobs' folders.
	if err := errors.Join(syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}), s.installModuleProgram()); err != nil {
		return err
	}
	r := &runner{queue: &queue{store: s}, processes: map[*process]bool{}, ended: make(chan *process)}
	// An error, such as the site's folder being removed, must not leave jobs running.
	defer func() {
		for p := range r.processes {
			p.signal(syscall.SIGKILL)
		}
	}()
	for {
		var ended *process
		if len(r.processes) > 0 {
			select {
			case ended = <-r.ended:
			case <-time.After(pollInterval):
			}
		}
		if err := s.locked(func() error { return r.turn(ended) }); err != nil {
			return err
		}
	}
}

// turn is one round of scheduling, under the lock. It exits when nothing is left running.
func (r *runner) turn(ended *process) error {
	q := r.queue
	current, err := q.store.settings()
	if err := errors.Join(err, q.refresh()); err != nil {
		return err
	}
	var changed []*task
	if len(r.processes) == 0 {
		// Only a runner that was killed leaves tasks running.
		changed = q.inState(running)
		for _, t := range changed {
			t.end(exited, codeNodeDown)
		}
	}
	stopping := q.store.stopping()
	for p := range r.processes {
		at, found := q.jobs[p.id].find(p.number)
		if !found {
			return errors.New("a running job has left the queue")
		}
		switch t := q.jobs[p.id][at]; {
		case p == ended:
			p.report(t)
			changed = append(changed, t)
			delete(r.processes, p)
		case stopping:
			p.warning = syscall.SIGKILL
			p.signal(p.warning)
		default:
			p.police(t.deleteAsked > 0, current.KillGrace)
		}
	}
	if !stopping {
		changed = append(changed, r.fillSlots(int(current.Slots))...)
	}
	if err := q.commit(changed); err != nil {
		return err
	}
	// A task that failed to start may have unblocked another, so leave only after a quiet turn.
	if len(r.processes) == 0 && len(changed) == 0 {
		// Freed while the store is still locked, so that the next pjsub starts a new runner.
		_ = syscall.Close(runnerLockFD)
		os.Exit(0)
	}
	return nil
}

// fillSlots starts tasks in order of submission, and returns every task it changed.
func (r *runner) fillSlots(slots int) (changed []*task) {
	for _, j := range r.queue.sorted() {
		candidates := []*task(j)
		if j[0].model == step {
			var deleted []*task
			deleted, candidates = advanceChain(j)
			changed = append(changed, deleted...)
		}
		for _, t := range candidates {
			if len(r.processes) >= slots {
				break
			}
			if t.state == queued {
				r.start(t)
				changed = append(changed, t)
			}
		}
	}
	return changed
}

func (r *runner) start(t *task) {
	p, err := r.queue.store.start(t)
	switch {
	case errors.Is(err, errNoDirectory):
		t.state, t.code, t.reason = stuck, codeNoDirectory, err.Error()
	case err != nil:
		t.started = now()
		t.end(exited, codeShellFailed)
	default:
		t.state, t.started = running, now()
		r.processes[p] = true
		go func() {
			p.wait()
			r.ended <- p
		}()
	}
}
