//go:build unix && !linux

package train

import "syscall"

// ownGroup keeps Ctrl-C from reaching Python, which is asked to save its state instead.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
