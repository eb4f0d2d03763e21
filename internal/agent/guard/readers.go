package guard

import (
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// cat also stands for the filters that print some of their lines, which are taken to print all.
func (j *judge) cat(c *shell.Command, o shell.Options) shell.Stream {
	j.readAll(c, o.Operands)
	out := shell.Opaque
	switch {
	case len(o.Operands) == 0 || slices.Equal(o.Operands, []string{"-"}):
		out = c.Stdin
	case slices.Equal(o.Operands, []string{"/dev/null"}):
		out = shell.Stream{}
	case c.Args[0] == "cat":
		for _, word := range o.Operands {
			out.Whole = append(out.Whole, c.Path(word))
		}
	}
	if c.Args[0] != "cat" {
		out.Whole = nil
	}
	if file := o.Value("-o --output"); c.Args[0] == "sort" && file != "" {
		j.Write(c, c.Path(file), slices.Contains(o.Operands, file), shell.Opaque)
		return shell.Stream{}
	}
	return out
}

func (j *judge) sed(c *shell.Command, _ shell.Options) {
	// The empty word is the suffix that BSD's -i takes.
	o := shell.Parse(slices.DeleteFunc(slices.Clone(c.Args[1:]), func(arg string) bool { return arg == "" }), "-e -f --expression --file")
	j.filter(c, o, "-e -f --expression --file", o.Has("-i -I --in-place"))
	scripts, files := o.Values("-e --expression"), o.Operands
	if len(scripts) == 0 {
		scripts, files = []string{o.Operand(0)}, o.From(1)
	}
	if suffix := o.Value("-i -I --in-place"); strings.HasPrefix(suffix, ".") { // the backups, which the line may then delete
		for _, word := range files {
			if !shell.Known(word) {
				j.tree.written[c.Path(word+suffix)] = shell.Opaque
			}
		}
	}
	empties := len(scripts) == 1 && (shell.Among(scripts[0], "d 1,$d") || o.Has("-n --quiet --silent") && unprinted().MatchString(scripts[0]))
	if empties && o.Has("-i -I --in-place") && o.Value("-i -I --in-place") == "" && !o.Has("-f --file") { // with no backup
		for _, word := range files {
			j.Write(c, c.Path(word), false, shell.Stream{})
		}
	}
}

// unprinted matches a sed script that only substitutes, and so prints nothing under -n.
var unprinted = lazy.Regexp(`^s/[^/]*/[^/]*/g?$`)

func (j *judge) awk(c *shell.Command, o shell.Options) {
	j.filter(c, o, "-f -e", o.Value("-i") == "inplace")
}

func (j *judge) jq(c *shell.Command, o shell.Options) {
	j.filter(c, o, "-f --from-file", o.Has("-i --inplace"))
}

func (j *judge) perl(c *shell.Command, o shell.Options) {
	if o.Has("-n -p") && o.Has("-e -E") {
		j.filter(c, o, "-e -E", o.Has("-i"))
	}
}

// filter follows a program whose first operand is its script, unless one of some options gives that.
func (j *judge) filter(c *shell.Command, o shell.Options, script string, inPlace bool) {
	files := o.Operands
	if !o.Has(script) {
		files = o.From(1)
	}
	if inPlace { // which shows nothing
		j.changeAll(c, files)
		return
	}
	j.readAll(c, slices.DeleteFunc(slices.Clone(files),
		func(word string) bool { return strings.Contains(word, "=") || !fspath.Exists(c.Path(word)) }))
}
