package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
)

const starterHead = `# Verify's policy. Every key is optional: see docs/policy.md in org/verify-action.
version: 1
mode: enforce    # or observe: report everything, block nothing
discover: true   # find guards beyond those declared
rules: {criterion-untraced: warn}
`

// plainName matches the names of declared functions. Closures and inline
// conditions have names too, but those do not survive ordinary edits.
var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_-]*(\.[\pL_][\pL\pN_]*)+$`)

// Starter gives the text of a first policy, which declares the named guards,
// each at the seams that reach it now.
func Starter(guards []evidence.Guard) string {
	var entries strings.Builder
	for _, g := range guards {
		var seams []string
		for _, s := range g.Sites {
			if plainName.MatchString(s.Seam) && !slices.Contains(seams, s.Seam) {
				seams = append(seams, s.Seam)
			}
		}
		if plainName.MatchString(g.Name) && len(seams) > 0 {
			fmt.Fprintf(&entries, "  - guard: %s\n    seam:\n      - %s\n", g.Name, strings.Join(seams, "\n      - "))
		}
	}
	if entries.Len() == 0 {
		return starterHead + "# guards:\n#   - guard: auth.Check\n#     seam: api.Server.ServeHTTP\n"
	}
	return starterHead + "\n# Each seam must reach its guard, with no way round. Delete what you do not want held.\nguards:\n" + entries.String()
}
