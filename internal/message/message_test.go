package message

import (
	"encoding/json"
	"errors"
	"io/fs"
	"testing"
)

func TestAMessageKeepsItsPartsOnTheWire(t *testing.T) {
	sent := List{New("%s is gone: %w", "a\nhelp: b", fs.ErrNotExist).WithHelp("make it").WithNote("tried %d times", 2), {Code: Loop, Text: "again"}}
	if !errors.Is(sent[0], fs.ErrNotExist) || From(error(sent[0])).Help != "make it" {
		t.Errorf("%#v", sent[0])
	}
	var got List
	data, _ := json.Marshal(sent)
	if err := json.Unmarshal(data, &got); err != nil || got[0].Help != "make it" || got[1].Code != Loop {
		t.Fatal(got, err)
	}
	const want = "squiggle: a\nhelp: b is gone: file does not exist\nnote: tried 2 times\nhelp: make it\nsquiggle: again"
	if got.Render() != want || got.Size() != len(want)+1 {
		t.Errorf("%q, size %d", got.Render(), got.Size())
	}
}
