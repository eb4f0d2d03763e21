package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/workspace/blob"
)

// Limits on the texts that are held because git cannot give them back. Bulk
// stops at a lower total, so that it never crowds out source.
const (
	maxHeldFile  = 4 << 20
	maxHeldTotal = 256 << 20
	maxHeldBulk  = 64 << 20
)

// A fileStat is a file as a scan met it, seen through its link if it is one.
type fileStat struct {
	path    string
	ignored bool
	mode    fs.FileMode
	stamp   stamp
	target  string // as in content
	outside bool
}

// stat reports false for anything but a regular file or a link to one.
func (w *Workspace) stat(name string, info fs.FileInfo, ignored bool) (fileStat, bool) {
	s := fileStat{path: name, ignored: ignored, mode: info.Mode(), stamp: stampOf(info)}
	if s.mode&fs.ModeSymlink == 0 {
		return s, s.mode.IsRegular()
	}
	info, err := os.Stat(w.abs(name))
	if err != nil || !info.Mode().IsRegular() {
		return s, false
	}
	s.mode = info.Mode() | fs.ModeSymlink
	if target, ok := w.resolve(name); ok {
		s.target, s.stamp = target, stampOf(info)
	} else {
		s.outside = true
	}
	return s, true
}

// resolve follows the links in a path, and reports whether it ends in the workspace.
func (w *Workspace) resolve(name string) (string, bool) {
	resolved, err := filepath.EvalSymlinks(w.abs(name))
	if err != nil {
		return "", false
	}
	rel, err := filepath.Rel(w.root, fspath.Stored(resolved))
	rel = filepath.ToSlash(rel)
	return rel, err == nil && followable(rel)
}

func (w *Workspace) newContent(s fileStat) *content {
	c := &content{size: s.stamp.Size, disk: w.abs(s.path), target: s.target, outside: s.outside, objects: w.objects}
	if s.target != "" {
		c.disk = w.abs(s.target)
	}
	c.stamp = s.stamp
	return c
}

// observe returns the file's present version, which is old's if the bytes are
// the same. It returns nil if there is no file to list.
func (w *Workspace) observe(name string, info fs.FileInfo, ignored bool, old *File) *File {
	for attempt := 1; ; attempt++ {
		s, ok := w.stat(name, info, ignored)
		if !ok {
			return nil
		}
		file, err := w.capture(s, old)
		if !errors.Is(err, errResized) || attempt == 3 {
			return file
		}
		if info, err = os.Lstat(w.abs(name)); err != nil {
			return nil
		}
	}
}

// capture makes sure that the file's text can be had later, within the limits.
// It returns a version even when the file could not be read.
func (w *Workspace) capture(s fileStat, old *File) (*File, error) {
	if old != nil && (old.Size != s.stamp.Size || old.content.target != s.target || old.content.outside != s.outside) {
		old = nil
	}
	if old != nil {
		rejoins := old.Ignored && !s.ignored // and so may lack a text that is now due
		if t := old.content.known(); t.settled && t.stamp == s.stamp && !rejoins {
			return old.as(s.path, s.mode, s.ignored), nil
		}
	}
	c := w.newContent(s)
	c.settled = s.stamp.settledAt(time.Now())
	entry := w.git.index.files[s.path]
	if entry.vouchesFor(s.stamp) && (c.settled || c.size > maxHeldFile) {
		c.oid = entry.oid
	}
	var text []byte
	var err error
	if w.mustRead(s, c, old) {
		text, err = w.inspect(s, c, entry.oid)
	}
	file := newVersion(s.path, s.mode, time.Unix(0, s.stamp.Mtime), c)
	if old != nil && sameBytes(old.content, c, text) {
		old.content.renew(c.whereabouts)
		file = old
	}
	if text != nil && (w.pinned[s.path] || c.oid == "" && w.hasRoom(s)) {
		w.held.Add(file.content.hold(text))
	}
	return file.as(s.path, s.mode, s.ignored), err
}

// mustRead decides whether a new stat, of the same size as old if that is given, needs its bytes read.
func (w *Workspace) mustRead(s fileStat, c *content, old *File) bool {
	switch {
	case s.outside || c.size > maxText:
		return false
	case w.pinned[s.path]:
		return true
	case old != nil && old.content.known().provable():
		return c.size <= maxHeldFile || old.content.known().stamp != s.stamp
	case c.oid != "":
		return false
	case !c.settled && c.size <= maxHeldFile:
		return true
	default:
		return w.git.index.tracks(s.path) && !s.isLink() || w.hasRoom(s)
	}
}

func (s fileStat) isLink() bool { return s.mode&fs.ModeSymlink != 0 }

// inspect reads the file, and leaves in c a trace by which its bytes can be told from others.
func (w *Workspace) inspect(s fileStat, c *content, staged string) ([]byte, error) {
	text, after, err := readRegular(c.disk, c.size)
	if err != nil {
		return nil, err
	}
	if after != s.stamp {
		c.settled, c.oid = false, ""
	}
	if c.oid == "" && !s.isLink() && isBlob(text, staged) {
		c.oid = staged
	}
	if c.oid == "" {
		c.sum = blob.Sum(text)
	}
	return text, nil
}

// sameBytes compares a version with a later one of its size, whose text is nil if it was not read.
func sameBytes(old, later *content, text []byte) bool {
	if text != nil {
		return old.matches(text, later.stamp)
	}
	t := old.known()
	return t.stamp == later.stamp || t.oid != "" && t.oid == later.oid
}

// hasRoom reports whether the limits allow holding the text.
func (w *Workspace) hasRoom(s fileStat) bool {
	kind := lang.Of(s.path).Kind
	source := kind == lang.Code || kind == lang.Config || kind == lang.Prose
	size := s.stamp.Size
	total := w.held.Load() + size
	switch {
	case s.ignored: // generated code, and the configuration that comes with it
		return (source || strings.HasPrefix(path.Base(s.path), "tsconfig")) && size <= maxHeldFile && total <= maxHeldTotal/2
	case source:
		return size <= maxHeldFile && total <= maxHeldTotal
	default:
		return size <= maxHeldFile && total <= maxHeldBulk
	}
}
