package app

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/github"
)

func TestTheLogHoldsNoCredential(t *testing.T) {
	var out strings.Builder
	newLogger(&out).With("url", "postgres://user:hunter2@db/verify").Error("failed with ghs_7_hunter2.a-b",
		"error", errors.New("Authorization: Basic aHVudGVyMmh1bnRlcjI=hunter2, jwt eyJhbGci.hunter2.x"))
	if text := out.String(); strings.Contains(text, "hunter2") || !strings.Contains(text, "db/verify") {
		t.Errorf("the log says %s", text)
	}
}

func TestOnlyDeliveriesThatNeverArrivedAreAskedForAgain(t *testing.T) {
	newestFirst := []github.Attempt{
		{ID: 8, Delivery: "unstored", Status: 503},
		{ID: 7, Delivery: "refused twice", Status: 401, Repeat: true},
		{ID: 6, Delivery: "down twice", Repeat: true},
		{ID: 5, Delivery: "arrived later", Status: 202, Repeat: true},
		{ID: 4, Delivery: "refused twice", Status: 401},
		{ID: 3, Delivery: "refused once", Status: 401},
		{ID: 2, Delivery: "down twice"},
		{ID: 1, Delivery: "arrived later"},
	}
	var ids []int64
	for _, attempt := range missed(newestFirst) {
		ids = append(ids, attempt.ID)
	}
	if want := []int64{2, 3, 8}; !slices.Equal(ids, want) {
		t.Errorf("asked for %v, want %v", ids, want)
	}
}

func push(sender, before, head string) message {
	return message{Event: github.Event{Name: "pull_request", Action: "synchronize", Sender: github.User{Login: sender}, Before: before, Head: head}}
}

func TestEventsAreMergedButNoPusherIsLost(t *testing.T) {
	edit := message{Event: github.Event{Name: "pull_request", Action: "edited"}}
	got := distinct([]message{push("alice", "a", "b"), edit, push("bob", "b", "c"), push("alice", "c", "d"), edit})
	if len(got) != 2 || got[0].Sender.Login != "bob" || got[1].Head != "d" {
		t.Errorf("got %+v", got)
	}
}

func TestAnAPIThatIsBehindAPushIsNoticed(t *testing.T) {
	forth, back := push("alice", "a", "b"), push("alice", "b", "a")
	if !lagging([]message{forth}, "a") || lagging([]message{forth}, "b") || lagging([]message{forth, back}, "a") {
		t.Error("only a head that was replaced, and not restored, is behind")
	}
}

func TestSettings(t *testing.T) {
	for api, web := range map[string]string{
		"": "https://github.com", "https://api.acme.ghe.example/": "https://acme.ghe.example", "https://api.example/api/v3": "https://api.example",
	} {
		s, err := readSettings([]string{"VERIFY_GITHUB_API_URL=" + api, "VERIFY_MAX_DISK=3 gb", "VERIFY_WORKERS=7"})
		if err != nil || s.webURL != web || s.maxDisk != 3<<30 || s.share != 7 {
			t.Errorf("%s: got %+v, %v", api, s, err)
		}
	}
	if _, err := readSettings([]string{"VERIFY_WORKERS=0", "VERIFY_SANDBOX_TIME=5"}); err == nil || strings.Count(err.Error(), "it must be") != 2 {
		t.Errorf("two bad settings gave %v", err)
	}
}
