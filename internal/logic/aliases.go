package logic

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// This file finds the tests that a change only spells in another way.

// aliases gives, for the key of a new test, that of the lost test which it is taken for.
func (c *change) aliases() map[string]string {
	alias := c.retuned()
	maps.Copy(alias, c.respelled())
	maps.Copy(alias, c.reused())
	return alias
}

// reused pairs the tests of one value, where only one version has used its variable before.
func (c *change) reused() map[string]string {
	alias := map[string]string{}
	for short, test := range c.numbers {
		own := c.is
		if c.isLost(test) {
			own = c.was
		} else if !c.isNew(test) {
			continue
		}
		for _, v := range c.conds[test].Uses {
			if len(own.values[v]) == 0 {
				continue
			}
			long := short + squeezed(after+own.values[v][0])
			if other, known := c.numbers[long]; known && own == c.is && c.isLost(other) {
				alias[short] = long
			} else if known && own == c.was && c.isNew(other) {
				alias[long] = short
			}
		}
	}
	return alias
}

// retuned gives, for the key of a new test, that of the one lost test from which it only differs in a guard's arguments, in a bound or in the name of a record.
func (c *change) retuned() map[string]string {
	lost, came := map[string][]string{}, map[string][]string{}
	for key, test := range c.numbers {
		if !c.isLost(test) && !c.isNew(test) {
			continue
		}
		form := bound.ReplaceAllString(key, "$1")
		if c.conds[test].Guard {
			form = arguments.ReplaceAllString(form, "()")
		} else if spelling.ComparesHolders(c.conds[test].Text) {
			form = form[strings.IndexByte(form, '.'):]
		}
		if c.isLost(test) {
			lost[form] = append(lost[form], key)
		} else {
			came[form] = append(came[form], key)
		}
	}
	alias := map[string]string{}
	for form, keys := range came {
		if len(keys) == 1 && len(lost[form]) == 1 {
			alias[keys[0]] = lost[form][0]
		}
	}
	return alias
}

// respelled gives, for the key of a new test of a new variable, that of the lost test of the very value which the variable is given.
func (c *change) respelled() map[string]string {
	alias := map[string]string{}
	for key, test := range c.numbers {
		if !c.isNew(test) {
			continue
		}
		var in inlining
		for _, e := range c.is.events {
			if e.variable() != "" && slices.Contains(c.conds[test].Uses, e.Var) && len(c.is.values[e.Var]) == 1 {
				in.args = append(in.args, Arg{Name: e.variable(), Text: e.Text})
			}
		}
		whole := squeezed(in.text(c.conds[test].Text))
		if old, known := c.numbers[whole]; known && c.isLost(old) {
			alias[key] = whole
		}
	}
	return alias
}

var (
	bound     = regexp.MustCompile(`([<>])\d+$`)
	arguments = regexp.MustCompile(`\(.*\)`)
)
