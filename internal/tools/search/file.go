package search

import (
	"bytes"
	"sync/atomic"
	"time"

	"squiggle/internal/tools/search/match"
	"squiggle/internal/workspace"
)

// A file is something to search.
type file struct {
	known  atomic.Pointer[summary]
	path   string
	link   bool
	size   int64       // in the snapshot or, if none lists it, when it was read
	wanted atomic.Bool // a search has read it, and the next fill is to remember it

	// These are nil for a file that no snapshot lists. Nothing is remembered of it.
	source *workspace.File
	table  *table
}

// A summary is what was learnt by reading one version of a file. It never changes once stored.
type summary struct {
	filter match.Filter // nil for a binary file whose bytes were not searched
	text   []byte       // as UTF-8, or a binary file's bytes; nil if it was not kept
	binary bool
}

func (f *file) mayMatch(p *match.Pattern) bool {
	known := f.known.Load()
	return known == nil || p.MayMatch(known.filter)
}

func (f *file) isKnownBinary() bool {
	known := f.known.Load()
	return known != nil && known.binary
}

// A reading is a file as it was found on disk.
type reading struct {
	stamp
	raw []byte // nil if only its start was looked at
}

type stamp struct {
	size     int64
	modified time.Time
}

// lacks reports whether remember would add to what is known.
func (f *file) lacks(text []byte) bool {
	known := f.known.Load()
	return f.source != nil && (known == nil || known.filter == nil || known.text == nil && f.table.room.Load() >= int64(len(text)))
}

// remember keeps the filter of text, and a copy of it if there is room.
func (f *file) remember(from reading, text []byte, binary bool) {
	old, size := f.known.Load(), int64(len(text))
	if !f.lacks(text) || !f.isVersion(from) {
		return
	}
	known := &summary{filter: match.NewFilter(text), binary: binary}
	if f.table.room.Add(-size) >= 0 {
		known.text = append([]byte{}, text...)
	}
	if stored := f.known.CompareAndSwap(old, known); !stored || known.text == nil {
		f.table.room.Add(size)
	}
}

// isVersion reports whether the disk still held the snapshot's version. If it did not, and the file
// were then changed back, its Version would vouch for bytes that it never had.
func (f *file) isVersion(r reading) bool {
	if r.size != f.source.Size {
		return false
	}
	if r.modified.Equal(f.source.ModTime) {
		return true
	}
	if r.raw == nil {
		return false
	}
	original, err := f.source.Text()
	return err == nil && bytes.Equal(original, r.raw)
}
