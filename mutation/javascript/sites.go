package javascript

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/internal/script"
)

// Values of probeSite.Seam that name no function.
const (
	// anySeam: every run of the site counts.
	anySeam = 0
	// unmarkedSeam: the seam cannot be enclosed, so every run counts that no test makes directly.
	unmarkedSeam = -1
)

// probe is one instrumented expression with all its sites.
type probe struct {
	Sites       []probeSite `json:"sites"`
	Allow       string      `json:"allow"`
	Tested      bool        `json:"tested"`
	Raises      bool        `json:"raises"`
	Data        bool        `json:"data"`
	Promised    bool        `json:"promised"`
	Fallible    bool        `json:"fallible"`
	NullRefuses bool        `json:"nullRefuses"`
	// Counted is the number of a guard that a test could replace, or 0.
	Counted int `json:"counted"`

	code *scriptsite.Site
}

type probeSite struct {
	ID    string `json:"id"`
	Seam  int    `json:"seam"`
	Guard int    `json:"guard"`
}

type probeKey struct {
	expr *syntax.Node
	form scriptsite.Form
}

func (c *instrumented) planProbes(plan mutation.Plan) {
	probes := map[probeKey]*probe{}
	for _, site := range plan.Sites {
		code, mutants := site.Code.(*scriptsite.Site), script.Mutants(site, false)
		if why := obstacle(code); why != "" {
			for i := range mutants {
				mutants[i].NotViable = why
			}
			c.mutants = append(c.mutants, mutants...)
			continue
		}
		key := probeKey{code.Expr, code.Form}
		if probes[key] == nil {
			probes[key] = c.newProbe(code)
			if site.Unsure == "" && calledAsWritten(code) && inOnePackage(plan.Dir, code.Expr.File(), code.Guard.Module.File) {
				c.mark(code.Guard).counted = true
				probes[key].Counted = c.mark(code.Guard).number
			}
		}
		p := probes[key]
		c.mutants = append(c.mutants, slices.DeleteFunc(mutants, func(m mutation.Mutant) bool {
			return m.Kind == evidence.NoReturn && len(p.code.Exits) == 0
		})...)
		entry := probeSite{ID: site.ID, Seam: c.seamOf(code)}
		if code.Among {
			c.mark(code.Guard).among = true
			entry.Guard = c.mark(code.Guard).number
		}
		p.Sites, p.Raises = append(p.Sites, entry), p.Raises || code.Raises
	}
	if len(probes) == 0 {
		return
	}
	// A call through another seam must be known for one, or it would count as unsure.
	for _, site := range plan.Map.Sites {
		if code := site.Code.(*scriptsite.Site); probes[probeKey{code.Expr, code.Form}] != nil {
			c.seamOf(code)
		}
	}
}

// obstacle says why a site cannot be instrumented, or gives "".
func obstacle(site *scriptsite.Site) string {
	n := site.Expr
	switch {
	case site.Form == scriptsite.Call && (n.Kind != syntax.Call || n.Text == "tag" || has(n.X, syntax.Await) || has(n.X, syntax.Yield) || n.X.Is(syntax.Super)):
		return "the guard is picked by an expression that cannot be put behind a switch"
	case site.Form == scriptsite.Call && site.Among && (site.Guard == nil || !enclosable(site.Guard) || generates(site.Guard)):
		return "the guard cannot be told from the others that are called there"
	case site.Form == scriptsite.Wrap && site.Next == nil && !n.Parent.Is(syntax.Def):
		return "the handler that the guard wraps could not be found"
	case n.Kind == syntax.Def && n.Text == "method" || n.Kind == syntax.Spread:
		return "the middleware is not written as a value"
	}
	return ""
}

func (c *instrumented) newProbe(site *scriptsite.Site) *probe {
	chained := site.Expr.Parent.Is(syntax.Attr) && slices.Contains([]string{"then", "catch", "finally"}, site.Expr.Parent.Text)
	p := &probe{
		code: site, Allow: site.Allow, Tested: len(site.Tests) > 0, Data: site.Data, Fallible: site.Fallible,
		Promised: site.Await != nil || chained || site.Guard != nil && site.Guard.Async && !site.Among,
	}
	if site.Form == scriptsite.Call {
		allows, opened := script.ObjectAllows(site)
		if p.NullRefuses = p.Tested && (allows && !opened || !allows && opened && site.Allow == "true"); opened {
			p.Allow = "" // no plain value has the fields that the site reads
		}
	}
	if site.Form == scriptsite.Call || site.Form == scriptsite.Inline {
		c.mark(site.Expr.In).holdsSite = true
	}
	c.table.Probes = append(c.table.Probes, p)
	return p
}

// seamOf marks the function that a call must come through, and gives its number.
func (c *instrumented) seamOf(site *scriptsite.Site) int {
	for f := site.Expr.In; site.Seam != nil && f.Node != nil; f = f.Outer {
		if f == site.Seam {
			return anySeam
		}
	}
	switch {
	case site.Seam == nil || site.Seam == site.Expr.In:
		return anySeam
	case !enclosable(site.Seam):
		return unmarkedSeam
	}
	c.mark(site.Seam).seam = true
	return c.mark(site.Seam).number
}

func (c *instrumented) rewriteSite(number int, p *probe) {
	site, n := p.code, p.code.Expr
	open := func(probe string) string { return fmt.Sprintf("__verify.%s(%d, ", probe, number) }
	switch site.Form {
	case scriptsite.Call, scriptsite.Inline:
		name := map[scriptsite.Form]string{scriptsite.Call: "test", scriptsite.Inline: "inline"}[site.Form]
		if site.Form == scriptsite.Inline && n.IsLabel() {
			c.rewriteSwitch(site, open(name)+frame)
			return
		}
		for _, test := range site.Tests {
			c.rewriteTest(test.Expr, fmt.Sprintf("%s%s, %t, ", open(name), frame, test.Allow))
		}
		if site.Form == scriptsite.Call {
			c.rewriteCall(n, open("call"))
		}
	case scriptsite.Use:
		switch {
		case n.Parent.Is(syntax.Call) && n.Parent.Last() == "UseGuards":
			c.wrap(n.Parent, open("guarded"), ")")
			c.wrap(n, open("guard"), ")")
		case n.Parent.Is(syntax.Pair) && n.Parent.Text == "useClass":
			c.wrapValue(n, open("globalGuard"))
		default:
			c.wrapValue(n, open("use"))
		}
	case scriptsite.Wrap:
		if site.Next == nil {
			c.wrapValue(n, open("decorator"))
		} else {
			c.wrapValue(n, open("outer"))
			c.wrapValue(site.Next, open("inner"))
		}
	}
}

// rewriteTest wraps a condition. For a case of a switch, which has only its label's
// text, the label is replaced by the switch's value where the case is to be taken.
func (c *instrumented) rewriteTest(test *syntax.Node, open string) {
	if !test.IsLabel() {
		c.wrap(test, open+"(", "))")
		return
	}
	value := frame + ".switched"
	c.wrap(test.X, value+" = (", ")")
	c.wrap(test, open+value+" === (", ")) ? "+value+" : NaN")
}

// rewriteSwitch wraps the value of a switch that admits some labels, or denies them. A mutant gives it one that gets through.
func (c *instrumented) rewriteSwitch(site *scriptsite.Site, open string) {
	var labels []string
	for _, test := range site.Tests {
		labels = append(labels, strings.Join(strings.FieldsFunc(test.Expr.Source(), func(r rune) bool { return r == '\n' || r == '\r' }), " "))
	}
	value, through := frame+".switched", "NaN"
	if site.Tests[0].Allow {
		through = labels[len(labels)-1]
	}
	matches := fmt.Sprintf("[%s].includes(%s)", strings.Join(labels, ", "), value)
	c.wrap(site.Expr.X, "("+value+" = (", fmt.Sprintf("), Boolean(%s, %t, %s)) === %s ? %s : %s)", open, site.Tests[0].Allow, matches, matches, value, through))
}

// rewriteCall turns g(a) into probe((...args) => g(...args))(a). The arguments stay
// where they are, since they may await or yield.
func (c *instrumented) rewriteCall(call *syntax.Node, open string) {
	source := call.In.Module.Source
	args, depth := call.X.End, bytes.Count(source[call.Start:call.X.Start], []byte("("))
	for ; args < call.End && (source[args] != '(' || depth > 0); args++ {
		if char := source[args]; char == '<' || char == '(' {
			depth++
		} else if char == ')' || char == '>' && source[args-1] != '=' {
			depth--
		}
	}
	c.fileOf(call.In.Module).Wrap(call.Start, args, open+frame+", (...__verifyArgs) => ", "(...__verifyArgs))")
}

// wrapValue puts a probe around an expression, which may be a shorthand property.
func (c *instrumented) wrapValue(n *syntax.Node, open string) {
	if n.Parent.Is(syntax.Pair) && n.Parent.Start == n.Start {
		open = n.Parent.Text + ": " + open
	}
	c.wrap(n, open, ")")
}

// rewriteExits lets each exit of a refusing branch be lost. An exit may serve several sites.
func (c *instrumented) rewriteExits() {
	var exits []*syntax.Node
	probes, restore := map[*syntax.Node][]string{}, map[*syntax.Node]string{}
	for i, p := range c.table.Probes {
		for _, exit := range p.code.Exits {
			if probes[exit] == nil {
				exits = append(exits, exit)
			}
			probes[exit] = append(probes[exit], fmt.Sprint(i))
			if set := p.code.Expr.Statement(); p.Raises && p.Data && set.Is(syntax.Assign) && !set.Declares && set.X.Is(syntax.Name) {
				restore[exit] += set.X.Text + " ??= __verify.standIn();"
			}
		}
	}
	for _, exit := range exits {
		lost := fmt.Sprintf("if (__verify.lost(%s, %s)) {%s} else ", frame, strings.Join(probes[exit], ", "), restore[exit])
		switch {
		case exit.Text == "implicit":
		case exit.Kind == syntax.Return && exit.X != nil:
			c.wrap(exit, "{let __verifyResult;", ";"+lost+"return __verifyResult}")
			c.fileOf(exit.In.Module).Replace(exit.Start, exit.Start+len("return"), "__verifyResult = ")
		default:
			c.wrap(exit, "{"+lost, "}")
		}
	}
}
