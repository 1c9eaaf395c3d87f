package requirements

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// class is what a heading says about its section.
type class int

const (
	// unknown sections are of their parent's class.
	unknown class = iota
	criteriaClass
	// aside sections hold no criteria, but a section inside them may.
	aside
	// excluded sections hold none at any depth.
	excluded
)

// Levels of heading-like lines below Markdown's six.
const (
	summaryLevel = 7 + iota
	boldLevel
	bareLevel
)

// maxHeading is the length in bytes past which a line is no heading.
const maxHeading = 160

var (
	// strongNames mean criteria whatever stands beside them.
	strongNames = phrases(`acceptance criteria, acceptance criterion, acceptance criterias, acceptance critera, acceptence criteria,
		acceptance tests, acceptance test, acceptance scenarios, acceptance conditions, acceptance checks, acceptance requirements,
		definition of done, success criteria, criteria for success, completion criteria, exit criteria, done criteria,
		conditions of satisfaction, user acceptance testing,
		akzeptanzkriterien, akzeptanzkriterium, abnahmekriterien, erfolgskriterien, fertigstellungskriterien,
		critères d'acceptation, critère d'acceptation, critères d'acceptance, critères de succès, critères de réussite, critères de validation,
		définition de terminé, définition de fini, définition du fini, critères de recette,
		criterios de aceptación, criterio de aceptación, criterios de éxito, definición de hecho, definición de terminado, definición de listo,
		critérios de aceitação, critérios de aceite, critério de aceite, critério de aceitação, critérios de sucesso, definição de pronto, definição de concluído,
		criteri di accettazione, criteri di successo, definizione di fatto, acceptatiecriteria, acceptatie criteria, succescriteria,
		kryteria akceptacji, kryteria akceptacyjne, kryteria sukcesu, definicja ukończenia, akceptační kritéria, kritéria přijetí,
		acceptanskriterier, akseptansekriterier, akseptkriterier, acceptkriterier, hyväksymiskriteerit, hyväksyntäkriteerit,
		elfogadási kritériumok, criterii de acceptare, kabul kriterleri, başarı kriterleri, κριτήρια αποδοχής,
		критерии приёмки, критерии приемки, критерии принятия, критерии готовности, критерии успеха, определение готовности,
		критерії приймання, критерії прийняття, критерії прийнятності, kriteria penerimaan, tiêu chí chấp nhận, tiêu chí nghiệm thu,
		معايير القبول, معیارهای پذیرش, קריטריוני קבלה, स्वीकृति मानदंड, เกณฑ์การยอมรับ,
		受け入れ条件, 受け入れ基準, 受入条件, 受入基準, 受入れ条件, 受入れ基準, 受け入れ要件, 完了条件, 完了の条件, 検収条件, 完了の定義, 完了基準, 完成の定義, 成功基準, 達成条件, 合格基準,
		验收标准, 验收条件, 验收准则, 接受标准, 完成标准, 完成定义, 完成的定义, 成功标准, 驗收標準, 驗收條件, 驗收準則, 完成標準, 完成定義, 成功標準,
		인수 조건, 인수 기준, 수용 기준, 수용 조건, 수락 기준, 승인 기준, 완료 조건, 완료 기준, 완료 정의, 성공 기준, 인수조건, 완료조건`)

	// weakNames mean criteria alone or with a qualifier: "System requirements" does not.
	weakNames = phrases(`requirements, requirement, criteria, acceptance, ac, acs, a/c, dod, uat, done when, done means, this is done when,
		anforderungen, anforderung, kriterien, exigences, critères, requisitos, requerimientos, criterios, requisiti, eisen, vereisten,
		wymagania, požadavky, krav, vaatimukset, követelmények, cerințe, gereksinimler, требования, вимоги, persyaratan, yêu cầu, المتطلبات, דרישות,
		要件, 機能要件, 非機能要件, 要求事項, 需求, 要求, 功能需求, 非功能需求, 功能性需求, 非功能性需求, 功能要求, 요구사항, 요구 사항`)
	qualifiers = phrases(`functional, non, nonfunctional, technical, business, product, user, security, performance, feature, key, core,
		main, additional, further, other, the, our, new, proposed, updated, revised, final, detailed, mandatory, mvp, ux, ui, api,
		checklist, list, cases, scenarios, tests, test, steps, criteria, draft, required, met, status, verification,
		funktionale, nicht, nichtfunktionale, fachliche, technische, fonctionnelles, techniques, funcionales, no, técnicos, funcionais, não,
		funzionali, functionele, funkcjonalne, функциональные, нефункциональные, технические, 기능, 비기능`)
	// joiners start a suffix that says what the criteria are for.
	joiners = phrases(`for, of, from, in, per, phase, part, story, für, zur, zum, pour, de, du, des, para, del, do, da, voor, dla, для, к`)
	// talk makes a heading one that speaks about criteria: "Fix acceptance criteria".
	talk = phrases(`fix, fixes, add, adds, update, parse, read, write, support, improve, remove, meet, meets, missing, no, not, non,
		without, about, on, to, of, for, why, how, what, are, is, has, have, i, we, see, keine, ohne, sans, sin, sem, без`)
	// prerequisites make requirements those of an installation or a contribution.
	prerequisites = phrases(`system, hardware, software, minimum, install, installation, setup, build, runtime, environment, version,
		platform, os, browser, python, node, pip, dev, development, package, dependency, license, licence, contribution, contributing, pre`)

	asides = phrases(`notes, note, additional notes, technical notes, implementation notes, dev notes, developer notes, additional context,
		additional information, context, background, introduction, overview, summary, description, problem, motivation, rationale, goal, goals,
		purpose, scope, user story, user stories, glossary, definitions, key entities, assumptions, dependencies, prerequisites, risks,
		questions, open questions, references, links, resources, related, related issues, see also, reading, tasks, subtasks, todo, next steps,
		implementation hints, implementation details, implementation plan, technical details, hints, approach, solution,
		proposed solution, alternatives, example, examples, screenshots, mockups, test plan, how to test, steps to reproduce,
		estimate, priority, timeline, changelog, release notes, parent, anything else, code of conduct,
		hinweise, hinweis, notizen, anmerkungen, hintergrund, kontext, beschreibung, aufgaben, abhängigkeiten, offene fragen, annahmen,
		remarques, contexte, tâches, dépendances, questions ouvertes, notas, contexto, descripción, tareas, dependencias, preguntas abiertas,
		observações, descrição, tarefas, contesto, opmerkingen, uwagi, примечания, заметки, контекст, описание, задачи, зависимости,
		備考, 補足, 背景, 概要, 目的, 参考, メモ, タスク, 备注, 備註, 描述, 任务, 依赖, 비고, 참고, 배경, 개요`)
	exclusions = regexp.MustCompile(`(?:^| )(?:out of scope|outside (?:the |of )?scope|not in scope|non ?goals?|non requirements?|not required|not included|` +
		`won t (?:do|have|fix)|nicht im (?:umfang|scope)|nicht (?:ziele|enthalten|teil)|ausserhalb|außerhalb des|abgrenzung|hors (?:du )?(?:perimetre|scope|champ)|` +
		`fuera del? alcance|fora d[eo] escopo|fuori (?:ambito|scope)|buiten (?:de )?scope|poza zakresem|kapsam dısı|вне (?:рамок|объема|скоупа)|не входит)(?: |$)|` +
		`^(?:future(?: work| ideas| requirements| enhancements| considerations)?|later|deferred|dropped|excluded|exclusions|nice to haves?|follow ups?)$|` +
		`^(?:(?:pr|pull request|contributor|contributors|author|reviewer|review|submission|pre merge|merge) )?(?:s )?(?:check ?list|checkliste)$|` +
		`^(?:pr|pull request|contributor|submission) requirements$|` +
		`対象外|スコープ外|範囲外|やらないこと|范围外|范围之外|不在范围|範圍外|非目标|범위 ?외|범위 밖|제외`)
	botSummary = regexp.MustCompile(`^(?:(?:pr )?(?:summary|description|review) by |(?:ai|auto) ?generated |(?:greptile|copilot|coderabbit|sourcery|ai) (?:summary|overview))`)

	headingParts = regexp.MustCompile(`[:()\[\]【】「」|,、・]| [-–—/&+] |[–—]|\pL{2}/|(?i: and | und | et | y )`)
	numbering    = regexp.MustCompile(`^(?:(?:\d+|[ivx]{1,4}|[一二三四五六七八九十]+) )+|(?: v?\d+)+$`)
	shortcode    = regexp.MustCompile(`:[a-z0-9_+-]+:`)
)

// headingKey is key without accents, wide forms and numbering.
func headingKey(s string) string {
	s = strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFKD.String(s))
	return numbering.ReplaceAllString(key(norm.NFC.String(s)), "")
}

// classify tells what a heading-like line of that level names.
func classify(title string, level int) class {
	if len(title) > maxHeading {
		return unknown
	}
	title = shortcode.ReplaceAllString(norm.NFKC.String(title), "")
	whole := headingKey(title)
	if isExcluded(whole) {
		return excluded
	}
	parts := splitHeading(title)
	if level == bareLevel && len(parts) > 1 && !endsInColon(title) && !namesCriteria(parts[0]) {
		return unknown
	}
	switch {
	case slices.ContainsFunc(parts, namesCriteria) || level < bareLevel && slices.ContainsFunc(parts, namesTopicCriteria):
		return criteriaClass
	case asides[whole] || len(parts) > 0 && asides[parts[0]] && (level < bareLevel || endsInColon(title)):
		return aside
	}
	return unknown
}

func isExcluded(name string) bool {
	return wordCount(name) <= 7 && exclusions.MatchString(name) || botSummary.MatchString(name)
}

// splitHeading gives the keys of a heading's parts, as in "Phase 1: Acceptance criteria (MVP)".
func splitHeading(title string) []string {
	var parts []string
	start := 0
	for _, at := range append(headingParts.FindAllStringIndex(title, -1), []int{len(title), len(title)}) {
		end := at[0]
		if at[1] > at[0] && title[at[1]-1] == '/' {
			end = at[1]
		}
		if part := headingKey(title[start:end]); part != "" {
			parts = append(parts, part)
		}
		start = at[1]
	}
	return parts
}

// namesCriteria reports whether a key is a name for criteria, with qualifiers at most.
func namesCriteria(part string) bool {
	return endsInUnspacedName(part) || holdsName(part, func(name string, before, after []string) bool {
		return isSuffix(after) && (strongNames[name] && !holdsAny(before, talk) || allQualify(before) && !negates(before))
	})
}

// namesTopicCriteria also takes "Login requirements" and "Acceptance criteria
// backend", which are safe to take only from a line that is marked as a heading.
func namesTopicCriteria(part string) bool {
	return holdsName(part, func(name string, before, after []string) bool {
		if holdsAny(before, talk) || holdsAny(after, talk) || len(before)+len(after) > 2 {
			return false
		}
		return strongNames[name] || name == "requirements" && len(after) == 0 && !holdsAny(before, prerequisites)
	})
}

// holdsName looks near the start of a key for a name of criteria that fits the words around it.
func holdsName(part string, fits func(name string, before, after []string) bool) bool {
	words := strings.Fields(part)
	for i := range min(len(words), 4) {
		for j := i + 1; j <= min(len(words), i+4); j++ {
			if name := strings.Join(words[i:j], " "); (strongNames[name] || weakNames[name]) && fits(name, words[:i], words[j:]) {
				return true
			}
		}
	}
	return false
}

func holdsAny(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(w string) bool { return set[w] })
}

func isSuffix(words []string) bool { return allQualify(words) || joiners[words[0]] }

func allQualify(words []string) bool {
	return !slices.ContainsFunc(words, func(w string) bool { return !qualifiers[w] && !unicode.IsDigit(firstRune(w)) })
}

// negates tells "no requirements" from "non functional requirements".
func negates(before []string) bool { return len(before) > 0 && talk[before[len(before)-1]] }

func endsInUnspacedName(part string) bool {
	for i, r := range part {
		if unspaced(r) && strongNames[strings.TrimSuffix(part[i:], "一覧")] {
			return true
		}
	}
	return false
}

// isLabel reports whether a line is short and is not a sentence.
func isLabel(line string) bool {
	return line != "" && len(line) <= maxHeading && wordCount(line) <= 8 && !endsIn(line, ".。!！;；,，、")
}
