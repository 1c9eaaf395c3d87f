package spelling

import (
	"regexp"
	"strings"
)

var (
	// literal matches a string, also one that is cut short. An apostrophe within a word starts none.
	literal = regexp.MustCompile(`"([^"\\]|\\.)*("|$)|(\B|\b[bfrBFR]{1,2})'([^'\\]|\\.)*('|$)|` + "`[^`]*`")
	asText  = strings.NewReplacer(" ", "␣", "(", "⟮", ")", "⟯", ",", "⸴", ";", "⁏", `\'`, `"`, `\"`, `"`, `\`, "⧵", "|", "¦", "&", "⅋")
)

// Sealed gives the strings in some code one kind of quote, and spells what they hold so that it cannot pass for layout.
func Sealed(code string) string {
	if !strings.ContainsAny(code, "\"'`") {
		return code
	}
	return strings.ReplaceAll(literal.ReplaceAllStringFunc(code, asText.Replace), "'", `"`)
}
