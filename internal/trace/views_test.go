package trace

import (
	"bytes"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// allViews gives all that the commands print of a trace.
func allViews(t testing.TB, trace *Trace) string {
	var out strings.Builder
	for _, p := range []*Printer{{Out: &out}, {Out: &out, Full: true}, {Out: &out, JSON: true}} {
		must(t, p.Print(trace))
		must(t, p.Finish(trace))
	}
	var stats Stats
	stats.Add(trace)
	stats.Add(trace)
	stats.Conclude()
	must(t, stats.Write(&out, 100))
	must(t, WriteList(&out, []Listed{{trace.Session, trace.Summary()}}))
	must(t, trace.WriteOTLP(&out, true))
	return out.String()
}

// traceOf writes records, a second apart, and reads them back.
func traceOf(t testing.TB, records ...Record) *Trace {
	for i := range records {
		records[i].Time = time.Date(2026, 1, 2, 3, 4, i, 0, time.UTC)
	}
	store := In(t.TempDir())
	must(t, store.Append("s", records...))
	return open(t, store.Path("s"))
}

// filledWith gives a trace that has one text wherever a text can be.
func filledWith(t testing.TB, text string) *Trace {
	squiggle := &Squiggle{ID: 1, Path: text, Kind: "lint", Checker: text, Code: text, Message: text, Help: text}
	call := Call{ID: text, Tool: text, Paths: []string{text}, Command: text, Input: text, Output: "error " + text, Failed: true}
	records := []Record{
		{Kind: Began, Base: &Base{Session: text, Host: text, Commit: text}},
		{Kind: Prompt, Text: text},
		{Kind: BeforeCall, Calls: []Call{call}, Verdict: Deny, Reason: text},
		{Kind: Changed, Change: &Change{Path: text, By: ByAgent, Call: text, Diff: "@@ -0,0 +1,1 @@\n+" + text}},
		{Kind: Changed, Change: &Change{Path: text, By: Author(text), Omitted: Omission(text)}},
		{Kind: AfterCall, Calls: []Call{call}, Told: text, User: text},
		{Kind: Opened, Squiggle: squiggle}, {Kind: Told, Squiggle: squiggle},
		{Kind: Tool, Calls: []Call{{Tool: text, Input: text}}, Told: text, Verdict: Verdict(text)},
	}
	for _, kind := range []Kind{MissedEdit, Loop, Silenced, Guide, VerifyFailed, Kind(text)} {
		records = append(records, Record{Kind: kind, Name: text, Text: text})
	}
	for i := range records {
		records[i].Root, records[i].Agent = text, text
	}
	return traceOf(t, records...)
}

func TestTextCannotActOnATerminal(t *testing.T) {
	got := allViews(t, filledWith(t, "\x1b]0;title\a\x1b[2J\r\u009b\u202e\x7f\x1b[31mred"))
	if i := strings.IndexAny(got, "\x1b\a\r\u009b\u202e\x7f"); i >= 0 {
		t.Errorf("it acts at %q", got[max(0, i-80):i+1])
	}
	if want := `\u001b]0;title\u0007\u001b[2J\u000d\u009b\u202e\u007fred`; !strings.Contains(got, want) {
		t.Errorf("%s is not shown", want)
	}
}

func TestOneEventInTwoWorkspacesCountsOnce(t *testing.T) {
	var records []Record
	for _, r := range []Record{{Kind: Prompt, Text: "go"}, {Kind: BeforeCall, Calls: []Call{{ID: "1"}}}, {Kind: AfterCall, Calls: []Call{{ID: "1"}}}} {
		away := r
		r.Root, away.Root, away.Away = "/a", "/b", true
		records = append(records, away, r)
	}
	if got := traceOf(t, records...).Summary().Counts; got != (Counts{Prompts: 1, Steps: 1}) {
		t.Errorf("%+v", got)
	}
}

func TestACallThatIsDeniedAndSentAgainIsTwoSteps(t *testing.T) {
	before := Record{Kind: BeforeCall, Calls: []Call{{ID: "same"}}}
	denied := before
	denied.Verdict = Deny
	got := traceOf(t, denied, denied, Record{Kind: MissedEdit}, before, Record{Kind: AfterCall, Calls: before.Calls}).Summary().Counts
	if got != (Counts{Steps: 3, Denials: 1, MissedEdits: 1}) {
		t.Errorf("%+v", got)
	}
}

func TestASquiggleThatMovesOrIsRewordedIsTheSame(t *testing.T) {
	at := func(line int, message string) Current {
		return Current{Squiggle: Squiggle{Path: "f", Line: line, Message: message}}
	}
	s, got := squiggles{}, []string{}
	for _, now := range [][]Current{{at(1, "x"), at(5, "x")}, {at(5, "x")}, {at(7, "x")}, {at(7, "y")}, {at(9, "z")}} {
		for _, r := range s.update(now, "") {
			got = append(got, string(r.Kind)+strconv.Itoa(r.Squiggle.ID))
		}
	}
	if diff := cmp.Diff(strings.Fields("opened1 opened2 fixed1 fixed2 opened3"), got); diff != "" {
		t.Error(diff)
	}
}

func TestStatsNameWhatRepeatsAcrossSessions(t *testing.T) {
	ran := func(command, fault string) Record {
		return Record{Kind: AfterCall, Calls: []Call{{ID: command, Tool: "Bash", Command: command, Output: fault, Failed: fault != ""}}}
	}
	var stats Stats
	missed := Record{Kind: MissedEdit, Name: "once.go"}
	stats.Add(traceOf(t, ran("python app.py", "sh: 1: python: not found"), ran("grep x f", "Exit code 1"), missed, missed))
	stats.Add(traceOf(t, ran("python app.py", "sh: 2: python: not found"), ran("python3 app.py", ""), ran("grep x f", "Exit code 1")))
	stats.Conclude()
	const want = "---\ndescription: \"`python app.py` fails here. Run `python3 app.py` instead.\"\npaths: [\"**\"]\n---\n"
	if len(stats.Repeats) != 1 || stats.Repeats[0].Remedy.Text != want || stats.Repeats[0].Sessions != 2 || stats.Steps != 5 || stats.MissedEdits != 2 {
		t.Errorf("%+v", stats)
	}
}

// decoded gives an export as the Collector reads it, and fails on any field that it does not know.
func decoded(t *testing.T, content bool) (spans ptrace.SpanSlice, text string) {
	var out bytes.Buffer
	must(t, open(t, samplePath).WriteOTLP(&out, content))
	traces, err := (&ptrace.JSONUnmarshaler{DisallowUnknownFields: true}).UnmarshalTraces(out.Bytes())
	must(t, err)
	return traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans(), out.String()
}

func attributeOf(attributes pcommon.Map, key string) string {
	if value, ok := attributes.Get(key); ok {
		return value.AsString()
	}
	return ""
}

func TestTheCollectorDecodesTheExport(t *testing.T) {
	spans, text := decoded(t, false)
	root, byID, got := spans.At(0), map[pcommon.SpanID]ptrace.Span{}, map[string]int{}
	for _, s := range spans.All() {
		byID[s.SpanID()] = s
		parent, ok := byID[s.ParentSpanID()]
		if s == root {
			parent = root
		} else if !ok {
			t.Fatalf("%s has no parent", s.Name())
		}
		if s.TraceID().IsEmpty() || s.TraceID() != root.TraceID() || s.Kind() != ptrace.SpanKindInternal || s.StartTimestamp().AsTime().Year() != 2026 ||
			s.StartTimestamp() < parent.StartTimestamp() || s.EndTimestamp() > parent.EndTimestamp() || s.EndTimestamp() < s.StartTimestamp() {
			t.Errorf("%s does not lie within its parent", s.Name())
		}
		a := s.Attributes()
		name := strings.TrimSpace(attributeOf(a, "gen_ai.operation.name") + " " + attributeOf(a, "gen_ai.tool.name") + attributeOf(a, "gen_ai.agent.name"))
		if name != s.Name() || attributeOf(a, "gen_ai.conversation.id") == "" || (s.Status().Code() == ptrace.StatusCodeError) != (attributeOf(a, "error.type") != "") {
			t.Errorf("%s has %v", s.Name(), a.AsRaw())
		}
		got[strings.TrimSpace(name+" "+attributeOf(parent.Attributes(), "gen_ai.agent.id")+attributeOf(a, "error.type"))]++
		for _, event := range s.Events().All() {
			if event.Name() == "squiggle.fixed" {
				got["fixed after "+attributeOf(event.Attributes(), "squiggle.steps_open")]++
			}
		}
	}
	want := map[string]int{
		"invoke_agent claude": 1, "invoke_agent": 1, "execute_tool Read": 1, "execute_tool Agent": 1, "execute_tool Edit": 4, "execute_tool Edit tool_error": 1,
		"execute_tool Grep a3f9c21": 1, "execute_tool Edit a3f9c21": 2, "execute_tool Bash": 2, "execute_tool Bash tool_error": 1,
		"fixed after 2": 1, "fixed after 4": 1, "fixed after 6": 2,
	}
	if diff := cmp.Diff(want, got); diff != "" || len(byID) != spans.Len() {
		t.Error(diff, len(byID))
	}
	_, withContent := decoded(t, true)
	for _, content := range []string{"Give store.Lookup a limit", "make check", "No rule to make", "not enough arguments", "+func Lookup"} {
		if strings.Contains(text, content) || !strings.Contains(withContent, content) {
			t.Errorf("%q must be there with content, and only then", content)
		}
	}
}
