package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const lastBulkNumber = 999999

// submission is what pjmsim jobs prints.
type submission struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Workdir string   `json:"workdir"`
	Script  string   `json:"script"`
	Args    []string `json:"args"`
}

// request is a submission that has been read but has no id yet.
type request struct {
	options
	scriptPath string // empty for standard input
	script     []byte
	template   task
	numbers    span
	chain      chainParameters
}

func pjsub(c *call) error {
	if c.settings.RefuseExitZero {
		fmt.Fprintln(os.Stderr, refuse("PJM 0007 pjsub Staging option error (3)"))
		return nil
	}
	r, err := readRequest(c.args)
	if err != nil {
		return err
	}
	var id string
	if r.step {
		err = c.store.withQueue(func(q *queue) (err error) {
			if err = r.joinChain(q); err == nil {
				id, err = r.enqueue(c)
			}
			return err
		})
	} else {
		err = c.store.locked(func() (err error) {
			id, err = r.enqueue(c)
			return err
		})
	}
	if err != nil {
		return err
	}
	time.Sleep(c.settings.SubmitDelay)
	if r.idOnly {
		fmt.Fprintln(c.out, id)
	} else if !r.quiet {
		fmt.Fprintf(c.out, "[INFO] PJM 0000 pjsub Job %s submitted.\n", id)
	}
	return nil
}

func readRequest(args []string) (*request, error) {
	commandLine := options{resources: map[string]string{}}
	if err := commandLine.parse(args); err != nil {
		return nil, err
	}
	workdir, err := syscall.Getwd()
	if err != nil {
		return nil, refuse("PJM 0026 pjsub Current working directory access failed.")
	}
	if strings.Contains(workdir, "\n") {
		return nil, refuse("PJM 0027 pjsub Current working directory path contains a newline character.")
	}
	r := &request{options: options{resources: map[string]string{}}}
	if err := r.readScript(commandLine.scripts); err != nil {
		return nil, err
	}
	if err := r.parseDirectives(string(r.script)); err != nil {
		return nil, err
	}
	// The command line is applied last, so that it wins key by key.
	if err := r.parse(args); err != nil {
		return nil, err
	}
	if r.statsPath != "" && !r.stats {
		return nil, refuse("PJM 0002 pjsub Invalid combination: --spath without -s or -S")
	}
	r.template = task{workdir: workdir, state: queued, exitCode: noExitCode}
	if err := r.readModel(); err != nil {
		return nil, err
	}
	r.template.name = cmp.Or(r.chain.name, r.name, filepath.Base(cmp.Or(r.scriptPath, "STDIN")))
	return r, r.template.allocate(r.resources)
}

func (r *request) readScript(paths []string) (err error) {
	switch {
	case len(paths) > 1:
		return refuse("PJM 0023 pjsub Multiple script files specified.")
	case len(paths) == 0:
		r.script, err = io.ReadAll(os.Stdin)
	case strings.Contains(paths[0], "\n"):
		return refuse("PJM 0009 pjsub Invalid argument: %s.", paths[0])
	default:
		r.scriptPath = paths[0]
		r.script, err = os.ReadFile(r.scriptPath)
	}
	if number := syscall.Errno(0); errors.As(err, &number) {
		return refuse("PJM 0020 pjsub File open failed: %s (%d).", r.scriptPath, int(number))
	}
	return err
}

func (r *request) readModel() (err error) {
	switch {
	case r.bulk && r.step:
		return refuse("PJM 0002 pjsub Invalid combination: --bulk and --step")
	case r.step:
		r.chain, err = parseChainParameters(strings.Join(r.parameters, ","))
		r.template.model, r.template.dependencies = step, strings.Join(r.chain.dependencies, " ")
	case r.bulk != (len(r.parameters) > 0):
		return refuse("PJM 0002 pjsub Invalid combination: --bulk and --sparam need each other")
	case r.bulk:
		text := r.parameters[len(r.parameters)-1]
		numbers, ok := parseSpan(text)
		if !ok || !strings.Contains(text, "-") || numbers.last > lastBulkNumber {
			return invalidArgument("--sparam", text)
		}
		r.template.model, r.numbers = bulk, numbers
	default:
		r.template.model = normal
	}
	return err
}

// enqueue records the request and returns the id to print. The caller holds the lock.
func (r *request) enqueue(c *call) (id string, err error) {
	if r.template.id == 0 {
		if r.template.id, err = c.store.takeIDs(1); err != nil {
			return "", err
		}
	}
	r.template.accepted = now()
	var tasks []*task
	for number := r.numbers.first; number <= r.numbers.last; number++ {
		tasks = append(tasks, r.task(number))
	}
	first := tasks[0]
	for _, path := range []string{first.stdout, first.stderr, first.stats} {
		if folder, err := os.Stat(filepath.Dir(path)); path != "" && (err != nil || !folder.IsDir()) {
			return "", refuse("GENKAI 0028 pjsub File creation failed: %s.", path)
		}
	}
	id = first.submittedID()
	record, err := json.Marshal(submission{id, first.name, first.workdir, r.scriptPath, c.args})
	if err != nil {
		return "", err
	}
	if err := c.store.spool(first, r); err != nil {
		return "", err
	}
	if err := c.store.appendTo(queueFile, encode(tasks)); err != nil {
		return "", err
	}
	if err := c.store.appendTo(submissionsFile, append(record, '\n')); err != nil {
		return "", err
	}
	return id, c.store.wakeRunner()
}

func (r *request) task(number int) *task {
	t := r.template
	t.number = number
	t.stdout = t.outputPath(r.stdout, ".out")
	t.stderr = t.stdout
	if !r.joinOutput {
		t.stderr = t.outputPath(r.stderr, ".err")
	}
	if r.stats {
		t.stats = t.outputPath(r.statsPath, ".stats")
	}
	return &t
}

// submittedID is the id under which the task was submitted: a bulk job's tasks share one.
func (t *task) submittedID() string {
	if t.model == step {
		return t.fullID()
	}
	return strconv.Itoa(t.id)
}

// outputPath expands the pattern of -o, -e or --spath, or names the default file.
func (t *task) outputPath(pattern, suffix string) string {
	path := t.name + "." + t.fullID() + suffix
	if pattern != "" {
		numbers := map[string]string{t.model: strconv.Itoa(t.number)}
		path = strings.NewReplacer("%j", strconv.Itoa(t.id), "%J", t.fullID(), "%n", t.name,
			"%b", numbers[bulk], "%s", numbers[step]).Replace(pattern)
	} else if '0' <= path[0] && path[0] <= '9' {
		path = "J" + path
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(t.workdir, path)
}
