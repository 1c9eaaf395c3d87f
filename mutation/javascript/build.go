package javascript

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/proc"
)

var (
	builtImport = regexp.MustCompile(`['"](\.\./)+(dist|build|out)[/'"]`)
	builtEntry  = regexp.MustCompile(`(^|["/])(dist|build|out)/`)
	compiler    = regexp.MustCompile(`\btsc\b`)
	diagnostic  = regexp.MustCompile(`\bTS\d{4,5}\b`)
)

// step is a shell line to run in a package's folder.
type step struct{ dir, line string }

// builds lists what must run before a unit: the first steps of its script, and the
// build of each package whose altered files it would otherwise meet only as old output.
func (p *project) builds(c *command, unit string, altered []string) []step {
	var steps []step
	source, _ := os.ReadFile(filepath.Join(p.dir, unit)) // commandsFor has read it
	for _, file := range altered {
		m := p.packages(file)[0]
		viaOutput := builtImport.Match(source) && len(c.before) == 0
		if m != p.packages(unit)[0] {
			viaOutput = builtEntry.MatchString(m.Main) || builtEntry.Match(m.Exports)
		}
		if viaOutput {
			for _, words := range m.steps("build", 0) {
				steps = append(steps, step{m.dir, strings.Join(words, " ")})
			}
		}
	}
	for _, line := range c.before {
		steps = append(steps, step{c.pkg.dir, line})
	}
	return steps
}

// build runs, once for each tree, what the unit's tests need first, and gives the type
// errors at which their own script would stop. Any other failure is passed over: the
// tests then say what is missing.
func (r *runner) build(ctx context.Context, key hostKey, unit string) (typeErrors string) {
	r.mu.Lock()
	steps := r.project.builds(key.command, unit, r.altered)
	r.mu.Unlock()
	r.building.Lock()
	defer r.building.Unlock()
	for _, s := range steps {
		own := s.dir == key.command.pkg.dir && slices.Contains(key.command.before, s.line)
		s.dir = filepath.Join(key.root, s.dir)
		if _, done := r.built[s]; !done {
			found := r.runStep(ctx, s)
			if ctx.Err() == nil {
				r.built[s] = found
			}
		}
		if own {
			typeErrors += r.built[s]
		}
	}
	return typeErrors
}

func (r *runner) runStep(ctx context.Context, s step) (typeErrors string) {
	shell, output := proc.Shell(s.line), &proc.Tail{}
	cmd := proc.Command(ctx, s.dir, withPrograms(r.plan.Env, s.dir), shell[0], shell[1:]...)
	cmd.Stdout, cmd.Stderr = output, output
	if proc.Run(cmd) == nil || !r.IsTypeError(output.String()) {
		return ""
	}
	return output.String()
}

// ChecksTypes reports whether the unit's script runs the compiler first, or may load
// a rewritten TypeScript file through it.
func (r *runner) ChecksTypes(unit string) bool {
	commands, _ := r.commandsFor(unit) // with an error there are none
	return slices.ContainsFunc(commands[:min(1, len(commands))], func(c *command) bool {
		loader := map[string]string{jest: "ts-jest", mocha: "ts-node", nodeTest: "ts-node"}[c.runner]
		return slices.ContainsFunc(c.before, compiler.MatchString) ||
			loader != "" && slices.ContainsFunc(r.altered, isTypeScript) && installed(filepath.Join(r.plan.Dir, path.Dir(unit)), loader) != ""
	})
}

func (r *runner) IsTypeError(output string) bool { return diagnostic.MatchString(output) }

func isTypeScript(file string) bool { return strings.Contains(path.Ext(file), "ts") }
