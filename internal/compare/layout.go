package compare

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// layout drops what a formatter may change in a piece of code.
	layout     = strings.NewReplacer(" ", "", `\'`, `"`, `\"`, `"`, "'", `"`, "(", "", ")", "", ",", "", ";", "", `\`, "")
	innermost  = regexp.MustCompile(`(!|\bnot )?\([^()]*(\)|$)`)
	alternated = regexp.MustCompile(`\bor\b|\|\|`)
	conjoined  = regexp.MustCompile(`\band\b|&&`)
)

// plain spells code without its layout. Parentheses that decide how a condition is grouped become angle brackets.
func plain(code string) string {
	for innermost.MatchString(code) {
		code = innermost.ReplaceAllStringFunc(code, func(group string) string {
			negation, inside, _ := strings.Cut(strings.TrimSuffix(group, ")"), "(")
			if alternated.MatchString(inside) || negation != "" && conjoined.MatchString(inside) {
				return negation + "‹" + alternated.ReplaceAllString(conjoined.ReplaceAllString(inside, "∧"), "∨") + "›"
			}
			return negation + " " + inside + " "
		})
	}
	return layout.Replace(alternated.ReplaceAllString(conjoined.ReplaceAllString(code, "∧"), "∨"))
}

// leastQuoted is the length from which two quotations that were cut short can be told to be alike.
const leastQuoted = 50

// sameCode reports whether two quotations of code differ only in their layout, or in where they are cut short.
func sameCode(a, b string) bool {
	if a == b {
		return true
	}
	if !strings.Contains(a+b, "…") {
		return layout.Replace(a) == layout.Replace(b) && plain(a) == plain(b)
	}
	// A cut may fall inside a group, so nothing can be said of groups.
	a, _, cutA := strings.Cut(layout.Replace(a), "…")
	b, _, cutB := strings.Cut(layout.Replace(b), "…")
	return a == b || cutA && len(a) >= leastQuoted && strings.HasPrefix(b, a) || cutB && len(b) >= leastQuoted && strings.HasPrefix(a, b)
}

func quotes(all []string, code string) bool {
	return slices.ContainsFunc(all, func(other string) bool { return sameCode(other, code) })
}
