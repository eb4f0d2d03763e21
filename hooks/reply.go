package hooks

import (
	"encoding/json"
	"strings"

	"squiggle/internal/wire"
)

// A nestedReply is the form that Claude Code, Codex and Gemini CLI share. Each takes only some of its fields.
type nestedReply struct {
	Person   string   `json:"systemMessage,omitempty"`
	Decision string   `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// of names the event, unless there is nothing to say.
func (s specific) of(event string) specific {
	if s != (specific{}) {
		s.Event = event
	}
	return s
}

// marshal gives nothing for a reply that says nothing.
func marshal[T comparable](reply T) []byte {
	if reply == *new(T) {
		return nil
	}
	data, _ := json.Marshal(reply) // strings cannot fail
	return append(data, '\n')
}

// refusal is the reason for denying a call in a host where a hook cannot put a question to the person.
func refusal(reply wire.Reply) string {
	if reply.Decision != wire.AskPerson {
		return reply.Reason
	}
	return reply.Reason + "\nhelp: if it has to be done this way, stop and ask the person to do it; do not work around this"
}

// repeatsHold reports whether a prompt is only our own reason for holding a stop, which some hosts submit as one.
// Taken for a new turn, it would start the count of holds again.
func repeatsHold(prompt string) bool { return strings.HasPrefix(prompt, "squiggle: ") }
