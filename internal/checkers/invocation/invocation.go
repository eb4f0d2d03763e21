// Package invocation finds how a project runs a Python checker, in its scripts and CI.
// Many say only there, as in `mypy --strict app`, which folders are checked and how strictly.
package invocation

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A Usage is what all of a project's commands give a program.
type Usage struct {
	// Found is whether any command runs the checker over the project's code.
	Found bool
	// Paths are relative to the project's folder. There are none if no command is known to name any.
	Paths []string
	// Flags are those of the same commands. A value follows an equals sign.
	Flags []string
}

const (
	taskFiles lang.List = "Makefile justfile Justfile Taskfile.yml tox.ini pyproject.toml .pre-commit-config.yaml .gitlab-ci.yml"
	// valued are the flags whose values matter, or can look like paths to check.
	valued lang.List = `--disable-error-code --enable-error-code --follow-imports
		--exclude --cache-dir --project --python --extra-search-path --html-report --venvpath`
)

// command matches a checker only where a command starts, since lists of packages, jobs and targets have its name too.
var command = lazy.Regexp(`(?:^[ \t-]*(?:run:|entry:|commands\s*=|[\w.-]+\s*=\s*["'])?|&&|;)[ \t@]*` +
	`(?:\S+ run(?: -\S+)* |uvx |npx )?(?:\S*python[\d.]* -m )?(?:\S*[/})])?(mypy|pyright|ty check)((?:[ \t]+[^\s;&|#"'\\]+)+)`)

// Scripts lists the files that may hold the commands of the project in a folder.
func Scripts(tree lint.Tree, dir string) (names []string) {
	for _, above := range lint.Parents(path.Join(dir, "_")) {
		names = append(names, lint.Matching(tree, []string{above}, func(name string) bool {
			return taskFiles.Has(path.Base(name)) || path.Ext(name) == ".sh"
		})...)
		for _, folder := range []string{path.Join(above, "scripts"), path.Join(above, ".github/workflows")} {
			if lint.HasFolder(tree, folder) {
				names = append(names, lint.Matching(tree, []string{folder}, func(name string) bool {
					return slices.Contains([]string{"", ".sh", ".yml", ".yaml"}, path.Ext(name))
				})...)
			}
		}
	}
	return names
}

// Find gives the usage of "mypy", "pyright" or "ty" in the project in a folder.
func Find(tree lint.Tree, dir, program string) (all Usage) {
	for _, script := range Scripts(tree, dir) {
		text, _ := tree.Read(script)
		for _, m := range commandsIn(string(text), program) {
			all.Found = true
			if u := parse(tree, dir, strings.Fields(m[2])); len(u.Paths) > 0 {
				all.Paths, all.Flags = append(all.Paths, u.Paths...), append(all.Flags, u.Flags...)
			}
		}
	}
	slices.Sort(all.Paths)
	all.Paths = slices.DeleteFunc(slices.Compact(slices.Clone(all.Paths)), func(inner string) bool {
		return slices.ContainsFunc(all.Paths, func(outer string) bool { return inner != outer && within(outer, inner) })
	})
	return all
}

var joinLines = strings.NewReplacer("\uFEFF", "", "\\\r\n", " ", "\\\n", " ")

// commandsIn gives the matches of command for a program. The pattern is slow, so it gets only the lines that have the name.
func commandsIn(text, program string) (matches [][]string) {
	if !strings.Contains(text, program+" ") {
		return nil
	}
	for line := range strings.Lines(joinLines.Replace(text)) {
		if strings.Contains(line, program+" ") {
			matches = append(matches, command().FindAllStringSubmatch(line, -1)...)
		}
	}
	return slices.DeleteFunc(matches, func(m []string) bool { return strings.TrimSuffix(m[1], " check") != program })
}

// parse reads arguments, which may be given in the project's folder or in any above it.
func parse(tree lint.Tree, dir string, args []string) (u Usage) {
	for i, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-"):
			u.Flags = append(u.Flags, arg)
		case i > 0 && valued.Has(args[i-1]):
			u.Flags[len(u.Flags)-1] += "=" + arg
		case strings.ContainsAny(arg, "$*"): // it may stand for any paths
			return Usage{}
		default:
			for _, cwd := range lint.Parents(path.Join(dir, "_")) {
				name := path.Join(cwd, arg)
				if within(dir, name) && (lint.HasFolder(tree, name) || lang.Python.Has(name) && lint.Has(tree, name)) {
					u.Paths = append(u.Paths, path.Join(".", strings.TrimPrefix(name+"/", dir+"/")))
					break
				}
			}
		}
	}
	return u
}

func within(folder, name string) bool {
	return folder == "." || strings.HasPrefix(name+"/", folder+"/")
}
