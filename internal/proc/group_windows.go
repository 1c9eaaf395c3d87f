package proc

import (
	"os/exec"
	"strconv"
	"syscall"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Kill ends a started Command and its children. Windows reuses the id of a
// process that has ended, so the children of such a one are left alone.
func Kill(cmd *exec.Cmd) {
	if cmd.Process != nil && cmd.ProcessState == nil {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() // it may be gone already
	}
}

// Shell gives the program and arguments that run one line of shell.
func Shell(line string) []string { return []string{"cmd", "/C", line} }
