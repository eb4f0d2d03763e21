package guard

import (
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/shell"
)

// A program is what the guard knows of one beyond its rules.
type program struct {
	valued string // its options that take a value
	idle   string // options with which it touches nothing
	// acts takes note of what it does. prints takes its place where its output can be told.
	acts   func(*judge, *shell.Command, shell.Options)
	prints func(*judge, *shell.Command, shell.Options) shell.Stream
}

func (p program) follow(j *judge, c *shell.Command) shell.Stream {
	switch o := shell.Parse(c.Args[1:], p.valued); {
	case o.Has(p.idle):
	case p.prints != nil:
		return p.prints(j, c, o)
	default:
		p.acts(j, c, o)
	}
	return shell.Opaque
}

// byName gives each of the names in a table's keys an entry of its own.
func byName[T any](table map[string]T) map[string]T {
	named := map[string]T{}
	for names, entry := range table {
		for name := range strings.FieldsSeq(names) {
			named[name] = entry
		}
	}
	return named
}

var hostNames = strings.Join(host.Gather(func(h *host.Host) lang.List { return lang.List(h.Name) }), " ")

var programs = byName(map[string]program{
	// These delete, empty or edit the files that they are given.
	"rm rimraf del-cli unlink": {idle: "--help --version", acts: (*judge).rm},
	"shred":                    {valued: "-n -s", acts: (*judge).rm},
	"touch":                    {valued: "-d -r -t", acts: (*judge).edit},
	"mkdir":                    {valued: "-m --mode", acts: (*judge).mkdir},
	"truncate":                 {valued: "-s -r --size --reference", acts: (*judge).truncate},
	"dd":                       {acts: (*judge).dd},
	"tee sponge":               {prints: (*judge).tee},
	"curl":                     downloader("-o --output"),
	"wget":                     downloader("-O --output-document"),
	"patch":                    {valued: "-i -p -d -o", idle: "--dry-run --check", acts: (*judge).patch},
	"sd":                       {valued: "-f -n", acts: func(j *judge, c *shell.Command, o shell.Options) { j.changeAll(c, o.From(2)) }},

	"trash trash-put chmod chown chgrp rmdir":                              {acts: (*judge).alter},
	"mkfs mkfs.ext4 mkfs.ext3 mkfs.xfs mkfs.btrfs mkfs.vfat mkswap wipefs": {acts: (*judge).format},
	"black isort rustfmt dos2unix unix2dos ed ex vi vim nvim nano":         {valued: "--config", idle: onlyChecks, acts: (*judge).edit},
	formatters: {valued: "--config", idle: onlyChecks, acts: (*judge).reformat},

	// These can turn squiggle off, or widen what it allows.
	"squiggle": {idle: "-h --help --revoke --dry-run", acts: (*judge).squiggle},
	hostNames:  {valued: "-s --scope", idle: "-h --help", acts: (*judge).host},

	// These put files in other places, where they may replace others.
	"cp mv install ln": {valued: "-t -S -m -o -g --target-directory --suffix --mode --owner --group", acts: (*judge).cp},
	"rsync":            {valued: rsyncValued, idle: "-n --dry-run --list-only", acts: (*judge).rsync},
	"scp":              {valued: rsyncValued + " -i -o -P", acts: (*judge).rsync},

	// These pack and unpack. What is in an archive is not looked at, unless it comes straight from git.
	"tar":   {acts: (*judge).tar},
	"zip":   {valued: "-x --exclude", acts: func(j *judge, c *shell.Command, o shell.Options) { j.pack(c, o.Operand(0), o.From(1)) }},
	"unzip": {valued: "-d", acts: func(j *judge, c *shell.Command, o shell.Options) { j.changeAll(c, o.Values("-d")) }},

	"gzip gunzip bzip2 xz": {acts: (*judge).compress},

	// These show what is in the files that they are given.
	viewers:            {acts: func(j *judge, c *shell.Command, o shell.Options) { j.readAll(c, o.Operands) }},
	"source .":         {acts: func(j *judge, c *shell.Command, _ shell.Options) { j.readAll(c, c.Args[1:min(len(c.Args), 2)]) }},
	"cat uniq":         {prints: (*judge).cat},
	"head tail":        {valued: "-n -c", prints: (*judge).cat},
	"sort":             {valued: "-k -t -o --output", prints: (*judge).cat},
	"sed":              {acts: (*judge).sed},
	"awk":              {valued: "-f -e -F -v -i", acts: (*judge).awk},
	"perl ruby":        {valued: "-e -E -I -M -m -r", acts: (*judge).perl},
	"jq yq":            {valued: "-f --from-file --arg --argjson --indent -o -p", acts: (*judge).jq},
	"grep egrep fgrep": {valued: grepValued, idle: showsNoLine, prints: (*judge).grep},
	"rg ag ack":        {valued: ripgrepValued, idle: showsNoLine, prints: (*judge).grep},

	// These run other commands or code.
	"find":                {prints: (*judge).find},
	"fd fdfind":           {prints: (*judge).fd},
	"python python3 node": {acts: (*judge).inline},
	"git":                 {prints: (*judge).git},

	// These change nothing, and what they print often names a target.
	"echo":   {prints: (*judge).echo},
	"printf": {prints: (*judge).printf},
	"mktemp": {valued: "-p --suffix", prints: (*judge).mktemp},
	"ls":     {idle: "-l -R", prints: (*judge).ls},
	"tr":     {prints: (*judge).tr},

	"go npm yarn pnpm pip pip3 uv":                 {prints: (*judge).cacheFolder},
	"pwd dirname basename which realpath readlink": {prints: (*judge).printPath},
})

const (
	formatters = "gofmt goimports gofumpt prettier shfmt clang-format autopep8 yapf eslint biome ruff rubocop sqlfluff"
	viewers    = `tac nl less more bat batcat strings xxd od hexdump base64 base32 cut paste column fold rev fmt pr expand
		diff sdiff comm join iconv zcat view`

	onlyChecks  = "--check --diff --check-only"
	showsNoLine = "-q -c --quiet --silent --count --count-matches --files"
	rsyncValued = "-e -f -F -T -J --rsh --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown"
)
