package guard

import (
	"strings"

	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

func inProduction(p wiring.Problem) bool { return !strings.HasSuffix(p.File, "_test.go") }

func (a *analysis) judge() {}

func (a *analysis) lateRoutes(u *route.Use) []route.Route { return nil }
