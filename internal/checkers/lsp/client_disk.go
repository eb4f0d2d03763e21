package lsp

import (
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/declared"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// These bound the entries that a scan reads in one ignored folder, and in all.
const (
	maxIgnoredEach = 1000
	maxIgnored     = 5000
)

// A disk is the state of all that a server reads by itself.
type disk struct {
	tree lint.Tree
	// installed is a digest of the installed dependencies and the generated configurations.
	installed uint64
	// versions are those of the direct dependencies.
	versions buildtool.Versions
	// generated has the source files in ignored folders.
	generated map[string]stamp
	// included has the sources and configurations in the ignored folders that a configuration names.
	included map[string]stamp
}

// A stamp changes when a file does.
type stamp struct{ size, time int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

// sameOutside reports whether two disks agree in all but their trees.
func (d disk) sameOutside(other disk) bool {
	return d.installed == other.installed && maps.Equal(d.generated, other.generated)
}

// setup is a digest of all but the tree.
func (d disk) setup() lint.Setup {
	var sum uint64
	for _, s := range d.generated {
		sum += uint64(s.size + s.time)
	}
	// A generator's first run brings out errors as an install does.
	return lint.Setup{Installed: strconv.FormatUint(d.installed+uint64(min(len(d.included), 1)), 36), Generated: strconv.FormatUint(sum, 36)}
}

// since says what became of each file that differs from an earlier disk.
func (d disk) since(l *language, old disk) map[string]fileChange {
	changes := map[string]fileChange{}
	note := func(file string, before, now bool) {
		switch {
		case !before:
			changes[file] = fileCreated
		case !now:
			changes[file] = fileDeleted
		default:
			changes[file] = fileChanged
		}
	}
	for _, files := range []map[string]stamp{old.generated, d.generated} {
		for file := range files {
			x, before := old.generated[file]
			if y, now := d.generated[file]; x != y {
				note(file, before, now)
			}
		}
	}
	for _, file := range l.differences(old.tree, d.tree) {
		note(file, lint.Has(old.tree, file), lint.Has(d.tree, file))
	}
	return changes
}

// A listing is what a scan keeps of a project's folder while that is unchanged.
type listing struct {
	stamp      stamp
	subfolders []string
}

// scan looks at the disk.
func (c *checker) scan() disk {
	c.scanning.Lock()
	defer c.scanning.Unlock()
	d := disk{tree: c.pool.site.Present(), generated: map[string]stamp{}, included: map[string]stamp{}}
	root, digest, budget := d.tree.Root(), fnv.New64a(), maxIgnored
	listings := map[string]listing{}
	for _, folder := range d.tree.Folders() {
		if lang.IsInstalled(folder) {
			continue
		}
		inFolder := func(name string) bool {
			if strings.Contains(name, "*") {
				return len(lint.Matching(d.tree, []string{folder}, declared.Markers{name}.Match)) > 0
			}
			return lint.Has(d.tree, path.Join(folder, name))
		}
		if c.lang.installed != nil && (folder == "." || slices.ContainsFunc(c.lang.projects, inFolder)) {
			for _, name := range c.lang.installed(c.pool.site, absolute(root, folder)) {
				describe(digest, name)
			}
			if c.lang.included != nil {
				c.lang.included(d.tree, folder, d.included)
			}
		}
		listings[folder] = relist(c.listings[folder], root, folder)
		for _, sub := range listings[folder].subfolders {
			if !lint.HasFolder(d.tree, sub) {
				budget -= d.addGenerated(c.lang, sub, min(budget, maxIgnoredEach))
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(d.included)) {
		if c.lang.isSource(file) {
			d.generated[file] = d.included[file]
		} else {
			settings, _ := c.lang.settings(file, readAny(d.tree, file)) // Generators write a configuration again with the same meaning.
			digest.Write([]byte(settings))
		}
	}
	c.listings, d.installed, d.versions = listings, digest.Sum64(), c.scanned.versions
	if c.lang.ecosystem != nil && d.installed != c.scanned.installed {
		d.versions = c.lang.ecosystem.Installed(c.pool.site, d.tree)
	}
	c.scanned = disk{installed: d.installed, versions: d.versions}
	return d
}

// relist gives a folder's listing. A young one is not kept, since clocks of files are coarse.
func relist(old listing, root, folder string) (l listing) {
	info, err := os.Stat(absolute(root, folder))
	if err != nil {
		return l
	}
	if stampOf(info) == old.stamp {
		return old
	}
	if time.Since(info.ModTime()) > 3*time.Second {
		l.stamp = stampOf(info)
	}
	entries, _ := os.ReadDir(absolute(root, folder))
	for _, e := range entries {
		if mayBeGenerated(e) {
			l.subfolders = append(l.subfolders, path.Join(folder, e.Name()))
		}
	}
	return l
}

func mayBeGenerated(e fs.DirEntry) bool {
	return e.IsDir() && !strings.HasPrefix(e.Name(), ".") && !lang.IsInstalled(e.Name())
}

// addGenerated stamps the source files under an ignored folder, the shallowest
// first, and says how many entries it read.
func (d disk) addGenerated(l *language, top string, budget int) (read int) {
	for queue := []string{top}; len(queue) > 0 && read < budget; queue = queue[1:] {
		entries, _ := os.ReadDir(absolute(d.tree.Root(), queue[0]))
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" || e.Name() == "pyvenv.cfg" }) {
			continue
		}
		for _, e := range entries[:min(len(entries), budget-read)] {
			read++
			name := path.Join(queue[0], e.Name())
			if mayBeGenerated(e) {
				queue = append(queue, name)
			} else if l.isSource(name) {
				if info, err := e.Info(); err == nil {
					d.generated[name] = stampOf(info)
				}
			}
		}
	}
	return read
}

// describe writes what an install would change: a file's stamp, or the names of a folder's packages.
func describe(w io.Writer, name string) {
	info, err := os.Stat(name)
	if err != nil {
		return
	}
	if !info.IsDir() {
		fmt.Fprintln(w, name, stampOf(info))
		return
	}
	entries, _ := os.ReadDir(name)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), "@") && e.IsDir() {
			describe(w, filepath.Join(name, e.Name()))
		} else if !strings.HasPrefix(e.Name(), ".") && e.Name() != "__pycache__" {
			fmt.Fprintln(w, name, e.Name())
		}
	}
}
