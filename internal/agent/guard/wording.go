package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/shell"
	"squiggle/internal/words"
)

const (
	maxReasons = 3
	maxNames   = 5
	maxLine    = 600 // bytes
)

// summary gives the strongest decision, with its first few reasons.
func summary(verdicts []Verdict) Verdict {
	for _, decision := range []Decision{Deny, Ask} {
		var text string
		seen, told := map[string]bool{}, 0
		for _, v := range verdicts {
			if v.Decision != decision || seen[v.Reason] {
				continue
			}
			seen[v.Reason] = true
			if told < maxReasons && len(text) < maxLine {
				fact, help, _ := strings.Cut(v.Reason, "\nhelp: ")
				text += "\n" + words.Line(fact, maxLine) + "\nhelp: " + words.Line(help, maxLine)
				told++
			}
		}
		if len(seen) > told {
			text += fmt.Sprintf("\nnote: and %d more like these", len(seen)-told)
		}
		if told > 0 {
			return Verdict{decision, strings.ReplaceAll(text[1:], shell.Unknown, "*")}
		}
	}
	return Verdict{}
}

func quote(c *shell.Command) string {
	first, _, _ := strings.Cut(c.Source, "\n")
	return "`" + words.Line(strings.TrimSuffix(first, `\`), 80) + "`"
}

// ask holds a command for what it would do.
func (j *judge) ask(c *shell.Command, would, help string) {
	j.hold(Verdict{Ask, fmt.Sprintf("%s would %s\nhelp: %s", quote(c), would, help)})
}

// askUnknown holds a destructive command whose target cannot be told.
func (j *judge) askUnknown(c *shell.Command, would string) {
	j.wantsDepth = true
	j.ask(c, would+" that is only known once the command runs", "print it first, then write it out in the command")
}

func unjudged(err error) Verdict {
	why, help := words.Line(err.Error(), 200), "split it into simpler commands"
	switch _, unparsed := errors.AsType[*shell.SyntaxError](err); {
	case unparsed:
		why, help = "it is not valid shell ("+why+")", "fix the syntax"
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		why = "there was no answer in 2s"
	case strings.HasPrefix(why, "git "):
		help = "see whether `git status` works there"
	}
	return Verdict{Ask, "what this command would lose could not be told: " + why + "\nhelp: " + help}
}

func settingsVerdict(subject, name string) Verdict {
	return Verdict{Ask, fmt.Sprintf("%s would change %s, which decides what squiggle checks and guards"+
		"\nhelp: that is the user's decision; tell them what should change, and why", subject, name)}
}

func (j *judge) word(l *loss) Verdict {
	var changed, untracked, unversioned []string
	for _, e := range l.entries {
		switch {
		case e.Ignored:
			unversioned = append(unversioned, e.Path)
		case e.Untracked:
			untracked = append(untracked, e.Path)
		default:
			changed = append(changed, e.Path)
		}
	}
	var parts []string
	help := "`git stash` keeps them"
	if len(changed) > 0 {
		parts = append(parts, "uncommitted changes in "+j.counted(changed, "file"))
	}
	if len(untracked) > 0 {
		parts, help = append(parts, j.counted(untracked, "untracked file")), "`git stash -u` keeps them, or leave them out of the command"
	}
	if len(unversioned) > 0 {
		parts = append(parts, strings.Replace(j.counted(unversioned, "file"), ":", " that git does not keep:", 1))
		help = "copy or move them aside first, or leave them out of the command"
	}
	return Verdict{Ask, fmt.Sprintf("%s would %s %s\nhelp: %s", quote(l.c), l.verb, strings.Join(parts, "; and "), help)}
}

// counted words paths as "2 files: a, b".
func (j *judge) counted(paths []string, noun string) string {
	names := make([]string, len(paths))
	for i, path := range paths[:min(len(paths), maxNames)] {
		names[i] = j.show(path)
	}
	return words.Count(len(paths), noun) + ": " + words.Some(names, maxNames)
}

// commits words them as `2 commits ("a", "b")`.
func commits(list []repo.Commit) string {
	subjects := make([]string, len(list))
	for i, c := range list {
		subjects[i] = `"` + words.Line(c.Subject, 50) + `"`
	}
	return words.Count(len(list), "commit") + " (" + words.Some(subjects, 2) + ")"
}
