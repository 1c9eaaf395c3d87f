package javascript_test

import (
	"strings"
	"testing"
)

func TestASiteListsTheDenialsThatOptionsTurnOn(t *testing.T) {
	const (
		member, staff, paid = "\n!req.user", "\noptions.staff && !req.user.staff", "\n!free && !req.paid"

		project = `-- app.js --
const app = require('express')();
const STAFF = { member: true, staff: true };
const guarded = (handler, options = {}) => (req, res) => {
  if (req.banned) return res.sendStatus(403);
  if (options.member) {
    if (!req.user) return res.sendStatus(401);
    if (options.staff && !req.user.staff) return res.sendStatus(403);
  }
  if (options.quiet) res.removeHeader('Server');
  return handler(req, res);
};
const paywall = ({ free = false } = {}) => (req, res, next) => {
  if (!free && !req.paid) return res.sendStatus(403);
  next();
};
function wipe(req, res) { res.json(db.wipe()); }
app.post('/wipe', USE);
`
	)
	for use, want := range map[string]string{
		"guarded(wipe)":                                 "",
		"guarded(wipe, { quiet: true })":                "",
		"guarded(wipe, { staff: true })":                "",
		"guarded(wipe, { member: true })":               member,
		"guarded(wipe, { member: true, staff: false })": member,
		"guarded(wipe, { member: true, staff: true })":  member + staff,
		"guarded(wipe, STAFF)":                          member + staff,
		"guarded(wipe, { ...STAFF })":                   member + staff,
		"guarded(wipe, rulesFor('wipe'))":               member + staff,
		"paywall(), wipe":                               paid,
		"paywall({ free: true }), wipe":                 "",
	} {
		var got []string
		for _, s := range analyze(t, strings.Replace(project, "USE", use, 1)).Sites {
			if s.Seam == "app.wipe" {
				got = append(got, strings.Join(append([]string{""}, s.Opted...), "\n"))
			}
		}
		if len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %q, want %q", use, got, want)
		}
	}
}
