// Package requirements reads acceptance criteria and issue links from Markdown
// as people write it in issues, pull requests and files.
//
// A text is tidied line by line, parsed into a flat run of blocks, folded into
// sections by its heading-like lines, and then the sections that name criteria
// are harvested.
package requirements

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/textfile"
)

// The limits of one source.
const (
	MaxBytes    = 1 << 20
	MaxLines    = 100_000
	MaxCriteria = 500
	// MaxDepth bounds lists and quotes within one another.
	MaxDepth = 32
	// MaxMarks bounds the brackets and emphasis marks of one paragraph, on which
	// Markdown parsing takes quadratic time.
	MaxMarks = 5000
)

// Document is what one text holds, in the order of the text.
type Document struct {
	Criteria []Criterion
	Links    []Link
}

// Criterion is one acceptance criterion as plain text.
type Criterion struct {
	// ID is as written, or empty where the text gives none.
	ID   string
	Text string
	Line int
}

// Link is an issue that the text says it closes or is part of.
type Link struct {
	// Ref is "#12" or "owner/repo#12".
	Ref  string `json:"ref"`
	Kind Kind   `json:"kind"`
}

// Kind is what a link says about its issue.
type Kind string

// The kinds of link.
const (
	Closes Kind = "closes"
	PartOf Kind = "part-of"
)

// Read finds the criteria and links of a text. It fails only on a text that is
// past a limit or is not text, and then says which and what to do.
func Read(text string) (Document, error) {
	if len(text) > MaxBytes {
		return Document{}, fmt.Errorf("the text is larger than the limit of %d KiB; split it", MaxBytes>>10)
	}
	text, err := textfile.Decode([]byte(text))
	if err != nil {
		return Document{}, err
	}
	if strings.Count(text, "\n") > MaxLines {
		return Document{}, fmt.Errorf("the text has more than the limit of %d lines; split it", MaxLines)
	}
	lines := strings.Split(norm.NFC.String(withoutBotSummaries(proc.Colourless(text))), "\n")
	var p parser
	p.parse(lines, 1)
	if p.err != nil {
		return Document{}, p.err
	}
	blocks := withoutChangelogs(p.blocks)
	doc := Document{Criteria: harvest(fold(withoutSharedParts(blocks))), Links: findLinks(blocks)}
	if len(doc.Criteria) == 0 {
		doc.Criteria = featureFile(lines)
	}
	if len(doc.Criteria) > MaxCriteria {
		return Document{}, fmt.Errorf("the text has %d criteria and the limit is %d; split it", len(doc.Criteria), MaxCriteria)
	}
	return doc, nil
}
