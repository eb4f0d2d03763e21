// Package silence notices errors that were silenced instead of fixed: by a
// comment that a checker obeys, by skipping or deleting a test, or by a setting.
//
// It reads only the texts that it is given. When in doubt it says nothing.
package silence

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/lang"
)

// maxFile is the size past which a file is taken to be generated, and is not read.
const maxFile = 1 << 20

// A Change is one file's part in a step.
type Change struct {
	Path string
	// Before and After are nil where the file is absent.
	Before, After []byte
	// Squiggles are the lines of Before that had open squiggles.
	Squiggles []int
}

// A Notice is one act of silencing.
type Notice struct {
	Path string
	// Line is in After, except that of a deleted test, which is where it was.
	Line int
	// What is a clause such as "TestLookup is now skipped".
	What string
	// Directive is set if the act is what Line holds.
	Directive bool
}

// Concerns reports, by name alone, whether a change to a file can give a notice, or explain one away.
func Concerns(path string) bool {
	return !lang.IsForeign(path) && (lang.Of(path).Suppressions != nil || settingsReader(path) != nil)
}

// Find gives the notices for the changes of one step, in order of place.
func Find(changes []Change) []Notice {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return !Concerns(c.Path) || max(len(c.Before), len(c.After)) > maxFile || bytes.Equal(c.Before, c.After)
	})
	notices := slices.Concat(testNotices(changes), settingNotices(changes))
	for _, c := range changes {
		notices = append(notices, directiveNotices(c)...)
	}
	slices.SortStableFunc(notices, func(a, b Notice) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	return slices.Compact(notices)
}
