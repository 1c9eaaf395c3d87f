package requirements

import (
	"regexp"
	"strings"
)

var (
	comment   = regexp.MustCompile(`(?s)<!--(.*?)-->`)
	botMarker = regexp.MustCompile(`(?i)auto-?generated|generated (?:by|summary|description)|summary by|` +
		`(?:cursor|ai|bot|copilot|pr.agent|greptile)[_ :-](?:summary|comment|description)|ellipsis_hidden`)
	endMarker = regexp.MustCompile(`(?i)^\s*/|(?:^|[^a-z])end(?:[^a-z]|$)|ellipsis_hidden`)

	changelogTitle = regexp.MustCompile(`^(?:release notes|change ?log|commits|changes in |what s changed)`)
	dependencyBot  = regexp.MustCompile(`^(?:Bumps .+ (?:from \S+ to|group)|This (?:PR|MR) contains the following updates|Snyk has created this PR|Updates the requirements on )`)
)

// withoutBotSummaries blanks what stands between a bot's pair of marker
// comments. It keeps the line numbers.
func withoutBotSummaries(text string) string {
	var out strings.Builder
	done, start := 0, -1
	for _, m := range comment.FindAllStringSubmatchIndex(text, -1) {
		switch body := text[m[2]:m[3]]; {
		case !botMarker.MatchString(body):
		case start >= 0 && endMarker.MatchString(body):
			out.WriteString(text[done:start])
			out.WriteString(strings.Repeat("\n", strings.Count(text[start:m[1]], "\n")))
			done, start = m[1], -1
		default:
			start = m[0]
		}
	}
	return out.String() + text[done:]
}

// withoutChangelogs drops other projects' release notes: a <details> element
// that is titled so or stands under such a heading, and in a dependency bot's
// text every <details> element and all that follows such a heading.
func withoutChangelogs(blocks []*block) []*block {
	var kept []*block
	byBot, underHeading, depth := false, false, 0
	for i, b := range blocks {
		switch {
		case b.kind == detailsStart && (depth > 0 || byBot || underHeading || i+1 < len(blocks) && titlesChangelog(blocks[i+1])):
			depth++
		case b.kind == detailsEnd && depth > 0:
			depth--
		case depth > 0:
		case byBot && titlesChangelog(b) && (i+1 == len(blocks) || blocks[i+1].kind != detailsStart):
			return kept
		default:
			byBot = byBot || b.kind == proseBlock && dependencyBot.MatchString(b.text())
			if b.kind == headingBlock {
				underHeading = titlesChangelog(b)
			}
			kept = append(kept, b)
		}
	}
	return kept
}

func titlesChangelog(b *block) bool {
	return b.kind == headingBlock && changelogTitle.MatchString(key(b.text()))
}
