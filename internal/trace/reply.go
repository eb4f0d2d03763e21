package trace

import (
	"slices"
	"strings"
	"unicode/utf8"

	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// Messages are a reply as data. A record's Told, User and Reason are their text, after any output of a tool.
type Messages struct {
	Told   message.List `json:"told,omitempty"`
	User   message.List `json:"person,omitempty"`
	Reason message.List `json:"reason,omitempty"`
}

// Has reports whether any of the messages is of a kind.
func (m Messages) Has(code message.Code) bool {
	return slices.ContainsFunc(slices.Concat(m.Told, m.User, m.Reason), func(m message.Message) bool { return m.Code == code })
}

// SetReply replaces what squiggle answered to the record's request.
func (r *Record) SetReply(reply wire.Reply) {
	r.Messages = Messages{reply.Model, reply.User, reply.Reason}
	if reply.Error != nil {
		r.Messages.Told = append(message.List{*reply.Error}, reply.Model...)
	}
	r.Told, r.User, r.Reason, r.Verdict = reply.Output(), reply.User.Render(), reply.Reason.Render(), Verdict(reply.Decision)
	r.Chars = utf8.RuneCountInString(r.Told)
	switch {
	case reply.Decision == wire.Deny:
		r.Chars += utf8.RuneCountInString(r.Reason)
	case reply.Hold:
		r.Verdict = Hold
	case reply.Allow:
		r.Verdict = Allow
	}
}

// RewriteReply passes every text of the reply through f. It leaves the messages that SetReply was given as they are.
func (r *Record) RewriteReply(f func(string) string) {
	m := &r.Messages
	for _, list := range []*message.List{&m.Told, &m.User, &m.Reason} {
		*list = slices.Clone(*list)
		for i, old := range *list {
			now := message.Message{Code: old.Code, Text: f(old.Text), Help: f(old.Help)}
			for _, note := range old.Notes {
				now.Notes = append(now.Notes, f(note))
			}
			(*list)[i] = now
		}
	}
	r.User, r.Reason = m.User.Render(), m.Reason.Render()
	if r.Kind == Tool {
		r.Told = f(r.Told)
	} else {
		r.Told = m.Told.Render()
	}
}

// migrate gives a record of version 0.1, which has a reply only as text, its messages.
// The phrases are those that 0.1 wrote, and stay as they are whatever later versions say.
func (r *Record) migrate() {
	split := func(text string) (list message.List) {
		for _, part := range strings.Split("\n"+text, "\nsquiggle: ") {
			m := message.Message{Text: strings.TrimPrefix(part, "\n")}
			switch {
			case m.Text == "":
				continue
			case strings.HasPrefix(part, "another agent ("):
				m.Code = message.OtherAgent
			case strings.Contains(part, "will follow"):
				m.Code = message.Pending
			}
			list = append(list, m)
		}
		return list
	}
	if m := r.Messages; m.Told == nil && m.User == nil && m.Reason == nil && r.Kind != Tool {
		r.Messages = Messages{split(r.Told), split(r.User), split(r.Reason)}
	}
}
