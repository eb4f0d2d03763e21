package search

import (
	"bytes"
	"fmt"
	"strings"

	"squiggle/internal/textfile"
	"squiggle/internal/tools/search/match"
	"squiggle/internal/words"
)

const (
	maxLineBytes = 300
	maxContext   = 200 // more could not fit the budget
)

// printLines fills p with matching lines, laid out as grep does. It returns a note if it gave less
// context than was asked for.
func (s searcher) printLines(p *page, r request, hits []hit) (notes []string) {
	lp := linePrinter{page: p, matcher: r.pattern.Matcher(), context: min(r.Context, maxContext), skip: r.Offset}
	l := &loader{root: s.root, limit: maxFileSize}
	defer l.close()
	for _, h := range hits {
		if lp.skip >= h.lines {
			lp.skip -= h.lines
			continue
		}
		// A file that has become unreadable since it was counted shows no lines.
		text, _ := l.text(h.file)
		if !lp.printFile(s.show(h.file.path), text) {
			break
		}
	}
	if lp.context < r.Context {
		return []string{fmt.Sprintf("context is cut to %d to fit; read_file shows more", lp.context)}
	}
	return nil
}

type linePrinter struct {
	page    *page
	matcher *match.Matcher
	context int
	skip    int // matching lines still to pass over
}

// An excerpt is a matching line, and how far its context may reach. Offsets are of starts of lines.
type excerpt struct {
	name           string
	text           []byte
	at, number     int
	floor, ceiling int
	follows        bool // the page ends with the line before floor
}

// printFile reports whether the page has room for more.
func (lp *linePrinter) printFile(name string, text []byte) bool {
	e := excerpt{name: name, text: text, at: -1, number: 1}
	counted := 0
	// A match is printed once the next is known, because its context must stop there.
	advance := func(next int) bool {
		if e.at >= 0 {
			e.number, counted = e.number+bytes.Count(text[counted:e.at], []byte("\n")), e.at
			e.ceiling = next
			if !lp.print(&e) {
				return false
			}
		}
		e.at = next
		return true
	}
	for at := range lp.matcher.Lines(text) {
		if lp.skip > 0 {
			lp.skip, e.floor = lp.skip-1, match.NextLine(text, at)
		} else if !advance(match.LineStart(text, at)) {
			return false
		}
	}
	return advance(len(text))
}

// print adds e to the page if it fits, and moves its floor past what was printed.
func (lp *linePrinter) print(e *excerpt) bool {
	block, end := lp.render(*e)
	for lp.page.shown == 0 && len(block) > lp.page.room && lp.context > 0 {
		lp.context = lp.context * 3 / 4
		block, end = lp.render(*e)
	}
	e.floor, e.follows = end, true
	return lp.page.add(block)
}

func (lp *linePrinter) render(e excerpt) (block string, end int) {
	at, number := e.at, e.number
	for at > e.floor && number > e.number-lp.context {
		at, number = match.LineStart(e.text, at-1), number-1
	}
	var out strings.Builder
	if adjoins := e.follows && at == e.floor; lp.context > 0 && lp.page.shown > 0 && !adjoins {
		out.WriteString("\n--")
	}
	for ; at < e.ceiling && number <= e.number+lp.context; number++ {
		next := match.NextLine(e.text, at)
		line := textfile.TrimEnding(e.text[at:next])
		if at == e.at {
			fmt.Fprintf(&out, "\n%s:%d:%s", e.name, number, clipAround(lp.matcher, line))
		} else {
			fmt.Fprintf(&out, "\n%s-%d-%s", e.name, number, words.Window(line, 0, maxLineBytes))
		}
		at = next
	}
	return out.String(), at
}

// clipAround shortens a long line to the surroundings of its first match.
func clipAround(m *match.Matcher, line []byte) string {
	if len(line) <= maxLineBytes {
		return string(line)
	}
	start, end := m.Locate(line)
	lead := max(maxLineBytes-(end-start), 0) / 2
	return words.Window(line, max(min(start-lead, len(line)-maxLineBytes), 0), maxLineBytes)
}
