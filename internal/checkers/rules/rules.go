package rules

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A Rule is a convention: some text or some import that must not appear.
type Rule struct {
	ID string
	// Paths are globs over whole paths, and those that start with "!" exclude.
	// With none that include, the rule is for every file.
	Paths []string
	// A rule has one of Pattern and ForbidImport.
	//
	// Pattern is a regular expression. It is tried on each line, unless it
	// holds `\n` or sets the flag s: then it is tried on the whole file.
	// ForbidImport is a glob over import paths as they are written.
	Pattern, ForbidImport string
	// Message says what is wrong, and Help what to do instead.
	Message, Help string
}

// Validate says what is wrong with a rule, if anything is.
func (r Rule) Validate() error {
	_, err := compile(r)
	return err
}

// New gives the checker of some valid rules and of those built in: merge-conflict
// markers, and comments that stand in for code that an edit left out.
func New(rules []Rule) lint.Checker {
	var set ruleSet
	for _, r := range rules {
		if c, err := compile(r); err == nil {
			set = append(set, c)
		}
	}
	return &fileChecker{name: "rules", kind: lint.Lint, concerns: set.concerns, examine: set.examine}
}

type compiled struct {
	Rule
	pattern   *regexp.Regexp // nil for a rule about imports
	wholeFile bool
}

var spansLines = lazy.Regexp(`(^|[^\\])(\\\\)*\\n|\n|\(\?[imU]*s`)

func compile(r Rule) (c compiled, err error) {
	switch {
	case strings.TrimSpace(r.ID) == "":
		return c, errors.New("it has no id")
	case strings.TrimSpace(r.Message) == "":
		return c, errors.New("it has no message")
	case (r.Pattern == "") == (r.ForbidImport == ""):
		return c, errors.New("it needs either pattern or forbid_import, and not both")
	}
	c = compiled{Rule: r, wholeFile: spansLines().MatchString(r.Pattern)}
	if r.Pattern == "" {
		return c, nil
	}
	if c.pattern, err = regexp.Compile(r.Pattern); err != nil {
		return c, err
	}
	if c.pattern.MatchString("") && c.pattern.MatchString("\x00") {
		return c, errors.New("its pattern matches every line")
	}
	if c.wholeFile {
		c.pattern, err = regexp.Compile("(?m)" + r.Pattern)
	}
	return c, err
}

// settingsFile spells out what the rules forbid, so they do not apply to it.
const settingsFile = ".squiggle.toml"

// Covers reports whether the rule is for a file.
func (r Rule) Covers(name string) bool {
	var limited, included bool
	for _, glob := range r.Paths {
		if rest, excludes := strings.CutPrefix(glob, "!"); !excludes {
			limited, included = true, included || doublestar.MatchUnvalidated(glob, name)
		} else if doublestar.MatchUnvalidated(rest, name) {
			return false
		}
	}
	return (included || !limited) && name != settingsFile
}

// find gives the offsets at which a file breaks the rule.
func (c compiled) find(src *source, imports func() []lang.Import) (offsets []int) {
	switch {
	case c.pattern == nil:
		for _, imported := range imports() {
			if importMatches(c.ForbidImport, imported, lang.Of(src.path).Family) {
				offsets = append(offsets, imported.Offset)
			}
		}
	case c.wholeFile:
		for _, match := range c.pattern.FindAllStringIndex(src.text, -1) {
			offsets = append(offsets, match[0])
		}
	default:
		for start, line := range src.lines {
			if match := c.pattern.FindStringIndex(line); match != nil {
				offsets = append(offsets, start+match[0])
			}
		}
	}
	return offsets
}

// moduleSeparators are for the families in which naming a module also names those around it.
var moduleSeparators = map[lang.Family]string{lang.Python: ".", lang.Rust: "::"}

func importMatches(glob string, imported lang.Import, family lang.Family) bool {
	separator, name := moduleSeparators[family], imported.Path
	if separator == "" {
		return doublestar.MatchUnvalidated(glob, name)
	}
	if imported.Name != "" && imported.Name != "*" {
		name = strings.TrimSuffix(name, ".") + "." + imported.Name
	}
	glob, name = strings.ReplaceAll(glob, separator, "/"), strings.ReplaceAll(name, separator, "/")
	return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
}

// report gives at most one diagnostic for a line.
func (r Rule) report(src *source, offsets []int) (list []lint.Diagnostic) {
	for _, offset := range offsets {
		d := src.at(offset)
		d.Checker, d.Code, d.Message, d.Help = "rule", r.ID, oneLine(r.Message), oneLine(r.Help)
		list = append(list, d)
	}
	return slices.CompactFunc(list, func(a, b lint.Diagnostic) bool { return a.Line == b.Line })
}

type ruleSet []compiled

func (set ruleSet) concerns(name string) bool {
	return !isSample(name) || slices.ContainsFunc(set, func(c compiled) bool { return c.Covers(name) })
}

func (set ruleSet) examine(src *source) (list []lint.Diagnostic, _ string) {
	if !isSample(src.path) {
		list = append(conflictRule.report(src, conflicts(src)), placeholderRule.report(src, placeholders(src))...)
	}
	imports := sync.OnceValue(func() []lang.Import { return lang.Of(src.path).Imports(src.text) })
	for _, c := range set {
		if c.Covers(src.path) {
			list = append(list, c.report(src, c.find(src, imports))...)
		}
	}
	return list, ""
}
