package golang_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/org/verify-action/wiring/golang"
)

func TestTwoTreesCompileTheirDependenciesInTurn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the go command is wrapped in a shell script")
	}
	tool, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	log := filepath.Join(bin, "log")
	script := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *-export*) echo start >>%[1]q; sleep 0.5; trap 'echo end >>%[1]q' EXIT;; esac\n%[2]q \"$@\"\n", log, tool)
	if err := os.WriteFile(filepath.Join(bin, "go"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	var both sync.WaitGroup
	shared := &sync.Map{}
	for _, tr := range []*tree{unpack(t, "held"), unpack(t, "held")} {
		tr.req.Shared = shared
		both.Go(func() {
			if _, err := golang.Analyze(t.Context(), tr.req); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	if got, _ := os.ReadFile(log); string(got) != "start\nend\nstart\nend\n" {
		t.Errorf("the compilations went %q", got)
	}
}
