package sandbox

import (
	"context"
	"io"
	"sync"
)

// outputBudget stops a run once its streams together have carried too much. It
// also makes their writes take turns, so both may go to one writer.
type outputBudget struct {
	limit int64
	stop  context.CancelCauseFunc

	mu   sync.Mutex
	used int64
}

func (b *outputBudget) writer(to io.Writer) io.Writer {
	if to == nil {
		to = io.Discard
	}
	return &budgetedWriter{b, to}
}

type budgetedWriter struct {
	budget *outputBudget
	to     io.Writer
}

func (w *budgetedWriter) Write(p []byte) (int, error) {
	b := w.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used += int64(len(p)); b.used > b.limit {
		err := overSize("output", b.limit)
		b.stop(err)
		return 0, err
	}
	return w.to.Write(p)
}
