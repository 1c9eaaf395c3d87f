package script

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/internal/textfile"
)

const largestUnread = 1 << 20

var (
	// calling matches the files that are not analysed and can call code: templates and components.
	calling = regexp.MustCompile(`\.(html?|jinja2?|j2|mako|ejs|pug|hbs|njk|tpl|liquid|vue|svelte|astro|coffee|pyx|ipynb)$`)
	// naming matches the settings in which a framework finds code by its dotted path.
	naming     = regexp.MustCompile(`\.(ini|cfg|toml|zcml|conf)$|(^|/)(serverless|template|openapi|swagger)\.(ya?ml|json)$`)
	calledName = regexp.MustCompile(`([A-Za-z_$][\w$]*)\(|[.:]([A-Za-z_$][\w$]*)`)
	// In a manual, shownUse matches the code by which a reader is told to use a name.
	manual    = regexp.MustCompile(`(^|/)docs?/.*\.(md|mdx|rst)$`)
	shownUse  = regexp.MustCompile(`(?m)^\s*(from \S+ import .*|import \{.*\} from.*|@\w+.*|\.\. auto\w+::.*)$|['"]\w+(\.\w+){2,}['"]`)
	codeSpan  = regexp.MustCompile("`[\\w.~]+(\\(\\))?`")
	addOnPath = regexp.MustCompile(`(^|/)(contrib|vendored|_vendor|third_?party)/`)
)

// mayRunUnseen tells whether code outside the analysis may run f: a template or a file that
// could not be read names it or one of its callers, or it is there for other projects to use.
func (a *analysis) mayRunUnseen(f *syntax.Func) bool {
	if a.unread == nil {
		a.readUnanalysed()
		a.findPlugins()
	}
	users := []*syntax.Func{f}
	for i := 0; i < len(users); i++ {
		user := users[i]
		if a.unread[user.Name] || a.isForUsers(user) || isPage(user) || a.plugins[user.Module] || a.isCalledByName(user) || addOnPath.MatchString(user.Module.File) || user.Class != nil && a.decider(user.Class) == user && a.unread[user.Class.Name] {
			return true
		}
		for _, e := range a.callers[user] {
			users = appendNew(users, e.at.In)
		}
	}
	return false
}

// findPlugins notes the modules that are loaded as entries of a list, from which code may pick any member.
func (a *analysis) findPlugins() {
	a.plugins = map[*syntax.Module]bool{}
	for _, user := range a.Values.Modules {
		if user.Role != syntax.Production {
			continue
		}
		for n := range user.Top.Body.All() {
			if n.Kind == syntax.Import && n.Parent.Is(syntax.Sequence) {
				a.plugins[n.Module] = true
			}
		}
	}
}

// isPage tells whether a function draws a page, which a framework finds by its file.
func isPage(f *syntax.Func) bool {
	return f.Name != "" && unicode.IsUpper(rune(f.Name[0])) && strings.HasSuffix(f.Module.File, "sx")
}

// isCalledByName tells whether a function is a member of an object that may be used where
// the analysis has lost track of it: one that is handed to a module to be filled, or a model.
func (a *analysis) isCalledByName(f *syntax.Func) bool {
	if f.Node == nil {
		return false
	}
	if store := f.Node.Parent; store.Is(syntax.Assign) && store.X.Is(syntax.Attr) && a.isParam(store.X.X) {
		return true
	}
	return f.Class != nil && slices.ContainsFunc(a.funcs, func(user *syntax.Func) bool {
		return a.reachable[user] && user.Body.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Call && n.X.Is(syntax.Attr) && n.X.Text == f.Name && len(a.targets[n]) == 0 && !a.isImported(n.X) && a.live[n]
		})
	})
}

func (a *analysis) readUnanalysed() {
	a.unread, a.documented = map[string]bool{}, map[string]bool{}
	files := slices.DeleteFunc(slices.Clone(a.request.Files), func(file string) bool {
		return !calling.MatchString(file) && !naming.MatchString(file) || slices.Contains([]string{"docs", "doc", "htmlcov", "coverage"}, topFolder(file))
	})
	for _, problem := range a.out.Problems {
		files = append(files, problem.File)
	}
	for _, gap := range a.out.Gaps {
		files = append(files, gap.File)
	}
	read := func(file string) string {
		text, _ := textfile.Read(filepath.Join(a.request.Dir, filepath.FromSlash(file)), largestUnread) // what cannot be read names nothing
		return text
	}
	for _, file := range files {
		for _, match := range calledName.FindAllStringSubmatch(read(file), -1) {
			a.unread[match[1]+match[2]] = true
		}
	}
	for _, file := range a.request.Files {
		if manual.MatchString(file) {
			text := read(file)
			noteNames(a.unread, shownUse, text)
			noteNames(a.documented, codeSpan, text)
		}
	}
}

func noteNames(names map[string]bool, within *regexp.Regexp, text string) {
	for _, use := range within.FindAllString(text, -1) {
		for _, name := range identifier.FindAllString(use, -1) {
			names[name] = true
		}
	}
}

// isForUsers tells whether f is a library's public decorator, or a public function that its manual names.
func (a *analysis) isForUsers(f *syntax.Func) bool {
	isDecorator := !a.Dialect.Braces && f.Node != nil && f.Outer.Node == nil && a.wrapperIn(f) != nil
	return (isDecorator || a.documented[f.Name]) && isPublic(f) && slices.ContainsFunc(a.Values.Modules, func(m *syntax.Module) bool {
		folder, _ := path.Split(m.File)
		return m.Published && strings.HasPrefix(f.Module.File, folder)
	})
}

func topFolder(file string) string {
	for path.Dir(file) != "." {
		file = path.Dir(file)
	}
	return file
}
