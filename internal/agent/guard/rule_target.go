package guard

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// A TestScope says when a rule lets a command pass because it is aimed at what tests use.
type TestScope string

const (
	// AnyTest is for a command with one target, which an argument, a wrapper or a variable may name.
	AnyTest TestScope = "any"
	// AllTests is for a command whose targets are the operands after those that the pattern names.
	AllTests TestScope = "all"
)

func (in invocation) spares(scope TestScope, pattern string, args []string) bool {
	switch scope {
	case AnyTest:
		return in.targetsTests(nil)
	case AllTests:
		p, end := newWordPattern(pattern), 1
		for !p.matchesCommand(in.Command, args[:end]) {
			end++
			if end > min(len(args), maxLeadingWords) {
				return false
			}
		}
		targets := shell.ParseLeading(args[end:], "").Operands
		if i := slices.IndexFunc(targets, func(word string) bool { return strings.HasPrefix(word, "-") }); i >= 0 {
			targets = targets[:i]
		}
		return len(targets) > 0 && !slices.ContainsFunc(targets, func(word string) bool { return !isTestName(word) })
	}
	return false
}

const (
	maxLeadingWords = 64
	// The values of these options, and variables with these words, say who connects and not to what.
	loginOptions = "-U -u -a --user --username --password --pass"
	loginWords   = "user username password pass pwd pguser pgpassword"
	// Variables with these words choose a database.
	targetWords = "env environment database db dbname pgdatabase url uri dsn settings profile profiles project"
)

var (
	mentionedVariable = lazy.Regexp(`\$\{?(\w+)`)
	urlLogin          = lazy.Regexp(`[^/=]*@`)
)

// targetsTests reports whether the command names something for tests, and nothing for production. It passes over some words.
func (in invocation) targetsTests(ignored []string) bool {
	var names []string
	words := slices.Concat(in.outer, in.forms[0][1:])
	for i, word := range words {
		key, value, assigns := strings.Cut(word, "=")
		switch {
		case slices.Contains(ignored, word), strings.ContainsAny(word, " \n"), i > 0 && shell.Among(words[i-1], loginOptions):
		case assigns && hasWord(key, loginWords), len(word) > 2 && shell.Among(word[:2], "-U -u -p"):
		case assigns && !strings.Contains(key, ":"):
			names = append(names, targetName(value))
		default:
			names = append(names, targetName(word))
		}
	}
	for _, pair := range in.Variables() {
		if key, value, _ := strings.Cut(pair, "="); hasWord(key, targetWords) && !hasWord(key, loginWords+" test virtual") {
			names = append(names, targetName(value))
		}
	}
	for _, found := range mentionedVariable().FindAllStringSubmatch(in.Source, maxLeadingWords) {
		if hasWord(found[1], targetWords) && !hasWord(found[1], loginWords) {
			names = append(names, found[1])
		}
	}
	isLive := func(name string) bool { return hasWord(name, "prod production") }
	return slices.ContainsFunc(names, isTestName) && !slices.ContainsFunc(names, isLive)
}

// targetName leaves out the login of an address, and the folders of an absolute path.
func targetName(word string) string {
	if path.IsAbs(word) {
		return path.Base(word)
	}
	return urlLogin().ReplaceAllString(word, "")
}
