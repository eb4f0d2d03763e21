package buildtool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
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

// An Upgrade is a change to the version of a direct dependency, in either direction.
type Upgrade struct {
	// File is the manifest or lock file that changed, and Folder holds the code that can use the package.
	File, Folder, Package string
	// Version is the one that is installed, and Pending is set while that is not the one asked for.
	Version string
	Pending bool
}

// Overlaps reports whether a folder holds any of the code that can use the package.
func (u Upgrade) Overlaps(folder string) bool {
	holds := func(outer, inner string) bool {
		return slices.Contains(lint.Parents(path.Join(inner, "_")), path.Clean(outer))
	}
	return holds(folder, u.Folder) || holds(u.Folder, folder)
}

// Skip is what stands for a pending upgrade.
func (u Upgrade) Skip() lint.Skip {
	return lint.Skip{Path: u.File, Reason: "another version of " + u.Package + " is installed; install again to see what breaks", General: true}
}

// Upgrades lists those of installed packages from one tree to another.
func (e *Ecosystem) Upgrades(site lint.Site, before, after lint.Tree) (list []Upgrade) {
	changed := slices.DeleteFunc(lint.Diff(before, after), func(file string) bool { return !e.Lists(file) })
	if len(changed) == 0 {
		return nil
	}
	relocked := map[string]map[string][]string{}
	for _, file := range changed {
		if !e.isManifest(file) {
			relocked[file] = e.relocked(read(before, file), read(after, file))
		}
	}
	for _, manifest := range lint.Matching(after, after.Folders(), e.isManifest) {
		folder := folderOf(manifest)
		lock, _ := lint.Nearest(after, folder, e.locks.Words()...)
		if lang.IsInstalled(manifest) || len(relocked[lock.Path]) == 0 && !slices.Contains(changed, manifest) {
			continue
		}
		old, now := e.ranges(manifest, read(before, manifest)), e.ranges(manifest, read(after, manifest))
		for _, name := range slices.Sorted(maps.Keys(now)) {
			was, had := old[name]
			u, locked := Upgrade{File: manifest, Folder: folder, Package: name}, relocked[lock.Path][name]
			if had && was == now[name] || !had && !e.typesOnly().MatchString(name) {
				if u.File = lock.Path; locked == nil {
					continue
				}
			}
			if u.Version = e.installed(site, after.Root(), folder)(name); u.Version != "" {
				u.Pending = !slices.Contains(locked, u.Version) && !allows(cmp.Or(strings.Join(locked, "||"), now[name]), u.Version)
				list = append(list, u)
			}
		}
	}
	return list
}

func folderOf(manifest string) string {
	if folder := path.Dir(manifest); path.Base(folder) != "requirements" {
		return folder
	}
	return path.Dir(path.Dir(manifest))
}

// Versions has those of installed packages, by the folder of their manifest and their name.
type Versions map[[2]string]string

// Installed gives the versions of a tree's direct dependencies.
func (e *Ecosystem) Installed(site lint.Site, tree lint.Tree) Versions {
	versions := Versions{}
	for _, manifest := range lint.Matching(tree, tree.Folders(), func(file string) bool { return e.isManifest(file) && e.Lists(file) }) {
		version := e.installed(site, tree.Root(), folderOf(manifest))
		for name := range e.ranges(manifest, read(tree, manifest)) {
			versions[[2]string{folderOf(manifest), name}] = version(name)
		}
	}
	return versions
}

// Precede reports whether these are from before one of some upgrades was installed.
func (v Versions) Precede(upgrades []Upgrade) bool {
	return slices.ContainsFunc(upgrades, func(u Upgrade) bool { return v[[2]string{u.Folder, u.Package}] != u.Version })
}

// relocked gives the present versions of each package of which a lock file has lost one.
func (e *Ecosystem) relocked(old, now []byte) map[string][]string {
	versionsIn := func(text []byte) map[string][]string {
		versions := map[string][]string{}
		for _, m := range e.locked().FindAllStringSubmatch(string(text), -1) {
			m = slices.DeleteFunc(m[1:], func(group string) bool { return group == "" })
			versions[e.normalize(m[0])] = append(versions[e.normalize(m[0])], m[1])
		}
		return versions
	}
	before, after := versionsIn(old), versionsIn(now)
	maps.DeleteFunc(after, func(name string, versions []string) bool {
		return !slices.ContainsFunc(before[name], func(version string) bool { return !slices.Contains(versions, version) })
	})
	return after
}

// allows is true too of what is no range of numbers, such as a tag or an address.
func allows(versions, version string) bool {
	wanted, err := semver.NewConstraint(strings.NewReplacer("==", "=", "~=", "^").Replace(versions))
	got, errGot := semver.NewVersion(version)
	if err != nil || errGot != nil {
		return true
	}
	wanted.IncludePrerelease = true
	return wanted.Check(got)
}

// read gives a file's text without a byte order mark. One that is absent lists nothing.
func read(tree lint.Tree, file string) []byte {
	text, _ := tree.Read(file)
	return bytes.TrimPrefix(text, []byte("\uFEFF"))
}

func nodeRanges(_ string, text []byte) map[string]string {
	var manifest struct{ Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string }
	_ = json.Unmarshal(text, &manifest) // A malformed file declares nothing.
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
