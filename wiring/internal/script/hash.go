package script

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/merkle"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// digests remembers hashes, and counts equal names.
type digests struct {
	own    map[*syntax.Node]string
	whole  *merkle.Tree[*syntax.Node]
	used   map[*syntax.Node]usage
	counts map[string]int
	units  map[string]map[*syntax.Module]bool
}

// usage is what one definition refers to.
type usage struct {
	definitions []*syntax.Node
	// versions holds those of dependencies, and data the hashes of the files that it names.
	versions, data []string
}

func newDigests() digests {
	return digests{own: map[*syntax.Node]string{}, whole: &merkle.Tree[*syntax.Node]{}, used: map[*syntax.Node]usage{}, counts: map[string]int{}}
}

// count gives how often it has been called with these parts before.
func (d digests) count(parts ...string) int {
	key := evidence.Digest(parts...)
	d.counts[key]++
	return d.counts[key] - 1
}

func (d digests) id(parts ...string) string {
	return evidence.Digest(append(parts, strconv.Itoa(d.count(parts...)))...)
}

// parts yields n and what lies below it. Of a class it leaves out the methods,
// which count only where they are used.
func parts(n *syntax.Node, yield func(*syntax.Node)) {
	if n == nil {
		return
	}
	yield(n)
	for child := range n.Children() {
		if child.Kind != syntax.Def || child.Func.Class == nil {
			parts(child, yield)
		}
	}
	if n.Kind == syntax.Def {
		parts(n.Func.Body, yield)
	}
}

// unescaped spells a text alike, whichever quotes stand around it.
var unescaped = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`)

// of hashes a node without its comments and layout.
func (d digests) of(n *syntax.Node) string {
	if sum, known := d.own[n]; known {
		return sum
	}
	var text []byte
	parts(n, func(part *syntax.Node) {
		text = fmt.Appendf(text, "%d %q %d %t %t %t %t;", part.Kind, unescaped.Replace(part.Text), len(part.List), part.X != nil, part.Y != nil, part.Z != nil,
			part.Kind == syntax.Def && part.Func.Async)
	})
	d.own[n] = fmt.Sprintf("%.12x", sha256.Sum256(text))
	return d.own[n]
}

func (a *analysis) siteHash(p *placed) string {
	at := p.code.Expr
	if p.code.Form == scriptsite.Call || p.code.Form == scriptsite.Inline {
		at = at.Statement()
	}
	sums := []string{a.gateHash(at, p)}
	for _, test := range p.code.Tests {
		sums = append(sums, a.gateHash(test.Expr.Statement(), p))
	}
	if p.guard.fn != nil {
		sums = append(sums, a.digests.of(p.guard.fn.Node))
	}
	return evidence.Digest(sums...)
}

// gateHash hashes a statement of a site, but of an If not the branch that holds the effect.
func (a *analysis) gateHash(s *syntax.Node, p *placed) string {
	if s.Kind != syntax.If {
		return a.digests.of(s)
	}
	sum := a.digests.of(s.X)
	for _, branch := range []*syntax.Node{s.Y, s.Z} {
		if branch != nil && !branch.Holds(p.effect) {
			sum += a.digests.of(branch)
		}
	}
	return sum
}

func (a *analysis) closureHash(p *placed) string {
	sums := []string{p.Hash, a.wholeHash(p.code.Expr)}
	for n := p.code.Expr; n != nil && p.code.Form == scriptsite.Use; n = n.Parent {
		if n.Kind == syntax.ClassDef { // any member of a view may decide when its guards are asked
			sums = append(sums, a.digests.of(n))
			for _, method := range values.Methods(n.Class) {
				sums = append(sums, a.digests.of(method.Node))
			}
		}
	}
	for _, f := range a.routerOf(p) {
		sums = append(sums, a.digests.of(f.Node))
	}
	for _, handler := range p.covers {
		for _, mark := range marksOn(handler) {
			if !a.registrations[mark] {
				sums = append(sums, a.digests.of(mark))
			}
		}
	}
	funcs := []*syntax.Func{p.way.seam, p.code.Expr.In, p.guard.fn}
	for _, e := range p.way.edges {
		funcs = append(funcs, e.to)
	}
	for _, f := range funcs {
		switch {
		case f == nil || f.Node == nil:
		case f == p.code.Expr.In && p.code.Form == scriptsite.Use:
			// The other handlers that this function registers are nothing to the site.
			sums = append(sums, a.digests.of(f.Node))
			for _, n := range a.setUpFor(p.code.Expr) {
				sums = append(sums, a.wholeHash(n))
			}
		default:
			sums = append(sums, a.wholeHash(f.Node))
		}
	}
	return evidence.Digest(sums...)
}

// routerOf gives the code of a router of the project's own to which a middleware is handed: its class, or the function that makes it.
func (a *analysis) routerOf(p *placed) (found []*syntax.Func) {
	if p.code.Form != scriptsite.Use {
		return nil
	}
	for _, e := range a.targets[p.code.Expr.Parent] {
		f := e.to
		for f.Outer != nil && f.Outer.Node != nil {
			f = f.Outer
		}
		if found = append(found, f); f.Class != nil {
			found = append(found, values.Methods(f.Class)...)
		}
	}
	return found
}

// marksOn gives the decorators of a handler and of its class, by which a middleware may be told what to ask of it.
func marksOn(handler *syntax.Func) []*syntax.Node {
	switch {
	case handler.Node == nil:
		return nil
	case handler.Class == nil:
		return handler.Node.List
	}
	return slices.Concat(handler.Class.Node.List, handler.Node.List)
}

// setUpFor gives a middleware, those that run before it, and the values of the local variables that they are made of.
func (a *analysis) setUpFor(middleware *syntax.Node) []*syntax.Node {
	all := []*syntax.Node{middleware}
	add := func(m Middleware) { all = appendNew(all, cmp.Or(m.Value, m.Expr)) }
	for _, use := range a.Uses {
		if use.Expr.In != middleware.In || use.Expr.Start < middleware.Start {
			add(use.Middleware)
		}
	}
	addEarlier := func(list []Middleware) {
		for _, m := range list[:max(slices.IndexFunc(list, func(m Middleware) bool { return m.Expr == middleware }), 0)] {
			add(m)
		}
	}
	for _, route := range a.Routes {
		addEarlier(route.Before)
	}
	for _, mount := range a.Mounts {
		addEarlier(mount.Before)
	}
	for i := 0; i < len(all); i++ {
		for n := range all[i].All() {
			if n.Kind != syntax.Name {
				continue
			}
			for _, d := range a.Values.Definitions(n) {
				if d.In == n.In && d.In.Node != nil {
					all = appendNew(all, d)
				}
			}
		}
	}
	return all
}

// wholeHash hashes a node with every definition, data file and dependency version that it uses, however remotely.
func (a *analysis) wholeHash(n *syntax.Node) string {
	a.digests.whole.Expand = func(d *syntax.Node) (string, []*syntax.Node) {
		used := a.usage(d)
		return evidence.Digest(slices.Concat(slices.Sorted(slices.Values(used.versions)), used.data, []string{a.digests.of(d)})...), slices.Concat(used.definitions, a.entriesOf(d))
	}
	return a.digests.whole.Hash(n)
}

// usedBy gives the roots and the definitions that they use, as far as follow lets it go.
func (a *analysis) usedBy(roots []*syntax.Node, follow func(*syntax.Node) bool) []*syntax.Node {
	all, seen := slices.Clone(roots), map[*syntax.Node]bool{}
	for i := 0; i < len(all); i++ {
		for _, d := range a.usage(all[i]).definitions {
			if !seen[d] && follow(d) {
				seen[d] = true
				all = append(all, d)
			}
		}
	}
	return all
}

func (a *analysis) usage(n *syntax.Node) usage {
	u, known := a.digests.used[n]
	if known {
		return u
	}
	added := map[*syntax.Node]bool{nil: true}
	add := func(d *syntax.Node) {
		// A variable of a group of tests does not bring the group's other tests with it.
		shared := d.Kind == syntax.Assign && !isProduction(d) && isWithin(n.In, d.In)
		if d.Is(syntax.Param, syntax.Loop, syntax.Catch) || d.In.Node != nil && d.Kind == syntax.Assign && !shared {
			d = d.In.Node
		}
		if !added[d] {
			added[d], u.definitions = true, append(u.definitions, d)
		}
	}
	parts(n, func(part *syntax.Node) {
		for _, e := range a.targets[part] {
			if !a.passesOn(part) {
				add(e.to.Node)
			}
		}
		if part.Is(syntax.String, syntax.Import) {
			if hash := a.data.Hash(part.Text); hash != "" {
				u.data = append(u.data, hash)
			}
		}
		if !part.Is(syntax.Name, syntax.Attr) || a.isParam(part) {
			return
		}
		for _, d := range a.Values.Definitions(part) {
			if (d.In != part.In || d.In.Node == nil) && !isPassingArgument(d) {
				add(d)
			}
		}
		for _, path := range a.Values.Paths(part) {
			if version := a.Dialect.Version(path); version != "" {
				u.versions = appendNew(u.versions, version)
			}
		}
	})
	a.digests.used[n] = u
	return u
}

// isPassingArgument tells whether an entry of an object is written for one call that logs, or that makes an
// error to raise. It sets nothing up, so it counts only where that call does, and not for all who share the callee.
func isPassingArgument(entry *syntax.Node) bool {
	if entry.Kind != syntax.Pair || !entry.Parent.Is(syntax.Dict) {
		return false
	}
	call := entry.Parent.Parent
	return call.Is(syntax.Call) && (call.Parent.Is(syntax.Raise) || call.Parent.Is(syntax.Block) && isLog(call))
}
