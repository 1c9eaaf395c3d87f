// Package proc runs other people's programs: in their own process group, with
// an explicit environment and with bounded output.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// pipeGrace is how long a finished program's children may hold its pipes open.
const pipeGrace = 2 * time.Second

// Command prepares a program that runs in dir with exactly env, and is looked
// up on env's PATH. When ctx ends, its whole process group is killed.
func Command(ctx context.Context, dir string, env []string, name string, args ...string) *exec.Cmd {
	path, err := LookPath(env, name)
	if err != nil {
		path = name
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Err = err
	cmd.Dir = dir
	cmd.Env = append([]string{}, env...)
	if dir != "" {
		cmd.Env = append(cmd.Env, "PWD="+dir)
	}
	cmd.WaitDelay = pipeGrace
	cmd.Cancel = func() error { Kill(cmd); return nil }
	isolate(cmd)
	return cmd
}

// Run runs a Command to its end, then kills whatever it left in its group.
func Run(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	return Wait(cmd)
}

// Wait waits for a started Command, then kills whatever it left in its group.
func Wait(cmd *exec.Cmd) error {
	err := cmd.Wait()
	Kill(cmd)
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}
