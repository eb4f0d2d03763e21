package guide

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/message"
	"squiggle/internal/textfile"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

// Message words a problem for a user or a model. shown spells its path.
func (p *Problem) Message(shown, what string) message.Message {
	return message.Message{Text: fmt.Sprintf("%s:%d: %s: %s", words.Path(shown), p.Line, what, p.Fact), Help: p.Help}
}

// Summary is a guide's entry in a list.
func (g *Guide) Summary(shown string) string {
	var b strings.Builder
	b.WriteString(words.Path(shown) + ": " + g.Description)
	for kind := range kinds {
		var texts []string
		for _, t := range g.Triggers {
			if t.Kind == kind {
				texts = append(texts, words.Line(t.Text, maxTrigger))
			}
		}
		if len(texts) > 0 {
			fmt.Fprintf(&b, "\n  %s: %s", kind, words.Some(texts, 10))
		}
	}
	return b.String()
}

// Mentions reports whether each of some texts is in the guide's path or file, in any case.
func (g *Guide) Mentions(now *workspace.Snapshot, texts []string) bool {
	raw, _ := now.Read(g.Path) // one that has gone since is found by its path alone
	body, _, _ := textfile.Decode(raw)
	all := fold(g.Path + " " + string(body))
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(all, fold(text)) })
}

var regexLike = lazy.Regexp(`^\^|\\[bdsw.(]|\.\+|\(\w+\|\w+`)

// Warnings finds what is valid and will hardly ever fire: unknown keys, globs that match no file, and regular expressions.
func (l *Library) Warnings(now *workspace.Snapshot) (warnings []*Problem) {
	guides, _ := l.All()
	live := l.liveGlobs(now)
	for _, g := range guides {
		warn := func(line int, text, fact, help string) {
			warnings = append(warnings, &Problem{g.Path, line, words.Line(text+" "+fact, 200), help})
		}
		for _, key := range g.unknown {
			warn(key.line, words.Line(key.raw, 80), "is no key of a guide, and does nothing",
				"the triggers are "+strings.Join(kindNames[:], ", "))
		}
		for _, t := range g.Triggers {
			if t.Kind != Paths && regexLike().MatchString(t.Text) {
				warn(t.Line, t.Text, "looks like a regular expression, and is taken as text",
					"write the text itself, with * for what varies")
			} else if t.Kind == Paths && g.implied == "" {
				globs, negated, _ := g.globsOf(t.Text)
				if !negated && !slices.ContainsFunc(globs, func(glob string) bool { return live[glob] }) {
					warn(t.Line, t.Text, "matches no file", "if the files have moved, follow them; globs start at the workspace's root")
				}
			}
		}
	}
	return warnings
}

// liveGlobs gives the globs of all guides that match some file.
func (l *Library) liveGlobs(now *workspace.Snapshot) map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	live := map[string]bool{}
	for _, f := range now.Files() {
		for n := range l.index.pieces[Paths].within(f.Path) {
			for _, e := range n.entries {
				live[e.text] = live[e.text] || matchesGlob(e.text, f.Path)
			}
		}
	}
	return live
}
