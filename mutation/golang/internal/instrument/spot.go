package instrument

import (
	"fmt"
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// spot is one guard expression with its sites, which differ in their seam.
type spot struct {
	*gosite.Site
	sites []wiring.Site
	// keys holds each site's key, and name the variable that lists them for the probes.
	keys []string
	name string
}

func groupSpots(sites []wiring.Site) []*spot {
	type identity struct {
		expr ast.Expr
		form gosite.Form
	}
	var spots []*spot
	known := map[identity]*spot{}
	for _, site := range sites {
		code, ok := site.Code.(*gosite.Site)
		if !ok {
			continue
		}
		id := identity{code.Expr, code.Form}
		if known[id] == nil {
			known[id] = &spot{Site: code}
			spots = append(spots, known[id])
		}
		known[id].sites = append(known[id].sites, site)
	}
	return spots
}

func (s *spot) middleware() bool { return s.Form != gosite.Call && s.Form != gosite.Inline }

func (s *spot) typeOf(expr ast.Expr) types.Type { return s.In.Pkg.TypesInfo.TypeOf(expr) }

func (t *Tree) addSpot(s *spot) {
	c := t.change(s.In.Pkg, s.Expr)
	t.declareSpot(s, c)
	for i := range s.sites {
		for _, kind := range s.kinds() {
			t.offer(c, s.mutant(i, kind))
		}
	}
	t.addExits(s, c)
	if c.dropped {
		return
	}
	if len(s.Cases) > 0 {
		t.rewriteCases(s, c)
		t.watch(s.In)
	} else if obstacle := s.rewrite(c); obstacle != "" {
		c.drop(obstacle)
	} else if !s.middleware() {
		t.watch(s.In)
	}
}

// declareSpot gives each site a key and marks its seam. The sites of a middleware
// share one key, since a request that it refuses never shows where it was going.
func (t *Tree) declareSpot(s *spot, c *change) {
	var list strings.Builder
	for i, site := range s.sites {
		if s.middleware() && i > 0 {
			s.keys = append(s.keys, s.keys[0])
		} else {
			s.keys = append(s.keys, t.key("site "+site.ID))
			fmt.Fprintf(&list, "{Key: %q, Seam: %q, Guard: %q}, ", s.keys[i], t.seamOf(site, s, c), t.guardOf(site, c))
		}
		t.sites[s.keys[i]] = append(t.sites[s.keys[i]], site.ID)
	}
	s.name = "_vs" + s.keys[0]
	c.decls += fmt.Sprintf("var %s = _vp.Spot{%s}\n", s.name, &list)
}

func (t *Tree) seamOf(site wiring.Site, s *spot, c *change) string {
	fn := site.Code.(*gosite.Site).Seam
	if s.middleware() || bodyOf(fn.Node) == nil {
		return ""
	}
	key, entry := t.seam(fn, site.Seam)
	entry.dependents = append(entry.dependents, c)
	return key
}

// kinds lists the mutants that the guard's expression makes.
func (s *spot) kinds() []evidence.MutantKind {
	switch {
	case s.Form == gosite.Inline, s.In.Pkg.TypesInfo.Types[s.Expr].IsVoid():
		return []evidence.MutantKind{evidence.Dead}
	case s.Form == gosite.Call && s.fallible():
		return []evidence.MutantKind{evidence.Dead, evidence.Ignored, evidence.FailOpen}
	}
	return []evidence.MutantKind{evidence.Dead, evidence.Ignored}
}

func (s *spot) fallible() bool { return s.Err >= 0 && s.Err != s.Verdict }

func (s *spot) mutant(site int, kind evidence.MutantKind) mutation.Mutant {
	w := s.sites[site]
	effects := map[evidence.MutantKind]string{
		evidence.Dead:     "%s does not run and counts as having allowed",
		evidence.Ignored:  "%s runs and its refusal is discarded",
		evidence.NoReturn: "the refusal by %s is written, but execution goes on",
		evidence.FailOpen: "an error from %s counts as allowed",
	}
	if s.middleware() {
		effects[evidence.Dead] = "%s is left off"
	}
	return mutation.Mutant{
		ID: s.keys[site] + ":" + string(kind), Site: w.ID, Kind: kind,
		File: w.File, Line: w.Line, Change: fmt.Sprintf(effects[kind], w.Guard),
	}
}

// rewrite puts the probe round the guard, or says why it cannot.
func (s *spot) rewrite(c *change) (obstacle string) {
	call, _ := ast.Unparen(s.Expr).(*ast.CallExpr)
	switch allow, isBool := s.allowingBool(); {
	case s.Form == gosite.Use:
		return s.rewriteUse(c)
	case s.Form == gosite.Hook:
		c.around(s.Expr, "_vp.Hook(_vp.Middleware{Spot: "+s.name+"}, ", ")")
	case s.Form == gosite.Inline && !plainBool(s.typeOf(s.Expr)):
		c.around(s.Expr, fmt.Sprintf("(%s.Cond(%t, func() bool { return bool(", s.name, allow), ") }) == true)")
	case s.Form == gosite.Inline, s.Form == gosite.Call && isBool && plainBool(s.typeOf(s.Expr)):
		c.around(s.Expr, fmt.Sprintf("%s.Cond(%t, func() bool { return ", s.name, allow), " })")
	case call == nil || signatureOf(s.typeOf(call.Fun)) == nil:
		return "it is no call of a function"
	case s.Form == gosite.Wrap:
		return s.rewriteWrap(c, call)
	default:
		s.replaceCallee(c, call, fmt.Sprintf("_vp.Call(%s, %s, ", s.name, s.verdict()), nil)
	}
	return ""
}

func (s *spot) allowingBool() (allow, ok bool) {
	return s.Allow == "true" || s.Refuse == "false", s.Allow == "true" || s.Allow == "false" || s.Refuse == "true" || s.Refuse == "false"
}

func (s *spot) verdict() string {
	text := "_vp.Verdict{Index: " + strconv.Itoa(s.Verdict) + ", Err: -1"
	if s.fallible() {
		text = strings.TrimSuffix(text, "-1") + strconv.Itoa(s.Err)
	}
	if s.Allow != "" {
		text += ", Allow: []interface{}{" + s.Allow + "}"
	}
	if s.Refuse != "" {
		text += ", Refuse: []interface{}{" + s.Refuse + "}"
	}
	return text + "}"
}

// replaceCallee hands the called function to a probe, which is called in its
// place. That needs no type to be spelled, except for a generic function,
// which is no value, and one whose first result is to have another type.
func (s *spot) replaceCallee(c *change, call *ast.CallExpr, probe string, first types.Type) {
	if first == nil && s.isValue(call.Fun) {
		c.around(call.Fun, probe, ")")
		return
	}
	sig := signatureOf(s.typeOf(call.Fun))
	declaration, arguments := c.signature(sig, first)
	c.around(call.Fun, probe+"func"+declaration+" { "+returning(sig), arguments+" })")
}

func (s *spot) isValue(function ast.Expr) bool {
	switch f := ast.Unparen(function).(type) {
	case *ast.IndexExpr:
		return s.isValue(f.X)
	case *ast.IndexListExpr:
		return s.isValue(f.X)
	case *ast.SelectorExpr:
		return s.isValue(f.Sel)
	case *ast.Ident:
		declared, _ := s.In.Pkg.TypesInfo.Uses[f].(*types.Func)
		return declared == nil || declared.Signature().TypeParams() == nil
	}
	return true
}
