package golang

import (
	"go/build"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/mutation/golang/internal/gotool"
)

// usesGinkgo reports whether a package's test binary has the flags of Ginkgo 2.
func (s *suite) usesGinkgo(pkg gotool.Package) bool {
	if uses, known := s.ginkgo.Load(pkg.Path); known {
		return uses.(bool)
	}
	with := build.Default
	with.BuildTags = s.plan.Tags
	files, _ := with.ImportDir(pkg.Dir, 0) // the build reports what cannot be read
	uses := slices.Contains(slices.Concat(files.TestImports, files.XTestImports), "github.com/onsi/ginkgo/v2")
	s.ginkgo.Store(pkg.Path, uses)
	return uses
}

// specFlags has Ginkgo print where each spec starts and ends, and run them in one order.
var specFlags = []string{"-ginkgo.v", "-ginkgo.no-color", "-ginkgo.seed=1"}

// specLabels matches what follows a spec's title in its name: its labels and its number.
var specLabels = regexp.MustCompile(`(?:_\[[^]]*\])?(?:#\d+)?$`)

// focus gives the flag that picks the spec which a test's name may stand for, if it names one.
func (s *suite) focus(pkg gotool.Package, name string) []string {
	_, title, below := strings.Cut(name, "/")
	if !below || !s.usesGinkgo(pkg) {
		return nil
	}
	words := strings.FieldsFunc(regexp.QuoteMeta(specLabels.ReplaceAllString(title, "")), func(r rune) bool { return r == '_' })
	return []string{"-ginkgo.focus=" + strings.Join(words, `[\s_]+`)}
}
