package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"squiggle/internal/ledger"
	"squiggle/internal/report"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
	"squiggle/lint/golang"
)

// checks is run_checks.
func (r *request) checks(in wire.Checks) (string, error) {
	query := Query{All: in.All || len(in.Paths) > 0}
	for _, path := range in.Paths {
		real, err := r.policy.Read(r.abs(path))
		if err != nil {
			return "", err
		}
		query.Paths = append(query.Paths, real)
	}
	style := r.style(report.ToolBudget)
	style.More = "send paths to see those of some files or folders"
	var checker lint.Checker
	var agent *ledger.Agent
	r.locked(func() {
		r.sync()
		checker = r.checker()
		_, agent = r.ledger.Agent(r.Caller.Session, r.Caller.Agent, time.Now())
		r.runner(agent).done = 0
	})
	if query.All {
		result, err := query.run(r.ctx, r.ws, r.present(), checker)
		return style.Listing(result.Findings, "", "", result.Skipped, result.Notes), err
	}

	r.deadline = time.Now().Add(max(r.Wait, time.Minute)) // this wait was asked for
	current := r.settle(agent)
	var result report.Result
	r.locked(func() {
		if !current {
			result.Skipped = r.overdue(agent, "the result will follow")
			return
		}
		result.Findings, result.Skipped = report.Findings(agent.Answerable()), agent.Blocked
		agent.TellAnswerable()
	})
	if r.Caller.Hooked {
		return style.Listing(result.Findings, "open ", " from your changes", result.Skipped, nil), nil
	}
	// With no hooks, the changes that the host's own tools made are known only to git.
	since, err := Query{Since: "HEAD"}.run(r.ctx, r.ws, r.present(), checker)
	if errors.Is(err, workspace.ErrNoGit) {
		return style.Listing(result.Findings, "open ", " from your edit_file calls; send all to check everything", result.Skipped, nil), nil
	}
	return style.Listing(union(since.Findings, result.Findings), "new ", " since the last commit", since.Skipped, since.Notes), err
}

// A Query is a check of a workspace that no agent is part of.
type Query struct {
	// All asks for every diagnostic. Otherwise it is those that are new since the commit Since.
	All   bool
	Since string
	// Paths, which are real, limit it to what is in those files or folders, or follows from changes there.
	Paths []string
}

// Check answers a query in this process, and keeps nothing.
func Check(ctx context.Context, root string, query Query) (report.Result, error) {
	ws, err := workspace.Open(root, workspace.Options{Sweep: true})
	if err != nil {
		return report.Result{}, err
	}
	defer ws.Close()
	now, _ := ws.Sync()
	return query.run(ctx, ws, now, checkers{golang.New(os.Environ())})
}

func (q Query) run(ctx context.Context, ws *workspace.Workspace, now *workspace.Snapshot, checker lint.Checker) (result report.Result, err error) {
	if why := ws.Limited(); why != "" && (len(q.Paths) == 0 || !q.All) {
		return result, fmt.Errorf("only named files can be checked here: %s", why)
	}
	names, err := q.names(now)
	if err != nil {
		return result, err
	}
	if q.All {
		result, err = checkAll(ctx, now, checker, names)
	} else {
		result, err = checkSince(ctx, ws, now, checker, q.Since, names)
	}
	result.Tree, result.Skipped = now, slices.DeleteFunc(result.Skipped, func(s lint.Skip) bool {
		return s.LintOnly || slices.ContainsFunc(result.Findings, func(f lint.Finding) bool { return f.Kind == lint.Syntax && f.Path == s.Behind })
	})
	return result, err
}

// A selection is some files and folders of a workspace. An empty one is all of it.
type selection []string

func (q Query) names(now *workspace.Snapshot) (names selection, err error) {
	at := Service{root: now.Root()}
	for _, path := range q.Paths {
		rel, inside := at.rel(path)
		if !inside {
			return nil, fmt.Errorf("%s is outside the workspace %s", path, now.Root())
		}
		if _, err := os.Lstat(path); err != nil {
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

func checkAll(ctx context.Context, now *workspace.Snapshot, checker lint.Checker, names selection) (result report.Result, err error) {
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
	found, err := checker.Check(ctx, request)
	for _, d := range found.Diagnostics {
		if names.has(d.Path) || d.Kind == lint.Syntax {
			result.Findings = append(result.Findings, lint.Finding{Diagnostic: d})
		}
	}
	result.Skipped, result.Notes = found.Skipped, found.Notes
	return result, err
}

func checkSince(ctx context.Context, ws *workspace.Workspace, now *workspace.Snapshot, checker lint.Checker, rev string, names selection) (report.Result, error) {
	_, changes, err := ws.At(rev)
	if err != nil {
		return report.Result{}, err
	}
	compare := func(within selection) (lint.Outcome, error) {
		earlier, paths := ledger.Versions{}, []string{}
		for _, c := range changes {
			if within.has(c.Path) {
				earlier[c.Path], paths = c.Before, append(paths, c.Path)
			}
		}
		return lint.Compare(ctx, checker, lint.Change{Before: now.With(earlier), After: now, Paths: paths})
	}
	all, err := compare(nil)
	if err != nil || len(names) == 0 {
		return report.Result{Findings: all.New, Skipped: all.Skipped, Notes: all.Notes}, err
	}
	own, err := compare(names)
	findings := slices.DeleteFunc(all.New, func(f lint.Finding) bool {
		return !names.has(f.Path) && !slices.ContainsFunc(own.New, func(g lint.Finding) bool { return samePlace(f, g) })
	})
	return report.Result{Findings: findings, Skipped: own.Skipped, Notes: own.Notes}, err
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
