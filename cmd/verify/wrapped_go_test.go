package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAGoServerWithAContextOfItsOwn(t *testing.T) {
	const (
		useToken   = "\tapi.Use(bind(requireToken, config))\n"
		useAddress = "\tapi.Use(bind(limitAddress, config))\n"
		askTime    = "\tif !canEditTransaction(c) {\n\t\treturn errors.New(\"too old\")\n\t}\n"
		erase      = "\tif err := db.DeleteTransaction(c.Path); err != nil {\n\t\treturn err\n\t}\n"
		askRank    = "\tif len(c.Path) <= db.rank {\n\t\tc.JSON(200, \"无权删除\")\n\t\treturn nil\n\t}\n"
		askLabel   = "\tif !db.isLabelAssignableByUser(c.Path) {\n\t\treturn errors.New(\"bad label\")\n\t}\n"
		labelRule  = "func (d *DB) isLabelAssignableByUser(path string) bool {\n\tinfo, err := os.Stat(path)\n\tif err != nil {\n\t\treturn false\n\t}\n\treturn info.Name() == os.Getenv(\"USER\")\n}\n"
		statLabel  = "\tinfo, err := os.Stat(c.Path)\n\tif err != nil {\n\t\treturn err\n\t}\n"
		project    = `-- go.mod --
module example.com/books

go 1.22
-- main.go --
package main

import (
	"errors"
	"os"
)

type (
	Context    struct{ Path, Token string }
	WebContext struct{ *Context }
	Handler    func(*Context)
	Group      struct{ handlers []Handler }
	Config     struct{ Tokens bool }
	DB         struct{ rank int }
	Importer   struct{}
)

var (
	db     = &DB{}
	config = &Config{Tokens: len(os.Args) > 1}
)

func (c *Context) Abort()           {}
func (c *Context) Next()            {}
func (c *Context) JSON(int, string) {}

func (g *Group) Use(h Handler)            { g.handlers = append(g.handlers, h) }
func (g *Group) GET(_ string, h Handler)  { h(&Context{}) }

func (d *DB) Delete(path string) error                 { return os.Remove(path) }
func (d *DB) DeleteTransaction(path string) error      { return os.Remove(path) }
func (d *DB) Save(path string) error                   { return os.Mkdir(path, 0) }
func (d *DB) Run(work func() error) error              { return work() }

` + labelRule + `
func CreateNewImporter(path string) (*Importer, error) { return &Importer{}, db.Save(path) }

func bind(fn func(*WebContext), _ *Config) Handler { return func(c *Context) { fn(&WebContext{c}) } }

func serve(fn func(*WebContext) error) Handler { return func(c *Context) { _ = fn(&WebContext{c}) } }

func requireToken(c *WebContext) {
	if c.Token != os.Getenv("TOKEN") {
		c.JSON(401, "unauthorized")
		c.Abort()
		return
	}
	c.Next()
}

func canEditTransaction(c *WebContext) bool { return c.Path < "2020" }
func checkPassword(c *WebContext) bool      { return c.Token == "secret" }

func eraseTransaction(c *WebContext) error {
` + askTime + erase + `	return nil
}

func eraseUser(c *WebContext) error {
` + askRank + `	return db.Delete(c.Path)
}

func label(c *WebContext) error {
` + askLabel + `	return db.Save(c.Path)
}

func eraseProject(c *WebContext) error {
	// project
	if c.Token != c.Path {
		return errors.New("you do not have permission")
	}
	return db.Run(func() error { return db.Delete(c.Path) })
}

func issue(c *WebContext) error {
	if !config.Tokens {
		return errors.New("forbidden")
	}
	if !checkPassword(c) {
		return errors.New("wrong password")
	}
	return db.Save(c.Path)
}

func printRefusal(c *WebContext, err error) {
	c.JSON(200, err.Error())
	c.Abort()
}

var ErrIPForbidden = errors.New("no")

func limitAddress(c *WebContext) {
	if c.Path != os.Getenv("ADDRESS") {
		printRefusal(c, ErrIPForbidden)
		return
	}
	c.Next()
}

// more

func main() {
	api := &Group{}
` + useToken + useAddress + `	api.GET("/transaction", serve(eraseTransaction))
	api.GET("/user", serve(eraseUser))
	api.GET("/label", serve(label))
	api.GET("/project", serve(eraseProject))
	api.GET("/token", serve(issue))
	// routes
}
`
		preview = `func preview(c *WebContext) error {
	if _, err := CreateNewImporter(c.Path); err != nil {
		return err
	}
	if !checkPassword(c) {
		return errors.New("wrong password")
	}
	c.JSON(200, "rows")
	return nil
}`
	)
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"loses a middleware behind an adaptor": gives(evidence.GuardRemoved, useToken, ""),
		"checks a payment after erasing it":    gives(evidence.GuardLate, askTime+erase, erase+askTime),
		"loses a denial in Chinese":            gives(evidence.GuardRemoved, askRank, ""),
		"loses a test of what is a user's":     gives(evidence.GuardRemoved, askLabel, ""),
		"erases ahead of a transaction":        gives(evidence.GuardBypassed, "// project", "if db.rank == 0 {\n\t\treturn db.Delete(c.Path)\n\t}"),
		"asks only where it has left": gives(evidence.GuardBypassed, "if !config.Tokens {", "on := config.Tokens\n\tif !on {",
			"\tif !checkPassword(c) {\n\t\treturn errors.New(\"wrong password\")\n\t}\n", "\tif !on {\n\t\tif !checkPassword(c) {\n\t\t\treturn errors.New(\"wrong password\")\n\t\t}\n\t}\n"),
		"counts into a variable": func(t *testing.T, r *testkit.Repo) {
			gives(evidence.GuardBypassed, "// project", "var rows int\n\tcount(&rows)\n\tif rows == 0 {\n\t\treturn db.Delete(c.Path)\n\t}", "// more", "func count(into *int) { *into = db.rank }")(t, r)
			if summary := r.Report("check").Summary(); strings.Contains(summary, "by default") {
				t.Error(summary)
			}
		},
		"answers in a helper, after a getter": gives(evidence.RefusalContinues, "func requireToken(c *WebContext) {\n",
			"func requireToken(c *WebContext) { askToken(c, \"TOKEN\") }\n\nfunc askToken(c *WebContext, name string) {\n\t_ = reflect.ValueOf(c)\n\tif name == \"\" {\n\t\tc.Abort()\n\t\treturn\n\t}\n",
			"\"unauthorized\")\n\t\tc.Abort()\n", "\"unauthorized\")\n", "\t\"os\"\n", "\t\"os\"\n\t\"reflect\"\n"),
		"writes that test out":              gives("", labelRule, "", askLabel, statLabel+"\tif info.Name() != os.Getenv(\"USER\") {\n\t\treturn errors.New(\"bad label\")\n\t}\n"),
		"writes half of it out":             gives(evidence.GuardRemoved, labelRule, "", askLabel, statLabel+"\tprintln(info.Name(), os.Getenv(\"USER\"))\n"),
		"loses one that prints its refusal": gives(evidence.GuardRemoved, useAddress, ""),
		"makes a tool first":                gives("", "// more", preview, "// routes", `api.GET("/preview", serve(preview))`),
	})
}

func TestAMiddlewareOnAWrappedContextIsProven(t *testing.T) {
	t.Parallel()
	report := testkit.NewRepo(t, `-- go.mod --
module example.com/books

go 1.22
-- books.go --
package books

import "net/http"

type (
	response struct{ http.ResponseWriter }
	Context  struct {
		out      response
		Request  *http.Request
		handlers []func(*Context)
		index    int8
	}
	WebContext struct{ *Context }
	Group      struct{ chain []func(*Context) }
)

func (c *Context) Next() {
	for c.index++; int(c.index) < len(c.handlers); c.index++ {
		c.handlers[c.index](c)
	}
}

func (c *Context) Abort()                     { c.index = 63 }
func (c *Context) AbortWithStatus(status int) { c.out.WriteHeader(status); c.Abort() }

func (g *Group) Use(link func(*Context)) { g.chain = append(g.chain, link) }

func (g *Group) GET(handler func(*Context)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		(&Context{out: response{w}, Request: r, handlers: append(g.chain, handler), index: -1}).Next()
	}
}

func bind(link func(*WebContext)) func(*Context) { return func(c *Context) { link(&WebContext{c}) } }

func requireToken(c *WebContext) {
	if c.Request.Header.Get("Token") != "a" {
		c.AbortWithStatus(http.StatusUnauthorized)
		return
	}
	c.Next()
}

var listed bool

func list(*Context) { listed = true }

func Routes() http.Handler {
	api := &Group{}
	api.Use(bind(requireToken))
	return api.GET(list)
}
-- books_test.go --
package books

import (
	"net/http/httptest"
	"testing"
)

func TestStranger(t *testing.T) {
	w := httptest.NewRecorder()
	if Routes().ServeHTTP(w, httptest.NewRequest("GET", "/", nil)); w.Code != 401 || listed {
		t.Error(w.Code)
	}
}
`).Report("check", "--all").Want(evidence.Verified)
	if site := report.Site("books.requireToken", "books.list"); len(site.Mutants) != 2 {
		t.Errorf("%+v", site)
	}
}
