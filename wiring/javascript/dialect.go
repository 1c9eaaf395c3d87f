package javascript

import (
	"regexp"
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

var (
	// raising matches the well-known functions that check a token or a signature and throw when it is bad.
	raising = regexp.MustCompile(`^(jsonwebtoken\.verify|jwt-simple\.decode|hono/(utils/)?jwt\.(Jwt\.)?verify|jose\.(jwtVerify|jwtDecrypt|compactVerify)` +
		`|@nestjs/jwt\.JwtService\(\)\.verify(Async)?|(svix|standardwebhooks)\.Webhook\(\)\.verify|paseto\..*\.verify|rate-limiter-flexible\.\w+\(\)\.consume)$` +
		`|\.(jwtVerify|verifyIdToken|verifySessionCookie|webhooks\.constructEvent(Async)?|throwUnlessCan)$|[rR]ateLimiter\.consume$`)
	exiting = regexp.MustCompile(`^(process\.exit|next/navigation\.(redirect|permanentRedirect|notFound|forbidden|unauthorized)|@sveltejs/kit\.(redirect|error))$`)
	// making matches the functions that only make an error, although they are called without "new".
	making  = regexp.MustCompile(`^((@hapi/)?boom|http-errors|@fastify/error\(\))(\.\w+)?$|\.httpErrors\.\w+$`)
	reading = regexp.MustCompile(`^(readFile(Sync)?|readTextFile(Sync)?|createReadStream)$`)
)

func dialect(program *values.Program, p *packages) script.Dialect {
	return script.Dialect{
		Braces:  true,
		Raising: raising.MatchString,
		Exiting: exiting.MatchString,
		Version: p.version,
		ReadsSource: func(call *syntax.Node) bool {
			isCode := func(n *syntax.Node) bool { return len(program.Callable(program.Of(n))) > 0 }
			switch name := call.Last(); {
			case name == "toString" && call.X.Is(syntax.Attr):
				return isCode(call.X.X)
			case name == "String" || name == "call" && call.X.X.Last() == "toString":
				return isCode(call.Arg(0, ""))
			default:
				return reading.MatchString(name)
			}
		},
	}
}

// markErrorMakers has the calls that make an error read as constructions.
func markErrorMakers(program *values.Program) {
	for _, m := range program.Modules {
		for n := range m.Top.Body.Deep() {
			if n.Kind == syntax.Call && n.Parent.Is(syntax.Block) && slices.ContainsFunc(program.Paths(n.X), making.MatchString) {
				n.Text = "new"
			}
		}
	}
}
