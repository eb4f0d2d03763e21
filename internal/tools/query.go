package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/checkers"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A Query is a check of a workspace that no agent is part of.
type Query struct {
	// All asks for every diagnostic. Otherwise it is those that are new since the commit Since.
	All   bool
	Since string
	// Paths, which are real, limit it to what is in those files or folders, or follows from changes there.
	Paths []string
	// Rules, if any, are all that is checked.
	Rules []rules.Rule
}

// Check answers a query in this process, and keeps nothing.
func Check(ctx context.Context, root string, query Query) (report.Result, error) {
	ws, err := workspace.Open(root, workspace.Options{Sweep: true})
	if err != nil {
		return report.Result{}, err
	}
	defer ws.Close()
	now, _ := ws.Sync()
	if len(query.Rules) > 0 {
		return query.tryRules(ctx, now)
	}
	pool := checkers.Open(root, fspath.Cached(filepath.Join(fspath.StateOf(root), "check-cache")), func() lint.Tree { return now })
	defer pool.Close()
	set := pool.For(nil, "", false)
	const forever = 24 * time.Hour // each checker has a deadline of its own
	result, err := query.run(ctx, ws, now, set, forever)
	result.Notes = append(result.Notes, set.Problems()...)
	return result, errors.Join(err, ctx.Err())
}

func (q Query) run(
	ctx context.Context, ws *workspace.Workspace, now *workspace.Snapshot, set request.Checkers, wait time.Duration,
) (result report.Result, err error) {
	if why := ws.Limited(); why != "" && (len(q.Paths) == 0 || !q.All) {
		return result, message.New("only named files can be checked here: %s", why).
			WithHelp("name the files and ask for all their errors, or work in a project's folder")
	}
	names, err := q.names(now.Root())
	if err != nil {
		return result, err
	}
	if q.All {
		result = checkAll(now, names, func(request lint.Request) lint.Result { return set.Check(ctx, wait, request) })
	} else {
		result, err = checkSince(ws, now, q.Since, names, func(change lint.Change) lint.Outcome { return set.Compare(ctx, wait, change) })
	}
	result.Tree, result.Skipped = now, slices.DeleteFunc(result.Skipped, func(s lint.Skip) bool {
		behind := func(f lint.Finding) bool { return f.Kind == lint.Syntax && f.Path == s.Behind }
		return s.LintOnly || slices.ContainsFunc(result.Findings, behind)
	})
	return result, err
}

func (q Query) tryRules(ctx context.Context, now *workspace.Snapshot) (report.Result, error) {
	names, err := q.names(now.Root())
	if err != nil {
		return report.Result{}, err
	}
	result := checkAll(now, names, func(request lint.Request) (found lint.Result) {
		found, err = rules.New(q.Rules).Check(ctx, request)
		return found
	})
	result.Tree, result.Findings = now, slices.DeleteFunc(result.Findings, func(f lint.Finding) bool {
		return !slices.ContainsFunc(q.Rules, func(r rules.Rule) bool { return r.ID == f.Code })
	})
	for _, r := range q.Rules {
		if !slices.ContainsFunc(now.Files(), func(f *workspace.File) bool { return r.Covers(f.Path) }) {
			result.Notes = append(result.Notes, "the paths of the rule "+r.ID+" match no file; globs start at the workspace's root")
		}
	}
	return result, err
}

// A selection is some files and folders of a workspace. An empty one is all of it.
type selection []string

func (q Query) names(root string) (names selection, err error) {
	for _, path := range q.Paths {
		rel, inside := fspath.Rel(root, path)
		if !inside {
			return nil, fmt.Errorf("%s is outside the workspace %s", path, root)
		}
		if !fspath.Exists(path) {
			return nil, fmt.Errorf("%s does not exist", rel)
		}
		names = append(names, rel)
	}
	return names, nil
}

func (names selection) has(path string) bool {
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		return name == "." || name == path || strings.HasPrefix(path, name+"/")
	})
}

func checkAll(now *workspace.Snapshot, names selection, check func(lint.Request) lint.Result) (result report.Result) {
	request := lint.Request{Tree: now}
	for _, f := range now.Files() {
		if names.has(f.Path) && !slices.Contains(strings.Split(f.Path, "/"), "vendor") {
			request.Targets = append(request.Targets, lint.Target{Path: f.Path, Lint: true})
		}
	}
	for _, name := range names { // one that is named counts even if it is ignored
		for _, f := range now.List(name) {
			request.Targets = append(request.Targets, lint.Target{Path: f.Path, Lint: true})
		}
		if now.File(name) != nil {
			request.Targets = append(request.Targets, lint.Target{Path: name, Lint: true})
		}
	}
	found := check(request)
	for _, d := range found.Diagnostics {
		if names.has(d.Path) || d.Kind == lint.Syntax {
			result.Findings = append(result.Findings, lint.Finding{Diagnostic: d})
		}
	}
	result.Skipped, result.Notes = found.Skipped, found.Notes
	return result
}

func checkSince(
	ws *workspace.Workspace, now *workspace.Snapshot, rev string, names selection, compare func(lint.Change) lint.Outcome,
) (report.Result, error) {
	_, changes, err := ws.At(rev)
	if err != nil {
		return report.Result{}, err
	}
	effect := func(within selection) lint.Outcome {
		earlier, paths := ledger.Versions{}, []string{}
		for _, c := range changes {
			if within.has(c.Path) {
				earlier[c.Path], paths = c.Before, append(paths, c.Path)
			}
		}
		return compare(lint.Change{Before: now.With(earlier), After: now, Paths: paths})
	}
	all := effect(nil)
	if len(names) == 0 {
		return report.Result{Findings: all.New, Skipped: all.Skipped, Notes: all.Notes}, nil
	}
	own := effect(names)
	findings := slices.DeleteFunc(all.New, func(f lint.Finding) bool {
		return !names.has(f.Path) && !slices.ContainsFunc(own.New, func(g lint.Finding) bool { return samePlace(f, g) })
	})
	return report.Result{Findings: findings, Skipped: own.Skipped, Notes: own.Notes}, nil
}

func samePlace(a, b lint.Finding) bool {
	return a.Path == b.Path && a.Line == b.Line && a.Col == b.Col && a.Code == b.Code
}

func union(list, more []lint.Finding) []lint.Finding {
	for _, f := range more {
		if !slices.ContainsFunc(list, func(g lint.Finding) bool { return samePlace(f, g) }) {
			list = append(list, f)
		}
	}
	return list
}
