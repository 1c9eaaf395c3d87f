package compare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/wiring"
)

// code reads "seam>guard>inner guard/demand=refusal; ...". A name alone is a seam with no
// guard, or after "func " a function that no seam uses.
func code(text string) *wiring.Map {
	m := &wiring.Map{}
	for entry := range strings.SplitSeq(text, "; ") {
		if name, ok := strings.CutPrefix(entry, "func "); ok {
			m.Names = append(m.Names, name)
			continue
		}
		way, refusal, _ := strings.Cut(entry, "=")
		names := strings.Split(way, ">")
		if m.Seams = append(m.Seams, names[0]); len(names) == 1 {
			continue
		}
		guard, demand, _ := strings.Cut(names[len(names)-1], "/")
		site := wiring.Site{ID: way, Guard: guard, Demand: demand, Seam: names[0], File: names[0], Refusal: refusal, Hash: guard}
		for _, name := range names {
			site.Path = append(site.Path, evidence.Step{Name: name})
		}
		if m.Sites = append(m.Sites, site); !strings.Contains(guard, ": ") {
			m.Names = append(m.Names, guard)
		}
	}
	return m
}

func legacy(file string) bool { return strings.HasPrefix(file, "legacy") }

func TestRemoved(t *testing.T) {
	for _, c := range []struct{ name, base, head, want string }{
		{"renamed", "h>auth=401", "h>check=http.StatusUnauthorized", ""},
		{"extracted", "h>h: no token=401", "h>signedIn=401", ""},
		{"inlined", "h>auth=401", "h>h: no token=401", ""},
		{"condition edited", "h>h: too long=400", "h>h: far too long=400", ""},
		{"into middleware", "h>auth=401", "h>wrap; wrap>auth=401", ""},
		{"into a middleware that was there", "h>deny; h>deny>auth=401; wrap>auth=401", "h>wrap; wrap>auth=401; func deny", ""},
		{"replaced by a new one", "h>basic=401", "h>bearer=401; func basic", ""},
		{"wrapper dissolved", "h>deny; h>deny>auth=401", "h>auth=401", ""},
		{"a validator comes", "h>auth=401", "h>valid=400; func auth", "auth"},
		{"deleted as a validator comes", "h>auth=401", "h>valid=400", "auth"},
		{"another condition comes", "h>h: no token=401", "h>h: too long=413", "h: no token"},
		{"swapped for a weaker one", "h>admin=403; g>user=401", "h>user=401; g>user=401; func admin", "admin"},
		{"swapped for its own part", "h>admin=403; h>admin>user; h>admin>admin: no role", "h>user=401; func admin", "admin"},
		{"removed beside its own part", "h>admin=403; h>admin>user; h>user=401", "h>user=401; func admin", "admin"},
		{"half a condition goes", "h>h: banned or guest=403", "h>h: banned=403", "h: banned or guest"},
		{"a twin guards other work", "h>put>put: stranger=403; h>drop>drop: stranger=403", "h>put>put: stranger=403", "drop: stranger"},
		{"a twin stands on the way", "h>h: stranger=403; h>drop>drop: stranger=403", "h>h: stranger=403", ""},
		{"a twin stands further down", "h>h: stranger=403; h>drop>drop: stranger=403", "h>drop>drop: stranger=403", ""},
		{"a condition is split", "h>h: banned or guest=403", "h>h: banned=403; h>h: guest=403", ""},
		{"moved beside a namesake", "a.One.get>auth=401", "z.Moved.get>auth=401; a.Ones.get", ""},
		{"a hook becomes a decorator", "hook>auth=401; h", "h>wrap; wrap.inner>other=400; func auth", ""},
		{"one of two roles", "h>role/user; h>role/admin", "h>role/user", "role"},
		{"a role asked twice", "h>role/admin; h>role/admin", "h>role/admin", ""},
		{"two roles in one call", "h>role/user; h>role/admin", "h>role/user, admin", ""},
		{"roles in a loop", "h>role; h>role/admin", "h>role", ""},
		{"one renamed, one removed", "h>admin=403; h>user=401", "h>member=401; func admin", "admin"},
		{"package moved", "api.Put>auth=401; api.Get>auth=401", "web.Put; web.Get>auth=401", "auth"},
		{"seam renamed as another comes", "api.remove>auth=401", "api.removeNote; api.health", "auth"},
		{"middleware dissolved as a seam comes", "h>wrap; wrap>auth=401", "h>auth=401; health", ""},
		{"removed in ignored code", "legacy>auth=401", "legacy", ""},
		{"removed there and elsewhere", "legacy>auth=401; new>auth=401", "legacy; new", "auth"},
	} {
		head := code(c.head)
		head.Problems = []wiring.Problem{{File: "legacy/broken.go"}}
		var got []string
		maps := compare.New(head, code(c.base), legacy)
		for _, shift := range append(maps.Removed(), maps.Thinned()...) {
			got = append(got, shift.Site.Guard)
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestHidden(t *testing.T) {
	head := code("h>auth=401")
	head.Sites[0].File = "legacy/h.go"
	if got := compare.New(head, code("h>auth=401"), legacy).Hidden(); len(got) != 1 || !slices.Equal(got[0].Seams, []string{"h"}) {
		t.Errorf("got %+v", got)
	}
}

func TestARenameDoesNotHideANewBypass(t *testing.T) {
	for _, text := range []string{"renamed>auth=401", "h>check=401"} {
		head := code(text)
		s := head.Sites[0]
		head.Faults = []wiring.Fault{{Rule: evidence.GuardBypassed, Guard: s.Guard, Seam: s.Seam, Sites: []string{s.ID}, Key: "debug"}}
		base := code("h>auth=401")
		if got := compare.New(head, base, legacy).Faults(); len(got) != 1 || !got[0].New {
			t.Errorf("%s: got %+v", text, got)
		}
		base.Faults = []wiring.Fault{{Rule: evidence.GuardBypassed, Guard: "auth", Seam: "h", Key: "debug"}}
		if got := compare.New(head, base, legacy).Faults(); len(got) > 0 {
			t.Errorf("%s: an old bypass gave %+v", text, got)
		}
	}
}

func TestWeakened(t *testing.T) {
	type checks = map[string][]string
	const both = "h>auth=401; h>role=403"
	for _, c := range []struct {
		name, head string
		checks     checks
		want       string
	}{
		{"a check goes", both, checks{"auth": {"no token"}}, "expired"},
		{"the order changes", both, checks{"auth": {"expired", "no token"}}, ""},
		{"a check is reworded", both, checks{"auth": {"no token", "too old"}}, ""},
		{"it moves to another guard", both, checks{"auth": {"no token"}, "role": {"expired"}}, ""},
		{"it moves to a helper", both + "; h>auth>fresh=401", checks{"auth": {"no token"}}, ""},
		{"the whole guard goes, which is a removal", "h>role=403", nil, ""},
	} {
		base, head := code(both), code(c.head)
		base.Checks, head.Checks = checks{"auth": {"no token", "expired"}}, c.checks
		var got []string
		for _, shift := range compare.New(head, base, legacy).Weakened() {
			got = append(got, shift.Drops...)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnotherGuessAtOneCallIsNoRemoval(t *testing.T) {
	for unsure, want := range map[string]int{"": 1, "it could not be resolved": 0} {
		base, head := code("h>Owner.allows=403; h>Owner.allows>isOwner; h>Staff.allows=403"), code("h>Staff.allows=403; func Owner.allows; func isOwner")
		base.Sites[0].Unsure, base.Sites[1].Unsure = unsure, unsure
		if got := compare.New(head, base, legacy).Removed(); len(got) != want {
			t.Errorf("with Unsure %q, got %+v", unsure, got)
		}
	}
}

func TestABypassThatMovesWithItsFunctionIsNotNew(t *testing.T) {
	with := func(holder, condition string) *wiring.Map {
		m := code("h>auth=401; func " + holder)
		m.Faults = []wiring.Fault{{
			Rule: evidence.GuardBypassed, Guard: "auth", Seam: "h", Sites: []string{m.Sites[0].ID},
			Key: holder + condition, Message: "when `" + condition + "`, " + holder + " allows without auth",
		}}
		return m
	}
	for condition, want := range map[string]int{"config.open": 0, "query.open": 1} {
		if got := compare.New(with("web.Shelf.burn", condition), with("shelf.burn", "config.open"), legacy).Faults(); len(got) != want {
			t.Errorf("with %s, got %+v", condition, got)
		}
	}
}

func TestAnUnwiredGuardIsNewOnlyWhenItselfEdited(t *testing.T) {
	with := func(helper, own string) *wiring.Map {
		m := code("spare>auth=401")
		m.Sites[0].Hash = helper
		m.Faults = []wiring.Fault{{Rule: evidence.GuardUnwired, Guard: "spare", Hash: own, Sites: []string{m.Sites[0].ID}}}
		return m
	}
	for want, head := range map[bool]*wiring.Map{false: with("edited", ""), true: with("", "edited")} {
		if got := compare.New(head, with("", ""), legacy).Faults(); len(got) != 1 || got[0].New != want {
			t.Errorf("want New %v, got %+v", want, got)
		}
	}
}

func TestDoubtRaisesOnlyWhatTheChangeBrings(t *testing.T) {
	late := func(key string, line int) wiring.Fault {
		return wiring.Fault{Rule: evidence.GuardLate, Guard: "auth", Seam: "h", Key: key, Line: line}
	}
	plain, latent, brought := late("plain", 1), late("latent", 2), late("brought", 3)
	base, head := code("h>auth=401"), code("h>auth=401")
	base.Faults, head.Faults = []wiring.Fault{plain, latent}, []wiring.Fault{plain, latent, brought}
	got := compare.New(head, base, legacy).Undoubted([]wiring.Fault{plain})
	if len(got) != 2 || got[0].Key != "plain" || got[1].Key != "brought" {
		t.Errorf("got %+v", got)
	}
}

func TestACheckThatBecomesASiteOfItsOwnIsNotLost(t *testing.T) {
	const middleware, lookUp = "auth.RequireSelf", "store.User.Get"
	applied := wiring.Site{ID: "applied", Guard: middleware, Seam: "api.show"}
	tree := func(checks []string, sites ...wiring.Site) *wiring.Map {
		return &wiring.Map{Names: []string{middleware, lookUp}, Checks: map[string][]string{middleware: checks}, Sites: append(sites, applied)}
	}
	for seam, losses := range map[string]int{middleware: 0, "api.other": 1} {
		head := tree(nil, wiring.Site{ID: "asked", Guard: lookUp, Seam: seam})
		if got := compare.New(head, tree([]string{lookUp}), func(string) bool { return false }).Weakened(); len(got) != losses {
			t.Errorf("with the look-up's site at %s, the losses are %v, want %d", seam, got, losses)
		}
	}
}

func TestAnOldWayRoundStaysOldWhenANewOneTakesItsNumber(t *testing.T) {
	bypass := func(site, key string) wiring.Fault {
		return wiring.Fault{Rule: evidence.GuardBypassed, Guard: "paid", Sites: []string{site}, Key: key, Message: site + " is skipped when billing is off"}
	}
	base, head := code("export>paid=403"), code("archive>paid=403; export>paid=403")
	base.Faults = []wiring.Fault{bypass("export>paid", "!billing#1 by default")}
	head.Faults = []wiring.Fault{bypass("archive>paid", "!billing#1 by default"), bypass("export>paid", "!billing#2 by default")}
	if faults := compare.New(head, base, legacy).Faults(); len(faults) > 0 {
		t.Errorf("got %+v", faults)
	}
}
