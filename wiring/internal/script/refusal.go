package script

import (
	"slices"
	"strings"
	"unicode"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// denialIn gives the part of n that speaks of refusing someone, or nil: a 401,
// a PermissionError, "not allowed", or a helper or a variable that holds one. It
// gives a mere message only where there is nothing firmer.
func (a *analysis) denialIn(n *syntax.Node) *syntax.Node {
	denial, known := a.denials[n]
	if !known {
		denial = a.denialWithin(n, 2)
		a.denials[n] = denial
	}
	return denial
}

func (a *analysis) denialWithin(n *syntax.Node, depth int) *syntax.Node {
	var message *syntax.Node
	for part := range n.All() {
		switch part.Kind {
		case syntax.Number:
			if denialCodes.has(part.Text) && !labelsPage(part) {
				return part
			}
		case syntax.String:
			if message == nil && !isKeyOfNothing(part) && !tellsOfSuccess(part) && (namesDenial(part.Text) || denialCodes.has(strings.SplitN(part.Text, " ", 2)[0])) {
				message = part
			}
		case syntax.Def:
			// A refusal may be kept for later, as in "error = () => unauthorized()".
			if body := part.Func.Body.List; part.Parent.Is(syntax.Assign) && !part.Parent.Declares && len(body) == 1 && body[0].Text == "implicit" && a.denialWithin(body[0], depth) != nil {
				return part
			}
		case syntax.Pair:
			if part.Y.Is(syntax.Bool) && (part.Y.Text == "true" && denials.has(part.Text) || part.Y.Text == "false" && part.Text == "allowed") {
				return part
			}
		case syntax.Name, syntax.Attr:
			if !isTarget(part) && (isSpokenDenial(part) || depth > 0 && a.standsForDenial(part, depth-1)) {
				return part
			}
		}
	}
	return message
}

// isMessage tells a denial that is only words, and not even the name of a status, as in {code: "FORBIDDEN"}.
func isMessage(denial *syntax.Node) bool {
	return denial.Kind == syntax.String && (denial.Parent.Text != "code" || !vocab("UNAUTHORIZED FORBIDDEN").has(denial.Text))
}

// isSpokenDenial tells whether a Name or an Attr refuses by its name: it is raised, it is a
// deed that is done, or it stands for a refusal and is not merely looked at.
func isSpokenDenial(n *syntax.Node) bool {
	called := n.Parent.Is(syntax.Call) && n.Parent.X == n
	if !namesDenial(n.Text) {
		status := strings.TrimLeftFunc(n.Text, func(r rune) bool { return !unicode.IsDigit(r) })
		return called && n.Parent.Parent.Is(syntax.Return, syntax.Raise) && denialCodes.has(status)
	}
	capital := unicode.IsUpper(rune(n.Text[0]))
	switch {
	case n.Statement().Kind == syntax.Raise:
		return true
	case called && wordsOf(n.Text).starts(askVerbs):
		return false
	case called && (!wordsOf(n.Text).starts(vocab("get list find load count fetch add remove update")) && !capital || n.Parent.Parent.Is(syntax.Return)):
		return true
	case wordsOf(n.Text).ends(vocab("limit")) && n.Statement().Kind != syntax.Return && !called && n.Parent.Is(syntax.Call) && !isReply(n.Parent):
		return false // a setting, such as login_rate_limit
	}
	copied := n.Parent.Is(syntax.Assign) && n.Parent.X.Last() == n.Text
	return isNameOfDenial(n.Text) && !copied && (capital || !n.Parent.Is(syntax.Attr, syntax.Not, syntax.Compare, syntax.And, syntax.Index, syntax.If))
}

// labelsPage tells a status that is only set, and not sent, for some paths: those of an application's own error pages.
func labelsPage(status *syntax.Node) bool {
	call := status.Parent
	if !call.Is(syntax.Call) || call.Last() != "status" || !call.Parent.Is(syntax.Block) || len(call.Parent.List) > 1 || !call.Parent.Parent.Is(syntax.If) {
		return false
	}
	asked := wordsOf(call.Parent.Parent.X.Source())
	return asked.any(vocab("path url")) && !asked.any(subjects, identities, rightWords)
}

// tellsOfSuccess tells a text that is shown as good news, as in messages.success(request, "the token was revoked").
func tellsOfSuccess(text *syntax.Node) bool {
	for call := text.Parent; call.Is(syntax.Call); call = call.Parent {
		if call.Last() == "success" || call.Last() == "flash" && call.Arg(1, "category").Is(syntax.String) && call.Arg(1, "category").Text == "success" {
			return true
		}
	}
	return false
}

func isKeyOfNothing(n *syntax.Node) bool { return n.Parent.Is(syntax.Index, syntax.Compare) }

func isTarget(n *syntax.Node) bool { return n.Parent.Is(syntax.Assign) && n.Parent.X == n }

// standsForDenial looks into the helper, the error class or the variable that a name refers to.
func (a *analysis) standsForDenial(n *syntax.Node, depth int) bool {
	definitions := a.Values.Definitions(n)
	if len(definitions) != 1 || n.Parent.Is(syntax.Attr) || continuations.has(n.Text) && a.isParam(n) {
		return false
	}
	switch d := definitions[0]; d.Kind {
	case syntax.Assign:
		return (d.In.Node == nil || n.Parent.Is(syntax.Raise, syntax.Return, syntax.Block) || isConstruction(d.Y) && d.Y.Kind == syntax.Call) && !d.Y.Is(syntax.Def, syntax.Sequence) && (!d.Y.Is(syntax.Call, syntax.Await) || isConstruction(d.Y)) && a.denialWithin(d.Y, depth) != nil
	case syntax.Def:
		return slices.ContainsFunc(lead(d.Func.Body.List), func(s *syntax.Node) bool { return a.denialWithin(s, depth) != nil }) &&
			!d.Func.Body.Has(func(s *syntax.Node) bool { return s.Kind == syntax.If })
	case syntax.ClassDef:
		// A class that knows other statuses too is an error of any kind.
		for part := range d.Deep() {
			if part.Kind == syntax.Number && vocab("400 404 409 422 500").has(part.Text) {
				return false
			}
		}
		for part := range d.Deep() {
			if part.Kind == syntax.Number && denialCodes.has(part.Text) || part.Is(syntax.Name, syntax.Attr) && d.Y != nil && d.Y.Holds(part) && namesDenial(part.Text) {
				return d.Y != nil && wordsOf(d.Class.Name+"."+d.Y.Source()).any(vocab("error exception response"))
			}
		}
	}
	return false
}

// isConstruction tells whether n only builds a value, so that it is useless as a statement.
func isConstruction(n *syntax.Node) bool {
	if !n.Is(syntax.Call) {
		return n.Is(syntax.Sequence, syntax.Dict, syntax.String, syntax.Name)
	}
	name := n.Last()
	return n.Text == "new" || name == "jsonify" || name == "make_response" || name != "" && unicode.IsUpper(rune(name[0]))
}

// lead gives the statements of a list that run for certain, up to the first branch that does more than pick a value or log.
func lead(list []*syntax.Node) []*syntax.Node {
	var run []*syntax.Node
	for _, s := range list {
		switch s.Kind {
		case syntax.If:
			if !onlyPrepares(s) {
				return run
			}
		case syntax.Loop:
			return run
		case syntax.Try:
			return append(run, lead(s.X.List)...)
		case syntax.Block:
			run = append(run, lead(s.List)...)
		case syntax.Def, syntax.ClassDef:
		default:
			run = append(run, s)
		}
	}
	return run
}

// onlyPrepares tells a statement whose branches do no more than set variables or log.
func onlyPrepares(s *syntax.Node) bool {
	if !s.Is(syntax.If) {
		return s.Is(syntax.Assign) && s.X.Is(syntax.Name) && !s.Y.Is(syntax.Call, syntax.Await) || isLog(s)
	}
	return !slices.ContainsFunc(slices.Concat(statements(s.Y), statements(s.Z)), func(part *syntax.Node) bool { return !onlyPrepares(part) })
}

func statements(branch *syntax.Node) []*syntax.Node {
	switch {
	case branch == nil:
		return nil
	case branch.Kind == syntax.Block:
		return branch.List
	}
	return []*syntax.Node{branch}
}

// following gives the statements after s in its block, or after the chain of Ifs that s ends.
func following(s *syntax.Node) []*syntax.Node {
	for s.Parent.Is(syntax.If) {
		s = s.Parent
	}
	if !s.Parent.Is(syntax.Block) {
		return nil
	}
	return s.Parent.List[slices.Index(s.Parent.List, s)+1:]
}

// denialOf gives the denial that a list of statements starts with, or nil. One that
// is only logged counts if the list has no other, and leaves afterwards.
func (a *analysis) denialOf(list []*syntax.Node) (logged *syntax.Node) {
	for _, s := range lead(list) {
		switch d := a.denialIn(s); {
		case d == nil || a.isGuardCall(d):
		case !isLog(s):
			return d
		case logged == nil && a.leaves(list):
			logged = d
		}
	}
	return logged
}

// isGuardCall tells whether a word of denial is only the name of a check, as in deny_strangers().
// What makes a refusal is no check, even if it picks among messages.
func (a *analysis) isGuardCall(n *syntax.Node) bool {
	call := n.Parent
	return call.Is(syntax.Call) && call.X == n && slices.ContainsFunc(a.Values.Callees(call), func(v values.Value) bool {
		answers := call.Parent.Is(syntax.Return) && isNameOfDenial(n.Text) && (wordsOf(n.Text).ends(replyWords) || a.onlyAnswers(v.Func))
		makes := answers || values.IsConstructor(v.Func) || call.Parent.Is(syntax.Raise)
		return !makes && v.Func.Body.Has(func(s *syntax.Node) bool { return s.Is(syntax.If, syntax.Compare) }) && !a.leavesByRaising(v.Func)
	})
}

// chain gives the names in an expression such as a.b().c, joined by dots.
func chain(n *syntax.Node) string {
	switch {
	case n.Is(syntax.Attr):
		return chain(n.X) + "." + n.Text
	case n.Is(syntax.Call, syntax.Await, syntax.Index):
		return chain(n.X)
	case n.Is(syntax.Name, syntax.Self):
		return n.Text
	}
	return ""
}

// isLog tells whether a statement only logs or counts.
func isLog(s *syntax.Node) bool {
	if s.Is(syntax.Assign) {
		return wordsOf(chain(s.X)).any(logWords)
	}
	return s.Is(syntax.Call, syntax.Await) && wordsOf(chain(s)).any(logWords)
}

func lastName(path string) string {
	path = strings.ReplaceAll(path, "()", "")
	return path[strings.LastIndexAny(path, "./:")+1:]
}
