package guard

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"squiggle/internal/shell"
)

// A Rule is a verdict on the commands that match it: an entry of [[guard.command]], from the settings or the defaults.
type Rule struct {
	ID string // may be empty, and may be shared
	// Match are patterns for all the words of a simple command, in any of its forms.
	Match []string
	// Statement, if there are any, are patterns of which one must match a statement that the command is given.
	Statement []string
	// Unless are patterns, for the command or for that statement, that let it pass.
	Unless     []string
	UnlessTest TestScope `toml:"unless_test"`
	Decision   Decision
	Reason     string
}

// Validate reports what is wrong with a rule, by the names that it has in the settings.
func (r Rule) Validate() error {
	isEmpty := func(pattern string) bool { return len(newWordPattern(pattern).words) == 0 }
	isVast := func(pattern string) bool {
		return slices.ContainsFunc(strings.Fields(pattern), func(word string) bool { return shell.Braces(word) == nil })
	}
	several := slices.IndexFunc(r.Match, func(m string) bool { return strings.ContainsAny(m, "|;\n") || strings.Contains(m, "&&") })
	switch {
	case len(r.Match) == 0 || slices.ContainsFunc(r.Match, isEmpty):
		return errors.New(`match is empty; give the words of a command, such as "terraform apply *"`)
	case slices.ContainsFunc(slices.Concat(r.Match, r.Statement, r.Unless), isVast):
		return errors.New("a word of a pattern has too many alternatives; use * or several patterns")
	case several >= 0:
		return fmt.Errorf("match %q has more than one command; give each its own rule", r.Match[several])
	case slices.ContainsFunc(r.Statement, isEmpty):
		return errors.New(`statement is empty; give its words, such as "drop table *"`)
	case slices.ContainsFunc(r.Unless, isEmpty):
		return errors.New(`unless has a pattern with no command; write it as "* --dry-run *" or "APP_ENV=test *"`)
	case r.UnlessTest != "" && r.UnlessTest != AnyTest && r.UnlessTest != AllTests:
		return fmt.Errorf(`unless_test is %q; it must be "any" or "all"`, r.UnlessTest)
	case r.Decision != Ask && r.Decision != Deny:
		return fmt.Errorf(`decision is %q; it must be "ask" or "deny"`, r.Decision)
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("reason is empty; say why, and what to do instead")
	}
	return nil
}

// An invocation is a command as rules see it.
type invocation struct {
	*shell.Command
	forms [][]string
	// outer are the words that led to another machine or a container, or nil for a command that runs here.
	outer []string
}

// applyRules holds a command that a rule matches in any of its forms.
func (j *judge) applyRules(c *shell.Command, forms ...[]string) {
	j.applyRulesTo(invocation{Command: c, forms: forms})
}

func (j *judge) applyRulesTo(in invocation) {
	if launched := shell.Launched(in.forms[len(in.forms)-1]); len(launched) > 0 {
		in.forms = append(slices.Clip(in.forms), launched)
	}
	for _, r := range j.scope.Rules {
		if pattern, what, held := j.holds(r, in); held {
			if r.ID != "" {
				pattern = r.ID
			}
			j.hold(finding{r.Decision, fmt.Sprintf("%s is held by the rule %q in [[guard.command]]", what, pattern), r.Reason})
		}
	}
	for _, r := range defaultsFor(in.forms) {
		if _, what, held := j.holds(r, in); held && !slices.Contains(j.scope.RulesOff, r.ID) {
			j.hold(finding{r.Decision, fmt.Sprintf("%s is held by the default rule %q", what, r.ID), r.Reason})
		}
	}
	j.followRemote(in)
}

// holds reports whether a rule holds a command, by which pattern, and names what it holds.
func (j *judge) holds(r Rule, in invocation) (pattern, what string, held bool) {
	pattern, args := in.find(r.Match)
	if args == nil {
		return "", "", false
	}
	if _, excepted := in.find(r.Unless); excepted != nil {
		return "", "", false
	}
	if len(r.Statement) == 0 {
		return pattern, quote(in.Command), !in.spares(r.UnlessTest, pattern, args)
	}
	script := j.scriptOf(in, args)
	wanted, excepted := statementPatterns(r.Statement), statementPatterns(r.Unless)
	for _, s := range script.statements {
		if j.ctx.Err() != nil {
			break
		}
		if s.matches(wanted) && !s.matches(excepted) && (r.UnlessTest == "" || !script.isForTests(s)) {
			return pattern, quote(in.Command) + " would run " + s.String() + ", which", true
		}
	}
	return "", "", false
}

// find returns the first of some patterns that matches, and the form that it matches, or nil.
func (in invocation) find(patterns []string) (pattern string, args []string) {
	for _, pattern := range patterns {
		p := newWordPattern(pattern)
		for _, form := range in.forms {
			if p.matchesCommand(in.Command, form) {
				return pattern, form
			}
		}
	}
	return "", nil
}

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
