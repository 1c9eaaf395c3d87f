package instrument

import (
	"regexp"
	"strings"

	"golang.org/x/tools/go/packages"
)

var supportPath = regexp.MustCompile(`/(tests?|testing|e2e|test_?(utils?|helpers?|kit|support|lib|db|env|server|fixtures?)|\w*mocks?|\w*fakes|fake|stubs?|fixtures)(/|$)`)

// testSupport gives the packages that are named for serving tests, and that no other code imports.
func testSupport(all []*packages.Package) map[string]bool {
	support := map[string]bool{}
	for _, pkg := range all {
		support[pkg.PkgPath] = pkg.Module != nil && supportPath.MatchString(strings.TrimPrefix(pkg.PkgPath, pkg.Module.Path))
	}
	var use func(*packages.Package)
	use = func(pkg *packages.Package) {
		for _, imported := range pkg.Imports {
			if support[imported.PkgPath] {
				support[imported.PkgPath] = false
				use(imported)
			}
		}
	}
	for _, pkg := range all {
		if !support[pkg.PkgPath] {
			use(pkg)
		}
	}
	return support
}
