package script

import (
	"fmt"
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// The kinds of sabotage.
const (
	EmptyFunction   evidence.MutantKind = "empty-function"
	NegateCondition evidence.MutantKind = "negate-condition"
	DropStatement   evidence.MutantKind = "drop-statement"
)

// excerptRunes is how much of a piece of code a mutant's description quotes.
const excerptRunes = 60

// SiteMutant describes one mutant of a site.
func SiteMutant(site wiring.Site, kind evidence.MutantKind) mutation.Mutant {
	change := map[evidence.MutantKind]string{
		evidence.Dead:      "%s does not run and counts as having allowed",
		evidence.Ignored:   "%s runs and its refusal is discarded",
		evidence.NoReturn:  "execution goes on after %s has refused",
		evidence.FailOpen:  "an error in %s counts as allowed",
		evidence.Unawaited: "%s is not awaited",
	}[kind]
	return mutation.Mutant{
		ID: site.ID + "/" + string(kind), Site: site.ID, Kind: kind,
		File: site.File, Line: site.Line, Change: fmt.Sprintf(change, site.Guard),
	}
}

// Sabotage describes the sabotage of a function, a condition or a statement.
func Sabotage(kind evidence.MutantKind, file string, source []byte, node *sitter.Node) mutation.Mutant {
	change := map[evidence.MutantKind]string{
		EmptyFunction:   "the body of `%s` is emptied",
		NegateCondition: "the condition `%s` is negated",
		DropStatement:   "the statement `%s` is dropped",
	}[kind]
	end := node.EndByte()
	if body := node.ChildByFieldName("body"); kind == EmptyFunction && body != nil {
		end = body.StartByte()
	}
	text := []rune(strings.Join(strings.Fields(string(source[node.StartByte():end])), " "))
	if len(text) > excerptRunes {
		text = append(text[:excerptRunes], '…')
	}
	return mutation.Mutant{
		ID:   fmt.Sprintf("%s:%d:%s", file, node.StartByte(), kind),
		Kind: kind, File: file, Line: int(node.StartPosition().Row) + 1,
		Change: fmt.Sprintf(change, string(text)),
	}
}

// Grammar tells Changed what the nodes of a language are.
type Grammar struct {
	// Function is true of a node whose "body" field runs when it is called.
	Function func(*sitter.Node) bool
	// Statement is true of a node that stands in a list of statements.
	Statement func(*sitter.Node) bool
	// Condition gives the condition on which a node branches, or nil.
	Condition func(*sitter.Node) *sitter.Node
}

// Change is the code on the changed lines of one file, in source order.
type Change struct {
	// Statements holds the innermost statement of each changed token, unless a
	// function is nearer. Entered holds those nearer functions. To run one of
	// either is to execute changed code.
	Statements, Entered []*sitter.Node
	// Functions holds the innermost function of each changed token, and
	// Conditions every condition with a changed token.
	Functions, Conditions []*sitter.Node
}

// Changed finds the code on the given lines. Comments and blank lines are none.
func Changed(root *sitter.Node, lines []mutation.Lines, grammar Grammar) Change {
	finder := changeFinder{lines: lines, grammar: grammar}
	finder.visit(root, nil, nil)
	return finder.change
}

type changeFinder struct {
	lines   []mutation.Lines
	grammar Grammar
	change  Change
}

// visit descends with the nearest statement and function; statement is nil
// where the function is nearer.
func (f *changeFinder) visit(node, statement, function *sitter.Node) {
	if node.IsExtra() || !f.touches(node) {
		return
	}
	if f.grammar.Function(node) {
		statement, function = nil, node
	} else if f.grammar.Statement(node) {
		statement = node
	}
	if condition := f.grammar.Condition(node); condition != nil && f.touches(condition) {
		addNode(&f.change.Conditions, condition)
	}
	if node.ChildCount() == 0 {
		addNode(&f.change.Functions, function)
		addNode(&f.change.Statements, statement)
		if statement == nil {
			addNode(&f.change.Entered, function)
		}
	}
	for i := range node.ChildCount() {
		f.visit(node.Child(i), statement, function)
	}
}

func (f *changeFinder) touches(node *sitter.Node) bool {
	first, last := int(node.StartPosition().Row)+1, int(node.EndPosition().Row)+1
	return slices.ContainsFunc(f.lines, func(l mutation.Lines) bool { return l.First <= last && first <= l.Last })
}

func addNode(nodes *[]*sitter.Node, node *sitter.Node) {
	if node == nil {
		return
	}
	for _, known := range slices.Backward(*nodes) {
		if known.Id() == node.Id() {
			return
		}
	}
	*nodes = append(*nodes, node)
}
