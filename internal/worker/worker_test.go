package worker_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/worker"
)

func TestMain(m *testing.M) {
	if worker.Asked(os.Args[1:]) {
		os.Exit(worker.Serve(context.Background(), os.Stdin, os.Stdout, func(context.Context, *string, func(string)) (*string, error) {
			for range 500 {
				go func() { select {} }()
			}
			panic("the cause")
		}))
	}
	os.Exit(m.Run())
}

func TestACrashIsReportedByItsStart(t *testing.T) {
	_, err := worker.Call[string](t.Context(), worker.Direct{}, worker.Spec{Env: []string{"GOTRACEBACK=all"}}, "job", func(string) {})
	if err == nil || !strings.Contains(err.Error(), "panic: the cause") || len(err.Error()) > 4<<10 {
		t.Errorf("got %v", err)
	}
}
