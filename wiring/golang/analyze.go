// Package golang finds guards, seams and the paths between them in Go code.
package golang

import (
	"context"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/guard"
	"github.com/org/verify-action/wiring/golang/internal/load"
	"github.com/org/verify-action/wiring/internal/datafile"
)

// Analyze is the wiring.Analyzer for Go. It needs the go command, which compiles
// the tree's dependencies into its build cache.
func Analyze(ctx context.Context, req wiring.Request) (*wiring.Map, error) {
	tree, err := load.Load(ctx, req)
	if err != nil {
		return nil, err
	}
	tree.NameMissingTags(req.Tags)
	code := guard.NewCode(graph.Build(tree), datafile.NewIndex(req))
	var unbuilt []evidence.Gap
	if !req.Glance {
		unbuilt = tree.TaggedTests(req.Tags)
	}
	var judge func(wiring.Request) *wiring.Map
	judge = func(other wiring.Request) *wiring.Map {
		req := req
		req.Declared, req.Known = other.Declared, other.Known
		found := code.Analyze(req)
		found.Unbuilt, found.Again = unbuilt, judge
		return found
	}
	return judge(req), nil
}
