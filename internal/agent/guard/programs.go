package guard

import (
	"path"
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/shell"
)

// A program says what a command does, and returns what it prints.
type program func(*judge, *shell.Command) shell.Stream

// programs has all that the guard knows beyond its rules. It is filled by init, since programs refer back to it.
var programs = map[string]program{}

func register(names string, p program) {
	for name := range strings.FieldsSeq(names) {
		programs[name] = p
	}
}

// acts makes a program of which only the effect is known.
func acts(effect func(*judge, *shell.Command)) program {
	return func(j *judge, c *shell.Command) shell.Stream {
		effect(j, c)
		return shell.Opaque
	}
}

// onOperands makes a program that does one thing to its operands. valued names its options that take a value.
func onOperands(valued string, effect func(*judge, *shell.Command, []string)) program {
	return acts(func(j *judge, c *shell.Command) { effect(j, c, shell.Parse(c.Args[1:], valued).Operands) })
}

func init() {
	// These programs delete, empty or edit the files that they are given.
	register("rm", acts((*judge).rm))
	register("rimraf del-cli", onOperands("", func(j *judge, c *shell.Command, words []string) { j.removeAll(c, words, true) }))
	register("unlink shred", onOperands("-n -s", func(j *judge, c *shell.Command, words []string) { j.removeAll(c, words, false) }))
	register("trash trash-put chmod chown chgrp rmdir", acts((*judge).alter))
	register("touch", onOperands("-d -r -t", (*judge).changeAll))
	register("mkdir", acts((*judge).mkdir))
	register("truncate", acts((*judge).truncate))
	register("dd", acts((*judge).dd))
	register("tee sponge", (*judge).tee)
	register("curl", writesTo("-o --output"))
	register("wget", writesTo("-O --output-document"))
	register("patch", acts((*judge).patch))
	register("mkfs mkfs.ext4 mkfs.ext3 mkfs.xfs mkfs.btrfs mkfs.vfat mkswap wipefs", acts((*judge).format))
	register("gofmt goimports gofumpt prettier shfmt clang-format autopep8 yapf", acts((*judge).reformat))
	register("eslint biome ruff rubocop sqlfluff", acts((*judge).reformat))
	register("black isort rustfmt dos2unix unix2dos ed ex vi vim nvim nano", acts((*judge).edit))
	register("squiggle", acts((*judge).squiggle))
	for _, h := range host.All {
		register(h.Name, acts((*judge).host))
	}

	// These programs put files in other places, where they may replace others.
	register("cp mv install ln", acts((*judge).cp))
	register("rsync scp", acts((*judge).rsync))

	// These programs pack and unpack. What is in an archive is not looked at, unless it comes straight from git.
	register("tar zip", acts((*judge).archive))
	register("unzip", acts(func(j *judge, c *shell.Command) { j.changeAll(c, shell.Parse(c.Args[1:], "-d").Values("-d")) }))
	register("gzip gunzip bzip2 xz", acts(func(j *judge, c *shell.Command) {
		if o := shell.Parse(c.Args[1:], ""); o.Has("-c --stdout") {
			j.readAll(c, o.Operands)
		} else if !o.Has("-l -t") {
			j.changeAll(c, o.Operands)
		}
	}))

	// These programs show what is in the files that they are given.
	register("tac nl less more bat batcat strings xxd od hexdump base64 base32 cut paste column fold rev fmt pr expand "+
		"diff sdiff comm join iconv zcat view", onOperands("", (*judge).readAll))
	register("source .", acts(func(j *judge, c *shell.Command) { j.readAll(c, c.Args[1:min(len(c.Args), 2)]) }))
	register("cat head tail sort uniq", (*judge).cat)
	register("sed", (*judge).sed)
	register("awk", scripted("-f -e", "-F -v -i", func(o shell.Options) bool { return o.Value("-i") == "inplace" }))
	register("perl ruby", scripted("-e -E", "-I -M -m -r", func(o shell.Options) bool { return o.Has("-i") }))
	register("jq yq", scripted("-f --from-file", "--arg --argjson --indent -o -p",
		func(o shell.Options) bool { return o.Has("-i --inplace") }))
	register("sd", acts(func(j *judge, c *shell.Command) { j.changeAll(c, shell.Parse(c.Args[1:], "-f -n").From(2)) }))
	register("grep egrep fgrep rg ag ack", (*judge).grep)

	// These run other commands or code.
	register("find", (*judge).find)
	register("fd fdfind", (*judge).fd)
	register("python python3 node", acts((*judge).inline))
	register("git", (*judge).git)

	// These programs change nothing, and what they print often names a target.
	register("echo", (*judge).echo)
	register("printf", (*judge).printf)
	register("mktemp", (*judge).mktemp)
	register("go npm yarn pnpm pip pip3 uv", (*judge).cacheFolder)
	register("ls", (*judge).ls)
	register("pwd", func(_ *judge, c *shell.Command) shell.Stream { return line(c.Dir) })
	register("dirname", ofOperand(func(_ *shell.Command, o shell.Options) string {
		return path.Dir(strings.TrimSuffix(o.Operand(0), "/"))
	}))
	register("basename", ofOperand(func(_ *shell.Command, o shell.Options) string {
		return strings.TrimSuffix(path.Base(o.Operand(0)), o.Operand(1))
	}))
	register("which", ofOperand(func(_ *shell.Command, o shell.Options) string { return shell.Unknown + "/" + o.Operand(0) }))
	register("realpath readlink", ofOperand(func(c *shell.Command, o shell.Options) string { return followed(c.Path(o.Operand(0))) }))
	register("tr", func(_ *judge, c *shell.Command) shell.Stream {
		if len(c.Args) == 3 && c.Args[1] == `\n` && c.Args[2] == `\0` {
			return c.Stdin
		}
		return shell.Opaque
	})
}
