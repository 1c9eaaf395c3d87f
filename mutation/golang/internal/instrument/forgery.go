package instrument

import (
	"fmt"
	"go/ast"

	"github.com/org/verify-action/mutation"
)

// forgeable lets a trial replace the results of a function, if it has any.
func (e *edited) forgeable(function ast.Node) mutation.Function {
	known, done := e.tree.forgeable[function]
	if done || bodyOf(function) == nil || typeOf(function).Results.NumFields() == 0 {
		return known
	}
	name := nameOf(function)
	f := mutation.Function{ID: e.tree.key(e.name + " result of " + name), Name: name, Line: e.line(function.Pos())}
	e.tree.forgeable[function] = f
	c, forge := e.tree.change(e.pkg, function), ""
	for _, result := range c.nameResults(typeOf(function).Results) {
		forge += fmt.Sprintf("%s = _vp.Forge(%[1]s, %q); ", result, e.pkg.PkgPath)
	}
	body := bodyOf(function)
	c.insert(body.Lbrace+1, body.Rbrace, resultLayer, fmt.Sprintf("if _vp.Forges(%q) { defer func() { %s}() }; ", f.ID, forge), "")
	return f
}

// nameResults gives the names of a function's results, and adds those that are missing.
func (c *change) nameResults(results *ast.FieldList) []string {
	var names []string
	fresh := func() string {
		names = append(names, fmt.Sprintf("_vresult%d", len(names)))
		return names[len(names)-1]
	}
	for _, field := range results.List {
		switch {
		case !results.Opening.IsValid():
			c.around(field.Type, "("+fresh()+" ", ")")
		case len(field.Names) == 0:
			c.around(field.Type, fresh()+" ", "")
		}
		for _, name := range field.Names {
			if name.Name == "_" {
				c.around(name, "", fresh()[len("_"):])
			} else {
				names = append(names, name.Name)
			}
		}
	}
	return names
}
