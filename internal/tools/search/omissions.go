package search

import (
	"fmt"
	"slices"
	"strings"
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

// announce returns a line for each kind of omission, each after a newline.
func (s searcher) announce(o omissions) string {
	var out strings.Builder
	note := func(why string, paths []string) {
		if len(paths) > 0 {
			fmt.Fprintf(&out, "\nnote: not searched, %s: %s", why, s.some(slices.Compact(slices.Sorted(slices.Values(paths)))))
		}
	}
	if len(o.binaryHits) > 0 {
		fmt.Fprintf(&out, "\nnote: binary files are left out, but it occurs in %s; `grep -a` shows it", s.some(o.binaryHits))
	}
	note("being binary and large", o.binaryUnread)
	note(fmt.Sprintf("being over %d MiB", maxFileSize>>20), o.tooLarge)
	note("being unreadable", o.unreadable)
	if note("being another repository", o.nested); len(o.nested) > 0 {
		out.WriteString("; send one as path to search it")
	}
	if o.partial {
		out.WriteString("\nnote: there is too much here to search it all, so matches may be missing; a narrower path helps")
	}
	return out.String()
}

// some names the first few paths and counts the rest.
func (s searcher) some(paths []string) string {
	const most = 3
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, s.place(path))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-most)
	}
	return strings.Join(names, ", ")
}
