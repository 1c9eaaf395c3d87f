// Package wiring describes what static analysis finds in one tree: guards, the
// seams that reach them, faults on the way, and tests. Each language has a
// subpackage with an Analyzer. Paths are relative to Request.Dir and use "/".
package wiring

import (
	"context"
	"sync"

	"github.com/org/verify-action/evidence"
)

// Analyzer reads the code of one language. It runs no test. Code that does not
// compile or parse goes into Map.Problems; an error means that the analysis
// itself could not work (a missing toolchain, say) and names the next step.
type Analyzer func(context.Context, Request) (*Map, error)

// Request says what to analyse.
type Request struct {
	Dir string
	// Files lists the tree's files, less those that git ignores.
	Files []string
	// Links lists its symbolic links, which are not among Files.
	Links []string
	// Env is the whole environment for any program that the analysis starts.
	Env  []string
	Tags []string
	// Discover asks for guards beyond the declared ones.
	Discover bool
	// Declared holds the policy's guards, whatever their language.
	Declared []Declaration
	// Known names the guards that the base had. They stay guards even where the
	// change has taken away the shape by which they were discovered.
	Known []string
	// Edited lists the files that a change edits. Their minor checks are described too, for a comparison of the two trees.
	Edited []string
	// Glance says that no test will be run or compared. An analyser may then leave out
	// the sites' closures, and the tests' errors, hashes, comments and subtests.
	Glance bool
	// Memo, if set, is a folder in which an analyser may keep what speeds up its next run on this Dir.
	Memo string
	// Shared, if set, is given to the analyses of exactly two trees that run side by side, so that they can share the work on files and dependencies that are alike.
	Shared *sync.Map
}

// Declaration is a guard that the policy names.
type Declaration struct {
	Guard string
	// Seams holds names and globs. Each seam they match must reach the guard.
	Seams []string
	// Effect, if set, must not be reached without passing the guard.
	Effect string
}

// Map is the result of one analysis. Its order is the same on every run.
type Map struct {
	Sites  []Site
	Faults []Fault
	Tests  []Test
	// Checks gives, by guard, the checks in its body that are no sites of their own, each
	// spelled with no position. A condition that refuses on "a or b" is two.
	Checks map[string][]string
	// Seams names every seam, guarded or not.
	Seams []string
	// Titles tells apart the seams whose own names only count them among others: by a command's word, or a digest of a literal.
	Titles map[string]string
	// Names lists every function as a policy would spell it, sorted.
	Names []string
	// Resolved maps each guard, seam and effect of Request.Declared that exists in
	// this tree, as the policy spells it, to its name (for a glob, its first match).
	Resolved map[string]string
	Problems []Problem
	// Unjudged lists the files to which no rule was applied, because they or what they import do not compile.
	Unjudged []string
	// Gaps lists what could not be analysed.
	Gaps []evidence.Gap
	// Unbuilt lists the tests that another setting would bring into the build.
	Unbuilt []evidence.Gap
	// Code is private to the language; its mutation package reads it.
	Code any `json:"-"`
	// Again judges the code as it was read by another request's Declared and Known, which is quicker than a new analysis. Each Analyzer here sets it.
	Again func(Request) *Map `json:"-"`
}

// Site is one place where a guard is called, applied or written inline, taken
// together with one seam.
type Site struct {
	// ID is unique in the map and the same in another tree in which lines have
	// moved: make it from the guard, the seam, the enclosing function and an ordinal.
	ID       string
	Guard    string
	Declared bool
	Seam     string
	// Covers names the further seams behind a middleware that is one site for them all.
	Covers []string
	// Fronts is set where Seam is only the function that applies a middleware, and stands for those of Covers.
	Fronts bool
	// Gates names the functions in which a middleware makes its checks. It may be nil.
	Gates []string
	// Appliers names the tree's own functions that are handed a middleware, and decide when it runs. It may be nil.
	Appliers []string
	// Beyond names the seams that have no route, and that only those behind a middleware call.
	Beyond []string
	// Routes spells, for each handler behind a middleware, its registrations there. It may be nil.
	Routes map[string][]string
	Effect string
	File   string
	Line   int
	// Path leads from the seam to the guard, both included.
	Path []evidence.Step
	// Refusal says in the code's own terms what a caller sees when the guard
	// refuses, such as "http.StatusUnauthorized" or "ErrBadToken". It may be empty.
	Refusal string
	// Demand spells the constant arguments of the call, such as the role that it asks for. It may be empty.
	Demand string
	// Opted spells the guard's refusals that count at this call: those that its options turn on, or the values of its verdict that stop the work.
	Opted []string
	// Lenient is set for a check in a middleware that may still let in a request which this check has refused.
	Lenient bool
	// Hash covers the site (the call and the branch that it gates) and the guard's
	// body, without comments and layout: it differs when a change edits them.
	Hash string
	// Closure covers all that the site's behaviour rests on: Hash, the seam, the
	// way between them, and the functions, constants, flag defaults and dependency
	// versions that they use. It differs when a change affects the site.
	Closure string
	// Units names the groups of tests that can reach the site; see Test.Unit.
	Units []string
	// Unsure is set when the way from the seam rests on a call that could not be
	// resolved. It says which. A test run that reaches the site settles it.
	Unsure string
	// Code is private to the language; its mutation package reads it.
	Code any `json:"-"`
}

// Fault is something wrong with a guard's wiring. One fault gives one Fault, of
// the most specific rule.
type Fault struct {
	// Rule is guard-unwired, guard-dead, guard-late, guard-bypassed,
	// verdict-ignored or refusal-continues.
	Rule     evidence.Rule
	Guard    string
	Declared bool
	Seam     string
	// Sites holds the ids of the sites that have this fault. It is empty where no
	// site is left, as for most unwired guards.
	Sites []string
	// Key tells this fault from others of the same rule and guard. It holds no
	// line number. For a bypass it holds the condition, and then " by default" if
	// that is true by default, so that flipping a default to open makes a new fault.
	Key  string
	File string
	Line int
	// Hash covers the code that the fault concerns, without comments and layout.
	Hash string
	// Message is one sentence with no full stop. For a bypass it gives the condition.
	Message string
	Remedy  string
	Path    []evidence.Step
	// OnRequest is set for a bypass that a caller can choose, by what a request holds
	// or by leaving a credential out. Analyzers report every bypass; the engine picks.
	OnRequest bool
	// Skips holds, for a bypass by one branch, the code that the branch leaves out.
	Skips string
	// Route is set for a middleware that is added too late for a route, and Message names it.
	// Faults that differ only in their route make one finding.
	Route string
	// Introduced is set for a fault that a comparison with the base has found in a check that the base has too.
	Introduced bool
	// Early names the effect that has run before a late check. The checks of one function that
	// come after the same effect make one finding.
	Early string
	// Called is set for an unwired guard that production code still calls or
	// applies, where that code is itself unreachable.
	Called bool
	// Fix is a mechanical repair, where one exists.
	Fix []evidence.Edit
}

// Test is a test as its source declares it.
type Test struct {
	// ID is how mutation.Result and the report name the test. Cases that only a run
	// can list (subtests, parameters) are results below it.
	ID string
	// Name is the function's name or the test's title.
	Name string
	// Unit is the smallest group of tests that can be built and run: a package, a file.
	Unit    string
	File    string
	Line    int
	EndLine int
	// Hash covers the test with the helpers, fixtures and tables that it uses,
	// without comments and layout.
	Hash string
	// Frame is set for a suite whose Subtests are tests in their own right. It is Hash, less what only their hashes cover.
	Frame string
	// Comments holds the comments and doc strings on and in the test.
	Comments []Comment
	// Subtests holds those whose name is a literal, each with its own lines.
	Subtests []Test
	// Inspects names the guards that the test looks for in source text.
	Inspects []string
	// Placeholder is set when the test has no code that could get to a site.
	Placeholder bool
}

// Comment is one line of a comment.
type Comment struct {
	Line int
	Text string
}

// Problem is an error that keeps code, or its tests, from compiling or parsing.
type Problem struct {
	File    string
	Line    int
	Message string
}
