package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestChecksThatNoStatusGivesAway(t *testing.T) {
	const project = `-- go.mod --
module example.com/desk

go 1.24
-- main.go --
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
)

var (
	owners, turns     = map[string]string{}, map[string]int{}
	errRateLimit      = errors.New("rate limit exceeded")
	errWrongPassword  = errors.New("wrong password")
)

func checkPermissionFor(user, path string) bool { return owners[path] == user }

func canShare(path string) bool { return owners[path] != "" }

func list(w http.ResponseWriter, r *http.Request) {
	var shared []string
	for _, path := range r.URL.Query()["also"] {
		if canShare(path) {
			shared = append(shared, path)
		}
	}
	_ = json.NewEncoder(w).Encode(shared)
}

func report(peer string, paths []string) {
	var own []string
	for _, path := range paths {
		if checkPermissionFor(peer, path) {
			own = append(own, path)
		}
	}
	fmt.Println(own)
}

func verifyPassword(given string) error {
	if err := checkPassword(given); err != nil {
		return err
	}
	return nil
}

const draftRejectStatus, draftApproved = 1, 2

func updateStatus(path string, status byte) error { return os.WriteFile(path, []byte{status}, 0o600) }

func checkReviewPermission(r *http.Request) error {
	if owners[r.URL.Path] != r.Host {
		return os.ErrPermission
	}
	return nil
}

func review(r *http.Request, action string) (err error) {
	if action == "reject" {
		err = updateStatus(r.URL.Path, draftRejectStatus)
		return
	}
	if action == "approve" {
		if err = checkReviewPermission(r); err != nil {
			return err
		}
		err = updateStatus(r.URL.Path, draftApproved)
		return
	}
	return nil
}

func checkPassword(given string) error {
	if given != os.Getenv("PASSWORD") {
		return errWrongPassword
	}
	return nil
}

func turn(key string) bool { turns[key]++; return turns[key] < 3 }

func burn(r *http.Request) error {
	if !turn(r.Host) {
		if err := os.Setenv("LAST", r.Host); err != nil {
			return fmt.Errorf("noting the caller: %w", err)
		}
		return errRateLimit
	}
	if err := verifyPassword(r.FormValue("password")); err != nil {
		return err
	}
	if !checkPermissionFor(r.Host, r.URL.Path) {
		return os.ErrPermission
	}
	return os.Remove(r.URL.Path)
}

type state struct {
	Nonce string
	Quick bool
}

func verifyState(text, nonce string) (*state, error) {
	s := &state{Nonce: text, Quick: len(text) > 9}
	if s.Nonce != nonce {
		return nil, errors.New("another state")
	}
	return s, nil
}

func convert(email, passwordHash string) error {
	if email == "" && passwordHash != "" {
		return errors.New("missing credentials")
	}
	return os.WriteFile(email, []byte(passwordHash), 0o600)
}

func main() {
	_ = convert(os.Args[1], os.Args[2])
	report(os.Args[1], os.Args[2:])
	http.HandleFunc("/list", list)
	http.HandleFunc("/review", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, review(r, r.FormValue("action"))) })
	http.HandleFunc("/burn", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, burn(r)) })
	http.HandleFunc("/back", func(w http.ResponseWriter, r *http.Request) {
		s, err := verifyState(r.FormValue("state"), r.Host)
		fmt.Fprint(w, s, err)
	})
}
`
	const turn = "\tif !turn(r.Host) {\n\t\tif err := os.Setenv(\"LAST\", r.Host); err != nil {\n\t\t\treturn fmt.Errorf(\"noting the caller: %w\", err)\n\t\t}\n\t\treturn errRateLimit\n\t}\n"
	scenarios(t, project, map[string]scenario{
		"a filter by permission goes":   gives(evidence.GuardRemoved, "if checkPermissionFor(peer, path) {", "{"),
		"a filter is orphaned":          gives(evidence.GuardUnwired, "if canShare(path) {", "{"),
		"a denial with a note goes":     gives(evidence.GuardRemoved, turn, "", "func turn(key string) bool { turns[key]++; return turns[key] < 3 }", ""),
		"another mix is missing":        gives("", `passwordHash != ""`, `passwordHash == ""`),
		"one error is let pass":         gives(evidence.GuardBypassed, "checkPassword(given); err != nil {", "checkPassword(given); err != nil && err != errWrongPassword {"),
		"another action gets the check": gives("", "\tif action == \"reject\" {\n", "\tif action == \"reject\" {\n\t\tif err = checkReviewPermission(r); err != nil {\n\t\t\treturn err\n\t\t}\n"),
		"a verifier returns early":      gives(evidence.GuardBypassed, "\tif s.Nonce != nonce {", "\tif s.Quick {\n\t\treturn s, nil\n\t}\n\tif s.Nonce != nonce {"),
	})
}
