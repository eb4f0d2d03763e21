package edit

import (
	"testing"

	"squiggle/internal/message"
)

func TestFix(t *testing.T) {
	for _, c := range []struct{ name, file, old, now, wantOld, wantNew string }{
		{"indentation", "f\n\tx := 1\n", "    x := 1", "    x := 2\n    y := 3", "\tx := 1\n", "\tx := 2\n\ty := 3\n"},
		{"a changed line that has a twin", "a \n\tx\nb\n\tx\nc\n", "a\n\tx", "a\n\ty", "a \n\tx\nb\n", "a \n\ty\nb\n"},
		{"line ends are the host's to fit", "f\r\n\tx\r\n", "  x", "  y", "\tx\n", "\ty\n"},
		{"a match", "\tx\n", "\tx", "\ty", "", ""},
		{"another word", "\tx\n", "  z", "  y", "", ""},
		{"two places", "\tx\n\tx\n", "  x", "  y", "", ""},
		{"not UTF-8", "\tx\ncaf\xe9\n", "  x", "  y", "", ""},
	} {
		got, summary, ok := Fix(memory{"f": c.file}, Edit{Path: "f", Old: c.old, New: c.now})
		if got.Old != c.wantOld || got.New != c.wantNew || ok != (c.wantOld != "") || ok != (summary != "") {
			t.Errorf("%s: got %q -> %q, %q", c.name, got.Old, got.New, summary)
		}
	}
	if _, summary, ok := Fix(memory{"secret": "\tx\n"}, Edit{Path: "secret", Old: "  x", New: "  y"}); ok || summary != "" {
		t.Errorf("a denied file was fixed: %q", summary)
	}
}

func TestExplainHunk(t *testing.T) {
	files := memory{"f": "func a() {\n\tretries(4) // at most\n\tfinish(true)\n}\n", "g": "var elsewhereEntirely = 12345\n"}
	explain := func(old, now string) string {
		return ExplainHunk(files, Edit{Path: "f", Old: old, New: now}, message.New("it misses"), 1000).Error()
	}
	wantSays(t, explain("\tretries(3) // at most", "\tretries(5)"), "f:2", "`retries(4)`", "read line 2 of f")
	wantSays(t, explain("\tretries( 4 ) // at most", "\tretries(5)"), "whole lines:\n\tretries(4) // at most")
	wantSays(t, explain("\tretries(4)", "\tretries(5)"), "// at most", "read line 2 of f")
	wantSays(t, explain("\tfinish(false)", "\tfinish(true)"), "already at f:3")
	wantSays(t, explain("var elsewhereEntirely = 12345", "var x"), "that text is at g:1")
	wantSays(t, explain("zzz", "yyy"), "nothing in the file is close")
}
