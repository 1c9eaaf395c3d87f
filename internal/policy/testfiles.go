package policy

import "regexp"

// testFile matches the usual paths of tests and of what only tests use.
var testFile = regexp.MustCompile(`(?:^|/)(?:(?i:tests?|specs?|testdata|test[_-]?(?:utils?|helpers?|support)|fixtures|__(?:tests|mocks|snapshots|fixtures)__)|[\w.]+\.Tests?)/|` +
	`(?:^|/)(?:conftest\.py|tests?\.\w+|test[_-][^/]*)$|(?:[._-](?:test|spec)s?|[a-z\d](?:Tests?|Spec|IT))\.\w+$`)

// Holds reports whether a file is, by its path, a test or something that only tests use.
func (t Tests) Holds(file string) bool {
	return testFile.MatchString(file) || MatchAny(t.JUnit.Files, file)
}
