package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAFastAPIChangeGoesOnWithoutItsCheck(t *testing.T) {
	const refuse, more = "            raise refusal from error\n", "# more\n"
	const admins = ", dependencies=[Depends(require_admin)]"
	bulk := func(options string) string {
		return "@app.post(\"/bulk\"" + options + ")\ndef drop_all(numbers: list[int]):\n    for number in numbers:\n        store.delete(number=number)\n"
	}
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
from fastapi import Depends, FastAPI, HTTPException, Request
from jose import JWTError, jwt

import store

app = FastAPI()


class Provider(store.Plugin):
    def get_current_user(self, request):
        refusal = HTTPException(status_code=401)
        token = request.headers["Authorization"]
        try:
            if store.AUDIENCE:
                claims = jwt.decode(token, store.KEY, audience=store.AUDIENCE)
            else:
                claims = jwt.decode(token, store.KEY)
        except JWTError as error:
`+refuse+`        return claims["email"]


def require_admin(request: Request):
    if store.plugin().get_current_user(request) not in store.ADMINS:
        raise HTTPException(status_code=403)


@app.delete("/notes/{number}"`+admins+`)
def drop(number: int):
    store.delete(number=number)


`+more, map[string]scenario{
		"a bad token's claims are read":   edit(evidence.VerdictIgnored, refuse, "            claims = jwt.get_unverified_claims(token)\n"),
		"an older key is tried":           edit("", refuse, "            claims = jwt.decode(token, store.OLD_KEY)\n"),
		"a new route lacks a dependency":  edit(evidence.GuardBypassed, more, bulk("")),
		"a new route has that dependency": edit("", more, bulk(admins)),
	})
}

func TestAGoChangeGoesOnPastARefusal(t *testing.T) {
	const (
		verified = "\t_, err := verifyToken(token)\n"
		skip     = "\t\t\tcontinue\n"
		either   = "\tif !CanAdmin(r) && r.Host != owner {\n"
	)
	expired := func(then string) string {
		return verified + "\tif errors.Is(err, errExpired) {\n\t\t" + then + "\n\t}\n"
	}
	edit := editsOf("main.go")
	scenarios(t, `-- go.mod --
module example.com/panel

go 1.22
-- main.go --
package main

import (
	"errors"
	"log"
	"net/http"
	"os"
)

var (
	errExpired  = errors.New("late")
	verifyToken func(string) (string, error)
	editable    = map[string]bool{}
	owner       = os.Getenv("OWNER")
)

func readToken(token string) error {
`+verified+`	return err
}

func CanAdmin(r *http.Request) bool { return r.Header.Get("Authorization") == os.Getenv("ADMIN") }

func setAll(values map[string][]string, asAdmin bool) {
	for name, value := range values {
		if !asAdmin && !editable[name] {
`+skip+`		}
		_ = os.Setenv(name, value[0])
	}
}

func edit(w http.ResponseWriter, r *http.Request) {
	if err := readToken(r.URL.Path); err != nil {
		http.NotFound(w, r)
		return
	}
	setAll(r.Form, r.Host == owner)
}

func drop(w http.ResponseWriter, r *http.Request) {
`+either+`		http.Error(w, "forbidden", http.StatusForbidden)
		return
	}
	_ = os.Remove(r.URL.Path)
}

func main() {
	http.HandleFunc("/edit", edit)
	http.HandleFunc("/drop", drop)
	log.Println(http.ListenAndServe("127.0.0.1:0", nil))
}
`, map[string]scenario{
		"an error is wiped out":  edit(evidence.GuardBypassed, verified, expired("err = nil")),
		"an error is reworded":   edit("", verified, expired(`err = errors.New("sign in again")`)),
		"an item is only logged": edit(evidence.RefusalContinues, skip, "\t\t\tlog.Println(name)\n"),
		"an item is also logged": edit("", skip, "\t\t\tlog.Println(name)\n"+skip),
		"a question is spared":   edit("", either, "\tallowed := r.Host == owner\n\tif !allowed {\n\t\tallowed = CanAdmin(r)\n\t}\n\tif !allowed {\n"),
	})
}
