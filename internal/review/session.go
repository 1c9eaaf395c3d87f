package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/github"
)

// searchDepth is how many commits a workflow looks back for a record that nothing points to.
const searchDepth = 10

// session is one call's view of one pull request.
type session struct {
	*Flow
	// app is the slug that GitHub gave for a check run that this flow made.
	app      string
	pull     github.Pull
	comments []github.Comment
	// runs holds the flow's own check runs on the head. run is the one that the
	// record came from, if that is among them, and runHead the commit that has it.
	runs    []github.CheckRun
	run     github.CheckRun
	runHead string
	record  *record
	sources []criteria.Source
	reading reading
	judge   judge
	out     Outcome
	// foreign is set when another App's check run holds a record. begun is a run
	// that was started to learn whether that App is this one, until it is put to use.
	foreign bool
	begun   github.CheckRun
	// granted is what was asked of the check that has run elsewhere.
	granted Wish
	// newPusher is set when the record holds something that only this event told.
	newPusher bool
}

func (f *Flow) newSession() *session { return &session{Flow: f, record: &record{}} }

// resume gives a session that knows what Begin read for the job.
func (f *Flow) resume(job *Job) *session {
	s := f.newSession()
	s.app, s.pull, s.sources, s.reading = job.Begun.App, job.Begun.Pull, job.Inputs.Sources, job.Begun.Reading
	return s
}

// locate reads the pull request of an event, and reports whether there is work on it.
func (s *session) locate(ctx context.Context, t Trigger) (bool, error) {
	e := t.Event
	if e.Number == 0 && e.Head != "" {
		var branch string
		if e.Workflow != nil {
			branch = e.Workflow.Branch
		}
		pulls, err := s.Repo.PullsAt(ctx, e.Head, branch)
		if err != nil {
			return false, fmt.Errorf("finding the pull request of %s: %w", e.Head, err)
		}
		if len(pulls) > 0 {
			e.Number = pulls[0].Number
		}
	}
	if e.Number == 0 {
		return false, nil
	}
	if err := s.readPull(ctx, e.Number, e.Pull); err != nil {
		return false, err
	}
	s.pull.DefaultBranch = cmp.Or(s.pull.DefaultBranch, e.DefaultBranch)
	if t.Recheck == Always && s.pull.Head == e.Before {
		s.pull.Head, s.out.Head = e.Head, e.Head // the API is behind the event
	}
	superseded := (t.Recheck == Always || t.Recheck == Done) && e.Head != "" && e.Head != s.pull.Head
	return !s.pull.Closed && !superseded, nil
}

// readPull reads the pull request. A token that may not falls back on known, if that is set.
func (s *session) readPull(ctx context.Context, number int, known *github.Pull) error {
	pull, err := s.Repo.Pull(ctx, number)
	if s.denied(err) && known != nil {
		pull, err = *known, nil
	}
	if err != nil {
		return fmt.Errorf("reading pull request #%d of %s: %w", number, s.Repo.FullName(), err)
	}
	if pull.Number = number; known != nil {
		pull.DefaultBranch = cmp.Or(pull.DefaultBranch, known.DefaultBranch)
	}
	s.pull = pull
	s.out.Number, s.out.Head, s.out.Closed = number, pull.Head, pull.Closed
	return nil
}

// denied reports whether the token may not make the call, which GitHub says in
// several ways. Only a flow that writes nothing can do without a token, or without GitHub.
func (s *session) denied(err error) bool {
	shutOut := github.Status(err) == http.StatusUnauthorized || errors.Is(err, github.ErrUnreachable)
	return github.Forbidden(err) || github.Missing(err) || s.ReadOnly && shutOut
}

// recall loads the record for an event. A workflow is not told whose its token
// is, so where another App has left a record it starts its check run early: the
// answer names the App. A command does so only if it has found no record of its own.
func (s *session) recall(ctx context.Context, t Trigger) error {
	earlier, search := append([]string{t.Event.Before}, t.Earlier...), t.Event.Action != "opened"
	err := s.load(ctx, earlier, search)
	if err != nil || !s.foreign || !s.Workflow || s.ReadOnly || t.Recheck != Always && t.Recheck != Done && s.runHead != "" {
		return err
	}
	if err := s.putRun(ctx, github.CheckRun{}, s.externalID(), checks.Started("")); err != nil {
		return err
	}
	s.begun = s.run
	return s.load(ctx, earlier, search)
}

// load reads the conversation and the newest record. That is on the head, on one
// of the earlier heads, or on the head that the flow's comment names. The comment
// only says where to look. With search, a workflow also tries the last commits.
func (s *session) load(ctx context.Context, earlier []string, search bool) (err error) {
	if s.comments, err = s.Repo.Comments(ctx, s.pull.Number); err != nil && !s.denied(err) {
		return fmt.Errorf("reading the comments of #%d: %w", s.pull.Number, err)
	}
	if err := s.look(ctx, s.pull.Head); err != nil {
		return err
	}
	if s.record.Running.Key != "" && !search {
		return nil
	}
	tried := map[string]bool{"": true, s.pull.Head: true}
	if err := s.lookAt(ctx, earlier, tried); err != nil {
		return err
	}
	if hint := s.hint(); s.runHead == "" || s.runHead == s.pull.Head {
		if err := s.lookAt(ctx, []string{hint}, tried); err != nil {
			return err
		}
	}
	if s.runHead != "" || !search || !s.Workflow {
		return nil
	}
	commits, err := s.Repo.Commits(ctx, s.pull.Number)
	if err != nil && !s.denied(err) {
		return fmt.Errorf("reading the commits of #%d: %w", s.pull.Number, err)
	}
	earlier = nil
	for _, commit := range slices.Backward(commits[max(len(commits)-searchDepth, 0):]) {
		earlier = append(earlier, commit.SHA)
	}
	return s.lookAt(ctx, earlier, tried)
}

// lookAt looks at the commits not yet tried, in turn, until one has a record.
func (s *session) lookAt(ctx context.Context, commits []string, tried map[string]bool) error {
	for _, commit := range commits {
		if tried[commit] {
			continue
		}
		tried[commit] = true
		if err := s.look(ctx, commit); err != nil || s.runHead == commit {
			return err
		}
	}
	return nil
}

// look takes the record of a commit's check runs, if it is newer than the session's.
func (s *session) look(ctx context.Context, commit string) error {
	runs, err := s.Repo.CheckRuns(ctx, commit)
	if err != nil && !s.denied(err) && github.Status(err) != http.StatusUnprocessableEntity {
		return fmt.Errorf("reading the check runs of %s: %w", commit, err)
	}
	runs = slices.DeleteFunc(runs, func(run github.CheckRun) bool {
		s.foreign = s.foreign || !s.ownsRun(run) && strings.HasPrefix(run.Text, recordStart)
		return !s.ownsRun(run)
	})
	slices.SortFunc(runs, func(a, b github.CheckRun) int { return cmp.Compare(b.ID, a.ID) })
	for _, run := range runs {
		if r := decodeRecord(run.Text); r != nil && r.Number == s.pull.Number && r.Seq > s.record.Seq {
			if r.Shown.IsZero() {
				r.Shown = run.Completed
			}
			s.record, s.runHead, s.run = r, commit, github.CheckRun{}
			if commit == s.pull.Head {
				s.run = run
			}
		}
	}
	if commit == s.pull.Head {
		s.runs = runs
	}
	return nil
}

func (s *session) ownsRun(run github.CheckRun) bool {
	return run.App == s.App || run.App == s.app
}

func (s *session) isSelf(user github.User) bool {
	return user.Is(s.App+"[bot]") || user.Is(s.app+"[bot]") || user.Is(s.record.Poster)
}

// post adds a comment, and notes the account that GitHub posts the flow's comments as.
func (s *session) post(ctx context.Context, body string) error {
	author, err := s.Repo.AddComment(ctx, s.pull.Number, body)
	if author.Bot && !s.isSelf(author) {
		s.record.Poster = author.Login
	}
	return err
}

// marker opens each text that the flow posts, so that it can be found again.
func marker(kind, detail string) string { return "<!-- verify:" + kind + " " + detail + " -->\n" }

// marked lists the flow's own texts that open with a marker of this kind and,
// unless that is empty, this detail.
func (s *session) marked(texts []github.Comment, kind, detail string) []github.Comment {
	prefix := "<!-- verify:" + kind + " "
	if detail != "" {
		prefix = strings.TrimSpace(marker(kind, detail))
	}
	return slices.DeleteFunc(slices.Clone(texts), func(c github.Comment) bool {
		return !s.isSelf(c.Author) || !strings.HasPrefix(c.Body, prefix)
	})
}

var commentHead = regexp.MustCompile(`^<!-- verify:comment ([0-9a-f]{40,64}) `)

// hint gives the commit that the flow's comment says it is about.
func (s *session) hint() string {
	for _, c := range s.marked(s.comments, "comment", "") {
		if m := commentHead.FindStringSubmatch(c.Body); m != nil {
			return m[1]
		}
	}
	return ""
}

func (s *session) externalID() string { return strconv.Itoa(s.pull.Number) }

// tolerate turns a write that the token may not make into a warning.
func (s *session) tolerate(err error, what, permission string) error {
	if s.denied(err) {
		warning := fmt.Sprintf("could not write %s: the token lacks %q, as it does for a fork", what, permission)
		if !slices.Contains(s.out.Warnings, warning) {
			s.out.Warnings = append(s.out.Warnings, warning)
		}
		return nil
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", what, err)
	}
	return nil
}
