package eval

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"squiggle/internal/words"
)

// progress prints a line for each trial. On a terminal it also keeps a bar below them.
type progress struct {
	out     io.Writer
	started time.Time

	mu                  sync.Mutex
	terminal            io.Writer // for the bar; nil if there is none, or once it has stopped
	before, done, total int
}

const eraseLine = "\r\x1b[K"

func startProgress(out, terminal io.Writer, done, total int) *progress {
	p := &progress{out: out, terminal: terminal, started: time.Now(), before: done, done: done, total: total}
	p.tick()
	return p
}

// tick draws the bar now and each second, until it stops.
func (p *progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal != nil {
		p.draw()
		time.AfterFunc(time.Second, p.tick)
	}
}

func (p *progress) report(r Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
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
	if p.terminal != nil {
		fmt.Fprint(p.terminal, eraseLine)
	}
	fmt.Fprintln(p.out, line)
	p.draw()
}

// draw needs the lock.
func (p *progress) draw() {
	if p.terminal == nil {
		return
	}
	const width = 24
	filled, spent := width*p.done/p.total, time.Since(p.started)
	bar := fmt.Sprintf("[%-*s] %d/%d  %v", width, strings.Repeat("#", filled), p.done, p.total, spent.Round(time.Second))
	if ran := p.done - p.before; ran > 0 {
		bar += fmt.Sprintf(", about %v left", (spent / time.Duration(ran) * time.Duration(p.total-p.done)).Round(time.Second))
	}
	fmt.Fprint(p.terminal, eraseLine+bar)
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal != nil {
		fmt.Fprint(p.terminal, eraseLine)
	}
	p.terminal = nil
}
