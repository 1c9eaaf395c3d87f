package logic

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file writes helpers out where they are called, so that it makes no difference which function holds a check.

// The kinds of step that only a function with written-out helpers has.
const (
	// helper runs Then, which a back leaves. Its Text is the call.
	helper = Continue + 1 + iota
	// back is the return of a helper.
	back
)

// inlining writes out the helpers that are opened.
type inlining struct {
	opened func(Func) bool
	// body is the function in hand, and callers names the helpers from the outermost to that one.
	body    []Step
	callers []string
	// args holds what its parameters and short names stand for, and caught is set where a try takes what it raises.
	args   []Arg
	caught bool
	// line is that of the outermost helper's call.
	line int
}

// mostHelpers bounds the calls that are written out in one function.
const mostHelpers = 64

// inlined gives a function with the opened helpers written out, or one that is Unread if they are too many.
func inlined(f Func, opened func(Func) bool) Func {
	count := 0
	counted := func(helper Func) bool {
		if count > mostHelpers || !opened(helper) {
			return false
		}
		count++
		return true
	}
	if steps := (inlining{opened: counted, body: f.Steps}).steps(f.Steps); count <= mostHelpers {
		return Func{Steps: steps}
	}
	return Func{Unread: true}
}

// Renamed gives a function that calls others by their new names.
func Renamed(f Func, names map[string]string) Func {
	in := inlining{opened: func(Func) bool { return false }}
	for old, now := range names {
		in.args = append(in.args, Arg{Name: old, Text: now}, Arg{Name: "." + old, Text: "." + now})
	}
	if len(names) > 0 {
		f.Steps = in.steps(f.Steps)
	}
	return f
}

func (in inlining) steps(list []Step) []Step {
	list = slices.Clone(list)
	for i := range list {
		in.step(&list[i])
		if s := list[i]; s.Kind == Set && s.Var != nil && s.Name != "" && field.MatchString(s.Text) && timesSet(in.body, s.Var) == 1 {
			in.args = append(slices.Clip(in.args), Arg{Name: s.Name, Text: s.Text})
		}
	}
	return list
}

// field matches a value that a variable only gives a shorter name to.
var field = regexp.MustCompile(`^` + name.String() + `(\.` + name.String() + `)+$`)

func timesSet(steps []Step, v any) (times int) {
	for _, s := range steps {
		if times += timesSet(s.Then, v) + timesSet(s.Else, v); s.Kind == Set && s.Var == v && s.Text != "" {
			times++
		}
	}
	return times
}

func (in inlining) step(s *Step) {
	s.Text, s.Deed, s.Var, s.Line = in.text(s.Text), in.text(s.Deed), in.variable(s.Var), cmp.Or(in.line, s.Line)
	s.Cond, s.Then, s.Else, s.Gives = in.cond(s.Cond), in.steps(s.Then), in.steps(s.Else), slices.Clone(s.Gives)
	for i, result := range s.Gives {
		s.Gives[i] = in.cond(result)
	}
	if s.Kind == Exit && len(in.callers) > 0 {
		if s.Returns {
			s.Kind = back
		}
		s.Caught = s.Caught || in.caught
	}
	if s.Call == nil || len(in.callers) == helperDepth {
		return
	}
	if f := s.Callee(); !f.Unread && in.opened(f) && !slices.Contains(in.callers, f.Name) {
		inner := inlining{in.opened, f.Steps, append(slices.Clip(in.callers), f.Name), slices.Clone(s.Call.Args), s.Call.Caught || in.caught, s.Line}
		for i, arg := range inner.args {
			inner.args[i].Text, inner.args[i].Var = in.text(arg.Text), in.variable(arg.Var)
		}
		*s = Step{Kind: helper, Text: s.Text, Then: inner.steps(f.Steps)}
	}
}

func (in inlining) cond(old *Cond) *Cond {
	if old == nil {
		return nil
	}
	c := *old
	c.X, c.Y, c.Calls, c.Uses = in.cond(c.X), in.cond(c.Y), in.steps(c.Calls), slices.Clone(c.Uses)
	c.Text, c.Subject, c.Var = in.text(c.Text), in.text(c.Subject), in.variable(c.Var)
	if sides := strings.Split(c.Text, " == "); len(sides) == 2 && field.MatchString(sides[0]) && field.MatchString(sides[1]) {
		c.Text = min(sides[0], sides[1]) + " == " + max(sides[0], sides[1])
	}
	for i, v := range c.Uses {
		c.Uses[i] = in.variable(v)
	}
	return &c
}

// wordOrString matches a name, with the dot that makes it a member, or a string.
var wordOrString = regexp.MustCompile(`"([^"\\]|\\.)*"|\B'([^'\\]|\\.)*'|\.?` + name.String())

// text spells a helper's code in its caller's terms.
func (in inlining) text(code string) string {
	if len(in.args) == 0 {
		return code
	}
	return wordOrString.ReplaceAllStringFunc(code, func(word string) string {
		if i := slices.IndexFunc(in.args, func(arg Arg) bool { return arg.Name == word }); i >= 0 {
			return in.args[i].Text
		}
		return word
	})
}

func (in inlining) variable(v any) any {
	if i := slices.IndexFunc(in.args, func(arg Arg) bool { return arg.Param == v }); v != nil && i >= 0 && in.args[i].Var != nil {
		return in.args[i].Var
	}
	return v
}

// outcome is what comes of a helper that is written out.
type outcome struct {
	// returns holds the outcomes in which it comes back, and refuses those in which it does so with a refusal.
	returns, refuses formula
	// gives holds, for each result, those in which it is true.
	gives []formula
}

// enter runs a helper, and settles the tests of what it gives.
func (r *run) enter(s *Step, when formula) formula {
	outer, own := r.current, &outcome{}
	r.current = own
	done := r.steps(s.Then, when)
	r.current = outer
	call := squeezed(s.Text)
	r.helpers[call], r.settled[call+"raises"] = own, never
	last := never
	for i, truth := range own.gives {
		last = truth
		for _, test := range []string{"", "!=nil"} {
			r.settled["result"+strconv.Itoa(i+1)+"of"+call+test] = truth
		}
	}
	for _, test := range []string{"", "fails", "!=nil"} {
		r.settled[call+test] = last
	}
	for _, test := range []string{"==None", "isNone", "==null"} {
		r.settled[call+test] = r.not(last)
	}
	return r.or(done, own.returns)
}

func (r *run) comeBack(s *Step, when formula) formula {
	own := r.current
	if own.returns = r.or(own.returns, when); s.Refusal > None {
		own.refuses = r.or(own.refuses, when)
	}
	own.refuses = r.or(own.refuses, r.relayed(s, when))
	for i, result := range s.Gives {
		if i == len(own.gives) {
			own.gives = append(own.gives, never)
		}
		own.gives[i] = r.or(own.gives[i], r.and(when, r.truth(result, when)))
	}
	return never
}

// relayed gives the outcomes in which a return hands on the refusal of a helper that is written out.
func (r *run) relayed(s *Step, when formula) formula {
	if len(s.Gives) == 0 {
		return never
	}
	last := s.Gives[len(s.Gives)-1]
	value := last.Text
	if values := r.values[last.Var]; last.Var != nil && len(values) > 0 {
		value = values[len(values)-1]
	}
	if own := r.helperOf(value); own != nil {
		return r.and(when, own.refuses)
	}
	return never
}

// helperOf gives what came of a value, if that is the call of a helper that is written out.
func (r *run) helperOf(value string) *outcome {
	return r.helpers[strings.TrimPrefix(squeezed(value), "await")]
}

// Bare gives a condition without the steps that it takes.
func Bare(old *Cond) *Cond {
	if old == nil {
		return nil
	}
	c := *old
	c.X, c.Y, c.Calls = Bare(c.X), Bare(c.Y), nil
	return &c
}
