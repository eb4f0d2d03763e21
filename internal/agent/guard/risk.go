package guard

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/shell"
	"squiggle/internal/words"
)

// A target is a file or folder that a command changes.
type target struct {
	c    *shell.Command
	path string
	// unlinks is set if the content itself stays as it is, and destroys if the command leaves no copy of it.
	unlinks, destroys bool
	tracked           bool // so it is no build output, whatever its name
}

// An AtRisk file is one that a command changes, and that only a copy can bring back.
type AtRisk struct {
	Path string // from the root, with slashes
	// Unlinked says that only its name goes, and Destroyed that the command leaves no copy of it.
	Unlinked, Destroyed bool
}

// What undo keeps for one line. A hard link costs the same for any size, and a copy makes the agent wait.
const (
	maxKeptFiles  = 20_000
	maxLinkedSize = 2 << 30
	maxCopiedSize = 256 << 20
	maxEditedSize = 32 << 20 // for what is only appended to or edited
)

// atRisk lists such files for the line, and asks about a command that destroys more than can be kept.
func (j *judge) atRisk() []AtRisk {
	if j.scope.InGit == nil {
		return nil
	}
	var (
		list           []AtRisk
		linked, copied int64
		listed         = map[string]bool{}
	)
	// What is destroyed has the first claim on the room, and a file that is overwritten and then deleted needs the copy.
	rank := func(t target) int { return slices.Index([]bool{t.destroys && !t.unlinks, t.destroys, true}, true) }
	slices.SortStableFunc(j.targets, func(a, b target) int { return cmp.Compare(rank(a), rank(b)) })
	for _, t := range j.targets {
		files, size := j.unsavedFiles(t, listed)
		used, room := &copied, int64(maxCopiedSize)
		if t.unlinks {
			used, room = &linked, maxLinkedSize
		} else if !t.destroys {
			room = maxEditedSize
		}
		switch {
		case len(list)+len(files) <= maxKeptFiles && *used+size <= room:
			*used += size
			for _, rel := range files {
				list, listed[rel] = append(list, AtRisk{Path: rel, Unlinked: t.unlinks, Destroyed: t.destroys}), true
			}
		case t.destroys && !slices.ContainsFunc(strings.Split(filepath.ToSlash(t.path[len(j.root):]), "/"), namedAsOutput):
			count := words.Count(len(files), "file")
			if len(files) > maxKeptFiles {
				count = fmt.Sprintf("over %d files", maxKeptFiles)
			}
			j.ask(t.c, fmt.Sprintf("destroy %s (%s, %d MB), which git does not have and which is too large to keep for undo",
				j.show(t.path), count, size>>20), "move it aside instead, or have the user do it")
		}
	}
	return list
}

// unsavedFiles gives a target's files that git does not have and no tool made, named from the root. It stops soon after maxKeptFiles.
func (j *judge) unsavedFiles(t target, listed map[string]bool) (files []string, size int64) {
	if !fspath.Within(t.path, j.root) || !fspath.Exists(t.path) || !t.unlinks && fspath.IsDir(t.path) ||
		!t.tracked && j.inGenerated(t.path) {
		return nil, 0
	}
	j.walk(t.path, func(path string, d fs.DirEntry) error {
		rel := strings.TrimPrefix(filepath.ToSlash(path[len(j.root):]), "/")
		switch {
		case len(files) > maxKeptFiles:
			return fs.SkipAll
		case d.IsDir() && path != j.root && (j.isOutput(path) || isRepository(path)):
			return fs.SkipDir
		case !d.Type().IsRegular() || listed[rel] || !t.tracked && isArtifact(d.Name(), false) || j.scope.InGit(rel):
			return nil
		}
		if info, err := d.Info(); err == nil && !isProgram(path, info) {
			files, size = append(files, rel), size+info.Size()
		}
		return nil
	})
	return files, size
}

// inGenerated reports whether a path is, or lies in, what a build or a package manager makes. A folder named tmp may hold anything.
func (j *judge) inGenerated(path string) bool {
	for ; path != j.root; path = filepath.Dir(path) {
		if j.isOutput(path) {
			return true
		}
	}
	return false
}

// isOutput takes a name such as out or vendor for a tool's only at the top of a project. Among notes or uploads, it is the user's.
func (j *judge) isOutput(path string) bool {
	name, parent := filepath.Base(path), filepath.Dir(path)
	switch {
	case name == ".git" || isArtifact(name, false):
		return true
	case !fspath.IsDir(path) || shell.Among(name, "tmp temp") || !isGenerated(path):
		return false
	case parent == j.root || strings.HasPrefix(name, ".") || !namedAsOutput(name):
		return true
	}
	entries, _ := os.ReadDir(parent) // what cannot be listed cannot be removed
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return lang.IsManifest(e.Name()) })
}

// isProgram reports whether a file is a compiled program: ELF, Mach-O or a Windows one.
func isProgram(path string, info fs.FileInfo) bool {
	if info.Mode()&0o100 == 0 {
		return filepath.Ext(path) == ".exe"
	}
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, string(readStart(path, 4)))
}
