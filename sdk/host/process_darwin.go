package host

import "syscall"

// A group of its own lets a plugin clean up when the host's group is killed.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
