// Package command checks a workspace with programs that run once and exit:
// linters, compilers and a team's own scripts.
//
// Such a program sees only files, while a [lint.Checker] answers for any version
// of them. So an answer comes from the first of these that is sound:
//
//   - a remembered run whose inputs were the same;
//   - a run in the workspace, if the disk held that version from start to end;
//   - a run that is given the one differing file on its standard input;
//   - a run in a scratch copy of the workspace.
//
// What none of them covers is reported as skipped.
package command

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"squiggle/internal/checkers/inactive"
	"squiggle/internal/workspace/scratch"
	"squiggle/lint"
)

// A checker answers requests with one tool.
type checker struct {
	site     lint.Site
	tool     *tool
	deadline time.Duration // for one process
	warmed   sync.Map      // by project folder

	mu        sync.Mutex // held through a run; guards the rest
	runs      runCache
	disk      diskState
	residents residents
	installs  installs
	// probes has mypy's output for each installation and list of imports that unfound has asked about.
	probes map[string]string
}

var _ lint.Warmer = (*checker)(nil)

func (c *checker) Name() string { return c.tool.Name }

func (c *checker) Concerns(name string) bool { return c.tool.concerns(name) }

// FollowsGenerated implements lint.Follower.
func (c *checker) FollowsGenerated() bool {
	return c.tool.scope == projectScope && !c.tool.checksSettings
}

// An interest is what a request wants to know of a file.
type interest struct{ lint, changed bool }

// A question is the part of a request that falls in one project.
type question map[string]interest

func (c *checker) Check(ctx context.Context, request lint.Request) (lint.Result, error) {
	var result lint.Result
	questions := c.byProject(request)
	for _, dir := range slices.Sorted(maps.Keys(questions)) {
		c.answer(ctx, request, dir, questions[dir], &result)
	}
	lint.Sort(result.Diagnostics)
	return result, ctx.Err()
}

// Warm takes a slow tool's first result for a project, which also fills the tool's cache.
func (c *checker) Warm(ctx context.Context, tree lint.Tree, name string) {
	if c.tool.scope == fileScope || name == "" || !c.tool.source(name) {
		return
	}
	for dir, q := range c.byProject(lint.Request{Tree: tree, Changed: []string{name}}) {
		if _, done := c.warmed.LoadOrStore(dir, true); !done {
			c.answer(ctx, lint.Request{Tree: tree}, dir, q, new(lint.Result))
		}
	}
}

// Locate gives the program that would check a file. It starts nothing. An error says
// what is lacking and how to get it. For a file that the tool does not apply to, all are empty.
func (c *checker) Locate(tree lint.Tree, name string) (program string, misses lint.Missing, err error) {
	if !c.tool.source(name) {
		return "", misses, nil
	}
	dir, ok := c.tool.project(tree, name)
	if !ok {
		return "", misses, nil
	}
	j, err := c.newJob(tree, dir)
	if j == nil {
		return "", misses, err
	}
	return j.executable(), misses, nil
}

// byProject groups the files of a request that the tool applies to.
func (c *checker) byProject(request lint.Request) map[string]question {
	t, questions := c.tool, map[string]question{}
	add := func(name string, want interest) {
		// The loss of a file, or a change of settings, can break the rest of a project.
		if t.scope != projectScope && (!want.lint && t.onlyLints() || !t.source(name) || !lint.Has(request.Tree, name)) {
			return
		}
		dir, ok := t.project(request.Tree, name)
		if !ok {
			return
		}
		if questions[dir] == nil {
			questions[dir] = question{}
		}
		had := questions[dir][name]
		questions[dir][name] = interest{had.lint || want.lint, had.changed || want.changed}
	}
	for _, name := range request.Changed {
		if t.concerns(name) {
			add(name, interest{lint: true, changed: true})
		}
	}
	for _, target := range request.Targets {
		if t.lintsAnywhere || t.concerns(target.Path) {
			add(target.Path, interest{lint: target.Lint})
		}
	}
	return questions
}

// answer adds what the tool says of one project to result.
func (c *checker) answer(ctx context.Context, request lint.Request, dir string, q question, result *lint.Result) {
	tree := request.Tree
	for name := range q {
		if f, _ := lint.Lookup(tree, name); f.TooLarge {
			skipAll(result, []string{name}, lint.Skip{Reason: lint.ErrTooLarge.Error()})
			delete(q, name)
		}
	}
	files := slices.Sorted(maps.Keys(q))
	j, err := c.newJob(tree, dir)
	if j != nil {
		err = j.unprepared()
	}
	if err != nil {
		skipAll(result, files, lint.Skip{Reason: err.Error(), General: true})
	}
	if j == nil || err != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tool.ecosystem != nil && j.answerUpgraded(request, q, result) {
		return
	}
	runs, missing := c.runs.lookup(j, files)
	if len(missing) > 0 {
		j.files = missing
		if c.tool.scope == folderScope {
			j.files = slices.Sorted(slices.Values(lint.Matching(tree, folders(missing), c.tool.source)))
		}
		found, err := j.run(ctx)
		if err != nil {
			skipAll(result, missing, lint.Skip{Reason: err.Error(), Retry: errors.Is(err, scratch.ErrChanged)})
		} else {
			runs[c.runs.add(j, found)] = missing
		}
	}
	for r, names := range runs {
		c.addFindings(r, names, q, result)
		inactive.Report(request, r.inactive, nil, result)
	}
}

// addFindings adds to result all that a run found in the named files, and elsewhere if the tool reports there.
func (c *checker) addFindings(r *run, names []string, q question, result *lint.Result) {
	for _, f := range r.findings {
		_, named := slices.BinarySearch(names, f.Path)
		if f.Kind != lint.Lint || c.tool.lintsAnywhere || named && q[f.Path].lint {
			result.Diagnostics = append(result.Diagnostics, f.Diagnostic)
		}
	}
	for _, name := range names {
		if skip, ok := c.runs.skip(r, name, q[name]); ok && (q[name].lint || !skip.LintOnly) {
			skipAll(result, []string{name}, skip)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.skips)) {
		if _, asked := q[name]; !asked && r.skips[name].Retry {
			skipAll(result, []string{name}, r.skips[name])
		}
	}
	result.Notes = append(result.Notes, r.notes...)
}

func skipAll(result *lint.Result, names []string, skip lint.Skip) {
	for _, skip.Path = range names {
		result.Skipped = append(result.Skipped, skip)
	}
}

// folders lists, in order, the folders that directly hold some files.
func folders(files []string) []string {
	var list []string
	for _, name := range files {
		list = append(list, path.Dir(name))
	}
	slices.Sort(list)
	return slices.Compact(list)
}
