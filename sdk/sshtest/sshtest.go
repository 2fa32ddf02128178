// Package sshtest starts a real OpenSSH server on loopback for tests, as any
// user, with its own keys, config and home folder, behind a proxy that can delay
// and cut the link.
package sshtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// Alias is the server's name in [Server.ConfigFile].
const Alias = "testhost"

// Options adjusts a server. The zero value is a plain one.
type Options struct {
	// RoundTrip is the delay that the proxy adds.
	RoundTrip time.Duration
	// Home is the remote HOME; a new folder by default.
	Home string
	// Bashrc is written to .bashrc there.
	Bashrc string
	// ServerConfig holds sshd_config lines, which win over the defaults.
	ServerConfig string
}

// Server is a running sshd. It stops when the test ends.
type Server struct {
	// ConfigFile is an ssh_config, for ssh -F, in which Alias works.
	ConfigFile string
	KeyFile    string // the client's private key
	KnownHosts string
	Home       string
	User       string
	Port       int

	sshd      []string
	roundTrip time.Duration
	mu        sync.Mutex
	links     []*link
	running   sync.WaitGroup
}

// Start starts a server. Without sshd, or on a system other than Linux, it skips
// the test, or fails it when CI is set.
func Start(tb testing.TB, options Options) *Server {
	tb.Helper()
	sshd := findSSHD(tb)
	dir := tb.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	must := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	account, err := user.Current()
	must(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	s := &Server{
		ConfigFile: in("ssh_config"), KeyFile: in("id"), KnownHosts: in("known_hosts"), Home: options.Home,
		User: account.Username, Port: listener.Addr().(*net.TCPAddr).Port,
		sshd: []string{sshd, "-i", "-f", in("sshd_config"), "-E", in("sshd.log")}, roundTrip: options.RoundTrip,
	}
	if s.Home == "" {
		s.Home = tb.TempDir()
	}
	if options.Bashrc != "" {
		must(os.WriteFile(filepath.Join(s.Home, ".bashrc"), []byte(options.Bashrc+"\n"), 0o644))
	}
	if os.Getuid() == 0 {
		must(os.MkdirAll("/run/sshd", 0o755)) // sshd's own requirement when it runs as root
	}
	NewKey(tb, s.KeyFile)
	hostKey := NewKey(tb, in("host_key"))
	must(os.WriteFile(s.KnownHosts, fmt.Appendf(nil, "[127.0.0.1]:%d %s", s.Port, hostKey), 0o600))
	must(os.WriteFile(in("sshd_config"), fmt.Appendf(nil, `%s
HostKey "%s"
AuthorizedKeysFile "%s.pub"
SetEnv "HOME=%s"
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
# .bashrc applies even if the account's own shell is another.
ForceCommand case $0 in *bash) eval "$SSH_ORIGINAL_COMMAND";; *) exec bash -c "$SSH_ORIGINAL_COMMAND";; esac
`, options.ServerConfig, in("host_key"), s.KeyFile, s.Home), 0o600))
	must(os.WriteFile(s.ConfigFile, []byte(s.HostBlock(Alias, `IdentityFile "`+s.KeyFile+`"`, "IdentityAgent none")), 0o600))

	s.running.Go(func() { s.accept(listener) })
	tb.Cleanup(func() {
		_ = listener.Close()
		s.Cut()
		s.running.Wait()
	})
	return s
}

// HostBlock is an ssh_config entry for this server that uses none of the real
// user's files. The extra lines come first, and so win.
func (s *Server) HostBlock(alias string, extra ...string) string {
	return fmt.Sprintf(`Host %s
%s
HostName 127.0.0.1
Port %d
User %s
IdentityFile /dev/null/none
UserKnownHostsFile "%s"
GlobalKnownHostsFile /dev/null
`, alias, strings.Join(extra, "\n"), s.Port, s.User, s.KnownHosts)
}

// PluginConfig is the body of a `transport "ssh"` block for this server.
func (s *Server) PluginConfig() string {
	return fmt.Sprintf("host = %q\nssh_config = %q\n", Alias, s.ConfigFile)
}

// NewKey writes a key pair at path and returns the public key's line.
func NewKey(tb testing.TB, path string) string {
	tb.Helper()
	if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", path).CombinedOutput(); err != nil {
		tb.Fatalf("ssh-keygen: %v: %s", err, out)
	}
	public, err := os.ReadFile(path + ".pub")
	if err != nil {
		tb.Fatal(err)
	}
	return string(public)
}

func findSSHD(tb testing.TB) string {
	tb.Helper()
	for _, name := range []string{"/usr/sbin/sshd", "sshd"} {
		if path, err := exec.LookPath(name); err == nil && runtime.GOOS == "linux" {
			return path
		}
	}
	const need = "this test needs Linux and sshd (Debian: openssh-server)"
	if os.Getenv("CI") != "" {
		tb.Fatal(need)
	}
	tb.Skip(need)
	return ""
}
