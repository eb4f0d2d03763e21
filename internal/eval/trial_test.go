package eval

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/eval/headless"
	"squiggle/internal/message"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
)

func TestMissedEditsAddSquigglesRefusalsToTheHosts(t *testing.T) {
	refused := func(code message.Code) trace.Record {
		r := trace.Record{Kind: trace.Tool}
		r.SetReply(wire.Reply{Error: &message.Message{Code: code, Text: "no"}})
		return r
	}
	denied, missed := trace.Record{Kind: trace.BeforeCall, Verdict: trace.Deny}, trace.Record{Kind: trace.MissedEdit}
	two, withEditFile := headless.Run{MissedEdits: new(2)}, headless.Run{MissedEdits: new(2), EditFileFailed: true}
	for name, c := range map[string]struct {
		said    headless.Run
		records []trace.Record
		want    *int
	}{
		"no squiggle":              {two, nil, new(2)},
		"a miss that the host saw": {two, []trace.Record{{Kind: trace.AfterBatch}, missed}, new(2)},
		"edit_file":                {withEditFile, []trace.Record{refused(message.MissedEdit), missed, refused("")}, new(3)},
		"denied before it ran":     {two, []trace.Record{denied, missed, denied}, new(3)},
		"edit_file with no trace":  {withEditFile, nil, nil},
		"an unknown host":          {headless.Run{}, []trace.Record{denied, missed}, nil},
	} {
		store := trace.In(t.TempDir())
		if c.records != nil {
			if err := store.Append("s", c.records...); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(c.want, missedEdits(c.said, store)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
