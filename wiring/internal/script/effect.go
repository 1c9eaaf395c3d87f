package script

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// weight is how much a call or a statement is worth protecting.
type weight int

const (
	trivial weight = iota
	// answering returns data.
	answering
	// plain is a call of which little is known.
	plain
	// changing changes something or starts work.
	changing
	// passing hands the work on to a handler or a tool.
	passing
	declaredEffect
)

var builtins = vocab(`len str int float bool dict list set tuple isinstance getattr hasattr repr format sorted min max sum any all range enumerate zip
	super type id join split strip lower upper encode decode startswith endswith replace dumps loads stringify parse keys values items
	String Number Boolean toString trim startsWith endsWith toLowerCase RegExp includes map filter now time resolve reject cast _ gettext`)

func (a *analysis) weightOf(n *syntax.Node) weight {
	switch n.Kind {
	case syntax.Call:
		return a.weightOfCall(n)
	case syntax.Assign:
		if n.X.Is(syntax.Index) && a.isShared(n.X.X) && !isLog(n) && !isScratch(n.X) {
			return changing
		}
	case syntax.Return, syntax.Yield:
		if n.X != nil && a.denialIn(n.X) == nil {
			return answering
		}
	}
	return trivial
}

func (a *analysis) weightOfCall(call *syntax.Node) weight {
	callees, name := funcsOf(a.targets[call]), wordsOf(call.Last())
	switch {
	case slices.ContainsFunc(callees, func(f *syntax.Func) bool { return a.effects[f] }):
		return declaredEffect
	case a.passesOn(call):
		return passing
	case strings.HasPrefix(chain(call), "subprocess.check_"):
		return changing
	case isLog(call) || isConstruction(call) || a.isRaise(call) || call.Parent.Is(syntax.Raise) || namesDenial(call.Last()):
		return trivial
	case len(callees) > 0 && strengthOf("", callees[0].Name) != unnamed, name.starts(vocab("is has")):
		return trivial
	case a.isDispatch(call):
		return passing
	case len(callees) == 0 && (builtins.has(call.Last()) || isReply(call)), isErrorReply(call):
		return trivial
	case a.transacts(call):
		return changing
	case isScratch(call) || isQuery(call) || a.Dialect.Braces && makesPart(call):
		return plain
	case makesIfAbsent(call):
		return changing
	case len(callees) == 0 && call.X.Is(syntax.Attr) && mutators.has(call.X.Text):
		if a.isShared(call.X.X) || call.X.Text == "delete" && len(call.List) == 0 || updatesRows(call) {
			return changing
		}
	case name.any(changeWords) && !name.starts(vocab("get is has")), slices.ContainsFunc(callees, a.changesState):
		return changing
	}
	return plain
}

// transacts tells a transaction whose callback makes a change.
func (a *analysis) transacts(call *syntax.Node) bool {
	return len(call.List) > 0 && call.List[len(call.List)-1].Is(syntax.Def) && slices.Contains(wordsOf(chain(call)), "transaction") &&
		call.List[len(call.List)-1].Func.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && a.weightOf(n) == changing })
}

// makesPart tells a call that puts a part of the program together, as createNoteRepository does. It has nothing to wait for.
func makesPart(call *syntax.Node) bool {
	name := wordsOf(call.Last())
	return name.starts(vocab("create")) && name.ends(vocab("repository service")) && call.Parent.Is(syntax.Assign, syntax.Attr) && call.Parent.Text != "then"
}

// makesIfAbsent tells a get_or_create whose result is dropped, so that it is there to create.
func makesIfAbsent(call *syntax.Node) bool {
	return slices.Equal(wordsOf(call.Last()), words{"get", "or", "create"}) && carrier(call).Parent.Is(syntax.Block)
}

// isScratch tells whether n works on something that lives for one request, or only saves time.
func isScratch(n *syntax.Node) bool {
	w := wordsOf(chain(n))
	return w.starts(requestWords) || w.any(vocab("cache cached environ seen attempts hits history"))
}

// isQuery tells whether a call sends a database a statement that is not seen to write.
func isQuery(call *syntax.Node) bool {
	if !wordsOf(call.Last()).starts(vocab("execute exec")) || !wordsOf(chain(call)).any(vocab("db database conn connection cursor cur session")) {
		return false
	}
	return !wordsOf(call.Last()).any(vocab("write")) && !slices.ContainsFunc(call.List, func(arg *syntax.Node) bool {
		return wordsOf(arg.Root().Text).starts(vocab("insert update delete drop alter replace truncate"))
	})
}

// updatesRows tells Django's update of a query set, which takes keywords alone, from that of a dictionary or a set.
func updatesRows(call *syntax.Node) bool {
	rows := wordsOf(chain(call.X.X))
	return call.X.Text == "update" && !call.X.X.Is(syntax.Name) && (slices.Contains(rows, "objects") || rows.ends(vocab("set filter"))) &&
		len(call.List) > 0 && !slices.ContainsFunc(call.List, func(arg *syntax.Node) bool { return arg.Kind != syntax.Pair })
}

// isReply tells whether a call writes the response.
func isReply(call *syntax.Node) bool {
	w := wordsOf(chain(call))
	return w.any(replyWords) || w.ends(vocab("error")) || slices.Equal(w, words{"messages", "add", "message"})
}

// isErrorReply tells whether a call turns the caller away, even if it is named for making or sending.
func isErrorReply(call *syntax.Node) bool {
	name := wordsOf(call.Last())
	if slices.ContainsFunc(call.List, isErrorStatus) && (call.Last() == "status" || replyWords.has(call.List[0].Text)) {
		return true
	}
	return name.ends(vocab("error redirect")) || name.any(vocab("error")) && name.ends(replyWords)
}

// sendsErrorStatus tells a reply such as res.status(500).json(…).
func sendsErrorStatus(call *syntax.Node) bool {
	return isReply(call) && call.Has(func(n *syntax.Node) bool { return isErrorStatus(n) && n.Parent.Is(syntax.Call) })
}

func isErrorStatus(n *syntax.Node) bool {
	return n.Kind == syntax.Number && len(n.Text) == 3 && n.Text >= "400" && n.Text < "600"
}

// typeName matches what a generic function is given in brackets.
var typeName = regexp.MustCompile(`^([A-Z]|[A-Z]\w*[a-z]\w*|str|int|bytes)$`)

// isDispatch tells whether a call runs a function that was looked up in a table or by name.
func (a *analysis) isDispatch(call *syntax.Node) bool {
	callee := call.X
	if d := a.Values.Definitions(callee); callee.Is(syntax.Name) && len(d) > 0 && d[0].Kind == syntax.Assign && d[0].In == call.In {
		callee = d[0].Y
	}
	return callee.Is(syntax.Index) && (!callee.Y.Is(syntax.Name) || !typeName.MatchString(callee.Y.Text)) || callee.Is(syntax.Call) && (callee.Last() == "get" || callee.Last() == "getattr")
}

// isShared tells whether n is kept beyond the run of its function: a variable from
// outside it, or a field, unless the object is still being made.
func (a *analysis) isShared(n *syntax.Node) bool {
	root := n.Root()
	if !root.Is(syntax.Name) {
		return root.Is(syntax.Self) && !values.IsConstructor(n.In)
	}
	v := a.Values.Variable(root)
	return v != nil && (v.Owner != n.In || wordsOf(root.Text).any(vocab("db store repo repository")) && !a.isLocalValue(root))
}

// changesState tells whether f itself writes to something shared.
func (a *analysis) changesState(f *syntax.Func) bool {
	return !values.IsConstructor(f) && !wordsOf(f.Name).starts(vocab("get load find fetch read lookup resolve current")) && f.Body.Has(func(n *syntax.Node) bool {
		if n.Kind == syntax.Call {
			return n.X.Is(syntax.Attr) && mutators.has(n.X.Text) && a.isShared(n.X.X) && !isLog(n) && !isScratch(n)
		}
		return n.Kind == syntax.Assign && a.weightOf(n) == changing
	})
}

// heaviest gives the node most worth protecting, and its weight. Of equals it gives
// the first, but of plain calls one whose result is returned.
func (a *analysis) heaviest(nodes []*syntax.Node) (*syntax.Node, weight) {
	var best *syntax.Node
	most := trivial
	for _, n := range nodes {
		if w := a.weightOf(n); w > most || w == plain && most == plain && carrier(n).Parent.Is(syntax.Return) {
			best, most = n, w
		}
	}
	return best, most
}

// listsError tells whether a call adds a message to a function's own list of errors.
func listsError(n *syntax.Node) bool {
	return n.Kind == syntax.Call && n.X.Is(syntax.Attr) && n.X.X.Is(syntax.Name) && vocab("append push").has(n.X.Text) && wordsOf(n.X.X.Text).ends(vocab("errors"))
}

// isBail tells whether statements do no work of their own, as on the way out after a refusal.
func (a *analysis) isBail(list []*syntax.Node) bool {
	return !slices.ContainsFunc(list, func(s *syntax.Node) bool {
		return s.Has(func(n *syntax.Node) bool {
			w := a.weightOf(n)
			return w >= passing || w >= plain && !n.Parent.Is(syntax.Call, syntax.Pair, syntax.String) && a.denialIn(n) == nil && !wordsOf(n.Last()).any(refusalish) && !listsError(n) && !isFailedResult(n)
		})
	})
}

// effectName names an effect in the code's own terms.
func (a *analysis) effectName(n *syntax.Node) string {
	if edges := a.targets[n]; len(edges) == 1 && !edges[0].unsure && !a.passesOn(n) && !a.isDispatch(n) {
		return a.nameOf(edges[0].to)
	}
	if n.Kind == syntax.Call {
		return n.X.Brief()
	}
	return n.Brief()
}

// sameEffect tells whether two nodes do the same work.
func (a *analysis) sameEffect(n, other *syntax.Node) bool {
	if n.Kind != syntax.Call || other.Kind != syntax.Call {
		return n == other
	}
	if n.Last() == other.Last() && (a.passesOn(n) != a.passesOn(other) || sendsErrorStatus(n) != sendsErrorStatus(other)) {
		return false // next(error) is no next(), and status(500) no status(200)
	}
	if transmits(n) && transmits(other) && (n.Source() != other.Source() || n != other && wordsOf(n.Source()).any(negatives)) {
		return false
	}
	return a.effectName(n) == a.effectName(other) || a.weightOf(n) == passing && a.weightOf(other) == passing ||
		n.X.Is(syntax.Attr) && other.X.Is(syntax.Attr) && n.X.Text == other.X.Text && (a.isNameFor(n.X.X, other.X.X) || a.isNameFor(other.X.X, n.X.X))
}

// transmits tells a write to a connection. What that does depends on the message.
func transmits(call *syntax.Node) bool {
	return call.X.Is(syntax.Attr) && vocab("write send").has(call.X.Text) && vocab("socket sock connection conn ws").has(call.X.X.Last())
}

// isNameFor tells whether a local variable is set once, to what value spells out.
func (a *analysis) isNameFor(name, value *syntax.Node) bool {
	if !name.Is(syntax.Name) || value.Is(syntax.Name) {
		return false
	}
	given := a.onlyValue(name)
	return given != nil && given.In == name.In && given.Source() == value.Source()
}

// without gives the nodes of one set that another lacks, in source order.
func without[V any](set map[*syntax.Node]V, other map[*syntax.Node]bool) []*syntax.Node {
	var rest []*syntax.Node
	for n := range set {
		if !other[n] {
			rest = append(rest, n)
		}
	}
	slices.SortFunc(rest, func(n, m *syntax.Node) int {
		return cmp.Or(n.Start-m.Start, m.End-n.End, int(m.Kind)-int(n.Kind))
	})
	return rest
}
