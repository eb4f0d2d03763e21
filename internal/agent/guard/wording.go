package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/message"
	"squiggle/internal/shell"
	"squiggle/internal/words"
)

const (
	maxReasons = 3
	maxNames   = 5
	maxLine    = 600 // bytes
)

// summary gives the strongest decision, with its first few reasons.
func summary(findings ...finding) Verdict {
	v := Verdict{}
	for _, f := range findings {
		if v.Decision != Deny {
			v.Decision = f.decision
		}
	}
	oneLine := func(text string) string { return strings.ReplaceAll(words.Line(text, maxLine), shell.Unknown, "*") }
	seen := map[finding]bool{}
	for _, f := range findings {
		if f.decision != v.Decision || seen[f] {
			continue
		}
		seen[f] = true
		if len(v.Reason) < maxReasons && len(v.Reason.Plain()) < maxLine {
			v.Reason = append(v.Reason, message.Message{Text: oneLine(f.text), Help: oneLine(f.help)})
		}
	}
	if more := len(seen) - len(v.Reason); more > 0 {
		v.Reason[len(v.Reason)-1].Notes = []string{fmt.Sprintf("and %d more like these", more)}
	}
	return v
}

func quote(c *shell.Command) string {
	first, _, _ := strings.Cut(c.Source, "\n")
	return "`" + words.Line(strings.TrimSuffix(first, `\`), 80) + "`"
}

// ask holds a command for what it would do.
func (j *judge) ask(c *shell.Command, would, help string) {
	j.hold(finding{Ask, quote(c) + " would " + would, help})
}

// askUnknown holds a destructive command whose target cannot be told.
func (j *judge) askUnknown(c *shell.Command, would string) {
	j.wantsDepth = true
	j.ask(c, would+" that is only known once the command runs", "print it first, then write it out in the command")
}

func unjudged(err error) finding {
	why, help := words.Line(err.Error(), 200), "split it into simpler commands"
	switch _, unparsed := errors.AsType[*shell.SyntaxError](err); {
	case unparsed:
		why, help = "it is not valid shell ("+why+")", "fix the syntax"
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		why = "there was no answer in 2s"
	case errors.Is(err, repo.ErrGit):
		help = "see whether `git status` works there"
	}
	return finding{Ask, "what this command would lose could not be told: " + why, help}
}

func changesSettings(subject, name string) finding {
	return finding{Ask, subject + " would change " + name + ", which decides what squiggle checks and guards",
		"that is the user's decision; tell them what should change, and why"}
}

func (j *judge) askLoss(l *loss) {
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
	j.ask(l.c, l.verb+" "+strings.Join(parts, "; and "), help)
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
