// Package plugins supervises a profile's plugin processes: each starts on first
// need and again after a crash, and all stop with the server.
package plugins

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/tcs-mcp/tcs-mcp/core/internal/config"
	"github.com/tcs-mcp/tcs-mcp/sdk/host"
)

// answerTimeout bounds calls that need no host: Configure, and all of the rules'.
const answerTimeout = 10 * time.Second

// Set is the plugins of one profile.
type Set struct {
	transport *slot
	rules     []*slot
}

// New starts nothing yet.
func New(profile *config.Profile, logger hclog.Logger) *Set {
	dirs := searchDirs(profile)
	set := &Set{transport: &slot{plugin: profile.Transport, dirs: dirs, logger: logger}}
	for _, plugin := range profile.Rules {
		set.rules = append(set.rules, &slot{plugin: plugin, dirs: dirs, logger: logger})
	}
	return set
}

// searchDirs lists where plugins are looked for, in order.
func searchDirs(profile *config.Profile) []string {
	beside, _ := SelfDir()
	return slices.DeleteFunc([]string{profile.PluginDir, filepath.Join(config.Dir(), "plugins"), beside}, func(dir string) bool { return dir == "" })
}

// SelfDir returns the folder and the path of the real tcs-mcp, or "" if they cannot be found.
func SelfDir() (dir, self string) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", ""
	}
	return filepath.Dir(self), self
}

func (s *Set) slots() []*slot { return append([]*slot{s.transport}, s.rules...) }

func (s *Set) inParallel(do func(int, *slot)) {
	var all sync.WaitGroup
	for i, slot := range s.slots() {
		all.Go(func() { do(i, slot) })
	}
	all.Wait()
}

// Status describes one plugin.
type Status struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Path  string `json:"path,omitempty"`
	PID   int    `json:"pid,omitempty"`
	Error string `json:"error,omitempty"`
}

// Start starts every plugin that is not running, and reports on each. The
// transport comes first.
func (s *Set) Start(ctx context.Context) []Status {
	statuses := make([]Status, 1+len(s.rules))
	s.inParallel(func(i int, slot *slot) {
		status := Status{Kind: slot.plugin.Kind, Name: slot.plugin.Name}
		status.Path, _ = slot.find()
		if process, err := slot.get(ctx); err != nil {
			status.Error = err.Error()
		} else {
			status.PID = process.PID()
		}
		statuses[i] = status
	})
	return statuses
}

// Close stops all plugins for good, in under two seconds.
func (s *Set) Close() {
	s.inParallel(func(_ int, slot *slot) {
		slot.mu.Lock()
		slot.closed = true
		process := slot.process
		slot.mu.Unlock()
		if process != nil {
			process.Stop()
		}
	})
}

// slot is one plugin's place, whichever process fills it.
type slot struct {
	plugin config.Plugin
	dirs   []string
	logger hclog.Logger

	mu       sync.Mutex
	process  *host.Process
	starting *attempt
	closed   bool
}

// attempt is one start, shared by all the calls that wait for it.
type attempt struct {
	done    chan struct{}
	process *host.Process
	err     error
}

var errClosed = errors.New("the server is stopping")

func (s *slot) get(ctx context.Context) (*host.Process, error) {
	s.mu.Lock()
	process, closed := s.process, s.closed
	alive := process != nil && process.Alive()
	if !alive && !closed && s.starting == nil {
		s.starting = &attempt{done: make(chan struct{})}
		go s.replace(process, s.starting)
	}
	starting := s.starting
	s.mu.Unlock()
	switch {
	case closed:
		return nil, errClosed
	case alive:
		return process, nil
	}
	select {
	case <-starting.done:
		return starting.process, starting.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *slot) replace(dead *host.Process, a *attempt) {
	defer close(a.done)
	if dead != nil {
		s.logger.Warn("restarting a plugin that stopped", "plugin", s.plugin.Program())
		dead.Stop()
	}
	a.process, a.err = s.start()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.process, s.starting = a.process, nil
	if s.closed && a.err == nil {
		a.process.Stop()
		a.process, a.err = nil, errClosed
	}
}

func (s *slot) start() (*host.Process, error) {
	path, err := s.find()
	if err != nil {
		return nil, err
	}
	process, err := host.Start(path, s.logger)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	if s.plugin.Kind == "transport" {
		err = process.Transport().Configure(ctx, s.plugin.Config)
	} else {
		err = process.Rules().Configure(ctx, s.plugin.Config)
	}
	switch {
	case err == nil:
		return process, nil
	case errors.Is(err, host.ErrWrongKind):
		err = fmt.Errorf("%s is not a %s plugin; rename it or correct the profile", path, s.plugin.Kind)
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("plugin %s hung while reading its settings; test it with `tcs-mcp plugin test %[1]s`", path)
	default:
		err = fmt.Errorf("%s (from plugin %s; correct the profile and restart the server)", err.Error(), s.plugin.Program())
	}
	process.Stop()
	return nil, err
}

func (s *slot) find() (string, error) {
	for _, dir := range s.dirs {
		path := filepath.Join(dir, s.plugin.Program())
		if _, err := os.Lstat(path); err == nil {
			return path, nil
		}
	}
	problem := fmt.Sprintf("plugin %s is not in %s; install it in one of them, or correct the %s block's name",
		s.plugin.Program(), strings.Join(s.dirs, ", "), s.plugin.Kind)
	if c := s.plugin.Config; c.Filename != "" {
		problem = fmt.Sprintf("%s:%d: %s", c.Filename, c.Line, problem)
	}
	return "", errors.New(problem)
}

// stopIfFrozen makes sure that a plugin which hangs costs one call, not all later ones.
func stopIfFrozen(process *host.Process) {
	if process.Ping(answerTimeout) != nil {
		process.Stop()
	}
}
