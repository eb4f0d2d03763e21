package guard

import (
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

func (j *judge) rm(c *shell.Command, o shell.Options) {
	recursive := o.Has("-r -R --recursive") || shell.Among(c.Args[0], "rimraf del-cli")
	for _, word := range o.Operands {
		if j.ctx.Err() == nil {
			j.remove(c, word, recursive)
		}
	}
}

// alter is for what loses no content, and is still no thing to do to a protected path.
func (j *judge) alter(c *shell.Command, o shell.Options) {
	for _, word := range o.Operands {
		path := entry(c.Path(word))
		if o.Has("-R --recursive") || strings.HasPrefix(c.Args[0], "trash") {
			j.changeTree(c, path)
		} else {
			j.changeName(c, path)
		}
	}
}

func (j *judge) mkdir(c *shell.Command, o shell.Options) {
	for _, word := range o.Operands {
		if path := followed(c.Path(word)); !fspath.Exists(path) {
			j.tree.folders[path] = true
		}
	}
}

func (j *judge) truncate(c *shell.Command, o shell.Options) {
	for _, word := range o.Operands {
		j.Write(c, c.Path(word), strings.IndexAny(o.Value("-s --size"), "+>%") == 0, shell.Stream{})
	}
}

func (j *judge) dd(c *shell.Command, _ shell.Options) {
	appends := slices.ContainsFunc(c.Args, func(arg string) bool {
		return strings.HasPrefix(arg, "conv=") && strings.Contains(arg, "notrunc")
	})
	for _, arg := range c.Args[1:] {
		switch key, name, _ := strings.Cut(strings.Replace(arg, "=~/", "="+j.home+"/", 1), "="); key {
		case "if":
			j.Read(c, c.Path(name))
		case "of":
			j.Write(c, c.Path(name), appends, shell.Opaque)
		}
	}
}

func (j *judge) tee(c *shell.Command, o shell.Options) shell.Stream {
	for _, word := range o.Operands {
		edits := c.Args[0] == "sponge" && isDerived(c.Stdin, followed(c.Path(word)))
		j.Write(c, c.Path(word), edits || o.Has("-a --append"), c.Stdin)
	}
	return c.Stdin
}

// downloader makes a program that downloads into the file that an option names, and may send another.
func downloader(options string) program {
	const sends = "-d -F -T --data --data-binary --form --upload-file --post-file"
	return program{valued: options + " -H -X -u -A " + sends, acts: func(j *judge, c *shell.Command, o shell.Options) {
		for _, word := range o.Values(options) {
			if word != "-" {
				j.Write(c, c.Path(word), false, shell.Opaque)
			}
		}
		j.readAll(c, o.Values("-T --upload-file --post-file"))
		for _, data := range o.Values(sends) {
			if before, name, ok := strings.Cut(data, "@"); ok && (before == "" || strings.HasSuffix(before, "=")) {
				j.Read(c, c.Path(name))
			}
		}
	}}
}

var patched = lazy.Regexp(`(?m)^(?:\+\+\+|---) (?:[ab]/)?([^\t\n]+)`)

// patch sees the files that it is given, those of a patch that stands in the line, and a git diff that it takes back.
func (j *judge) patch(c *shell.Command, o shell.Options) {
	for _, found := range patched().FindAllStringSubmatch(c.Stdin.Text, 1000) {
		j.change(c, c.Path(found[1]))
	}
	if c.Args[0] == "patch" && len(o.Operands) > 0 {
		j.change(c, c.Path(o.Operand(0)))
	}
	for _, g := range j.printers("diff", c.Stdin) {
		if o.Has("-R --reverse") && !o.Has("--cached") {
			spec, shows, _ := g.diffs()
			g.c = c
			g.discard(spec, shows)
		}
	}
}

func (j *judge) format(c *shell.Command, _ shell.Options) {
	for _, arg := range c.Args[1:] {
		if disk().MatchString(arg) {
			j.Write(c, arg, false, shell.Opaque)
		}
	}
}

func (j *judge) reformat(c *shell.Command, o shell.Options) {
	if o.Has("-w -i -a --write --fix --in-place") || shell.Among(o.Operand(0), "format fix") {
		j.edit(c, o)
	}
}

func (j *judge) edit(c *shell.Command, o shell.Options) { j.changeAll(c, o.Operands) }

func (j *judge) squiggle(c *shell.Command, o shell.Options) {
	switch {
	case o.Operand(0) == "trust":
		j.ask(c, "approve the project's commands and looser settings in the user's name", "ask the user to run `squiggle trust`")
	case o.Operand(0) == "tools" && o.Operand(1) == "install":
		j.ask(c, "download and install programs in the user's name", "ask the user to run `squiggle tools install`")
	case o.Operand(0) == "uninstall":
		j.hold(changesSettings(quote(c), "the host's hook settings"))
	}
}

// host sees an agent host's own commands for turning squiggle off.
func (j *judge) host(c *shell.Command, o shell.Options) {
	if shell.Among(o.Operand(1), "disable uninstall remove rm") && strings.HasPrefix(cmp.Or(o.Operand(2), "squiggle"), "squiggle") {
		j.hold(changesSettings(quote(c), "the host's hook settings"))
	}
}
