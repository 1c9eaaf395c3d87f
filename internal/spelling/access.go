package spelling

import (
	"regexp"
	"slices"
	"strings"
)

var access = regexp.MustCompile(`\b(auth[nz]?|(un)?auth(ori|entic)\w+|perms?|permissions?|permitted|privileges?|own(s|er|ed|ership)|admins?|superuser|roles?|` +
	`passwords?|passwd|secrets?|signatures?|cert(ificate)?|(un)?verified|(dis|un)?allowed|(allow|white|black|block|deny) ?list(ed)?|(is|are) (disabled|not enabled)|forbidden|denied|private|(un)?safe|(un)?trusted|` +
	`tries|attempts|quota|rate limit\w*|limit (was )?(reached|exceeded)|too many requests|expir(e|ed|es|y)|revoked|banned|blocked|suspended|locked|csrf|xsrf|headers? (get )?origin|tenant|membership|traversal|two factor|fa|nonce|invalid state|(incorrect|wrong) (\w+ )?(code|pin|key)|pkce|code verifier|captcha|spoof\w*|[tm]?otp|mfa)\b`)

// AboutAccess reports whether some code, in its names or its texts, speaks of who may do what.
func AboutAccess(code string) bool {
	words := Words(code)
	return !slices.Contains(words, "cache") && (access.MatchString(strings.Join(words, " ")) || ComparesHolders(code) || comparesProof.MatchString(code))
}

// comparesProof matches a test of a value against the caller's identity or a stored challenge, and a search for the caller among a record's members.
var comparesProof = regexp.MustCompile(`^[\w.]+ == (principal|current_?[uU]ser)\.\w+$|^(principal|current_?[uU]ser)\.\w+ == [\w.]+\.\w+$|^\w+\.(challenge|UID|uid) == [\w.]+$|` +
	`\.filter\(\w*user=(self\.)?request\.user\)\.exists\(\)$`)

var holderTest = regexp.MustCompile(`^\w+\.(\w+?)_?(?:Id|ID|id) == ([\w.?]+)$`)

// ComparesHolders reports whether a test asks if a record is that of a user or a tenant, as "note.projectId == project.id" does.
func ComparesHolders(test string) bool {
	parts := holderTest.FindStringSubmatch(test)
	if parts == nil {
		return false
	}
	holder := strings.ToLower(parts[1])
	return slices.Contains(strings.Fields(`user owner author account project org organization organisation team tenant workspace`), holder) &&
		slices.ContainsFunc(Words(parts[2]), func(word string) bool { return word == holder || word == "user" })
}

var applied = regexp.MustCompile(`\b(auth\w*|login|admin|staff|permissions?|roles?|csrf|jwt|token|sign|signature|security) (\w+ )?(middleware|guard|required|policy|only)$|` +
	`\b(requires?|ensure|exclude) (\w+ )?(auth\w*|login|logged in|admin|staff|user|owner|permissions?|roles?|scopes?)\b|` +
	`\brate ?limit(er|ing)?( middleware)?$|\blimiter (shared )?limit$|\blimit request\b|^check (polic(y|ies)|abilit(y|ies))$`)

// NamesGuard reports whether something that a route or a handler is given, by its name, keeps callers out.
func NamesGuard(name string) bool { return applied.MatchString(Spaced(name)) }

var accessOption = regexp.MustCompile(`^(permissions?|roles?|scopes?|auth|authenticated?|requires? auth|access|acl|security)$`)

// Demands reports whether an option of a route is named for what that asks of its callers.
func Demands(option string) bool { return accessOption.MatchString(Spaced(option)) }

var restriction = regexp.MustCompile(`^(limit|restrict(ed)?|throttle|enforce|forbid) \w|^verify (\w+ )?(hash|password|signature)$`)

// Restricts reports whether a function is named for setting a bound on what callers may do.
func Restricts(name string) bool {
	return restriction.MatchString(Spaced(name)) || NamesGuard(name)
}

var exempting = regexp.MustCompile(`\b(no auth|noauth|skip auth|exempt|unauthenticated|unprotected|anonymous) (\w+ )?(paths|urls|routes|prefixes|endpoints)$|^public (urls|routes|endpoints)$`)

// Exempts reports whether a list is named for the paths at which a guard steps aside.
func Exempts(name string) bool { return exempting.MatchString(Spaced(name)) }

var forAll = regexp.MustCompile(`\b(log ?(in|out)|sign ?(in|up)|register|healthz?|ping|ready|public|static|assets|favicon|robots|manifest|well known|callback|js|css|svg|png)\b`)

// PublicPath reports whether a path is named as one that anybody may ask for.
func PublicPath(path string) bool { return forAll.MatchString(Spaced(path)) }

// AsksLeave reports whether a predicate's name asks if something may be done. What follows is only that deed, however
// harsh it sounds: canBlockUser is true for those who are let in.
func AsksLeave(words []string) bool {
	return len(words) > 1 && (words[0] == "can" || words[0] == "may") && words[1] != "not" && words[1] != "be" && words[1] != "have"
}
