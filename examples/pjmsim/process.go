package main

import (
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// launch is what pjsub saves, beside its copy of the script, for the job's start.
type launch struct {
	Interpreter, Environment []string
	Umask                    int
}

func (s store) spoolPath(t *task, suffix string) string {
	return s.path(spoolFolder, strconv.Itoa(t.id), t.submittedID()+suffix)
}

func (s store) spool(t *task, r *request) error {
	if err := os.MkdirAll(s.path(spoolFolder, strconv.Itoa(t.id)), 0o700); err != nil {
		return err
	}
	umask := syscall.Umask(0)
	syscall.Umask(umask)
	// Unlike JSON, gob keeps values that are not UTF-8.
	var saved strings.Builder
	return errors.Join(
		gob.NewEncoder(&saved).Encode(launch{r.interpreter(), r.submittedEnvironment(), umask}),
		os.WriteFile(s.spoolPath(t, ".launch"), []byte(saved.String()), 0o600),
		os.WriteFile(s.spoolPath(t, ".nodes"), []byte(strings.Repeat("127.0.0.1\n", max(t.nodes, 1))), 0o600),
		os.WriteFile(s.spoolPath(t, ".script"), r.script, 0o700))
}

// process is a running task's script, the leader of its own process group.
type process struct {
	id, number int
	cmd        *exec.Cmd
	deadline   time.Time
	warning    syscall.Signal // what the scheduler has sent, if anything
	killAt     time.Time
}

var errNoDirectory = errors.New("NO CURRENT DIR")

func (s store) start(t *task) (*process, error) {
	file, err := os.Open(s.spoolPath(t, ".launch"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var saved launch
	if err := gob.NewDecoder(file).Decode(&saved); err != nil {
		return nil, err
	}
	defer syscall.Umask(syscall.Umask(saved.Umask))

	cmd := exec.Command(saved.Interpreter[0], append(saved.Interpreter[1:], s.spoolPath(t, ".script"))...)
	cmd.Dir, cmd.Env = t.workdir, s.environment(t, saved.Environment, s.spoolPath(t, ".nodes"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := os.Stat(t.workdir); err != nil {
		return nil, errNoDirectory
	}
	// O_APPEND lets both streams share one file.
	const flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC | os.O_APPEND
	stdout, err := os.OpenFile(t.stdout, flags, 0o666)
	if err != nil {
		return nil, errNoDirectory
	}
	defer stdout.Close()
	stderr, err := os.OpenFile(t.stderr, flags, 0o666)
	if err != nil {
		return nil, errNoDirectory
	}
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	deadline := time.Now().Add(time.Duration(t.elapseLimit) * time.Second)
	return &process{id: t.id, number: t.number, cmd: cmd, deadline: deadline}, cmd.Start()
}

// signal reaches the whole group, which may be gone already.
func (p *process) signal(signal syscall.Signal) { _ = syscall.Kill(-p.cmd.Process.Pid, signal) }

// wait returns when the script has ended, and kills what it left behind.
func (p *process) wait() {
	_ = p.cmd.Wait() // the outcome is in ProcessState
	p.signal(syscall.SIGKILL)
}

// police enforces pjdel and the elapse limit: one warning signal, then SIGKILL after grace.
func (p *process) police(deleteAsked bool, grace time.Duration) {
	switch {
	case p.warning != 0:
		if time.Now().After(p.killAt) {
			p.signal(syscall.SIGKILL)
		}
		return
	case deleteAsked:
		p.warning = syscall.SIGTERM
	case time.Now().After(p.deadline):
		p.warning = syscall.SIGXCPU
	default:
		return
	}
	p.signal(p.warning)
	p.killAt = time.Now().Add(grace)
}

// report writes the outcome of the ended process into its task.
func (p *process) report(t *task) {
	state := p.cmd.ProcessState
	t.end(exited, 0)
	t.exitCode = state.ExitCode()
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		t.signal = int(status.Signal())
	}
	if p.warning == syscall.SIGXCPU {
		t.killed(exited, codeElapseLimit, p.warning, reasonElapseLimit)
	} else if p.warning != 0 {
		t.killed(cancelled, codeDeleted, p.warning, t.reason)
	}
	t.userMilli, t.systemMilli = int(state.UserTime().Milliseconds()), int(state.SystemTime().Milliseconds())
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		t.peakBytes = int(usage.Maxrss)
		if runtime.GOOS != "darwin" {
			t.peakBytes *= 1024
		}
	}
}
