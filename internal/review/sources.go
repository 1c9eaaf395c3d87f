package review

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/requirements"
)

// maxIssues is how many linked issues are read.
const maxIssues = 50

// reading is what is known of one reading of the requirements, beside their text.
type reading struct {
	At time.Time `json:"at"`
	// Linked names the issues that are linked by hand. Unlisted, if set, says why
	// GitHub could not be asked for them, and Outage that it would answer another time.
	Linked   []string `json:"linked,omitempty"`
	Unlisted string   `json:"unlisted,omitempty"`
	Outage   bool     `json:"outage,omitempty"`
}

// readSources reads the pull request's body and the issues that it links.
func (s *session) readSources(ctx context.Context) error {
	s.reading = reading{At: time.Now().UTC()}
	s.sources = []criteria.Source{{Name: "#" + s.externalID(), Kind: criteria.PullRequest, Text: s.pull.Body}}
	doc, _ := requirements.Read(s.pull.Body) // the check reports a body that cannot be read
	for _, link := range doc.Links {
		s.link(link.Ref, criteria.Kind(link.Kind))
	}
	listed, hidden, err := s.linkByHand(ctx)
	if err != nil {
		return err
	}
	links := s.sources[1:]
	s.sources = s.sources[:1:1]
	for i, source := range links {
		issue, err := github.Issue{}, errTooMany
		if i < maxIssues {
			issue, err = s.readIssue(ctx, source.Name, listed[source.Name])
		}
		if interrupted(ctx, err) {
			return err
		}
		if err != nil {
			source.Unreadable = whyUnreadable(err)
		} else {
			source.Text = *issue.Body
		}
		if !issue.Pull {
			s.sources, s.out.Issues = append(s.sources, source), append(s.out.Issues, source.Name)
		}
	}
	if hidden > 0 {
		s.sources = append(s.sources, criteria.Source{Name: "an issue linked by hand", Kind: criteria.Closes, Unreadable: "the token cannot see it"})
	}
	return nil
}

// link adds an issue to the sources, and reports whether the change did not yet close it.
func (s *session) link(ref string, kind criteria.Kind) bool {
	ref = s.shortRef(ref)
	at := slices.IndexFunc(s.sources, func(source criteria.Source) bool { return strings.EqualFold(source.Name, ref) })
	switch {
	case at < 0:
		s.sources = append(s.sources, criteria.Source{Name: ref, Kind: kind})
	case s.sources[at].Kind == criteria.PartOf:
		s.sources[at].Kind = kind
	default:
		return false
	}
	return true
}

// linkByHand adds the issues that only GitHub knows to be linked. If it cannot
// be asked, those that were linked before still are.
func (s *session) linkByHand(ctx context.Context) (listed map[string]github.Issue, hidden int, err error) {
	issues, hidden, err := s.Repo.ClosingIssues(ctx, s.pull.Number)
	if interrupted(ctx, err) {
		return nil, 0, err
	}
	listed = map[string]github.Issue{}
	var refs []string
	for _, issue := range issues {
		ref := s.shortRef(fmt.Sprintf("%s#%d", issue.Repo, issue.Number))
		listed[ref], refs = issue, append(refs, ref)
	}
	if err != nil {
		s.reading.Unlisted, refs = "GitHub's GraphQL API, which alone lists them, gave no answer", s.record.Linked
		s.reading.Outage = github.Outage(err)
	}
	for _, ref := range refs {
		if s.link(ref, criteria.Closes) {
			s.reading.Linked = append(s.reading.Linked, ref)
		}
	}
	return listed, hidden, nil
}

// shortRef leaves out the repository where it is the pull request's own.
func (s *session) shortRef(ref string) string {
	if repo, number, _ := strings.Cut(ref, "#"); strings.EqualFold(repo, s.Repo.FullName()) {
		return "#" + number
	}
	return ref
}

// issueAt gives the repository and the number of "#12" or "owner/repo#12".
func (s *session) issueAt(ref string) (*github.Repo, int) {
	name, digits, _ := strings.Cut(ref, "#")
	number, _ := strconv.Atoi(digits) // GitHub has no issue 0
	if name == "" {
		return s.Repo, number
	}
	return s.Repo.Repo(name), number
}

var (
	errPrivate = errors.New("it is in a private repository, and this pull request is public")
	errTooMany = fmt.Errorf("the pull request links more than the limit of %d issues", maxIssues)
)

// readIssue reads an issue, unless listed already has its body. An App may see
// more than the public does, and must not quote that in a public place.
func (s *session) readIssue(ctx context.Context, ref string, listed github.Issue) (github.Issue, error) {
	repo, number := s.issueAt(ref)
	if repo != s.Repo && !s.pull.Private {
		private, err := repo.Private(ctx)
		if private {
			err = errPrivate
		}
		if err != nil && !github.Missing(err) {
			return github.Issue{}, err
		}
	}
	if listed.Body != nil {
		return listed, nil
	}
	return repo.Issue(ctx, number)
}

func whyUnreadable(err error) string {
	switch status := github.Status(err); status {
	case 0:
		return err.Error()
	case http.StatusNotFound:
		return "it does not exist, or the token cannot see it"
	case http.StatusGone:
		return "it was deleted"
	case http.StatusForbidden:
		return `the token lacks "issues: read"`
	default:
		return fmt.Sprintf("GitHub answered with status %d", status)
	}
}
