package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/org/verify-action/internal/render/text"
)

// logInterval is how often a log repeats a step whose count goes up.
const logInterval = 10 * time.Second

// terminal reports whether a person is watching the stream.
func (a *app) terminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && a.getenv("TERM") != "dumb" && a.getenv("CI") == ""
}

// progress shows the current step: as one line that is rewritten on a terminal,
// and as plain lines elsewhere.
type progress struct {
	out  io.Writer
	live bool

	mu    sync.Mutex
	width int
	topic string
	shown time.Time
}

func newProgress(out io.Writer, live bool) *progress { return &progress{out: out, live: live} }

func (p *progress) step(step string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	step = text.Line(step)
	if p.live {
		line := fmt.Sprintf("%.70s…", step)
		_, _ = fmt.Fprintf(p.out, "\r%-*s", p.width, line)
		p.width = max(p.width, len(line))
		return
	}
	topic := strings.TrimRight(step, "0123456789 of")
	if topic != p.topic || time.Since(p.shown) > logInterval {
		p.topic, p.shown = topic, time.Now()
		_, _ = fmt.Fprintln(p.out, "verify: "+step)
	}
}

// clear removes the live line, so that other output can follow.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		_, _ = fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
		p.width = 0
	}
}
