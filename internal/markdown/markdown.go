// Package markdown writes other people's text into GitHub's Markdown so that it
// stays text: no markup, link, mention or reference gets through.
package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// gap has no width. GitHub finds mentions, references and bare links in the
// rendered text, so a backslash does not stop them, and this does.
const gap = "&#8203;"

var (
	escapes = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@"+gap, "#", "#"+gap, "://", ":"+gap+"//",
	)
	bareLink = regexp.MustCompile(`(?i)(www|(?:\b|_)gh)([.-])`)
	// An underscore between two letters or digits is never emphasis.
	underscores = regexp.MustCompile(`[\pL\pN]?(?:_+[\pL\pN]?)+`)
	blockStart  = regexp.MustCompile(`^(\d*)([-+=.)])`)
	backticks   = regexp.MustCompile("`+")
	handle      = regexp.MustCompile(`^@[\w-]+(/[\w.-]+)?$`)
)

// Text gives text on one line, to stand anywhere in a paragraph, a list or a table.
func Text(text string) string {
	text = escapes.Replace(Line(text))
	text = underscores.ReplaceAllStringFunc(text, func(run string) string {
		if run[0] != '_' && run[len(run)-1] != '_' {
			return run
		}
		return strings.ReplaceAll(run, "_", `\_`)
	})
	return blockStart.ReplaceAllString(bareLink.ReplaceAllString(text, "${1}"+gap+"${2}"), `$1\$2`)
}

// Code gives text as a code span, for a paragraph or a list but not for a table.
func Code(text string) string {
	text = Line(text)
	if text == "" {
		return ""
	}
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Block gives text, byte for byte, as a fenced block that ends with a newline.
func Block(language, text string) string {
	ticks := fence(text, 3)
	return ticks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + ticks + "\n"
}

func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// Mention lets a real "@login" or "@org/team" notify, and gives anything else as Text.
func Mention(name string) string {
	if handle.MatchString(name) {
		return name
	}
	return Text(name)
}

// Line gives text on one line, with single spaces and no control characters.
func Line(text string) string { return strings.Join(strings.Fields(Printable(text)), " ") }

// Printable drops the characters that steer a terminal or reorder text, and
// mends invalid UTF-8. Tabs and newlines stay.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Clip cuts text to at most limit bytes, between characters, and marks the cut.
// Clip before escaping.
func Clip(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	end := max(limit-len(mark), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}
