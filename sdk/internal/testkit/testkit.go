// Package testkit holds what the sdk's own tests share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Need skips the test if the program is missing, or fails it in CI.
func Need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("this test needs %s", program)
		}
		t.Skipf("this test needs %s", program)
	}
}

// Main is a TestMain that plays the role that the program is named after, if
// there is one; see As.
func Main(m *testing.M, roles map[string]func()) {
	if play := roles[filepath.Base(os.Args[0])]; play != nil {
		play()
		return
	}
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or each role takes a second to exit
	m.Run()
}

// As returns a path at which the test program plays a role.
func As(t *testing.T, role string) string {
	t.Helper()
	self, err := os.Executable()
	path := filepath.Join(t.TempDir(), role)
	if err == nil {
		err = os.Symlink(self, path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Running reports whether a process exists and is no zombie.
func Running(pid int) bool {
	if stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat"); err == nil {
		return !strings.Contains(string(stat), ") Z ")
	}
	return syscall.Kill(pid, 0) == nil
}

// Ends fails the test, and kills the process, unless it ends by itself.
func Ends(t *testing.T, pid int) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); Running(pid); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			t.Fatalf("process %d is still running", pid)
		}
	}
}

// Mentions fails the test unless err holds each text.
func Mentions(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got error %v, want one that mentions %q", err, text)
		}
	}
}
