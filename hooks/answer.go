package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// answer sends the event to each workspace that it concerns, and merges their replies.
func (v *visit) answer(out io.Writer) {
	home := v.locate()
	v.resolvePaths(home)
	answers, errs := v.askAll(v.workspaces(home, v.caller.Project))
	reply := merge(answers)
	reply.Allow = reply.Allow && v.caller.Abilities().Approves
	if v.compacted {
		note, _ := v.ask(home, wire.Event{Kind: wire.SessionStart, Start: wire.Compacted}) // a failure has shown above
		reply.Model, answers = append(note.Model, reply.Model...), append(answers, note)
	}
	if v.announce != "" && !answers[0].Duplicate && reply.Decision != wire.Deny {
		reply.Allow = v.announceCall(reply.Allow) && reply.Allow
	}
	if err := errors.Join(errs...); err != nil {
		failure := v.failure(err)
		reply.Model, reply.User = append(reply.Model, failure.Model...), append(reply.User, failure.User...)
	}
	reply.MakeRunnable()
	if reply.Hold {
		fspath.FirstTime(holdKey(v.caller.Session, reply.Model.Render()))
	}
	if _, err := out.Write(v.encode(reply)); err == nil {
		for _, a := range answers {
			a.Delivered()
		}
	}
}

// askAll asks some workspaces side by side, and then those that they name.
func (v *visit) askAll(roots []string) (answers []wire.Answer, errs []error) {
	for asked := 0; asked < len(roots); {
		var others sync.WaitGroup
		round := roots[asked:]
		got, failures := make([]wire.Answer, len(round)), make([]error, len(round))
		for i := 1; i < len(round); i++ {
			others.Go(func() { got[i], failures[i] = v.ask(round[i], v.event) })
		}
		got[0], failures[0] = v.ask(round[0], v.event)
		others.Wait()
		answers, errs, asked = append(answers, got...), append(errs, failures...), len(roots)
		for _, a := range got {
			roots = append(roots, slices.DeleteFunc(a.Nested, func(root string) bool { return slices.Contains(roots, root) })...)
		}
		if asked < len(roots) {
			fspath.Visit(v.caller.Session, v.caller.Project, roots)
		}
	}
	return answers, errs
}

// locate resolves where the agent stands, and gives the agent's workspace.
func (v *visit) locate() string {
	v.caller.Cwd = fspath.Real(v.caller.Cwd)
	return fspath.Root(v.caller.Cwd, v.caller.Project)
}

func (v *visit) request(root string) wire.Request {
	request := wire.NewRequest(root)
	request.From(v.caller)
	return request
}

// ask gives one workspace's answer. There can be one beside an error.
func (v *visit) ask(root string, event wire.Event) (answer wire.Answer, err error) {
	defer func() { err = cmp.Or(bug(recover()), err) }() // Run cannot, on another goroutine
	if event.Kind == wire.SessionEnd && !wire.Running(root) && os.Getenv("SQUIGGLE_DAEMON") != "off" {
		return wire.Answer{}, nil // not worth starting one; the session's claims lapse
	}
	request := v.request(root)
	request.Event = &event
	answer, err = wire.Ask(context.Background(), request)
	if answer.Error != nil {
		err, answer.Reply = *answer.Error, wire.Reply{}
	}
	if err != nil && event.Kind == wire.BeforeCall && slices.ContainsFunc(event.Calls, guarded) {
		if verdict, err := wire.AskGuard(context.Background(), request); err == nil {
			answer.Decision, answer.Reason = verdict.Decision, verdict.Reason
		}
	}
	return answer, err
}

func guarded(call wire.Call) bool {
	return call.Command != "" || len(call.Paths) > 0 || call.Grep != nil
}

// merge makes one reply of several, the first of which is from the agent's own workspace.
// A denial wins over a question, and either over an approval.
func merge(answers []wire.Answer) (reply wire.Reply) {
	for i, a := range answers {
		if a.Duplicate {
			continue
		}
		reply.Model, reply.User, reply.Hold = union(reply.Model, a.Model), union(reply.User, a.User), reply.Hold || a.Hold
		reply.Allow = reply.Allow || i == 0 && a.Allow
		switch {
		case a.Decision == "" || a.Reason.Render() == reply.Reason.Render() && a.Decision == reply.Decision:
		case a.Decision == reply.Decision:
			reply.Reason = append(reply.Reason, a.Reason...)
		case reply.Decision != wire.Deny:
			reply.Decision, reply.Reason = a.Decision, a.Reason
		}
	}
	reply.Allow = reply.Allow && reply.Decision == ""
	return reply
}

// union leaves out what an earlier workspace has said in the same words.
func union(earlier, more message.List) message.List {
	return append(earlier, slices.DeleteFunc(more, func(m message.Message) bool {
		return slices.ContainsFunc(earlier, func(said message.Message) bool { return said.Error() == m.Error() })
	})...)
}

// resolvePaths makes the calls' paths absolute. MCP tools' are relative to the workspace, and the host's to the agent.
func (v *visit) resolvePaths(home string) {
	for i := range v.event.Calls {
		call, base := &v.event.Calls[i], v.caller.Cwd
		if call.Own || v.announce != "" || strings.HasPrefix(call.Tool, "mcp_") {
			base = home
		}
		for j, path := range call.Paths {
			call.Paths[j] = absolute(base, path)
		}
		if call.Dir != "" {
			call.Dir = absolute(base, call.Dir)
		}
		if call.Missed != nil && len(call.Paths) > 0 {
			call.Missed.Path = call.Paths[0]
		}
	}
}

func absolute(base, path string) string {
	path = fspath.Native(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// workspaces gives those that the event concerns, the agent's own first. An event
// that ends something goes to all in which the session has worked.
func (v *visit) workspaces(home, project string) []string {
	roots := []string{home}
	for _, call := range v.event.Calls {
		for _, path := range call.Paths {
			if call.Reach != wire.NamedFiles {
				continue
			}
			if root, ok := fspath.Holding(filepath.Dir(fspath.Real(path)), project); ok && !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	all := fspath.Visit(v.caller.Session, project, roots)
	switch v.event.Kind {
	case wire.SessionStart, wire.BeforeCall:
		return roots
	case wire.AfterCall: // a command may have moved the agent out of the workspace where it began
		if !slices.ContainsFunc(v.event.Calls, func(c wire.Call) bool { return c.Reach == wire.AnyFiles }) {
			return roots
		}
	case wire.SessionEnd:
		fspath.Leave(v.caller.Session)
	}
	for _, root := range all {
		if !slices.Contains(roots, root) && (v.event.Kind == wire.TurnStop || wire.Running(root)) {
			roots = append(roots, root)
		}
	}
	return roots
}

// announceCall tells the MCP server whose call is coming, and from where. It reports whether that worked.
func (v *visit) announceCall(approved bool) bool {
	caller := v.caller
	caller.Call, caller.Approved = v.event.Calls[0].ID, approved
	record, err := json.Marshal(caller)
	return err == nil && fspath.PutCall(v.announce, record) == nil
}
