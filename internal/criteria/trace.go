package criteria

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
)

// Tracing says which tests are claimed for which criteria.
type Tracing struct {
	Traces []Trace
	Strays []Stray
	// Hints holds a guess for each criterion that has one, by its index in the agenda.
	Hints map[int]evidence.Hint
}

// Trace links the criterion at an index of the agenda to a test.
type Trace struct {
	Item int
	evidence.Link
	// Root is the id of the outermost test, and Unit its wiring.Test.Unit.
	Root, Unit string
	// Case is set when the link holds only if a run lists a subtest of this squashed name.
	Case string
	// Quoted is set when that name stands in the test's own lines.
	Quoted bool
	// Row is the source around a tag inside a test, which may be a table's row.
	Row string
	// Reads names what the test seems to read of the change without running it.
	Reads string
	// Shared holds the other criteria for which the same test is claimed.
	Shared []string
}

// Stray is a tag or a claim that does not lead where it says.
type Stray struct {
	Test, File      string
	Line            int
	Text            string
	Message, Remedy string
}

// Units lists the groups of tests that the experiments need built.
func (t Tracing) Units() []string {
	var units []string
	for _, trace := range t.Traces {
		units = append(units, trace.Unit)
	}
	slices.Sort(units)
	return slices.Compact(units)
}

type tracer struct {
	Agenda
	*catalog
	Tracing
	// list holds the agenda's criteria, and atBase those that its files had at the base.
	list, atBase []evidence.Criterion
	// texts holds each criterion's squashed text.
	texts []string
}

// Trace finds the tests of each criterion, by every route. It runs nothing.
func (a Agenda) Trace(tests Tests) Tracing {
	t := tracer{Agenda: a, catalog: newCatalog(tests), list: a.criteria(), atBase: a.readAt(tests.BaseFiles)}
	for _, item := range a.Items {
		t.texts = append(t.texts, squash(item.Text))
	}
	for _, claim := range a.Claims {
		t.byClaim(claim)
	}
	for _, test := range t.tests {
		for _, tag := range test.tags {
			t.byTag(test, tag)
		}
		t.byName(test)
	}
	t.byMention()
	t.byCase()
	t.hint()
	return t.Tracing
}

// link records a trace, unless there is one already. Of an issue that the change
// is only part of, a test that the change leaves alone claims nothing.
func (t *tracer) link(item int, test *declared, link evidence.Link) *Trace {
	if link.Test == "" {
		link.Test = test.ID
	}
	byWord := link.Route == evidence.RouteOwner || link.Route == evidence.RouteAgent
	if t.Items[item].Kind == PartOf && !test.affected && !byWord || slices.ContainsFunc(t.Traces, func(o Trace) bool {
		return o.Item == item && o.Test == link.Test && o.Status == "" && (o.Route == evidence.RouteAgent) == (link.Route == evidence.RouteAgent)
	}) {
		return &Trace{}
	}
	if link.File = test.File; link.Line == 0 {
		link.Line = test.Line
	}
	t.Traces = append(t.Traces, Trace{Item: item, Link: link, Root: test.root.ID, Unit: test.root.Unit, Reads: t.readsChange(test)})
	return &t.Traces[len(t.Traces)-1]
}

// author says whose word a test's tag or name is.
func (t *tracer) author(isNew bool) string {
	switch {
	case !isNew:
		return "the test's author"
	case t.Author != "":
		return t.Author
	}
	return "the change's author"
}

func (t *tracer) byName(test *declared) {
	name := squash(test.Name)
	bare := testPrefix.ReplaceAllString(name, "")
	for i, text := range t.texts {
		if text != "" && (text == name || text == bare) {
			t.link(i, test, evidence.Link{Route: evidence.RouteTestName, By: t.author(test.edited)})
		}
	}
}

// byCase finds the tests whose table may hold a case named for a criterion.
// Only a run can tell, since such names are made at run time.
func (t *tracer) byCase() {
	inFile := map[string][]int{}
	known := slices.Clone(t.Traces)
	for _, test := range t.tests {
		if _, read := inFile[test.File]; !read {
			source := squash(t.source(test.File, 1, math.MaxInt))
			inFile[test.File] = indexes(t.texts, func(text string) bool { return text != "" && strings.Contains(source, text) })
		}
		for _, i := range inFile[test.File] {
			if test == test.root && t.mayHoldCase(test, i, known) {
				trace := t.link(i, test, evidence.Link{Route: evidence.RouteTestName, By: t.author(test.affected)})
				trace.Case, trace.Quoted = t.texts[i], t.quotes(test, i)
			}
		}
	}
}

func (t *tracer) quotes(test *declared, item int) bool {
	return strings.Contains(squash(t.source(test.File, test.Line, test.EndLine)), t.texts[item])
}

// mayHoldCase reports whether a criterion's text stands in the test, or else may
// stand in a table of its file that the change edits.
func (t *tracer) mayHoldCase(test *declared, item int, traces []Trace) bool {
	if t.quotes(test, item) {
		return !slices.ContainsFunc(traces, func(o Trace) bool { return o.Item == item && o.Root == test.ID })
	}
	return test.affected && !slices.ContainsFunc(traces, func(o Trace) bool { return o.Item == item && o.File == test.File })
}

var (
	// mentionPattern matches an identifier or path with "test" in it, or a title in quotes.
	mentionPattern = regexp.MustCompile(`["“]([^"“”]+)["”]|(?:^|\s)'([^']+)'|[\w./:-]*(?:Test|test_)[\w./:\[\]-]*[\w\]]`)
	testWord       = regexp.MustCompile(`(?i)\b(?:tests?|spec)\b`)
)

// byMention follows a criterion that names a test.
func (t *tracer) byMention() {
	for i, item := range t.Items {
		for _, m := range mentionPattern.FindAllStringSubmatch(item.Text, -1) {
			name := m[1] + m[2]
			if name == "" {
				name = m[0]
			} else if !testWord.MatchString(item.Text) && !strings.HasPrefix(strings.ToLower(name), "test") {
				continue
			}
			tests, below := t.lookUp(name)
			for _, test := range tests {
				t.link(i, test, evidence.Link{Test: test.ID + below, Route: evidence.RouteNamed, By: "the author of " + item.Source})
			}
		}
	}
}

// lookUp finds the tests of a name; of several, those that the change affects.
// below is the rest of a name that goes on to a subtest which only a run lists.
func (t *tracer) lookUp(name string) (tests []*declared, below string) {
	for end := len(name); end > 0 && len(tests) == 0; end = strings.LastIndexAny(name[:end], "/[") {
		below = name[end:]
		for _, test := range t.tests {
			if test.called(name[:end]) {
				tests = append(tests, test)
			}
		}
	}
	if slices.ContainsFunc(tests, func(d *declared) bool { return d.affected }) {
		tests = slices.DeleteFunc(tests, func(d *declared) bool { return !d.affected })
	}
	return tests, below
}

func (t *tracer) byClaim(claim Claim) {
	link := evidence.Link{Route: evidence.RouteOwner, By: claim.By}
	if claim.By == Agent {
		link.Route = evidence.RouteAgent
	}
	items, err := t.claimed(claim)
	tests, below := t.lookUp(claim.Test)
	for _, test := range t.tests {
		if test.File == claim.Test && test == test.root && test.edited {
			tests, below = append(tests, test), ""
		}
	}
	if err == nil && len(tests) == 0 {
		err = fmt.Errorf("there is no test %s", claim.Test)
	}
	if err != nil {
		t.Strays = append(t.Strays, Stray{
			Test: claim.Test, Text: claim.Criterion,
			Message: fmt.Sprintf("the link by %s from %s to %s does not hold: %v", claim.By, claim.Criterion, claim.Test, err),
			Remedy:  "Link them again with /verify link CRITERION TEST, or tag the test.",
		})
		return
	}
	for _, i := range items {
		for _, test := range tests {
			link.Test = test.ID + below
			t.link(i, test, link)
		}
	}
}

func (t *tracer) claimed(claim Claim) ([]int, error) {
	hash := claim.Hash
	if hash == "" {
		c, err := Resolve(t.list, claim.Criterion)
		if err != nil {
			return nil, err
		}
		hash = c.Hash
	}
	if items := t.withHash(hash); len(items) > 0 {
		return items, nil
	}
	return nil, fmt.Errorf("%s has been edited or removed since", claim.Criterion)
}

// withHash gives every criterion of one text: a pull request often repeats its issue's.
func (t *tracer) withHash(hash string) []int {
	return indexes(t.list, func(c evidence.Criterion) bool { return c.Hash == hash })
}
