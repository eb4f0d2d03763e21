package workspace

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"time"

	"squiggle/internal/workspace/blob"
)

// adoptionLife is how long after its last use an adopted folder is still taken over from a baseline.
const adoptionLife = 24 * time.Hour

func (w *Workspace) store() blob.Store {
	return blob.Store{Dir: filepath.Join(w.opts.StateDir, "baseline-texts")}
}

// Kept returns a version that was given to the last Close, or nil if it is gone.
func (w *Workspace) Kept(path, sum string) *File {
	if w.opts.StateDir == "" {
		return nil
	}
	text, err := w.store().Get(sum)
	if err != nil {
		return nil
	}
	f := NewFile(path, text)
	f.content.sum = sum
	return f
}

// save writes the baseline. A text that cannot be stored is lost, and the rest is still saved.
func (w *Workspace) save(keep []*File) error {
	s := saver{workspace: w, store: w.store(), live: map[string]bool{}}
	m := manifest{Version: manifestVersion, Root: rawPath(w.root), Reflog: w.git.synced, Folders: s.folders()}
	for _, f := range keep {
		if f != nil && !w.secret(f) {
			s.put(f)
		}
	}
	return errors.Join(s.err, m.write(w.opts.StateDir), s.store.Keep(s.live))
}

func (w *Workspace) secret(f *File) bool {
	secret, target := w.opts.Secret, f.content.target
	return secret != nil && (secret(f.Path, f.Text) || target != "" && secret(target, f.Text))
}

type saver struct {
	workspace *Workspace
	store     blob.Store
	live      map[string]bool
	err       error // the first
}

// folders describes the folders as of the last Sync, parents first. What a scan
// has found since is left for the next process to find and report.
func (s *saver) folders() []savedFolder {
	w := s.workspace
	listings := map[string]*listing{}
	for dir, f := range w.folders {
		listings[dir] = f.listing
	}
	for dir, r := range w.unsynced {
		listings[dir] = r.before
	}
	dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(listings)), func(dir string) bool { return dir == "." })
	var folders []savedFolder
	project := map[string]bool{}
	for _, dir := range slices.Insert(dirs, 0, ".") {
		saved, l := savedFolder{Path: rawPath(dir)}, listings[dir]
		if f := w.folders[dir]; f != nil {
			saved.Dormant, saved.Asked = f.dormant && l == nil, f.asked.Load()
		}
		saved.Reached = dir == "." || project[path.Dir(dir)] && (l.inProject() || w.reached(dir))
		saved.Project = saved.Reached && l.inProject()
		for _, file := range l.all() {
			saved.Files = append(saved.Files, s.file(file))
		}
		project[dir], folders = saved.Project, append(folders, saved)
	}
	return folders
}

func (s *saver) file(f *File) savedFile {
	w, c := s.workspace, f.content
	t := c.known()
	saved := savedFile{
		Path: rawPath(f.Path), stamp: t.stamp, Mode: f.Mode, Ignored: f.Ignored, Young: !t.settled,
		Target: rawPath(c.target), Outside: c.outside, OID: t.oid,
	}
	if w.secret(f) {
		return saved
	}
	saved.Sum = t.sum
	if t.oid != "" || f.Ignored || !t.held && c.store.Dir == "" {
		return saved
	}
	if staged := w.git.index.files[f.Path].oid; t.held && c.target == "" && isBlob(t.text, staged) {
		saved.OID = staged
	} else if sum := s.put(f); sum != "" {
		saved.Sum, saved.Stored = sum, true
	}
	return saved
}

// put makes sure that the store has a text, and returns its sum, or "" on failure.
func (s *saver) put(f *File) string {
	sum := f.KnownSum()
	if f.content.known().held || f.content.store.Dir == "" {
		text, err := f.Text()
		if err != nil {
			return ""
		}
		if sum, err = s.store.Put(text); err != nil {
			s.err = cmp.Or(s.err, err)
			return ""
		}
	}
	s.live[sum] = true
	return sum
}

// restore takes over the state that save wrote.
func (w *Workspace) restore(m *manifest) {
	w.git.synced = m.Reflog
	for _, saved := range m.Folders {
		f := w.folder(string(saved.Path))
		f.dormant, f.subs = saved.Dormant, map[string]bool{}
		if time.Since(time.Unix(saved.Asked, 0)) < adoptionLife {
			f.asked.Store(saved.Asked)
		}
		if saved.Reached && f.path != "." {
			w.folders[path.Dir(f.path)].subs[path.Base(f.path)] = true
		}
		w.polled[f] = true
		if saved.Dormant || !saved.Project && saved.Asked == 0 {
			continue
		}
		files := make([]*File, len(saved.Files))
		for i, file := range saved.Files {
			files[i] = w.restoreFile(file)
		}
		w.setListing(f, f.listing.revise(files, saved.Project, &f.asked), false)
	}
}

func (w *Workspace) restoreFile(saved savedFile) *File {
	s := fileStat{
		path: string(saved.Path), ignored: saved.Ignored, mode: saved.Mode, stamp: saved.stamp,
		target: string(saved.Target), outside: saved.Outside,
	}
	c := w.newContent(s)
	c.oid, c.sum = saved.OID, saved.Sum
	if saved.Stored {
		c.store = w.store()
	}
	// Unsettling has the first scan read the file and hold its text. A short-lived process makes do with the store.
	backed := saved.OID != "" || saved.Stored && w.opts.Sweep
	c.settled = !saved.Young && (backed || !w.hasRoom(s))
	return newVersion(s.path, s.mode, time.Unix(0, s.stamp.Mtime), c).as(s.path, s.mode, s.ignored)
}
