package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

type scenario = func(*testing.T, *testkit.Repo)

func editsOf(file string) func(want evidence.Rule, edits ...string) scenario {
	return func(want evidence.Rule, edits ...string) scenario { return givesIn(want, file, edits...) }
}

func TestAFastAPIServiceIsReshaped(t *testing.T) {
	const (
		head    = "def rename(number: int, title: str, user=Depends(current_user)):\n"
		work    = "    card = db.card(number)\n    check_owner(user, card)\n    validate_title(title)\n    db.save(number, title)\n"
		show    = "    card = db.find(number)\n    check_owner(user, card)\n    return card\n"
		project = `-- auth.py --
import db
from fastapi import Depends, FastAPI, Header, HTTPException
app = FastAPI()
seen = {}
def current_user(token: str = Header("")):
    user = db.users.get(token)
    if user is None:
        raise HTTPException(401)
    return user
def require_admin(user=Depends(current_user)):
    if user.role != "admin":
        raise HTTPException(403)
def check_owner(user, card):
    if card.owner != user.id:
        raise HTTPException(403)
def validate_title(title):
    if len(title) > 80:
        raise HTTPException(422)
# helpers
@app.put("/cards/{number}")
` + head + work + `@app.get("/cards/{number}")
def show(number: int, user=Depends(current_user)):
` + show + `@app.delete("/cards", dependencies=[Depends(require_admin)])
def purge():
    db.delete_all()
`
		service = "class Cards:\n    def retitle(self, user, number, title):\n        card = db.card(number)\n        check_owner(user, card)\n" +
			"        validate_title(title)\n        db.save(number, title)\ndef cards():\n    return Cards()\n"
	)
	py := editsOf("auth.py")
	kept := func(key string) string {
		return "    if " + key + " in seen:\n        return seen[" + key + "]\n    card = db.find(number)\n    check_owner(user, card)\n    seen[" + key + "] = card\n    return card\n"
	}
	scenarios(t, project, map[string]scenario{
		"a title becomes optional": py("", "    validate_title(title)\n", "    if title is not None:\n        validate_title(title)\n"),
		"and so does the owner":    py(evidence.GuardBypassed, "    check_owner(user, card)\n    validate", "    if title is not None:\n        check_owner(user, card)\n    validate"),
		"the work moves to a service": py("", "# helpers\n", service,
			head+work, "def rename(number: int, title: str, user=Depends(current_user), svc=Depends(cards)):\n    svc.retitle(user, number, title)\n"),
		"a check runs in a thread": py("", "def rename", "async def rename", "check_owner(user, card)\n    validate", "await asyncio.to_thread(check_owner, user, card)\n    validate"),
		"or after the answer":      py(evidence.GuardRemoved, "check_owner(user, card)\n    validate", "tasks.add_task(check_owner, user, card)\n    validate"),
		"a refusal is only returned": py(evidence.VerdictIgnored, "# helpers\n", "def forbidden(why):\n    return HTTPException(403, why)\n",
			"\"admin\":\n        raise HTTPException(403)", "\"admin\":\n        return forbidden('admins only')"),
		"answers are kept for all":  py(evidence.GuardBypassed, show, kept("number")),
		"or kept for each one only": py("", show, kept("(user.id, number)")),
	})
}

func TestADjangoServiceIsReshaped(t *testing.T) {
	const (
		class   = "class Card(LoginRequiredMixin, View):\n"
		ask     = "        card = find(number)\n        check_owner(request.user, card)\n"
		signed  = "    if not valid_signature(request):\n        return HttpResponse(status=401)\n"
		paid    = "    mark_paid(request.POST['id'])\n    return HttpResponse()\n"
		checker = "def valid_signature(request):\n    return hmac.compare_digest(sign(request.body), request.headers['Signature'])\n"
		project = `-- views.py --
import hmac
from django.contrib.auth.decorators import login_required
from django.contrib.auth.mixins import LoginRequiredMixin
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.urls import path
from django.utils.decorators import method_decorator
from django.views import View
def check_owner(user, card):
    if card.owner != user:
        raise PermissionDenied
` + checker + class + `    def get(self, request, number):
` + ask + `        return HttpResponse(card.title)
    def post(self, request, number):
` + ask + `        card.save()
        return HttpResponse()
def hook(request):
` + signed + paid + `urlpatterns = [path("cards/<int:number>", Card.as_view()), path("hook", hook)]
`
	)
	py := editsOf("views.py")
	scenarios(t, project, map[string]scenario{
		"a base class has the mixin": py("", class, "class Base(LoginRequiredMixin, View):\n    pass\nclass Card(Base):\n"),
		"a base class lacks it":      py(evidence.GuardRemoved, class, "class Base(View):\n    pass\nclass Card(Base):\n"),
		"a decorator on dispatch":    py("", class, "@method_decorator(login_required, name='dispatch')\nclass Card(View):\n"),
		"or on one method":           py(evidence.GuardRemoved, class, "@method_decorator(login_required, name='get')\nclass Card(View):\n"),
		"dispatch asks for both": py("", ask+"        card.save", "        self.card.save", "    def get(self, request, number):\n"+ask, "    def dispatch(self, request, number):\n"+ask+
			"        self.card = card\n        return super().dispatch(request, number)\n    def get(self, request, number):\n        card = self.card\n"),
		"a hook is retired": py("", checker, "", signed+paid, "    return HttpResponse(status=410)\n"),
		"or only its check": py(evidence.GuardRemoved, checker, "", signed, ""),
	})
}

func TestANextServiceIsReshaped(t *testing.T) {
	const (
		file    = "app/api/cards/route.ts"
		signed  = "  if (!(await verifySignature(req))) return new Response(null, { status: 401 });\n"
		titled  = "  if (!validateTitle(body.title)) return new Response(null, { status: 400 });\n"
		project = `-- package.json --
{"dependencies": {"next": "15"}}
-- ` + file + ` --
async function verifySignature(req: Request) { return timingSafeEqual(await sign(req), req.headers.get("signature")); }
function validateTitle(title: string) { return title.length < 80; }
export async function POST(req: Request) {
` + signed + `  const body = await req.json();
` + titled + `  await db.save(body);
  return Response.json({});
}
`
	)
	ts := editsOf(file)
	caught := func(wait string) string {
		return "  const ok = " + wait + "verifySignature(req).catch(() => false);\n  if (!ok) return new Response(null, { status: 401 });\n"
	}
	scenarios(t, project, map[string]scenario{
		"an error is a refusal": ts("", signed, caught("await ")),
		"and nothing waits":     ts(evidence.VerdictIgnored, signed, caught("")),
		"a schema for the validator": ts("", titled, "  if (!Card.safeParse(body).success) return new Response(null, { status: 400 });\n",
			"function validateTitle(title: string) { return title.length < 80; }", "const Card = z.object({ title: z.string().max(80) });"),
	})
}

func TestAGoDispatcherIsReshaped(t *testing.T) {
	const (
		loop    = "\tfor _, policy := range policies {\n\t\tif err := policy(m); err != nil {\n\t\t\treturn err\n\t\t}\n\t}\n"
		both    = "\tif err := checkOwner(m); err != nil {\n\t\treturn err\n\t}\n\tif err := validatePath(m); err != nil {\n\t\treturn err\n\t}\n"
		project = `-- go.mod --
module example.com/files

go 1.22
-- main.go --
package main

import (
	"errors"
	"log"
	"os"
	"strings"
)

type message struct{ User, Role, Path, Signature string }

var (
	errForbidden = errors.New("forbidden")
	policies     []func(message) error
)

func checkRole(m message) error {
	if m.Role != "admin" {
		return errForbidden
	}
	return nil
}

func checkQuota(m message) error {
	if len(m.Path) > 99 {
		return errForbidden
	}
	return nil
}

func checkOwner(m message) error {
	if !strings.HasPrefix(m.Path, m.User+"/") {
		return errForbidden
	}
	return nil
}

func validatePath(m message) error {
	if strings.Contains(m.Path, "..") {
		return errors.New("bad path")
	}
	return nil
}

func verifySignature(m message) bool { return m.Signature == os.Getenv("KEY") }

func Dispatch(m message) error {
` + loop + both + `	return os.Remove(m.Path)
}

func main() {
	policies = append(policies, checkRole)
	policies = append(policies, checkQuota)
	for _, path := range os.Args {
		m := message{Path: path}
		if !verifySignature(m) {
			log.Print("bad signature")
			continue
		}
		log.Print(Dispatch(m))
	}
}
`
	)
	helper := func(body string) []string {
		return []string{loop, "\tif err := authorize(m); err != nil {\n\t\treturn err\n\t}\n", "func main() {", "func authorize(m message) (err error) {\n" + body + "\treturn err\n}\n\nfunc main() {"}
	}
	scenarios(t, project, map[string]scenario{
		"two errors are joined": gives("", both, "\tif err := errors.Join(checkOwner(m), validatePath(m)); err != nil {\n\t\treturn err\n\t}\n"),
		"all errors are collected": gives("", loop, "\tvar errs []error\n\tfor _, policy := range policies {\n\t\tif err := policy(m); err != nil {\n\t\t\terrs = append(errs, err)\n\t\t}\n\t}\n"+
			"\tif len(errs) > 0 {\n\t\treturn errors.Join(errs...)\n\t}\n"),
		"or collected and only logged": gives(evidence.GuardRemoved, loop, "\tvar errs []error\n\tfor _, policy := range policies {\n\t\tif err := policy(m); err != nil {\n\t\t\terrs = append(errs, err)\n\t\t}\n\t}\n"+
			"\tlog.Print(errs)\n"),
		"a refused message is filed": gives("", `log.Print("bad signature")`, `_ = os.WriteFile("refused", []byte(path), 0o600)`),
		"the loop moves to a helper": gives("", helper(loop)...),
		"where the last one wins":    gives(evidence.VerdictIgnored, helper("\tfor _, policy := range policies {\n\t\terr = policy(m)\n\t}\n")...),
		"only dead code adds a policy": gives(evidence.GuardUnwired+" "+evidence.GuardRemoved, "\tpolicies = append(policies, checkRole)\n", "",
			"func main() {", "func useDefaults() { policies = append(policies, checkRole) }\n\nfunc main() {"),
	})
}
