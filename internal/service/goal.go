package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/redact"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// Limits on a goal.
const (
	maxCriteria = 20
	maxGoalText = 2000
)

// setGoal is set_goal.
func (r *request) setGoal(in wire.Goal) (text string, err error) {
	goal, err := r.parseGoal(in)
	if err != nil {
		return "", err
	}
	r.locked(func() {
		session, _ := r.ledger.Agent(r.Caller.Session, "", time.Now())
		gated := r.Caller.Hooked
		if host := r.onlyHookedSession(); !gated && host != nil {
			session, gated = host, true
		}
		r.ledger.SetGoal(session, goal, time.Now())
		r.save(true)
		text = report.GoalSet(goal, gated)
	})
	return text, nil
}

// onlyHookedSession gives the session that a call which no hook announced must be from, if that is plain. It needs mu.
func (r *request) onlyHookedSession() (only *ledger.Session) {
	for _, a := range r.ledger.Live(time.Now()) {
		if session := r.ledger.Sessions[a.Session]; a.ID == "" && session.Hooked {
			if only != nil {
				return nil
			}
			only = session
		}
	}
	return only
}

// parseGoal gives nil for a goal that is dropped.
func (r *request) parseGoal(in wire.Goal) (*ledger.Goal, error) {
	goal := &ledger.Goal{Text: redact.Text(strings.TrimSpace(in.Goal))}
	switch {
	case r.Caller.Agent != "":
		return nil, errors.New("only the main agent has a goal; nothing was recorded\nhelp: check your criteria yourself, and report on them")
	case goal.Text == "" && len(in.Criteria) == 0:
		return nil, nil
	case goal.Text == "":
		return nil, errors.New("goal is empty, but there are criteria; nothing was recorded\nhelp: say in a sentence what they add up to")
	case len(in.Criteria) > maxCriteria:
		return nil, fmt.Errorf("there are %d criteria, and the limit is %d; nothing was recorded\nhelp: keep those that decide whether the work is done", len(in.Criteria), maxCriteria)
	}
	longest := len(goal.Text)
	for i, c := range in.Criteria {
		criterion := ledger.Criterion{Text: redact.Text(strings.TrimSpace(c.Text)), Command: strings.TrimSpace(c.Command)}
		if criterion.Text == "" {
			return nil, fmt.Errorf("criterion %d has no text; nothing was recorded\nhelp: say what must be true", i+1)
		}
		if why := r.unfit(criterion.Command); why != "" {
			return nil, fmt.Errorf("the command of criterion %d cannot be run unattended: %s; nothing was recorded\nhelp: send a command that only checks, or the criterion with none", i+1, why)
		}
		goal.Criteria, longest = append(goal.Criteria, criterion), max(longest, len(criterion.Text), len(criterion.Command))
	}
	if longest > maxGoalText {
		return nil, fmt.Errorf("a text or command has %d bytes, and the limit is %d; nothing was recorded\nhelp: shorten it", longest, maxGoalText)
	}
	return goal, nil
}

// unfit says why a command that the model supplied may not run, if so.
func (r *request) unfit(command string) string {
	if command == "" {
		return ""
	}
	if redact.Text(command) != command {
		return "it holds what looks like a secret, which would have to be stored"
	}
	scope := r.guardScope()
	scope.Cwd = r.root
	why := guard.Command(r.ctx, scope, command).Reason
	if err := r.policy.Commands(guard.Split(r.ctx, command)); err != nil {
		why = err.Error()
	}
	fact, _, _ := strings.Cut(why, "\n")
	return fact
}

// criteria runs the commands of an open goal, and gives the criteria that have none and have not been put to the model.
func (b *bench) criteria(ctx context.Context) (results []ledger.Verification, questions []string) {
	var (
		goal *ledger.Goal
		list []ledger.Criterion
	)
	b.locked(func() {
		if goal = b.session.Goal; goal.Open() {
			list = slices.Clone(goal.Criteria)
		}
	})
	for i, c := range list {
		if c.Command == "" {
			if !c.Met {
				questions = append(questions, c.Text)
			}
			continue
		}
		command := verify.Shell(words.Line(c.Text, 200), c.Command)
		if why := b.unfit(c.Command); why != "" { // what it would lose depends on the tree
			results = append(results, b.record(command, verify.Result{Unchecked: why}, ""))
		} else {
			results = append(results, b.run(ctx, command, nil))
		}
		b.locked(func() { goal.Criteria[i].Met = results[len(results)-1].Passed() })
	}
	return results, questions
}
