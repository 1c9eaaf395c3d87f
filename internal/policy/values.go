package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/internal/spelling"
)

// List is a list that may also be written as its only item.
type List[T any] []T

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.SequenceNode {
		node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	}
	return node.Decode((*[]T)(l))
}

// Name is the name of a function, with the line that gives it.
type Name struct {
	Text string
	Line int
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (n *Name) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return errors.New("expected one name, such as auth.Check")
	}
	*n = Name{Text: strings.TrimSpace(node.Value), Line: node.Line}
	return nil
}

// Glob is a pattern over paths, in which ** crosses folders.
type Glob string

func (g Glob) validate() error {
	if !doublestar.ValidatePattern(string(g)) {
		return fmt.Errorf("%q is not a valid path pattern", string(g))
	}
	return nil
}

// Match reports whether the pattern matches the path, or a folder above it.
func (g Glob) Match(path string) bool {
	pattern := strings.Trim(strings.TrimPrefix(string(g), "./"), "/")
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

// MatchAny reports whether one of the patterns matches the path.
func MatchAny(globs []Glob, path string) bool {
	return slices.ContainsFunc(globs, func(g Glob) bool { return g.Match(path) })
}

// Duration is a positive time span, written like 90s or 20m.
type Duration time.Duration

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *Duration) UnmarshalYAML(node *yaml.Node) error {
	span, err := time.ParseDuration(strings.ReplaceAll(node.Value, " ", ""))
	if err != nil || span <= 0 {
		return fmt.Errorf("%q is not a time span; write it like 90s or 20m", node.Value)
	}
	*d = Duration(span)
	return nil
}

// Date is a day, written like 2027-06-30. The empty Date is no day.
type Date string

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *Date) UnmarshalYAML(node *yaml.Node) error {
	if _, err := time.Parse(time.DateOnly, node.Value); err != nil {
		return fmt.Errorf("%q is not a date; write it like 2027-06-30", node.Value)
	}
	*d = Date(node.Value)
	return nil
}

// Passed reports whether the day is over at now, in UTC.
func (d Date) Passed(now time.Time) bool {
	return d != "" && string(d) < now.UTC().Format(time.DateOnly)
}

func oneOf(value string, valid ...string) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return fmt.Errorf("unknown value %q; did you mean %q? It takes %s",
		value, spelling.Nearest(value, valid), strings.Join(valid, " or "))
}
