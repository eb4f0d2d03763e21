package shell

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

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
	verbs   string       // if it has subcommands, those that only read
	leading string       // its options before the subcommand that take a value
	asks    lazy.Pattern // finds an argument that makes it write
}

var writers = map[string]writer{
	"git": {leading: "-C --git-dir --work-tree", asks: lazy.Regexp(`^(--output|-O|--open-files)`),
		verbs: `status log show diff blame grep shortlog describe version rev-parse rev-list ls-files ls-tree ls-remote cat-file
			merge-base name-rev for-each-ref show-ref check-ignore diff-tree range-diff branch tag remote reflog fetch`},
	"go":      {verbs: "version env doc help list", asks: lazy.Regexp(`^--?mod\b`)},
	"docker":  {verbs: "ps images logs inspect version info"},
	"kubectl": {verbs: "get describe logs version top"},
	"find":    {asks: lazy.Regexp(`^-(delete|exec|ok|fprint|fls)`)},
	"fd":      {asks: lazy.Regexp(`^(--exec|-[a-zA-Z]*[xX])`)},
	"rg":      {asks: lazy.Regexp(`^--pre`)},
	"sort":    {asks: lazy.Regexp(`^(--output|-[a-zA-Z]*o)`)},
	"tree":    {asks: lazy.Regexp(`^-[a-zA-Z]*[oR]`)},
	"file":    {asks: lazy.Regexp(`^(--compile|-[a-zA-Z]*C)`)},
	"uniq":    {asks: lazy.Regexp(`^[^-]`)},
	"awk":     {asks: lazy.Regexp(`^-[^Fv]|>|\||system`)},
	"gofmt":   {asks: lazy.Regexp(`^--?(w|cpuprofile)`)},
}

// sedPrints matches a script that only prints, deletes or substitutes lines of its output.
var sedPrints = lazy.Regexp(`^(([\d\s,+$!]|/[^/\\]*/)*([pdq=]|s/[^/\\]*/[^/\\]*/[gpI\d]*)\s*(;|$))+$`)

func (c *Command) readOnly() bool {
	for _, form := range c.Forms[:len(c.Forms)-1] {
		if !Among(Program(form[0]), quietWrappers) && !c.translated {
			return false
		}
	}
	name, args := c.Args[0], c.Args[1:]
	word := c.Forms[len(c.Forms)-1][0]
	w, known := writers[name]
	switch dialect, _, _ := c.handedOver(); {
	case word != name && !strings.HasPrefix(word, "/bin/") && !strings.HasPrefix(word, "/usr/"): // a project's script of that name
		return false
	case Among(name, neverWrite), Among(name, quietWrappers), len(args) == 1 && Among(args[0], "--version -V"):
		return true
	case dialect != Bash:
		return true // its script is followed
	case name == "sed":
		o := Parse(args, "-e --expression")
		scripts := o.Values("-e --expression")
		if len(scripts) == 0 {
			scripts = []string{o.Operand(0)}
		}
		return !o.Has("-i -I -f --in-place --file") && sedPrints().MatchString(strings.Join(scripts, ";"))
	case Among(name, shells):
		return ParseLeading(args, "").Has("-c") // that script is followed
	case !known, w.asks != nil && slices.ContainsFunc(args, w.asks().MatchString):
		return false
	case w.verbs == "":
		return true
	}
	o := ParseLeading(args, w.leading)
	return Among(o.Operand(0), w.verbs) ||
		name == "git" && Among(o.Operand(0), "stash worktree config") && Among(o.Operand(1), "list show get --get --list")
}
