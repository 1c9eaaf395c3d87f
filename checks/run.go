// Package checks turns a report into what GitHub shows: a check run, a comment,
// a label and a review of suggestions. It does no I/O. Whatever a report holds
// is treated as plain text, and every result fits GitHub's limits.
package checks

// Name is the check run's name, and Label the label of a pull request that waits for an owner.
const (
	Name  = "verify"
	Label = "needs-decision"
)

// Run is a check run.
type Run struct {
	// Conclusion is empty while the run is in progress.
	Conclusion string
	// Summary and Text are Markdown.
	Title, Summary, Text string
	DetailsURL           string
	Annotations          []Annotation
	Buttons              []Button
}

// Annotation is a plain-text note on one line. Path starts at the repository's root.
type Annotation struct {
	Path string
	Line int
	// Level is "failure", "warning" or "notice".
	Level          string
	Title, Message string
}

// Button is an action that a finished check run offers. Its ID is a command's name.
type Button struct{ ID, Label, Description string }

// Review is a review that only comments.
type Review struct {
	Body     string
	Comments []ReviewComment
}

// ReviewComment is anchored to the lines StartLine to Line of a file at the head.
type ReviewComment struct {
	Path            string
	StartLine, Line int
	Body            string
}
