package generated

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Regenerate gives the words "regenerate it", with the command if the file or the project says which.
func (f File) Regenerate(tree lint.Tree) string {
	if command := cmp.Or(f.directive(tree), f.task(tree), f.Command); command != "" {
		return "regenerate it with `" + command + "`"
	}
	return "regenerate it"
}

// mentionedIn reports whether a recipe names the file or its generator.
func (f File) mentionedIn(recipe string) bool {
	program, _, _ := strings.Cut(strings.ToLower(f.Generator), " ")
	program = path.Base(program)
	if strings.HasPrefix(program, "protoc") || program == "protocol" {
		return strings.Contains(recipe, "protoc ") || strings.Contains(recipe, "buf generate")
	}
	return strings.Contains(recipe, path.Base(f.Path)) || len(program) > 3 && strings.Contains(strings.ToLower(recipe), program)
}

var goGenerate = lazy.Regexp(`(?m)^//go:generate .*`)

// directive finds a go:generate line, in the file's own folder first.
func (f File) directive(tree lint.Tree) string {
	const mostFiles = 3000
	if !lang.Go.Has(f.Path) {
		return ""
	}
	own := path.Dir(f.Path)
	files := lint.Matching(tree, append([]string{own}, tree.Folders()...), lang.Go.Has)
	for _, name := range files[:min(len(files), mostFiles)] {
		text, _ := tree.Read(name) // one that cannot be read has no directive
		if !bytes.Contains(text, []byte("//go:generate ")) {
			continue
		}
		for _, line := range goGenerate().FindAllString(string(text), -1) {
			// Elsewhere, the same generator may make other files.
			if f.mentionedIn(line) && (path.Dir(name) == own || strings.Contains(line, path.Base(own)) || own == ".") {
				return "go generate " + strings.TrimSuffix("./"+path.Dir(name), "/.")
			}
		}
	}
	return ""
}

var makeRule = lazy.Regexp(`(?m)^([\w][\w./-]*) *:(?:[^=\n].*)?\n((?:[\t ].*\n?)+)`)

// task finds a recipe of make or just, or a script of a package, in the folders above the file.
func (f File) task(tree lint.Tree) string {
	for _, dir := range lint.Parents(f.Path) {
		read := func(name string) []byte {
			text, _ := tree.Read(path.Join(dir, name)) // most are absent
			return bytes.ReplaceAll(text, []byte("\r"), nil)
		}
		var commands []string
		for _, runner := range [][2]string{{"Makefile", "make"}, {"justfile", "just"}} {
			for _, rule := range makeRule().FindAllStringSubmatch(string(read(runner[0])), -1) {
				if f.mentionedIn(rule[2]) && !strings.Contains(rule[2], " install ") {
					commands = append(commands, runner[1]+" "+rule[1])
				}
			}
		}
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal(read("package.json"), &manifest) // a broken one has no scripts
		for _, name := range slices.Sorted(maps.Keys(manifest.Scripts)) {
			if f.mentionedIn(manifest.Scripts[name]) {
				commands = append(commands, "npm run "+name)
			}
		}
		if len(commands) > 1 {
			commands = slices.DeleteFunc(commands, func(command string) bool { return !strings.Contains(command, "gen") })
		}
		if len(commands) > 0 && dir != "." {
			return "cd " + dir + " && " + commands[0]
		} else if len(commands) > 0 {
			return commands[0]
		}
	}
	return ""
}
