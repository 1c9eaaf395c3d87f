// Package digest hashes Go code so that comments, layout and positions make no
// difference, alone or together with everything that it uses.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"reflect"
	"slices"

	"github.com/org/verify-action/evidence"
)

// Syntax hashes pieces of syntax. A nil piece is passed over.
func Syntax(nodes ...ast.Node) string {
	var text []byte
	for _, root := range nodes {
		if root == nil {
			continue
		}
		ast.Inspect(root, func(n ast.Node) bool {
			if _, comment := n.(*ast.CommentGroup); comment {
				return false
			}
			text = append(spell(text, n), 0)
			return true
		})
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// spell appends what a node holds apart from its children.
func spell(text []byte, n ast.Node) []byte {
	switch n := n.(type) {
	case nil:
		return text
	case *ast.Ident:
		return append(text, n.Name...)
	case *ast.BasicLit:
		return append(text, n.Value...)
	case *ast.BinaryExpr:
		text = append(text, n.Op.String()...)
	case *ast.UnaryExpr:
		text = append(text, n.Op.String()...)
	case *ast.AssignStmt:
		text = append(text, n.Tok.String()...)
	case *ast.IncDecStmt:
		text = append(text, n.Tok.String()...)
	case *ast.BranchStmt:
		text = append(text, n.Tok.String()...)
	case *ast.SliceExpr:
		text = fmt.Append(text, n.Low == nil, n.High == nil)
	case *ast.CallExpr:
		if n.Ellipsis.IsValid() {
			text = append(text, "..."...)
		}
	}
	return append(text, reflect.TypeOf(n).Elem().Name()...)
}

// Tree hashes things together with all that they depend on, cycles included, in
// time that is linear in the size of the graph.
type Tree[K comparable] struct {
	// Expand gives a thing's own hash and what it depends on.
	Expand func(K) (own string, deps []K)

	things map[K]*thing
	stack  []*thing
}

type thing struct {
	parts      []string
	index, low int
	hash       string
}

// Hash gives the hash of a thing and its dependencies.
func (t *Tree[K]) Hash(key K) string {
	if t.things == nil {
		t.things = map[K]*thing{}
	}
	return t.visit(key).hash
}

// visit is Tarjan's algorithm: the things of one cycle share one hash.
func (t *Tree[K]) visit(key K) *thing {
	if known := t.things[key]; known != nil {
		return known
	}
	own, deps := t.Expand(key)
	this := &thing{parts: []string{own}, index: len(t.stack), low: len(t.stack)}
	t.things[key], t.stack = this, append(t.stack, this)
	for _, dep := range deps {
		if other := t.visit(dep); other.hash != "" {
			this.parts = append(this.parts, other.hash)
		} else {
			this.low = min(this.low, other.low)
		}
	}
	if this.low == this.index {
		cycle := t.stack[this.index:]
		var parts []string
		for _, member := range cycle {
			parts = append(parts, member.parts...)
		}
		slices.Sort(parts)
		hash := evidence.Digest(slices.Compact(parts)...)
		for _, member := range cycle {
			member.hash, member.parts = hash, nil
		}
		t.stack = t.stack[:this.index]
	}
	return this
}
