package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/host"
	"squiggle/internal/wire"
	"squiggle/internal/workspace/blob"
)

// An exporter turns a timeline into spans: one for the session, one for each subagent, and one for each step.
type exporter struct {
	*timeline
	content bool
	spans   []*span
	agents  map[string]*span
}

// WriteOTLP writes the trace as one line of OTLP JSON, with the names of OpenTelemetry's conventions for GenAI.
// As those ask, prompts, arguments, results and other texts are left out unless content is set.
// The ids follow from the session, so a second export names the same spans.
func (t *Trace) WriteOTLP(out io.Writer, content bool) error {
	e := &exporter{timeline: timelineOf(t), content: content, agents: map[string]*span{}}
	e.session()
	groups, _ := e.groups()
	for _, m := range groups {
		on := e.agent(m)
		if m.step != nil {
			on = e.step(m, on)
		}
		for _, i := range m.records {
			if event, ok := e.event(i); ok {
				on.Events = append(on.Events, event)
			}
		}
	}
	var resource attributes
	resource.text("service.name", "squiggle")
	resource.text("service.version", wire.Version)
	return WriteJSON(out, json.RawMessage(fmt.Sprintf(otlpRequest, encoded(resource), wire.Version, encoded(e.spans))))
}

func (e *exporter) add(operation, subject, key string, parent *span, start, end time.Time) *span {
	s := &span{
		TraceID: blob.Sum([]byte(e.Session))[:32], SpanID: blob.Sum([]byte(e.Session + "\x00" + key))[:16],
		Name: operation, Kind: internalSpan, Start: nanos(start), End: nanos(end),
	}
	if subject != "" {
		s.Name += " " + subject
	}
	if parent != nil {
		s.Parent = parent.SpanID
	}
	s.Attributes.text("gen_ai.operation.name", operation)
	s.Attributes.text("gen_ai.conversation.id", e.Session)
	if operation == "invoke_agent" {
		s.Attributes.text("gen_ai.provider.name", host.Named(e.Host).Provider)
	}
	e.spans = append(e.spans, s)
	return s
}

func (e *exporter) session() {
	sum := e.Summary()
	s := e.add("invoke_agent", e.Host, "agent", nil, sum.Began, sum.Ended)
	e.agents[""] = s
	s.Attributes.text("gen_ai.agent.name", e.Host)
	if i := slices.IndexFunc(e.Records, func(r Record) bool { return r.Base != nil }); i >= 0 {
		s.Attributes.text("vcs.ref.head.revision", e.Records[i].Base.Commit)
	}
	s.Attributes.number("squiggle.steps", sum.Steps)
	s.Attributes.number("squiggle.errors.caught", sum.Caught)
	s.Attributes.number("squiggle.errors.fixed", sum.Fixed)
	s.Attributes.number("squiggle.errors.open", sum.Open)
	s.Attributes.number("squiggle.missed_edits", sum.MissedEdits)
	s.Attributes.number("squiggle.denials", sum.Denials)
	s.Attributes.number("squiggle.loops", sum.Loops)
	s.Attributes.number("squiggle.added.characters", sum.Chars)
	s.Attributes.number("squiggle.added.milliseconds", int(sum.Spent.Milliseconds()))

	var prompts []string
	for _, r := range e.Records {
		if r.Kind == Prompt && !r.Away {
			prompts = append(prompts, `{"role":"user","parts":[{"type":"text","content":`+encoded(r.Text)+`}]}`)
		}
	}
	if e.content && prompts != nil {
		s.Attributes.text("gen_ai.input.messages", "["+strings.Join(prompts, ",")+"]")
	}
}

// agent gives the span of a group's agent, and makes it cover the group.
func (e *exporter) agent(m *group) *span {
	if e.agents[m.agent] == nil {
		e.agents[m.agent] = e.add("invoke_agent", "", "agent"+m.agent, e.agents[""], m.start, m.end)
		e.agents[m.agent].Attributes.text("gen_ai.agent.id", m.agent)
	}
	for _, s := range []*span{e.agents[""], e.agents[m.agent]} {
		s.Start, s.End = min(s.Start, nanos(m.start)), max(s.End, nanos(m.end))
	}
	return e.agents[m.agent]
}

func (e *exporter) step(m *group, parent *span) *span {
	step := m.step
	s := e.add("execute_tool", step.Tool, "step"+strconv.Itoa(step.Number), parent, m.start, m.end)
	s.Attributes.text("gen_ai.tool.name", step.Tool)
	s.Attributes.text("gen_ai.tool.call.id", step.ID)
	s.Attributes.text("gen_ai.tool.type", "function")
	fault, result := "", step.Output
	if step.Failed {
		fault = "tool_error"
	}
	for _, i := range m.records {
		if r := e.Records[i]; r.Verdict == Deny {
			fault = "denied"
		} else if r.Kind == Tool {
			result = r.Told
		}
	}
	s.Attributes.text("error.type", fault)
	if fault != "" {
		s.Status.Code = errorStatus
	}
	if e.content {
		s.Attributes.text("gen_ai.tool.call.arguments", cmp.Or(step.Input, step.Command))
		s.Attributes.text("gen_ai.tool.call.result", result)
	}
	return s
}

// event gives what a record adds to the span that it belongs to.
func (e *exporter) event(index int) (event spanEvent, ok bool) {
	r := e.Records[index]
	event = spanEvent{Time: nanos(r.Time), Name: "squiggle." + string(r.Kind)}
	a, text := &event.Attributes, r.description()
	switch {
	case r.Change != nil:
		a.text("file.path", r.Change.Path)
		a.text("squiggle.by", string(r.Change.By))
		text = r.Change.Diff
	case r.Squiggle != nil:
		a.number("squiggle.id", r.Squiggle.ID)
		a.text("code.file.path", r.Squiggle.Path)
		a.number("code.line.number", r.Squiggle.Line)
		a.text("squiggle.checker", r.Squiggle.Checker)
		a.text("squiggle.code", r.Squiggle.Code)
		text = r.Squiggle.Message
		if e.fixes[index] != nil {
			a.number("squiggle.steps_open", e.fixes[index].Steps)
		}
	case r.Kind != Tool && (r.Chars > 0 || r.User != "" || verdictWords[r.Verdict] != ""):
		event.Name, text = "squiggle.reply", cmp.Or(r.Told, r.Reason, r.User)
		a.text("squiggle.verdict", string(r.Verdict))
		a.number("squiggle.characters", r.Chars)
	case kindWords[r.Kind] == "" || r.Kind == Mend && !r.Mended:
		return event, false
	}
	if e.content {
		a.text("squiggle.text", text)
	}
	return event, true
}
