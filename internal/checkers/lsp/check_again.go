package lsp

import (
	"context"
	"slices"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// TypeScript and pyright work out a type when it is first needed, and some come out differently for that: the members of a union are
// in the order in which they were met, and a cycle is cut where it was entered. So the verdict that is remembered of the earlier
// version may lack an error only because other files were checked before it.

var _ lint.Rechecker = (*checker)(nil)

var (
	// unresolved matches the errors that need no type.
	unresolved = lazy.Regexp(`^Cannot find (?:name|module)|has no exported member|" (?:is not defined|could not be resolved|is unknown import symbol)`)
	// reportedOnce matches those that TypeScript gives only to the first file for which it works out a type.
	reportedOnce = lazy.Regexp(`(?i)circular|excessive|too (complex|large)|directly or indirectly|recursive|imported helper|find global type`)
)

func restsOnTypes(d lint.Diagnostic) bool {
	return d.Kind == lint.Type && !d.Unused && !unresolved().MatchString(d.Message)
}

// Unsteady implements lint.Rechecker.
func (c *checker) Unsteady(tree lint.Tree, list []lint.Diagnostic) []lint.Diagnostic {
	t := c.newTask(context.Background(), tree)
	return filter(list, func(d lint.Diagnostic) bool {
		spec, err := t.locate(d.Path)
		return err == nil && spec.unsteady != nil && spec.unsteady(d)
	})
}

// Recheck implements lint.Rechecker. A server is asked about the same files twice in a row, or two new ones are.
func (c *checker) Recheck(ctx context.Context, before, after lint.Tree, found []lint.Diagnostic) (old, now lint.Result, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	explained := c.relinked(before, after)
	var targets []lint.Target
	var skipped []lint.Skip
	for _, d := range found {
		if !explained[d.Path] {
			targets = append(targets, lint.Target{Path: d.Path, Line: d.Line, Code: d.Code})
		} else {
			skipped = append(skipped, lint.Skip{Path: d.Path})
		}
	}
	if len(targets) > 0 {
		again := &recheck{messages: mapped(found, func(d lint.Diagnostic) string { return d.Message })}
		old = c.attempt(ctx, lint.Request{Tree: before, Targets: targets, Earlier: true}, again)
		now = c.attempt(ctx, lint.Request{Tree: after, Targets: targets}, again)
	}
	now.Skipped = append(now.Skipped, skipped...)
	return old, now, ctx.Err()
}

// A recheck is what its two runs share.
type recheck struct {
	// messages are those of the errors in doubt.
	messages []string
	// copied is set once a server has been started on a copy. The other tree then gets a new server too.
	copied bool
}

// relinked gives the files that depend on an import which a change broke or mended, by removing or adding its module.
// That accounts for their errors, and spares the two cold starts that it would take to check them again.
func (c *checker) relinked(before, after lint.Tree) fileSet {
	files := fileSet{}
	for _, trees := range [][2]lint.Tree{{before, after}, {after, before}} {
		absent := slices.DeleteFunc(c.lang.differences(before, after), func(file string) bool { return lint.Has(trees[0], file) })
		if len(absent) > 0 {
			c.index.move(trees[0])
			grow(files, filter(c.index.reachedFrom(absent...).sorted(), func(file string) bool { return !slices.Contains(absent, file) }))
		}
	}
	return files
}
