package eval

import (
	"context"
	"errors"
	"slices"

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
	// own has the ids of the calls that squiggle's tools answered.
	own map[string]bool
	// goalLeftOut is set while the session has a goal whose commands may not be run.
	goalLeftOut bool
	begun       bool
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
	p := player{replayCopy: s, result: result, own: map[string]bool{}}
	for _, r := range records {
		for _, c := range r.Calls {
			p.own[c.ID] = p.own[c.ID] || r.Kind == trace.Tool
		}
	}
	for i, r := range records {
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case r.Root != root || i <= first:
		case r.Base != nil:
			err = s.rebase(ctx, *r.Base)
		case r.Change != nil:
			if r.Change.By != trace.Earlier {
				err = p.begin(ctx, r)
			}
			s.apply(ctx, r.Change)
		case r.Kind == trace.Full:
			result.note("the trace reached its limit, so the session's end is missing")
		case isPlayed(r):
			err = errors.Join(p.begin(ctx, r), p.play(ctx, i, r))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isPlayed reports whether a record is of a request that a replay makes again. A corrected edit is in the trace as a change.
func isPlayed(r trace.Record) bool { return r.IsRequest() && r.Kind != trace.Mend }

// begin starts the session, unless its first record does. A start at which nothing was said is in no trace.
func (p *player) begin(ctx context.Context, first trace.Record) (err error) {
	if !p.begun && first.Kind != trace.SessionStart {
		_, err = p.send(ctx, trace.Record{Kind: trace.SessionStart})
	}
	p.begun = true
	return err
}

// play sends one request, and keeps the answer if it can be compared with the recorded one.
func (p *player) play(ctx context.Context, index int, r trace.Record) (err error) {
	if err := p.moveHead(ctx, r); err != nil {
		return err
	}
	var reply wire.Reply
	if r.Kind == trace.Tool {
		reply, err = p.callTool(ctx, r)
	} else {
		reply, err = p.send(ctx, r)
	}
	needsGoal := r.Kind == trace.Tool || r.Kind == trace.TurnStop || r.Kind == trace.SessionStart
	switch {
	case err != nil || r.Kind == trace.Tool && reply.Output() == "":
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
