package lab

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/conc"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// study is the work on one language.
type study struct {
	*Study
	lab      *lab
	language Language
	maps     *compare.Maps
	// base is nil when the job has no Base.
	head, base *side
	// extraUnits and recordChanged are what criteria need of the head's suite.
	extraUnits    []string
	recordChanged bool
	// alike counts, by cause, the units that were set aside because they cannot start.
	alike map[string]int
	// formerSites holds all of the base's sites. Base keeps only those for which the head has to answer.
	formerSites []wiring.Site
	// firstRun is how long the head's tests took to build and to run with no mutant.
	firstRun time.Duration
}

func (l *lab) analyse(ctx context.Context, language Language) (*study, error) {
	l.progress("analysing " + language.Name)
	s := &study{Study: &Study{Language: language.Name}, lab: l, language: language}
	s.head = &side{study: s, name: "head", tree: l.job.Head}
	request := l.request()
	first := request
	var sides conc.WaitGroup
	var baseErr error
	if l.job.Base != nil {
		s.base, first.Shared = &side{study: s, name: "base", tree: *l.job.Base}, &sync.Map{}
		sides.Go(func() { baseErr = s.base.analyse(ctx, first) })
	}
	err := s.head.analyse(ctx, first)
	sides.Wait()
	if err != nil {
		return nil, err
	}
	if s.Head = s.head.code; l.job.Unchanged {
		s.Base = s.Head
	} else if s.base != nil {
		if baseErr != nil {
			// The change may be what mends the base. All of the head then counts as new.
			s.base.code = &wiring.Map{}
			s.Gaps = append(s.Gaps, evidence.Gap{
				What: "whether the change removes a " + language.Name + " guard", Why: "the base could not be analysed: " + baseErr.Error(),
			})
			l.seen.Unsteady = true
		}
		s.Base = s.base.code
		s.followBase(request)
		both := s.compare(s.Head)
		unfollowed := both.Unfollowed()
		s.listUnknown("unfollowed", unfollowed, "the change hands it to other code, or puts it in a table, and Verify could not follow it from there")
		s.listUnknown("unrecognised", both.Unrecognised(), "the change rewrites it in a form that Verify cannot sabotage; a function of its own for the check can be proven")
		s.listUnknown("rerouted", both.Rerouted(), "the change lets the router or chain that applies it decide by what a caller sends or by the environment, and a way round it there would take no test")
		s.Activated, s.formerSites = both.Activated(), s.Base.Sites
		s.Base.Sites, s.Base.Checks, s.Head.Faults = both.Owed(unfollowed), both.OwedChecks(), append(both.Unexcused(), both.Copies()...)
		s.Head.Faults = append(s.Head.Faults, s.compare(s.Head).Overtaken()...)
		s.Head.Faults = append(s.Head.Faults, s.compare(s.Head).Spoiled()...)
	}
	s.maps = s.compare(s.Head)
	s.Judged, s.Thinned = s.affected(), append(s.maps.Thinned(), s.maps.Unopted()...)
	return s, nil
}

// listUnknown lists each guard that may or may not still guard its seams.
func (s *study) listUnknown(kind string, shifts []compare.Shift, why string) {
	for _, shift := range shifts {
		s.Gaps = append(s.Gaps, evidence.Gap{
			ID: evidence.Digest(kind, shift.Site.Guard, strings.Join(shift.Seams, " ")), Counts: true,
			What: "whether " + shift.Site.Guard + " still guards " + phrase.Some(shift.Seams), Why: why,
		})
	}
}

func (s *study) compare(head *wiring.Map) *compare.Maps {
	return compare.New(head, s.Base, s.lab.job.Policy.Ignores)
}

func (l *lab) request() wiring.Request {
	request := wiring.Request{Env: l.env, Tags: l.job.Policy.Tests.Tags, Discover: l.job.Policy.Discover}
	if request.Glance = l.job.Static && l.job.Base == nil; l.job.Base != nil && request.Discover {
		request.Edited = l.job.Changed
	}
	for _, g := range l.job.Policy.Guards {
		d := wiring.Declaration{Guard: g.Guard.Text, Effect: g.Effect.Text}
		for _, seam := range g.Seam {
			d.Seams = append(d.Seams, seam.Text)
		}
		request.Declared = append(request.Declared, d)
	}
	return request
}

// followBase analyses the trees again where the base tells more: the guards that
// have lost their shape, and the declared ones that were renamed.
func (s *study) followBase(request wiring.Request) {
	both := s.compare(s.Head)
	if request.Known = both.InDoubt(); len(request.Known) == 0 || len(both.NewProblems()) > 0 {
		return
	}
	onBase := request
	request.Declared = slices.Clone(request.Declared)
	for i, d := range request.Declared {
		old := s.Base.Resolved[d.Guard]
		if old == "" || s.Head.Resolved[d.Guard] != "" {
			continue
		}
		if name := s.newName(request, old); name != "" {
			if s.Renamed == nil {
				s.Renamed = map[string]string{}
			}
			s.Renamed[d.Guard], request.Declared[i].Guard = name, name
		}
	}
	before := s.Head
	s.head.code = before.Again(request)
	s.Head = s.head.code
	// What being known brings to light, or hides, may do so in the base too, and is then not the change's doing.
	sameSite := func(a, b wiring.Site) bool { return a.ID == b.ID && slices.Equal(a.Covers, b.Covers) }
	isNew := func(guard string) bool {
		return !slices.ContainsFunc(s.Base.Sites, func(site wiring.Site) bool { return site.Guard == guard })
	}
	if len(s.Head.Faults) > len(before.Faults) || !slices.EqualFunc(s.Head.Sites, before.Sites, sameSite) || !maps.EqualFunc(s.Head.Checks, before.Checks, slices.Equal) || slices.ContainsFunc(request.Known, isNew) {
		s.base.code = s.base.code.Again(onBase)
		s.Base = s.base.code
		s.Head.Faults = s.compare(s.Head).Undoubted(before.Faults)
	}
}

// newName looks among the change's new functions for the one that has taken
// the place of a guard of the base.
func (s *study) newName(request wiring.Request, old string) string {
	const maxCandidates = 20
	known := sortedSet(s.Base.Names)
	added := slices.DeleteFunc(slices.Clone(s.Head.Names), func(name string) bool {
		_, found := slices.BinarySearch(known, name)
		return found
	})
	slices.SortStableFunc(added, func(a, b string) int { return cmp.Compare(spelling.Distance(old, a), spelling.Distance(old, b)) })
	added = added[:min(len(added), maxCandidates)]
	if len(added) == 0 {
		return ""
	}
	request.Declared = slices.Clone(request.Declared)
	for _, name := range added {
		request.Declared = append(request.Declared, wiring.Declaration{Guard: name})
	}
	successors := s.compare(s.Head.Again(request)).Successors(old)
	return spelling.Nearest(old, slices.DeleteFunc(successors, func(name string) bool { return !slices.Contains(added, name) }))
}

// affected gives the ids of the sites to judge, as far as source code can tell.
func (s *study) affected() []string {
	newlyBroken := s.maps.SitesWith(func(f compare.Fault) bool { return f.New })
	all := s.lab.job.All || s.restsOnOutside()
	// Whether a new test that reads source text is all that a guard has, only its mutants can tell.
	var inspected []string
	changed, _ := s.maps.ChangedTests()
	for _, test := range changed {
		inspected = append(inspected, test.Inspects...)
	}
	var ids []string
	for _, site := range s.Head.Sites {
		if s.lab.job.Covers(site.File, site.Line) && (all || s.maps.Affects(site) || newlyBroken[site.ID] || slices.Contains(inspected, site.Guard)) {
			ids = append(ids, site.ID)
		}
	}
	return ids
}

// restsOnOutside reports whether the change edits Go code beyond the checked folder
// that the folder's module may hold or use. The analysis does not read that code.
func (s *study) restsOnOutside() bool {
	job := s.lab.job
	outside := func(file string) bool {
		return !filepath.IsLocal(file) && path.Ext(file) == ".go" && s.language.Owns(file)
	}
	if !slices.ContainsFunc(job.Changed, outside) {
		return false
	}
	module, err := os.ReadFile(filepath.Join(job.Head.Dir, "go.mod"))
	return err != nil || bytes.Contains(module, []byte("=> ../"))
}

// UnknownNames gives the policy's names that exist at neither the base nor the
// head. Code that could not be read may hold any name, so then there are none.
func UnknownNames(p *policy.Policy, seen *Observations) []policy.Name {
	resolved := map[string]bool{}
	for _, s := range seen.Studies {
		for _, m := range []*wiring.Map{s.Head, s.Base} {
			if m == nil {
				continue
			}
			if len(m.Problems) > 0 {
				return nil
			}
			for name := range m.Resolved {
				resolved[name] = true
			}
		}
	}
	var unknown []policy.Name
	for _, g := range p.Guards {
		unknown = append(unknown, g.Names()...)
	}
	return slices.DeleteFunc(unknown, func(n policy.Name) bool { return resolved[n.Text] || seen.Failure != "" })
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
