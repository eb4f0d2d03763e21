package config

import (
	"fmt"
	"slices"
)

// A choice is a setting that may loosen a check. If it does, and is a project's, it waits for trust.
type choice struct {
	Grant
	line int
	// waiting starts the sentence that says so.
	waiting string
	loosens func(*Settings) bool
	apply   func(*Settings)
}

func (f *file) choose(c choice) {
	if !slices.ContainsFunc(f.choices, func(other choice) bool { return other.Kind == c.Kind && other.Name == c.Name }) {
		f.choices = append(f.choices, c)
	}
}

func disableChoice(name string, line int) choice {
	on := func(s *Settings) bool { return !slices.Contains(s.Disable, name) }
	return choice{Grant{Kind: "disable", Name: name}, line, fmt.Sprintf("%q stays on, because turning a checker off", name), on,
		func(s *Settings) {
			if on(s) {
				s.Disable = append(s.Disable, name)
			}
		}}
}

// publicChoice is for a glob that starts with "!".
func publicChoice(glob string, line int) choice {
	return choice{Grant{Kind: "allow reading", Name: glob[1:]}, line, fmt.Sprintf("%q stays secret, because an exception", glob[1:]),
		func(s *Settings) bool { return !slices.Contains(s.Guard.Secret, glob) },
		func(s *Settings) { s.Guard.Secret = append(s.Guard.Secret, glob) }}
}

func ruleOffChoice(id string, line int) choice {
	return choice{Grant{Kind: "turn off guard rule", Name: id}, line, fmt.Sprintf("%q stays on, because turning a rule off", id),
		func(s *Settings) bool { return !slices.Contains(s.Guard.Off, id) },
		func(s *Settings) { s.Guard.Off = append(s.Guard.Off, id) }}
}

func testsChoice(enabled bool, line int) choice {
	const waiting = "tests still run at a stop, because turning them off"
	return choice{Grant{Kind: "tests", Name: fmt.Sprint("enabled = ", enabled)}, line, waiting,
		func(s *Settings) bool { return !enabled && !s.NoTests },
		func(s *Settings) { s.NoTests = s.NoTests || !enabled }}
}

func limitChoice(key string, n, line int) choice {
	value := func(s *Settings) *int {
		return map[string]*int{"nudge": &s.Limits.Nudge, "hand_over": &s.Limits.HandOver, "holds": &s.Limits.Holds}[key]
	}
	loosens := func(s *Settings) bool {
		if key == "holds" {
			return n < *value(s)
		}
		return *value(s) != 0 && (n == 0 || n > *value(s))
	}
	return choice{Grant{Kind: "limit", Name: fmt.Sprintf("%s = %d", key, n)}, line, key + " stays as it was, because a looser limit",
		loosens,
		func(s *Settings) { *value(s) = n }}
}
