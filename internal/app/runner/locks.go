package runner

import (
	"context"
	"sync"
)

// locks is a lock for each name. The zero value is ready.
type locks struct {
	// held maps a name to a channel that closes when it is released.
	held sync.Map
}

func (l *locks) lock(ctx context.Context, name string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := l.held.LoadOrStore(name, mine)
		if !taken {
			return func() { l.held.Delete(name); close(mine) }, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-other.(chan struct{}):
		}
	}
}
