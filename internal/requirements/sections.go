package requirements

import "slices"

// folder builds the tree of sections.
type folder struct {
	// open holds the open sections, the root first.
	open []*block
	// details holds, for each open <details> element, how many sections were open before it.
	details []int
}

// fold puts each block under the heading-like line that it follows.
func fold(blocks []*block) *block {
	root := &block{kind: sectionBlock, class: aside}
	f := folder{open: []*block{root}}
	for _, b := range blocks {
		switch b.kind {
		case detailsStart:
			f.details = append(f.details, len(f.open))
		case detailsEnd:
			if last := len(f.details) - 1; last >= 0 {
				f.open, f.details = f.open[:f.details[last]], f.details[:last]
			}
		case headingBlock:
			f.start(b, b.level)
		case proseBlock:
			f.prose(b)
		case ruleBlock:
			f.close(boldLevel)
			f.add(b)
		default:
			f.add(b)
		}
	}
	return root
}

func (f *folder) top() *block { return f.open[len(f.open)-1] }

func (f *folder) add(b *block) { f.top().children = append(f.top().children, b) }

// close ends the sections of that level and below, but none from outside the open <details>.
func (f *folder) close(level int) {
	floor := 1
	if len(f.details) > 0 {
		floor = f.details[len(f.details)-1]
	}
	for len(f.open) > floor && f.top().level >= level {
		f.open = f.open[:len(f.open)-1]
	}
}

func (f *folder) start(b *block, level int) {
	b.kind, b.level, b.class = sectionBlock, level, classify(b.text(), level)
	if isCriterionTitle(b) {
		b.class = unknown
	}
	switch {
	case level < boldLevel:
		f.close(level)
	case b.class != unknown:
		f.close(boldLevel)
	default:
		b.level = f.groupLevel(b)
		f.close(b.level)
	}
	f.add(b)
	if len(f.open) <= MaxDepth {
		f.open = append(f.open, b)
	}
}

// groupLevel places a label that means nothing to us. It ends a criteria section
// that has a label of the same style, unless that section is divided by such labels.
func (f *folder) groupLevel(label *block) int {
	for _, s := range slices.Backward(f.open) {
		divided := len(s.children) == 0 || s.children[0].kind == sectionBlock
		if s.class == criteriaClass && s.level >= label.level && (divided || isCriterionTitle(label)) {
			return label.level + 2
		}
	}
	return label.level
}

func (f *folder) prose(b *block) {
	text := b.text()
	bold := b.lead != "" && key(b.lead) == key(text)
	switch {
	case text == "":
		f.add(b)
	case f.inlineLabel(b):
	case bold && (isLabel(text) || isCriterionTitle(b)):
		f.start(b, boldLevel)
	case len(b.lines) == 1 && f.isBareHeading(b):
		f.start(b, bareLevel)
	default:
		if top := f.top(); top.level >= boldLevel && top.class == criteriaClass && endsLabelled(top, b) {
			f.close(top.level)
		}
		f.add(b)
	}
}

// inlineLabel reads "Acceptance criteria: the total is right" as a section with one paragraph.
func (f *folder) inlineLabel(b *block) bool {
	label, rest, _ := cutColon(b.lines[0])
	if rest == "" || isCriterionTitle(b) || !isLabel(label) || classify(label, bareLevel) != criteriaClass {
		return false
	}
	f.start(&block{span: span{lines: []string{label}}, line: b.line}, boldLevel)
	b.lines[0], b.lead, b.level = rest, "", boldLevel
	f.add(b)
	return true
}

func (f *folder) isBareHeading(b *block) bool {
	text, top := b.text(), f.top()
	switch {
	case !isLabel(text) || isCriterionTitle(b) || isStep(text) && classify(text, bareLevel) == unknown:
		return false
	case classify(text, bareLevel) != unknown:
		return wordCount(text) <= 4 || endsInColon(text) || classify(text, bareLevel) == criteriaClass
	case endsInColon(text):
		return top.level >= boldLevel && top.class != aside && top.class != excluded
	}
	return top.level == bareLevel && top.class == criteriaClass && len(top.children) > 0 && wordCount(text) <= 3
}

// endsLabelled reports whether a paragraph is past the end of a section that only
// a label opened: after its list, or after the text on the label's own line.
func endsLabelled(section, paragraph *block) bool {
	if len(section.children) == 0 || isCriterionTitle(paragraph) || isStep(paragraph.text()) {
		return false
	}
	last := section.children[len(section.children)-1]
	return last.kind == itemBlock || last.kind == tableBlock || last.kind == proseBlock && last.level == boldLevel
}

// isCriterionTitle reports whether a block starts with an id or as a scenario.
func isCriterionTitle(b *block) bool {
	if len(b.lines) == 0 {
		return false
	}
	id, _ := cutID(b.lines[0], b.lead)
	return id != "" || scenarioTitle.MatchString(b.lines[0])
}
