package lexicon

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// Rank is how surely something is a guard.
type Rank int

// The ranks.
const (
	// None: nothing but the way in which its result is used can make it a guard.
	None Rank = iota
	// Weak: it checks something, as a validator does.
	Weak
	// Strong: it decides who may do what.
	Strong
)

var (
	decides = NewSet(`authorize authorise authorized authorised authenticate authenticated permit permits permitted grants
		enforce enforcer admit forbidden unauthorized denied banned revoked loggedin signedin ratelimited throttled`)
	checks = NewSet(`check checker verify verified verifier validate validator valid invalid ensure require assert guard gate
		allow allows allowed can may trusted blocked unless`)
	compares   = NewSet(`compare match matches matching equal equals same evaluate decide must ok within under over exceeds exceeded correct`)
	rulings    = NewSet(`allow deny reject throttle`)
	equalities = NewSet(`equal equals`)
	realms     = NewSet(`origin tenant owner`)
	advice     = NewSet(`should need needs`)
	ages       = NewSet(`current latest old previous rotated renewed refreshed cached`)
	abilities  = NewSet(`assertcan ensurecan checkcan requirecan usercan`)
	results    = NewSet(`allowed permitted authorized denied forbidden can may`)
	asks       = NewSet(`is has have`)
	rights     = NewSet(`admin superuser sudo owner role roles scope scopes permission permissions perm perms access privilege privileges privs acl rbac
		rights moderator collaborator`)
	secrets = NewSet(`auth authn authz authentication authorization tok token tokens signature sig hmac mac password passwd htpasswd credential credentials
		creds csrf xsrf jwt session apikey secret otp totp bearer claims login verifycode verificationcode captcha recaptcha hcaptcha turnstile pkce
		twofactor passcode passkey recoverycode backupcode`)
	limits      = NewSet(`policy quota ratelimit limiter origin tenant ownership membership entitlement lockout bruteforce ssrf traversal allowlist whitelist denylist blocklist blacklist`)
	grants      = NewSet(`authorize authorized authorization authz permit permitted can may policy`)
	rates       = NewSet(`ratelimit ratelimited limiter throttled rate`)
	forms       = NewSet(`valid validate invalid`)
	vets        = NewSet(`verify verified valid validate check authorize authenticate`)
	own         = NewSet(`secret expected want wanted stored configured required hash hashed`)
	binders     = NewSet(`bind bodyparser decode`)
	picks       = NewSet(`extract parse bearer from`)
	identities  = NewSet(`user principal identity caller account actor agent key`)
	selves      = NewSet(`me self current`)
	poses       = NewSet(`impersonate impersonation sudo behalf`)
	vetted      = NewSet(`allowed permitted trusted safe valid`)
	protects    = NewSet(`protect protected guard`)
	demands     = NewSet(`require requires required must ensure only restrict restricted`)
	permissions = NewSet(`permission permissions perm perms access acl authorized permitted`)
	musings     = NewSet(`may`)
	decoys      = NewSet(`dummy decoy`)
	auths       = NewSet(`auth authn authz authentication authorization`)
	rosters     = NewSet(`allowed authorized allowlist whitelist blocked banned denylist blocklist blacklist`)
	formats     = NewSet(`method methods type types header headers extensions encodings`)
	owners      = NewSet(`userid ownerid authorid creatorid`)
	tenants     = NewSet(`org organization organisation team tenant workspace account project repo repository company group`)
	contacts    = NewSet(`email phone redirect recipient`)
	voided      = NewSet(`spent consumed revoked banned suspended`)
	members     = NewSet(`user userid uid username authenticated loggedin`)
	admins      = NewSet(`admin superuser`)
	shared      = NewSet(`secret password token apikey`)
	carriers    = NewSet(`header query cookie form url param`)
	mints       = NewSet(`new create generate issue mint make sign signed`)
	passes      = NewSet(`token jwt session`)
	forgeries   = NewSet(`csrf xsrf state nonce guest anonymous`)
	// These ask whether or how to check, or do something else with what was checked.
	notChecks = NewSet(`requires needs need should skip skipper enabled disabled required exempt optional supports configured
		err error errors health healthy connection connectivity ping ready exist exists update updates version url redirect retention`)
	makes = NewSet(`new get set with make build load reload init setup parse read render write send list find fetch format to from generate
		register log record mark marshal unmarshal on handle dial`)
	// places are what a program makes sure that it has.
	places  = NewSet(`dir dirs directory directories folder table tables schema index indexes bucket`)
	within  = NewSet(`in inside within under own owns valid`)
	refuses = NewSet(`forbidden unauthorized denied deny denies banned revoked blocked invalid expired exceeds exceeded limited
		throttled reject rejected rejects refuse refused refuses over locked disallowed blacklisted denylisted blocklisted`)
	allows     = NewSet(`allow allowed ok permit permitted granted grant accept accepted valid pass authorized success none`)
	middleware = NewSet(`auth authn authz authenticator authenticate authorizer authorize authentication authorization jwt echojwt
		jwtauth csrf nosurf ratelimit ratelimiter httprate basicauth keyauth casbin originprotection`)
)

// RankOf rates the name of a function that gives a verdict. owner holds the
// names of its type and its package.
func RankOf(name, owner string) Rank {
	words := Split(name)
	if VetsRedirect(name) {
		return Strong
	}
	// shouldAllow gives a verdict, where shouldAuthenticate only says whether to ask for one.
	if len(words) > 1 && words[0] == "should" && rulings[words[1]] {
		words = append(Words{"allow"}, words[2:]...)
	}
	// What fetches and then checks is rated by the second of its jobs.
	if i := slices.Index(words, "and"); i > 0 && words.Starts(makes) && words[i+1:].Starts(checks) && !words.Has(changes) {
		words = words[i+1:]
	}
	if len(words) == 0 || words.Has(notChecks) || words.Starts(makes) || Changes(name) {
		return None
	}
	if words.Has(changes) && !words.Starts(checks) && !words.Starts(decides) && !words.Starts(asks) && !words.Has(results) {
		return None
	}
	if words[0] == "authenticate" && slices.Contains(Split(owner), "client") || words[0] == "ensure" && places[words[len(words)-1]] && len(words) < 4 && !words.Has(within) {
		return None
	}
	// doAuthorizedRequest sends one, and limitCheckLock takes one.
	if last := words[len(words)-1]; words[0] == "do" && (last == "req" || last == "request") || last == "lock" && !words.Starts(checks) {
		return None
	}
	all := words
	if words.Starts(checks) || words.Starts(compares) || words.Starts(asks) {
		all = words.with(Split(owner))
	}
	switch {
	case words.Has(decides), words.Starts(asks) && words.Has(rights), asksFor(words), words.Has(abilities):
		return Strong
	case words.Has(checks) && (all.Has(secrets) || all.Has(rights) || all.Has(limits) || all.Has(decides)):
		return Strong
	case words.Has(equalities) && !words.Has(checks) && !words.Has(secrets) && !words.Has(realms):
		return None // two sets of rights are compared to see whether they have changed
	case words.Has(compares) && (words.Has(secrets) || words.Has(rights) || all.Has(limits)):
		return Strong
	case words.Has(checks), len(words) == 1 && middleware[words[0]]:
		return Weak
	}
	return None
}

// asksFor reports whether a predicate is named for what is a user's, as isEditableByUser and belongsToUser are.
func asksFor(words Words) bool {
	n := len(words)
	return n > 2 && words[n-1] == "user" && (words.Starts(asks) && words[n-2] == "by" && (strings.HasSuffix(words[n-3], "ble") || words[n-3] == "owned") || words[n-3] == "belongs")
}

// VetsRedirect reports whether a predicate is named for saying where a caller may be sent.
func VetsRedirect(name string) bool {
	words := Split(name)
	return words.Starts(asks) && words.Has(vetted) && slices.Contains(words, "redirect")
}

// Checks reports whether a name says that checking is the function's whole job.
func Checks(name string) bool {
	words := Split(name)
	return words.Has(checks) || words.Has(decides) || words.Has(compares)
}

// Entitles reports whether a predicate is named for what somebody may do with a thing, as canView and hasPermission are.
func Entitles(name string) bool {
	words := Split(name)
	return len(words) > 1 && words[0] == "can" || (words.Starts(checks) || words.Starts(asks)) && words.Has(permissions)
}

// Asks reports whether a name is a question about something other than the program's own state.
func Asks(name string) bool { return Split(name).Starts(asks) && !Split(name).Has(notChecks) }

// Vets reports whether a function is named for testing that what it is given is genuine.
func Vets(name string) bool { return Split(name).Has(vets) }

// RefusesWhenTrue reports whether a predicate is named for the bad case.
func RefusesWhenTrue(name string) bool {
	words := Split(name)
	return words.Has(refuses) && !spelling.AsksLeave(words)
}

// Allows reports whether a constant or a field is named for the good case.
func Allows(name string) bool { return Split(name).Has(allows) && !RefusesWhenTrue(name) }

// Advises reports whether a flag is named for what is to be done next, and not for allowing or refusing.
func Advises(name string) bool {
	return Split(name).Starts(advice) && !Split(name).Has(rulings) && !Allows(name) && !RefusesWhenTrue(name)
}

// Dates reports whether a flag is named for the age of something, as currentKey is, and not for allowing or refusing.
func Dates(name string) bool {
	words := Split(name)
	return len(words) == 2 && words.Starts(ages) && !Allows(name) && !RefusesWhenTrue(name)
}

// Credential reports whether a name or a header is about proving who calls.
func Credential(name string) bool { return Split(name).Has(secrets) }

// Expected reports whether a credential is named as the program's own copy, against which a caller's is checked.
func Expected(name string) bool { return Split(name).Has(own) }

// Authentication reports whether a name starts with the noun for checking who calls.
func Authentication(name string) bool {
	return Split(name).Starts(auths) && !Split(name).Has(notChecks)
}

// Owner reports whether a field is named for the user to whom a record belongs.
func Owner(name string) bool { return Split(name).Has(owners) }

// Tenant reports whether a type is named for something whose records are kept from those of others like it.
func Tenant(name string) bool { return tenants[strings.ToLower(name)] }

// Permissions reports whether a type is named for what a caller may do, and for nothing else.
func Permissions(name string) bool { return len(Split(name)) == 1 && rights[strings.ToLower(name)] }

// SignedIn reports whether a session's key is named for who has signed in, and not for who is about to.
func SignedIn(key string) bool { return members[strings.Join(Split(key), "")] }

// Voided reports whether a flag is named for a credential or an account that no longer counts.
func Voided(name string) bool { return Split(name).Has(voided) }

// Contact reports whether a name is about where something is sent.
func Contact(name string) bool { return Split(name).Has(contacts) }

// Admin reports whether a flag is named for having every right.
func Admin(name string) bool { return Split(name).Has(admins) }

// Secret reports whether a field is named for what a caller must know.
func Secret(name string) bool { return Split(name).Has(shared) }

// Roster reports whether a list is named for who is let in or kept out, and not for the form of a request.
func Roster(name string) bool { return Split(name).Has(rosters) && !Split(name).Has(formats) }

// Identity reports whether a name is about who calls.
func Identity(name string) bool { return Credential(name) || Split(name).Has(identities) }

// Caller reports whether a name ends in a word for who calls.
func Caller(name string) bool {
	words := Split(name)
	return len(words) > 0 && identities[words[len(words)-1]]
}

// GuardingMiddleware reports whether a middleware's name, with its package's, says that it refuses.
func GuardingMiddleware(name string) bool { return Split(name).Has(middleware) && !loaders[name] }

// loaders holds the middleware of such packages that only notes its verdict, for another to act on.
var loaders = NewSet(`jwtauth.Verifier jwtauth.Verify`)

// Ensures reports whether a name fits a function that checks something as well as one that brings it about.
func Ensures(name string) bool { return strings.HasPrefix(strings.ToLower(name), "ensure") }

// AsksState reports whether a method that is given nothing is named for a question about the program itself, as ensureOpen and mayExpire are.
func AsksState(name string) bool { return Ensures(name) || Split(name).Starts(musings) }

// Protects reports whether a middleware's own name says that it keeps callers out.
func Protects(name string) bool { return Split(name).Starts(protects) }

// Demands reports whether a middleware is named for something that it insists on.
func Demands(name string) bool { return Split(name).Has(demands) }

// KeepsOut reports whether a middleware is named for whom it lets in, as requireAdmin and loginRequired are.
func KeepsOut(name string) bool {
	words := Split(name)
	return words.Has(demands) && (words.Has(rights) || Identity(name) || slices.Contains(words, "staff")) || RankOf(name, "") == Strong
}

var primitives = NewSet(`hmac.Equal subtle.ConstantTimeCompare bcrypt.CompareHashAndPassword ed25519.Verify ed25519.VerifyWithOptions
	rsa.VerifyPKCS1v15 rsa.VerifyPSS ecdsa.Verify ecdsa.VerifyASN1 x509.Certificate.Verify x509.Certificate.CheckSignature
	jwt.Parse jwt.ParseWithClaims jwt.Parser.Parse jwt.Parser.ParseWithClaims totp.Validate argon2id.ComparePasswordAndHash
	rate.Limiter.Allow rate.Limiter.AllowN http.CrossOriginProtection.Check`)

// Primitive reports whether a function of a dependency is a well-known check.
func Primitive(name string) bool { return primitives[name] }

// ParsesToken reports whether a well-known check gives the token that it has read even when it refuses it.
func ParsesToken(name string) bool { return primitives[name] && strings.HasPrefix(name, "jwt.") }

// Mints reports whether a function is named for making something new.
func Mints(name string) bool { return Split(name).Starts(mints) }

// MakesCredential reports whether a function, with its package, is named for making what signs a caller in.
func MakesCredential(name string) bool {
	own := Split(Unqualified(name))
	signs := own.Has(passes) || len(own) > 0 && strings.HasSuffix(own[len(own)-1], "jwt")
	return own.Starts(mints) && signs && !Split(name).Has(forgeries)
}

// Right reports whether a name is about what a caller may do.
func Right(name string) bool { return Split(name).Has(rights) || Split(name).Has(grants) }

// Throttles reports whether a name is about how often a caller may call.
func Throttles(name string) bool { return Split(name).Has(rates) }

// Validates reports whether a name is about the form of a value, not about a rule.
func Validates(name string) bool { return Split(name).Has(forms) }

// Binds reports whether a function is named for reading a request's input into a value.
func Binds(name string) bool { return Split(name).Has(binders) }

// Extracts reports whether a function is named for picking a value out of a request.
func Extracts(name string) bool { return Split(name).Has(picks) }

// ReadsRequest reports whether a call is named for taking a raw value out of a request.
func ReadsRequest(name string) bool { return Split(name).Has(carriers) }

// Self reports whether a text is a name by which a request means its own caller.
func Self(text string) bool { return selves[text] }

// Impersonates reports whether a header or a parameter is named for acting as someone else.
func Impersonates(text string) bool { return Split(text).Has(poses) }

// Forgery reports whether a guard is named for requests that another site has a browser send.
func Forgery(name string) bool {
	return slices.Contains(Split(name), "csrf") || slices.Contains(Split(name), "xsrf")
}

// Decoy reports whether a name says that a check is run only to take its time.
func Decoy(name string) bool { return Split(name).Has(decoys) }

// SignsIn reports whether a method is named as a client's way to authenticate itself.
func SignsIn(pkg, owner, method string) bool {
	return strings.HasPrefix(method, "Authenticate") && (strings.HasSuffix(pkg, "client") || owner == "Client" && !strings.Contains(pkg, "auth"))
}
