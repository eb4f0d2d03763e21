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
// Packages of local modules are put together from the tree. The go command,
// through go/packages, is asked only where other packages are and what cgo generates.
package golang

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"squiggle/lint"
)

// An Engine is a lint.Checker for the Go code of one workspace. It is safe for concurrent use.
type Engine struct {
	env []string
	// newest is the last minor version of Go that can be checked in process.
	newest int
	// urgent is read-locked by checks, so that warming up can wait for them.
	urgent sync.RWMutex
	warmed atomic.Bool

	sources   shelf[string, *source]
	folders   shelf[string, *folder]
	modules   shelf[string, *module]
	workFiles shelf[string, *workFile]
	roots     shelf[string, *root]
	surfaces  shelf[slot, *surface]
	results   shelf[slot, verdict]
	facts     shelf[slot, facts]
	cgo       shelf[slot, cgoOutput]
	census    atomic.Pointer[census]
	fixed     memo[digest, *pkg]
	recent    recentSyntax
	embedders embedders
}

// New makes an engine that runs the go command with this environment.
// The command itself is looked up in the PATH of this process.
func New(env []string) *Engine {
	return &Engine{env: env, newest: builtWith, recent: recentSyntax{entries: map[*source]*syntax{}}}
}

func (e *Engine) getenv(name string) (value string) {
	for _, entry := range e.env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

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
	project lazy[[]*folder]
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

// Check implements lint.Checker.
func (e *Engine) Check(ctx context.Context, request lint.Request) (lint.Result, error) {
	e.urgent.RLock()
	defer e.urgent.RUnlock()
	return e.check(ctx, request, true)
}

func (e *Engine) check(ctx context.Context, request lint.Request, vet bool) (lint.Result, error) {
	p := newPlan(e.newRun(ctx, request.Tree, request.Changed))
	if len(request.Changed) > 0 {
		p.addChanges(e.newRun(ctx, request.Base, nil), request.Changed)
	}
	for _, target := range request.Targets {
		p.addTarget(target)
	}
	for _, w := range p.wants {
		w.lint = w.lint && vet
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
