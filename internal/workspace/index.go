package workspace

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// An index is git's list of tracked files. It is immutable, and the zero value is empty.
type index struct {
	files   map[string]indexEntry
	folders map[string]bool // all that lie above a tracked file
}

type indexEntry struct {
	oid string
	// stamp is that of the file which git made the blob from, with the low 32 bits
	// of its size and no inode. It is zero where it proves nothing.
	stamp stamp
	// converted says that attributes stand between the blob and the file's bytes.
	converted bool
	// sparse says that the file is left out of the worktree on purpose.
	sparse bool
}

const skipWorktreeFlag = 1 << 30

func (x index) tracks(name string) bool {
	_, ok := x.files[name]
	return ok
}

// describes reports whether git made the entry from a file with this stamp.
// Judging by the stamp, and not by git's verdict, is also right for a file that
// git was told to assume unchanged.
func (e indexEntry) describes(s stamp) bool {
	return e.stamp.Mtime != 0 && e.stamp.Mtime == s.Mtime && e.stamp.Size == int64(uint32(s.Size)) &&
		(s.Ctime == 0 || e.stamp.Ctime == s.Ctime)
}

// vouchesFor reports whether the entry's blob can give back the bytes of a file with this stamp.
func (e indexEntry) vouchesFor(s stamp) bool { return !e.converted && e.describes(s) }

// index reads the index, which was written at the given time or later.
func (r *repository) index(written int64) (index, error) {
	var converted string
	var attrErr error
	var reading sync.WaitGroup
	reading.Go(func() {
		converted, attrErr = r.run("ls-files", "-z", "--", ":(exclude,attr:!filter !ident !working-tree-encoding)")
	})
	out, err := r.run("ls-files", "-z", "--stage", "--debug")
	x := parseIndex(out, written)
	reading.Wait()
	for name := range strings.SplitSeq(converted, "\x00") {
		if e, ok := x.files[name]; ok {
			e.converted = true
			x.files[name] = e
		}
	}
	return x, errors.Join(err, attrErr)
}

// parseIndex reads records of the form "mode oid stage\tpath\0", each followed
// by indented lines of "key: value". Git does not promise the form of those
// lines; without them every file is read and hashed, which is slower but right.
func parseIndex(out string, written int64) index {
	x := index{files: make(map[string]indexEntry, strings.Count(out, "\x00")), folders: map[string]bool{}}
	for {
		record, rest, ok := strings.Cut(out, "\x00")
		if !ok {
			return x
		}
		var e indexEntry
		for out = rest; strings.HasPrefix(out, " "); {
			var line string
			line, out, _ = strings.Cut(out, "\n")
			e.parseDetails(line)
		}
		about, name, _ := strings.Cut(record, "\t")
		mode, about, _ := strings.Cut(about, " ")
		oid, stage, _ := strings.Cut(about, " ")
		// A file as young as the index may have been rewritten within the same tick.
		if !isRegularMode(mode) || stage != "0" || e.stamp.Mtime >= written {
			e.stamp = stamp{}
		}
		name, e.oid = strings.Clone(name), strings.Clone(oid)
		x.files[name] = e
		for dir := path.Dir(name); !x.folders[dir]; dir = path.Dir(dir) {
			x.folders[dir] = true
		}
	}
}

func isRegularMode(gitMode string) bool { return strings.HasPrefix(gitMode, "100") }

func (e *indexEntry) parseDetails(line string) {
	for field := range strings.SplitSeq(strings.TrimLeft(line, " "), "\t") {
		switch key, value, _ := strings.Cut(field, ": "); key {
		case "ctime":
			e.stamp.Ctime = parseTime(value)
		case "mtime":
			e.stamp.Mtime = parseTime(value)
		case "size":
			e.stamp.Size, _ = strconv.ParseInt(value, 10, 64)
		case "flags":
			flags, _ := strconv.ParseUint(value, 16, 64)
			e.sparse = flags&skipWorktreeFlag != 0
		}
	}
}

// parseTime reads "seconds:nanoseconds".
func parseTime(value string) int64 {
	whole, part, _ := strings.Cut(value, ":")
	seconds, _ := strconv.ParseInt(whole, 10, 64)
	nanoseconds, _ := strconv.ParseInt(part, 10, 64)
	return seconds*int64(time.Second) + nanoseconds
}

// diff calls differs with each file and folder that only one of two indexes has.
func (x index) diff(other index, differs func(path string)) {
	if len(x.files) == 0 && len(other.files) > 0 {
		differs(".")
		return
	}
	for _, pair := range [][2]index{{x, other}, {other, x}} {
		for name := range pair[0].files {
			if !pair[1].tracks(name) {
				differs(name)
			}
		}
		for dir := range pair[0].folders {
			if !pair[1].folders[dir] {
				differs(dir)
			}
		}
	}
}
