package guard

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// takenFor gives the one constant text for which a branch is taken, or "".
func takenFor(b *body.Body, e body.Edge) string {
	subject, other, equal := e.Operand.Cond.Tag, e.Operand.Expr(), e.Value
	if compare, ok := other.(*ast.BinaryExpr); ok {
		subject, other, equal = compare.X, compare.Y, e.Value == (compare.Op == token.EQL)
	}
	if text, _ := b.Text(other); subject != nil && equal {
		return text
	}
	return ""
}

// opensPublicPath reports whether a branch is taken for exactly one path that anybody may ask for.
func opensPublicPath(b *body.Body, e body.Edge) bool {
	path := takenFor(b, e)
	return strings.HasPrefix(path, "/") && lexicon.Open(path)
}

// describeExit joins a way round with the others that one statement opens to the
// same place, and marks them all as reported. An exemption for the methods that
// only read is usually meant, so it does not count as resting on the request.
func (a *analysis) describeExit(b *body.Body, first body.Edge) body.Condition {
	var joined body.Condition
	var texts, keys []string
	for _, e := range b.Edges() {
		asks := slices.ContainsFunc(a.In(b.Func), func(c *check.Check) bool { return slices.Contains(c.Refused.Decided, e.Operand) })
		sibling := e.Operand.Cond.Stmt == first.Operand.Cond.Stmt && e.To() == first.To() && !asks && !a.reported[e] && !opensPublicPath(b, e)
		if e != first && !sibling {
			continue
		}
		a.reported[e] = true
		cond := b.Describe(e)
		reads := slices.Contains([]string{"GET", "HEAD", "OPTIONS", "TRACE"}, takenFor(b, e))
		texts, keys = append(texts, cond.Text), append(keys, cond.Key)
		joined.OnRequest, joined.Default = joined.OnRequest || cond.OnRequest && !reads, joined.Default || cond.Default
	}
	joined.Text, joined.Key = strings.Join(texts, " || "), strings.Join(sorted(keys), " || ")
	return joined
}
