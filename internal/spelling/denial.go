package spelling

import (
	"regexp"
	"slices"
	"strings"
)

const (
	rank     = `(owner|creator|author|admin|administrator|moderator|superuser)`
	signedIn = `(logged|signed) in`
)

// denial matches the words of a message that says who may, as Words spells them: "can't" is "can t".
var denial = regexp.MustCompile(`\b(` + strings.Join([]string{
	`(not|(must|need to|have to) be) ` + signedIn,
	`(please|must|need to|have to) (login|(log|sign) in)`,
	`(needs|requires) (an )?(authentication|authorization|admin|administrator)`,
	`auth(entication|orization)? fail(ed|ure)?$`,
	`(not|(must|need to|have to) be) (an? |the )(\w+ )?` + rank + `( of| to|$)`,
	`must be ` + rank,
	`(you|user) (are|re|is) not an? (\w+ )?(member|participant|collaborator)`,
	`only (the |an? )?(\w+ )?` + rank + `s? (of \w+ \w+ )?(can|may)`,
	`admin(istrator)? (access|privileges?|rights|permissions?|role) (is |are )?required`,
	`insufficient (privileges?|rights|access|role)`,
	`(lacks?|missing) (the )?(required )?(permissions?|privileges?)`,
	`no (access|rights)( to|$)`,
	`(wrong|incorrect|invalid) (\w+ or |current |old )password`,
	`(wrong|incorrect) password|password (is )?(wrong|incorrect)`,
	`(token|session) (has |is |was )?(expired|revoked)`,
	`(account|user) (is |has been )?(locked|suspended|banned|deactivated)$`,
	`too many (failed )?(login|sign in|password) attempts`,
	`not belong to (you|(the |this )?(current )?user)|not yours`,
	`you can only \w+ your own`,
	`(cannot|can t|may not) \w+ (another user|other users)`,
}, "|") + `)\b`)

// denialKeys holds a word of each of those messages. Few texts have one, and the others are spared the pattern.
var denialKeys = strings.Fields(`not must need have please needs requires fail failed failure only required insufficient lack lacks missing no
	wrong incorrect invalid expired revoked locked suspended banned deactivated attempts another other`)

// TurnsAway reports whether the words of a message, or of an error's name, tell a caller that it is not the one who may.
func TurnsAway(words []string) bool {
	return len(words) > 1 && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(denialKeys, word) }) &&
		denial.MatchString(strings.Join(words, " "))
}
