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
		e.urgent.Lock()
		defer e.urgent.Unlock()
		return ctx.Err() == nil
	}
	files := map[*module]int{}
	var largest *module
	folders := keep(r.goFolders(), r.inProject)
	for _, f := range folders {
		if !proceed() {
			return
		}
		r.importsOf(f)
		m := r.moduleOf(f.dir)
		if files[m] += len(f.gos); files[m] > files[largest] {
			largest = m
		}
	}
	if largest == nil {
		return
	}
	edges, stop := r.linkModule(largest)
	if stop != nil || r.rootOf(largest).toolchain.minor() > e.newest {
		return
	}
	v := r.view(r.rootOf(largest), r.rootOf(largest).toolchain.platform())
	budget := warmFiles
	for _, f := range folders {
		if budget -= len(f.gos); budget < 0 || !proceed() {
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
