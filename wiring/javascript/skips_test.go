package javascript_test

import (
	"strings"
	"testing"
)

func TestATestIsEditedByWhatSkipsItsSuite(t *testing.T) {
	const file = "-- a.test.js --\ndescribe('suite', () => {\n  it('case', () => {});\n});\n"
	base := analyze(t, file).Tests[0]
	for old, replacement := range map[string]string{"describe(": "describe.skip(", "'suite',": "'suite', { skip: true },", "  it(": "  if (offline) return;\n  it("} {
		if analyze(t, strings.Replace(file, old, replacement, 1)).Tests[0].Hash == base.Hash {
			t.Errorf("%q leaves the test as it was", replacement)
		}
	}
}
