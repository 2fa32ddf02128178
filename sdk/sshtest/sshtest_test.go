package sshtest_test

import (
	"os/exec"
	"testing"

	"github.com/tcs-mcp/tcs-mcp/sdk/sshtest"
)

func TestCommandsGetTheServersHomeAndBashrc(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{Bashrc: "echo from bashrc"})
	out, err := exec.Command("ssh", "-F", server.ConfigFile, sshtest.Alias, `echo "$HOME"`).Output()
	if want := "from bashrc\n" + server.Home + "\n"; err != nil || string(out) != want || server.Connections() != 1 {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
