package shell

import (
	"context"
	"regexp"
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
}

// readTime is far above what any line takes but one whose globs walk a large folder.
const readTime = time.Second

// Read follows a line from an unknown folder, so that it reads the same before and after it has run.
func Read(text string) *Line {
	l := &lineReader{Line{Text: text, Whole: true}}
	ctx, cancel := context.WithTimeout(context.Background(), readTime)
	defer cancel()
	if Follow(ctx, l, Unknown, nil, text) != nil {
		l.Whole = false
	}
	return &l.Line
}

type lineReader struct{ Line }

func (l *lineReader) Run(c *Command) Stream {
	l.Commands = append(l.Commands, c)
	l.Whole = l.Whole && Known(c.Args[0])
	return Opaque
}

func (l *lineReader) Read(*Command, string) {}

func (l *lineReader) Write(_ *Command, path string, _ bool, _ Stream) {
	l.redirects = l.redirects || !Among(path, "/dev/null /dev/stdout /dev/stderr /dev/tty")
}

// ReadOnly reports whether the line is known to write no file.
func (l *Line) ReadOnly() bool {
	return l.Text != "" && l.Whole && !l.redirects && !slices.ContainsFunc(l.Commands, func(c *Command) bool { return !c.readOnly() })
}

const (
	// neverWrite write no file, whatever their arguments.
	neverWrite = `ls cat head tail wc grep egrep fgrep ag echo printf pwd which type whereis whoami id uname hostname date sleep stat du df
		basename dirname realpath readlink diff cmp comm cut tr nl tac rev column fold paste join seq expr od hexdump strings jq
		md5sum sha1sum sha256sum shasum cksum printenv ps pgrep lsof free uptime nproc`
	// quietWrappers write nothing themselves, and run a command that is judged on its own.
	quietWrappers = "sudo env timeout nice command stdbuf xargs"
)

// A writer is a program that writes only when it is asked to.
type writer struct {
	verbs   string         // if it has subcommands, those that only read
	leading string         // its options before the subcommand that take a value
	asks    *regexp.Regexp // finds an argument that makes it write
}

var writers = map[string]writer{
	"git": {leading: "-C --git-dir --work-tree", asks: regexp.MustCompile(`^(--output|-O|--open-files)`),
		verbs: `status log show diff blame grep shortlog describe version rev-parse rev-list ls-files ls-tree ls-remote cat-file
			merge-base name-rev for-each-ref show-ref check-ignore diff-tree range-diff branch tag remote reflog fetch`},
	"go":      {verbs: "version env doc help"},
	"docker":  {verbs: "ps images logs inspect version info"},
	"kubectl": {verbs: "get describe logs version top"},
	"find":    {asks: regexp.MustCompile(`^-(delete|exec|ok|fprint|fls)`)},
	"fd":      {asks: regexp.MustCompile(`^(--exec|-[a-zA-Z]*[xX])`)},
	"rg":      {asks: regexp.MustCompile(`^--pre`)},
	"sort":    {asks: regexp.MustCompile(`^(--output|-[a-zA-Z]*o)`)},
	"tree":    {asks: regexp.MustCompile(`^-[a-zA-Z]*[oR]`)},
	"file":    {asks: regexp.MustCompile(`^(--compile|-[a-zA-Z]*C)`)},
	"uniq":    {asks: regexp.MustCompile(`^[^-]`)},
	"awk":     {asks: regexp.MustCompile(`^-[^Fv]|>|\||system`)},
	"sed":     {asks: regexp.MustCompile(`^(--in-place|--file|-[a-zA-Z]*[iIf])|(^|[^a-zA-Z]|[^a-zA-Z][gpI]+)[wWe](\s|$)`)},
}

func (c *Command) readOnly() bool {
	for _, form := range c.Forms[:len(c.Forms)-1] {
		if !Among(Program(form[0]), quietWrappers) {
			return false
		}
	}
	name, args := c.Args[0], c.Args[1:]
	word := c.Forms[len(c.Forms)-1][0]
	w, known := writers[name]
	switch {
	case word != name && !strings.HasPrefix(word, "/bin/") && !strings.HasPrefix(word, "/usr/"): // a project's script of that name
		return false
	case Among(name, neverWrite), Among(name, quietWrappers), len(args) == 1 && args[0] == "--version":
		return true
	case Among(name, shells):
		return ParseLeading(args, "").Has("-c") // that script is followed
	case !known, w.asks != nil && slices.ContainsFunc(args, w.asks.MatchString):
		return false
	case w.verbs == "":
		return true
	}
	o := ParseLeading(args, w.leading)
	return Among(o.Operand(0), w.verbs) || name == "git" && o.Operand(0) == "stash" && Among(o.Operand(1), "list show")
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

// HidesStatus reports whether the line may run a program that fails and exit 0 all the same, and does not just show an earlier run's log.
func (l *Line) HidesStatus() bool {
	return strings.ContainsAny(l.Text, "|;") && len(l.Commands) > 0 && !Among(l.Commands[0].Args[0], "cat head tail grep rg sed awk less git gh curl")
}
