package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/markdown"
	"github.com/org/verify-action/internal/spelling"
)

const (
	// Commands start at most maxReruns checks of a pull request in any rerunWindow.
	maxReruns   = 3
	rerunWindow = 10 * time.Minute
	// maxWords bounds a question, a reason and a test's name.
	maxWords = 500
	maxAsks  = 20
)

// obey carries out one command. note is Markdown for the person, and an error
// says why the command had no effect.
func (s *session) obey(ctx context.Context, c command, a act) (note string, err error) {
	switch c.name {
	case "help", "":
		return help, nil
	case "accept":
		return "", s.obeyAnswer(ctx, c, a, evidence.Accepted)
	case "reject":
		return "", s.obeyAnswer(ctx, c, a, evidence.Rejected)
	case "link":
		return "", s.obeyLink(ctx, c, a)
	case "refresh":
		return "", s.obeyRefresh(ctx, a)
	case "ask", "rerun", "cancel", "repair":
		if err := s.checkParticipant(ctx, a.who, c.name != "repair"); err != nil {
			return "", err
		}
		return "", s.obeyParticipant(ctx, c, a)
	}
	return help, fmt.Errorf("there is no such command; the nearest is %q", spelling.Nearest(markdown.Clip(c.name, 40), commandNames))
}

func (s *session) obeyParticipant(ctx context.Context, c command, a act) error {
	switch c.name {
	case "ask":
		if c.words() == "" {
			return errors.New("it needs a question")
		}
		if len(s.record.Asks) >= maxAsks {
			return fmt.Errorf("this pull request has reached the limit of %d questions", maxAsks)
		}
		s.ask(a, c.words())
	case "cancel":
		s.record.Wish, s.out.Cancel = Wish{}, true
	case "repair":
		if limit := s.maxRounds(ctx); s.record.Repairs.Rounds() >= limit {
			return fmt.Errorf("this pull request has used all its %d repair rounds (loop.max_rounds in the policy)", limit)
		}
		if s.pull.Draft {
			return errors.New("a draft spends nothing on agents; mark it ready for review first")
		}
		return s.wish(a, Wish{Repair: true})
	default:
		return s.wish(a, Wish{NoCache: true})
	}
	return nil
}

// wish asks for another check, within the rate limit.
func (s *session) wish(a act, w Wish) error {
	rec := s.record
	rec.Reruns = slices.DeleteFunc(rec.Reruns, func(at time.Time) bool { return a.at.Sub(at) >= rerunWindow })
	if len(rec.Reruns) >= maxReruns {
		return fmt.Errorf("commands start at most %d checks in %d minutes; try again after %s",
			maxReruns, int(rerunWindow.Minutes()), rec.Reruns[0].Add(rerunWindow).UTC().Format("15:04 UTC"))
	}
	if !rec.Wish.Again {
		rec.Reruns = append(rec.Reruns, a.at)
	}
	rec.Wish = Wish{
		Again: true, NoCache: rec.Wish.NoCache || w.NoCache,
		Repair: rec.Wish.Repair || w.Repair, Refresh: rec.Wish.Refresh || w.Refresh,
	}
	s.out.Cancel = false
	return nil
}

// ask opens a decision by hand.
func (s *session) ask(a act, question string) {
	question = markdown.Clip(question, maxWords)
	id := evidence.Digest("ask", a.id, question)
	if !slices.ContainsFunc(s.record.Asks, func(d evidence.Decision) bool { return d.ID == id }) {
		s.record.Asks = append(s.record.Asks, evidence.Decision{
			ID: id, Hash: id, Question: question, Status: evidence.Open, AskedBy: "@" + a.who.Login,
		})
	}
}

func (s *session) obeyAnswer(ctx context.Context, c command, a act, status evidence.DecisionStatus) error {
	name, reason := cutSubject(c.words())
	if reason == "" {
		return errors.New("it needs the id of what it answers, and then a reason")
	}
	return s.answer(ctx, a, name, status, reason)
}

// answer records an owner's answer, with its question, for the code that was shown.
func (s *session) answer(ctx context.Context, a act, name string, status evidence.DecisionStatus, reason string) error {
	rec, shown := s.record, s.record.shown()
	d, err := findQuestion(shown, name)
	if err != nil {
		return err
	}
	if slices.Contains(rec.Fresh, d.ID) && a.at.Before(rec.Shown) {
		return errors.New("the code changed while that was being answered; look at it again")
	}
	return s.asOwner(ctx, a.who, fileOf(shown, d), func() error {
		d.Status, d.By, d.At, d.Reason = status, "@"+a.who.Login, a.at.UTC(), markdown.Clip(reason, maxWords)
		d.Question = markdown.Clip(d.Question, maxWords)
		rec.Answers = append(slices.DeleteFunc(rec.Answers, func(old evidence.Decision) bool { return old.ID == d.ID && old.Hash == d.Hash }), d)
		return nil
	})
}

// obeyRefresh asks for a new contract lock, and takes that as the owner's
// acceptance of the broken contracts that are shown.
func (s *session) obeyRefresh(ctx context.Context, a act) error {
	err := s.asOwner(ctx, a.who, "", func() error { return s.wish(a, Wish{Refresh: true}) })
	for _, f := range s.record.shown().Findings {
		if err == nil && f.Rule == evidence.ContractBroken && f.Dismissed == nil {
			err = s.answer(ctx, a, f.ID, evidence.Accepted, "refreshed")
		}
	}
	return err
}

func (s *session) obeyLink(ctx context.Context, c command, a act) error {
	name, test := cutSubject(c.rest)
	if test = strings.Trim(test, "`"); test == "" {
		return errors.New("it needs a criterion, and then a test's name")
	}
	criterion, err := criteria.Resolve(criteria.List(s.sources), name)
	if err != nil {
		return err
	}
	return s.asOwner(ctx, a.who, "", func() error {
		claim := criteria.Claim{Criterion: criterion.Ref(), Hash: criterion.Hash, Test: markdown.Clip(test, maxWords), By: "@" + a.who.Login}
		if !slices.Contains(s.record.Claims, claim) {
			s.record.Claims, s.record.Wish.Again = append(s.record.Claims, claim), true
		}
		return nil
	})
}
