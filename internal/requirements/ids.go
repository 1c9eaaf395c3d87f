package requirements

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	idPattern = regexp.MustCompile(`^([\[(（【]?)((\pL{1,8}?)(?:[-_.]\p{Lu}[\p{Lu}\d]{0,11}){0,3}([-_ #.‑]?)\d{1,5}(?:[.-]\d{1,4})*[a-z]?)` +
		`([\])）】]?)(\s*[:：．、]\s*|[.)](?:\s+|$)|\s+[-–—|]\s+|\s*[–—]\s*|\s+|$|\p{Lo})`)
	// idPrefixes start an id even with no separator after it.
	idPrefixes = phrases("ac, acc, fr, nfr, req, sc, uat, dod, us, br, tc, ak, ca, rf, rnf")
	// standards start names that only look like ids.
	standards = phrases("utf, sha, md, iso, rfc, http, tls, ssl, aes, rsa, cve, cwe, ipv, oauth, base, ec, es, hs, rs, x, mp, wcag, pep, ie, v")
)

// cutID splits an explicit id, full-width or not, from the front of a text.
// lead is the text's bold or code start.
func cutID(text, lead string) (id, rest string) {
	narrow := strings.Map(func(r rune) rune {
		if r == '－' || r >= '０' && r <= '９' || r >= 'Ａ' && r <= 'Ｚ' {
			return r - ('Ａ' - 'A')
		}
		return r
	}, text)
	id, rest = cutNarrowID(narrow, lead)
	if narrow != text {
		runes := []rune(text)
		rest = string(runes[len(runes)-utf8.RuneCountInString(rest):])
	}
	return id, rest
}

func cutNarrowID(text, lead string) (id, rest string) {
	m := idPattern.FindStringSubmatch(text)
	if m == nil {
		return "", text
	}
	id, prefix, joint, separator := m[2], m[3], m[4], m[6]
	bracketed := m[1] != "" && m[5] != ""
	end := len(m[0])
	marked := bracketed || strings.TrimRight(lead, ":：.") == id && (joint == "-" || unicode.IsUpper(firstRune(text[end:])))
	if key(separator) != "" {
		end, separator = end-len(separator), ""
	}
	separated := strings.TrimSpace(separator) != "" || m[5] != ""
	switch lower := strings.ToLower(prefix); {
	case m[1] != "" && m[5] == "":
		return "", text
	case idPrefixes[lower] && (separated || marked || joint != " " && prefix != lower):
	case standards[lower] || id == "S3" && !marked || joint == " " || prefix != strings.ToUpper(prefix) || prefix == lower:
		return "", text
	case !separated && !marked && end < len(text):
		return "", text
	}
	return id, strings.TrimSpace(text[end:])
}
