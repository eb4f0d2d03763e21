package repomap

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// manifests are what the files of the package managers in one folder say.
type manifests struct {
	node struct {
		Description, Main, PackageManager string
		Bin                               json.RawMessage // a path, or paths by name
		Scripts                           map[string]string
	}
	cargo struct {
		Package   struct{ Description any } // a text, or a table that defers to the workspace
		Workspace *struct{}
		Bin       []struct{ Path string }
	}
	python struct {
		Project pythonProject
		Tool    struct{ Poetry pythonProject }
	}
	composer, pom struct {
		Description string `xml:"description"`
	}
}

type pythonProject struct {
	Description string
	Scripts     map[string]string
}

// readManifests gives what can be read of a missing or broken file too, so it drops the decoders' errors.
func readManifests(s Scope, dir string) (m manifests) {
	text := func(name string) []byte { return []byte(s.text(path.Join(dir, name))) }
	_ = json.Unmarshal(text("package.json"), &m.node)
	_ = toml.Unmarshal(text("Cargo.toml"), &m.cargo)
	_ = toml.Unmarshal(text("pyproject.toml"), &m.python)
	_ = json.Unmarshal(text("composer.json"), &m.composer)
	_ = xml.Unmarshal(text("pom.xml"), &m.pom)
	return m
}

func (m manifests) nodePrograms() []string {
	var one string
	if json.Unmarshal(m.node.Bin, &one) == nil {
		return []string{one}
	}
	var named map[string]string
	_ = json.Unmarshal(m.node.Bin, &named)
	return slices.Sorted(maps.Values(named))
}

// entryPoints gives the files where programs start: first those that manifests name, then the others, the shallowest first.
func entryPoints(s Scope, top *folder, found *sources) (names []string) {
	add := func(candidates ...string) {
		if i := slices.IndexFunc(candidates, s.has); i >= 0 && !slices.Contains(names, candidates[i]) {
			names = append(names, candidates[i])
		}
	}
	read := 0
	top.walk(func(f *folder) {
		const most = 200
		for _, file := range f.files {
			switch base := path.Base(file.Path); {
			case f.aside:
			case base == "__main__.py" || base == "manage.py" || base == "Program.cs" || base == "main.swift" || base == "config.ru":
				add(file.Path)
			case read < most && (base == "package.json" || base == "Cargo.toml" || base == "pyproject.toml"):
				read++
				for _, candidates := range namedEntries(s, f.path, f == top) {
					add(candidates...)
				}
			}
		}
	})
	depth := func(name string) int { return strings.Count(name, "/") }
	for _, name := range slices.SortedStableFunc(slices.Values(found.starts), func(a, b string) int { return depth(a) - depth(b) }) {
		chore := slices.Contains([]string{"build.rs", "setup.py"}, path.Base(name)) ||
			path.Dir(name) != top.path && slices.Contains([]string{"scripts", "tools", "_asm", "_gen"}, path.Base(path.Dir(name)))
		if !chore {
			add(name)
		}
	}
	return names
}

// namedEntries gives, for each program that a folder's manifests name, the files that it may start in.
// With library, a package's own start counts too.
func namedEntries(s Scope, dir string, library bool) (entries [][]string) {
	at := func(names ...string) {
		for i := range names {
			names[i] = path.Join(dir, names[i])
		}
		entries = append(entries, names)
	}
	m := readManifests(s, dir)
	for _, name := range m.nodePrograms() {
		at(name)
	}
	for _, bin := range m.cargo.Bin {
		at(bin.Path)
	}
	for _, scripts := range []map[string]string{m.python.Project.Scripts, m.python.Tool.Poetry.Scripts} {
		for _, script := range slices.Sorted(maps.Values(scripts)) {
			module, _, _ := strings.Cut(strings.ReplaceAll(script, ".", "/"), ":")
			at(module+".py", "src/"+module+".py", module+"/__init__.py", "src/"+module+"/__init__.py")
		}
	}
	if library {
		at(m.node.Main, "src/index.ts", "src/main.ts", "src/main.tsx", "src/index.tsx",
			"src/index.js", "src/main.js", "index.js", "src/lib.rs")
	}
	return entries
}
