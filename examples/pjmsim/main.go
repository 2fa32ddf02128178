// Command pjmsim simulates Fujitsu's PJM batch scheduler as Genkai runs it. Called as pjsub,
// pjstat, pjdel, pjwait or pjshowrsc, it acts as that command; under its own name it installs
// and steers a simulated site.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// call is one invocation of a PJM command.
type call struct {
	store    store
	settings settings
	args     []string
	out      *bufio.Writer
}

type command struct {
	run func(*call) error
	// daemonAbsent is the command's message when it cannot reach the scheduler.
	daemonAbsent string
}

var commands = map[string]command{
	"pjsub":     {pjsub, "PJM 0090 pjsub PJM daemon is not present."},
	"pjdel":     {pjdel, "PJM 0190 pjdel PJM daemon is not present."},
	"pjstat":    {pjstat, "PJM 0290 pjstat PJM daemon is not present."},
	"pjwait":    {pjwait, "PJM 0690 pjwait PJM daemon is not present."},
	"pjshowrsc": {pjshowrsc, "PRM 3218 pjshowrsc Job resource management function is not starting: 1"},
}

// refusal is an error in PJM's own words, as opposed to a fault of the simulator.
type refusal string

func (r refusal) Error() string { return "[ERR.] " + string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

func main() {
	name, args := filepath.Base(os.Args[0]), os.Args[1:]
	if _, known := commands[name]; !known && len(args) > 0 {
		name, args = args[0], args[1:]
	}
	var err error
	if _, known := commands[name]; known {
		err = runCommand(name, args)
	} else {
		err = administer(name, args)
	}
	if err != nil {
		if !errors.As(err, new(refusal)) {
			fmt.Fprint(os.Stderr, "pjmsim: ")
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runCommand logs the call, applies the faults that all commands share, and runs it.
func runCommand(name string, args []string) error {
	s, err := locateStore()
	if err != nil {
		return err
	}
	line := strings.ReplaceAll(name+" "+strings.Join(args, " "), "\n", `\n`)
	if err := s.appendTo(callsFile, []byte(line+"\n")); err != nil {
		return err
	}
	c := &call{store: s, args: args, out: bufio.NewWriterSize(os.Stdout, 64<<10)}
	defer c.out.Flush()
	if c.settings, err = s.settings(); err != nil {
		return err
	}
	time.Sleep(c.settings.Delay)
	if rand.Float64() < c.settings.Flaky {
		return refusal(commands[name].daemonAbsent)
	}
	return commands[name].run(c)
}

// locateStore finds the state beside the name the program was called by. Links are not
// resolved: many sites may share one binary.
func locateStore() (store, error) {
	if dir := os.Getenv("PJMSIM_DIR"); dir != "" {
		return openStore(dir)
	}
	path, err := exec.LookPath(os.Args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return store{}, fmt.Errorf("cannot tell where the state is; set PJMSIM_DIR: %w", err)
	}
	return openStore(filepath.Join(filepath.Dir(path), stateFolder))
}

// arguments is a command line being consumed from the left.
type arguments struct {
	rest []string
	// attached is the value of the last --option=value, until value takes it.
	attached *string
}

func (a *arguments) more() bool { return len(a.rest) > 0 }

func (a *arguments) next() string {
	word := a.rest[0]
	a.rest, a.attached = a.rest[1:], nil
	if option, value, found := strings.Cut(word, "="); found && strings.HasPrefix(word, "--") {
		a.attached = &value
		return option
	}
	return word
}

// value takes the argument of the option that next returned.
func (a *arguments) value() (string, bool) {
	if a.attached != nil {
		return *a.attached, true
	}
	if !a.more() {
		return "", false
	}
	word := a.rest[0]
	a.rest = a.rest[1:]
	return word, true
}

// optionalValue takes the next word only if wanted accepts it.
func (a *arguments) optionalValue(wanted func(string) bool) (string, bool) {
	if a.attached == nil && (!a.more() || !wanted(a.rest[0])) {
		return "", false
	}
	return a.value()
}

func isOperand(word string) bool { return !strings.HasPrefix(word, "-") }
