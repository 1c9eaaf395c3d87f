package route

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Registration is how the chain of calls that registers a handler is written.
type Registration struct {
	// Router is the variable, field or package at which the chain starts. It may be nil.
	Router types.Object
	// Words holds those of its methods and its texts.
	Words lexicon.Words
	// Params counts the parameters in its path.
	Params int
}

// RegistrationOf reads the calls around a handler.
func RegistrationOf(handler graph.Place) Registration {
	f, chain := handler.In, handler.Expr
	for {
		above := f.Above(chain)
		_, call := above.(*ast.CallExpr)
		if _, method := above.(*ast.SelectorExpr); !call && !method {
			break
		}
		chain = above.(ast.Expr)
	}
	var r Registration
	for call, ok := chain.(*ast.CallExpr); ok; call, ok = chain.(*ast.CallExpr) {
		for _, arg := range call.Args {
			for _, piece := range body.Parts(arg, token.ADD) {
				text, _ := f.Text(piece)
				r.Words, r.Params = append(r.Words, lexicon.Split(text)...), r.Params+strings.Count(text, "/:")+strings.Count(text, "{")
			}
		}
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok {
			return r
		}
		r.Words, chain = append(r.Words, lexicon.Split(method.Sel.Name)...), method.X
	}
	r.Router = f.Object(chain)
	return r
}
