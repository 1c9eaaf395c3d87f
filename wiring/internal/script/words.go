package script

import (
	"slices"
	"strings"
	"unicode"
)

// words is a name, split at its underscores, dots and capitals, in lower case.
type words []string

func wordsOf(name string) words {
	var found words
	runes, start := []rune(name), 0
	for i := 0; i <= len(runes); i++ {
		ends := i == len(runes) || !unicode.IsLetter(runes[i])
		if !ends && !startsWord(runes, i) {
			continue
		}
		if i > start {
			found = append(found, strings.ToLower(string(runes[start:i])))
		}
		if start = i; ends {
			start++
		}
	}
	return found
}

func startsWord(runes []rune, i int) bool {
	return i > 0 && unicode.IsUpper(runes[i]) &&
		(unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
}

// vocabulary is a list of words. One that ends in "*" stands for all that start so.
type vocabulary []string

func vocab(list string) vocabulary { return strings.Fields(list) }

func (v vocabulary) has(word string) bool {
	return slices.ContainsFunc(v, func(entry string) bool {
		stem, open := strings.CutSuffix(entry, "*")
		return word == entry || open && strings.HasPrefix(word, stem)
	})
}

func (w words) any(v vocabulary) bool    { return slices.ContainsFunc(w, v.has) }
func (w words) starts(v vocabulary) bool { return len(w) > 0 && v.has(w[0]) }
func (w words) ends(v vocabulary) bool   { return len(w) > 0 && v.has(w[len(w)-1]) }

var (
	// guardWords make a guard's name by themselves.
	guardWords = vocab(`authenticate authenticated authorize authorise authorized authorised enforce enforcer guard gate gatekeeper
		permit permits permitted allowed allows deny denied denies forbid forbids forbidden unauthorized unauthorised protect
		protected throttle ratelimit authn authz blocked banned revoked`)
	// subjects make one together with a checking verb.
	subjects = vocab(`auth authentication authorization authorisation authenticator authorizer permission permissions perm perms policy
		policies acl rbac csrf xsrf signature sig hmac admin superuser staff role roles scope scopes access login logged signed token
		jwt bearer apikey password passwd credential credentials secret owner owns ownership quota approval approved consent sandbox
		allowlist whitelist denylist blocklist blacklist trusted origin privilege* entitle* otp totp mfa captcha webhook budget tenant
		member membership`)
	checkVerbs  = vocab(`check checks checker verify verifies verifier validate validator valid invalid ensure require requires required assert need needs must only`)
	askVerbs    = vocab(`is has have can may should user`)
	judgeVerbs  = vocab(`evaluate decide assess admit`)
	vagueVerbs  = vocab(`check verify validate valid invalid ensure require reject refuse`)
	otherJobs   = vocab(`create make build generate gen new set add update delete remove list send render format parse serialize encode sign issue register init setup configure save store load fetch log record test mock on to clear reset refresh revoke grant`)
	plainThings = vocab(`url uri header headers message msg page form view template email name names list config settings error exception response result cache count type types enabled disabled configured`)
	negatives   = vocab(`deny denied denies forbid forbids forbidden unauthorized unauthorised blocked block banned revoked expired invalid exceed* over limited throttled reject* refuse* blacklisted denylisted violat* disallowed not lacks missing unsafe dangerous needs`)
	identities  = vocab(`authenticate user token session principal identity claims password key login account actor caller`)
	refusalish  = vocab(`enforce* check* guard gate refus* deny denial denied reject* block* policy violation* error err validate reason problem fail*`)

	denials     = vocab(`forbidden forbid unauthorized unauthorised unauthenticated denied deny denial refuse refused refusal blocked disallowed throttled`)
	denialPairs = []string{
		"not allowed", "not permitted", "not authorized", "not authorised", "not authenticated", "no permission", "permission error",
		"permission exception", "auth error", "auth exception", "auth failed", "authentication error", "authentication failed", "authentication required",
		"authorization error", "authorization required", "access error", "security error", "policy error", "policy violation", "signature error",
		"invalid signature", "bad signature", "signature mismatch", "invalid token", "bad token", "invalid credentials", "credentials exception",
		"invalid api key", "too many requests", "rate limit", "rate limited", "quota exceeded", "login required", "admin only", "admins only",
		"admin required", "insufficient permission", "insufficient permissions", "insufficient scope", "enough permissions", "enough privileges",
	}
	proofs      = vocab(`signature signatures hmac csrf credentials`)
	wrongWords  = vocab(`invalid bad wrong incorrect mismatch failed forged`)
	denialCodes = vocab(`401 403 407 429`)

	logWords = vocab(`log logs logger logging console print debug warn warning info trace metric metrics counter audit stats statsd span tracer sentry telemetry`)
	alarms   = vocab(`warn warning error exception critical`)
	// changeWords mark a call that changes something or starts work.
	changeWords = vocab(`delete remove destroy drop purge wipe erase unlink rmtree save write insert update upsert create put patch commit persist
		execute exec run spawn popen system invoke dispatch perform apply process handle deploy publish send transfer withdraw deposit pay charge refund
		grant revoke promote ban kill shutdown restart rename upload enqueue forward`)
	mutators     = vocab(`append push add pop clear set extend splice discard remove delete update insert`)
	replyWords   = vocab(`res response reply resp jsonify json redirect render flash header headers status wfile`)
	passOnWords  = vocab(`next call_next callNext get_response`)
	dispatchers  = vocab(`dispatch dispatcher handle handler consume serve`)
	toolVerbs    = vocab(`call execute exec run invoke process on route`)
	toolNouns    = vocab(`tool tools request message command event job task action webhook`)
	flagWords    = vocab(`debug skip bypass disable disabled testing dev development insecure unsafe backdoor enabled enforce enforcing`)
	requestWords = vocab(`request req ctx context g session headers`)
	publicWords  = vocab(`login logout signin signup register health healthz ping ready webhook public token password callback`)
)

// strength is how surely a name is that of a guard.
type strength int

const (
	unnamed strength = iota
	// vague names, such as check_limits, make a guard only of what has a guard's shape and gates work.
	vague
	evident
)

// strengthOf judges a function's name. holder is the class or object that it belongs to.
func strengthOf(holder, name string) strength {
	w, of := wordsOf(name), wordsOf(holder)
	if slices.Contains(w, "rate") && w.any(vocab("limit*")) {
		w = append(w, "ratelimit")
	}
	if slices.Contains(w, "api") && slices.Contains(w, "key") {
		w = append(w, "apikey")
	}
	switch {
	case len(w) == 0 || w.starts(otherJobs) || w.ends(plainThings) && !w.starts(checkVerbs) && !w.starts(guardWords):
		return unnamed
	case w[0] == "get" || slices.Contains(w, "and"):
		return unnamed
	case w.any(guardWords), w.any(subjects) && (w.any(checkVerbs) || w.starts(askVerbs) || w.starts(judgeVerbs)):
		return evident
	case len(w) > 1 && (w[0] == "can" || w[0] == "may" || w[0] == "user" && w[1] == "can"):
		return vague
	case (of.any(guardWords) || of.any(subjects)) && (w.starts(checkVerbs) || w.ends(vocab("check valid")) || w.starts(judgeVerbs) || w.starts(vocab("allow can may"))):
		return evident
	case w.any(vagueVerbs) || w[0] == "allow":
		return vague
	}
	return unnamed
}

// namesDenial tells whether a name or a message speaks of refusing someone.
func namesDenial(text string) bool {
	w := wordsOf(text)
	joined := " " + strings.Join(w, " ") + " "
	return w.any(denials) || w.any(proofs) && (w.any(wrongWords) || strings.Contains(joined, " not match ")) || slices.ContainsFunc(denialPairs, func(pair string) bool { return strings.Contains(joined, " "+pair+" ") })
}
