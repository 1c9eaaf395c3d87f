package python_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestWayInKeepsItsKeyHoweverItIsWritten(t *testing.T) {
	const project = `-- app.py --
from flask import Flask, abort, request, session
app = Flask(__name__)
def check_csrf():
    BODY
        abort(403)
@app.post("/wipe")
def wipe():
    check_csrf()
    store.wipe()
`
	const stale = `request.form["stamp"] != session["stamp"]:`
	for open, shut := range map[string]string{
		`request.args.get("kiosk")`:             `not request.args.get("kiosk")`,
		`request.headers.get("X-App") == "own"`: `request.headers.get("X-App") != "own"`,
	} {
		var keys []string
		for _, body := range []string{
			"if " + open + ":\n        return\n    if " + stale,
			"if " + shut + ":\n      if " + stale,
			"if " + shut + " and " + stale,
		} {
			for _, f := range analyze(t, txtar.Parse([]byte(strings.Replace(project, "BODY", body, 1)))).Faults {
				keys = append(keys, f.Guard+" "+f.Key)
			}
		}
		if len(keys) != 3 || len(slices.Compact(slices.Clone(keys))) != 1 {
			t.Errorf("%s: got %q, want one key three times", open, keys)
		}
	}
}
