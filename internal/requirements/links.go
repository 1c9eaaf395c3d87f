package requirements

import (
	"regexp"
	"strings"
)

const (
	repoPattern = `([A-Za-z0-9][\w-]*/[\w.-]+)`
	urlPattern  = `https?://(?:(?:www\.)?github\.[\w.-]+|[\w.-]+\.ghe\.com)/` + repoPattern + `/issues/0*([1-9]\d{0,9})`
)

var (
	issueURL    = regexp.MustCompile(`(?i)^` + urlPattern)
	linkPattern = regexp.MustCompile(`(?i)(?:^|[^\w/-])(close[sd]?|fix(?:e[sd])?|resolve[sd]?|part[ -]of)(?:[\t\p{Zs}]*[:：][\t\p{Zs}]*|[\t\p{Zs}]+)` +
		`(?:(?:` + repoPattern + `?#|GH-)0*([1-9]\d{0,9})|` + urlPattern + `)\b`)
)

// findLinks gives each linked issue once. Closing it outranks being part of it.
func findLinks(blocks []*block) []Link {
	var links []Link
	index := map[string]int{}
	var visit func([]*block)
	visit = func(blocks []*block) {
		for _, b := range blocks {
			for _, link := range linksIn(b.linkable) {
				name := strings.ToLower(link.Ref)
				if i, seen := index[name]; !seen {
					index[name], links = len(links), append(links, link)
				} else if link.Kind == Closes {
					links[i].Kind = Closes
				}
			}
			visit(b.children)
		}
	}
	visit(blocks)
	return links
}

func linksIn(text string) []Link {
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	var links []Link
	for _, m := range linkPattern.FindAllStringSubmatch(text, -1) {
		link := Link{Ref: m[2] + m[4] + "#" + m[3] + m[5], Kind: Closes}
		if strings.EqualFold(m[1][:1], "p") {
			link.Kind = PartOf
		}
		links = append(links, link)
	}
	return links
}
