package main_test

import (
	"log"
	"os"
	"os/exec"
	"testing"
)

// TestMain gives the Python projects an environment with no packages, so that they do not depend on
// what this machine has installed, and start fast. Package mutation/python tries pytest and the frameworks.
func TestMain(m *testing.M) {
	venv, err := os.MkdirTemp("", "venv")
	if err == nil {
		err = exec.Command("python3", "-m", "venv", "--without-pip", venv).Run()
	}
	if err == nil {
		err = os.Setenv("VIRTUAL_ENV", venv)
	}
	if err != nil {
		log.Fatal("making a Python environment: ", err)
	}
	defer func() { _ = os.RemoveAll(venv) }()
	m.Run()
}
