package patch

import (
	"fmt"
	"strings"

	"squiggle/internal/words"
)

// subject names a problem's hunk in a file that is shown as name.
func (p Problem) subject(u Update, name string) string {
	if len(u.Hunks) == 1 {
		return "the hunk for " + name
	}
	return fmt.Sprintf("hunk %d of %d for %s", p.Hunk+1, len(u.Hunks), name)
}

// Explain words a problem of an update to a text. For NoLines it gives only the fact, to which what is close can be added.
func (p Problem) Explain(text string, u Update, name string) string {
	h, subject := u.Hunks[p.Hunk], p.subject(u, name)
	place := func(line int) string { return fmt.Sprintf("%s:%d", name, line+1) }
	refused := "the patch cannot apply: " + subject
	switch p.Kind {
	case NoAnchor:
		return refused + p.explainAnchor(newFile(text), h, place)
	case TooEarly:
		bound := fmt.Sprintf("the hunk before it ends at line %d\nhelp: put the hunks in the order of the file, and join those that overlap", p.From)
		if h.Anchor != "" {
			bound = fmt.Sprintf("its @@ line is line %d\nhelp: after @@ name a line above the hunk, or nothing", p.From)
		}
		return fmt.Sprintf("%s is at %s, but is looked for only further down\nnote: %s", refused, place(p.Places[0]), bound)
	case NotAtEnd:
		return fmt.Sprintf("%s is at %s, which is not the end of the file\nhelp: leave out `*** End of File`", refused, place(p.Places[0]))
	case Ambiguous:
		return fmt.Sprintf("%s fits in %s, and would go to the first", subject, p.count())
	case FallsToEnd:
		return fmt.Sprintf("%s has no lines of context, so it goes to the end of the file and not below %s\n"+
			"help: if it belongs there, move it, with a hunk that has lines of context", subject, place(p.Places[0]))
	}
	return refused + " has lines that are not in the file"
}

func (p Problem) count() string {
	if len(p.Places) >= maxPlaces {
		return fmt.Sprintf("%d or more places", maxPlaces)
	}
	return words.Count(len(p.Places), "place")
}

func (p Problem) explainAnchor(f *file, h Hunk, place func(int) string) string {
	quoted := "`@@ " + words.Line(h.Anchor, 80) + "`"
	if p.Places != nil {
		return fmt.Sprintf(" has %s, which is at %s, but the hunk before it reaches further down\n"+
			"help: put the hunks in the order of the file, and write a bare @@ for a later hunk of the same block", quoted, place(p.Places[0]))
	}
	fact := " has " + quoted + ", which is not a whole line of the file\n"
	var holders []int
	for i := p.From; i < len(f.lines); i++ {
		if strings.Contains(f.lines[i], strings.TrimSpace(h.Anchor)) {
			holders = append(holders, i)
		}
	}
	if len(holders) == 1 && len(f.lines[holders[0]]) < 300 && len(words.Offsets(f.lines[holders[0]], strings.TrimSpace(h.Anchor))) > 0 {
		return fmt.Sprintf("%shelp: if you mean %s, write this:\n@@ %s", fact, place(holders[0]), f.lines[holders[0]])
	}
	if len(holders) > 0 {
		var places []string
		for _, line := range holders {
			places = append(places, place(line))
		}
		fact += "note: it is a part of " + words.Some(places, 3) + "\n"
	}
	return fact + "help: after @@ copy one line from above the hunk, with no line numbers, or write a bare @@"
}
