package review

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

const (
	// maxCommands is how many commands of one comment are obeyed.
	maxCommands = 20
	// maxCommentRead bounds the Markdown that is parsed, which can take quadratic time.
	maxCommentRead = 16 << 10
)

// command is a line such as "/verify accept ID reason".
type command struct {
	// name is in lower case, and may be empty or unknown.
	name string
	// rest is the remainder of the line, and more the lines that follow it in its paragraph.
	rest, more string
}

var commandLine = regexp.MustCompile(`(?i)^/ ?verify(?::? (\S+) ?(.*)|:?)$`)

// HasCommand reports whether a comment holds a /verify command.
func HasCommand(comment string) bool { return len(parseCommands(comment)) > 0 }

// parseCommands finds the commands that open a line of a plain paragraph. Those
// in quotes, lists, code and HTML are someone's examples, not their wishes.
func parseCommands(comment string) []command {
	if !strings.Contains(strings.ToLower(comment), "verify") {
		return nil
	}
	source := []byte(strings.ReplaceAll(comment[:min(len(comment), maxCommentRead)], "\r\n", "\n"))
	var commands []command
	doc := goldmark.DefaultParser().Parse(text.NewReader(source))
	for block := doc.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() == ast.KindParagraph {
			commands = append(commands, paragraphCommands(block, source)...)
		}
	}
	return commands[:min(len(commands), maxCommands)]
}

func paragraphCommands(paragraph ast.Node, source []byte) []command {
	plain := map[int]bool{}
	for inline := paragraph.FirstChild(); inline != nil; inline = inline.NextSibling() {
		if t, ok := inline.(*ast.Text); ok {
			plain[t.Segment.Start] = true
		}
	}
	var commands []command
	for i := range paragraph.Lines().Len() {
		segment := paragraph.Lines().At(i)
		segment = segment.TrimLeftSpace(source)
		line := strings.Join(strings.Fields(string(segment.Value(source))), " ")
		if m := commandLine.FindStringSubmatch(line); m != nil && plain[segment.Start] {
			commands = append(commands, command{name: strings.ToLower(strings.TrimRight(m[1], ".,:!")), rest: m[2]})
		} else if last := len(commands) - 1; last >= 0 {
			commands[last].more = strings.TrimSpace(commands[last].more + " " + line)
		}
	}
	return commands
}

// words gives all that follows the command's name.
func (c command) words() string { return strings.TrimSpace(c.rest + " " + c.more) }

// cutSubject splits text into what it opens with and the rest. The subject is one
// word, or two where the first names an issue, as in "#12 AC-1".
func cutSubject(text string) (subject, rest string) {
	subject, rest, _ = strings.Cut(text, " ")
	if strings.Contains(subject, "#") {
		var id string
		id, rest, _ = strings.Cut(rest, " ")
		subject += " " + id
	}
	return strings.Trim(subject, "`:, "), strings.TrimLeft(rest, ":-–— ")
}

const help = "| command | what it does | who |\n| --- | --- | --- |\n" +
	"| `/verify accept ID reason` | lets a finding or a question through, for the code as it is | owners |\n" +
	"| `/verify reject ID reason` | refuses it | owners |\n" +
	"| `/verify link CRITERION TEST` | says that a test is about a criterion, and checks again | owners |\n" +
	"| `/verify refresh` | accepts the changed contracts, and offers a new lock | owners |\n" +
	"| `/verify ask QUESTION` | opens a decision | the author, writers |\n" +
	"| `/verify rerun` | checks again, with no cached result | the author, writers |\n" +
	"| `/verify cancel` | stops the running check or repair | the author, writers |\n" +
	"| `/verify repair` | offers a tested repair | writers |\n" +
	"| `/verify help` | shows this | anyone |"

var commandNames = []string{"accept", "reject", "link", "refresh", "ask", "rerun", "cancel", "repair", "help"}
