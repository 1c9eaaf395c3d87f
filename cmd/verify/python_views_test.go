package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestViewsThatLeaveTheirWorkToDjango(t *testing.T) {
	const (
		admins  = "    permission_classes = [permissions.IsAdminUser]\n"
		anyone  = "    permission_classes = [permissions.AllowAny]\n"
		members = "    permission_classes = [permissions.IsAuthenticated]\n"
		project = `-- shop/__init__.py --
-- shop/settings.py --
MIDDLEWARE = ["django.middleware.common.CommonMiddleware", "django.contrib.auth.middleware.LoginRequiredMiddleware"]
REST_FRAMEWORK = {
    "DEFAULT_PERMISSION_CLASSES": ("rest_framework.permissions.IsAuthenticated",),
    "PAGE_SIZE": 20,
}
-- shop/urls.py --
from rest_framework import routers
from shop import views
router = routers.DefaultRouter()
router.register("users", views.Users)
urlpatterns = router.urls
-- shop/views.py --
from django.contrib.auth.mixins import PermissionRequiredMixin, UserPassesTestMixin
from django.views.generic import DeleteView
from rest_framework import permissions, viewsets
from rest_framework.decorators import action, api_view, permission_classes
from mapper import Item, User
class Items(viewsets.ModelViewSet):
    # items
    queryset = Item.objects.all()
class Users(viewsets.ModelViewSet):
` + admins + `    queryset = User.objects.all()
    @action(detail=True, methods=["post"])
    def lock(self, request, pk): return self.get_object().lock()
class Own(viewsets.ModelViewSet):
` + members + `    lookup_field = "slug"
class Notes(Own):
    # notes
    queryset = Item.objects.none()
class DropItem(PermissionRequiredMixin, UserPassesTestMixin, DeleteView):
    model = Item
@api_view(["POST"])
def reindex(request): return Item.objects.update(fresh=False)
`
	)
	views := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "shop/views.py", edits...)
	}
	settings := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "shop/settings.py", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"opens the default":          settings(evidence.GuardRemoved, "IsAuthenticated", "AllowAny"),
		"drops a library's entry":    settings(evidence.GuardRemoved, `, "django.contrib.auth.middleware.LoginRequiredMiddleware"`, ""),
		"edits another setting":      settings("", "20", "50"),
		"opens a view":               views(evidence.GuardRemoved, admins, anyone),
		"opts out of the default":    views(evidence.GuardRemoved, "    # items\n", anyone),
		"opts out of its base's":     views(evidence.GuardRemoved, "    # notes\n", "    permission_classes = []\n"),
		"overrides the list":         views(evidence.GuardRemoved, "    # notes\n", "    def get_permissions(self): return [permissions.AllowAny()]\n"),
		"opens some actions":         views(evidence.GuardBypassed, admins, admins+"    def get_permissions(self):\n        if self.action == 'update':\n            return [permissions.AllowAny()]\n        return super().get_permissions()\n"),
		"joins two mixins":           views("", "class DropItem(PermissionRequiredMixin, UserPassesTestMixin, ", "class OwnerRequiredMixin(PermissionRequiredMixin, UserPassesTestMixin):\n    pass\nclass DropItem(OwnerRequiredMixin, "),
		"drops a test of the user":   views(evidence.GuardRemoved, " UserPassesTestMixin, ", " "),
		"opens an action":            views(evidence.GuardRemoved, `methods=["post"]`, `methods=["post"], permission_classes=[permissions.AllowAny]`),
		"opens a function":           views(evidence.GuardRemoved, "def reindex", "@permission_classes([permissions.AllowAny])\ndef reindex"),
		"drops a mixin":              views(evidence.GuardRemoved, "(PermissionRequiredMixin, ", "("),
		"falls back on a laxer rule": views(evidence.GuardRemoved, admins, ""),
		"lets anyone read":           settings(evidence.GuardRemoved, "IsAuthenticated", "IsAuthenticatedOrReadOnly"),
		"asks for more":              views("", "    # items\n", admins),
		"spells the default out":     views("", "    # items\n", members),
		"leaves it to the default":   views("", members, ""),
		"moves a list down":          views("", members, "", "    # notes\n", members),
		"gives the list in a method": views("", admins, "    def get_permissions(self): return [permissions.IsAdminUser()]\n"),
		"gains a handler":            views("", "    # items\n", "    def perform_create(self, serializer): serializer.save()\n"),
		"renames a view":             views("", "class Notes", "class Memos"),
	})
}
