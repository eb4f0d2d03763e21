package patch

import (
	"fmt"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/words"
)

// Explain describes a problem of an update to a text, which is shown as name.
// For NoLines and Ambiguous, the caller can add what the file has there.
func (p Problem) Explain(text string, u Update, name string) message.Message {
	h, subject := u.Hunks[p.Hunk], "the hunk for "+name
	if len(u.Hunks) > 1 {
		subject = fmt.Sprintf("hunk %d of %d for %s", p.Hunk+1, len(u.Hunks), name)
	}
	if p.Kind.Refused() {
		subject = "the patch cannot apply: " + subject
	}
	place := func(line int) string { return fmt.Sprintf("%s:%d", name, line+1) }
	switch p.Kind {
	case NoAnchor:
		return p.explainAnchor(subject+" has `@@ "+words.Line(h.Anchor, 80)+"`", newFile(text), strings.TrimSpace(h.Anchor), place)
	case TooEarly:
		m := message.New("%s is at %s, but is looked for only further down", subject, place(p.Places[0]))
		if h.Anchor != "" {
			return m.WithNote("its @@ line is line %d", p.From).WithHelp("after @@ name a line above the hunk, or nothing")
		}
		return m.WithNote("the hunk before it ends at line %d", p.From).
			WithHelp("put the hunks in the order of the file, and join those that overlap")
	case NotAtEnd:
		return message.New("%s is at %s, which is not the end of the file", subject, place(p.Places[0])).
			WithHelp("leave out `*** End of File`")
	case Ambiguous:
		count := words.Count(len(p.Places), "place")
		if len(p.Places) >= maxPlaces {
			count = fmt.Sprintf("%d or more places", maxPlaces)
		}
		return message.New("%s fits in %s, and would go to the first", subject, count)
	case FallsToEnd:
		return message.New("%s has no lines of context, so it goes to the end of the file and not below %s", subject, place(p.Places[0])).
			WithHelp("if it belongs there, move it, with a hunk that has lines of context")
	}
	return message.New("%s has lines that are not in the file", subject)
}

func (p Problem) explainAnchor(subject string, f *file, anchor string, place func(int) string) message.Message {
	if p.Places != nil {
		return message.New("%s, which is at %s, but the hunk before it reaches further down", subject, place(p.Places[0])).
			WithHelp("put the hunks in the order of the file, and write a bare @@ for a later hunk of the same block")
	}
	m := message.New("%s, which is not a whole line of the file", subject)
	var places []string
	var holder string
	for i := p.From; i < len(f.lines); i++ {
		if strings.Contains(f.lines[i], anchor) {
			places, holder = append(places, place(i)), f.lines[i]
		}
	}
	if len(places) == 1 && len(holder) < 300 && len(words.Offsets(holder, anchor)) > 0 {
		return m.WithHelp("if you mean %s, write this:\n@@ %s", places[0], holder)
	}
	if len(places) > 0 {
		m = m.WithNote("it is a part of %s", words.Some(places, 3))
	}
	return m.WithHelp("after @@ copy one line from above the hunk, with no line numbers, or write a bare @@")
}
