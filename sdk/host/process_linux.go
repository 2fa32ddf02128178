package host

import "syscall"

// A group of its own lets a plugin clean up when the host's group is killed.
// Pdeathsig covers plugins that do not watch the lifeline. It fires when the
// starting thread ends, which Go does only to a thread that a goroutine locked.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
