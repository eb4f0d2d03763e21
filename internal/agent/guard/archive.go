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

// tar reads its own options, since the first may come without a dash.
func (j *judge) tar(c *shell.Command, _ shell.Options) {
	args := slices.Clone(c.Args[1:])
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args[0] = "-" + strings.ReplaceAll(args[0], "f", "") + strings.Repeat("f", min(strings.Count(args[0], "f"), 1))
	}
	switch o := shell.Parse(args, "-f -C --file --directory --exclude"); {
	case o.Has("-c --create") && !o.Has("-C --directory"):
		j.pack(c, o.Value("-f --file"), o.Operands)
	case !o.Has("-c -t --create --list"):
		j.change(c, c.Path(o.Value("-C --directory")))
		j.unpack(c, o)
	}
}

func (j *judge) compress(c *shell.Command, o shell.Options) {
	if o.Has("-c --stdout") {
		j.readAll(c, o.Operands)
	} else if !o.Has("-l -t") {
		j.changeAll(c, o.Operands)
	}
}

// pack takes a new archive for a copy of what goes into it.
func (j *judge) pack(c *shell.Command, file string, members []string) {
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
		if g.r == nil || followed(c.Path(tar.Value("-C --directory"))) != g.c.Dir || g.Has("-o --output --prefix --remote") ||
			tar.Has("-k -O --keep-old-files --skip-old-files --keep-newer-files --to-stdout --strip-components --one-top-level") {
			continue
		}
		members, at := g.pathspec(tar.Operands, g.c.Dir), *c
		at.Dir, g.c = g.c.Dir, &at
		packed := sync.OnceValue(func() []string { return g.r.Files(cmp.Or(g.r.Resolve(g.Operand(0)), "HEAD")) })
		g.discard(g.pathspec(g.From(1), at.Dir), func(e repo.Entry) bool {
			return (e.Unstaged || e.Untracked) && members.matches(e.Path) && slices.Contains(packed(), e.Path)
		})
	}
}
