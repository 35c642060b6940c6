package train

import "syscall"

// ownGroup keeps Ctrl-C from reaching Python, which is asked to save its state instead.
// It ends with this process, even as a torchrun that is waiting for other hosts.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
