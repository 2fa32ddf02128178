package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk"
	"github.com/tcs-mcp/tcs-mcp/sdk/sshtest"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func identity(file string) string { return `IdentityFile "` + file + `"` + "\nIdentityAgent none" }

func TestConnectsOnceAndOnFirstNeed(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	r := open(t, server.PluginConfig())
	if server.Connections() != 0 {
		t.Fatal("Configure connected")
	}
	var calls sync.WaitGroup
	for i := range 100 {
		calls.Go(func() {
			if out, err := sh(t.Context(), r, fmt.Sprint("echo ", i)); err != nil || out != fmt.Sprintln(i) {
				t.Errorf("call %d gave %q, %v", i, out, err)
			}
		})
	}
	if calls.Wait(); server.Connections() != 1 {
		t.Errorf("100 calls made %d connections", server.Connections())
	}
}

func TestProxyJumpFromAnInclude(t *testing.T) {
	t.Parallel()
	jump, target := sshtest.Start(t, sshtest.Options{}), sshtest.Start(t, sshtest.Options{})
	included := filepath.Join(t.TempDir(), "included")
	must(t, os.WriteFile(included, []byte(jump.HostBlock("jump", identity(jump.KeyFile))+target.HostBlock("target", identity(target.KeyFile), "ProxyJump jump")), 0o600))
	works(t, open(t, blockFor(t, `Include "`+included+`"`)))
	if jump.Connections() != 1 {
		t.Error("the jump host was not used")
	}
}

func TestSettingsMeantForATerminalDoNoHarm(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	works(t, open(t, blockFor(t, server.HostBlock("target", identity(server.KeyFile),
		"RequestTTY force", "RemoteCommand tmux attach", "ControlMaster auto", "ControlPersist 10m", "ControlPath "+socketPath(t),
		"ExitOnForwardFailure yes", fmt.Sprintf("LocalForward %d 127.0.0.1:1", server.Port)))))
}

func TestAgent(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	socket := socketPath(t)
	r := open(t, blockFor(t, server.HostBlock("target"))+fmt.Sprintf("agent_socket = %q\n", socket))
	refused := func(want string) {
		t.Helper()
		if _, err := r.Connect(t.Context()); !errors.Is(err, transport.ErrUnreachable) || !strings.Contains(err.Error(), want) {
			t.Fatalf("want %q, got %v", want, err)
		}
	}
	refused(`env_vars = ["SSH_AUTH_SOCK"]`)
	for range 10 {
		refused("no new login is tried")
	}
	if server.Connections() != 1 {
		t.Fatalf("retries made %d logins", server.Connections())
	}

	// Each fix that the user makes ends the delay.
	background(t, "ssh-agent", "-D", "-a", socket)
	eventually(t, "the agent starts", exists(socket))
	refused("run ssh-add")
	add := exec.Command("ssh-add", server.KeyFile)
	add.Env = append(os.Environ(), "SSH_AUTH_SOCK="+socket)
	must(t, add.Run())
	works(t, r)
}

func TestEachFailureSaysWhatToDo(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	dir := t.TempDir()
	otherKey := sshtest.NewKey(t, filepath.Join(dir, "other"))
	changed, empty := filepath.Join(dir, "changed"), filepath.Join(dir, "empty")
	must(t, os.WriteFile(changed, fmt.Appendf(nil, "[127.0.0.1]:%d %s", server.Port, otherKey), 0o600))
	must(t, os.WriteFile(empty, nil, 0o600))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, errors.Join(err, listener.Close()))
	oneTimeCode := sshtest.Start(t, sshtest.Options{ServerConfig: "PasswordAuthentication yes\nAuthenticationMethods publickey,password"})
	noShell := sshtest.Start(t, sshtest.Options{ServerConfig: "ForceCommand echo closed for maintenance >&2"})

	for _, c := range []struct{ want, config string }{
		{"the host key is unknown", server.HostBlock("target", identity(server.KeyFile), `UserKnownHostsFile "`+empty+`"`)},
		{"the host key has changed", server.HostBlock("target", identity(server.KeyFile), `UserKnownHostsFile "`+changed+`"`)},
		{"refused", server.HostBlock("target", identity(filepath.Join(dir, "other")))},
		{"the host is unreachable", server.HostBlock("target", fmt.Sprint("Port ", listener.Addr().(*net.TCPAddr).Port))},
		{"ssh -MNf target", oneTimeCode.HostBlock("target", identity(oneTimeCode.KeyFile))},
		{"closed for maintenance", noShell.HostBlock("target", identity(noShell.KeyFile))},
		{"Bad configuration option", "Nonsense yes"},
	} {
		r := open(t, blockFor(t, c.config)+`agent_socket = "/dev/null/none"`)
		if _, err := r.Connect(t.Context()); !errors.Is(err, transport.ErrUnreachable) || errors.Is(err, transport.ErrOutcomeUnknown) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
	if known, _ := os.ReadFile(empty); len(known) > 0 {
		t.Error("an unknown host key was accepted")
	}
}

func TestAdviceWithoutAServer(t *testing.T) {
	for _, c := range []struct {
		stderr, keys, want string
		counts             bool
	}{
		{"u@h: Permission denied (publickey).", "256 SHA256:x", "the key was refused", true},
		{"Received disconnect: Too many authentication failures", "256 SHA256:x", "the key was refused", true},
		{"ssh: Could not resolve hostname h: Name or service not known", noAgent, "Check `host`", false},
		{"getsockname failed: Not a socket", noAgent, "WSL", false},
	} {
		if counts, err := explain(settings{Host: "h"}, c.stderr, c.keys); counts != c.counts || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %v, %v", c.stderr, counts, err)
		}
	}
}

func TestAnHourOfRetriesMakesFewLogins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var backoff loginBackoff
		logins := 0
		for range 3600 {
			if backoff.wait(func() string { return noAgent }) == nil {
				logins++
				backoff.fail(errors.New("refused"), noAgent)
			}
			time.Sleep(time.Second)
		}
		if logins != 9 { // at 0, 10, 50 and 210 s, then every ten minutes
			t.Errorf("%d logins", logins)
		}
	})
}

func TestReusesTheUsersMasterAndLeavesItOpen(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	socket := socketPath(t)
	background(t, "ssh", "-F", server.ConfigFile, "-M", "-N", "-S", socket, sshtest.Alias)
	eventually(t, "the master logs in", exists(socket))
	block := blockFor(t, server.HostBlock("target", "IdentityAgent none", "ControlPath "+socket)) // no key of its own

	for range 5 { // more shells in all than sshd allows at once
		r := open(t, block)
		works(t, r)
		must(t, r.Close())
	}
	if server.Connections() != 1 {
		t.Errorf("%d connections", server.Connections())
	}
}

func TestOtherLoginShells(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"tcsh", "zsh"} {
		t.Run(name, func(t *testing.T) {
			server := sshtest.Start(t, sshtest.Options{ServerConfig: "ForceCommand exec " + name + ` -c "$SSH_ORIGINAL_COMMAND"`})
			if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") == "" {
				t.Skip("this test needs " + name)
			}
			r := open(t, server.PluginConfig())
			works(t, r)
			roundTripLargeFile(t, r, filepath.Join(server.Home, "it's a ! $(name)\n"))
		})
	}
}

func TestWrongSettings(t *testing.T) {
	for block, want := range map[string]string{
		``:                           `"host" is required`,
		`host = "-oProxyCommand=x"`:  "not a host name",
		`host = "genkai true"`:       "not a host name",
		"host = \"h\"\npassword = 1": `c.hcl:8: Unsupported argument`,
		"host = \"h\"\nssh_config = \"/no/such\"": "c.hcl:8: stat /no/such",
	} {
		if err := newRemote().Configure(t.Context(), sdk.Config{Source: []byte(block), Filename: "c.hcl", Line: 7}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", block, err, want)
		}
	}
}
