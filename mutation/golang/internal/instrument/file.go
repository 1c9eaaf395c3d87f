package instrument

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// file is one source file and the changes to it.
type file struct {
	pkg    *packages.Package
	syntax *ast.File
	tokens *token.File
	path   string
	source []byte
	// unusable says why the file cannot be rewritten, if so.
	unusable string
	changes  []*change
	rendered *rendering
}

func (t *Tree) file(pkg *packages.Package, pos token.Pos) *file {
	tokens := t.program.Fset.File(pos)
	if f := t.files[tokens]; f != nil {
		return f
	}
	f := &file{pkg: pkg, tokens: tokens, path: tokens.Name()}
	t.files[tokens] = f
	at := slices.IndexFunc(pkg.Syntax, func(s *ast.File) bool { return s.FileStart <= pos && pos <= s.FileEnd })
	switch {
	case at < 0 || pkg.Module == nil:
		f.unusable = "the code is in no Go module"
	case broken(pkg):
		f.unusable = "package " + pkg.PkgPath + " does not compile"
	default:
		var err error
		f.syntax = pkg.Syntax[at]
		if f.source, err = os.ReadFile(f.path); err != nil || len(f.source) != tokens.Size() {
			f.unusable = filepath.Base(f.path) + " has changed since it was analysed"
		}
	}
	return f
}

// broken reports whether a package is known not to compile. One that uses cgo
// is ill-typed only because the analysis does not read C.
func broken(pkg *packages.Package) bool {
	return pkg.IllTyped && !slices.ContainsFunc(pkg.Syntax, func(f *ast.File) bool {
		return slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	})
}

func (f *file) live() []*change {
	return slices.DeleteFunc(slices.Clone(f.changes), func(c *change) bool { return c.dropped })
}

func (f *file) offset(pos token.Pos) int { return f.tokens.Offset(pos) }

// text gives a node's source.
func (f *file) text(node ast.Node) []byte {
	if f.unusable != "" {
		return nil
	}
	return f.source[f.offset(node.Pos()):f.offset(node.End())]
}

// oneLine gives a node's source without comments and line breaks.
func (f *file) oneLine(node ast.Node) string {
	source := f.text(node)
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var words []string
	for _, tok, text := s.Scan(); tok != token.EOF; _, tok, text = s.Scan() {
		switch {
		case text == "" || tok == token.SEMICOLON:
			text = tok.String()
		case tok == token.STRING && text[0] == '`':
			text = strconv.Quote(strings.Trim(text, "`"))
		}
		words = append(words, text)
	}
	return strings.TrimSuffix(strings.Join(words, " "), " ;")
}

// excerpt gives the start of a node's source, for a person to read.
func (f *file) excerpt(node ast.Node) string {
	const most = 60
	text := []rune(strings.Join(strings.Fields(string(f.text(node))), " "))
	if len(text) > most {
		text = append(text[:most], '…')
	}
	return "`" + string(text) + "`"
}
