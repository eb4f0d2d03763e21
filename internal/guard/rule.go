package guard

import (
	"errors"
	"fmt"
	"strings"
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
