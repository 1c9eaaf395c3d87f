package testkit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// WantLines compares what was seen at each "file:line" with the comments
// "// want: A | B" in an archive. Anything seen on a line with no comment fails too.
func WantLines(t testing.TB, archive string, seen map[string][]string) {
	t.Helper()
	wanted := map[string][]string{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			if _, want, ok := strings.Cut(line, "// want: "); ok {
				wanted[fmt.Sprint(f.Name, ":", i+1)] = strings.Split(want, " | ")
			}
		}
	}
	places := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(seen))
	set := func(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
	for _, at := range set(places) {
		if got, want := set(seen[at]), set(wanted[at]); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", at, got, want)
		}
	}
}
