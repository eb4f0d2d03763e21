package gate

import (
	"context"
	"strings"

	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/message"
	"squiggle/internal/redact"
	"squiggle/internal/shell"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

// Limits on a goal.
const (
	maxCriteria = 20
	maxGoalText = 2000
)

// SetGoal is set_goal.
func (g Gate) SetGoal(ctx context.Context, r *request.Request, in wire.Goal) (string, error) {
	goal, err := parseGoal(ctx, r, g.Tracker.Ledger.Now(), in)
	if err != nil {
		return "", err
	}
	agent, gated := r.Agent, r.Caller.Hooked
	// A call that no hook announced must be from the one session that has hooks, if there is just one.
	if hooked := g.Tracker.Ledger.Hooked(); !gated && len(hooked) == 1 {
		agent, gated = hooked[0], true
	}
	agent.Enter()
	agent.SetGoal(goal)
	g.Tracker.Save(true)
	return report.GoalSet(goal, gated), nil
}

// parseGoal gives nil for a goal that is dropped.
func parseGoal(ctx context.Context, r *request.Request, now *workspace.Snapshot, in wire.Goal) (*ledger.Goal, error) {
	refuse := func(why message.Message, help string) (*ledger.Goal, error) {
		return nil, message.Message{Text: why.Text + "; nothing was recorded", Help: help}
	}
	goal := &ledger.Goal{Text: redact.Text(strings.TrimSpace(in.Goal))}
	switch {
	case r.Caller.Agent != "":
		return refuse(message.New("only the main agent has a goal"), "check your criteria yourself, and report on them")
	case goal.Text == "" && len(in.Criteria) == 0:
		return nil, nil
	case goal.Text == "":
		return refuse(message.New("goal is empty, but there are criteria"), "say in a sentence what they add up to")
	case len(in.Criteria) > maxCriteria:
		return refuse(message.New("there are %d criteria, and the limit is %d", len(in.Criteria), maxCriteria),
			"keep those that decide whether the work is done")
	}
	longest := len(goal.Text)
	for i, c := range in.Criteria {
		criterion := ledger.Criterion{Text: redact.Text(strings.TrimSpace(c.Text)), Command: strings.TrimSpace(c.Command)}
		if criterion.Text == "" {
			return refuse(message.New("criterion %d has no text", i+1), "say what must be true")
		}
		if why := whyNotRunnable(ctx, r, now, criterion.Command); why != "" {
			return refuse(message.New("the command of criterion %d cannot be run unattended: %s", i+1, why),
				"send a command that only checks, or the criterion with none")
		}
		goal.Criteria, longest = append(goal.Criteria, criterion), max(longest, len(criterion.Text), len(criterion.Command))
	}
	if longest > maxGoalText {
		return refuse(message.New("a text or command has %d bytes, and the limit is %d", longest, maxGoalText), "shorten it")
	}
	return goal, nil
}

// whyNotRunnable says why a command that the model supplied may not run, if so.
func whyNotRunnable(ctx context.Context, r *request.Request, now *workspace.Snapshot, command string) string {
	if command == "" {
		return ""
	}
	if redact.Text(command) != command {
		return "it holds what looks like a secret, which would have to be stored"
	}
	scope := r.GuardScope(now)
	scope.Cwd, scope.Own = r.Root, nil // nothing would be kept for undo
	line := shell.Read(command)
	if err := r.Policy.Commands(line.Texts(), line.Whole); err != nil {
		return message.From(err).Text
	}
	if reasons := guard.Command(ctx, scope, line).Reason; len(reasons) > 0 {
		return reasons[0].Text
	}
	return ""
}

// criteria runs the commands of an open goal, and gives the criteria that have none and have not been put to the model.
func (run *testRun) criteria(ctx context.Context) (results []ledger.Verification, questions []string) {
	goal := run.Agent.Goal()
	if !goal.Open() {
		return nil, nil
	}
	for i, c := range goal.Criteria {
		if c.Command == "" {
			if !c.Met {
				questions = append(questions, c.Text)
			}
			continue
		}
		command := verify.Shell(words.Line(c.Text, 200), c.Command)
		if why := whyNotRunnable(ctx, run.Request, run.now, c.Command); why != "" { // what it would lose depends on the tree
			results = append(results, run.skip(command, why))
		} else {
			results = append(results, run.command(ctx, command, nil))
		}
		run.Agent.UpdateGoal(func(goal *ledger.Goal) {
			if i < len(goal.Criteria) && goal.Criteria[i].Command == c.Command { // it may have been replaced meanwhile
				goal.Criteria[i].Met = results[len(results)-1].Passed()
			}
		})
	}
	return results, questions
}
