package criteria

import (
	"io/fs"
	"strconv"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/requirements"
)

// Agenda is Inputs once they are read: what there is to settle.
type Agenda struct {
	Items   []Item
	Claims  []Claim
	Author  string
	Earlier []evidence.Criterion
	Drafts  []Draft
	// Sources names every source that could be read.
	Sources []string
	// Gaps lists the sources that could not be read, and files with no criteria.
	Gaps []evidence.Gap
}

// Item is a criterion before it is judged.
type Item struct {
	evidence.Criterion
	Kind Kind
	// Positional is set when the id is only the criterion's place in its source.
	Positional bool
}

// Read reads the sources. A source that is named twice is read once, and is
// PartOf only if it is that both times.
func Read(in Inputs) Agenda {
	a := Agenda{Claims: in.Claims, Author: in.Author, Earlier: in.Earlier, Drafts: in.Drafts}
	for _, source := range distinct(in.Sources) {
		items, why := readSource(source.Name, source.Text)
		if source.Unreadable != "" {
			why = source.Unreadable
		}
		if why != "" {
			a.gap(source, "it could not be read: "+why, true)
			continue
		}
		if len(items) == 0 && source.Kind == File {
			a.gap(source, `it has none; list them under a heading such as "Acceptance criteria"`, false)
		}
		a.Sources = append(a.Sources, source.Name)
		for _, item := range items {
			item.Kind = source.Kind
			a.Items = append(a.Items, item)
		}
	}
	return a
}

// List gives the criteria of the sources as a report would name them, unjudged.
func List(sources []Source) []evidence.Criterion { return Read(Inputs{Sources: sources}).criteria() }

func (a *Agenda) gap(source Source, why string, counts bool) {
	a.Gaps = append(a.Gaps, evidence.Gap{
		ID: evidence.Digest("source", source.Name), What: "the criteria of " + source.Name, Why: why, Counts: counts,
	})
}

func distinct(sources []Source) []Source {
	var kept []Source
	index := map[string]int{}
	for _, s := range sources {
		if i, seen := index[s.Name]; !seen {
			index[s.Name], kept = len(kept), append(kept, s)
		} else if kept[i].Kind == PartOf {
			kept[i].Kind = s.Kind
		}
	}
	return kept
}

func readSource(name, text string) (items []Item, problem string) {
	doc, err := requirements.Read(text)
	if err != nil {
		return nil, err.Error()
	}
	written := map[string]bool{}
	for _, c := range doc.Criteria {
		written[idKey(c.ID)] = true
	}
	for i, c := range doc.Criteria {
		item := Item{Positional: c.ID == "", Criterion: evidence.Criterion{
			ID: c.ID, Text: c.Text, Source: name, Line: c.Line, Hash: evidence.Digest(c.Text),
		}}
		if item.Positional {
			// An id that the text gives to another criterion stays with that one.
			for item.ID = "AC-" + strconv.Itoa(i+1); written[idKey(item.ID)]; {
				item.ID += "b"
			}
		}
		items = append(items, item)
	}
	return items, ""
}

// readAt gives the criteria that the agenda's files have in another tree.
func (a Agenda) readAt(tree fs.FS) []evidence.Criterion {
	if tree == nil {
		return nil
	}
	var sources []Source
	for _, name := range a.Sources {
		if data, err := fs.ReadFile(tree, name); err == nil {
			sources = append(sources, Source{Name: name, Text: string(data)})
		}
	}
	return List(sources)
}

func (a Agenda) criteria() []evidence.Criterion {
	list := make([]evidence.Criterion, len(a.Items))
	for i, item := range a.Items {
		list[i] = item.Criterion
	}
	return list
}
