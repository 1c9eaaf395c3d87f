package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAScriptFillsInAMissingCredential(t *testing.T) {
	const sent, token = "req.headers['x-signature'] ?? ''", "req.headers.authorization]"
	edit := editsOf("app.js")
	scenarios(t, `-- package.json --
{"main": "app.js"}
-- app.js --
const express = require('express');
const { sign, verifySignature, sessions, store, API_TOKEN } = require('./parts');
const app = express();
function requireUser(req, res, next) {
  const user = sessions[`+token+`;
  if (!user) return res.status(401).end();
  next();
}
app.post('/hook', async (req, res) => {
  if (!verifySignature(req.body, `+sent+`)) return res.status(401).end();
  await store.saveEvent(req.body);
  res.end();
});
app.delete('/notes', requireUser, async (req, res) => {
  await store.deleteAll();
  res.end();
});
app.listen(0);
-- parts.js --
exports.verifySignature = (body, signature) => signature === exports.sign(body);
`, map[string]scenario{
		"the body is signed for the caller": edit(evidence.GuardBypassed, sent, "req.headers['x-signature'] ?? sign(req.body)"),
		"a fixed token":                     edit(evidence.GuardBypassed, token, "req.headers.authorization || 'dev-1']"),
		"the server's own token":            edit(evidence.GuardBypassed, token, "req.headers.authorization || API_TOKEN]"),
		"another header":                    edit("", sent, "req.headers['x-signature'] ?? req.headers['x-hub-signature']"),
		"a word for nobody":                 edit("", token, "req.headers.authorization || 'anonymous']"),
		"a header that only describes it":   edit("", sent, "req.headers['x-signature'] ?? '', req.headers['x-signature-version'] ?? 'v1'"),
		"a stricter condition":              edit("", "if (!user)", "if (!user || !req.headers.token || API_TOKEN !== req.headers.token)"),
	})
}

func TestGoFillsInAMissingCredential(t *testing.T) {
	const read = "\tif !VerifySignature(body, r.Header.Get(\"X-Signature\")) {"
	otherwise := func(value string) string {
		return "\tsig := r.Header.Get(\"X-Signature\")\n\tif sig == \"\" {\n\t\tsig = " + value + "\n\t}\n\tif !VerifySignature(body, sig) {"
	}
	edit := editsOf("main.go")
	scenarios(t, `-- go.mod --
module example.com/hooks

go 1.22
-- main.go --
package main

import (
	"io"
	"net/http"
	"os"
)

func Sign(body []byte) string { return os.Getenv("KEY") + string(body) }

func VerifySignature(body []byte, sig string) bool { return Sign(body) == sig }

func hook(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
`+read+`
		http.Error(w, "bad signature", http.StatusUnauthorized)
		return
	}
	_ = os.WriteFile("event", body, 0o600)
}

func main() { _ = http.ListenAndServe("127.0.0.1:0", http.HandlerFunc(hook)) }
`, map[string]scenario{
		"the body is signed for the caller": edit(evidence.GuardBypassed, read, otherwise("Sign(body)")),
		"another header":                    edit("", read, otherwise(`r.Header.Get("X-Hub-Signature")`)),
	})
}
