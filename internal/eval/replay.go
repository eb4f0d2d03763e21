package eval

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"squiggle/internal/fspath"
	"squiggle/internal/host/fakehost"
	"squiggle/internal/message"
	"squiggle/internal/redact"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
)

// Replay plays a session again, each of its workspaces in a scratch copy. here is the user's
// workspace, which supplies the commits and settings if it is of the same project.
func Replay(ctx context.Context, t *trace.Trace, here string) (*Replayed, error) {
	if len(t.Roots) == 0 {
		return nil, errors.New("the trace does not say which files the session started from")
	}
	result := &Replayed{trace: t, now: map[int]trace.Record{}}
	for _, root := range t.Roots {
		if err := replayIn(ctx, result, root, here); err != nil {
			return nil, err
		}
	}
	if len(result.now) == 0 {
		return nil, message.New("the trace has no feedback to compare").WithNote("a replay plays the hooks, and none ran in this session")
	}
	return result, nil
}

// A player plays the records of one workspace.
type player struct {
	*replayCopy
	result *Replayed
	host   fakehost.Host
	server *fakehost.Server
	// own has the ids of the calls that squiggle's tools answered.
	own map[string]bool
	// batchEach ends every call with a batch, which alone can carry a missed edit in Claude Code's form.
	batchEach bool
	// goalLeftOut is set while the session has a goal whose commands may not be run.
	goalLeftOut bool
}

func replayIn(ctx context.Context, result *Replayed, root, here string) (err error) {
	records := result.trace.Records
	first := slices.IndexFunc(records, func(r trace.Record) bool { return r.Root == root && r.Base != nil })
	s, err := newReplayCopy(ctx, root, *records[first].Base, append([]string{here, root}, result.trace.Roots...), result.note)
	if err != nil {
		return err
	}
	defer s.Remove()
	defer s.StopDaemon()
	p := player{replayCopy: s, result: result, own: map[string]bool{}, host: fakehost.Host{
		Program: wire.Program(), Session: "replay", Cwd: s.Tree, Env: append(s.Env, "CLAUDE_PROJECT_DIR="+s.Tree, "SQUIGGLE_WAIT=2m"),
	}}
	defer func() {
		if p.server != nil {
			err = errors.Join(err, p.server.Close())
		}
	}()
	for _, r := range records {
		for _, c := range r.Calls {
			p.own[c.ID] = p.own[c.ID] || r.Kind == trace.Tool
			p.batchEach = p.batchEach || c.Missed && r.Kind == trace.AfterCall
		}
	}
	begun := false
	for i, r := range records {
		switch _, isEvent := eventNames[r.Kind]; {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case r.Root != root || i <= first:
		case r.Base != nil:
			err = s.rebase(ctx, *r.Base)
		case r.Change != nil:
			if !begun && r.Change.By != trace.Earlier {
				begun, err = true, p.begin(r)
			}
			s.apply(ctx, r.Change)
		case r.Kind == trace.Full:
			result.note("the trace reached its limit, so the session's end is missing")
		case isEvent || r.Kind == trace.Tool:
			if !begun {
				begun, err = true, p.begin(r)
			}
			err = errors.Join(err, p.play(ctx, i, r))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// begin starts the session, unless its first record does. A start at which nothing was said is in no trace.
func (p *player) begin(first trace.Record) error {
	if first.Kind == trace.SessionStart {
		return nil
	}
	_, err := p.send(trace.Record{Kind: trace.SessionStart})
	return err
}

// play sends one request, and keeps the answer if it can be compared with the recorded one.
func (p *player) play(ctx context.Context, index int, r trace.Record) (err error) {
	if err := p.moveHead(ctx, r); err != nil {
		return err
	}
	var reply wire.Reply
	if r.Kind == trace.Tool {
		reply.Text, err = p.callTool(r)
	} else {
		reply, err = p.send(r)
	}
	needsGoal := r.Kind == trace.Tool || r.Kind == trace.TurnStop || r.Kind == trace.SessionStart
	switch {
	case err != nil || r.Kind == trace.Tool && reply.Text == "":
	case needsGoal && p.goalLeftOut || slices.ContainsFunc(r.Calls, incomplete):
		p.result.skipped++
	default:
		p.result.now[index] = p.withReply(r, reply)
	}
	return err
}

// withReply gives a record with today's reply, as the trace would have it: about the recorded workspace, and without secrets.
func (p *player) withReply(r trace.Record, reply wire.Reply) trace.Record {
	reply.Allow = r.Verdict == trace.Allow && reply.Decision == "" // sparing a prompt depends on the host, and is no feedback
	if r.Away {                                                    // its calls were judged in another workspace
		reply.Decision, reply.Reason = wire.Decision(r.Verdict), r.Messages.Reason
	}
	r.SetReply(reply)
	r.RewriteReply(func(text string) string { return redact.Text(swapPath(text, p.Tree, p.root)) })
	return r
}

// incomplete reports whether the trace lacks the text on which the answer to a call depended.
func incomplete(c trace.Call) bool {
	return c.CommandWithheld() || (c.Missed || c.Tool == "apply_patch") && !isObject(c.Input)
}

// agent is the host as the record's agent has it.
func (p *player) agent(r trace.Record) fakehost.Host {
	host := p.host
	host.Agent, host.Mode = r.Agent, r.Mode
	if rel, ok := fspath.Rel(p.root, r.Cwd); ok && !r.Away && fspath.IsDir(filepath.Join(p.Tree, rel)) {
		host.Cwd = filepath.Join(p.Tree, rel)
	}
	return host
}

// callTool makes again the calls of squiggle's tools on which later feedback depends. The others
// give no feedback: lookups change nothing, and the changes of edits are in the trace.
func (p *player) callTool(r trace.Record) (output string, err error) {
	if len(r.Calls) != 1 || r.Calls[0].Tool != "run_checks" && r.Calls[0].Tool != "set_goal" {
		return "", nil
	}
	c := r.Calls[0]
	if c.Tool == "set_goal" && !c.Failed {
		p.goalLeftOut = hasCommands(c.Input)
		if p.goalLeftOut {
			p.result.note("the session set a goal with commands, which are not run; its stops are not compared")
			return "", nil
		}
	}
	if c.Failed || !isObject(c.Input) {
		return "", nil
	}
	if p.server == nil {
		if p.server, err = p.host.Serve(); err != nil {
			return "", err
		}
	}
	result, err := p.server.Call(fakehost.Call{ID: c.ID, Tool: c.Tool, Input: p.input(c)})
	if err != nil {
		return "", fmt.Errorf("%s: %w", c.Tool, err)
	}
	return result.Text, nil
}
