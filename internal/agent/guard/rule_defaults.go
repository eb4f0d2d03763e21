package guard

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"squiggle/internal/shell"
)

// DefaultRules is the text of the rules that hold with no settings.
//
//go:embed rules.toml
var DefaultRules string

// dryRuns is added to each default rule's Unless. Where -h names a host, a word follows it.
var dryRuns = []string{"* {--help,-help,--dry-run,--dryrun,--pretend} *", "* --dry-run={true,client,server} *", "* -h", "* help *"}

// npmDryRuns takes its place for npm, which keeps a --dry-run before "--" to itself and runs the script all the same.
var npmDryRuns = []string{"npm * {--help,-h} *", "npm * -- * {--dry-run,--dryrun,--pretend} *"}

// defaults has the rules by the bare name of each program that they match, so that other commands cost one lookup.
var defaults = sync.OnceValue(loadDefaults)

func loadDefaults() map[string][]Rule {
	var file struct{ Guard struct{ Command []Rule } }
	if err := toml.NewDecoder(strings.NewReader(DefaultRules)).DisallowUnknownFields().Decode(&file); err != nil {
		panic(err)
	}
	byProgram := map[string][]Rule{}
	for _, r := range file.Guard.Command {
		patterns := map[string][]string{}
		for _, pattern := range r.Match {
			first, _, _ := strings.Cut(pattern, " ")
			for _, name := range shell.Braces(first) {
				patterns[name] = append(patterns[name], pattern)
			}
		}
		for name, match := range patterns {
			own := r
			own.Match, own.Unless = match, slices.Concat(r.Unless, dryRuns)
			if name == "npm" {
				own.Unless = slices.Concat(r.Unless, npmDryRuns)
			}
			byProgram[name] = append(byProgram[name], own)
		}
	}
	return byProgram
}

func defaultsFor(forms [][]string) (rules []Rule) {
	for _, form := range forms {
		rules = append(rules, defaults()[shell.Program(form[0])]...)
	}
	return rules
}

// DefaultRuleIDs lists the names by which default rules are turned off.
func DefaultRuleIDs() (ids []string) {
	for _, rules := range defaults() {
		for _, r := range rules {
			ids = append(ids, r.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
