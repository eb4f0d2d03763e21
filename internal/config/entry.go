package config

import (
	"errors"
	"fmt"
	resyntax "regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/lazy"
	"squiggle/internal/words"
)

// An entry reads the keys of one of the tables that repeat.
type entry struct {
	file   *file
	table  table
	fields map[string]field
	// dropped is set by the first fault that costs the whole entry. What is
	// missing after that may follow from it, and goes unsaid.
	dropped bool
}

// optional are the keys without which an entry still means what was intended.
var optional = []string{"help", "timeout", "install"}

func (f *file) newEntry(t table, keys ...string) *entry {
	e := &entry{file: f, table: t, fields: map[string]field{}}
	has := func(key string) bool {
		return slices.ContainsFunc(t.fields, func(other field) bool { return other.Key == key })
	}
	for _, field := range t.fields {
		_, twice := e.fields[field.Key]
		if !twice && slices.Contains(keys, field.Key) {
			e.fields[field.Key] = field
			continue
		}
		meant := nearest(field.Key, keys)
		switch unknown := fmt.Sprintf("unknown key %q", field.Key); {
		case twice:
			e.drop(field.Line, field.Key+" is set twice")
		case slices.Contains(topKeys, field.Key):
			f.report(field.Line, field.Key+" is left out; it belongs at the top of the file, before the first table")
		case meant != "" && !has(meant) && !slices.Contains(optional, meant), meant == "" && !has("paths") && !has("languages") &&
			slices.Contains(keys, "paths"):
			// Without the key that was meant, the entry could apply too widely.
			e.drop(field.Line, unknown+"; "+suggest(field.Key, keys))
		default:
			f.report(field.Line, unknown+" is left out; "+suggest(field.Key, keys))
		}
	}
	return e
}

func (e *entry) drop(line int, reason string) {
	e.file.report(line, "this "+e.table.name+" is left out: "+reason)
	e.dropped = true
}

// require drops the entry unless a condition on it as a whole holds.
func (e *entry) require(holds bool, reason string) {
	if !holds && !e.dropped {
		e.drop(e.table.line, reason)
	}
}

// stands reports whether the entry is kept, given the result of a check of it as a whole.
func (e *entry) stands(fault error) bool {
	e.require(fault == nil, fmt.Sprint(fault))
	return !e.dropped
}

// reject drops the entry for the value of a key.
func (e *entry) reject(key, reason string) { e.drop(e.fields[key].Line, key+" "+reason) }

func (e *entry) text(key string) string {
	switch field, ok := e.fields[key]; {
	case !ok || field.Kind == unstable.String:
		return field.Text
	case slices.Contains(optional, key):
		e.file.report(field.Line, key+" is left out, because it must be one string, in quotes")
	default:
		e.reject(key, "must be one string, in quotes")
	}
	return ""
}

func (e *entry) items(key string) []field {
	field, given := e.fields[key]
	items, ok := stringsOf(field)
	if given && !ok {
		e.reject(key, "must be a list of strings")
	}
	return items
}

func (e *entry) list(key string) (list []string) {
	for _, item := range e.items(key) {
		list = append(list, item.Text)
	}
	return list
}

func (e *entry) paths() (globs []string) {
	for _, item := range e.items("paths") {
		glob, err := parseGlob(item.Text, true)
		if err != nil {
			e.drop(item.Line, err.Error())
		}
		globs = append(globs, glob)
	}
	if field, given := e.fields["paths"]; given && len(globs) == 0 && !e.dropped {
		e.drop(field.Line, "paths is empty")
	}
	return globs
}

func includesAny(globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return !strings.HasPrefix(glob, "!") })
}

func (e *entry) glob(key string) string {
	text := e.text(key)
	if !doublestar.ValidatePattern(text) {
		e.reject(key, "is not a valid glob")
	}
	return text
}

// parseGlob gives a glob in one spelling: from the root, with no "./", and a folder's ending in "**".
func parseGlob(text string, mayExclude bool) (string, error) {
	glob, excludes := strings.CutPrefix(text, "!")
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	switch {
	case windowsSeparator().MatchString(glob):
		return "", fmt.Errorf("the glob '%s' must use / between folders", text)
	case glob == "" || !doublestar.ValidatePattern(glob):
		return "", fmt.Errorf("%q is not a valid glob", text)
	case excludes && !mayExclude:
		return "", fmt.Errorf("%q excludes with !, which is not possible here", text)
	case excludes:
		return "!" + glob, nil
	}
	return glob, nil
}

// windowsSeparator matches a backslash that escapes nothing a file's name is likely to hold.
var windowsSeparator = lazy.Regexp(`\\[\w*.]`)

// command gives a program and its arguments. They never pass through a shell, so one string is only a program.
func (e *entry) command() []string {
	argv := e.list("command")
	if field := e.fields["command"]; field.Kind == unstable.String && strings.ContainsAny(field.Text, " \t") {
		e.reject("command", "must be a list of words, as in "+listOf(strings.Fields(field.Text)))
	}
	e.require(len(argv) > 0 && argv[0] != "", "it has no command")
	return argv
}

// expression gives a regular expression, or "" if there is no valid one.
func (e *entry) expression(key string) string {
	text := e.text(key)
	_, err := resyntax.Parse(text, resyntax.Perl)
	if failure, ok := errors.AsType[*resyntax.Error](err); ok {
		const hint = "the syntax is RE2, which has no lookaround or backreferences, and a backslash makes punctuation literal"
		e.reject(key, fmt.Sprintf("is not a valid regular expression (%s: `%s`); %s", failure.Code, failure.Expr, hint))
		return ""
	} else if strings.Contains(text, "\b") {
		e.reject(key, `holds a backspace, which is what \b means in double quotes; use 'single quotes'`)
	}
	return text
}

// listOf shows words as a list, in ASCII.
func listOf(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.QuoteToASCII(word)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// synonyms are what other tools call our keys.
var synonyms = map[string]string{
	"files": "paths", "glob": "paths", "globs": "paths", "include": "paths",
	"regex": "pattern", "regexp": "pattern", "match": "pattern",
	"cmd": "command", "run": "command", "msg": "message", "hint": "help", "fix": "help",
	"name": "id", "id": "name", "import": "forbid_import",
}

// suggest names the word that was probably meant, or else all that are valid.
func suggest(word string, valid []string) string {
	if meant := nearest(word, valid); meant != "" {
		return fmt.Sprintf("the nearest valid spelling is %q", meant)
	}
	return "the valid ones are " + strings.Join(valid, ", ")
}

// nearest gives the valid word that is a typo away from another, or "".
func nearest(word string, valid []string) (best string) {
	word = strings.ToLower(word)
	if slices.Contains(valid, synonyms[word]) {
		return synonyms[word]
	}
	limit := min(1+len(word)/4, 3)
	for _, candidate := range valid {
		if d := words.Distance(word, candidate); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}
