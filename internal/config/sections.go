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

// sectionKeys has the keys of the tables that do not repeat. The one with no name is the top of the file.
var sectionKeys = map[string][]string{
	"":       slices.Concat(topKeys, entryKinds, sections),
	"guard":  {"protect", "secret", "off", "command"},
	"limits": {"nudge", "hand_over", "holds"},
	"trace":  {"enabled"},
	"edit":   {"mend"},
	"tests":  {"enabled"},
}

// readKey reads a key of a table that does not repeat. A fault costs only that key, or its item of a list.
func (f *file) readKey(section string, field field) {
	first, rest, dotted := strings.Cut(field.Key, ".")
	switch name := strings.TrimPrefix(section+"."+field.Key, "."); {
	case section == "" && dotted && slices.Contains(sections, first):
		field.Key = rest
		f.readKey(first, field)
	case section != "" && slices.Contains(topKeys, field.Key):
		f.report(field.Line, field.Key+" is left out; it belongs at the top of the file, before the first table")
	case !slices.Contains(sectionKeys[section], field.Key):
		f.reportf(field.Line, "unknown key %q is left out; %s", field.Key, suggest(field.Key, sectionKeys[section]))
	case slices.Contains(sections, name), slices.Contains(entryKinds, name):
		f.readInline(name, field)
	case name == "version":
		f.readVersion(field)
	case name == "disable":
		for _, item := range f.list(field, `checkers' names, as in ["ruff"]`) {
			f.exempt(Grant{Kind: "disable", Name: item.Text}, field.Line, "stays on, because turning a checker off", item.Text,
				func(s *Settings) *[]string { return &s.Disable })
		}
	case name == "guard.off":
		f.readRulesOff(field)
	case section == "guard":
		f.readGuarded(field)
	case section == "limits":
		f.readLimit(field)
	case section == "tests":
		if !f.boolean(field, true) {
			f.choose(choice{Grant{Kind: "tests", Name: "enabled = false"}, field.Line, "tests still run at a stop, because turning them off",
				func(s *Settings) bool { return !s.NoTests }, func(s *Settings) { s.NoTests = true }})
		}
	case section == "trace":
		f.noTrace = !f.boolean(field, true)
	default:
		f.noMend = !f.boolean(field, true)
	}
}

// readInline reads a section that is written as an inline table, or entries as a list of them.
func (f *file) readInline(name string, field field) {
	switch isSection := slices.Contains(sections, name); {
	case isSection && field.Kind == unstable.InlineTable:
		f.readTable(table{name, field.Line, false, field.Items})
	case isSection:
		f.reportf(field.Line, "%q is left out; put its keys under a line [%s]", name, name)
	case field.Kind == unstable.Array && allOf(field.Items, unstable.InlineTable):
		for _, item := range field.Items {
			f.readTable(table{name, item.Line, true, item.Items})
		}
	default:
		f.reportf(field.Line, "%q is left out; start each %s with a line [[%s]]", field.Key, name, name)
	}
}

func (f *file) readVersion(field field) {
	switch n, err := strconv.Atoi(field.Text); {
	case err != nil || field.Kind != unstable.Integer || n < 1:
		f.reportf(field.Line, "version must be a whole number, as in version = %d", formatVersion)
	case n > formatVersion:
		f.reportf(field.Line, "the file is of version %d, and this squiggle knows only version %d; "+
			"it uses what it understands, and an upgrade will read the rest", n, formatVersion)
	}
}

func (f *file) boolean(field field, otherwise bool) bool {
	if field.Text != "true" && field.Text != "false" {
		f.report(field.Line, field.Key+" is left out, because it must be true or false")
		return otherwise
	}
	return field.Text == "true"
}

func (f *file) readGuarded(field field) {
	for _, item := range f.list(field, `globs, as in ["migrations/**"]`) {
		switch glob, err := parseGlob(item.Text, field.Key == "secret"); {
		case err != nil:
			f.reportf(item.Line, "an item of %s is left out: %v", field.Key, err)
		case strings.HasPrefix(glob, "!"):
			f.exempt(Grant{Kind: "allow reading", Name: glob[1:]}, item.Line, "stays secret, because an exception", glob,
				func(s *Settings) *[]string { return &s.Guard.Secret })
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
			f.exempt(Grant{Kind: "turn off guard rule", Name: item.Text}, item.Line, "stays on, because turning a rule off", item.Text,
				func(s *Settings) *[]string { return &s.Guard.Off })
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
	value := func(s *Settings) *int {
		return map[string]*int{"nudge": &s.Limits.Nudge, "hand_over": &s.Limits.HandOver, "holds": &s.Limits.Holds}[field.Key]
	}
	loosens := func(s *Settings) bool {
		if field.Key == "holds" {
			return n < *value(s)
		}
		return *value(s) != 0 && (n == 0 || n > *value(s))
	}
	grant := Grant{Kind: "limit", Name: fmt.Sprintf("%s = %d", field.Key, n)}
	f.choose(choice{grant, field.Line, field.Key + " stays as it was, because a looser limit", loosens, func(s *Settings) { *value(s) = n }})
}
