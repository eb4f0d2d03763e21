package guard

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

func line(text string) shell.Stream { return shell.Stream{Text: text + "\n"} }

func lines(list []string) shell.Stream {
	if len(list) == 0 {
		return shell.Stream{}
	}
	return line(strings.Join(list, "\n"))
}

// printPath follows the programs that print a path, or a part of one.
func (j *judge) printPath(c *shell.Command, o shell.Options) shell.Stream {
	switch name, word := c.Args[0], filepath.ToSlash(o.Operand(0)); {
	case name == "pwd":
		return line(c.Dir)
	case len(o.Operands) == 0 || !shell.Known(word):
		return shell.Opaque
	case name == "dirname":
		return line(path.Dir(strings.TrimSuffix(word, "/")))
	case name == "basename":
		return line(strings.TrimSuffix(path.Base(word), o.Operand(1)))
	case name == "which":
		return line(shell.Unknown + "/" + word)
	}
	return line(followed(c.Path(o.Operand(0))))
}

func (j *judge) tr(c *shell.Command, _ shell.Options) shell.Stream {
	if slices.Equal(c.Args[1:], []string{`\n`, `\0`}) {
		return c.Stdin
	}
	return shell.Opaque
}

func (j *judge) echo(c *shell.Command, _ shell.Options) shell.Stream {
	args, escapes := c.Args[1:], false
	for len(args) > 0 && shell.Among(args[0], "-n -e -E -ne -en") {
		args, escapes = args[1:], escapes || strings.Contains(args[0], "e")
	}
	if escapes {
		return line(strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n"))
	}
	return line(strings.Join(args, " "))
}

var wideField = lazy.Regexp(`%[^a-zA-Z%]*(\d{3}|\*)`)

func (j *judge) printf(c *shell.Command, _ shell.Options) shell.Stream {
	args := shell.ParseLeading(c.Args[1:], "-v").Operands
	if len(args) == 0 || wideField().MatchString(args[0]) {
		return shell.Opaque
	}
	var out strings.Builder
	for rest := args[1:]; out.Len() < shell.MaxSize && j.ctx.Err() == nil; {
		text, used, err := expand.Format(&expand.Config{}, args[0], rest)
		if err != nil {
			break
		}
		out.WriteString(text)
		if used == 0 || used >= len(rest) {
			return shell.Stream{Text: out.String()}
		}
		rest = rest[used:]
	}
	return shell.Opaque
}

// mktemp prints a name that nothing has yet.
func (j *judge) mktemp(c *shell.Command, o shell.Options) shell.Stream {
	dir := cmp.Or(o.Value("-p --tmpdir"), j.temps[0])
	if template := o.Operand(0); template != "" && !o.Has("-p -t --tmpdir") {
		dir = filepath.Dir(template)
	}
	dir = c.Path(dir)
	if !shell.Known(dir) {
		dir = j.temps[0]
	}
	name := filepath.Join(followed(dir), fmt.Sprintf("tmp.XXXXXX%d", c.Step))
	j.tree.folders[name] = o.Has("-d --directory")
	return line(name)
}

// cacheQueries print where a tool keeps what it can fetch or build again.
var cacheQueries = []string{"go env GOCACHE", "go env GOMODCACHE", "npm config get cache", "yarn cache dir", "pnpm store path",
	"pip cache dir", "pip3 cache dir", "uv cache dir"}

// cacheFolder prints a temporary name for a cache, which is as free to go.
func (j *judge) cacheFolder(c *shell.Command, _ shell.Options) shell.Stream {
	if slices.Contains(cacheQueries, strings.Join(c.Args, " ")) {
		return line(filepath.Join(j.temps[0], "cache.XXXXXX"))
	}
	return shell.Opaque
}

func (j *judge) ls(c *shell.Command, o shell.Options) shell.Stream {
	if !j.needsOutput() {
		return shell.Opaque
	}
	if dir := c.Path(o.Operand(0)); len(o.Operands) > 1 || o.Has("-d") || !fspath.IsDir(dir) {
		return lines(o.Operands)
	}
	var names []string
	entries, _ := os.ReadDir(c.Path(o.Operand(0))) // ls would print nothing either
	for _, d := range entries {
		if o.Has("-a -A") || !strings.HasPrefix(d.Name(), ".") {
			names = append(names, d.Name())
		}
	}
	return lines(names)
}

// globExpr compiles a pattern in which "*" also matches a slash. It returns nil for a bad one.
func globExpr(glob string, mode pattern.Mode) *regexp.Regexp {
	expr, err := pattern.Regexp(strings.ReplaceAll(glob, shell.Unknown, "*"), mode|pattern.EntireString)
	if err != nil || len(glob) > maxPath {
		return nil
	}
	re, _ := regexp.Compile(expr) // nil if it is too large
	return re
}
