package invocation

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// These keys mean the same to CI services, Task, tox, hatch, pdm, poe and taskipy.
// A checker's name anywhere else is that of a package, a job or a task.
const (
	commandKeys  lang.List = "run script cmd cmds commands shell composite"
	taskTables   lang.List = "scripts tasks"
	variableKeys lang.List = "env vars variables"
	folderKeys   lang.List = "working-directory working_dir dir cwd changedir change_dir"
)

type table = map[string]any

func readYAML(text string) []call {
	var document any
	_ = yaml.Unmarshal([]byte(text), &document) // a broken file runs nothing
	return scope{}.search(document, "")
}

func readTOML(text string) []call {
	var document any
	_ = toml.Unmarshal([]byte(text), &document)
	return scope{}.search(document, "")
}

var (
	iniEntry = lazy.Regexp(`(?m)^\[(.*)\]|^(\w+)[ \t]*=(.*(?:\n(?:[ \t#].*|$))*)`)
	// toxPrefix matches what may come before a command: the environments that it is for, and a sign that it may fail.
	toxPrefix = lazy.Regexp(`(?m)^[ \t]*(?:[\w.,!{}-]+: +)?(?:- *)?`)
)

func readINI(text string) []call {
	vars, section := variables{}, table{}
	sections := []any{section}
	for _, m := range iniEntry().FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
		if m[2] == "" {
			section = table{}
			sections = append(sections, section)
			continue
		}
		section[m[2]], vars[m[2]] = strings.TrimSpace(toxPrefix().ReplaceAllString(m[3], "")), strings.Join(strings.Fields(m[3]), " ")
	}
	return scope{vars: vars}.search(sections, "")
}

// A scope is what a part of a document inherits.
type scope struct {
	vars  variables
	dir   string
	tasks table
	// preCommit is the top of pre-commit's settings, whose patterns hold for every hook.
	preCommit table
}

// search finds the calls in the value of a key.
func (s scope) search(node any, key string) (calls []call) {
	switch node := node.(type) {
	case string:
		if key == "legacy_tox_ini" {
			return readINI(node)
		}
		if commandKeys.Has(key) {
			return shellCalls(s.vars.expand(node), s.vars.expand(s.dir))
		}
	case []any:
		if key == "cmd" {
			return s.search(quoted(arguments(node)), "run")
		}
		if key == "script" { // one shell runs all of a GitLab job's lines
			return s.search(strings.Join(arguments(node), "\n"), key)
		}
		for _, item := range node {
			name, _ := item.(string)
			if _, nested := item.([]any); nested && key == "commands" {
				calls = append(calls, s.search(item, "cmd")...)
			} else if s.tasks[name] == nil {
				calls = append(calls, s.search(item, key)...)
			}
		}
	case table:
		if key == "hooks" && node["id"] != nil {
			return hookCalls(node, s.preCommit)
		}
		if node["repos"] != nil {
			s.preCommit = node
		}
		if s = s.enter(node); taskTables.Has(key) {
			s.tasks = node
		}
		for _, inner := range slices.Sorted(maps.Keys(node)) {
			if value := node[inner]; taskTables.Has(key) {
				calls = append(calls, s.search(value, "run")...)
			} else {
				calls = append(calls, s.search(value, inner)...)
			}
		}
	}
	return calls
}

// enter adds the variables and the folder that a table sets.
func (s scope) enter(node table) scope {
	for _, key := range variableKeys.Words() {
		if defined, ok := node[key].(table); ok {
			outer := s.vars
			s.vars = variables{}
			maps.Copy(s.vars, outer)
			for name, value := range defined {
				s.vars[name] = strings.Join(arguments(value), " ")
			}
		}
	}
	// A workflow sets the folder in defaults.run.
	defaults, _ := node["defaults"].(table)
	run, _ := defaults["run"].(table)
	for _, key := range folderKeys.Words() {
		s.dir = cmp.Or(asText(node[key]), asText(run[key]), s.dir)
	}
	return s
}

func asText(node any) string {
	s, _ := node.(string)
	return s
}

// arguments gives the words of a value or a list. A table stands for what is only known later, unless it has a default.
func arguments(node any) (words []string) {
	switch node := node.(type) {
	case nil:
	case []any:
		for _, item := range node {
			words = append(words, arguments(item)...)
		}
	case table:
		if node["replace"] == "posargs" {
			return arguments(node["default"])
		}
		return []string{shell.Unknown}
	default:
		return []string{fmt.Sprint(node)}
	}
	return words
}

// mirrorArguments are those of pre-commit's own hook for mypy, where a project gives it none.
var mirrorArguments = []any{"--ignore-missing-imports", "--scripts-are-modules"}

// hookCalls reads a hook of pre-commit. One from another repository has its program's name for an id.
func hookCalls(hook, top table) []call {
	entry, args := asText(hook["entry"]), hook["args"]
	if entry == "" {
		if entry = asText(hook["id"]); entry == "mypy" && args == nil {
			args = mirrorArguments
		}
	}
	calls := shellCalls(strings.TrimSpace(entry)+quoted(arguments(args)), "")
	for i := range calls {
		c := &calls[i]
		if c.isolated = hook["entry"] == nil; hook["pass_filenames"] == false {
			continue
		}
		c.Operands = append(c.Operands, shell.Unknown)
		if files, excludes := patterns(top["files"], hook["files"]), patterns(top["exclude"], hook["exclude"]); files != nil {
			c.files = func(name string) bool {
				return !slices.ContainsFunc(files, func(re *regexp.Regexp) bool { return !re.MatchString(name) }) &&
					!slices.ContainsFunc(excludes, func(re *regexp.Regexp) bool { return re.MatchString(name) })
			}
		}
		for _, exclude := range []string{asText(top["exclude"]), asText(hook["exclude"])} {
			if exclude != "" && c.program == "mypy" {
				c.Given = append(c.Given, shell.Option{Name: "--exclude", Value: exclude})
			}
		}
	}
	return calls
}

// patterns compiles those of pre-commit's patterns that are set, and that Go can read.
func patterns(nodes ...any) (list []*regexp.Regexp) {
	for _, node := range nodes {
		text := strings.Join(strings.Fields(strings.Replace(asText(node), "(?x)", "", 1)), "")
		if re, err := regexp.Compile(text); err == nil && text != "" {
			list = append(list, re)
		}
	}
	return list
}
