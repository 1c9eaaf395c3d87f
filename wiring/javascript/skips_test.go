package javascript_test

import (
	"strings"
	"testing"
)

func TestATestIsEditedByWhatSkipsOrSetsUpItsSuite(t *testing.T) {
	const file = "-- a.test.js --\ndescribe('suite', () => {\n  it('case', () => {});\n});\n"
	base := analyze(t, file).Tests[0]
	for old, replacement := range map[string]string{"describe(": "describe.skip(", "'suite',": "'suite', { skip: true },", "  it(": "  if (offline) return;\n  it(",
		"describe('": "vi.mock('./auth', () => ({}));\ndescribe('", "  it('": "  process.env.AUTH = 'off';\n  it('"} {
		if analyze(t, strings.Replace(file, old, replacement, 1)).Tests[0].Hash == base.Hash {
			t.Errorf("%q leaves the test as it was", replacement)
		}
	}
}

func TestATestIsNotEditedByItsNeighbours(t *testing.T) {
	const file = "-- a.test.js --\nit('case', () => {});\ndescribe('other', () => {\n  it('one', () => {});\n});\n"
	if edited := strings.Replace(file, "'one'", "'two'", 1); analyze(t, edited).Tests[0].Hash != analyze(t, file).Tests[0].Hash {
		t.Error("another test's edit counts")
	}
}
