package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

var namespaces = []string{"/proc/self/ns/net", "/proc/self/ns/pid", "/proc/self/ns/mnt", "/proc/self/ns/user", "/proc/self/ns/ipc"}

// confined is how the status of a process reads when it has no capabilities,
// cannot gain any, and is under a system call filter.
var confined = regexp.MustCompile(`(?s)CapEff:\s+0+\n.*NoNewPrivs:\s+1\n.*Seccomp:\s+2\n`)

// probe asks a job for its namespaces and privileges, and compares them with ours.
func (s *Sandbox) probe(ctx context.Context) error {
	script := "readlink " + strings.Join(namespaces, " ") + " && cat /proc/self/status"
	inside, err := s.Output(ctx, Job{Args: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}})
	if err != nil {
		return err
	}
	for _, link := range namespaces {
		ours, err := os.Readlink(link)
		if err != nil {
			return err
		}
		if strings.Contains(inside, ours) {
			return fmt.Errorf("a job shares the namespace %s with the App", ours)
		}
	}
	if !confined.MatchString(inside) {
		return errors.New("a job keeps its privileges")
	}
	return nil
}
