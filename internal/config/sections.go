package config

import (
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
	switch name := section + "." + field.Key; {
	case slices.Contains(topKeys, field.Key):
		f.report(field.Line, field.Key+" is left out; it belongs at the top of the file, before the first table")
	case !slices.Contains(sectionKeys[section], field.Key):
		f.reportf(field.Line, "unknown key %q is left out; %s", field.Key, suggest(field.Key, sectionKeys[section]))
	case name == "guard.command":
		if !f.readInline(name, field) {
			f.report(field.Line, "command is left out; start each rule with a line [[guard.command]]")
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
	if ok = field.Text == "true" || field.Text == "false"; !ok {
		f.report(field.Line, field.Key+" is left out, because it must be true or false")
	}
	return field.Text == "true", ok
}

func (f *file) readGuarded(field field) {
	for _, item := range f.list(field, `globs, as in ["migrations/**"]`) {
		switch glob, err := parseGlob(item.Text, field.Key == "secret"); {
		case err != nil:
			f.reportf(item.Line, "an item of %s is left out: %v", field.Key, err)
		case strings.HasPrefix(glob, "!"):
			f.choose(publicChoice(glob, item.Line))
		case field.Key == "secret":
			f.guard.Secret = append(f.guard.Secret, glob)
		default:
			f.guard.Protect = append(f.guard.Protect, glob)
		}
	}
}

func (f *file) readRulesOff(field field) {
	for _, item := range f.list(field, `default rules, as in ["volumes"]`) {
		if ids := guard.DefaultRuleIDs(); slices.Contains(ids, item.Text) {
			f.choose(ruleOffChoice(item.Text, item.Line))
		} else {
			f.reportf(item.Line, "unknown default rule %q is left out; %s", item.Text, suggest(item.Text, ids))
		}
	}
}

var defaultLimits = Limits{Limits: loop.Limits{Nudge: 3, HandOver: 5}, Holds: 3}

// mostHolds keeps the gate's cap below the one at which a host overrides it.
const mostHolds = 8

func (f *file) readLimit(field field) {
	least, most := 2, 1000
	if field.Key == "holds" {
		least, most = 1, mostHolds
	}
	n, err := strconv.Atoi(field.Text)
	if err != nil || field.Kind != unstable.Integer || n != 0 && n < least || n > most {
		f.reportf(field.Line, "%s is left out, because it must be a whole number from %d to %d, or 0 to turn it off", field.Key, least,
			most)
		return
	}
	f.choose(limitChoice(field.Key, n, field.Line))
}
