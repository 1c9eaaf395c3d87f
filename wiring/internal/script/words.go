package script

import (
	"slices"
	"strings"
	"sync"

	"github.com/org/verify-action/internal/spelling"
)

// words is a name, split at its underscores, dots and capitals, in lower case.
type words []string

func wordsOf(name string) words { return spelling.Words(name) }

// vocabulary is a set of words, and of stems that stand for all words that start so.
type vocabulary struct {
	whole map[string]bool
	stems []string
}

// vocabularies holds each list that has been read, by its text.
var vocabularies sync.Map

// vocab reads a list of words. One that ends in "*" is a stem.
func vocab(list string) *vocabulary {
	if v, known := vocabularies.Load(list); known {
		return v.(*vocabulary)
	}
	v := &vocabulary{whole: map[string]bool{}}
	for entry := range strings.FieldsSeq(list) {
		if stem, open := strings.CutSuffix(entry, "*"); open {
			v.stems = append(v.stems, stem)
		} else {
			v.whole[entry] = true
		}
	}
	vocabularies.Store(list, v)
	return v
}

func (v *vocabulary) has(word string) bool {
	return v.whole[word] || slices.ContainsFunc(v.stems, func(stem string) bool { return strings.HasPrefix(word, stem) })
}

func (w words) any(of ...*vocabulary) bool {
	return slices.ContainsFunc(of, func(v *vocabulary) bool { return slices.ContainsFunc(w, v.has) })
}

func (w words) starts(v *vocabulary) bool { return len(w) > 0 && v.has(w[0]) }
func (w words) ends(v *vocabulary) bool   { return len(w) > 0 && v.has(w[len(w)-1]) }

var (
	// guardWords make a guard's name by themselves.
	guardWords = vocab(`authenticate authenticated authorize authorise authorized authorised enforce enforcer guard gate gatekeeper
		permit permits permitted allowed allows deny denied denies forbid forbids forbidden unauthorized unauthorised protect
		protected throttle ratelimit authn authz blocked banned revoked`)
	// subjects make one together with a checking verb.
	subjects = vocab(`auth authentication authorization authorisation authenticator authorizer permission permissions perm perms policy
		policies acl rbac csrf xsrf signature sig hmac admin superuser staff role roles scope scopes access login logged signed token
		jwt bearer apikey password passwd credential credentials secret owner owns ownership quota approval approved consent sandbox
		allowlist whitelist denylist blocklist blacklist trusted origin privilege* entitle* otp totp mfa captcha recaptcha hcaptcha turnstile pkce webhook budget tenant
		member membership rights privs moderator collaborator passcode passkey lockout ssrf traversal`)
	checkVerbs  = vocab(`check checks checker verify verifies verifier validate validator valid invalid ensure require requires required assert need needs must only unless`)
	askVerbs    = vocab(`is has have can may should user`)
	judgeVerbs  = vocab(`evaluate decide assess admit`)
	vagueVerbs  = vocab(`check verify validate valid invalid ensure require reject refuse`)
	otherJobs   = vocab(`create make build generate gen new set add update delete remove list send render format parse serialize encode sign issue register init setup configure save store load fetch find log record test mock on to clear reset refresh revoke grant supports uses`)
	plainThings = vocab(`url uri header headers message msg page form view template email name names list config settings error exception response result cache count type types enabled disabled configured`)
	negatives   = vocab(`deny denied denies forbid forbids forbidden unauthorized unauthorised blocked block banned revoked expired invalid exceed* over limited throttled reject* refuse* blacklisted denylisted violat* disallowed not lacks missing unsafe dangerous needs`)
	identities  = vocab(`authenticate user token session principal identity claims password key login account actor caller`)
	refusalish  = vocab(`enforce* check* guard gate refus* deny denial denied reject* block* policy violation* error err validate reason problem fail*`)

	denials     = vocab(`forbidden forbid unauthorized unauthorised unauthenticated unauthn unauthz denied deny denial refuse refused refusal blocked disallowed throttled`)
	denialPairs = []string{
		"not allowed", "not permitted", "not owner", "not authorized", "not authorised", "not authenticated", "no permission", "permission error",
		"permission exception", "auth error", "auth exception", "auth failed", "authentication error", "authentication failed", "authentication required",
		"authorization error", "authorization required", "access error", "security error", "policy error", "policy violation", "signature error",
		"invalid signature", "bad signature", "signature mismatch", "invalid token", "bad token", "invalid credentials", "credentials exception",
		"invalid api key", "invalid grant", "invalid client", "too many requests", "rate limit", "rate limited", "quota exceeded", "payment required", "login required", "admin only", "admins only",
		"admin required", "insufficient permission", "insufficient permissions", "insufficient scope", "enough permissions", "enough privileges",
		"not have permission", "t have permission", "not have access", "t have access",
	}
	pairStarts  = vocab(`not no permission auth authentication authorization access security policy signature invalid bad credentials too rate quota payment login admin admins insufficient enough`)
	proofs      = vocab(`signature signatures hmac csrf credentials otp totp`)
	wrongWords  = vocab(`invalid bad wrong incorrect mismatch failed forged`)
	denialCodes = vocab(`401 402 403 407 429`)

	logWords = vocab(`log logs logger logging console print debug warn warning info trace metric metrics counter audit stats statsd span tracer sentry telemetry`)
	alarms   = vocab(`warn warning error exception critical`)
	// changeWords mark a call that changes something or starts work.
	changeWords = vocab(`delete remove destroy drop purge wipe erase unlink rmtree save store write insert update edit upsert create put patch commit persist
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
	if len(w) > 1 && w[0] == "should" && w[1] == "allow" {
		w = w[1:]
	}
	if slices.Contains(w, "rate") && w.any(vocab("limit*")) {
		w = append(w, "ratelimit")
	}
	if slices.Contains(w, "api") && slices.Contains(w, "key") {
		w = append(w, "apikey")
	}
	switch {
	case comparesPassword(w), w.any(proofs) && w.ends(vocab("match matches")), len(w) > 2 && w[0] == "is" && w[1] == "safe" && w.any(vocab("redirect url")):
		return evident
	case len(w) == 0 || w.starts(otherJobs) || w.any(vocab("retry retries backoff")) && !w.starts(checkVerbs) || w.ends(plainThings) && !w.starts(checkVerbs) && !w.starts(guardWords) && w[0] != "can":
		return unnamed
	case len(w) > 2 && w.starts(vocab("validate")) && w.ends(vocab("config configuration")):
		return unnamed // it looks at the program's own set-up
	case w[0] == "ensure" && w.ends(vocab("token sandbox session secret")) && !w[1:].any(checkVerbs, askVerbs, vocab("in")):
		return vague // it sees to it that there is one
	case w[0] == "get" || slices.Contains(w, "and") && !checksAndRenews(w) && !checksBoth(w) || w[len(w)-1] == "exists":
		return unnamed
	case w.hasGuardWord(), w.any(subjects) && (w.any(checkVerbs) || w.starts(askVerbs) || w.starts(judgeVerbs)):
		return evident
	case len(w) > 2 && w.starts(checkVerbs) && w[1] == "can", w.starts(vocab("assert require")) && w.ends(vocab("visible editable accessible readable writable member")),
		len(w) > 2 && w.starts(vocab("raise")) && (w[1:].starts(vocab("not if unless")) && w.any(subjects) || w.any(vocab("editable deletable visible"))):
		return evident
	case len(w) > 1 && (w[0] == "can" || w[0] == "may" || w[0] == "user" && w[1] == "can"):
		return vague
	case of.any(guardWords, subjects) && (w.starts(checkVerbs) || w.ends(vocab("check valid")) || w.starts(judgeVerbs)),
		of.any(guardWords, subjects, vocab("security")) && w.starts(vocab("allow can may")):
		return evident
	case w.any(vagueVerbs) || w[0] == "allow":
		return vague
	}
	return unnamed
}

// comparesPassword tells the names comparePassword, comparePasswordHash and passwordMatches.
func comparesPassword(w words) bool {
	return slices.Contains(w, "password") &&
		(len(w) == 2 && w.any(vocab("compare match matches")) || slices.Equal(w, words{"compare", "password", "hash"}))
}

// checksAndRenews tells a check that also keeps its own record fresh, as verify_and_update_password does.
func checksAndRenews(w words) bool {
	return len(w) > 3 && w.starts(checkVerbs) && w[1] == "and" && w[2:].starts(vocab("update refresh renew"))
}

// checksBoth tells a check of two things, as check_permission_and_access is.
func checksBoth(w words) bool {
	return w.starts(checkVerbs) && w[len(w)-2] == "and" && w.ends(subjects) && !w.ends(vocab("login"))
}

// hasGuardWord tells whether a guard's word says what a function does. Before a
// noun, as in "unstash_authenticated_user", a participle only describes that noun.
func (w words) hasGuardWord() bool {
	for i, word := range w {
		describes := strings.HasSuffix(word, "ed") && i > 0 && i < len(w)-1 && !w[i+1:].starts(vocab("to for by in on or if"))
		if guardWords.has(word) && (!describes || w.starts(askVerbs) || w.any(checkVerbs)) {
			return true
		}
	}
	return false
}

// denialNouns may follow a denial in the name of something that stands for it.
var denialNouns = vocab(`error err exception exc response resp result reply message msg status code text body reason page view
	payload request access exceeded json detail`)

// isNameOfDenial tells a name that stands for a refusal, as ErrForbidden does, from
// one that only has such a word in it, as denyList and blocked_books have.
func isNameOfDenial(name string) bool {
	for w := wordsOf(name); len(w) > 0; w = w[:len(w)-1] {
		if w.denies() && !w[:len(w)-1].denies() {
			return true
		} else if !w.ends(denialNouns) && !w.ends(denials) {
			break
		}
	}
	return false
}

// namesDenial tells whether a name or a message speaks of refusing someone.
func namesDenial(text string) bool {
	w := wordsOf(text)
	return w.denies() || spelling.TurnsAway(w)
}

func (w words) denies() bool {
	if len(w) < 2 {
		return w.any(denials)
	}
	joined := " " + strings.Join(w, " ") + " "
	return w.any(denials) || w.any(proofs) && (w.any(wrongWords) || strings.Contains(joined, " not match ")) ||
		slices.Contains(w, "token") && strings.Contains(joined, " already used ") ||
		w.any(pairStarts) && slices.ContainsFunc(denialPairs, func(pair string) bool { return strings.Contains(joined, " "+pair+" ") })
}
