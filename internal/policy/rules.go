package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/spelling"
)

// Rules says which rules only warn, and where.
type Rules map[RuleName]Levels

// RuleName is a key of Rules.
type RuleName evidence.Rule

func (r RuleName) validate() error {
	var names []string
	for _, rule := range evidence.Rules() {
		names = append(names, string(rule))
	}
	if !slices.Contains(names, string(r)) {
		return fmt.Errorf("unknown rule %q; did you mean %q?", string(r), spelling.Nearest(string(r), names))
	}
	return nil
}

// Levels is "block" or "warn", or a map from path patterns to those. The last
// pattern that matches wins.
type Levels struct{ ByPath []Level }

// Level is one entry of Levels.
type Level struct {
	Path Glob
	Warn bool
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *Levels) UnmarshalYAML(node *yaml.Node) error {
	pairs := node.Content
	if node.Kind == yaml.ScalarNode {
		pairs = []*yaml.Node{{Value: "**"}, node}
	} else if node.Kind != yaml.MappingNode {
		return errors.New(`expected block, warn, or a map such as {"legacy/**": warn}`)
	}
	for pair := range slices.Chunk(pairs, 2) {
		path, level := Glob(pair[0].Value), pair[1].Value
		if err := errors.Join(path.validate(), oneOf(level, "block", "warn")); err != nil {
			return err
		}
		l.ByPath = append(l.ByPath, Level{Path: path, Warn: level == "warn"})
	}
	return nil
}

// Suppression sets one finding aside.
type Suppression struct {
	Finding string `yaml:"finding"`
	Reason  string `yaml:"reason"`
	Until   Date   `yaml:"until"`
}

func (s Suppression) validate() error {
	if s.Finding == "" || strings.TrimSpace(s.Reason) == "" {
		return errors.New(`an entry needs "finding" (the id from a report) and "reason"`)
	}
	return nil
}

// Ignores reports whether guards in this file are left unjudged.
func (p *Policy) Ignores(path string) bool { return MatchAny(p.Ignore, path) }

// Apply marks the report's findings and gaps as the policy says, whatever marks
// they had: which only warn, and which are suppressed at now.
func (p *Policy) Apply(r *evidence.Report, now time.Time) {
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Warn, f.Dismissed = p.warns(f.Rule, f.File), p.dismissal(f.ID, now)
	}
	for i := range r.NotVerified {
		r.NotVerified[i].Dismissed = p.dismissal(r.NotVerified[i].ID, now)
	}
}

func (p *Policy) warns(rule evidence.Rule, path string) bool {
	for _, level := range slices.Backward(p.Rules[RuleName(rule)].ByPath) {
		if level.Path == "**" || level.Path.Match(path) {
			return level.Warn
		}
	}
	return false
}

func (p *Policy) dismissal(id string, now time.Time) *evidence.Dismissal {
	for _, s := range p.Suppress {
		if s.Finding == id && !s.Until.Passed(now) {
			return &evidence.Dismissal{By: "policy", Reason: s.Reason}
		}
	}
	return nil
}
