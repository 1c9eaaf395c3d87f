package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAPythonChangeLetsThroughWhatWasRefused(t *testing.T) {
	const (
		askTries = "    if note.tries >= 3:\n        raise ValueError(\"start again\")\n"
		askEdit  = "    if not can_edit(request.user, note):\n        abort(403)\n"
		either   = "    return request.headers.get(\"X-Key\") == KEY or user.id == note.owner_id\n"
	)
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
import os

from flask import Flask, abort, request

from store import notes

app = Flask(__name__)
KEY = os.environ["KEY"]


def can_edit(user, note):
`+either+`

@app.delete("/notes/<name>")
def remove(name):
    note = notes.get(name)
`+askTries+askEdit+`    note.delete()
    return "gone"
`, map[string]scenario{
		"the limit on tries is dropped": edit(evidence.GuardRemoved, askTries, ""),
		"a loop deletes ahead of the check": edit(evidence.GuardBypassed, askEdit,
			"    if names := request.form.getlist(\"also\"):\n        for other in notes.among(names):\n            other.delete()\n        return \"gone\"\n"+askEdit),
		"a loop deletes under a check of its own": edit("", askEdit, "    if names := request.form.getlist(\"also\"):\n        for other in notes.among(names):\n"+
			"            if not can_edit(request.user, other):\n                abort(403)\n            other.delete()\n        return \"gone\"\n"+askEdit),
		"a kind of account is always let in": edit(evidence.GuardBypassed, either, "    if user.kind == \"robot\":\n        return True\n"+either),
		"an alternative becomes an early yes": edit("", either,
			"    if request.headers.get(\"X-Key\") == KEY:\n        return True\n    return user.id == note.owner_id\n"),
	})
}
