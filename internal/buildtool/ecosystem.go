package buildtool

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/textfile"
	"squiggle/lint"
)

// An Ecosystem is one whose packages are installed in place, so that a checker sees the same ones in every version of a project.
type Ecosystem struct {
	isManifest func(file string) bool
	locks      lang.List
	// ranges gives the versions that a manifest allows, by package.
	ranges func(file string, text []byte) map[string]string
	// locked matches an entry of a lock file. Its groups that are not empty are a name and a version.
	locked lazy.Pattern
	// normalize gives the one spelling of a name.
	normalize func(name string) string
	// typesOnly matches the packages whose addition changes the types of code that does not import them.
	typesOnly lazy.Pattern
	// installed makes a function that gives the version of a package which a folder's code gets, or "".
	installed func(site lint.Site, root, folder string) func(name string) string
}

// Node is npm's ecosystem, with the lock files of npm, Yarn 1, and then pnpm, later Yarn and Bun.
var Node = &Ecosystem{
	isManifest: func(file string) bool { return path.Base(file) == "package.json" },
	locks:      "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock",
	ranges:     nodeRanges,
	locked: lazy.Regexp(`(?m)node_modules/(` + nodeName + `)": \{\s*"version": "([^"]+)"|^"?(` + nodeName + `)@.*:\r?\n +version "([^"]+)"|` +
		`(?:^  '?/?|resolution: "|: \[")(` + nodeName + `)@(?:npm:)?(\d[\w.+-]*)`),
	normalize: func(name string) string { return name },
	typesOnly: lazy.Regexp(`^@types/`),
	installed: installedModules,
}

const nodeName = `(?:@[\w.-]+/)?[\w.-]+`

// Python is PyPI's ecosystem.
var Python = &Ecosystem{
	isManifest: IsPythonManifest,
	locks:      "uv.lock poetry.lock pdm.lock pylock.toml",
	ranges:     pythonRanges,
	locked:     lazy.Regexp(`(?m)^name = "([^"]+)"\s+version = "([^"]+)"`),
	normalize:  normalName,
	typesOnly:  lazy.Regexp(`^types_|_stubs$`),
	installed:  installedDistributions,
}

// Lists reports whether a file may name versions of packages.
func (e *Ecosystem) Lists(file string) bool {
	return (e.isManifest(file) || e.locks.Has(path.Base(file))) && !lang.IsInstalled(file)
}

// read gives a file's text as UTF-8, which PowerShell's `pip freeze >` does not write. One that is absent or binary lists nothing.
func read(tree lint.Tree, file string) []byte {
	raw, _ := tree.Read(file)
	text, _, _ := textfile.Decode(raw)
	return text
}

func nodeRanges(_ string, text []byte) map[string]string {
	var manifest struct{ Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string }
	text, _ = hujson.Standardize(slices.Clone(text)) // Bun allows comments.
	_ = json.Unmarshal(text, &manifest)              // A malformed file declares nothing.
	all := map[string]string{}
	for _, part := range []map[string]string{manifest.PeerDependencies, manifest.OptionalDependencies, manifest.DevDependencies, manifest.Dependencies} {
		maps.Copy(all, part)
	}
	return all
}

// NodeDependencies gives the versions that a package.json allows, by package.
func NodeDependencies(tree lint.Tree, file string) map[string]string {
	return nodeRanges(file, read(tree, file))
}

func installedModules(_ lint.Site, root, folder string) func(string) string {
	return func(name string) string {
		for dir := filepath.Join(root, folder); filepath.IsLocal(name); dir = filepath.Dir(dir) {
			var manifest struct{ Version string }
			text, _ := os.ReadFile(filepath.Join(dir, "node_modules", name, "package.json"))
			if json.Unmarshal(text, &manifest) == nil || dir == filepath.Dir(dir) {
				return manifest.Version
			}
		}
		return ""
	}
}

func installedDistributions(site lint.Site, root, folder string) func(string) string {
	versions := map[string]string{}
	if env := PythonEnvironment(site, root, folder); env != "" {
		for _, packages := range SitePackages(env) {
			entries, _ := os.ReadDir(packages)
			for _, entry := range entries {
				if stem, ok := strings.CutSuffix(entry.Name(), ".dist-info"); ok {
					name, version, _ := strings.Cut(stem, "-")
					versions[normalName(name)] = version
				}
			}
		}
	}
	return func(name string) string { return versions[name] }
}
