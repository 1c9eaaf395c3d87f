package lexicon

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

var (
	changes = NewSet(`delete remove destroy drop purge wipe erase truncate create insert save put store update upsert patch
		write append add exec execute transfer withdraw deposit charge refund pay debit credit publish send enqueue commit apply
		grant revoke rename move cancel reset deploy restart shutdown kill approve archive upload ship promote rotate
		enable disable deactivate flush clear toggle submit mkdir rmdir unlink symlink chmod chown`)
	chores  = NewSet(`lock unlock close wait done sleep begin rollback ping connect open ensure reload refresh touch flush seek normalize sanitize fill populate`)
	commits = NewSet(`rollback transaction tx`)
	exports = NewSet(`export dump backup`)
	reads   = NewSet(`get list find load fetch read count convert lookup`)
	decodes = NewSet(`parse decode unmarshal bind scan init prepare`)
	tools   = NewSet(`manager client builder service logger store context reader writer handler connection transport temp
		importer exporter parser converter encoder decoder formatter renderer validator generator scanner iterator`)
	destroys = NewSet(`delete remove destroy drop purge wipe erase truncate transfer withdraw refund`)
	observes = NewSet(`log logf logger logging slog zap zerolog logrus klog glog print printf println debug debugf info infof warn warnf
		warning warningf trace tracer span metric metrics prometheus counter histogram gauge stats statsd expvar audit observe inc`)
	denials = NewSet(`unauthorized unauthorised unauthenticated forbidden denied deny notauthorized notauthorised notauthenticated notauthed notpermitted
		notadmin notowner notloggedin toomanyrequests ratelimited throttled resourceexhausted errpermission`)
	faults = NewSet(`bad invalid missing no wrong failed failure mismatch expired revoked required incorrect insufficient exceeded
		untrusted unknown err only`)
	proofs     = NewSet(`referer verification`)
	rejects    = NewSet(`badrequest invalidargument notfound notallowed unprocessable failedprecondition reject rejected refuse refused`)
	logins     = NewSet(`login signin`)
	breakdowns = NewSet(`internalerror servererror`)
	failures   = NewSet(`err error errors fail failure unauthorized forbidden deny denied reject notfound fallback`)
	onward     = NewSet(`next handler inner wrapped invoker delegate`)
	dispatch   = NewSet(`dispatch consume handle`)
	work       = NewSet(`process execute exec run serve call invoke on do`)
	setups     = NewSet(`config configs configuration conf cfg options option opts settings flags args setup init migrate migration env`)
	builders   = NewSet(`new load must`)
	records    = NewSet(`attempt attempts cache session sessions cookie header context lastlogin lastseen lastused lastactivity lastactive heartbeat expired stale old nonce state visit visitor temp waitgroup`)
	handshakes = NewSet(`flow signin pending request`)
	providers  = NewSet(`oauth oidc saml sso`)
	bodies     = NewSet(`write encode json xml html string data blob file render serve copy fprint fprintf fprintln execute send respond`)
	tallies    = NewSet(`count total hits requests calls failures failed rejected refused refusals denials`)
	answers    = NewSet(`response reply responder`)
	setters    = NewSet(`set write add`)
	sessions   = NewSet(`cookie cookies session logout`)
	safe       = NewSet(`get head`)
	unsafe     = NewSet(`post put patch`)
	tickets    = NewSet(`invite invitation nonce pending passcode challenge`)
	unguarded  = NewSet(`public static health noauth`)
	tables     = NewSet(`handlers commands tools actions`)
	judging    = NewSet(`confirm verify authorize authenticate`)
	paths      = NewSet(`route path asset endpoint`)
	open       = NewSet(`login logout signin signup register health healthz ping public reset`)
)

// Changes reports whether a function is named for changing something.
func Changes(name string) bool { return Split(name).Starts(changes) }

// HandlerTable reports whether a map is named as one from which a dispatcher picks the work.
func HandlerTable(name string) bool { return Split(name).Has(tables) }

// Judges reports whether a function is named for making sure of who calls.
func Judges(name string) bool { return Split(name).Starts(judging) }

// KeepsCount reports whether a function is named for counting.
func KeepsCount(name string) bool { return slices.Contains(Split(name), "count") }

// Reads reports whether a function is named for giving what is there.
func Reads(name string) bool { return Split(name).Starts(reads) && !Split(name).Has(changes) }

// Prepares reports whether a function is named for reading or checking what it is given.
func Prepares(name string) bool { return Split(name).Starts(decodes) || Checks(name) }

// Chore reports whether a function is named for what is done for the sake of other work.
func Chore(name string) bool { return Split(name).Starts(chores) }

// Transacts reports whether a function is named for beginning or undoing a database's transaction, and not for work on a payment.
func Transacts(name string) bool {
	return Split(name).Has(commits) && !Changes(name) && !Reads(name) && !Checks(name)
}

// Exports reports whether a function is named for giving out all that is stored.
func Exports(name string) bool { return Split(name).Has(exports) }

// MakesTool reports whether a function is named for making something to work with.
func MakesTool(name string) bool {
	words := Split(name)
	return len(words) > 1 && words[0] == "create" && tools[words[len(words)-1]]
}

// Destroys reports whether a function is named for a change that cannot be taken back.
func Destroys(name string) bool { return Split(name).Starts(destroys) }

// Spends reports whether a function is named for what is good for one use only.
func Spends(name string) bool { return Split(name).Has(tickets) }

// Stores reports whether a library's method is named for changing a database's rows.
func Stores(name string) bool {
	return slices.Contains([]string{"Save", "Insert", "Update", "Updates", "UpdateSimple", "UpdateColumn", "UpdateColumns", "Delete"}, name)
}

// SendsBody reports whether a reply is named for sending content, and not just a header or a cookie.
func SendsBody(name string) bool {
	return Split(name).Has(bodies) && !Split(name).Has(records) && !slices.Contains(Split(name), "headers")
}

// Transmits reports whether a name says no more than that something is written, as to a connection. What is done then depends on the message.
func Transmits(name string) bool {
	return slices.Contains([]string{"write", "WriteJSON", "WriteMessage"}, name)
}

// Answer reports whether a type is named for what a handler sends back.
func Answer(name string) bool { return answers[strings.ToLower(name)] }

// SetsCookie reports whether a function is named for sending a cookie.
func SetsCookie(name string) bool {
	return Split(name).Starts(setters) && slices.Contains(Split(name), "cookie")
}

// KeepsSession reports whether a function is named for doing anything to a cookie or a session.
func KeepsSession(name string) bool { return Split(name).Has(sessions) }

// OpensSession reports whether a function is named for storing the session of one who signs in.
func OpensSession(name string) bool {
	return opensSession.MatchString(name)
}

var opensSession = regexp.MustCompile(`^(?i:(save|create|start|enable|activate)(user|logged|login|auth)*session|(set|issue)(jwt|auth|session|login)(token|cookie))$`)

// OnlyReads reports whether a route's words name a method that reads, and none that writes.
func OnlyReads(words Words) bool { return words.Has(safe) && !words.Has(unsafe) }

// Observes reports whether a name belongs to logging, metrics or tracing.
func Observes(name string) bool { return Split(name).Has(observes) }

// Denies reports whether the name or the text of an error or a reply turns a caller away.
func Denies(text string) bool {
	words := Split(text)
	about := words.Has(secrets) || words.Has(rights) || words.Has(limits) || words.Has(proofs)
	return words.Has(denials) || about && words.Has(faults) || spelling.TurnsAway(words) || tellsOff.MatchString(text)
}

var tellsOff = regexp.MustCompile(`(?i)\b(you|user)('re| are| is)? ?(not|n't) allowed to\b|(not|n't) have (the )?(permissions?|access|rights?)\b|无权|权限不足|没有权限|未授权|未登录|禁止访问|(?:token|令牌)\s*(?:已过期|无效|不存在)|密码(?:错误|不正确)`)

// DeniesOutright is Denies for names that need not be of an error.
func DeniesOutright(name string) bool {
	// A function that formats its message ends in "f".
	stem, formats := strings.CutSuffix(name, "f")
	return Split(name).Has(denials) || formats && Split(stem).Has(denials)
}

// Rejects reports whether the name of an error or a reply blames the request.
func Rejects(name string) bool { return Split(name).Has(rejects) }

// Login reports whether a path or a name is that of a login page.
func Login(text string) bool { return Split(text).Has(logins) }

// Breakdown reports whether a text blames the server itself.
func Breakdown(text string) bool { return Split(text).Has(breakdowns) }

// Failure reports whether a function or a handler is named for what goes wrong.
func Failure(name string) bool { return Split(name).Has(failures) }

// Onward reports whether a variable is named as the next handler of a chain is.
func Onward(name string) bool { return Split(name).Has(onward) }

// Dispatches reports whether a function is named as a seam is.
func Dispatches(name string) bool { return Split(name).Starts(dispatch) || name == "CallTool" }

// Works reports whether a function is named for doing a unit of work.
func Works(name string) bool { return Dispatches(name) || Split(name).Starts(work) }

// WorksBeyondAuth is Works, less the functions whose work is a check of who calls, as doAuthorization's is.
func WorksBeyondAuth(name string) bool {
	words := Split(name)
	return Works(name) && !auths[words[len(words)-1]] && !checks[words[len(words)-1]]
}

// Settings reports whether a name is about configuration.
func Settings(name string) bool { return Split(name).Has(setups) }

// Builds reports whether a function is named as a constructor is.
func Builds(name string) bool { return Split(name).Starts(builders) }

// Open reports whether a route or a handler is named as one that anybody may use.
func Open(name string) bool { return Split(name).Has(open) }

// OpenRoute reports whether a predicate is named for the paths that anybody may ask for.
func OpenRoute(name string) bool { return Split(name).Has(unguarded) && Split(name).Has(paths) }

// Bookkeeping reports whether a change of state only keeps track of requests.
func Bookkeeping(name string) bool {
	return Split(cancellable.Replace(name)).Has(records) || Observes(name) || notesLast(Split(name))
}

// cancellable leaves out the context that a database's methods are named for taking.
var cancellable = strings.NewReplacer(".WithContext(", ".With(", "ExecContext", "Exec")

// notesLast reports whether a name ends in the last time of something, as updateAgentLastWork does.
func notesLast(words Words) bool {
	n := len(words)
	return n > 2 && words[n-2] == "last" && words[n-1] != "name" && !words.Has(destroys)
}

// RecordState reports whether a name is about the state of some record, as UpdateOrderState is, and not about that of a sign-in.
func RecordState(name string) bool {
	words := Split(name)
	last := len(words) - 1
	return last > 0 && words[last] == "state" && !changes[words[last-1]] && !slices.ContainsFunc([]Set{records, observes, secrets, providers, handshakes, limits}, words[:last].Has)
}

// Handshake reports whether a name is about signing in at a provider.
func Handshake(name string) bool { return Split(name).Has(providers) }

// SignInCallback reports whether a handler is named as the one to which a provider sends a caller back.
func SignInCallback(name string) bool {
	words := Split(name)
	return slices.Contains(words, "callback") && (words.Has(providers) || words.Has(auths))
}

// Middleware reports whether a name says that it is one.
func Middleware(name string) bool { return slices.Contains(Split(name), "middleware") }

// Counts reports whether a variable is named as a statistic is.
func Counts(name string) bool { return Split(name).Has(tallies) || Split(name).Has(failures) }
