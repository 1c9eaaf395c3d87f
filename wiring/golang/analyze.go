// Package golang finds guards, seams and the paths between them in Go code.
package golang

import (
	"context"

	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/guard"
	"github.com/org/verify-action/wiring/golang/internal/load"
)

// Analyze is the wiring.Analyzer for Go. It needs the go command, which compiles
// the tree's dependencies into its build cache.
func Analyze(ctx context.Context, req wiring.Request) (*wiring.Map, error) {
	tree, err := load.Load(ctx, req)
	if err != nil {
		return nil, err
	}
	tree.NameMissingTags(req.Tags)
	found := guard.Analyze(graph.Build(tree), req)
	if !req.Glance {
		found.Unbuilt = tree.TaggedTests(req.Tags)
	}
	return found, nil
}
