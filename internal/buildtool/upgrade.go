package buildtool

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"squiggle/internal/lang"
	"squiggle/lint"
)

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
