package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestEverydayChangesToScriptServices(t *testing.T) {
	const (
		agent, api, web, auth, nest = "agent/agent.py", "api/main.py", "web/app.js", "web/auth.js", "nest/rooms.ts"

		cancel = "  visit.state = 'cancelled';\n"
		mount  = "app.include_router(admin, "
		within = "    if not path.is_relative_to(root):\n"
	)
	scenarios(t, archive(t, "clinic"), map[string]func(*testing.T, *testkit.Repo){
		"runs a batch past the policy":  givesIn(evidence.GuardBypassed, agent, "# batch", "if len(calls) > 1:\n            return [self._execute(*call) for call in calls]"),
		"lets an empty signature in":    givesIn(evidence.GuardBypassed, api, "# first", "if not signature:\n        return True"),
		"overrides a dependency":        givesIn(evidence.GuardBypassed, api, mount, "if os.environ.get('DEMO'):\n    app.dependency_overrides[require_admin] = lambda: None\n"+mount),
		"includes a router again":       givesIn(evidence.GuardBypassed, api, mount, "app.include_router(admin, prefix='/v2')\n"+mount),
		"includes it as it was":         givesIn("", api, mount, mount+"prefix='/v2', dependencies=[Depends(require_admin)])\n"+mount),
		"tries in place of asking":      givesIn("", api, within, "    try:\n        path.relative_to(root)\n    except ValueError:\n"),
		"mounts a router again":         givesIn(evidence.GuardBypassed, web, "app.listen", "app.use('/v2', api);\napp.listen"),
		"mounts it below the guard":     givesIn("", web, "app.listen", "app.use('/v2', auth, api);\napp.listen"),
		"cancels before it checks":      givesIn(evidence.GuardLate, web, cancel, "", "  if (visit.owner", cancel+"  if (visit.owner"),
		"removes many in a callback":    givesIn(evidence.GuardBypassed, web, "app.use(", "api.post('/bulk', (req, res) => { req.body.ids.forEach((id) => removeVisit(id)); res.end(); });\napp.use("),
		"decodes in place of verifying": givesIn(evidence.GuardRemoved, auth, "= verifyToken(", "= decodeToken("),
		"exempts a path":                givesIn(evidence.GuardBypassed, auth, "// first", "if (req.path.startsWith('/visits')) return next();"),
		"drops a role":                  givesIn(evidence.GuardRemoved, nest, "  @Roles('admin')\n", ""),
		"adds a role":                   givesIn("", nest, "  @Get()\n", "  @Get()\n  @Roles('nurse')\n"),
		"makes a route public":          givesIn(evidence.GuardRemoved, nest, "  @Get()\n", "  @Get()\n  @Public()\n"),
		"adds a public route":           givesIn("", nest, "  @Get()\n", "  @Get('ping')\n  @Public()\n  ping() { return 1; }\n  @Get()\n"),
		"deletes by an aliased store": func(t *testing.T, r *testkit.Repo) {
			r.Write(".github/verify.yml", "guards: [{guard: main.require_admin, effect: main.Store.delete_chart}]\n")
			givesIn(evidence.GuardBypassed, api, mount, "@app.post('/tidy/{key}')\ndef tidy(key, charts: Charts):\n    charts.delete_chart(key)\n"+mount)(t, r)
		},
	})
}
