package compare

import (
	"slices"
	"strings"
)

// layout drops what a formatter may change in a piece of code.
var layout = strings.NewReplacer(" ", "", `\'`, `"`, `\"`, `"`, "'", `"`, "(", "", ")", "", ",", "", ";", "", `\`, "")

// leastQuoted is the length from which two quotations that were cut short can be told to be alike.
const leastQuoted = 50

// sameCode reports whether two quotations of code differ only in their layout, or in where they are cut short.
func sameCode(a, b string) bool {
	if a == b {
		return true
	}
	a, _, cutA := strings.Cut(layout.Replace(a), "…")
	b, _, cutB := strings.Cut(layout.Replace(b), "…")
	return a == b || cutA && len(a) >= leastQuoted && strings.HasPrefix(b, a) || cutB && len(b) >= leastQuoted && strings.HasPrefix(a, b)
}

func quotes(all []string, code string) bool {
	return slices.ContainsFunc(all, func(other string) bool { return sameCode(other, code) })
}
