// Package invocation finds how a project runs a Python checker, in its scripts and CI.
// Many say only there, as in `mypy --strict app`, which folders are checked and how strictly.
//
// A program is "mypy", "pyright" or "ty". Nothing here runs one.
package invocation

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/lang"
	"squiggle/internal/shell"
	"squiggle/lint"
)

// A Usage is what all of a project's commands give a program.
type Usage struct {
	// Found is whether any command runs the checker over the project's code.
	Found bool
	// Paths are relative to the project's folder. There are none if a command is bare, or if none is known to name any.
	Paths []string
	// Flags are those of all the commands. A value follows an equals sign.
	Flags []string
}

// A Command is one way in which a project runs a program over its code.
type Command struct {
	// Paths and Flags are as in a Usage. Paths has only those that are known.
	Paths, Flags []string
	// Bare is set if it surely names nothing to check.
	Bare     bool
	isolated bool
	// Config is the file of the tree that it names as its settings, if any.
	Config string
}

// Find sums up the commands of the project in a folder.
func Find(tree lint.Tree, dir, program string) (all Usage) {
	bare := false
	for _, c := range Commands(tree, dir, program) {
		all.Found, bare = all.Found || !c.isolated, bare || c.Bare
		all.Paths, all.Flags = append(all.Paths, c.Paths...), append(all.Flags, c.Flags...)
	}
	if all.Paths = outermost(all.Paths); bare {
		all.Paths = nil
	}
	return all
}

// Commands lists those of the project in a folder.
func Commands(tree lint.Tree, dir, program string) (list []Command) {
	for _, c := range callsAbove(tree, dir, program) {
		if command, ok := c.resolve(tree, dir); ok {
			list = append(list, command)
		}
	}
	return list
}

// Home gives the nearest folder above a file in which a command gives a program something to check, or its settings.
// It looks only at the folders above the file, and reads a script once.
func Home(tree lint.Tree, file, program string) (dir string, ok bool) {
	for _, c := range callsAbove(tree, path.Dir(file), program) {
		cwd := c.folder(tree)
		names := c.files != nil || c.Has("--config-file "+moduleFlags) || slices.ContainsFunc(c.Operands, func(word string) bool {
			return !shell.Known(word) || isGlob(word) || isCode(tree, path.Join(cwd, word))
		})
		if names && !c.isolated && within(cwd, file) && (!ok || within(dir, cwd)) {
			dir, ok = cwd, true
		}
	}
	return dir, ok
}

// Borrower gives the folder of a command that takes its settings from a file, such as config/mypy.ini, and is known to check only code elsewhere.
// A bare command checks the sources that the file names.
func Borrower(tree lint.Tree, config, program string, sources []string) (dir string, ok bool) {
	own := path.Dir(config)
	if own == "." {
		return "", false
	}
	for _, c := range callsAbove(tree, path.Dir(own), program) {
		cwd := c.folder(tree)
		if c.config(cwd) != config {
			continue
		}
		if len(c.Operands) == 0 && !c.Has(moduleFlags) {
			c.Operands = sources
		}
		if names := c.targets(tree, cwd); len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return within(own, name) }) {
			return cwd, true
		}
	}
	return "", false
}

// Covers reports whether a path lies within one of a command's.
func (c Command) Covers(name string) bool {
	return slices.ContainsFunc(c.Paths, func(outer string) bool { return within(outer, name) })
}

// folder gives where a call is most likely made. After `cd "$(dirname "$0")/../api"`, that is api beside the scripts.
func (c call) folder(tree lint.Tree) string {
	dir := c.dir
	if parts := strings.Split(dir, shell.Unknown); len(parts) > 1 {
		dir = path.Clean("/" + parts[len(parts)-1])
	}
	if dir = path.Join(c.home, dir); lint.HasFolder(tree, dir) {
		return dir
	}
	return c.home
}

// resolve puts a call in the terms of the project in a folder, if it checks any of that.
func (c call) resolve(tree lint.Tree, dir string) (command Command, ok bool) {
	cwd := c.folder(tree)
	names := c.targets(tree, cwd)
	if len(names) == 0 && cwd == c.home && !shell.Known(c.dir) { // as in a loop over the projects
		cwd, names = dir, c.targets(tree, dir)
	}
	for _, name := range names {
		if within(name, dir) {
			name = dir
		}
		if within(dir, name) {
			command.Paths = append(command.Paths, relative(dir, name))
		}
	}
	command.Paths, command.Flags, command.isolated = outermost(command.Paths), c.flags(tree, cwd, dir), c.isolated
	if name := c.config(cwd); lint.Has(tree, name) {
		command.Config = name
	}
	if len(names) > 0 {
		return command, len(command.Paths) > 0
	}
	unsure := c.files != nil || c.Has(moduleFlags) || !shell.Known(strings.Join(c.Operands, ""))
	command.Bare = !unsure && len(c.Operands) == 0
	// With no paths, mypy checks what its settings name, and the others all that is below them.
	return command, (unsure || command.Bare) && (cwd == dir || c.program != "mypy" && within(cwd, dir))
}

func (c call) config(cwd string) string { return path.Join(cwd, anchored(c.Value("--config-file"))) }

// targets lists the files and folders that a call names, if it is made in a folder.
func (c call) targets(tree lint.Tree, cwd string) (names []string) {
	for _, word := range c.Operands {
		pattern := path.Join(cwd, anchored(word))
		if names = append(names, pattern); isGlob(word) {
			matches := func(name string) bool { return name != cwd && doublestar.MatchUnvalidated(pattern, name) }
			names = append(names, lint.Matching(tree, tree.Folders(), matches)...)
			names = append(names, foldersWhere(tree, matches)...)
		}
	}
	for _, o := range c.Given {
		if !shell.Among(o.Name, moduleFlags) {
			continue
		}
		for _, base := range []string{cwd, path.Join(cwd, "src")} {
			name := path.Join(base, strings.ReplaceAll(o.Value, ".", "/"))
			if names = append(names, name+".py", name+"/__init__.py"); shell.Among(o.Name, "-p --package") {
				names = append(names, name)
			}
		}
	}
	if c.files != nil {
		names = append(names, foldersWhere(tree, func(folder string) bool {
			return within(c.home, folder) && c.files(relative(c.home, path.Join(folder, "_.py"))) &&
				len(lint.Matching(tree, []string{folder}, lang.Python.Has)) > 0
		})...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isCode(tree, name) })
}

// flags gives those of a call's flags that are known, as they would be written in the project's folder.
func (c call) flags(tree lint.Tree, cwd, dir string) (flags []string) {
	for _, o := range c.Given {
		switch {
		case !shell.Known(o.Name + o.Value):
		case shell.Among(o.Name, moduleFlags):
			// A module that is given by its path gets its full name only from __init__.py files, or from this flag.
			top, _, _ := strings.Cut(o.Value, ".")
			if top = path.Join(dir, top); lint.HasFolder(tree, top) && !lint.Has(tree, top+"/__init__.py") {
				flags = append(flags, "--explicit-package-bases")
			}
		case o.Name == "--exclude" && cwd != dir && within(dir, cwd) && strings.HasPrefix(o.Value, "^"):
			flags = append(flags, o.Name+"=^"+relative(dir, cwd)+"/"+o.Value[1:])
		case o.Name == "--exclude" && !within(dir, cwd):
			flags = append(flags, o.Name+"="+strings.ReplaceAll(o.Value, relative(cwd, dir)+"/", ""))
		case shell.Among(o.Name, programs[c.program].valued):
			flags = append(flags, o.Name+"="+o.Value)
		default:
			flags = append(flags, o.Name)
		}
	}
	return flags
}

// anchored takes a path that starts with an unknown folder, as "$ROOT/app" does, to start where the command runs.
func anchored(word string) string { return strings.TrimPrefix(word, shell.Unknown+"/") }

func isGlob(word string) bool { return strings.Contains(word, "*") }

func isCode(tree lint.Tree, name string) bool {
	return lint.HasFolder(tree, name) || lang.Python.Has(name) && lint.Has(tree, name)
}

func foldersWhere(tree lint.Tree, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(tree.Folders()), func(folder string) bool { return !keep(folder) })
}

// outermost sorts paths, and leaves out those that lie within another.
func outermost(paths []string) []string {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	return slices.DeleteFunc(slices.Clone(paths), func(inner string) bool {
		return inner != "." && slices.ContainsFunc(lint.Parents(inner), func(outer string) bool {
			_, found := slices.BinarySearch(paths, outer)
			return found
		})
	})
}

func within(folder, name string) bool {
	return folder == "." || strings.HasPrefix(name+"/", folder+"/")
}

func relative(folder, name string) string {
	return path.Join(".", strings.TrimPrefix(name+"/", folder+"/"))
}
