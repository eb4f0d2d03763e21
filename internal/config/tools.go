package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Builtin gives the checkers and servers that come with squiggle, as settings. They are read on first use.
var Builtin = sync.OnceValue(func() *Settings {
	f := parse(input{name: "builtin.toml", raw: declared.Builtin})
	return &Settings{Checkers: layer(f.checkers, nil, record{}), Servers: layer(f.servers, nil, record{}), Problems: f.sentences()}
})

var toolKeys = []string{
	"name", "paths", "languages", "roots", "requires", "unless", "inputs", "command", "env", "private_home", "writable",
	"adapter", "passive", "optional", "install", "packages", "programs", "toolchains",
}

func (f *file) readChecker(t table) {
	own := []string{"format", "pattern", "kind", "syntax", "skip", "ignore", "stops", "reads", "copy", "minimum", "version_argument"}
	e := f.newEntry(t, slices.Concat(toolKeys, own)...)
	c := Checker{
		Kind: lint.Kind(e.oneOf("kind", "lint", "type", "syntax")), Reads: e.oneOf("reads", "all", "sources", "file"), Copy: e.flag("copy"),
		Syntax: e.expression("syntax"), Skip: e.expression("skip"), Ignore: e.expression("ignore"), Stops: e.flag("stops"),
		Minimum: e.list("minimum"), Version: e.text("version_argument"),
	}
	for _, source := range c.Minimum {
		_, pattern, _ := strings.Cut(source, ":")
		if re, err := regexp.Compile(pattern); err != nil || re.NumSubexp() != 1 {
			e.reject("minimum", `must be a file's name, a colon, and a regular expression with one group`)
		}
	}
	switch c.Pattern = e.expression("pattern"); {
	case c.Pattern == "":
		c.Format = cmp.Or(e.oneOf("format", "gnu", "sarif"), "gnu")
	case cmp.Or(e.text("format"), "regex") != "regex":
		e.reject("format", "cannot be given together with pattern")
	case !locates(c.Pattern):
		e.reject("pattern", "needs the groups (?P<path>...), (?P<line>...) and (?P<message>...)")
	}
	c.Tool = e.tool()
	f.checkers = keep(e, f.checkers, c, slices.Concat(c.Paths, c.Languages))
}

// locates reports whether a pattern has the groups that make a line of output a diagnostic.
func locates(pattern string) bool {
	re, _ := resyntax.Parse(pattern, resyntax.Perl) // it is valid
	has := func(group string) bool { return slices.Contains(re.CapNames(), group) }
	return (has("path") || has("file")) && has("line") && has("message")
}

func (f *file) readServer(t table) {
	e := f.newEntry(t, slices.Concat(toolKeys, []string{"language", "options", "settings", "symbols_only"})...)
	s := Server{Tool: e.tool(), Language: e.text("language"), Options: e.object("options"), Settings: e.object("settings")}
	s.SymbolsOnly = e.flag("symbols_only")
	if len(s.Languages) == 0 {
		s.Language = cmp.Or(s.Language, s.Name)
	}
	f.servers = keep(e, f.servers, s, slices.Concat(s.Paths, s.Languages))
}

func (e *entry) tool() declared.Tool {
	t := declared.Tool{
		Name: e.text("name"), Languages: e.languages("languages"), Paths: e.paths(),
		Roots: e.list("roots"), Requires: e.list("requires"), Unless: e.list("unless"), Inputs: e.list("inputs"),
		Env: e.list("env"), PrivateHome: e.flag("private_home"), Writable: e.list("writable"), Adapter: e.text("adapter"),
		Optional: e.flag("optional"), Install: e.text("install"), Packages: e.list("packages"),
		Programs: e.list("programs"), Toolchains: e.languages("toolchains"), Command: e.command(), Passive: e.flag("passive"),
	}
	if len(t.Languages) == 0 && len(t.Paths) > 0 && !includesAny(t.Paths) {
		e.reject("paths", "only excludes")
	}
	if slices.ContainsFunc(t.Env, func(pair string) bool { return strings.Index(pair, "=") < 1 }) {
		e.reject("env", `must be a list such as ["NAME=value"]`)
	}
	if slices.ContainsFunc(t.Writable, func(dir string) bool { return !filepath.IsLocal(dir) || path.Clean(dir) == "." }) {
		e.reject("writable", "must list folders within the project")
	}
	if slices.ContainsFunc(t.Packages, func(name string) bool { return !pinned().MatchString(name) }) {
		e.reject("packages", `must be a list such as ["npm:name@1.2.3"], of packages from npm, go, pypi or conda`)
	}
	return t
}

var pinned = lazy.Regexp(`^(npm|go|pypi|conda):([\w@][\w@./-]*(@v?|==?)\d[\w.+-]*( \b|$))+$`)

// languages gives names of the registry, whatever their case.
func (e *entry) languages(key string) (names []string) {
	for _, item := range e.items(key) {
		i := slices.IndexFunc(lang.All, func(l *lang.Language) bool { return strings.EqualFold(l.Name, item.Text) })
		if i < 0 {
			e.drop(item.Line, fmt.Sprintf("the language %q is unknown; paths can name its files", item.Text))
			continue
		}
		names = append(names, lang.All[i].Name)
	}
	return names
}

func (e *entry) flag(key string) bool {
	field, given := e.fields[key]
	return given && e.file.boolean(field, false)
}

// oneOf gives one of some words, or "".
func (e *entry) oneOf(key string, valid ...string) string {
	word := e.text(key)
	if word != "" && !slices.Contains(valid, word) {
		e.reject(key, fmt.Sprintf("%q is unknown; %s", word, suggest(word, valid)))
	}
	return word
}

// object gives a JSON object, which is written in a string so that it can be pasted from a server's manual.
func (e *entry) object(key string) string {
	field, given := e.fields[key]
	if given && (field.Kind != unstable.String || json.Unmarshal([]byte(field.Text), new(map[string]json.RawMessage)) != nil) {
		e.reject(key, `must be a JSON object in single quotes, as in '{"name": true}'`)
	}
	return field.Text
}

// toolGrant has all of a tool that decides what runs, and what that can write.
// more are further keys, each before its value.
func toolGrant(kind string, t declared.Tool, more ...string) Grant {
	g := Grant{Kind: kind, Name: t.Name, Argv: t.Command}
	add := func(key string, values ...string) {
		for _, value := range values {
			if value != "" {
				g.With = append(g.With, key+" "+value)
			}
		}
	}
	add("adapter", t.Adapter)
	add("env", t.Env...)
	add("writable", t.Writable...)
	add("package", t.Packages...)
	for pair := range slices.Chunk(more, 2) {
		add(pair[0], pair[1])
	}
	return g
}
