package eval

import (
	"fmt"
	"io"
	"strings"
	"time"

	"squiggle/internal/words"
)

// progress prints a line for each trial. On a terminal it also keeps a bar below them.
type progress struct {
	out, terminal       io.Writer // terminal is io.Discard if there is none
	started             time.Time
	before, done, total int
}

const eraseLine = "\r\x1b[K"

func (p *progress) report(r Result) {
	p.done++
	line := fmt.Sprintf("[%d/%d] %s: %s", p.done, p.total, r.key(), r.Outcome)
	if r.Outcome != Broken {
		line += fmt.Sprintf(", %.1fs", r.Seconds)
	}
	if r.ErrorsLeft != nil && *r.ErrorsLeft > 0 {
		line += ", " + words.Count(*r.ErrorsLeft, "error") + " left"
	}
	if r.Reason != "" {
		line += ": " + r.Reason
	}
	p.erase()
	fmt.Fprintln(p.out, line)
	p.draw()
}

func (p *progress) draw() {
	const width = 24
	fmt.Fprintf(p.terminal, "[%-*s] %d/%d", width, strings.Repeat("#", width*p.done/p.total), p.done, p.total)
	if ran := p.done - p.before; ran > 0 {
		left := time.Since(p.started) / time.Duration(ran) * time.Duration(p.total-p.done)
		fmt.Fprintf(p.terminal, ", about %v left", left.Round(time.Second))
	}
}

func (p *progress) erase() { fmt.Fprint(p.terminal, eraseLine) }
