package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/internal/testkit"
)

// tellingNames has guards that only their names give away: none answers with a denial.
const tellingNames = `
-- go.mod --
module example.com/books

go 1.24
-- main.go --
package main

import (
	"net/http"
	"os"
)

var owners = map[string]string{}

func canWrite(r *http.Request) bool { return owners[r.URL.Path] == r.Host }

func burn(w http.ResponseWriter, r *http.Request) {
	if !canWrite(r) {
		http.NotFound(w, r)
		return
	}
	os.Remove(r.URL.Path)
}

func main() { http.HandleFunc("/", burn) }
-- app.py --
import os
from flask import Flask, request, session

app = Flask(__name__)

def login_required(view):
    def inner():
        if "name" not in session:
            return "", 404
        return view()
    return inner

@app.post("/burn")
@login_required
def burn():
    os.remove(request.path)
    return ""
-- server.js --
const app = require('express')();
const owners = {};
function canWrite(req) { return owners[req.path] === req.hostname; }
app.post('/burn', (req, res) => {
  if (!canWrite(req)) return res.sendStatus(404);
  require('fs').rmSync(req.path);
  res.end();
});
app.listen(0);
`

func TestAGuardKeepsItsJobUnderANameThatTellsNothing(t *testing.T) {
	rename := func(file, name string, lost bool, edits ...string) func(*testing.T, *testkit.Repo) {
		return func(t *testing.T, r *testkit.Repo) {
			r.Write(file, strings.ReplaceAll(r.Read(file), name, "ours"))
			afterEdits(file, lost, edits...)(t, r)
		}
	}
	scenarios(t, tellingNames, map[string]func(*testing.T, *testkit.Repo){
		"Go":         rename("main.go", "canWrite", false),
		"Python":     rename("app.py", "login_required", false),
		"JavaScript": rename("server.js", "canWrite", false),

		"Go, with another job":         rename("main.go", "canWrite", true, "owners[r.URL.Path] == r.Host", "r.ContentLength < 9"),
		"Python, with another job":     rename("app.py", "login_required", true, "if \"name\" not in session:\n            return \"\", 404", "print(request.path)"),
		"JavaScript, with another job": rename("server.js", "canWrite", true, "owners[req.path] === req.hostname", "req.fresh"),
	})
}
