package trace

import (
	"encoding/json"
	"strings"
	"testing"

	"squiggle/internal/access"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// screened gives a reply's record as it is written, in a workspace with the default rules.
func screened(t *testing.T, r Record, reply wire.Reply) (Record, string) {
	r.Cwd = t.TempDir()
	r.SetReply(reply)
	r = screen{r.Cwd, access.Load(access.Scope{Root: r.Cwd}), &known{values: map[string]bool{}}}.request(r)
	line, err := json.Marshal(r)
	must(t, err)
	return r, string(line)
}

func TestNoPartOfAMessageKeepsASecret(t *testing.T) {
	const value = "q8Zr2mXw7Lk4Tn9B"
	for _, m := range []message.Message{
		{Text: "API_TOKEN=" + value},
		{Text: "a", Notes: []string{"b", "API_TOKEN=" + value}},
		{Text: "a", Help: "API_TOKEN=" + value},
		{Text: "it is " + value, Help: "API_TOKEN=" + value},
		{Text: "a", Notes: []string{"`echo " + value + " > .env` failed"}},
	} {
		list := message.List{m}
		for _, reply := range []wire.Reply{{Model: list}, {User: list}, {Reason: list}, {Error: &m}} {
			kind := AfterCall
			if reply.Error != nil {
				kind = Tool
			}
			if _, line := screened(t, Record{Kind: kind}, reply); strings.Contains(line, value) || !strings.Contains(line, `"messages"`) {
				t.Errorf("the record is %s", line)
			}
		}
		if !strings.Contains(list.Render(), value) {
			t.Errorf("the reply itself was changed to %s", list.Render())
		}
	}
}

func TestAReplyAboutASecretFileKeepsOnlyItsCodeAndFirstLine(t *testing.T) {
	list := message.List{{Code: message.MissedEdit, Text: "it missed\nquoted", Notes: []string{"quoted"}, Help: "quoted"}, {Text: "quoted"}}
	call := Call{Reach: namedFiles, Paths: []string{"/project/.env"}}
	r, line := screened(t, Record{Kind: BeforeCall, Calls: []Call{call}}, wire.Reply{Model: list, Decision: wire.Deny, Reason: list})
	if strings.Contains(line, "quoted") || r.Reason != "squiggle: it missed\n[withheld]" || !r.Messages.Has(message.MissedEdit) {
		t.Errorf("the record is %s", line)
	}
}

func TestARecordOfTheFirstReleaseGetsItsMessages(t *testing.T) {
	const told = "squiggle: 1 new error\na.go:1:1: x\nsquiggle: another agent (session b) changed a.go\nsquiggle: its result will follow"
	r := traceOf(t, Record{Kind: AfterCall, Told: told}).Records[0]
	list := r.Messages.Told
	if r.Told != told || list.Render() != told || len(list) != 3 || list[1].Code != message.OtherAgent || list[2].Code != message.Pending {
		t.Errorf("%+v", r)
	}
}
