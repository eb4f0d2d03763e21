package guard

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"squiggle/internal/guard/shell"
)

// A Rule is a team's own verdict on a command.
type Rule struct {
	// Command is matched against all the words of each simple command, with and without
	// its wrappers. A "*" alone stands for any number of words, and in a word for any text.
	Command  string
	Decision Decision
	Reason   string
}

// Validate reports what is wrong with a rule, by the names that it has in the settings.
func (r Rule) Validate() error {
	switch {
	case strings.TrimSpace(r.Command) == "":
		return errors.New(`match is empty; give the words of a command, such as "terraform apply *"`)
	case strings.ContainsAny(r.Command, "|;\n") || strings.Contains(r.Command, "&&"):
		return fmt.Errorf("match %q has more than one command; give each its own rule", r.Command)
	case r.Decision != Ask && r.Decision != Deny:
		return fmt.Errorf(`decision is %q; it must be "ask" or "deny"`, r.Decision)
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("reason is empty; say why, and what to do instead")
	}
	return nil
}

// applyRules holds a command that a rule matches in any of its forms.
func (j *judge) applyRules(c *shell.Command, forms ...[]string) {
	for _, r := range j.scope.Rules {
		if slices.ContainsFunc(forms, r.matches) {
			j.hold(Verdict{r.Decision, fmt.Sprintf("%s is held by the rule %q in [[guard.command]]\nhelp: %s", quote(c), r.Command, r.Reason)})
		}
	}
}

func (r Rule) matches(args []string) bool {
	pattern := strings.Fields(r.Command)
	if len(pattern) > 0 && !strings.Contains(pattern[0], "/") {
		args = slices.Concat([]string{shell.Program(args[0])}, args[1:])
	} else if len(pattern) > 0 {
		pattern[0], args = path.Clean(pattern[0]), slices.Concat([]string{path.Clean(args[0])}, args[1:])
	}
	return wildcard(pattern, args, "*", func(p, word string) bool {
		return wildcard([]byte(strings.Trim(p, `"'`)), []byte(word), '*', func(a, b byte) bool { return a == b })
	})
}

// wildcard matches a list against a pattern in which star stands for any number of items.
func wildcard[T comparable](pattern, items []T, star T, same func(p, item T) bool) bool {
	p, i, lastStar, resume := 0, 0, -1, 0
	for i < len(items) {
		switch {
		case p < len(pattern) && pattern[p] == star:
			lastStar, resume = p, i
			p++
		case p < len(pattern) && same(pattern[p], items[i]):
			p, i = p+1, i+1
		case lastStar >= 0:
			resume++
			p, i = lastStar+1, resume
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(item T) bool { return item != star })
}
