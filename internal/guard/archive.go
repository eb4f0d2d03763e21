package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/guard/shell"
)

// These programs pack and unpack. What is in an archive is not looked at.
func init() {
	register("tar zip", acts((*judge).archive))
	register("unzip", acts(func(j *judge, c *shell.Command) { j.changeAll(c, shell.Parse(c.Args[1:], "-d").Values("-d")) }))
	register("gzip gunzip bzip2 xz", acts(func(j *judge, c *shell.Command) {
		if o := shell.Parse(c.Args[1:], ""); o.Has("-c --stdout") {
			j.readAll(c, o.Operands)
		} else if !o.Has("-l -t") {
			j.changeAll(c, o.Operands)
		}
	}))
}

// archive takes a new archive for a copy of what goes into it.
func (j *judge) archive(c *shell.Command) {
	args := slices.Clone(c.Args[1:])
	if c.Args[0] == "tar" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args[0] = "-" + strings.ReplaceAll(args[0], "f", "") + strings.Repeat("f", min(strings.Count(args[0], "f"), 1))
	}
	o := shell.Parse(args, "-f -C -x --file --directory --exclude")
	file, members := o.Value("-f --file"), o.Operands
	if c.Args[0] == "zip" {
		file, members = o.Operand(0), o.From(1)
	} else if !o.Has("-c --create") || o.Has("-C --directory") {
		if !o.Has("-c -t --create --list") {
			j.change(c, c.Path(o.Value("-C --directory")))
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
