package compare

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/org/verify-action/internal/spelling"
)

// layout holds what a formatter may add to code, or take from it.
const layout = ` (),;\`

var (
	innermost  = regexp.MustCompile(`(!|\bnot )?\([^()]*(\)|$)`)
	alternated = regexp.MustCompile(`\bor\b|\|\|`)
	conjoined  = regexp.MustCompile(`\band\b|&&`)
)

// bare spells code without its layout, and so without its grouping.
func bare(code string) string { return unspaced(spelling.Sealed(code)) }

func unspaced(code string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(layout, r) {
			return -1
		}
		return r
	}, code)
}

// plain spells code without its layout. Parentheses that decide how a condition is grouped become angle brackets.
func plain(code string) string { return grouped(spelling.Sealed(code)) }

func grouped(code string) string {
	joined := func(code string) string {
		return alternated.ReplaceAllString(conjoined.ReplaceAllString(code, "∧"), "∨")
	}
	for innermost.MatchString(code) {
		code = innermost.ReplaceAllStringFunc(code, func(group string) string {
			negation, inside, _ := strings.Cut(strings.TrimSuffix(group, ")"), "(")
			if alternated.MatchString(inside) || negation != "" && conjoined.MatchString(inside) {
				return negation + "‹" + joined(inside) + "›"
			}
			return negation + " " + inside + " "
		})
	}
	return unspaced(joined(code))
}

// leastQuoted is the length from which two quotations that were cut short can be told to be alike.
const leastQuoted = 50

// sameCode reports whether two quotations of code differ only in their layout, or in where they are cut short.
func sameCode(a, b string) bool {
	if a == b {
		return true
	}
	a, _, cutA := strings.Cut(a, "…")
	b, _, cutB := strings.Cut(b, "…")
	a, b = spelling.Sealed(a), spelling.Sealed(b)
	x, y := unspaced(a), unspaced(b)
	if x != y && (!cutA || len(x) < leastQuoted || !strings.HasPrefix(y, x)) && (!cutB || len(y) < leastQuoted || !strings.HasPrefix(x, y)) {
		return false
	}
	shared := min(len(x), len(y))
	return grouped(upTo(a, shared)) == grouped(upTo(b, shared))
}

// upTo gives the start of some code that holds n bytes besides its layout.
func upTo(code string, n int) string {
	for i, r := range code {
		if n <= 0 {
			return code[:i]
		}
		if !strings.ContainsRune(layout, r) {
			n -= utf8.RuneLen(r)
		}
	}
	return code
}

func quotes(all []string, code string) bool {
	return slices.ContainsFunc(all, func(other string) bool { return sameCode(other, code) })
}
