package shell

import (
	"context"
	"slices"
	"strings"
	"time"
)

// A Line is what can be told of a command line from its text alone.
type Line struct {
	Text string
	// Commands are the simple commands that it may run, in order. Their Dir starts with Unknown, which is the line's folder.
	Commands []*Command
	// Whole is false if the line is not valid shell, is past a limit, or runs a program whose name is not known.
	Whole bool

	redirects bool // into a file
	own       listing
	scripts   map[listing]*script // the line, and those that it hands to other shells
}

// readTime is far above what any line takes but one whose globs walk a large folder.
const readTime = time.Second

// Read is ReadIn for Bash.
func Read(text string) *Line { return ReadIn(Bash, text) }

// ReadIn follows a line from an unknown folder, so that it reads the same before and after it has run.
func ReadIn(dialect Dialect, text string) *Line {
	own := listing{dialect, text}
	l := &lineReader{Line{Text: text, Whole: true, own: own, scripts: map[listing]*script{own: parse(dialect, text)}}}
	ctx, cancel := context.WithTimeout(context.Background(), readTime)
	defer cancel()
	if follow(&run{ctx: ctx, host: l, scripts: l.scripts}, Unknown, nil, own) != nil {
		l.Whole = false
	}
	return &l.Line
}

type lineReader struct{ Line }

func (l *lineReader) Run(c *Command) Stream {
	l.Commands = append(l.Commands, c)
	l.Whole = l.Whole && Known(c.Args[0])
	for i, arg := range c.Args {
		if c.Args[0] == "find" && Among(arg, "-exec -execdir -ok -okdir") {
			rest := slices.Concat(c.Args[i+1:], []string{";"})
			end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "+" })
			c.Spawn(c.Dir, c.Fill(rest[:end], "{}", Unknown))
		}
	}
	return Opaque
}

func (l *lineReader) Read(*Command, string) {}

func (l *lineReader) Write(_ *Command, path string, _ bool, _ Stream) {
	l.redirects = l.redirects || !Among(path, "/dev/null /dev/stdout /dev/stderr /dev/tty")
}

// First gives the line's first command that is not in a substitution, or nil.
func (l *Line) First() *Command {
	for _, c := range l.Commands {
		if !c.shell.inner {
			return c
		}
	}
	return nil
}

// Git gives a git command's subcommand and the arguments after it. The subcommand is "" for any other program.
func (c *Command) Git() (verb string, args []string) {
	if c.Args[0] != "git" {
		return "", nil
	}
	o := ParseLeading(c.Args[1:], "-c "+writers["git"].leading)
	return o.Operand(0), o.From(1)
}

// Stash says what the line does first with git's stash: put changes away, or bring them back.
func (l *Line) Stash() (pushes, pops bool) {
	for _, c := range l.Commands {
		verb, args := c.Git()
		switch {
		case verb != "stash":
		case len(args) == 0 || Among(args[0], "push save") || strings.HasPrefix(args[0], "-"):
			return true, false
		case Among(args[0], "pop apply branch"):
			return false, true
		}
	}
	return false, false
}

// Relocated gives the words for what the line moves, and for what it copies or links.
func (l *Line) Relocated() (moved, copied []string) {
	for _, c := range l.Commands {
		verb, args := c.Git()
		switch operands := Parse(c.Args[1:], "").Operands; {
		case verb == "mv":
			moved = append(moved, args...)
		case Among(c.Args[0], "mv rename"):
			moved = append(moved, operands...)
		case Among(c.Args[0], "cp rsync install ln") && len(operands) > 1:
			copied = append(copied, operands[:len(operands)-1]...)
		}
	}
	return moved, copied
}

// checkouts are the subcommands with which other version control systems than git bring in existing work.
// They leave nothing in git's records that would tell so.
var checkouts = map[string]string{
	"jj":  "new edit next prev rebase abandon undo redo op operation sparse",
	"hg":  "update up checkout co pull merge rebase",
	"sl":  "goto go next prev pull rebase",
	"svn": "update up switch sw",
}

// ChecksOut reports whether the line has such a command, and whether that is all in it that may write.
func (l *Line) ChecksOut() (some, only bool) {
	only = l.Whole && !l.redirects
	for _, c := range l.Commands {
		verbs, isVersionControl := checkouts[c.Args[0]]
		o := Parse(c.Args[1:], "-m --message -R --repository --config")
		// With no revision, `jj new` starts a change on top of the present files.
		staysPut := o.Operand(0) == "new" && len(o.Operands) == 1
		some = some || Among(o.Operand(0), verbs) && !staysPut
		only = only && (isVersionControl || c.readOnly())
	}
	return some, some && only
}
