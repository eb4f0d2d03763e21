package hooks

import (
	"encoding/json"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

// A nestedReply is the form that Claude Code, Codex and Gemini CLI share. Each takes only some of its fields.
type nestedReply struct {
	User     string   `json:"systemMessage,omitempty"`
	Decision string   `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	// Stop and Why are for VS Code alone.
	Stop string `json:"decision,omitempty"`
	Why  string `json:"reason,omitempty"`
}

// of names the event, unless there is nothing to say.
func (s specific) of(event string) specific {
	if s != (specific{}) {
		s.Event = event
	}
	return s
}

// toNested sends text as added context, which also holds a stop; a block would replace a tool's result or be shown twice.
func toNested(p *payload, reply wire.Reply) []byte {
	s := specific{Context: reply.Model.Render(), Decision: string(reply.Decision), Reason: reply.Reason.Render()}
	if reply.Allow {
		s.Decision = "allow"
	}
	return marshal(nestedReply{User: reply.User.Render(), Specific: s.of(p.Event)})
}

// marshal gives nothing for a reply that says nothing.
func marshal[T comparable](reply T) []byte {
	if reply == *new(T) {
		return nil
	}
	data, _ := json.Marshal(reply) // strings cannot fail
	return append(data, '\n')
}

// refusal is the reason for denying a call in a host where a hook cannot put a question to the user.
func refusal(reply wire.Reply) string {
	if reply.Decision != wire.AskUser {
		return reply.Reason.Render()
	}
	return reply.Reason.Render() + "\nhelp: if it has to be done this way, stop and ask the user to do it; do not work around this"
}

// repeatsHold reports whether a prompt is only our own reason for holding one of the session's stops, which some hosts submit as one.
// Taken for a new turn, it would start the count of holds again.
func repeatsHold(session, prompt string) bool { return fspath.Said(holdKey(session, prompt)) }

// holdKey goes by the first line, since a host may add to the reason.
func holdKey(session, reason string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(reason), "\n")
	return "hold " + session + " " + first
}
