package lsp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/priority"
	"squiggle/lint"
)

// A checker is the lint.Checker of one language, and its lint.Navigator and lint.Outliner.
type checker struct {
	pool *Pool
	lang *language

	// mu is held for the whole of a check.
	mu    sync.Mutex
	index *index
	// memos are in order of their last use, the latest first.
	memos []*memo
	// former are some memos from before changes to what is installed or generated, the latest first. first is the earliest disk that was seen.
	former []*memo
	first  disk
	// needed is set by the first check that someone waits for.
	needed atomic.Bool

	scanning sync.Mutex
	listings map[string]listing
	scanned  disk
}

func newChecker(p *Pool, l *language) *checker { return &checker{pool: p, lang: l, index: newIndex(l)} }

// Name implements lint.Checker.
func (c *checker) Name() string { return c.lang.name }

// Concerns implements lint.Checker.
func (c *checker) Concerns(file string) bool { return c.lang.concerns(file) }

// FollowsGenerated implements lint.Follower.
func (c *checker) FollowsGenerated() bool { return !c.lang.linter }

// Check implements lint.Checker.
func (c *checker) Check(ctx context.Context, request lint.Request) (lint.Result, error) {
	request.Changed = slices.DeleteFunc(slices.Clone(request.Changed), func(file string) bool {
		cleaned := hiddenPath().MatchString(file) && !lint.Has(request.Tree, file) // A framework's next run brings it back.
		return !c.Concerns(file) || request.Generated[file] && (cleaned || !c.lang.isSource(file) && !isTSConfig(file))
	})
	request.Targets = slices.DeleteFunc(slices.Clone(request.Targets), func(t lint.Target) bool { return !c.Concerns(t.Path) })
	if c.lang.linter {
		request = c.lang.forLinter(request)
	}
	if len(request.Changed)+len(request.Targets) == 0 {
		return lint.Result{}, ctx.Err()
	}
	c.needed.CompareAndSwap(false, !priority.IsLow(ctx))
	c.mu.Lock()
	defer c.mu.Unlock()
	if request.Origin != nil {
		c.keep(request.Origin)
	}
	return c.attempt(ctx, request, nil), ctx.Err()
}

// attempt makes a run, and another if the disk moved meanwhile. A server reads that as it goes, so its answers may be mixed.
func (c *checker) attempt(ctx context.Context, request lint.Request, again *recheck) lint.Result {
	for tries := 1; ; tries++ {
		d := c.scan()
		r := &run{task: c.newTask(ctx, request.Tree), disk: d, memo: c.memoFor(request.Tree, d), again: again}
		r.past = len(request.Changed) == 0 && len(c.lang.differences(d.tree, request.Tree)) > 0
		result := r.check(request)
		result.Setup = d.setup()
		steady := len(c.lang.differences(d.tree, c.pool.site.Present())) == 0
		if !steady {
			c.memos = c.memos[1:]
		}
		if steady || tries == 3 || priority.IsLow(ctx) { // Nobody waits for that answer.
			return normalize(result)
		}
	}
}

// forLinter keeps the targets whose lint is wanted, and the changes if the linter is configured for any of them.
func (l *language) forLinter(request lint.Request) lint.Request {
	configured := func(file string) bool { _, ok := l.declaration.Project(request.Tree, file); return ok }
	request.Targets = filter(request.Targets, func(t lint.Target) bool { return t.Lint && configured(t.Path) })
	if !slices.ContainsFunc(request.Changed, configured) {
		request.Changed = nil
	}
	return request
}

// Warm implements lint.Warmer. It has a file's server load the file's project.
func (c *checker) Warm(ctx context.Context, tree lint.Tree, file string) {
	if !c.lang.isSource(file) || !c.Concerns(file) || !lint.Has(tree, file) {
		return
	}
	r, err := c.lang.locate(c.pool.site, tree, path.Dir(file))
	if err != nil && priority.IsLow(ctx) { // Another checker may be there to follow the generated code that the index finds.
		c.mu.Lock()
		c.index.move(tree)
		c.index.include(c.scan())
		c.mu.Unlock()
	}
	// At a session's start even a running server is asked, since another kind of file can have more to load.
	if err != nil || !priority.IsLow(ctx) && c.pool.running(c.slotKey(r)) {
		return
	}
	_, _ = c.Check(ctx, lint.Request{Tree: tree, Targets: []lint.Target{{Path: file, Lint: true}}}) // A real check will say what is wrong.
}

// Survey checks the rest of a file's project, and then the largest others, until a check is needed or for at most half a minute.
// A change that breaks those files is then answered without a check of their earlier version.
func (c *checker) Survey(ctx context.Context, tree lint.Tree, file string) {
	const maxProjects = 4 // Each stays in memory.
	if c.lang.surveyed == nil {
		return
	}
	projectOf := func(file string) string {
		f, _ := lint.Nearest(tree, path.Dir(file), c.lang.surveyed...)
		return f.Path
	}
	sources, end := map[string][]lint.Target{}, time.Now().Add(30*time.Second)
	for _, other := range lint.Matching(tree, tree.Folders(), c.lang.isSource) {
		if project := projectOf(other); project != "" && !sampleFolder().MatchString(other) {
			sources[project] = append(sources[project], lint.Target{Path: other})
		}
	}
	targets := sources[projectOf(file)]
	delete(sources, projectOf(file))
	others := slices.SortedFunc(maps.Values(sources), func(a, b []lint.Target) int { return cmp.Or(len(b)-len(a), cmp.Compare(a[0].Path, b[0].Path)) })
	targets = slices.Concat(targets, slices.Concat(others[:min(len(others), maxProjects-1)]...))
	for few := range slices.Chunk(targets, 3) {
		if c.needed.Load() || time.Now().After(end) || ctx.Err() != nil || len(c.lang.differences(tree, c.pool.site.Present())) > 0 {
			return
		}
		_, _ = c.Check(ctx, lint.Request{Tree: tree, Targets: few}) // A real check will say what is wrong.
	}
}

func (c *checker) slotKey(r *spec) string { return c.lang.name + "\x00" + r.key() }

// normalize orders a result and drops repeats.
func normalize(result lint.Result) lint.Result {
	lint.Sort(result.Diagnostics)
	result.Diagnostics = withoutRepeats(slices.Compact(result.Diagnostics))
	slices.SortStableFunc(result.Skipped, func(a, b lint.Skip) int { return cmp.Compare(a.Path, b.Path) })
	return result
}

// Locate gives the program that would check a file, and what it would miss. It starts nothing.
// An error says what is lacking and how to get it. For a file that is not a source, all are empty.
func (c *checker) Locate(tree lint.Tree, file string) (program string, misses lint.Missing, err error) {
	if !c.lang.isSource(file) && (c.lang.generates == nil || !c.lang.generates(tree, file)) {
		return "", misses, nil
	}
	r, err := c.lang.locate(c.pool.site, tree, path.Dir(file))
	if err == nil && r.lacks != nil {
		err = r.lacks(file)
	}
	if errors.Is(err, errNotApplicable) {
		return "", misses, nil
	} else if err != nil {
		return "", misses, err
	}
	return cmp.Or(r.library, r.argv[0]), r.missingDeps, nil
}

// A task is the work of a checker on one tree.
type task struct {
	*checker
	ctx  context.Context
	tree lint.Tree
	// servers finds each folder's server once.
	servers map[string]func() (*spec, error)
}

func (c *checker) newTask(ctx context.Context, tree lint.Tree) *task {
	return &task{c, ctx, tree, map[string]func() (*spec, error){}}
}

// locate says how to run a file's server.
func (t *task) locate(file string) (*spec, error) {
	folder := path.Dir(file)
	if t.servers[folder] == nil {
		t.servers[folder] = sync.OnceValues(func() (*spec, error) { return t.lang.locate(t.pool.site, t.tree, folder) })
	}
	return t.servers[folder]()
}

// byServer calls work with each server's share of some files, all of which have one.
func (t *task) byServer(files []string, work func(*spec, []string)) {
	batches := map[string][]string{}
	for _, file := range files {
		r, _ := t.locate(file)
		batches[r.key()] = append(batches[r.key()], file)
	}
	for _, key := range slices.Sorted(maps.Keys(batches)) {
		r, _ := t.locate(batches[key][0])
		work(r, batches[key])
	}
}
