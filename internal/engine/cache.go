package engine

import "context"

// observeOnce has the lab observe the trees.
func (k *check) observeOnce(ctx context.Context) error {
	return k.observe(ctx, func(string) {})
}
