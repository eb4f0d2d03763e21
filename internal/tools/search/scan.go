package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"sync/atomic"

	"squiggle/internal/parallel"
	"squiggle/internal/textfile"
	"squiggle/internal/tools/search/match"
	"squiggle/internal/words"
)

// A scanMode says how to load files, and how much.
type scanMode struct {
	binary            bool
	maxFile, maxTotal int64 // in bytes
}

var fullScan = scanMode{maxFile: maxFileSize, maxTotal: 4 << 30}

// A hit is a file that matches.
type hit struct {
	file  *file
	lines int // 0 when listing files
}

// A result is what a scan found, in path order.
type result struct {
	hits     []hit
	lines    int
	binaries []*file // passed over
	omissions
}

// An outcome is what came of one file.
type outcome struct {
	lines int
	err   error
}

// scan counts the lines of files that match r. If it has to stop early, the result is partial and
// says so.
func (s searcher) scan(ctx context.Context, r request, files []*file, mode scanMode) (res result) {
	if r.pattern == nil {
		for _, f := range files {
			res.hits = append(res.hits, hit{file: f})
		}
		return res
	}
	outcomes := make([]outcome, len(files))
	var scanned, done atomic.Int64
	parallel.Share(ctx, len(files), len(files), func(turns iter.Seq[int]) {
		l, m := &loader{root: s.root, limit: mode.maxFile, binary: mode.binary}, r.pattern.Matcher()
		defer l.close()
		for i := range turns {
			text, err := l.text(files[i])
			outcomes[i] = outcome{m.Count(ctx, text), err}
			done.Add(1)
			if scanned.Add(int64(len(text))) > mode.maxTotal {
				return
			}
		}
	})
	res.partial = int(done.Load()) < len(files) || ctx.Err() != nil
	for i, o := range outcomes {
		res.record(files[i], o)
	}
	return res
}

// How much of binary files one search reads, so that a project's media do not slow down every search.
const (
	binaryBytes = 16 << 20
	// A pattern with no literal has no filter to spare it files, and is slow on bytes that are not ASCII.
	binaryBytesNoLiteral = 1 << 20
)

// scanBinaries looks for r in the bytes of binary files, the smallest first, and names those that it has no room for.
func (s searcher) scanBinaries(ctx context.Context, r request, binaries []*file) (o omissions) {
	var chosen []*file
	room := int64(binaryBytes)
	if r.pattern != nil && r.pattern.MayMatch(match.NewFilter(nil)) {
		room = binaryBytesNoLiteral
	}
	slices.SortStableFunc(binaries, func(a, b *file) int { return cmp.Compare(a.size, b.size) })
	for _, f := range binaries {
		room -= f.size
		if room >= 0 {
			chosen = append(chosen, f)
		} else {
			o.binaryUnread = append(o.binaryUnread, f.path)
		}
	}
	res := s.scan(ctx, r, sortFiles(chosen), scanMode{binary: true, maxFile: binaryBytes, maxTotal: binaryBytes})
	for _, h := range res.hits {
		o.binaryHits = append(o.binaryHits, h.file.path)
	}
	o.binaryUnread = append(o.binaryUnread, res.tooLarge...)
	return o
}

func (res *result) record(f *file, o outcome) {
	switch {
	case o.lines > 0:
		res.hits, res.lines = append(res.hits, hit{f, o.lines}), res.lines+o.lines
	case o.err == nil, errors.Is(o.err, fs.ErrNotExist): // a file that is gone has no matches
	case errors.Is(o.err, textfile.ErrBinary):
		res.binaries = append(res.binaries, f)
	case errors.Is(o.err, errTooLarge):
		res.tooLarge = append(res.tooLarge, f.path)
	default:
		res.unreadable = append(res.unreadable, f.path)
	}
}

// omissions are what a search should have covered and did not.
type omissions struct {
	tooLarge, unreadable []string
	binaryHits           []string // binary files whose bytes match
	binaryUnread         []string // binary files past the budget for those
	nested               []string // other repositories and worktrees
	partial              bool     // a bound or the context ended the work early
}

func (o *omissions) add(more omissions) {
	o.tooLarge = append(o.tooLarge, more.tooLarge...)
	o.unreadable = append(o.unreadable, more.unreadable...)
	o.binaryHits = append(o.binaryHits, more.binaryHits...)
	o.binaryUnread = append(o.binaryUnread, more.binaryUnread...)
	o.nested = append(o.nested, more.nested...)
	o.partial = o.partial || more.partial
}

// announce returns a note for each kind of omission.
func (s searcher) announce(o omissions) (notes []string) {
	note := func(format string, paths []string) {
		var names []string
		for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			names = append(names, s.place(path))
		}
		if names != nil {
			notes = append(notes, fmt.Sprintf(format, words.Some(names, 3)))
		}
	}
	note("binary files are left out, but it occurs in %s; `grep -a` shows it", o.binaryHits)
	note("not searched, being binary and large: %s", o.binaryUnread)
	note(fmt.Sprintf("not searched, being over %d MiB: %%s", maxFileSize>>20), o.tooLarge)
	note("not searched, being unreadable: %s", o.unreadable)
	note("not searched, being another repository: %s; send one as path to search it", o.nested)
	if o.partial {
		notes = append(notes, "there is too much here to search it all, so matches may be missing; a narrower path helps")
	}
	return notes
}
