package workspace

import (
	"context"
	"fmt"
	"path"
	"sync/atomic"
	"time"

	"squiggle/internal/parallel"
)

const (
	// batchSize bounds how far a walk can run past Options.MaxFiles, in folders.
	batchSize = 256
	// maxIndirect is how many links a Sync looks at when nothing else has moved.
	maxIndirect = 256
)

// A folder is walked if it is part of the project, adopted if it is not but has
// a listing, and otherwise dormant: known to its parent, with its files unread.
type folder struct {
	path    string
	listing *listing
	dormant bool
	// asked is when a caller last wanted its files, in Unix seconds, or 0.
	// Such a folder stays followed outside the project.
	asked atomic.Int64
	subs  map[string]bool // names of its subfolders, while walked
	rules *rules          // those in force inside it, while walked
	inode uint64
	watch watchID
}

func (f *folder) walked() bool { return f != nil && f.listing.inProject() }

func markAsked(asked *atomic.Int64) {
	if now := time.Now().Unix(); asked.Load() != now {
		asked.Store(now)
	}
}

func (w *Workspace) folder(dir string) *folder {
	f := w.folders[dir]
	if f == nil {
		f = &folder{path: dir}
		w.folders[dir] = f
	}
	return f
}

// reached reports whether the walk comes to a folder.
func (w *Workspace) reached(dir string) bool {
	parent := w.folders[path.Dir(dir)]
	return dir == "." || parent.walked() && parent.subs[path.Base(dir)]
}

// poll puts in the queue what may have changed with no event to say so.
func (w *Workspace) poll(todo *scanQueue) {
	w.swept = 0
	for f := range w.polled {
		if f.watch == 0 || stampAt(w.abs(f.path)).Inode != f.inode {
			todo.whole(f.path)
			w.swept += len(f.listing.all())
		}
	}
	if len(w.indirect) <= maxIndirect || len(todo.levels) > 0 {
		for name := range w.indirect {
			if f := w.folders[path.Dir(name)]; f == nil || f.listing == nil {
				delete(w.indirect, name)
			} else {
				todo.task(f.path).names[path.Base(name)] = true
			}
		}
	}
}

// refresh works through the queue. Each batch is read in parallel and then
// applied, which may put subfolders in the queue.
func (w *Workspace) refresh(todo *scanQueue) {
	for batch := todo.next(batchSize); batch != nil; batch = todo.next(batchSize) {
		var scans []*scan
		for _, t := range batch {
			if f := w.folders[t.dir]; t.whole && (f != nil || w.reached(t.dir)) || f != nil && f.listing != nil {
				scans = append(scans, &scan{task: t, workspace: w, folder: w.folder(t.dir)})
			}
		}
		parallel.Each(context.Background(), len(scans), func(i int) { scans[i].run() })
		for _, s := range scans {
			w.apply(s, todo)
		}
		if w.count > w.opts.MaxFiles && w.limited == "" {
			w.limited = fmt.Sprintf("%s holds more than %d files", w.root, w.opts.MaxFiles)
			todo.whole(".")
		}
	}
}

// apply takes in what a scan found.
func (w *Workspace) apply(s *scan, todo *scanQueue) {
	f := s.folder
	if s.outcome == unreadable {
		w.setWatch(f, 0)
		w.polled[f] = true
		return
	}
	// Files that only come into view or go out of it have not changed.
	quiet := s.quiet || s.outcome != missing && (f.dormant || s.listing == nil)
	w.setListing(f, s.listing, quiet)
	w.descend(s, todo, quiet)
	for name, indirect := range s.indirect {
		if indirect {
			w.indirect[name] = true
		} else {
			delete(w.indirect, name)
		}
	}
	if !s.whole {
		return
	}
	delete(w.nested, f.path)
	if s.nested {
		w.nested[f.path] = true
	}
	f.dormant, f.rules, f.inode = s.outcome != missing && s.listing == nil, s.rules, s.inode
	forgotten := f.listing == nil && !w.reached(f.path)
	if forgotten {
		delete(w.folders, f.path)
	}
	if forgotten || s.outcome != present {
		w.setWatch(f, 0)
	}
	// A watch follows its folder when one above is renamed, and only a walked parent tells of that.
	if forgotten || s.outcome == skipped || f.watch != 0 && f.path != "." && w.reached(f.path) {
		delete(w.polled, f)
	} else {
		w.polled[f] = true
	}
}

// descend puts in the queue the subfolders that a scan met or missed.
func (w *Workspace) descend(s *scan, todo *scanQueue, quiet bool) {
	f := s.folder
	for name := range f.subs {
		if !s.subs[name] && (s.whole || s.names[name]) {
			delete(f.subs, name)
			todo.whole(path.Join(f.path, name)).gone = f.walked() || s.outcome == missing
		}
	}
	if f.subs == nil && len(s.subs) > 0 {
		f.subs = map[string]bool{}
	}
	for name := range s.subs {
		f.subs[name] = true
		dir := path.Join(f.path, name)
		t := todo.whole(dir)
		if quiet && (w.folders[dir] == nil || w.folders[dir].listing == nil) {
			t.quiet = true
		}
	}
}

// setListing gives a folder its next listing, and updates the counts.
func (w *Workspace) setListing(f *folder, next *listing, quiet bool) {
	if next == f.listing {
		return
	}
	r, ok := w.unsynced[f.path]
	if !ok {
		r.before = f.listing
	}
	r.after = next
	if quiet {
		r.before = next
	}
	w.unsynced[f.path], w.upcoming = r, nil
	if quiet && next != nil {
		w.firstListings[f.path] = append(w.firstListings[f.path], firstListing{w.made, next})
	}
	for before, after := range differences(f.listing, next) {
		if before != nil && (after == nil || after.Version != before.Version) {
			w.held.Add(-int64(len(before.content.known().text)))
		}
	}
	if f.walked() {
		w.count -= len(f.listing.files)
	}
	f.listing = next
	if f.walked() {
		w.count += len(next.files)
	}
}

func (w *Workspace) setWatch(f *folder, id watchID) {
	if f.watch != 0 && f.watch != id {
		w.watcher.remove(f.watch, f.path)
	}
	f.watch = id
}
