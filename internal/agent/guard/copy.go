package guard

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/fspath"
	"squiggle/internal/shell"
)

// A transfer is one source of a command, and the name that it gets.
type transfer struct {
	from, to         string
	moves, keeps     bool // keeps: what is at to is not replaced
	recursive, links bool
}

func (j *judge) cp(c *shell.Command, o shell.Options) { j.place(c, c.Args[0], o) }

// place follows cp, mv, install or ln.
func (j *judge) place(c *shell.Command, name string, o shell.Options) {
	sources, target := o.Operands, o.Value("-t --target-directory")
	if target == "" {
		if len(sources) < 2 || name == "install" && o.Has("-d") {
			return
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	to := followed(c.Path(target))
	into := o.Has("-t --target-directory") || len(sources) > 1 || strings.HasSuffix(target, "/") && !fspath.IsDir(c.Path(sources[0])) ||
		j.isFolder(to) && !o.Has("-T --no-target-directory") && (name != "ln" || !o.Has("-n -h"))
	for _, source := range sources {
		if source == "" || target == "" {
			continue // which names no file
		}
		t := transfer{from: entry(c.Path(source)), to: entry(c.Path(target)), moves: name == "mv", links: name == "ln",
			recursive: name == "mv" || o.Has("-r -R -a --recursive --archive"),
			keeps:     o.Has("-n -i -b --no-clobber --interactive --backup") || o.Value("--update") == "none"}
		if t.links {
			t.keeps = !o.Has("-f --force")
		} else if !t.moves {
			t.from, t.to = followed(t.from), to
		}
		if into {
			t.to = filepath.Join(to, filepath.Base(source))
		}
		j.transfer(c, t)
	}
}

func (j *judge) isFolder(path string) bool {
	return j.tree.folders[path] || fspath.IsDir(path) && !under(j.tree.gone, path)
}

func (j *judge) transfer(c *shell.Command, t transfer) {
	folder := fspath.IsDir(t.from)
	switch {
	case j.ctx.Err() != nil || t.from == t.to || folder && !t.recursive && !t.links:
		return
	case t.moves && j.tree.moved(t.from, t.to): // as in `git mv a b || mv a b`
		return
	case isDevice(t.to):
		j.Read(c, t.from)
		j.Write(c, t.to, false, shell.Opaque)
		if t.moves {
			j.remove(c, t.from, false)
		}
		return
	case !t.links && !j.policy.SecretAs(t.from, t.to):
		j.Read(c, t.from)
	}
	if t.moves {
		j.moveAway(c, t.from)
	}
	j.change(c, t.to)
	if shell.Known(t.to) && !t.keeps {
		if folder && !t.links {
			j.merge(c, t.from, t.to)
		} else {
			j.overlay(c, t.from, t.to)
		}
	}
	if !t.links {
		j.carriedUnknown = j.carriedUnknown || !shell.Known(t.from)
		j.tree.copy(c.Step, t.from, t.to)
	}
	if t.moves && !fspath.Within(t.to, t.from) {
		j.tree.remove(t.from)
	}
}

// moveAway holds the moving away of what must stay where it is.
func (j *judge) moveAway(c *shell.Command, path string) {
	if !shell.Known(path) {
		j.change(c, path)
		return
	}
	j.changeTree(c, path)
	j.targets = append(j.targets, target{c: c, path: path, unlinks: true})
	if z := j.zoneOf(path); fspath.Exists(path) && (z == vital || path == j.root || path == filepath.Join(j.root, ".git")) {
		j.ask(c, "move "+j.show(path)+" away from under the session", "copy it instead, or have the user do it")
	}
}

// overlay takes note that one file replaces another.
func (j *judge) overlay(c *shell.Command, from, to string) {
	content, made := j.tree.written[from]
	if fspath.IsDir(to) || !made && sameContent(from, to) {
		return
	}
	// A copy that was changed and is put back, or a backup, is an edit of the file.
	beside := filepath.Dir(from) == filepath.Dir(to)
	edit := made && (isAuthored(content) || isDerived(content, to) || j.isRelayed(content, to)) ||
		isBackup(from, to) && (beside || !made) || isBackup(to, from) && beside
	j.replace(c, to, edit)
}

// isBackup reports whether a path is another with an ending, as "f.go.bak" or "f.go.new".
// One that plainly is a backup may lie anywhere, and lack the extension.
func isBackup(path, of string) bool {
	ends := func(name, stem, endings string) bool {
		ending, ok := strings.CutPrefix(name, stem)
		return ok && shell.Among(strings.TrimLeft(ending, ".-_"), endings)
	}
	const plain = "bak backup"
	name, stem := filepath.Base(path), filepath.Base(of)
	return ends(path, of, "orig old new tmp ~") || ends(name, stem, plain) ||
		ends(name, strings.TrimSuffix(stem, filepath.Ext(stem)), plain)
}

// merge takes note of the files that a folder's copy would replace.
func (j *judge) merge(c *shell.Command, from, to string) {
	if !fspath.IsDir(to) && !j.policy.MayProtect(to) || j.zoneOf(to) == scratch {
		return
	}
	j.walk(from, func(path string, d fs.DirEntry) error {
		twin := to + path[len(from):]
		if d.IsDir() && (!fspath.IsDir(twin) && !j.policy.MayProtect(twin) || isArtifact(d.Name(), false)) {
			return fs.SkipDir
		}
		if !d.IsDir() && j.changeName(c, twin) && fspath.Exists(twin) {
			j.overlay(c, path, twin)
		}
		return nil
	})
}

// maxCompared bounds the files that are read to see whether they are the same.
const maxCompared = 4 << 20

func sameContent(a, b string) bool {
	old := readStart(b, maxCompared)
	return old != nil && len(old) < maxCompared && bytes.Equal(old, readStart(a, maxCompared))
}

func isRemote(word string) bool {
	host, _, ok := strings.Cut(word, ":")
	return ok && len(host) > 1 && !strings.Contains(host, "/")
}

func (j *judge) rsync(c *shell.Command, o shell.Options) {
	if len(o.Operands) < 2 {
		return
	}
	sources, target := o.Operands[:len(o.Operands)-1], o.Operands[len(o.Operands)-1]
	if isRemote(target) {
		j.readAll(c, sources)
		return
	}
	for _, source := range sources {
		t := transfer{from: followed(c.Path(source)), to: followed(c.Path(target)), moves: o.Has("--remove-source-files"),
			recursive: o.Has("-r -a --recursive --archive"), keeps: o.Has("-b --backup --ignore-existing")}
		if !strings.HasSuffix(source, "/") && (fspath.IsDir(t.from) || j.isFolder(t.to)) {
			t.to = filepath.Join(t.to, filepath.Base(source))
		}
		if o.Has("--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded") && !t.keeps {
			j.prune(c, t, o.Values("--exclude"))
		}
		j.transfer(c, t)
	}
}

// prune takes note of what rsync deletes because its source lacks it.
func (j *judge) prune(c *shell.Command, t transfer, excluded []string) {
	if !shell.Known(t.to) {
		j.remove(c, t.to, true)
		return
	}
	j.walk(t.to, func(path string, d fs.DirEntry) error {
		spared := slices.ContainsFunc(excluded, func(pattern string) bool {
			pattern = strings.Trim(pattern, "/")
			return doublestar.MatchUnvalidated(pattern, d.Name()) || doublestar.MatchUnvalidated("/"+pattern, filepath.ToSlash(path[len(t.to):]))
		})
		if path == t.to || !spared && fspath.Exists(t.from+path[len(t.to):]) {
			return nil
		}
		if !spared {
			j.remove(c, path, true)
		}
		if d.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}
