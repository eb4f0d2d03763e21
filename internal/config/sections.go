package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/loop"
)

var sectionKeys = map[string][]string{
	"guard":  {"protect", "secret", "off", "command"},
	"limits": {"nudge", "hand_over", "holds"},
	"trace":  {"enabled"},
	"edit":   {"mend"},
}

// readSection reads a table that does not repeat. A fault costs only its key, or its item of a list.
func (f *file) readSection(t table) {
	for _, field := range t.fields {
		f.readKey(t.name, field)
	}
}

func (f *file) readKey(section string, field field) {
	switch name := section + "." + field.key; {
	case slices.Contains(topKeys, field.key):
		f.complain(field.line, field.key+" is left out; it belongs at the top of the file, before the first table")
	case !slices.Contains(sectionKeys[section], field.key):
		f.complain(field.line, fmt.Sprintf("unknown key %q is left out; %s", field.key, suggest(field.key, sectionKeys[section])))
	case name == "guard.command":
		if !f.readInline(name, field) {
			f.complain(field.line, "command is left out; start each rule with a line [[guard.command]]")
		}
	case name == "guard.off":
		f.readRulesOff(field)
	case section == "guard":
		f.readGuarded(field)
	case section == "limits":
		f.readLimit(field)
	default:
		if on, ok := f.boolean(field); ok && section == "trace" {
			f.noTrace = !on
		} else if ok {
			f.noMend = !on
		}
	}
}

func (f *file) boolean(field field) (value, ok bool) {
	if ok = field.text == "true" || field.text == "false"; !ok {
		f.complain(field.line, field.key+" is left out, because it must be true or false")
	}
	return field.text == "true", ok
}

func (f *file) readGuarded(field field) {
	items, ok := field.strings()
	if !ok {
		f.complain(field.line, field.key+` is left out, because it must be a list of globs, as in ["migrations/**"]`)
	}
	for _, item := range items {
		switch glob, err := parseGlob(item.text, field.key == "secret"); {
		case err != nil:
			f.complain(item.line, fmt.Sprintf("an item of %s is left out: %v", field.key, err))
		case strings.HasPrefix(glob, "!"):
			f.choose(publicChoice(glob, item.line))
		case field.key == "secret":
			f.guard.Secret = append(f.guard.Secret, glob)
		default:
			f.guard.Protect = append(f.guard.Protect, glob)
		}
	}
}

func (f *file) readRulesOff(field field) {
	items, ok := field.strings()
	if !ok {
		f.complain(field.line, `off is left out, because it must be a list of default rules, as in ["volumes"]`)
	}
	for _, item := range items {
		if ids := guard.DefaultRuleIDs(); slices.Contains(ids, item.text) {
			f.choose(ruleOffChoice(item.text, item.line))
		} else {
			f.complain(item.line, fmt.Sprintf("unknown default rule %q is left out; %s", item.text, suggest(item.text, ids)))
		}
	}
}

var defaultLimits = Limits{Limits: loop.Limits{Nudge: 3, HandOver: 5}, Holds: 3}

// mostHolds keeps the gate's cap below the one at which a host overrides it.
const mostHolds = 8

func (f *file) readLimit(field field) {
	least, most := 2, 1000
	if field.key == "holds" {
		least, most = 1, mostHolds
	}
	n, err := strconv.Atoi(field.text)
	if err != nil || field.kind != unstable.Integer || n != 0 && n < least || n > most {
		f.complain(field.line, fmt.Sprintf("%s is left out, because it must be a whole number from %d to %d, or 0 to turn it off", field.key, least, most))
		return
	}
	f.choose(limitChoice(field.key, n, field.line))
}
