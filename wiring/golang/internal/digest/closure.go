package digest

import (
	"go/ast"
	"go/types"
	"os"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/internal/datafile"
	"github.com/org/verify-action/wiring/internal/merkle"
)

// Closures hashes functions with the functions, constants, settings and
// dependency versions that they use. A handler that a function only registers or
// hands a request on to is not among those.
type Closures struct {
	*body.Index
	// tree's keys are *graph.Func, prefix, *types.Var, *types.Const and version.
	tree merkle.Tree[any]
	data *datafile.Index
}

// version is a dependency's module and version.
type version string

// NewClosures makes an empty Closures.
func NewClosures(x *body.Index, data *datafile.Index) *Closures {
	c := &Closures{Index: x, data: data}
	c.tree.Expand = c.expand
	return c
}

// Of gives the hash of a function and all that it uses.
func (c *Closures) Of(f *graph.Func) string { return c.tree.Hash(f) }

// shallow is a function without the functions that it uses.
type shallow struct{ *graph.Func }

// Shallow gives the hash of a function's own text, and of the constants and
// settings that it names.
func (c *Closures) Shallow(f *graph.Func) string { return c.tree.Hash(shallow{f}) }

func (c *Closures) expand(key any) (string, []any) {
	switch key := key.(type) {
	case *graph.Func:
		return c.expandFunc(key, true)
	case shallow:
		return c.expandFunc(key.Func, false)
	case *types.Var:
		own, deps := c.expandSetting(key)
		return own, append(deps, c.fillers(key)...)
	case *types.Const:
		return key.Name() + "=" + key.Val().ExactString(), nil
	}
	return string(key.(version)), nil
}

func (c *Closures) expandFunc(f *graph.Func, deep bool) (string, []any) {
	var deps []any
	own := Syntax(f.Node) + c.embedded(f)
	for _, call := range f.Calls {
		for _, arg := range call.Expr.Args {
			own += c.dataAt(f, arg)
		}
		if _, forwards := c.Forwards(call); deep && !forwards {
			for _, target := range call.Targets {
				deps = append(deps, target)
			}
		}
	}
	for _, ref := range f.Refs {
		if deep && (!body.Dispatches(ref.To) || len(c.Forwarding(ref.To)) > 0) {
			deps = append(deps, ref.To)
		}
	}
	for _, obj := range f.Globals {
		deps = append(deps, c.used(f, obj)...)
	}
	if f.Sig != nil {
		for owner := f; owner != nil && owner.Sig != nil; owner = owner.Parent {
			for param := range owner.Sig.Params().Variables() {
				if owner != f || body.IsBool(param.Type()) {
					deps = append(deps, param)
				}
			}
		}
	}
	if f.Parent != nil && len(c.Forwarding(f)) > 0 {
		deps = append(deps, f.Parent)
	}
	return own, deps
}

// dataAt hashes the files that a constant text names.
func (c *Closures) dataAt(f *graph.Func, expr ast.Expr) string {
	text, _ := f.Text(expr)
	return c.data.Hash(text)
}

// fillers gives what a package's table depends on beyond its literal: the functions that use it as the program
// starts, and those that decode into it, with their parameters.
func (c *Closures) fillers(obj *types.Var) (deps []any) {
	if _, table := obj.Type().Underlying().(interface{ Elem() types.Type }); !table || obj.Kind() != types.PackageVar {
		return nil
	}
	v := c.Var(obj)
	places := slices.Clone(v.Uses)
	for _, def := range v.Defs {
		places = append(places, def.Place)
	}
	for _, at := range places {
		if at.In.Top().IsMain() && !at.In.Support {
			deps = append(deps, shallow{at.In})
		}
	}
	for _, at := range v.Addressed {
		if deps = append(deps, shallow{at.In}); at.In.Sig != nil {
			for param := range at.In.Sig.Params().Variables() {
				deps = append(deps, param)
			}
		}
	}
	return deps
}

// used gives what the mention of a package-level object or a field depends on.
func (c *Closures) used(f *graph.Func, obj types.Object) []any {
	if !c.Owns(obj) {
		if module := f.Pkg.Version(obj.Pkg().Path()); module != "" {
			return []any{version(module)}
		}
		return nil
	}
	switch obj := obj.(type) {
	case *types.Const:
		return []any{obj}
	case *types.Var:
		if initializer := c.Graph.Of(obj); initializer != nil {
			return []any{obj, initializer}
		}
		return []any{obj}
	}
	return nil
}

// expandSetting hashes the constants that a variable is given, and depends on the
// variables from which it is set.
func (c *Closures) expandSetting(obj *types.Var) (string, []any) {
	if !setting(obj.Type()) {
		return "", nil
	}
	v := c.Var(obj)
	sources := c.Sources(v)
	for _, address := range v.Addressed {
		if call, ok := address.In.Above(address.Expr).(*ast.CallExpr); ok && strings.Contains(types.ExprString(call.Fun), "Var") {
			sources = append(sources, graph.Place{In: address.In, Expr: call})
		}
	}
	parts := []string{obj.Name()}
	var deps []any
	for _, source := range sources {
		if source.In.Sig != nil && body.Dispatches(source.In) && obj.Kind() != types.LocalVar {
			continue
		}
		graph.Inspect(source.Expr, func(n ast.Node) {
			expr, _ := n.(ast.Expr)
			if value := source.In.Info().Types[expr].Value; value != nil {
				parts = append(parts, value.ExactString()+c.dataAt(source.In, expr))
			} else if from, ok := source.In.Object(expr).(*types.Var); ok && c.Owns(from) && setting(from.Type()) {
				deps = append(deps, from)
			}
		})
	}
	if _, declaration := c.Declaration(obj); obj.IsField() {
		if field, ok := declaration.(*ast.Field); ok && field.Tag != nil {
			parts = append(parts, field.Tag.Value)
		}
	}
	slices.Sort(parts)
	return evidence.Digest(slices.Compact(parts)...), deps
}

// setting reports whether a type is that of a flag, a limit or a list of names.
func setting(t types.Type) bool {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		t = container.Elem()
	}
	_, basic := t.Underlying().(*types.Basic)
	return basic
}

// embedded hashes a package's embedded files for a variable that is given none
// of its value in the source.
func (c *Closures) embedded(f *graph.Func) string {
	spec, ok := f.Node.(*ast.ValueSpec)
	if !ok || len(spec.Values) > 0 || f.Pkg.Imports["embed"] == nil {
		return ""
	}
	var parts []string
	for _, file := range f.Pkg.EmbedFiles {
		data, _ := os.ReadFile(file) // a file that cannot be read hashes as empty
		parts = append(parts, evidence.Digest(string(data)))
	}
	return evidence.Digest(parts...)
}
