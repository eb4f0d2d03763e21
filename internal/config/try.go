package config

import (
	"errors"
	"io"
	"slices"
	"strings"

	"squiggle/internal/checkers/rules"
	"squiggle/internal/message"
)

// RulesIn gives the workspace's rules that have an id or, for "-", the rules in a text that has the form of settings.
func RulesIn(root, id string, text io.Reader) ([]rules.Rule, error) {
	if id != "-" {
		settings := Load(root)
		found := slices.DeleteFunc(slices.Clone(settings.Rules), func(r rules.Rule) bool { return r.ID != id })
		if len(found) == 0 {
			return nil, message.Message{Text: "no valid rule has the id " + id, Notes: settings.Problems}.
				WithHelp("add it to %s, or give it on standard input with --rule -", FileName)
		}
		return found, nil
	}
	raw, err := io.ReadAll(io.LimitReader(text, 1<<20))
	if err != nil {
		return nil, err
	}
	f := parse(input{name: "standard input", raw: string(raw)})
	if problems := f.sentences(); len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n"))
	} else if len(f.rules) == 0 {
		return nil, message.New("standard input has no rule").WithHelp("start it with a line of [[rule]]")
	}
	return f.rules, nil
}
