package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/shell"
)

// archive takes a new archive for a copy of what goes into it.
func (j *judge) archive(c *shell.Command) {
	args := slices.Clone(c.Args[1:])
	if c.Args[0] == "tar" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args[0] = "-" + strings.ReplaceAll(args[0], "f", "") + strings.Repeat("f", min(strings.Count(args[0], "f"), 1))
	}
	o := shell.Parse(args, "-f -C --file --directory --exclude "+map[string]string{"zip": "-x"}[c.Args[0]])
	file, members := o.Value("-f --file"), o.Operands
	if c.Args[0] == "zip" {
		file, members = o.Operand(0), o.From(1)
	} else if !o.Has("-c --create") || o.Has("-C --directory") {
		if !o.Has("-c -t --create --list") {
			j.change(c, c.Path(o.Value("-C --directory")))
			j.unpack(c, o)
		}
		return
	}
	j.readAll(c, members)
	if file != "" && file != "-" {
		j.change(c, c.Path(file))
		for _, member := range members {
			j.tree.copy(c.Step, entry(c.Path(member)), filepath.Join(followed(c.Path(file)), filepath.Base(member)))
		}
	}
}

// unpack looks up the work that a git archive replaces when tar extracts it where it was made.
func (j *judge) unpack(c *shell.Command, tar shell.Options) {
	for _, g := range j.printers("archive", c.Stdin) {
		o := g.parse("--format")
		if g.r == nil || followed(c.Path(tar.Value("-C --directory"))) != g.c.Dir || o.Has("-o --output --prefix --remote") ||
			tar.Has("-k -O --keep-old-files --skip-old-files --keep-newer-files --to-stdout --strip-components --one-top-level") {
			continue
		}
		members, at := g.pathspec(tar.Operands, g.c.Dir), *c
		at.Dir, g.c = g.c.Dir, &at
		packed := sync.OnceValue(func() []string { return g.r.Files(cmp.Or(g.r.Resolve(o.Operand(0)), "HEAD")) })
		g.discard(g.pathspec(o.From(1), at.Dir), func(e repo.Entry) bool {
			return (e.Unstaged || e.Untracked) && members.matches(e.Path) && slices.Contains(packed(), e.Path)
		})
	}
}
