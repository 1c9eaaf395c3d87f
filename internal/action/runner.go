package action

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/internal/render/text"
)

const (
	// maxSummary is the runner's limit for a step's summary, less a margin.
	maxSummary = 1<<20 - 1024
	// maxLogAnnotations is how many of each level the runner shows.
	maxLogAnnotations = 10
)

// runner writes to the job's log and to the runner's files. No text that it is
// given can pass for a workflow command.
type runner struct {
	settings *settings
	out      io.Writer
	commands *githubactions.Action
	said     map[string]bool
}

func newRunner(s *settings, out io.Writer) runner {
	commands := githubactions.New(githubactions.WithWriter(out), githubactions.WithGetenv(s.getenv))
	return runner{settings: s, out: out, commands: commands, said: map[string]bool{}}
}

func (r runner) log(line string) { _, _ = fmt.Fprintln(r.out, text.Line(r.settings.redact(line))) }

// say annotates the job, once, at the level "error", "warning" or "notice".
func (r runner) say(level, message string) {
	if !r.said[message] {
		r.said[message] = true
		r.annotate(level, message, nil)
	}
}

func (r runner) annotate(level, message string, properties githubactions.CommandProperties) {
	for name, value := range properties {
		properties[name] = text.Line(value)
	}
	r.commands.IssueCommand(&githubactions.Command{Name: level, Message: text.Block(r.settings.redact(message)), Properties: properties})
}

// show gives the result in the log, the summary and the outputs, and with
// annotate also on the findings' lines.
func (r runner) show(v checks.View, annotate bool) error {
	if err := text.Write(r.out, v.Report, text.Style{}); err != nil {
		return err
	}
	if annotate {
		r.annotateFindings(v)
		v.Commands = false // nothing was posted for a command to answer
	}
	if err := r.appendTo("GITHUB_STEP_SUMMARY", func() { r.commands.AddStepSummary(v.Summary(maxSummary)) }); err != nil {
		return err
	}
	return r.appendTo("GITHUB_OUTPUT", func() {
		// Both are one line of our own, which the library's fixed delimiter is safe for.
		r.commands.SetOutput("verdict", string(v.Report.Verdict))
		r.commands.SetOutput("report", text.Line(r.settings.report))
	})
}

func (r runner) annotateFindings(v checks.View) {
	count := map[string]int{}
	for _, note := range v.Annotations() {
		level := strings.Replace(note.Level, "failure", "error", 1)
		if count[level]++; count[level] <= maxLogAnnotations {
			r.annotate(level, note.Message, githubactions.CommandProperties{"file": note.Path, "line": strconv.Itoa(note.Line), "title": note.Title})
		}
	}
	if v.Report.Blocks() && count["error"] == 0 {
		r.say("error", "Verify: "+v.Title()+"; the step's summary says what to do")
	}
}

// appendTo calls write if the runner has named a file in the variable. The
// library panics when it cannot write there.
func (r runner) appendTo(variable string, write func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("writing to %s: %v", variable, cause)
		}
	}()
	if r.settings.getenv(variable) != "" {
		write()
	}
	return nil
}
