package tools

import (
	"errors"
	"time"

	"squiggle/internal/agent/report"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// askedWait is the least wait for a check that a model asked for.
const askedWait = 2 * time.Minute

// checks is run_checks.
func (c call) checks(in wire.Checks) error {
	query := Query{All: in.All || len(in.Paths) > 0}
	for _, path := range in.Paths {
		real, err := c.Policy.Read(c.Abs(path))
		if err != nil {
			return err
		}
		query.Paths = append(query.Paths, real)
	}
	if in.Tests {
		err := c.tests(query)
		c.Report(c.Style(report.HookBudget).Notices(c.Agent.Skipped(), nil)...)
		return err
	}
	style, wait := c.Style(report.ToolBudget), max(c.Wait, askedWait)
	style.More = "send paths to see those of some files or folders"
	ws, now := c.Tracker.Workspace, c.Tracker.Sync()
	if query.All {
		result, err := query.run(c.ctx, ws, now, c.Checkers, wait)
		if err == nil {
			c.Report(style.Listing(result, "", "")...)
		}
		return err
	}

	c.Agent.Enter()
	pending := c.Scheduler.Confirm(c.ctx, c.Agent, c.Checkers, time.Now(), wait)
	coverage := pending.Coverage(c.Agent)
	own := report.Result{Findings: coverage.Open, Skipped: coverage.Unchecked()}
	c.OnLost(c.Agent.TellOpen(pending.Checkers()))
	if c.Caller.Hooked {
		c.Report(style.Listing(own, "open ", " from your changes")...)
		return nil
	}
	// With no hooks, the changes that the host's own tools made are known only to git.
	since, err := Query{Since: "HEAD"}.run(c.ctx, ws, c.Tracker.Sync(), c.Checkers, wait)
	switch {
	case errors.Is(err, workspace.ErrNoGit):
		c.Report(style.Listing(own, "open ", " from your edit_file calls; send all to check everything")...)
	case err != nil:
		return err
	default:
		since.Findings = union(since.Findings, own.Findings)
		c.Report(style.Listing(since, "new ", " since the last commit")...)
	}
	return nil
}

// tests takes the files that a query names, or all, for the changes.
func (c call) tests(query Query) error {
	if !query.All {
		return c.gate().Tests(c.ctx, c.Request, nil)
	}
	names, err := query.names(c.Root)
	if err != nil {
		return err
	}
	return c.gate().Tests(c.ctx, c.Request, names.has)
}
