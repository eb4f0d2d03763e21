package workspace

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sync"

	"squiggle/lint"
)

// With returns a copy that has these versions; nil deletes a file. Folders
// appear as needed. What replaces an ignored file, or joins an ignored folder, is Ignored too.
func (s *Snapshot) With(files map[string]*File) *Snapshot {
	byFolder := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
	}
	listings := map[string]*listing{}
	for dir, names := range byFolder {
		old := s.listing(dir)
		project := old == nil || old.project
		patched := patch(old.all(), names, func(name string) *File {
			f, replaced := files[name], old.find(name)
			if f == nil {
				return nil
			}
			return f.as(name, f.Mode, !project || cmp.Or(replaced, f).Ignored)
		})
		if old != nil || len(patched) > 0 {
			listings[dir] = old.revise(patched, project, nil)
		}
	}
	for _, dir := range slices.Collect(maps.Keys(listings)) {
		for listings[dir].project && s.stored(path.Dir(dir)) == nil && listings[path.Dir(dir)] == nil {
			dir = path.Dir(dir)
			listings[dir] = &listing{project: true}
		}
	}
	return s.derive(listings)
}

// derive returns a copy that has these listings; nil removes a folder.
func (s *Snapshot) derive(listings map[string]*listing) *Snapshot {
	next := &Snapshot{workspace: s.workspace, generation: s.generation, shards: s.shards, folders: s.folders}
	for dir, l := range listings {
		i := shardOf(dir)
		if next.shards[i] == s.shards[i] {
			next.shards[i] = &shard{make(map[string]*listing, len(s.shards[i].listings)+1)}
			maps.Copy(next.shards[i].listings, s.shards[i].listings)
		}
		if l == nil {
			delete(next.shards[i].listings, dir)
		} else {
			next.shards[i].listings[dir] = l
		}
		if l.inProject() != s.stored(dir).inProject() {
			next.folders = sync.OnceValue(next.gatherFolders)
		}
	}
	next.files.Store(s.filesAfter(listings))
	return next
}

// filesAfter returns what a derived snapshot can reuse of Files, or nil.
func (s *Snapshot) filesAfter(listings map[string]*listing) *fileSet {
	set := s.files.Load()
	if set == nil {
		return nil
	}
	stale := slices.Clip(set.stale)
	for dir, l := range listings {
		for before, after := range differences(s.stored(dir), l) {
			stale = append(stale, cmp.Or(before, after).Path)
		}
		if len(stale) > maxStale {
			return nil
		}
	}
	return &fileSet{files: set.files, stale: stale}
}

// Later is With for a version that will seldom be looked at: it is put together at the first look.
// The caller must not modify files.
func (s *Snapshot) Later(files map[string]*File) lint.Tree {
	return &later{sync.OnceValue(func() *Snapshot { return s.With(files) })}
}

type later struct{ snapshot func() *Snapshot }

func (l *later) Root() string                           { return l.snapshot().Root() }
func (l *later) Folders() []string                      { return l.snapshot().Folders() }
func (l *later) List(folder string) []lint.File         { return l.snapshot().List(folder) }
func (l *later) Read(name string) ([]byte, error)       { return l.snapshot().Read(name) }
func (l *later) Unlike(tree lint.Tree) ([]string, bool) { return l.snapshot().Unlike(tree) }
