package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"

	"squiggle/internal/fspath"
)

// A scan reads one folder from disk. It changes nothing of the workspace but
// its own folder's watch, so that many can run at once.
type scan struct {
	*task
	workspace *Workspace
	folder    *folder

	outcome  outcome
	listing  *listing        // nil if the folder is not to be followed
	subs     map[string]bool // the subfolders among the entries looked at
	indirect map[string]bool // for the links looked at, whether to poll them
	rules    *rules
	inode    uint64
	nested   bool // the walk ends here, at another worktree
}

type outcome int

const (
	present    outcome = iota
	skipped            // neither part of the project nor asked for
	missing            // not there, or closed to this user
	unreadable         // for now, as when out of descriptors
)

func (s *scan) run() {
	s.subs, s.indirect = map[string]bool{}, map[string]bool{}
	if s.whole {
		s.readWhole()
	} else {
		s.readNames()
	}
}

// readNames looks at single entries of a folder whose status is unchanged.
func (s *scan) readNames() {
	f := s.folder
	s.rules = f.rules
	found := map[string]*File{}
	s.addListedSpellings()
	for base := range s.names {
		name := path.Join(s.dir, base)
		s.indirect[name] = false
		var file *File
		if info, err := os.Lstat(s.workspace.abs(name)); err == nil && fspath.StoredName(s.workspace.abs(s.dir), base) == base {
			file = s.visit(name, info, f.walked())
		}
		if file != f.listing.find(name) {
			found[name] = file
		}
	}
	s.listing = f.listing
	if len(found) > 0 {
		files := patch(f.listing.files, slices.Sorted(maps.Keys(found)), func(name string) *File { return found[name] })
		s.listing = f.listing.revise(files, f.walked(), &f.asked)
	}
}

// addListedSpellings adds the entries that an unknown name may stand for. An event has the spelling that its writer used.
func (s *scan) addListedSpellings() {
	f, unknown := s.folder, map[string]bool{}
	for base := range s.names {
		if !f.subs[base] && f.listing.find(path.Join(s.dir, base)) == nil {
			unknown[foldName(base)] = true
		}
	}
	if len(unknown) == 0 {
		return
	}
	consider := func(base string) {
		if unknown[foldName(base)] {
			s.names[base] = true
		}
	}
	for _, file := range f.listing.all() {
		consider(path.Base(file.Path))
	}
	for base := range f.subs {
		consider(base)
	}
}

// foldName is the same for names that a file system may take for one.
func foldName(name string) string { return norm.NFC.String(strings.ToLower(name)) }

// readWhole decides the folder's status and looks at all its entries.
func (s *scan) readWhole() {
	w, f := s.workspace, s.folder
	reached := w.limited == "" && w.reached(s.dir)
	s.nested = reached && s.dir != "." && !w.git.index.folders[s.dir] && fspath.Exists(w.abs(path.Join(s.dir, ".git")))
	walk := reached && !w.excluded(s.dir)
	asked := f.asked.Load() != 0
	if !walk && !asked && !s.gone {
		s.outcome = skipped
		return
	}
	entries, err := s.entries(walk)
	if err != nil {
		s.outcome = failure(err)
		if asked && f.listing != nil && !f.walked() || asked && s.quiet {
			s.listing = f.listing.revise(nil, false, &f.asked)
		}
		return
	}
	walk = walk && !s.nested
	if !walk && !asked {
		return
	}
	if walk {
		s.rules = w.rulesAbove(s.dir).within(s.dir, s.ignoreFile(entries), f.rules)
	}
	var files []*File
	for _, info := range entries {
		if file := s.visit(path.Join(s.dir, info.Name()), info, walk); file != nil {
			files = append(files, file)
		}
	}
	sortFiles(files)
	s.listing = f.listing.revise(files, walk, &f.asked)
}

// entries reads the folder. The watch is set first, so that no entry falls between the two.
func (s *scan) entries(walk bool) ([]fs.FileInfo, error) {
	w := s.workspace
	if s.gone {
		return nil, fs.ErrNotExist
	}
	abs := w.abs(s.dir)
	if !walk {
		target, inside := w.resolve(s.dir)
		if !inside {
			return nil, fs.ErrNotExist
		}
		abs = w.abs(target)
	}
	info, err := os.Stat(abs)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	s.inode = inodeOf(info).number
	w.setWatch(s.folder, w.watcher.add(abs, s.dir))
	flags := os.O_RDONLY | openNoWait
	if walk {
		flags |= openNoFollow
	}
	dir, err := os.OpenFile(abs, flags, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdir(-1)
}

func failure(err error) outcome {
	for _, lasting := range []error{fs.ErrNotExist, fs.ErrPermission, syscall.ENOTDIR, syscall.ELOOP} {
		if errors.Is(err, lasting) {
			return missing
		}
	}
	return unreadable
}

// ignoreFile returns the text of the folder's .gitignore. Like git, it does not follow a link.
func (s *scan) ignoreFile(entries []fs.FileInfo) []byte {
	i := slices.IndexFunc(entries, func(info fs.FileInfo) bool { return info.Name() == ".gitignore" })
	if i < 0 || !entries[i].Mode().IsRegular() || entries[i].Size() > maxText {
		return nil
	}
	text, _, _ := readRegular(s.workspace.abs(path.Join(s.dir, ".gitignore")), entries[i].Size())
	return text
}

// visit takes note of one entry, and returns its version if it is a file.
func (s *scan) visit(name string, info fs.FileInfo, walk bool) *File {
	w := s.workspace
	if info.Name() == ".git" || strings.HasPrefix(info.Name(), markerPrefix) {
		return nil
	}
	if info.IsDir() {
		if walk {
			s.subs[info.Name()] = true
		}
		return nil
	}
	ignored := !walk || !w.git.index.tracks(name) && s.rules.ignores(name, false)
	if s.folder.watch != 0 && (info.Mode()&fs.ModeSymlink != 0 || inodeOf(info).shared && !ignored) {
		s.indirect[name] = true
	}
	return w.observe(name, info, ignored, s.folder.listing.find(name))
}
