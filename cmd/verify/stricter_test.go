package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAGuardIsRewrittenToRefuseMore(t *testing.T) {
	const (
		lenient = "\t\tif err == nil && (user.Role == \"admin\" || user.Role == \"root\") {\n"
		refuse  = "\t\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\t\treturn\n\t\t}\n"
		answer  = "\t\thttp.Error(w, \"no\", http.StatusUnauthorized)\n"
		ask     = "!checkAuth(r.Header.Get(\"Key\"))"
		check   = "func checkAuth(key string) bool { return key == os.Getenv(\"KEY\") }"
		recheck = "func checkProxyPassword(r *http.Request) bool {\n\t_, word, sent := r.BasicAuth()\n\treturn sent && slices.Contains(os.Args, word)\n}"
	)
	edit := editsOf("main.go")
	replaced := func(status string) []string {
		return []string{ask, "!checkProxyPassword(r)", check, recheck, answer, "\t\thttp.Error(w, \"no\", http." + status + ")\n", "\t\"os\"\n", "\t\"os\"\n\t\"slices\"\n"}
	}
	scenarios(t, `-- go.mod --
module example.com/relay

go 1.22
-- main.go --
package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
)

type account struct{ Username, Role string }

func (a *account) Get() error {
	if len(a.Username) > 64 {
		return errors.New("long name")
	}
	return json.Unmarshal([]byte(os.Getenv(a.Username)), a)
}

func requireSelfOrAdmin(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user := &account{Username: r.Header.Get("User")}
		err := user.Get()
`+lenient+`			next.ServeHTTP(w, r)
			return
		}
		if r.FormValue("user") != r.Header.Get("User") {
`+refuse+`		next.ServeHTTP(w, r)
	}
}

`+check+`

func handleRelay(w http.ResponseWriter, r *http.Request) {
	if `+ask+` {
`+answer+`		return
	}
	_ = os.Remove("queue")
}

func dropUser(_ http.ResponseWriter, r *http.Request) { _ = os.Remove(r.FormValue("user")) }

func main() {
	http.Handle("/user", requireSelfOrAdmin(http.HandlerFunc(dropUser)))
	http.HandleFunc("/relay", handleRelay)
	_ = http.ListenAndServe("", nil)
}
`, map[string]scenario{
		"a failed look-up is refused":  edit("", lenient, "\t\tif err != nil {\n"+refuse+"\t\tif user.Role == \"admin\" || user.Role == \"root\" {\n"),
		"a proxy's denial takes over":  edit("", replaced("StatusProxyAuthRequired")...),
		"a bad request does not do so": edit(evidence.GuardRemoved, replaced("StatusBadRequest")...),
	})
}
