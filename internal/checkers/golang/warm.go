package golang

import (
	"context"

	"squiggle/lint"
)

// warmFiles bounds the files that are read ahead of need.
const warmFiles = 5000

// Warm implements lint.Warmer. The first call reads the project's files and
// loads what its largest module imports. It pauses while a check runs.
func (e *Engine) Warm(ctx context.Context, tree lint.Tree, _ string) {
	if e.warmed.Swap(true) {
		return
	}
	r := e.newRun(ctx, tree, nil)
	proceed := func() bool {
		e.checking.Lock()
		defer e.checking.Unlock()
		return ctx.Err() == nil
	}
	files := map[*module]int{}
	var largest *module
	folders := filter(r.goFolders(), r.inProject)
	for _, f := range folders {
		if !proceed() {
			return
		}
		r.importsOf(f)
		m := r.moduleOf(f.dir)
		files[m] += len(f.gos)
		if files[m] > files[largest] {
			largest = m
		}
	}
	if largest == nil {
		return
	}
	edges, stop := r.linkModule(largest)
	if stop != nil || r.rootOf(largest).usual.release > e.newest {
		return
	}
	v := r.defaultView(largest.dir)
	budget := warmFiles
	for _, f := range folders {
		budget -= len(f.gos)
		if budget < 0 || !proceed() {
			return
		}
		for _, s := range f.gos {
			r.outline(s)
		}
		for path := range r.importsOf(f) {
			if to := edges[path].to; to != nil && !to.cgo && proceed() {
				v.surface(to, nil)
			}
		}
	}
}
