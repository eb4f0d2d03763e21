package access

import (
	"regexp"
	"strings"

	"squiggle/internal/message"
)

// A commandRule is a Bash(...) entry of a deny or ask list.
type commandRule struct {
	text, source string
	list         string // "denies" or "asks about"
	pattern      *regexp.Regexp
}

// restrictCommands takes in the rules for the shell of a deny or ask list.
func (p *Policy) restrictCommands(s source, list []string, verb string) {
	for _, text := range list {
		if pattern, ok := parseRule(text, "Bash"); ok {
			p.commands = append(p.commands, commandRule{text, s.path, verb, commandPattern(pattern)})
		}
	}
}

// commandPattern compiles a rule in which "*" is any text. A final " *" or ":*" is any more words, or none.
func commandPattern(pattern string) *regexp.Regexp {
	pattern, end := strings.ToValidUTF8(strings.Join(strings.Fields(pattern), " "), ""), "$"
	if strings.HasSuffix(pattern, ":*") || strings.HasSuffix(pattern, " *") {
		pattern, end = pattern[:len(pattern)-2], "($|[ :])"
	}
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + end)
}

// Commands returns an error if a Bash deny or ask rule of the host matches one of a line's simple
// commands. If those are not the whole line, any such rule may, and it returns an error too.
func (p *Policy) Commands(commands []string, whole bool) error {
	const help = "use another command, or run this one with the host's own shell tool"
	for _, r := range p.commands {
		for _, command := range commands {
			if r.pattern.MatchString(strings.Join(strings.Fields(command), " ")) {
				return message.New("%q may not be run here: %s %s %s", command, p.show(r.source), r.list, r.text).WithHelp(help)
			}
		}
	}
	if !whole && len(p.commands) > 0 {
		return message.New("the command may not be run here: it cannot be compared with the Bash rules in %s",
			p.show(p.commands[0].source)).WithHelp(help)
	}
	return nil
}
