package app

import (
	"context"
	"io"
	"log/slog"
	"regexp"
)

// secretForms matches credentials by their look: GitHub's tokens, JWTs, and
// passwords in addresses. Nothing logs one on purpose, but errors quote others' text.
var secretForms = regexp.MustCompile(`\bgh[opsu]_[\w.-]+|\beyJ[\w-]+\.[\w.-]+|://[^/@\s]+@|(?i:\b(?:basic|bearer) [\w+/=.-]{16,})`)

func redact(text string) string { return secretForms.ReplaceAllString(text, "[redacted]") }

// newLogger writes one JSON object a line.
func newLogger(w io.Writer) *slog.Logger {
	return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if _, isError := attr.Value.Any().(error); isError || attr.Value.Kind() == slog.KindString {
			attr.Value = slog.StringValue(redact(attr.Value.String()))
		}
		return attr
	}}))
}

// warnings passes on only warnings and errors.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
