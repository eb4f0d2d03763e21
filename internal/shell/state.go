package shell

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A run is what all the shells of one line share.
type run struct {
	ctx                    context.Context
	host                   Host
	steps, depth, expanded int
	skipped                []span
	changed                bool     // a command has run that may have made files
	substituted            []string // the latest sources of what substitutions printed
	scripts                map[listing]*script
	unparsed               *SyntaxError
}

// A shell is the state that a subshell copies.
type shell struct {
	*run
	dir, oldDir string
	dirs        []string // of pushd
	vars        map[string]expand.Variable
	funcs       map[string]function
	params      []string
	options     map[string]bool // of shopt, and errexit

	text, source string // the script being followed, and its present statement
	dialect      Dialect
	written      []string   // while the Bash for a cmdlet is followed, the cmdlet's own words
	arguments    []argument // of a PowerShell function
	stdin        Stream
	stdout       *output
	toFile       bool
	unsure       bool // in a branch that may not be taken
	testing      bool // in a condition, where a failure does not end the shell
	inner        bool // in a substitution
	deleting     bool // in the words of rm, where "**" is taken as Zsh takes it
	left         bool // exit or return was reached
}

type function struct {
	body *syntax.Stmt
	text string
}

func newShell(r *run, dir string, env []string) *shell {
	s := &shell{run: r, dir: dir, oldDir: Unknown, stdin: noInput, stdout: &output{}, params: []string{Unknown},
		vars: map[string]expand.Variable{}, funcs: map[string]function{}, options: map[string]bool{}}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		s.set(name, value)
	}
	s.set("IFS", " \t\n")
	return s
}

func (s *shell) fork() *shell {
	s.spend(len(s.vars) + len(s.funcs))
	child := *s
	child.vars, child.funcs, child.options = maps.Clone(s.vars), maps.Clone(s.funcs), maps.Clone(s.options)
	return &child
}

// step counts a unit of work against the limits.
func (r *run) step() {
	r.steps++
	if r.steps > maxSteps {
		panic(limit{ErrWork})
	}
	r.spend(0)
}

func (r *run) spend(bytes int) {
	r.expanded += bytes
	if r.expanded > maxExpanded {
		panic(limit{ErrWork})
	}
	if err := r.ctx.Err(); err != nil {
		panic(limit{err})
	}
}

// nest enters a level, and returns the function that leaves it.
func (r *run) nest() func() {
	r.depth++
	if r.depth > MaxDepth {
		panic(limit{ErrDepth})
	}
	return func() { r.depth-- }
}

func scalar(value string) expand.Variable {
	if len(value) > MaxSize {
		value = Unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func list(values []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

func (s *shell) set(name, value string) { s.vars[name] = scalar(value) }

// Get returns a variable, which is Unknown if the line and its environment do not give it.
func (s *shell) Get(name string) expand.Variable {
	switch name {
	case "PWD":
		return scalar(s.dir)
	case "OLDPWD":
		return scalar(s.oldDir)
	case "@", "*":
		return list(s.params)
	case "$", "!", "RANDOM", "BASHPID", "PPID":
		return scalar("4194305") // a number that names nothing yet
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		switch {
		case n <= len(s.params):
			return scalar(s.params[n-1])
		case len(s.params) == 0 || Known(s.params[len(s.params)-1]):
			return expand.Variable{}
		}
	}
	if v, ok := s.vars[name]; ok || s.written != nil {
		return v
	}
	return scalar(Unknown)
}

func (s *shell) assign(a *syntax.Assign) {
	if a.Name == nil || a.Naked {
		s.substitutions(a)
		return
	}
	name := a.Name.Value
	switch {
	case a.Index != nil:
		s.substitutions(a)
		s.set(name, Unknown)
	case a.Array != nil:
		var values []string
		if a.Append {
			values = append(values, s.vars[name].List...)
		}
		for _, elem := range a.Array.Elems {
			if elem.Value != nil {
				values = append(values, s.fields(elem.Value)...)
			}
		}
		s.spend(len(values))
		s.vars[name] = list(values)
	case a.Append:
		s.set(name, s.Get(name).String()+s.literal(a.Value))
	default:
		s.set(name, s.literal(a.Value))
	}
}

// An output gathers what the commands of a block print.
type output struct {
	Stream // but for its text
	text   strings.Builder
	step   int // of the last text
}

// maxSources is above the files that one rewrite is made from.
const maxSources = 64

func (s *shell) print(stream Stream) {
	out := s.stdout
	s.spend(len(stream.Text))
	out.text.WriteString(stream.Text)
	if stream.Text != "" {
		out.step = s.steps
	}
	out.Typed, out.Files = out.Typed || stream.Typed, cmp.Or(stream.Files, out.Files)
	out.Sources = append(out.Sources, stream.Sources[:min(len(stream.Sources), maxSources-len(out.Sources))]...)
	out.Whole = append(out.Whole, stream.Whole[:min(len(stream.Whole), maxSources-len(out.Whole))]...)
}

func (s *shell) capture(follow func()) Stream {
	outer, out := s.stdout, &output{}
	s.stdout = out
	follow()
	s.stdout, out.Text = outer, out.text.String()
	return out.Stream
}

// within gives the folder that a cd leads to.
func (s *shell) within(word string) string {
	dir := join(s.dir, word)
	if Known(dir) {
		return filepath.Clean(dir)
	}
	return dir
}
