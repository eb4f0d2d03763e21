package guard

import (
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/shell"
)

// Read denies the reading of a secret. One that is missing from the workspace has nothing to show.
func (j *judge) Read(_ *shell.Command, path string) {
	if !shell.Known(path) {
		return
	}
	path = filepath.Clean(path)
	names := []string{path}
	if len(j.tree.copies) > 0 || len(j.tree.gone) > 0 {
		names = nil
		for _, d := range j.tree.contents(entry(path)) {
			names = append(names, d.from)
		}
	}
	for _, name := range names {
		if err := j.policy.Marks(name).Secret; err != nil && (fspath.Exists(name) || j.zoneOf(followed(name)) == outside) {
			j.hold(denial(err))
		}
	}
}

func (j *judge) readAll(c *shell.Command, words []string) {
	for _, word := range words {
		j.Read(c, c.Path(word))
	}
}

// change holds a write to a protected path or to settings, which goes through links.
func (j *judge) change(c *shell.Command, path string) {
	if !shell.Known(path) {
		j.wantsDepth = j.wantsDepth || j.policy.MayProtect(j.root)
	}
	if filepath.IsAbs(path) && len(path) <= maxPath {
		j.changeName(c, filepath.Clean(path))
		j.changeName(c, followed(path))
		j.targets = append(j.targets, target{c: c, path: followed(path)})
	}
}

func (j *judge) changeAll(c *shell.Command, words []string) {
	for _, word := range words {
		j.change(c, c.Path(word))
	}
}

// changeName is change for a name itself, and reports whether it may be written.
func (j *judge) changeName(c *shell.Command, path string) bool {
	switch m := j.policy.NameMarks(path); {
	case m.Protect != nil:
		j.hold(denial(m.Protect))
	case j.isSettings(m, path) && j.zoneOf(path) != scratch:
		j.hold(changesSettings(quote(c), j.show(path)))
	default:
		return true
	}
	return false
}

// heldSettings are the settings that go with the folder that holds them.
const heldSettings = "settings.json settings.local.json hooks hooks.json config.toml"

// changeTree is changeName for all that is at or under a name.
func (j *judge) changeTree(c *shell.Command, path string) {
	if !j.changeName(c, path) || !fspath.IsDir(path) {
		return
	}
	for name := range strings.FieldsSeq(heldSettings) {
		if file := filepath.Join(path, name); strings.HasPrefix(filepath.Base(path), ".") && fspath.Exists(file) {
			j.changeName(c, file)
		}
	}
	if !fspath.Within(path, j.root) {
		return
	}
	j.walk(path, func(file string, d fs.DirEntry) error {
		if d.IsDir() && (!j.policy.MayProtect(file) || isArtifact(d.Name(), false) || d.Name() == ".git") {
			return fs.SkipDir
		}
		if err := j.policy.NameMarks(file).Protect; err != nil {
			j.hold(denial(err))
			return fs.SkipAll
		}
		return nil
	})
}

// maxWalked bounds the entries of one walk.
const maxWalked = 100_000

// spareTime is what an everyday command's look for secrets leaves of the time, lest a slow disk get it asked about.
const spareTime = 1300 * time.Millisecond

// shortOfTime reports whether such a look has to end.
func (j *judge) shortOfTime() bool {
	deadline, ok := j.ctx.Deadline()
	return ok && !j.deep && time.Until(deadline) < spareTime
}

// walk visits what can be read at and under a path, and reports whether it got to the end.
func (j *judge) walk(top string, visit func(path string, d fs.DirEntry) error) (whole bool) {
	left := maxWalked
	return filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
		left--
		if left < 0 || j.ctx.Err() != nil {
			return shell.ErrWork
		}
		if err == nil {
			return visit(path, d)
		}
		return nil
	}) == nil
}
