package script

import (
	"bytes"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
)

func insert(near *syntax.Node, offset int, text string) evidence.Edit {
	return replace(near, offset, offset, text)
}

// replace makes an edit in near's file, with that file's line endings.
func replace(near *syntax.Node, start, end int, text string) evidence.Edit {
	if bytes.Contains(near.In.Module.Source, []byte("\r\n")) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	return evidence.Edit{File: near.File(), Start: start, End: end, Text: text}
}

// lineEnd gives the offset at which the line that holds n's end ends, and whether
// only a semicolon or a comment lies between.
func lineEnd(n *syntax.Node) (offset int, alone bool) {
	rest, _, _ := bytes.Cut(n.In.Module.Source[n.End:], []byte("\n"))
	rest = bytes.TrimSuffix(rest, []byte("\r"))
	tail := strings.TrimLeft(string(rest), "; \t")
	return n.End + len(rest), tail == "" || strings.HasPrefix(tail, "#") || strings.HasPrefix(tail, "//")
}

func startsLine(n *syntax.Node) bool {
	_, column := n.In.Module.Position(n.Start)
	return column == len(n.Indent())
}

// lineAfter adds a statement after s, which must have its lines to itself.
func (a *analysis) lineAfter(s *syntax.Node, text string) []evidence.Edit {
	end, alone := lineEnd(s)
	if !alone || !startsLine(s) {
		return nil
	}
	return []evidence.Edit{insert(s, end, "\n"+s.Indent()+text)}
}

func (a *analysis) statement(text string, like *syntax.Node) string {
	if a.Dialect.Braces && bytes.Contains(like.In.Module.Source, []byte(";\n")) {
		return text + ";"
	}
	return text
}

// withoutConstant takes the constant operand out of a condition that it decides.
func (a *analysis) withoutConstant(way turn) []evidence.Edit {
	cond := way.cond
	if gate := cond.Parent; gate.Is(syntax.And, syntax.Or) && gate.X == cond {
		return []evidence.Edit{keepOnly(gate, gate.Y)}
	}
	if cond.Is(syntax.And, syntax.Or) {
		if _, known := decide(cond.X, a.constant); known {
			return []evidence.Edit{keepOnly(cond, cond.Y)}
		}
		return []evidence.Edit{keepOnly(cond, cond.X)}
	}
	gate := cond.Parent
	if !gate.Is(syntax.If) || !gate.Parent.Is(syntax.Block) || gate.Z != nil || way.value || len(gate.Y.List) == 0 || !cond.Is(syntax.Bool, syntax.Number) {
		return nil
	}
	first := gate.Y.List[0]
	body := string(gate.In.Module.Source[first.Start:gate.Y.End])
	if a.Dialect.Braces && strings.HasPrefix(gate.Y.Source(), "{") {
		body = strings.TrimSpace(strings.TrimSuffix(body, "}"))
	}
	body = strings.ReplaceAll(body, "\n"+first.Indent(), "\n"+gate.Indent())
	return []evidence.Edit{replace(gate, gate.Start, gate.End, body)}
}

// keepOnly puts one operand in the place of its And or Or.
func keepOnly(whole, kept *syntax.Node) evidence.Edit {
	text := kept.Source()
	if kept.Is(syntax.Or, syntax.Choice, syntax.Assign) {
		text = "(" + text + ")"
	}
	return replace(whole, whole.Start, whole.End, text)
}

// withExit raises or returns a refusal that was built and dropped.
func (a *analysis) withExit(dropped *syntax.Node) []evidence.Edit {
	word := "return "
	if w := wordsOf(dropped.Last()); dropped.Kind == syntax.Call && !w.any(replyWords) && !w.any(vocab("refusal result")) && (w.any(denials) || w.ends(vocab("error exception"))) {
		if word = "raise "; a.Dialect.Braces {
			word = "throw "
		}
	}
	return []evidence.Edit{insert(dropped, dropped.Start, word)}
}

// withReturn ends the refusing branch.
func (a *analysis) withReturn(c *check) []evidence.Edit {
	gate, toFirst := gateOf(c.readings[0].test)
	branch := gate.Z
	if toFirst == c.readings[0].refuse {
		branch = gate.Y
	}
	if gate.Kind != syntax.If || !branch.Is(syntax.Block) || len(branch.List) == 0 {
		return nil
	}
	last := branch.List[len(branch.List)-1]
	returnsValues := c.expr.In.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Return && n.X != nil })
	switch {
	case !isLog(last) && last.Is(syntax.Call, syntax.Await) && (returnsValues || a.Dialect.Braces && !strings.HasPrefix(branch.Source(), "{")):
		return []evidence.Edit{insert(last, last.Start, "return ")}
	case c.guard.allow == "null" && subject(c.readings[0].test).Is(syntax.Name):
		return a.lineAfter(last, a.statement("return "+subject(c.readings[0].test).Text, last))
	case returnsValues && !a.Dialect.Braces:
		return a.lineAfter(last, a.refusalLike(c))
	}
	return a.lineAfter(last, a.statement("return", last))
}

// withRethrow makes the handler that swallows a refusal raise it again.
func (a *analysis) withRethrow(c *check) []evidence.Edit {
	handler := handlerOf(c.expr, c.guard.names)
	if handler == nil || len(handler.Z.List) == 0 || a.Dialect.Braces && handler.X == nil {
		return nil
	}
	last, text := handler.Z.List[len(handler.Z.List)-1], "raise"
	if a.Dialect.Braces {
		text = a.statement("throw "+handler.X.Text, last)
	}
	if last.Source() == "pass" {
		return []evidence.Edit{replace(last, last.Start, last.End, text)}
	}
	return a.lineAfter(last, text)
}

// withVerdictTested makes a discarded verdict stop the work.
func (a *analysis) withVerdictTested(c *check) []evidence.Edit {
	s := c.expr.Statement()
	if _, alone := lineEnd(s); !alone || !startsLine(s) || c.guard.allow == "" || s.Kind == syntax.Assign && !s.X.Is(syntax.Name) {
		return nil
	}
	value, before := carrier(c.expr).Source(), ""
	switch {
	case s.Kind == syntax.Assign && s.X.Text != "_":
		value, before = s.X.Text, a.statement(strings.TrimSuffix(s.Source(), ";"), s)+"\n"+s.Indent()
	case c.guard.allow == "null" && a.Dialect.Braces:
		value, before = "refusal", a.statement("const refusal = "+value, s)+"\n"+s.Indent()
	case c.guard.allow == "null":
		value, before = "refusal", "refusal = "+value+"\n"+s.Indent()
	}
	exit := a.refusalLike(c)
	if c.guard.allow == "null" {
		exit = "return " + value
	}
	end := s.End
	if source := s.In.Module.Source; end < len(source) && source[end] == ';' {
		end++
	}
	return []evidence.Edit{replace(s, s.Start, end, before+a.gateText(value, c.guard.allow == "true", exit, s))}
}

func (a *analysis) gateText(value string, negate bool, exit string, like *syntax.Node) string {
	indent := like.Indent()
	step := indent
	if def := like.In.Node; def != nil && len(like.In.Body.List) > 0 {
		step = strings.TrimPrefix(like.In.Body.List[0].Indent(), def.Indent())
	}
	if !a.Dialect.Braces {
		if negate {
			value = "not " + value
		}
		return "if " + value + ":\n" + indent + step + exit
	}
	if negate {
		value = "!(" + value + ")"
	}
	return "if (" + value + ") {\n" + indent + step + a.statement(exit, like) + "\n" + indent + "}"
}

// refusalLike gives a statement that refuses the way that the file already does, where it does.
func (a *analysis) refusalLike(c *check) string {
	f := c.expr.In
	for _, body := range []*syntax.Node{f.Body, f.Module.Top.Body} {
		for n := range body.Deep() {
			if !n.Parent.Is(syntax.Block) || !a.isExit(n) || a.denialIn(n) == nil || strings.Contains(n.Source(), "\n") {
				continue
			}
			if !n.Has(func(part *syntax.Node) bool { return part.Kind == syntax.Name && !a.isVisible(part, f) }) {
				return strings.TrimSuffix(n.Source(), ";")
			}
		}
	}
	switch {
	case a.Dialect.Braces:
		return `throw new Error("forbidden")`
	case a.Values.Global(f.Module, "abort") != nil:
		return "abort(403)"
	case a.Values.Global(f.Module, "HTTPException") != nil:
		return "raise HTTPException(status_code=403)"
	}
	return `raise PermissionError("forbidden")`
}

// isVisible tells whether a name means the same at the start of f.
func (a *analysis) isVisible(name *syntax.Node, f *syntax.Func) bool {
	v := a.Values.Variable(name)
	return v == nil || v.Owner == f.Module.Top || a.isParam(name) && slices.ContainsFunc(f.Params, func(p *syntax.Node) bool { return p.Text == name.Text })
}

// swapped exchanges the text of two nodes.
func swapped(first, second *syntax.Node) []evidence.Edit {
	return []evidence.Edit{replace(first, first.Start, first.End, second.Source()), replace(second, second.Start, second.End, first.Source())}
}
