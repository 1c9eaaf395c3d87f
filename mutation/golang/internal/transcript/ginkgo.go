package transcript

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/org/verify-action/mutation"
)

// Under -ginkgo.v a spec starts with a rule, its title and its position, and ends with a line of its outcome.
const specRule = "------------------------------"

var (
	specPosition = regexp.MustCompile(`^\S.*\.go:\d+$`)
	// An outcome may follow output that lacked its newline.
	specOutcome = regexp.MustCompile(`(?:•|\+|S|↺|R) (?:\[([A-Z]+)[^]]*\] )?(?:DURING REPETITION #\d+ )?\[([\d.]+) seconds\]$`)
)

// specs reads the specs of a Ginkgo suite as subtests of the test that runs it.
type specs struct {
	// heading holds the lines since a rule, while they may be a spec's title.
	heading []string
	open    *Test
}

// longestTitle is the number of lines over which a title is followed.
const longestTitle = 8

func (r *reader) specLine(line string) {
	s, line := &r.specs, strings.TrimSpace(line)
	switch outcome := specOutcome.FindStringSubmatch(line); {
	case line == specRule:
		s.heading = []string{}
	case outcome != nil && s.open != nil:
		r.endSpec(outcome[1], outcome[2])
	case s.heading == nil || len(s.heading) > longestTitle:
		s.heading = nil
	case len(s.heading) > 0 && specPosition.MatchString(line):
		// What sets a suite up is titled as "[BeforeSuite]" is, and belongs to the suite.
		if title := strings.Join(s.heading, " "); len(r.running) > 0 && !suiteNode.MatchString(title) {
			r.startSpec(r.running[0].Name + "/" + r.SpecName(title))
		}
		s.heading = nil
	default:
		s.heading = append(s.heading, line)
	}
}

var suiteNode = regexp.MustCompile(`^\[\w*Suite\w*|^\[DeferCleanup|^[•+SP] \[`)

// startSpec numbers specs of one title as package testing numbers subtests.
func (r *reader) startSpec(title string) {
	if lost := r.specs.open; lost != nil {
		r.halt(lost) // it has no outcome, and must not be given that of the next
	}
	name := title
	for n := 1; r.byName[name] != nil; n++ {
		name = fmt.Sprintf("%s#%02d", title, n)
	}
	spec := r.start(name)
	spec.Spec, r.speaker, r.specs.open = true, spec, spec
	r.resume(spec)
}

func (r *reader) endSpec(state, seconds string) {
	spec := r.specs.open
	r.specs.open = nil
	r.halt(spec)
	spec.Duration, _ = time.ParseDuration(seconds + "s") // it only orders the tests
	status, known := map[string]mutation.Status{
		"": mutation.Passed, "FLAKEY": mutation.Passed, "SKIPPED": mutation.Skipped, "FAILED": mutation.Failed, "TIMEDOUT": mutation.TimedOut,
	}[state]
	if !known {
		status = mutation.Crashed // Ginkgo recovers from a panic, and fails the suite for it
	}
	spec.Status = status
}
