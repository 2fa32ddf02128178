// Package child starts processes that cannot outlive their parent, even if it
// is killed with SIGKILL.
package child

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// Group is a started process and all its descendants that stay in its group.
type Group struct {
	pid     int
	release sync.Once
}

// Start starts cmd in a session of its own, away from any terminal. The caller
// waits for cmd, and then calls Kill or Release.
func Start(cmd *exec.Cmd) (*Group, error) {
	pipe, err := guard()
	if err != nil {
		return nil, fmt.Errorf("starting the process guard: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintln(pipe, "add", cmd.Process.Pid)
	return &Group{pid: cmd.Process.Pid}, nil
}

// Terminate sends the group SIGTERM, and SIGKILL if it is still there after grace.
// Someone else must be waiting for the process meanwhile.
func (g *Group) Terminate(grace time.Duration) {
	err := syscall.Kill(-g.pid, syscall.SIGTERM)
	for end := time.Now().Add(grace); err == nil && time.Now().Before(end); {
		time.Sleep(5 * time.Millisecond)
		err = syscall.Kill(-g.pid, 0)
	}
	g.Kill()
}

// Kill ends what is left of the group at once.
func (g *Group) Kill() {
	g.release.Do(func() {
		_ = syscall.Kill(-g.pid, syscall.SIGKILL)
		g.forget()
	})
}

// Release lets what is left of the group live on.
func (g *Group) Release() { g.release.Do(g.forget) }

func (g *Group) forget() {
	if pipe, err := guard(); err == nil {
		_, _ = fmt.Fprintln(pipe, "drop", g.pid)
	}
}

// guardScript keeps a list of groups and kills them when its input ends, which
// the kernel sees to however this process dies.
const guardScript = `groups=
while read -r verb id; do
  if [ "$verb" = add ]; then groups="$groups $id"; continue; fi
  rest=; for g in $groups; do [ "$g" = "$id" ] || rest="$rest $g"; done; groups=$rest
done
for g in $groups; do kill -s KILL -- "-$g"; done`

var guard = sync.OnceValues(func() (io.Writer, error) {
	cmd := exec.Command("/bin/sh", "-c", guardScript, "tcs-mcp-guard")
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return pipe, cmd.Start()
})
