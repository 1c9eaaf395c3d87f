package gotest

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

var (
	containers = strings.Fields("Describe Context When DescribeTable")
	hooks      = strings.Fields("BeforeEach JustBeforeEach BeforeAll AfterEach JustAfterEach AfterAll")
	specWords  = strings.Fields("It Specify Entry")
)

// runsSpecs reports whether a test runs the Ginkgo specs of its package.
func runsSpecs(fn *ast.FuncDecl) bool {
	for n := range ast.Preorder(fn.Body) {
		if call, ok := n.(*ast.CallExpr); ok && strings.HasPrefix(lastName(call.Fun), "RunSpecs") {
			return true
		}
	}
	return false
}

// heading is what Ginkgo prints above a spec.
type heading struct{ titles, labels []string }

func (h heading) with(call *ast.CallExpr) heading {
	title := literal(call.Args[0])
	if lastName(call.Fun) == "When" {
		title = "when " + title
	}
	h = heading{append(slices.Clip(h.titles), title), slices.Clip(h.labels)}
	for _, arg := range call.Args[1:] {
		if label, ok := arg.(*ast.CallExpr); ok && lastName(label.Fun) == "Label" {
			for _, name := range label.Args {
				if !slices.Contains(h.labels, literal(name)) {
					h.labels = append(h.labels, literal(name))
				}
			}
		}
	}
	return h
}

func (h heading) String() string {
	if len(h.labels) == 0 {
		return strings.Join(h.titles, " ")
	}
	return strings.Join(h.titles, " ") + " [" + strings.Join(h.labels, ", ") + "]"
}

// specReader makes a suite's specs its subtests, where their titles are all written out.
type specReader struct {
	*Suite
	names *scope
	suite *wiring.Test
}

// readSpecs fills in the specs of the test that runs them. All else that is declared beside them goes into its frame.
func (s *Suite) readSpecs(suite *wiring.Test, names *scope) {
	suite.Frame = suite.Hash
	r := specReader{s, names, suite}
	for _, decl := range names.unnamed {
		suite.Hash = evidence.Digest(suite.Hash, names.hash(decl))
		if spec, ok := decl.(*ast.ValueSpec); ok && len(spec.Values) == 1 && titled(spec.Values[0]) != nil {
			r.read(names.files[decl], titled(spec.Values[0]), heading{}, "")
		} else {
			suite.Frame = evidence.Digest(suite.Frame, names.hash(decl))
		}
	}
	// Which of two specs with one title gets that name depends on the run.
	bearers := map[string]int{}
	for _, spec := range suite.Subtests {
		bearers[spec.ID]++
	}
	suite.Subtests = slices.DeleteFunc(suite.Subtests, func(spec wiring.Test) bool {
		if bearers[spec.ID] > 1 {
			suite.Frame = evidence.Digest(suite.Frame, spec.Hash)
		}
		return bearers[spec.ID] > 1
	})
}

// titled gives the container or the spec that a piece of syntax is, if its title is written out, or nil.
func titled(n ast.Node) *ast.CallExpr {
	if stmt, ok := n.(*ast.ExprStmt); ok {
		n = stmt.X
	}
	if call, ok := n.(*ast.CallExpr); ok && declaresSpecs(call) && len(call.Args) > 0 && literal(call.Args[0]) != "" {
		return call
	}
	return nil
}

func declaresSpecs(n ast.Node) bool {
	call, ok := n.(*ast.CallExpr)
	return ok && (slices.Contains(containers, lastName(call.Fun)) || slices.Contains(specWords, lastName(call.Fun)))
}

// read takes a container or a spec. setup is the hash of what the containers above it hold beside specs.
func (r specReader) read(file *ast.File, call *ast.CallExpr, above heading, setup string) {
	if above = above.with(call); slices.Contains(specWords, lastName(call.Fun)) {
		spec := r.span(file, call, literal(call.Args[0]))
		spec.ID, spec.Unit, spec.Hash = subtestID(*r.suite, above.String()), r.suite.Unit, evidence.Digest(setup, r.names.hash(call))
		r.suite.Subtests, r.sought[spec.ID] = append(r.suite.Subtests, spec), r.names.sought(call)
		return
	}
	parts, untitled := partsOf(call), false
	for _, part := range parts {
		if titled(part) == nil {
			setup = evidence.Digest(setup, r.names.hash(part))
			untitled = untitled || !onlySetsUp(part)
		}
	}
	if untitled {
		r.suite.Frame = evidence.Digest(r.suite.Frame, setup)
	}
	for _, part := range parts {
		if inner := titled(part); inner != nil {
			r.read(file, inner, above, setup)
		}
	}
}

// onlySetsUp reports whether a part of a container is known to declare no spec, as a hook, a variable, a decorator and a table's body are.
func onlySetsUp(part ast.Node) bool {
	switch part := part.(type) {
	case *ast.ExprStmt:
		call, ok := part.X.(*ast.CallExpr)
		return ok && slices.Contains(hooks, lastName(call.Fun))
	case *ast.CallExpr:
		return lastName(part.Fun) == "Label"
	case *ast.Ident:
		return part.Name == "Ordered" || part.Name == "Serial"
	case *ast.DeclStmt, *ast.AssignStmt, *ast.FuncLit:
		return !slices.ContainsFunc(slices.Collect(ast.Preorder(part)), declaresSpecs)
	}
	return false
}

// partsOf gives a container's arguments, with the statements of its body in place of that. A table's body is one part.
func partsOf(container *ast.CallExpr) []ast.Node {
	var parts []ast.Node
	for _, arg := range container.Args[1:] {
		body, ok := arg.(*ast.FuncLit)
		if !ok || lastName(container.Fun) == "DescribeTable" {
			parts = append(parts, arg)
			continue
		}
		for _, stmt := range body.Body.List {
			parts = append(parts, stmt)
		}
	}
	return parts
}
