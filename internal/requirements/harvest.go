package requirements

import (
	"regexp"
	"slices"
	"strings"
)

// draft is a criterion to which text may still be added.
type draft struct {
	Criterion
	parts []string
}

type drafts []*draft

func (d *drafts) start(text, lead string, line int) {
	id, rest := cutID(text[len(scenarioTitle.FindString(text)):], lead)
	*d = append(*d, &draft{Criterion{ID: id, Line: line}, []string{rest[len(scenarioTitle.FindString(rest)):]}})
}

func (d *drafts) extend(text string) {
	last := (*d)[len(*d)-1]
	last.parts = append(last.parts, text)
}

func (d *drafts) add(criteria []Criterion) {
	for _, c := range criteria {
		*d = append(*d, &draft{c, []string{c.Text}})
	}
}

func (d *drafts) criteria() []Criterion {
	var criteria []Criterion
	for _, draft := range *d {
		if draft.Text = collapse(strings.Join(draft.parts, " ")); !saysNothing(draft.Text) {
			criteria = append(criteria, draft.Criterion)
		}
	}
	return criteria
}

var (
	normative = regexp.MustCompile(`(?i)\b(?:must|shall|should|muss|müssen|soll|doit|doivent|deben?|devem?)\b|долж|必须|必須|なければ|해야`)
	// remark matches a user story, a pointer elsewhere, a mention and a sign-off.
	remark = regexp.MustCompile(`(?i)^as an? .+ I (?:want|need|would)|^(?:see|related to|refs?|cc|thanks|thank you)\b|^https?://\S+$|^@`)
)

// harvester collects criteria in the order of the text.
type harvester struct {
	drafts
	// scenario is the draft to which further Gherkin steps belong, if any.
	scenario *draft
	// titled is set when that scenario has a title, and concluded when it has had its Then.
	titled, concluded bool
}

func harvest(root *block) []Criterion {
	var h harvester
	h.section(root, false)
	return h.criteria()
}

func (h *harvester) section(s *block, inCriteria bool) {
	h.scenario = nil
	switch {
	case s.struck:
	case s.class == excluded:
		h.labelledInside(s)
	case s.class == criteriaClass || s.class == unknown && inCriteria && !isOneCriterion(s):
		h.content(s.children)
	case s.class == unknown && inCriteria:
		h.start(s.text(), s.lead, s.line)
		h.details(s.children)
	default:
		h.search(s.children)
	}
	h.scenario = nil
}

// labelledInside finds "**Acceptance criteria**" after "## Out of scope": a
// label there starts something new, where a subheading would not.
func (h *harvester) labelledInside(s *block) {
	for _, b := range s.children {
		if b.kind == sectionBlock && b.level >= summaryLevel && strongNames[headingKey(b.text())] && !botSummary.MatchString(key(s.text())) {
			h.section(b, false)
		}
	}
}

// search looks for criteria sections among blocks that are not criteria themselves.
func (h *harvester) search(blocks []*block) {
	for _, b := range blocks {
		switch {
		case b.kind == sectionBlock:
			h.section(b, false)
		case b.kind != itemBlock || b.struck || len(b.children) == 0:
		case labelClass(b) == criteriaClass:
			h.content(b.children)
		case labelClass(b) != excluded:
			h.search(b.children)
		}
	}
}

func labelClass(b *block) class {
	if !isLabel(b.text()) {
		return unknown
	}
	return classify(b.text(), bareLevel)
}

// isOneCriterion reports whether a subheading states a criterion, rather than grouping some.
func isOneCriterion(s *block) bool {
	if len(s.children) == 0 && s.level != summaryLevel {
		return !endsInColon(s.text()) && wordCount(s.text()) >= 3
	}
	return isCriterionTitle(s) && !anyBlock(s.children, func(b *block) bool {
		return b.class == criteriaClass || b.kind != gherkinBlock && isCriterionTitle(b)
	})
}

func anyBlock(blocks []*block, match func(*block) bool) bool {
	return slices.ContainsFunc(blocks, func(b *block) bool { return match(b) || anyBlock(b.children, match) })
}

// content reads the blocks of a criteria section.
func (h *harvester) content(blocks []*block) {
	hasItems := slices.ContainsFunc(blocks, func(b *block) bool { return b.kind == itemBlock })
	lastListed, ruled := -1, false
	for i, b := range blocks {
		if isListed(b) {
			lastListed = i
		}
	}
	for i, b := range blocks {
		switch {
		case b.struck:
		case b.kind == sectionBlock:
			h.section(b, true)
		case b.kind == itemBlock:
			h.item(b)
		case b.kind == tableBlock && h.scenario == nil:
			h.add(tableCriteria(b, hasItems))
		case b.kind == gherkinBlock:
			h.gherkin(b)
		case b.kind == ruleBlock:
			h.scenario, ruled = nil, true
		case b.kind == proseBlock:
			// Beside a list, prose introduces or annotates it, unless it lays down a rule of its own.
			introduces := i < lastListed && (isListed(blocks[i+1]) || i == 0)
			h.paragraph(b, !ruled && (lastListed < 0 || !introduces && normative.MatchString(b.text())))
		}
	}
}

// isListed reports whether a block states criteria in a form other than prose.
func isListed(b *block) bool {
	switch b.kind {
	case sectionBlock:
		return b.class == criteriaClass || b.class == unknown && (isCriterionTitle(b) || slices.ContainsFunc(b.children, isListed))
	case proseBlock:
		return isCriterionTitle(b)
	case tableBlock:
		return len(tableCriteria(b, true)) > 0
	}
	return b.kind == itemBlock || b.kind == gherkinBlock
}

func (h *harvester) gherkin(b *block) {
	found := scenarios(b.lines, b.line)
	if len(found) == 1 && isStep(found[0].Text) && h.step(found[0].Text) {
		return
	}
	h.add(found)
	h.scenario = nil
}

// paragraph reads prose. A line with an id or a scenario's title starts a
// criterion anywhere; other text does only if proseCounts.
func (h *harvester) paragraph(b *block, proseCounts bool) {
	open, lead := false, b.lead
	for i, line := range b.lines {
		id, _ := cutID(line, lead)
		switch {
		case id != "" || scenarioTitle.MatchString(line):
			h.begin(line, lead, b.line+i)
			open = true
		case h.step(line):
			open = true
		case featureTitle.MatchString(line) || sharedPart.MatchString(line) || open && h.titled && line[0] == '@':
			h.scenario, open, proseCounts = nil, false, false
		case open && (!h.concluded || !givenStep.MatchString(line)):
			h.extend(line)
		case open || i == 0 && (proseCounts && !isRemark(b) || givenStep.MatchString(line)):
			h.begin(line, lead, b.line+i)
			open = true
		}
		lead = ""
	}
}

// isRemark reports whether a paragraph is a user story, a note or the lead-in to something else.
func isRemark(b *block) bool {
	label, _, labelled := cutColon(b.lines[0])
	if labelled && len(label) < maxHeading && (asides[headingKey(label)] || isExcluded(headingKey(label))) {
		return true
	}
	return remark.MatchString(b.text()) || endsInColon(b.text()) && !normative.MatchString(b.text())
}

// begin starts a criterion, and notes whether steps may follow it.
func (h *harvester) begin(text, lead string, line int) {
	h.start(text, lead, line)
	last := h.drafts[len(h.drafts)-1]
	h.scenario, h.concluded = nil, false
	h.titled = scenarioTitle.MatchString(text) || last.ID != "" && last.parts[0] == ""
	if h.titled || givenStep.MatchString(last.parts[0]) {
		h.scenario, h.concluded = last, !h.titled && thenWord.MatchString(text)
	}
}

// step adds a Gherkin step to the open scenario, and reports whether it did.
func (h *harvester) step(text string) bool {
	if h.scenario == nil || !isStep(text) {
		return false
	}
	// After its Then, a scenario with no title goes on only with And or But.
	if h.concluded && (givenStep.MatchString(text) || !h.titled && !andStep.MatchString(text)) {
		return false
	}
	h.scenario.parts = append(h.scenario.parts, text)
	h.concluded = h.concluded || thenWord.MatchString(text)
	return true
}

func (h *harvester) item(b *block) {
	text := b.text()
	hasChildren := slices.ContainsFunc(b.children, func(c *block) bool { return c.kind == itemBlock })
	switch {
	case hasChildren && isGroupLabel(b):
		if c := labelClass(b); c != excluded && !strings.HasPrefix(key(text), "note") {
			h.scenario = nil
			h.content(b.children)
		}
	case h.step(text):
		h.details(b.children)
	default:
		h.begin(text, b.lead, b.line)
		h.details(b.children)
		if len(b.children) > 0 {
			h.scenario = nil
		}
	}
}

// isGroupLabel reports whether an item only names the group of the items inside it.
func isGroupLabel(b *block) bool {
	text := b.text()
	if text == "" || labelClass(b) == criteriaClass && !isCriterionTitle(b) {
		return true
	}
	if isCriterionTitle(b) {
		return anyBlock(b.children, isCriterionTitle)
	}
	return endsInColon(text) && !normative.MatchString(text) && !leadsIn.MatchString(text)
}

// leadsIn matches a sentence that its sub-items finish: "The export contains:".
var leadsIn = regexp.MustCompile(`(?i)\S \S*(?: .*)?\b(?:is|are|has|have|contains?|includes?|shows?|returns?|accepts?|rejects?|supports?|can|when|if|with|for|following|these \w+)\s*[:：]$`)

// details appends nested blocks to the criterion that was started last.
func (h *harvester) details(blocks []*block) {
	for _, b := range blocks {
		switch {
		case b.struck || b.kind == tableBlock || b.class == aside || b.class == excluded:
		case b.kind == gherkinBlock:
			for _, c := range scenarios(b.lines, b.line) {
				h.extend(c.Text)
			}
		default:
			h.extend(b.text())
			h.details(b.children)
		}
	}
}
