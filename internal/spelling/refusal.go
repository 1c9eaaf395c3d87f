package spelling

import "regexp"

var refusal = regexp.MustCompile(`\b(den(y|ied|ying)|disabled|disallowed|refus\w+|reject\w*|forbidden|blocked|unauthori[sz]ed|not (allowed|permitted|authori[sz]ed)|exceed\w*)\b`)

// Refuses reports whether some code, in its names or its texts, speaks of turning work away.
func Refuses(code string) bool { return refusal.MatchString(Spaced(code)) }
