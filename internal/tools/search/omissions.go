package search

import (
	"fmt"
	"slices"

	"squiggle/internal/words"
)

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
