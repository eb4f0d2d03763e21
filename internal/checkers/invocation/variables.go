package invocation

import (
	"cmp"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// variables are those that a file defines outside its shell text. Their values may refer to each other.
type variables map[string]string

// predefined are the variables of the runners themselves, as they are when a task is given no arguments.
var predefined = variables{
	"posargs": "", "args": "", "CLI_ARGS": "", "MAKE": "make", "/": "/",
	"CURDIR": ".", "toxinidir": ".", "tox_root": ".", "root": ".", "ROOT_DIR": ".", "justfile_directory()": ".",
}

// These bound the work on variables that refer to themselves.
const maxNesting, maxValue = 5, 4096

// reference matches the forms of all runners. The groups are names, but for the last, which is a default.
var reference = lazy.Regexp(`\$\$|\$?\{\{ *(?:\.|env\.)?(.*?) *\}\}|\$\(([\w-]+)\)|\$\{(\w+)\}|\$\{[^}]*\}|\$(\w+)|\$[<^]|` +
	`\{(?:\[[^\]]*\]|env:)?([\w/]+)(?::([^{}]*))?\}`)

// expand gives the text that a runner would hand to the shell.
func (vars variables) expand(text string) string {
	for range maxNesting {
		room := shell.MaxSize - len(text)
		text = reference().ReplaceAllStringFunc(text, func(ref string) string {
			value := vars.value(ref)
			if room -= len(value); room < 0 || len(value) > maxValue {
				return shell.Unknown
			}
			return value
		})
	}
	return strings.ReplaceAll(text, "$$", "$")
}

func (vars variables) value(ref string) string {
	m := reference().FindStringSubmatch(ref)
	name, fallback := cmp.Or(m[1:6]...), m[6]
	if value, ok := vars[name]; ok {
		return value
	}
	if value, ok := predefined[name]; ok || fallback != "" {
		return cmp.Or(value, fallback)
	}
	if m[1]+m[2]+m[5] == "" && ref != "$<" && ref != "$^" { // the shell may know it
		return ref
	}
	return shell.Unknown
}
