package command

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"squiggle/internal/workspace/scratch"
	"squiggle/lint"
)

// tick is the coarsest step of a file system's clock. A file younger than that can change and keep its stamp.
const tick = 3 * time.Second

// A stamp changes when a file does. It is zero for a missing one.
type stamp struct {
	size, time int64
	mode       fs.FileMode
}

func stampOf(file string) stamp {
	info, err := os.Stat(file)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

// A diskState tells whether files on disk hold the versions of a tree. The site's
// present is only what was last seen, so it cannot tell that. The keys are absolute paths.
type diskState map[string]seenFile

// A seenFile says that a file holds a version for as long as it has a stamp.
type seenFile struct {
	version lint.File
	stamp   stamp
}

// holds reports whether a file on disk has the bytes of one in a tree, and gives its stamp.
func (w diskState) holds(file string, tree lint.Tree, name string) (stamp, bool) {
	version, _ := lint.Lookup(tree, name)
	now, at := time.Now(), stampOf(file)
	if w[file] == (seenFile{version, at}) {
		return at, true
	}
	want, err := tree.Read(name)
	if err != nil {
		return at, scratch.Opaque(file)
	}
	if !at.mode.IsRegular() || at.size != int64(len(want)) {
		return at, false
	}
	if got, err := os.ReadFile(file); err != nil || !bytes.Equal(got, want) {
		return at, false
	}
	if now.Sub(time.Unix(0, at.time)) > tick {
		w[file] = seenFile{version, at}
	}
	return at, true
}

// stamps are those of the files that the workspace held in a job's version.
type stamps map[string]stamp

// observe looks at some of a job's inputs in the workspace, and lists those in which it has left the job's tree.
func (j *job) observe(names []string) (seen stamps, differing []string) {
	seen = stamps{}
	for _, name := range names {
		if at, ok := j.disk.holds(inWorkspace(j.tree, name), j.tree, name); ok {
			seen[name] = at
		} else {
			differing = append(differing, name)
		}
	}
	return seen, append(differing, extraFiles(j)...)
}

// moved lists what has changed in the workspace since it was observed, even if it changed back.
func (j *job) moved(seen stamps) (names []string) {
	for name, before := range seen {
		if after, ok := j.disk.holds(inWorkspace(j.tree, name), j.tree, name); !ok || after != before {
			names = append(names, name)
		}
	}
	if j.root == j.tree.Root() {
		names = append(names, extraFiles(j)...)
	}
	return names
}

// extraFiles lists the files that a tool would pick up from the workspace although a job's tree lacks them.
func extraFiles(j *job) (names []string) {
	dirs, read := lint.Parents(j.files...), j.tool.concerns
	switch j.tool.scope {
	case fileScope:
		read = j.tool.setting
	case projectScope:
		dirs = j.tree.Folders()
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(inWorkspace(j.tree, dir))
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if entry.Type().IsRegular() && entry.Name() != ".git" && read(name) && !lint.Has(j.tree, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func inWorkspace(tree lint.Tree, name string) string {
	return filepath.Join(tree.Root(), filepath.FromSlash(name))
}
