package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAHappyPathIsNotSaidToPassWithoutItsGuard(t *testing.T) {
	t.Parallel()
	report := testkit.NewRepo(t, `-- app.py --
def authenticate(request):
    request["user"] = request["token"]
    return request["token"] == "a"
def handle_request(request, rows):
    if not authenticate(request):
        return 403
    rows.append(request["user"])
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_it(self): app.handle_request({"token": "a"}, [])
`).Report("check", "--all")
	if message := report.Finding(evidence.MutantSurvived).Message; !strings.Contains(message, "sees app.authenticate refuse") {
		t.Error(message)
	}
}
