package requirements

import (
	"regexp"
	"slices"
	"strings"
)

const (
	givenWords = `given|angenommen|gegeben|soit|étant donnée?s?|etant donné|dad[oa]s?|dat[oa]|gegeven|zakładając|дано|допустим|пусть`
	whenWords  = `when|wenn|quand|lorsque|cuando|quando|als|jeżeli|gdy|когда|если`
	thenWords  = `then|dann|alors|entonces|então|allora|dan|wtedy|тогда`
	andWords   = `and|but|und|aber|et|mais|y|pero|e|mas|ma|en|maar|oraz|и|но|то`
)

var (
	scenarioTitle = regexp.MustCompile(`(?i)^(?:scenario(?: outline| template)?|szenario(?:grundriss)?|scénario|plan du scénario|escenario|esquema del escenario|` +
		`cenário|esquema do cenário|scenariusz|сценарий|структура сценария|シナリオ(?:アウトライン)?|场景(?:大纲)?|場景|시나리오)(?: ?#?[\d.]+)?\s*(?:[:：]|[-–—] )\s*`)
	exampleTitle = regexp.MustCompile(`(?i)^(?:example|beispiel|exemple|ejemplo|exemplo):\s*`)
	featureTitle = regexp.MustCompile(`(?i)^(?:feature|funktionalität|funktion|fonctionnalité|característica|funcionalidade|funzionalità|функция|функционал|機能|フィーチャ|功能|기능)\s*[:：]`)
	// sharedPart starts a part of a feature that belongs to no one scenario.
	sharedPart = regexp.MustCompile(`(?i)^(?:background|rule|examples|scenarios|grundlage|hintergrund|beispiele|contexte|exemples|antecedentes|ejemplos|contexto|exemplos|предыстория|примеры|背景|例|例子)\s*[:：]`)
	givenStep  = regexp.MustCompile(`(?i)^(?:(?:` + givenWords + `)[ :,]|前提|假如|假设|假定|조건)`)
	mainStep   = regexp.MustCompile(`(?i)^(?:(?:` + whenWords + `|` + thenWords + `)[ :,]|もし|ならば|当|那么|만약|만일|그러면)`)
	andStep    = regexp.MustCompile(`(?i)^(?:(?:` + andWords + `)[ :,]|かつ|しかし|而且|并且|但是|그리고)`)
	thenWord   = regexp.MustCompile(`(?i)(?:^| )(?:` + thenWords + `)[ :,]|ならば|那么|그러면`)
)

func isStep(line string) bool {
	return givenStep.MatchString(line) || mainStep.MatchString(line) || andStep.MatchString(line)
}

func looksLikeGherkin(lines []string) bool {
	has := func(match func(string) bool) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return match(strings.TrimSpace(line)) })
	}
	return !has(func(line string) bool { return strings.HasPrefix(line, "## ") }) &&
		(has(scenarioTitle.MatchString) && has(isStep) || has(givenStep.MatchString) && has(thenWord.MatchString))
}

// scenarios reads Gherkin whose first line has that number. Steps with no title
// above them make a scenario from each Given on.
func scenarios(lines []string, first int) []Criterion {
	var found drafts
	var titled, shared, quoted, concluded bool
	for i, line := range lines {
		line = collapse(line)
		if line == `"""` {
			quoted = !quoted
		}
		title := scenarioTitle.FindString(line) + exampleTitle.FindString(line)
		switch {
		case quoted || line == "" || strings.ContainsAny(line[:1], `#@|"`):
		case title != "":
			found.start(line[len(title):], "", first+i)
			titled, shared = true, false
		case featureTitle.MatchString(line) || sharedPart.MatchString(line):
			shared, titled = sharedPart.MatchString(line), false
		case shared || !titled && !isStep(line):
		case !titled && (len(found) == 0 || concluded && givenStep.MatchString(line)):
			found.start(line, "", first+i)
			concluded = thenWord.MatchString(line)
		default:
			found.extend(strings.TrimPrefix(line, "* "))
			concluded = concluded || thenWord.MatchString(line)
		}
	}
	return found.criteria()
}

// featureFile reads a text that is Gherkin from its first line on.
func featureFile(lines []string) []Criterion {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != '@' {
			if featureTitle.MatchString(line) && looksLikeGherkin(lines) {
				return scenarios(lines, 1)
			}
			break
		}
	}
	return nil
}

// withoutSharedParts drops an unfenced "Background:" with its steps and
// "Examples:" with its table, whose labels would otherwise end the section.
func withoutSharedParts(blocks []*block) []*block {
	var kept []*block
	for i := 0; i < len(blocks); i++ {
		label := i
		if b := blocks[i]; b.kind == proseBlock && sharedPart.MatchString(b.text()) && endsInColon(b.text()) {
			for i+1 < len(blocks) && (isStep(blocks[i+1].text()) || blocks[i+1].kind == tableBlock) {
				i++
			}
		}
		if i == label {
			kept = append(kept, blocks[i])
		}
	}
	return kept
}
