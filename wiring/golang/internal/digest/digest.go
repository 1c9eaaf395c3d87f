// Package digest hashes Go code so that comments, layout and positions make no
// difference, alone or together with everything that it uses.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"reflect"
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
