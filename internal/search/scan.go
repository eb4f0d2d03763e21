package search

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"squiggle/internal/textfile"
)

// A scanMode says how to load files, and after how many bytes to stop.
type scanMode struct {
	load     func(*loader, *file) ([]byte, error)
	maxBytes int64
}

var fullScan = scanMode{(*loader).text, 4 << 30}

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
	var taken, scanned atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		workers.Go(func() {
			l, m := &loader{root: s.root}, r.pattern.Matcher()
			for ctx.Err() == nil && scanned.Load() < mode.maxBytes {
				i := int(taken.Add(1)) - 1
				if i >= len(files) {
					return
				}
				text, err := mode.load(l, files[i])
				scanned.Add(int64(len(text)))
				outcomes[i] = outcome{m.Count(ctx, text), err}
			}
		})
	}
	workers.Wait()
	res.partial = int(taken.Load()) < len(files) || ctx.Err() != nil
	for i, o := range outcomes {
		res.record(files[i], o)
	}
	return res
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
