package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAGoChangeLetsThroughWhatWasRefused(t *testing.T) {
	const (
		askOwner  = "!found || job.Owner != caller"
		askSealed = "\tif job.Password != \"\" && job.Password != given {\n\t\treturn ErrPassword\n\t}\n"
		askSize   = "\tif len(given) > 64 {\n\t\treturn errors.New(\"too long\")\n\t}\n"
		askStale  = "\tif time.Now().After(job.Expiry) {\n\t\tdelete(jobs, id)\n\t\treturn nil\n\t}\n"
		askKey    = "\t\tif r.URL.Path != \"/feed\" && r.Header.Get(\"X-Api-Key\") != os.Getenv(\"KEY\") {\n"
	)
	scenarios(t, `-- go.mod --
module example.com/jobs

go 1.22
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"
	"time"
)

type Job struct {
	Owner, Password string
	Shared          bool
	Expiry          time.Time
}

type Problem struct{ Text string }

func (p Problem) Error() string { return p.Text }

var (
	jobs        = map[string]Job{}
	ErrPassword = Problem{"try again"}
)

func cancel(id, caller, given string) error {
	job, found := jobs[id]
	if `+askOwner+` {
		return errors.New("no such job")
	}
`+askSize+askSealed+askStale+`	return os.Remove(id)
}

func keyed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
`+askKey+`			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func stop(w http.ResponseWriter, r *http.Request) {
	if err := cancel(r.FormValue("id"), r.FormValue("by"), r.FormValue("given")); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

func main() {
	http.Handle("/stop", keyed(http.HandlerFunc(stop)))
}
`, map[string]scenario{
		"the owner is no longer asked for": gives(evidence.GuardRemoved, askOwner, "!found"),
		"the owner's test is inverted":     gives(evidence.GuardBypassed, askOwner, "!found || job.Owner == caller"),
		"a flag skips the password":        gives(evidence.GuardBypassed, askSealed, "\topen := job.Shared\n\tif !open {\n"+askSealed+"\t}\n"),
		"a new branch does the work":       gives(evidence.GuardBypassed, askSize, askSize+"\tif id == \"all\" {\n\t\treturn os.Remove(id)\n\t}\n"),
		"an expired job runs on":           gives(evidence.RefusalContinues, "delete(jobs, id)\n\t\treturn nil\n", "delete(jobs, id)\n"),
		"a new branch does no work":        gives("", askSize, askSize+"\tif id == \"\" {\n\t\treturn nil\n\t}\n"),
		"a limit on size is dropped":       gives("", askSize, ""),
		"the owner's test is reworded":     gives("", askOwner, "!found || caller+\"\" != job.Owner"),
		"the password's test is nested":    gives("", askSealed, "\tif job.Password != \"\" {\n\t\tif job.Password != given {\n\t\t\treturn ErrPassword\n\t\t}\n\t}\n"),
		"a condition becomes an early pass": gives("", askKey,
			"\t\tif r.URL.Path == \"/feed\" {\n\t\t\tnext.ServeHTTP(w, r)\n\t\t\treturn\n\t\t}\n\t\tif r.Header.Get(\"X-Api-Key\") != os.Getenv(\"KEY\") {\n"),
	})
}
