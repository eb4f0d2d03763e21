// Package golang checks Go code with go/types and the vet analyzers, and stays
// warm between checks.
//
// The engine is a set of caches keyed by content, so it can check any version
// of a workspace in any order. A check has three stages:
//
//   - spread compares the changed files' declarations with their earlier forms
//     and follows the changed names, by syntax alone, to the declarations that
//     mention them;
//   - plan groups those into units: a package or its tests, on one platform;
//   - each unit is type-checked with only the wanted bodies and the declarations that
//     they reach, against the surfaces of its imports, and its changed files are vetted.
//
// Packages of local modules are put together from the tree. The go command
// is asked only where other packages are and what cgo generates.
//
// Navigation is in the files whose names start with "nav". They use the rest, which never uses them.
package golang

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"squiggle/lint"
)

// An Engine is a lint.Checker for the Go code of one workspace. It is safe for concurrent use.
type Engine struct {
	env []string
	// newest is the last minor version of Go that can be checked in process.
	newest int
	// checking is read-locked by checks, so that warming up can wait for them.
	checking sync.RWMutex
	warmed   atomic.Bool

	sources   versionCache[string, *source]
	folders   versionCache[string, *folder]
	modules   versionCache[string, *module]
	workFiles versionCache[string, *workFile]
	roots     versionCache[string, *root]
	surfaces  versionCache[slot, *surface]
	results   versionCache[slot, verdict]
	facts     versionCache[slot, facts]
	cgo       versionCache[slot, cgoOutput]
	dirIndex  atomic.Pointer[dirIndex]
	fixed     memo[digest, *pkg]
	embedders *embedders
}

// New makes an engine that finds and runs the go command with this environment.
func New(env []string) *Engine {
	return &Engine{env: env, newest: builtWith, embedders: &embedders{byFolder: map[string]map[embedding]bool{}}}
}

// WithEnv makes an engine for the same workspace in another environment. The two agree on Concerns.
func (e *Engine) WithEnv(env []string) *Engine {
	return &Engine{env: env, newest: e.newest, embedders: e.embedders}
}

func (e *Engine) getenv(name string) string { return lint.Site{Env: e.env}.Getenv(name) }

// A run is the engine's look at one tree, for the length of one request.
type run struct {
	ctx     context.Context
	engine  *Engine
	tree    lint.Tree
	changed map[string]bool

	folders memo[string, *folder]
	modules memo[string, *module]
	roots   memo[*module, *root]
	views   memo[viewKey, *view]
	project once[[]*folder]
}

func (e *Engine) newRun(ctx context.Context, tree lint.Tree, changed []string) *run {
	r := &run{ctx: ctx, engine: e, tree: tree, changed: map[string]bool{}}
	for _, path := range changed {
		r.changed[path] = true
	}
	return r
}

// Name implements lint.Checker.
func (e *Engine) Name() string { return typesChecker }

// Concerns implements lint.Checker. It holds for an embedded file once the file that embeds it has been read: see NoteDeleted.
func (e *Engine) Concerns(path string) bool {
	return (isGoFile(path) || isModuleFile(path) || isCFile(path)) && !isTestdata(path) || len(e.embedders.of(path)) > 0
}

// FollowsGenerated implements lint.Follower.
func (e *Engine) FollowsGenerated() bool { return true }

// Check implements lint.Checker.
func (e *Engine) Check(ctx context.Context, request lint.Request) (lint.Result, error) {
	e.checking.RLock()
	defer e.checking.RUnlock()
	return e.check(ctx, request, true)
}

// maxVetted is the size in bytes past which a file is surely generated, and not worth the memory that vet takes.
const maxVetted = 2 << 20

func (e *Engine) check(ctx context.Context, request lint.Request, vet bool) (lint.Result, error) {
	p := newPlan(e.newRun(ctx, request.Tree, request.Changed))
	if len(request.Changed) > 0 {
		p.addChanges(e.newRun(ctx, request.Base, nil), request.Changed)
	}
	for _, target := range request.Targets {
		p.addTarget(target)
	}
	for s, w := range p.wants {
		w.lint = w.lint && vet
		if w.lint && len(p.syntax(s).text) > maxVetted {
			w.lint = false
			p.result.Skipped = append(p.result.Skipped, lint.Skip{Path: s.path, Reason: "it is too large for vet", LintOnly: true})
		}
	}
	p.execute()
	return tidy(p.result), ctx.Err()
}

// tidy orders a result and drops what several units or platforms said alike.
func tidy(result lint.Result) lint.Result {
	slices.SortStableFunc(result.Diagnostics, func(a, b lint.Diagnostic) int { return cmp.Compare(a.Build, b.Build) })
	seen := map[lint.Diagnostic]bool{}
	result.Diagnostics = slices.DeleteFunc(result.Diagnostics, func(d lint.Diagnostic) bool {
		d.Build, d.Cause = "", lint.Cause{}
		again := seen[d]
		seen[d] = true
		return again
	})
	lint.Sort(result.Diagnostics)
	slices.SortFunc(result.Skipped, func(a, b lint.Skip) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	result.Skipped = slices.Compact(result.Skipped)
	result.Notes = slices.Compact(result.Notes)
	return result
}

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
