package requirements

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

type blockKind int

const (
	headingBlock blockKind = iota
	proseBlock
	itemBlock
	tableBlock
	gherkinBlock
	ruleBlock
	detailsStart
	detailsEnd
	// sectionBlock is a heading with all that stands under it.
	sectionBlock
)

// block is one piece of a text. Quotes, comments and code give none.
type block struct {
	span
	kind blockKind
	line int
	// level and class are a heading's.
	level int
	class class
	// children holds what is nested in an item, a table's rows, a row's cells or a section's content.
	children []*block
}

// parser turns Markdown into blocks.
type parser struct {
	blocks []*block
	html   htmlState
	// depth counts the open lists and the texts within texts.
	depth int
	err   error
}

// page is one text that goldmark has parsed.
type page struct {
	*parser
	*tidied
}

var (
	gherkinFence = regexp.MustCompile(`(?i)^(?:gherkin|feature|cucumber)$`)
	alertMarker  = regexp.MustCompile(`^\[![A-Za-z]+\]`)
)

// parse appends the blocks of lines, the first of which has that number.
func (p *parser) parse(lines []string, first int) {
	t, err := tidy(lines, first)
	if err != nil {
		p.err = err
		return
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	page{p, t}.readChildren(markdown.Parser().Parse(text.NewReader(t.text)))
}

func (p page) readChildren(n ast.Node) {
	if p.depth++; p.depth > MaxDepth+1 {
		p.err = tooDeep(p.lineOf(n))
	}
	for c := n.FirstChild(); c != nil && p.err == nil; c = c.NextSibling() {
		p.read(c)
	}
	p.depth--
}

func (p page) read(n ast.Node) {
	if raw, ok := n.(*ast.HTMLBlock); ok {
		p.readHTML(p.rawText(raw), p.lineOf(n))
		return
	}
	if p.html.hidden > 0 {
		p.html.hide(p.rawText(n))
		return
	}
	switch n := n.(type) {
	case *ast.Heading:
		p.emit(headingBlock, n).level = n.Level
	case *ast.Paragraph, *ast.TextBlock:
		p.emit(proseBlock, n)
	case *ast.List:
		for item := n.FirstChild(); item != nil && p.err == nil; item = item.NextSibling() {
			p.readItem(item, n.IsOrdered() && n.ChildCount() == 1)
		}
	case *east.Table:
		p.readTable(n)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		p.readCode(n)
	case *ast.ThematicBreak:
		p.blocks = append(p.blocks, &block{kind: ruleBlock})
	case *ast.Blockquote:
		// An alert is the author's own text; any other quote is someone else's.
		if first := n.FirstChild(); first != nil && alertMarker.MatchString(p.rawText(first)) {
			p.readAlert(n)
		}
	}
}

func (p page) emit(kind blockKind, n ast.Node) *block {
	b := &block{kind: kind, span: flatten(n, p.text), line: p.lineOf(n)}
	p.blocks = append(p.blocks, b)
	return b
}

// nested gives the blocks inside a node.
func (p page) nested(n ast.Node) []*block {
	outer := p.blocks
	p.blocks = nil
	p.readChildren(n)
	inner := p.blocks
	p.blocks = outer
	return inner
}

// readItem reads a list item. One that is numbered and alone may be a heading: "3. Requirements".
func (p page) readItem(n ast.Node, mayBeHeading bool) {
	item := &block{kind: itemBlock, line: p.lineOf(n), children: p.nested(n)}
	if len(item.children) > 0 && item.children[0].kind <= proseBlock {
		item.span, item.children = item.children[0].span, item.children[1:]
	}
	if mayBeHeading && len(item.children) == 0 && isLabel(item.text()) && classify(item.text(), bareLevel) != unknown {
		item.kind = proseBlock
	}
	p.blocks = append(p.blocks, item)
}

// readAlert keeps only the links of an alert, which is a remark and no criterion.
func (p page) readAlert(n ast.Node) {
	for _, b := range p.nested(n) {
		p.blocks = append(p.blocks, &block{kind: proseBlock, span: span{linkable: b.linkable}})
	}
}

func (p page) readTable(n *east.Table) {
	table := &block{kind: tableBlock, line: p.lineOf(n)}
	for r := n.FirstChild(); r != nil; r = r.NextSibling() {
		row := &block{line: p.lineOf(r)}
		for cell := r.FirstChild(); cell != nil; cell = cell.NextSibling() {
			row.children = append(row.children, &block{span: flatten(cell, p.text)})
		}
		table.children = append(table.children, row)
	}
	p.blocks = append(p.blocks, table)
}

// readCode keeps Gherkin, and a list that became code by being indented too far.
func (p page) readCode(n ast.Node) {
	lines := strings.Split(p.rawText(n), "\n")
	language := ""
	fenced, isFenced := n.(*ast.FencedCodeBlock)
	if isFenced {
		language = string(fenced.Language(p.text))
	}
	switch {
	case gherkinFence.MatchString(language) || language == "" && looksLikeGherkin(lines) || !isFenced && isStep(strings.TrimSpace(lines[0])):
		p.blocks = append(p.blocks, &block{kind: gherkinBlock, line: p.lineOf(n), span: span{lines: lines}})
	case !isFenced && listMarker.MatchString(strings.TrimSpace(lines[0])):
		p.parse(lines, p.lineOf(n))
	}
}

func (p page) rawText(n ast.Node) string {
	raw := string(n.Lines().Value(p.text))
	if h, ok := n.(*ast.HTMLBlock); ok && h.HasClosure() {
		raw += string(h.ClosureLine.Value(p.text))
	}
	return raw
}

// lineOf gives the line on which a block's text starts.
func (p page) lineOf(n ast.Node) int {
	for ; n != nil && n.Type() != ast.TypeInline; n = n.FirstChild() {
		if n.Lines().Len() > 0 {
			i, exact := slices.BinarySearch(p.starts, n.Lines().At(0).Start)
			if !exact {
				i--
			}
			return p.numbers[i]
		}
	}
	return p.numbers[0]
}
