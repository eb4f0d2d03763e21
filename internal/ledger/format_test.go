package ledger

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"squiggle/internal/blob"
	"squiggle/internal/workspace"
)

// A ledger that a release wrote must open whole in every later one. The file is never regenerated.
func TestVersion1OpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	earlier := []byte("package a\n")
	l, lost, err := Decode(text, func(path, sum string) *workspace.File {
		if sum != blob.Sum(earlier) {
			return nil
		}
		return workspace.NewFile(path, earlier)
	})
	if err != nil {
		t.Fatal(err)
	}
	agent := l.Sessions["s"].Agents[""]
	if open := agent.Answerable(nil); len(open) != 1 || open[0].Path != "b.go" || len(lost[agent]) > 0 {
		t.Errorf("open: %+v; lost: %v", open, lost)
	}
	again, texts, err := l.EncodeWhole()
	var want bytes.Buffer
	if err != nil || json.Compact(&want, text) != nil || !bytes.Equal(again, want.Bytes()) || len(texts) != 2 {
		t.Errorf("%v; %d texts; wrote\n%s\nwant\n%s", err, len(texts), again, &want)
	}

	l, lost, _ = Decode(text, func(string, string) *workspace.File { return nil })
	if agent = l.Sessions["s"].Agents[""]; !slices.Equal(lost[agent], []string{"a.go"}) || !slices.Equal(agent.unchecked(), []string{"new.go"}) {
		t.Errorf("with no texts, lost %v and kept %v", lost[agent], agent.unchecked())
	}
}
