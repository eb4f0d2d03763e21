// Package shell follows a command line to the simple commands that it would run, and runs nothing.
//
// What cannot be known before the line runs, such as the output of most programs, stands
// in a word as Unknown. Where a condition cannot be told, both of its branches are followed.
package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"squiggle/internal/fspath"
)

// Unknown stands for any text that is only known once the line runs.
const Unknown = "\uE000"

// Known reports whether a text has no unknown part.
func Known(text string) bool { return !strings.Contains(text, Unknown) }

const (
	// MaxDepth bounds the nesting of blocks, substitutions, functions, wrappers and shells.
	MaxDepth = 32
	// MaxSize bounds a command line, and each value in it, in bytes.
	MaxSize = 1 << 20

	maxSteps    = 200_000  // statements, with loops unrolled
	maxExpanded = 64 << 20 // bytes that variables and substitutions give in all
)

// Past a limit, Follow ends with one of these or with its context's error.
var (
	ErrDepth = fmt.Errorf("it nests more than %d levels deep", MaxDepth)
	ErrSize  = errors.New("it is over 1 MB long")
	ErrWork  = errors.New("it expands to too much")
)

// A SyntaxError is text that is not shell. All that came before it was followed.
type SyntaxError struct {
	Rest string // from the statement that failed
	Err  error
}

func (e *SyntaxError) Error() string { return e.Err.Error() }

// A Stream is what a command reads or prints.
type Stream struct {
	Text    string
	Typed   bool     // it is a here-document
	Absent  bool     // it is the line's own input
	Sources []string // the paths that the commands which made it were given
	Whole   []string // the files whose whole text is in it
	Files   *Files   // set if it is PowerShell's listing of a folder, whose text may be unknown
}

// Opaque is a stream of which nothing is known.
var Opaque = Stream{Text: Unknown}

// A Host is told what a line does, in order.
type Host interface {
	// Run is given each simple command, and returns what it prints.
	Run(c *Command) Stream
	// Read and Write are given the redirections of a statement. Only c's place is set.
	Read(c *Command, path string)
	Write(c *Command, path string, appends bool, content Stream)
}

// A Command is a simple command with its words expanded.
type Command struct {
	Args   []string   // without wrappers such as sudo; Args[0] is the program's bare name
	Forms  [][]string // the words as written, and after each wrapper
	Dir    string     // may have unknown parts
	Source string     // the statement's text
	Stdin  Stream
	ToFile bool // its output is redirected
	Step   int  // counts up through the line
	// Recalled is set where echo, printf or a cmdlet writes a value: the paths that the line's substitutions were given until then.
	Recalled []string

	skipped    []span
	shell      *shell
	dialect    Dialect
	translated bool // it stands for a command of PowerShell or cmd, which is its first form
}

// A span is a range of steps.
type span struct{ from, to int }

// After reports whether an earlier step has had its effect when c runs.
// One on the left of c's "||", or in another branch of c's "if", has not.
func (c *Command) After(step int) bool {
	return step < c.Step && !slices.ContainsFunc(c.skipped, func(s span) bool { return s.from < step && step <= s.to })
}

// Path makes a word absolute. It is not cleaned, since ".." may follow a link.
func (c *Command) Path(word string) string { return join(c.Dir, c.Slashed(word)) }

// Slashed gives a word that is a path with slashes, where its shell also takes backslashes.
func (c *Command) Slashed(word string) string { return c.dialect.slashed(word) }

// Spawn follows a command that c starts in a folder, and returns what that prints.
func (c *Command) Spawn(dir string, args []string) Stream {
	child := c.shell.fork()
	child.dir, child.stdin = dir, Opaque
	defer child.nest()()
	return child.capture(func() { child.external(args, nil) })
}

// Script follows a text that c hands to a new shell, with its parameters from $1.
func (c *Command) Script(dialect Dialect, dir, text string, params []string) Stream {
	child := c.shell.fork()
	child.dir, child.params = dir, params
	if dialect != Bash {
		child.stdin = noInput
	}
	return child.capture(func() { child.scriptIn(dialect, text) })
}

// Delegate follows a command that c starts on another machine, with c's input and some NAME=value pairs, and tells another host of it.
// Text that is not shell there is no fault of the line.
func (c *Command) Delegate(host Host, env, args []string) {
	child := c.shell.fork()
	outer, unparsed := child.host, child.unparsed
	defer func() { child.host, child.unparsed = outer, unparsed }()
	defer child.nest()()
	child.host, child.dir, child.vars = host, Unknown, map[string]expand.Variable{"IFS": child.vars["IFS"]}
	for _, pair := range env {
		if name, value, given := strings.Cut(pair, "="); given {
			child.set(name, value)
		} else {
			child.vars[name] = c.shell.Get(name)
		}
	}
	child.capture(func() { child.external(args, nil) })
}

// Variables lists, as NAME=value, those that are known to be set while the host is told of c.
func (c *Command) Variables() (pairs []string) {
	for name, v := range c.shell.vars {
		if v.Set {
			pairs = append(pairs, name+"="+v.String())
		}
	}
	return pairs
}

// Substituted lists the paths that the line's latest substitutions were given.
func (c *Command) Substituted() []string { return c.shell.substituted }

func join(dir, word string) string {
	word = fspath.Native(word)
	switch {
	case filepath.IsAbs(word) || strings.HasPrefix(word, Unknown) || strings.HasPrefix(word, "/dev/"):
		return word
	case strings.HasPrefix(word, "/"): // on Windows, the top of the present drive
		return filepath.VolumeName(dir) + word
	}
	return strings.TrimSuffix(dir, "/") + "/" + word
}

// Follow tells a host what the line would do from a folder, without parsing it again. A variable that is not in env is unknown.
func (l *Line) Follow(ctx context.Context, host Host, dir string, env []string) error {
	return follow(&run{ctx: ctx, host: host, scripts: maps.Clone(l.scripts)}, dir, env, l.own)
}

func follow(r *run, dir string, env []string, line listing) (err error) {
	s := newShell(r, dir, env)
	defer catch(&err)
	s.scriptIn(line.dialect, line.text)
	if s.unparsed != nil {
		return s.unparsed
	}
	return nil
}

// A limit unwinds the walk, which passes through the host and the expander.
type limit struct{ err error }

// catch, when it is deferred, ends the unwinding with the limit's error.
func catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case limit:
		*err = p.err
	default:
		panic(p)
	}
}
