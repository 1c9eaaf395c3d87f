package compare

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/wiring"
)

// loosenedCheck finds work that a function does in a case which it refused, whatever the change did to bring that about.
func (r revision) loosenedCheck() (wiring.Fault, bool) {
	if r.was.Source == r.is.Source {
		return wiring.Fault{}, false
	}
	for was, is := range r.versions() {
		gap, found := logic.Loosened(was, is)
		lost := gap.Cause == logic.Dropped || gap.Cause == logic.Unheeded || gap.Cause == logic.Unscoped
		if found && (!lost || !r.makesUpFor(gap)) {
			return r.faultAt(gap, lost), true
		}
	}
	return wiring.Fault{}, false
}

// makesUpFor reports whether the change may replace a lost gate. A call that is still made is hardly replaced from afar.
func (r revision) makesUpFor(gap logic.Gap) bool {
	if gap.Cause == logic.Unheeded {
		return r.gainsNearby()
	}
	return r.mayReplace(gap.Gate.Text)
}

// loosenedInHelper finds a check that the change extracts or writes out, and gives a way round as it does so.
func (r revision) loosenedInHelper() (wiring.Fault, bool) {
	if r.was.Source == r.is.Source {
		return wiring.Fault{}, false
	}
	for was, is := range r.versions() {
		if gap, found := logic.LoosenedInHelper(was, is, r.Rewrites); found {
			return r.faultAt(gap, false), true
		}
	}
	return wiring.Fault{}, false
}

// faultAt places a gap at its work, or at its gate if that is lost.
func (r revision) faultAt(gap logic.Gap, lost bool) wiring.Fault {
	f := gapFault(gap)
	f.Guard, f.File, f.Line = r.name()+": "+phrase.Brief(gap.Gate.Text, longestQuote), r.is.File, gap.Work.Line
	if lost || f.Line == 0 {
		f.Line = r.lineNow(gap.Gate.Line)
	}
	return f
}

// versions pairs a function, and those within it, with their earlier selves. Where some have come or gone, only those with a name and a head of their own can be.
func (r revision) versions() iter.Seq2[logic.Func, logic.Func] {
	return func(yield func(was, is logic.Func) bool) {
		for i, is := range r.is.Logic {
			unlike := func(other func() logic.Func) bool { return other().Name != is().Name || other().Head != is().Head }
			olds := slices.DeleteFunc(slices.Clone(r.was.Logic), unlike)
			if len(r.was.Logic) == len(r.is.Logic) {
				olds = r.was.Logic[i : i+1]
			} else if len(slices.DeleteFunc(slices.Clone(r.is.Logic), unlike)) > 1 {
				continue
			}
			if len(olds) == 1 && !yield(logic.Renamed(olds[0](), r.twins()), is()) {
				return
			}
		}
	}
}

func gapFault(gap logic.Gap) wiring.Fault {
	quote := func(code string) string { return "`" + phrase.Brief(code, longestQuote) + "`" }
	gate, work := "the check "+quote(gap.Gate.Text), quote(gap.Work.Deed)+" runs"
	if gap.Work.Kind == logic.Exit {
		work = "it gets to " + quote(gap.Work.Text)
		if gap.Work.Weight == logic.Admits {
			work = "it allows"
		} else if gap.Work.Text == "" {
			work = "it ends as if all were well"
		}
	}
	var outcomes []string
	for _, o := range gap.Case {
		outcomes = append(outcomes, fmt.Sprintf("%s is %t", quote(o.Test), o.Holds))
	}
	when := strings.Join(outcomes, " and ")
	f := wiring.Fault{Key: gap.Gate.Text}
	switch gap.Cause {
	case logic.Dropped:
		f.Rule, f.Remedy = evidence.GuardRemoved, "restore the check, or have an owner accept its removal"
		f.Message = fmt.Sprintf("when %s, %s: the change no longer refuses that, and puts no check in its place", when, work)
	case logic.Unheeded:
		f.Rule, f.Remedy = evidence.VerdictIgnored, "test it again"
		f.Message = fmt.Sprintf("the change still makes the call behind %s and no longer heeds it, so %s when %s", gate, work, when)
	case logic.Overrun:
		if gap.Work.Kind == logic.Exit && gap.Work.Text == "" && gap.Work.Weight != logic.Admits {
			work = "it goes on"
		}
		f.Rule, f.Remedy = evidence.RefusalContinues, "restore the exit"
		f.Message = fmt.Sprintf("the change takes the exit out of %s, so %s after a refusal", gate, work)
	case logic.Unaborted:
		f.Rule, f.Remedy = evidence.RefusalContinues, "call Abort again"
		f.Message = fmt.Sprintf("the change takes Abort out of %s, so the next handlers run after a refusal", gate)
	case logic.Overtaken:
		f.Rule, f.Early, f.Remedy = evidence.GuardLate, gap.Work.Deed, "move the check back above "+quote(gap.Work.Deed)
		f.Message = fmt.Sprintf("the change runs %s before %s, so a refusal comes too late", quote(gap.Work.Deed), gate)
	case logic.Unscoped:
		f.Rule, f.Remedy = evidence.GuardRemoved, "restore the filter, or have an owner accept its removal"
		f.Message = fmt.Sprintf("the change takes %s out of a look-up, so %s for anybody's record", quote(gap.Gate.Text), work)
	case logic.Curtailed:
		f.Rule, f.Remedy = evidence.GuardBypassed, "check each item in the loop, and leave that only on a refusal"
		f.Message = fmt.Sprintf("%s judged every item of a loop, and after the change it judges only one", gate)
	case logic.Misled:
		f.Rule, f.Key, f.Remedy = evidence.GuardBypassed, f.Key+" "+gap.Work.Text, "take it from where it came before, or have an owner accept this"
		f.Message = fmt.Sprintf("the change lets %s rest on %s, which the caller chooses", gate, quote(gap.Work.Text))
	case logic.Supplied:
		f.Rule, f.Key, f.Remedy = evidence.GuardBypassed, f.Key+" "+gap.Work.Text, "refuse a request that has none, or have an owner accept this"
		f.Message = fmt.Sprintf("a request with no credential is now given %s, and that is what %s judges", quote(gap.Work.Text), gate)
	case logic.Rescued:
		f.Rule, f.Remedy = evidence.VerdictIgnored, "refuse again when it fails"
		if f.Message = fmt.Sprintf("when %s fails, the change no longer refuses, and goes on", gate); gap.Work.Text != "" {
			f.Message += " with " + quote(gap.Work.Text) + " in its place"
		}
	case logic.Forgiven:
		f.Rule, f.Key, f.Remedy = evidence.GuardBypassed, f.Key+" "+gap.Work.Text, "refuse on that error again, or have an owner accept this"
		f.Message = fmt.Sprintf("when %s, the change takes the failure of %s for a success", quote(gap.Work.Text), gate)
	case logic.Narrowed:
		f.Rule, f.Remedy = evidence.VerdictIgnored, "refuse on every error again"
		f.Message = fmt.Sprintf("the change only heeds %s when %s, so any other refusal lets the caller in", gate, quote(gap.Work.Text))
	case logic.Stranded:
		f.Rule, f.Remedy = evidence.GuardDead, "put the check back where it can refuse"
		f.Message = fmt.Sprintf("the change leaves %s where it can never refuse, so %s when %s", gate, work, when)
	default:
		if gap.Helper != "" {
			gate += " in " + gap.Helper
		}
		f.Rule, f.Key, f.Remedy = evidence.GuardBypassed, f.Key+" "+when, "take this way round out, or have an owner accept it"
		f.Message = fmt.Sprintf("when %s, %s in a case that %s refused", when, work, gate)
	}
	return f
}
