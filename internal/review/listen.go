package review

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/markdown"
)

// maxReplies is how many notes a pull request gets. After that there are only reactions.
const maxReplies = 50

// act is something that a person did: a comment, a label or a button.
type act struct {
	// id is unique within the pull request.
	id  string
	who github.User
	at  time.Time
}

// listen applies to the record all that people did since it was written. They
// were looking at the record's report then, so that is what their answers are about.
func (s *session) listen(ctx context.Context, e github.Event) error {
	s.hearPush(e)
	if err := s.hearLabel(ctx, e); err != nil {
		return err
	}
	for _, comment := range s.unheard(e) {
		if err := s.hearComment(ctx, comment); err != nil {
			return err
		}
	}
	return s.hearButton(ctx, e)
}

// hearPush notes who pushed, which the commits do not tell.
func (s *session) hearPush(e github.Event) {
	pushed := e.Action == "synchronize" || e.Workflow != nil && e.Workflow.Conclusion != "skipped" && s.record.Head != e.Head
	if pushed && e.Sender.Login != "" && !slices.Contains(s.record.Pushers, e.Sender.Login) {
		s.record.Pushers, s.newPusher = append(s.record.Pushers, e.Sender.Login), true
	}
}

// unheard lists the comments with commands that are not in the record yet.
func (s *session) unheard(e github.Event) []github.Comment {
	comments := slices.Clone(s.comments)
	if c := e.Comment; c != nil {
		switch at := slices.IndexFunc(comments, func(listed github.Comment) bool { return listed.ID == c.ID }); {
		case at < 0 && e.Action == "created" && s.Workflow:
			comments = append(comments, *c) // the listing is behind the event
		case at >= 0 && (e.Action == "edited" || !slices.Equal(parseCommands(c.Body), parseCommands(comments[at].Body))):
			comments[at].Edited = true // its times do not show an edit within the first second
		}
	}
	return slices.DeleteFunc(comments, func(c github.Comment) bool {
		return c.ID <= s.record.Heard || s.isSelf(c.Author) || !HasCommand(c.Body)
	})
}

func (s *session) hearComment(ctx context.Context, comment github.Comment) error {
	a := act{id: strconv.FormatInt(comment.ID, 10), who: comment.Author, at: comment.Created}
	reaction, commands := "+1", parseCommands(comment.Body)
	var notes []string
	if comment.Edited {
		reaction, commands = "confused", nil
		notes = []string{"An edited comment is not obeyed, because anyone with write access can edit it. Write a new one."}
	}
	for _, c := range commands {
		note, err := s.obey(ctx, c, a)
		if interrupted(ctx, err) {
			return err
		}
		if err != nil {
			reaction, note = "confused", strings.TrimSpace(refusal("/verify "+c.name, err)+"\n\n"+note)
		}
		if note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	s.record.Heard = max(s.record.Heard, comment.ID)
	if !s.ReadOnly {
		_ = s.Repo.React(ctx, comment.ID, reaction) // a failed reaction never fails a command
	}
	return s.reply(ctx, a, strings.Join(notes, "\n\n"))
}

// hearButton obeys a button of the check run, or its "Re-run".
func (s *session) hearButton(ctx context.Context, e github.Event) error {
	name := e.Button
	if e.Action == "rerequested" {
		name = "rerun"
	}
	if name != "rerun" && name != "repair" || e.Head != s.pull.Head || s.record.Running.Key != "" && s.run.Conclusion == "" {
		return nil
	}
	a := act{id: fmt.Sprintf("%s-%s-%d", name, evidence.Digest(e.Sender.Login), s.record.Seq), who: e.Sender, at: time.Now()}
	_, err := s.obey(ctx, command{name: name}, a)
	if err == nil || interrupted(ctx, err) {
		return err
	}
	return s.reply(ctx, a, refusal("/verify "+name, err))
}

// hearLabel reads the label's coming as a question, and its going as an answer.
func (s *session) hearLabel(ctx context.Context, e github.Event) error {
	on := s.pull.HasLabel(checks.Label)
	if on == s.record.Labelled {
		return nil
	}
	s.record.Labelled = on
	a, found, err := s.labelAct(ctx, e, on)
	if err != nil || !found || s.isSelf(a.who) {
		return err
	}
	if on {
		if a.who.Login == "" {
			return s.reply(ctx, a, "The label `"+checks.Label+"` opens no decision: "+errNoActor.Error()+".")
		}
		s.ask(a, "May this change go ahead?")
		return nil
	}
	var refused error
	for _, d := range s.record.shown().Waiting() {
		if err := s.answer(ctx, a, d.ID, evidence.Accepted, "removed the label "+checks.Label); interrupted(ctx, err) {
			return err
		} else if err != nil {
			refused = err
		}
	}
	if refused == nil {
		return nil
	}
	return s.reply(ctx, a, "The label `"+checks.Label+"` goes back on: "+markdown.Text(refused.Error())+".")
}

// labelAct finds who last put the label on, or took it off.
func (s *session) labelAct(ctx context.Context, e github.Event, on bool) (a act, found bool, err error) {
	events, err := s.Repo.LabelEvents(ctx, s.pull.Number, checks.Label)
	if err != nil && !s.denied(err) {
		return act{}, false, fmt.Errorf("reading the timeline of #%d: %w", s.pull.Number, err)
	}
	if n := len(events); n > 0 && events[n-1].Added == on && (events[n-1].ID == 0 || events[n-1].ID != s.record.HeardLabel) {
		last := events[n-1]
		s.record.HeardLabel = last.ID
		return act{id: fmt.Sprintf("label-%d", last.ID), who: last.Actor, at: last.At}, true, nil
	}
	// The timeline is behind the event, or cannot be read.
	found = strings.EqualFold(e.Label, checks.Label) && e.Action == map[bool]string{true: "labeled", false: "unlabeled"}[on]
	return act{id: fmt.Sprintf("label-after-%d", s.record.Seq), who: e.Sender, at: time.Now()}, found, nil
}

func refusal(what string, err error) string {
	return markdown.Code(markdown.Clip(what, 60)) + " had no effect: " + markdown.Text(markdown.Clip(err.Error(), 1000)) + "."
}

// reply posts a note on an act, once.
func (s *session) reply(ctx context.Context, a act, note string) error {
	if note == "" || s.ReadOnly || len(s.marked(s.comments, "reply", a.id)) > 0 || len(s.marked(s.comments, "reply", "")) >= maxReplies {
		return nil
	}
	if a.who.Login != "" && !a.who.Bot {
		note = markdown.Mention("@"+a.who.Login) + "\n\n" + note
	}
	body := marker("reply", a.id) + note
	s.comments = append(s.comments, github.Comment{Author: github.User{Login: s.App + "[bot]"}, Body: body})
	return s.tolerate(s.post(ctx, body), "a reply", pullsWrite)
}
