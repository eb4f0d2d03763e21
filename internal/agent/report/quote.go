package report

import (
	"strings"
	"unicode"

	"squiggle/internal/advice"
	"squiggle/internal/linemap"
	"squiggle/internal/redact"
	"squiggle/internal/textfile"
	"squiggle/lint"
)

// A quoter quotes the files in which findings are placed. It reads each once.
type quoter struct {
	read  func(path string) ([]byte, error)
	texts map[string]string
}

func (q quoter) text(path string) string {
	if _, ok := q.texts[path]; !ok {
		raw, _ := q.read(path)             // a file that may not be read has no lines,
		text, _, _ := textfile.Decode(raw) // nor has a binary one
		q.texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return q.texts[path]
}

// The bounds on a quote. A longer line is cut around the column.
const quoteWidth, quoteLines = 160, 3

// quote gives the text at a finding, with as many of the lines around it as make it occur once in its file. It is "" if none do.
func (q quoter) quote(f lint.Finding) string {
	text := q.text(f.Path)
	lines := strings.Split(text, "\n")
	line := linemap.At(lines, f.Line)
	if strings.TrimSpace(line) == "" || f.Cell != "" { // a notebook is edited by cell
		return ""
	}
	for more := range quoteLines {
		for from := max(f.Line-1-more, 0); from < f.Line && from+more < len(lines); from++ {
			whole := strings.TrimSpace(strings.Join(lines[from:from+more+1], "\n"))
			quote := whole
			if more == 0 && len(quote) > quoteWidth {
				start := min(max(f.Col-1-quoteWidth/4, 0), len(line)-quoteWidth)
				quote = strings.TrimSpace(strings.ToValidUTF8(line[start:start+quoteWidth], ""))
			}
			if len(quote) <= quoteWidth*(more+1) && strings.Count(text, quote) == 1 {
				return fitToShow(quote, lines, from, from+more+1)
			}
		}
	}
	return ""
}

// form gives a changed declaration as it is now, or "".
func (q quoter) form(c lint.Cause) string {
	if c.Line == 0 {
		return ""
	}
	lines := strings.Split(q.text(c.Path), "\n")
	form := advice.Form(lines, c.Line)
	if c.Line > len(lines) || redact.Text(form) != form {
		return ""
	}
	return fitToShow(form, lines, c.Line-1, c.Line)
}

// fitToShow gives "" for a text that could act on a terminal, or whose lines have a secret. The line above may have its name.
func fitToShow(text string, lines []string, from, to int) string {
	around := strings.Join(lines[max(from-1, 0):to], "\n")
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }
	if redact.Text(around) != around || strings.ContainsFunc(text, isControl) {
		return ""
	}
	return text
}

// addQuotes spends what is left of a budget, once all places fit: on the new forms of declarations, and then on a quote for each row in turn.
func (s Style) addQuotes(groups []*group, budget int) {
	q := quoter{s.Read, map[string]string{}}
	var rows []*row
	for _, g := range groups {
		if form := q.form(g.cause); form != "" && len(form)+len(formLabel) <= budget {
			g.form, budget = formLabel+form, budget-len(form)-len(formLabel)
		}
		rows = append(rows, g.rows...)
	}
	const mostQuoted = 12 // past these, the fix is a script or a search
	for i, tried := 0, 0; i < mostQuoted; i++ {
		for _, r := range rows {
			if i >= len(r.findings) || tried == mostQuoted {
				continue
			}
			quote := q.quote(r.findings[i])
			if quote != "" {
				quote = strings.ReplaceAll("\n"+quote, "\n", quoteMark)
			}
			// This place and the next then start lines of their own.
			cost := len(quote) + 2*len(similarLabel)
			if cost > budget {
				return
			}
			r.quotes[i], budget, tried = quote, budget-cost, tried+1
		}
	}
}

const formLabel, quoteMark, similarLabel = "\n  now: ", "\n    | ", "\n  similar errors at "
