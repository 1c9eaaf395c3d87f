package javascript

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/proc"
)

// The runners, by the names of their packages.
const (
	vitest   = "vitest"
	jest     = "jest"
	mocha    = "mocha"
	nodeTest = "node:test"
)

// command is how one script of a package.json starts a runner.
type command struct {
	pkg    *manifest
	runner string
	// before holds the shell lines that the script runs first, such as a build.
	before []string
	env    []string
	// prefix is a program that sets up the environment, such as dotenv.
	prefix []string
	// node holds the flags for Node.js, and args the runner's own arguments.
	node, args []string
}

var (
	stepEnd    = regexp.MustCompile(`^(&&|\|\|?|;)$`)
	shellWord  = regexp.MustCompile(`&&|\|\|?|;|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\;&|])+`)
	quoted     = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'[^']*'|\\.|\$\{?\w+\}?`)
	assignment = regexp.MustCompile(`^\w+=`)
	// checkOnly matches the steps that judge code and make nothing that tests need.
	checkOnly = regexp.MustCompile(`(?i)lint|prettier|format|typecheck|--noEmit|\b(xo|standard|biome|tsd|tstyche|audit|knip|echo)\b`)
	// nodeValue matches the flags of Node.js whose value may be the next word.
	nodeValue = regexp.MustCompile(`^(-r|-C|--require|--import|--(experimental-)?loader|--conditions|--env-file(-if-exists)?|--tsconfig|--test-(reporter.*|.*-pattern|concurrency|timeout|shard|isolation|coverage-.*))$`)
	// nodeOwn matches those that Verify takes over.
	nodeOwn = regexp.MustCompile(`^--(test$|watch|test-(reporter|concurrency|shard|force-exit|coverage)|(experimental-)?test-(coverage|isolation))`)
	// debugger matches a flag that opens a debugger's port, and may wait for someone to attach.
	debugger = regexp.MustCompile(`--inspect(-brk|-wait|Brk)?(=\S*)?(\s|$)`)
)

// commands lists the runners that a package's test scripts start, "test" first
// and those for debugging, which are the likeliest to have gone stale, last.
func (m *manifest) commands(env []string) []*command {
	var found []*command
	names := slices.Sorted(maps.Keys(m.Scripts))
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "debug") - strings.Count(b, "debug") })
	for _, name := range names {
		if !strings.HasPrefix(name, "test") || strings.Contains(name, "watch") {
			continue
		}
		var before []string
		for _, step := range m.steps(name, 0) {
			if c := parseCommand(step, env); c != nil {
				c.pkg, c.before = m, slices.Clone(before)
				found = append(found, c)
			} else if line := strings.Join(step, " "); !checkOnly.MatchString(line) {
				before = append(before, line)
			}
		}
	}
	return found
}

// steps splits a script and its "pre" script into simple commands, as words with
// their quotes, and puts the steps of other scripts in the place of their calls.
func (m *manifest) steps(name string, depth int) [][]string {
	const deepest = 5
	var steps [][]string
	var step []string
	for _, word := range shellWord.FindAllString(m.Scripts["pre"+name]+";"+m.Scripts[name]+";", -1) {
		if !stepEnd.MatchString(word) {
			step = append(step, word)
			continue
		}
		variables, called, extra := m.calledScripts(step)
		for _, script := range called {
			if depth < deepest && !checkOnly.MatchString(script) {
				for _, inner := range m.steps(script, depth+1) {
					steps = append(steps, slices.Concat(variables, inner, extra))
				}
			}
		}
		if len(step) > 0 && called == nil {
			steps = append(steps, step)
		}
		step = nil
	}
	return steps
}

// calledScripts reads a step such as "CI=1 npm run unit -- --bail".
func (m *manifest) calledScripts(step []string) (variables, called, extra []string) {
	callers := []string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "--run"}
	at := slices.IndexFunc(step, func(word string) bool { return slices.Contains(callers, word) })
	if at < 0 || step[at] == "--run" && !slices.Contains(step[:at], "node") {
		return nil, nil, nil
	}
	variables = slices.DeleteFunc(slices.Clone(step[:at]), func(word string) bool { return !assignment.MatchString(word) })
	names := step[at+1:]
	if i := slices.Index(names, "--"); i >= 0 {
		names, extra = names[:i], names[i+1:]
	}
	for _, pattern := range names {
		for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
			if ok, _ := path.Match(strings.Trim(pattern, `"'`), name); ok {
				called = append(called, name)
			}
		}
	}
	return variables, called, extra
}

// unquote reads one word as a shell would.
func unquote(word string, env []string) string {
	expand := func(text string) string {
		return os.Expand(text, func(name string) string { return proc.Getenv(env, name) })
	}
	return quoted.ReplaceAllStringFunc(word, func(part string) string {
		switch part[0] {
		case '"':
			return expand(strings.ReplaceAll(part[1:len(part)-1], `\"`, `"`))
		case '\'':
			return part[1 : len(part)-1]
		case '$':
			return expand(part)
		}
		return part[1:]
	})
}

// parseCommand finds the runner in one step, behind any wrappers, or gives nil.
func parseCommand(step, env []string) *command {
	c := &command{}
	var words []string
	for _, word := range step {
		word = unquote(word, env)
		if rest := debugger.ReplaceAllString(word, ""); rest != "" || word == "" {
			words = append(words, rest)
		}
	}
	for i, word := range words {
		program := strings.TrimSuffix(strings.TrimSuffix(path.Base(word), ".js"), ".mjs")
		switch {
		case assignment.MatchString(word):
			c.env = append(c.env, word)
		case c.prefix == nil && slices.Contains([]string{"dotenv", "dotenvx"}, word) && slices.Contains(words[i:], "--"):
			c.prefix = words[i : i+slices.Index(words[i:], "--")+1]
		case program == "node" || word == "tsx" && c.node == nil:
			files := c.readNodeFlags(word, words[i+1:])
			if !slices.ContainsFunc(words[i:], isRunner) && (slices.Contains(words[i:], "--test") || slices.ContainsFunc(files, testName.MatchString)) {
				c.runner, c.args = nodeTest, files
				return c
			}
		case isRunner(word):
			c.runner, c.args = strings.TrimPrefix(strings.TrimPrefix(program, "_"), "ts-"), words[i+1:]
			c.adoptArguments(program)
			return c
		}
	}
	return nil
}

var (
	runnerName = regexp.MustCompile(`(^|/)(vitest|jest|_?mocha|ts-mocha)(\.m?js)?$`)
	testName   = regexp.MustCompile(`(^|[/._-])(test|spec)\.[cm]?[jt]sx?$`)
)

func isRunner(word string) bool { return runnerName.MatchString(word) }

// readNodeFlags keeps the flags that follow node or tsx, and gives the other words.
func (c *command) readNodeFlags(program string, words []string) (rest []string) {
	c.node = []string{}
	if program == "tsx" {
		c.node = append(c.node, "--import=tsx")
	}
	for i := 0; i < len(words) && !isRunner(words[i]); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		if !joined && nodeValue.MatchString(flag) && i+1 < len(words) {
			i++
			value, joined = words[i], true
		}
		switch {
		case !strings.HasPrefix(flag, "-"):
			rest = append(rest, words[i])
		case flag == "--tsconfig":
			c.env = append(c.env, "TSX_TSCONFIG_PATH="+value)
		case nodeOwn.MatchString(flag):
		case joined && strings.HasPrefix(flag, "--"):
			c.node = append(c.node, flag+"="+value)
		case joined:
			c.node = append(c.node, flag, value)
		default:
			c.node = append(c.node, flag)
		}
	}
	return rest
}

// adoptArguments drops Vitest's subcommand, and spells out what ts-mocha adds.
func (c *command) adoptArguments(program string) {
	if c.runner == vitest && len(c.args) > 0 && slices.Contains([]string{"run", "watch", "dev"}, c.args[0]) {
		c.args = c.args[1:]
	}
	if program != "ts-mocha" {
		return
	}
	if i := slices.IndexFunc(c.args, func(arg string) bool { return arg == "-p" || arg == "--project" }); i >= 0 && i+1 < len(c.args) {
		c.env = append(c.env, "TS_NODE_PROJECT="+c.args[i+1])
		c.args = slices.Delete(c.args, i, i+2)
	}
	c.args = append([]string{"--require", "ts-node/register/transpile-only"}, c.args...)
}
