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

// A manifest that is broken gives what could be read of it, so decoders' errors are dropped.

func readJSON[T any](s Scope, dir, name string) (manifest T) {
	_ = json.Unmarshal([]byte(s.text(path.Join(dir, name))), &manifest)
	return manifest
}

func readTOML[T any](s Scope, dir, name string) (manifest T) {
	_ = toml.Unmarshal([]byte(s.text(path.Join(dir, name))), &manifest)
	return manifest
}

type nodeManifest struct {
	Description, Main, PackageManager string
	Bin                               json.RawMessage // a path, or paths by name
	Scripts                           map[string]string
}

func readNode(s Scope, dir string) nodeManifest {
	return readJSON[nodeManifest](s, dir, "package.json")
}

func (m nodeManifest) programs() []string {
	var one string
	if json.Unmarshal(m.Bin, &one) == nil {
		return []string{one}
	}
	var named map[string]string
	_ = json.Unmarshal(m.Bin, &named)
	return slices.Sorted(maps.Values(named))
}

type cargoManifest struct {
	Package struct {
		Description any // a text, or a table that defers to the workspace
	}
	Workspace *struct{}
	Bin       []struct{ Path string }
}

func readCargo(s Scope, dir string) cargoManifest {
	return readTOML[cargoManifest](s, dir, "Cargo.toml")
}

func (m cargoManifest) description() string {
	text, _ := m.Package.Description.(string)
	return text
}

type pythonManifest struct {
	Project pythonProject
	Tool    struct{ Poetry pythonProject }
}

type pythonProject struct {
	Description string
	Scripts     map[string]string
}

func readPython(s Scope, dir string) pythonManifest {
	return readTOML[pythonManifest](s, dir, "pyproject.toml")
}

type pom struct {
	Description string `xml:"description"`
}

func readPom(s Scope, dir string) (manifest pom) {
	_ = xml.Unmarshal([]byte(s.text(path.Join(dir, "pom.xml"))), &manifest)
	return manifest
}

// entryPoints gives the files where programs start: first those that manifests name, then the others, the shallowest first.
func entryPoints(s Scope, top *folder, found *sources) (names []string) {
	add := func(candidates ...string) {
		if i := slices.IndexFunc(candidates, s.has); i >= 0 && !slices.Contains(names, candidates[i]) {
			names = append(names, candidates[i])
		}
	}
	manifests := 0
	top.walk(func(f *folder) {
		const most = 200
		for _, file := range f.files {
			switch base := path.Base(file.Path); {
			case f.aside:
			case base == "__main__.py" || base == "manage.py" || base == "Program.cs" || base == "main.swift" || base == "config.ru":
				add(file.Path)
			case manifests < most && (base == "package.json" || base == "Cargo.toml" || base == "pyproject.toml"):
				manifests++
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
	node := readNode(s, dir)
	for _, name := range node.programs() {
		at(name)
	}
	for _, bin := range readCargo(s, dir).Bin {
		at(bin.Path)
	}
	python := readPython(s, dir)
	for _, scripts := range []map[string]string{python.Project.Scripts, python.Tool.Poetry.Scripts} {
		for _, script := range slices.Sorted(maps.Values(scripts)) {
			module, _, _ := strings.Cut(strings.ReplaceAll(script, ".", "/"), ":")
			at(module+".py", "src/"+module+".py", module+"/__init__.py", "src/"+module+"/__init__.py")
		}
	}
	if library {
		at(node.Main, "src/index.ts", "src/main.ts", "src/main.tsx", "src/index.tsx",
			"src/index.js", "src/main.js", "index.js", "src/lib.rs")
	}
	return entries
}
