package criteria

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
)

// byTag follows one "verifies:" comment.
func (t *tracer) byTag(test *declared, tag tag) {
	targets := t.keepMeaning(test, tag, t.targets(test, tag))
	for _, i := range targets {
		trace := t.link(i, test, t.tagLink(tag))
		if tag.line > test.Line {
			trace.Row = t.source(test.File, tag.line, tag.line)
			if text, _ := cutTag(trace.Row); len(squash(trace.Row)) == len("verifies")+len(squash(text)) {
				trace.Row = t.source(test.File, tag.line+1, tag.line+2)
			}
		}
	}
}

func (t *tracer) tagLink(tag tag) evidence.Link {
	return evidence.Link{Route: evidence.RouteTag, By: t.author(!tag.old), Tag: tag.text, Line: tag.line}
}

// targets gives the criteria that a tag names today. An old tag that is about
// some other change is passed over in silence.
func (t *tracer) targets(test *declared, tag tag) []int {
	refs := parseReferences(tag.text)
	if byText := indexes(t.texts, func(text string) bool { return text == squash(tag.text) }); len(byText) > 0 {
		return byText
	}
	if len(refs) == 0 && !tag.old && len(tag.text) < len("owner/repository#12345") {
		t.stray(test, tag, "names no criterion", "Write the criterion's id, as in: verifies: AC-1")
	}
	var targets []int
	for _, ref := range refs {
		if ref.source == "" && !test.edited || tag.old && !slices.ContainsFunc(t.Sources, ref.names) {
			continue
		}
		found, err := ref.find(t.list)
		switch {
		case err == nil:
			if c := t.list[found[0]]; idKey(c.ID) != idKey(ref.id) {
				t.reportMove(test, tag, found[0])
			}
			targets = append(targets, t.withHash(t.list[found[0]].Hash)...)
		case !tag.old || ref.source != "":
			t.stray(test, tag, "leads nowhere: "+err.Error(), "Name one criterion of this change, with its source where there are several, as in: verifies: #12 AC-1")
		}
	}
	return targets
}

// keepMeaning holds a tag to the criteria that it meant when it was last seen,
// where bullets have since been inserted, moved or removed.
func (t *tracer) keepMeaning(test *declared, tag tag, targets []int) []int {
	meant, known, orphaned := t.lastSeen(test, tag)
	var moved []int
	displaced := orphaned
	for _, hash := range meant {
		if !slices.ContainsFunc(targets, func(i int) bool { return t.list[i].Hash == hash }) {
			displaced, moved = true, append(moved, t.withHash(hash)...)
		}
	}
	if !displaced {
		return targets
	}
	var kept []int
	for _, i := range targets {
		item := t.Items[i]
		isNew := !slices.ContainsFunc(known, func(c evidence.Criterion) bool { return c.Hash == item.Hash })
		switch {
		case !item.Positional || slices.Contains(meant, item.Hash) || isNew && len(moved) == 0 && !orphaned:
			kept = append(kept, i)
		case len(moved) == 0:
			t.orphan(test, tag, i)
		}
	}
	for _, i := range moved {
		t.reportMove(test, tag, i)
	}
	return append(kept, moved...)
}

// lastSeen gives the hashes that a tag meant in the last report, or else when it
// was written, with all criteria of that time. orphaned says that it had lost its criterion.
func (t *tracer) lastSeen(test *declared, tag tag) (meant []string, known []evidence.Criterion, orphaned bool) {
	for _, c := range t.Earlier {
		for _, link := range c.Links {
			switch {
			case link.Tag != tag.text || !within(link.Test, test.ID):
			case link.Status == evidence.StatusUntraced:
				orphaned = true
			default:
				meant = append(meant, c.Hash)
			}
		}
	}
	if len(meant) > 0 || orphaned {
		return meant, t.Earlier, orphaned
	}
	known = t.whenWritten(test, tag)
	for _, ref := range parseReferences(tag.text) {
		if found, err := ref.find(known); err == nil && (ref.source != "" || test.edited) {
			meant = append(meant, known[found[0]].Hash)
		}
	}
	return meant, known, false
}

// whenWritten gives the criteria of the base, or of the first draft that has the
// tag on this test: the lines from the one to the other are the same.
func (t *tracer) whenWritten(test *declared, tag tag) []evidence.Criterion {
	if tag.old {
		return t.atBase
	}
	lines := t.source(test.File, min(tag.line, test.Line), max(tag.line, test.Line))
	for _, draft := range t.Drafts {
		if lines == "" || !strings.Contains(draft.Tagged[test.File], lines) {
			continue
		}
		if known := List(draft.Sources); len(known) > 0 {
			return known
		}
	}
	return nil
}

func (t *tracer) reportMove(test *declared, tag tag, item int) {
	t.stray(test, tag, "was written for the criterion that is now "+t.list[item].Ref()+", and stays with it", "Write: "+t.tagFor(item))
}

// orphan refuses a tag whose criterion is gone, and leaves a link that says so
// for the next check to remember.
func (t *tracer) orphan(test *declared, tag tag, item int) {
	const why = "was written for a criterion that has been removed"
	t.stray(test, tag, why, "Remove the tag, or if the test is about the criterion now in that place, write: "+t.tagFor(item))
	link := t.tagLink(tag)
	link.Status, link.Why = evidence.StatusUntraced, "has a tag that "+why
	t.link(item, test, link)
}

func (t *tracer) stray(test *declared, tag tag, problem, remedy string) {
	t.Strays = append(t.Strays, Stray{
		Test: test.ID, File: test.File, Line: tag.line, Text: tag.text, Remedy: remedy,
		Message: fmt.Sprintf("the tag `verifies: %s` on %s %s", tag.text, test.Name, problem),
	})
}

// tagFor gives the tag to paste for a criterion: with its source, unless that is
// a file and the only one, and with its first words, unless it has an id of its own.
func (a Agenda) tagFor(i int) string {
	item := a.Items[i]
	qualified := item.Kind != File || len(a.Sources) > 1
	twins := indexes(a.Items, func(o Item) bool { return o.Ref() == item.Ref() })
	if item.Positional || len(twins) > 1 {
		return "verifies: " + pinned(item.Criterion, qualified)
	}
	return "verifies: " + tagName(item.Criterion, qualified)
}
