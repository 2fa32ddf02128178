package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

var errUsage = errors.New(`usage:
  pjmsim install DIR            put the PJM commands in DIR/bin
  pjmsim set DIR key=value...   change the site's behaviour
  pjmsim fill DIR N             add N ended jobs to the history
  pjmsim forget DIR             drop the history
  pjmsim jobs DIR               print every accepted submission as JSON
  pjmsim calls DIR              print every PJM command called so far
  pjmsim stop DIR               kill the running jobs and their runner
  pjmsim pjsub|pjstat|pjdel|pjwait|pjshowrsc ARG...`)

// administer runs one of pjmsim's own subcommands.
func administer(name string, args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	dir, args := args[0], args[1:]
	var action func(store) error
	switch {
	case name == runnerCommand:
		return runQueue(store{dir})
	case name == "set" && len(args) > 0:
		action = func(s store) error { return set(s, args) }
	case name == "fill" && len(args) == 1:
		action = func(s store) error { return fill(s, args[0]) }
	case len(args) > 0:
		return errUsage
	case name == "install":
		return install(filepath.Join(dir, "bin"))
	case name == "forget":
		action = func(s store) error { return s.locked(func() error { return s.replace(historyFile, nil) }) }
	case name == "jobs":
		action = func(s store) error { return printFile(s, submissionsFile) }
	case name == "calls":
		action = func(s store) error { return printFile(s, callsFile) }
	case name == "stop":
		action = stop
	default:
		return errUsage
	}
	state := os.Getenv("PJMSIM_DIR")
	if state == "" {
		if _, err := os.Lstat(filepath.Join(dir, "bin", "pjsub")); err != nil {
			return fmt.Errorf("no site in %s: run pjmsim install first", dir)
		}
		state = filepath.Join(dir, "bin", stateFolder)
	}
	s, err := openStore(state)
	if err != nil {
		return err
	}
	return action(s)
}

// install replaces links left by an earlier install, but never a real program.
func install(bin string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	for name := range commands {
		link := filepath.Join(bin, name)
		if target, err := os.Readlink(link); err == nil {
			if target == self {
				continue
			}
			if err := os.Remove(link); err != nil {
				return err
			}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s exists and is not a link", link)
		}
		if err := os.Symlink(self, link); err != nil {
			return err
		}
	}
	return nil
}

func set(s store, pairs []string) error {
	return s.withQueue(func(q *queue) error {
		err := s.changeSettings(func(current *settings) error { return current.assign(pairs) })
		if err != nil || len(q.jobs) == 0 {
			return err
		}
		return s.wakeRunner()
	})
}

func printFile(s store, name string) error {
	data, err := s.read(name)
	if err == nil {
		_, err = os.Stdout.Write(data)
	}
	return err
}

// fill adds jobs that ended within the last day, six in ten of them successfully.
func fill(s store, countText string) error {
	count, ok := natural(countText)
	if !ok {
		return fmt.Errorf("%q is not a number of jobs", countText)
	}
	return s.locked(func() error {
		first, err := s.takeIDs(count)
		if err != nil {
			return err
		}
		home, present := os.Getenv("HOME"), now()
		tasks := make([]*task, count)
		for i := range tasks {
			t := &task{id: first + i, model: normal, name: "filled_" + strconv.Itoa(i), group: "a-batch",
				workdir: home, nodes: 1, cores: 120, memoryMiB: 463872, elapseLimit: 600, state: exited,
				ended: present - (count-i)*80000/count, peakBytes: 1 << 30, userMilli: 90000, systemMilli: 1500}
			t.started = t.ended - 120
			switch i % 10 {
			case 2:
				t.exitCode = 1
			case 4:
				t.started = t.ended - t.elapseLimit
				t.killed(exited, codeElapseLimit, syscall.SIGXCPU, reasonElapseLimit)
			case 6:
				t.killed(cancelled, codeDeleted, syscall.SIGTERM, "")
			case 8:
				t.killed(exited, codeMemoryLimit, syscall.SIGKILL, "LIMIT OVER MEMORY")
			}
			t.accepted = t.started - 30
			t.stdout, t.stderr = t.outputPath("", ".out"), t.outputPath("", ".err")
			tasks[i] = t
		}
		return s.appendTo(historyFile, encode(tasks))
	})
}

// stop leaves queued jobs queued; the next pjsub, pjdel or set starts them.
func stop(s store) error {
	if err := s.locked(func() error { return s.appendTo(stopFile, nil) }); err != nil {
		return err
	}
	defer os.Remove(s.path(stopFile))
	lock, err := s.flock(runnerLockFile, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	lock.Close()
	// The runner keeps the store's lock until its process is gone.
	return s.locked(func() error { return nil })
}
