package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAPythonChangeLetsAGuardAllowEarly(t *testing.T) {
	const first = "    for rule in RULES:\n"
	py := editsOf("app.py")
	scenarios(t, `-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
RULES = app.config["rules"]
def check_quota(remark):
`+first+`        if not rule(remark):
            return False, "spam"
    return True, ""
def has_role(user):
    return user.role == "editor"
def is_permitted(user):
    return user.kind == "guest" or has_role(user)
@app.delete("/remarks")
def wipe():
    if not is_permitted(request.user):
        abort(403)
    app.db.delete()
@app.post("/remarks")
def add():
    ok, why = check_quota(request.json)
    if not ok:
        abort(403, why)
    app.db.save(request.json)
`, map[string]scenario{
		"on what the caller sends": py(evidence.GuardBypassed, first, "    if remark.get('notify'):\n        return True, \"\"\n"+first),
		"ahead of another guard":   py(evidence.GuardBypassed, "    return user.kind", "    if user.name == 'robot':\n        return True\n    return user.kind"),
		"as its result did before": py("", `return user.kind == "guest" or has`, "if user.kind == \"guest\":\n        return True\n    return has"),
		"with nothing to judge":    py("", first, "    if not remark:\n        return True, \"\"\n"+first),
	})
}

func TestAJavaScriptChangeGoesRoundACheck(t *testing.T) {
	const (
		relay     = "  checkAccess(req, res, next).catch(next);\n"
		askAuthor = "  if (req.body.author !== req.session.author) throw new Error('another author');\n"
		askLength = "  if (req.body.length !== pad.length) throw new Error('stale');\n"
		store     = "  await pad.saveRevision(req.body);\n"
		askACL    = "    return strategy.checkACL(req.user, req.path);\n"
	)
	js := editsOf("server.js")
	scenarios(t, `-- server.js --
const app = require('express')();
const checkAccess = async (req, res, next) => {
  if (!req.session.user) return res.sendStatus(401);
  next();
};
exports.checkAccess = (req, res, next) => {
`+relay+`};
require('./hooks').register(exports.checkAccess);
exports.secure = (strategy = {}) => {
  strategy.checkACL = (user, path) => user.paths.includes(path);
  strategy.shouldAllowPut = function (req) {
`+askACL+`  };
  return strategy;
};
app.put('/pads/:id', async (req, res) => {
  if (!app.security.shouldAllowPut(req)) return res.sendStatus(403);
  const pad = await app.pads.get(req.params.id);
`+askAuthor+askLength+store+`  await pad.saveMarkers();
  res.end();
});
`, map[string]scenario{
		"a relay hands on early":             js(evidence.GuardBypassed, relay, "  if (req.xhr) return next();\n"+relay),
		"by the end of a path":               js(evidence.GuardBypassed, relay, "  const path = req.path.trim();\n  if (path.endsWith('/config')) return next();\n"+relay),
		"one of two checks sinks below":      js(evidence.GuardLate, askAuthor+askLength+store, askLength+store+askAuthor),
		"a strategy drops its list's answer": js(evidence.VerdictIgnored, askACL, "    strategy.checkACL(req.user, req.path);\n    return true;\n"),
	})
}

func TestARouteThatIsDeclaredAsDataLosesItsGuard(t *testing.T) {
	js := editsOf("routes.js")
	scenarios(t, `-- routes.js --
const rateLimit = require('express-rate-limit');
const { ADMIN, NONE } = require('./rights');
function list(req, res) {}
module.exports = (router) => {
  router.add({ method: 'get', path: '/events', handler: list, permission: ADMIN });
  router.add({ method: 'post', path: '/join', handler: join, permission: NONE, middleware: [describe('join'), rateLimit({ max: 5 })] });
};
`, map[string]scenario{
		"its permission becomes none":    js(evidence.GuardRemoved, "permission: ADMIN", "permission: NONE"),
		"its limiter goes":               js(evidence.GuardRemoved, ", rateLimit({ max: 5 })", ""),
		"its permission is nested":       js("", "permission: ADMIN", "options: { permission: ADMIN }"),
		"its handler gets another route": js(evidence.GuardBypassed, "ADMIN });\n", "ADMIN });\n  router.add({ method: 'get', path: '/log', handler: list, permission: NONE });\n"),
		"it asks for another":            js("", "permission: ADMIN", "permission: 'read'"),
	})
}

func TestADjangoChangeSpoilsACheck(t *testing.T) {
	const (
		askOwner = "    if media.user != request.user:\n        return HttpResponse(status=403)\n"
		grant    = "    Right.objects.get_or_create(media=media, user=request.user)\n"
		askRoles = "    missing = list(request.user.missing_roles)\n"
		askClip  = "    clip.raise_not_editable(request.user)\n"
	)
	py := editsOf("views.py")
	scenarios(t, `-- urls.py --
from django.urls import path
import views
urlpatterns = [path("share", views.share), path("publish", views.publish), path("edit", views.edit), path("wipe", views.wipe), path("cut", views.cut)]
urlpatterns += [path("setup", views.setup), path("banner", views.banner), path("list", views.Blocklist.as_view())]
-- views.py --
from django.contrib import messages
from django.contrib.auth.decorators import login_required, permission_required
from django.core.exceptions import PermissionDenied
from django.utils.decorators import method_decorator
from django.views import View
from django.http import HttpResponse, HttpResponseRedirect
def share(request):
    media = Media.objects.get(id=request.POST["id"])
`+askOwner+grant+`    media.tags.add("shared")
    media.save()
def publish(request):
    media = Media.objects.get(id=request.POST["id"])
    if not request.user.has_owner_access(media):
        messages.add_message(request, messages.INFO, "Ask first")
        return HttpResponseRedirect("/")
    media.save()
def edit(request):
    form = MediaSerializer(data=request.data)
    form.is_valid(raise_exception=True)
    form.save()
def wipe(request):
`+askRoles+`    missing.extend(request.user.missing_scopes)
    if missing:
        return HttpResponse(status=403)
    Media.objects.all().delete()
def setup(request):
    if not Site.objects.get().installing:
        raise PermissionDenied()
    return render(request, "setup.html")
def banner(request):
    channel = Channel.objects.filter(id=request.GET["id"]).first()
    if not (channel and request.user == channel.user):
        return HttpResponseRedirect("/")
    channel.save()
@method_decorator(login_required, name='dispatch')
@method_decorator(permission_required('m'), name='dispatch')
class Blocklist(View):
    def post(self, request):
        Domain.objects.create(name=request.POST["name"])
def cut(request):
    clip = Clip.objects.get(id=request.POST["id"])
`+askClip+`    clip.save()
`, map[string]scenario{
		"a grant moves above it":            py(evidence.GuardLate, askOwner+grant, grant+askOwner),
		"a message is all that is left":     py(evidence.RefusalContinues, "        return HttpResponseRedirect(\"/\")\n", ""),
		"its error is built and not raised": py(evidence.RefusalContinues, "raise PermissionDenied()", "PermissionDenied()"),
		"an owner's test leaves a redirect": py(evidence.GuardRemoved, "not (channel and request.user == channel.user)", "not channel"),
		"two decorators become a list":      py("", "@method_decorator(login_required, name='dispatch')\n@method_decorator(permission_required('m'),", "@method_decorator([login_required, permission_required('m')],"),
		"it no longer raises":               py(evidence.VerdictIgnored, "raise_exception=True", "raise_exception=False"),
		"its call is taken out":             py(evidence.GuardRemoved, askClip, ""),
		"an earlier test rules it out":      py(evidence.GuardDead, askOwner, "    if request.user.guest:\n        return HttpResponse(status=400)\n"+strings.Replace(askOwner, "if ", "if request.user.guest and ", 1)),
		"a list grows after a first test":   py("", askRoles, askRoles+"    if missing:\n        return HttpResponse(status=403)\n"),
	})
}
