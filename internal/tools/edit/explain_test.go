package edit

import (
	"fmt"
	"strings"
	"testing"
)

func TestExplain(t *testing.T) {
	files := memory{"f.go": "func f() {\r\n\tsay(“hi”)\r\n\treturn x\r\n}\r\n", "twice": "x\nx\n", "bin": "\x00"}
	got := explained(files, Edit{Path: "f.go", Old: "    return x", New: "    return y"}, 1800)
	want := "old_string is not in f.go; nothing was changed\n" +
		"note: the closest text starts at f.go:3 and has a tab where you sent 4 spaces, as indentation\n" +
		"note: new_string will then be written as sent, so indent it as the file does\n" +
		"help: if that is the place, send this as old_string:\n\treturn x"
	if got != want {
		t.Errorf("got:\n%s", got)
	}
	wantSays(t, explained(files, Edit{Path: "twice", Old: "x"}, 1800), "twice:1", "twice:2")
	for _, e := range []Edit{
		{Path: "f.go", Old: "return x\n}"}, {Path: "f.go", Old: `say("hi")`}, {Path: "f.go"},
		{Path: "twice", Old: "x", All: true}, {Path: "gone", Old: "x"}, {Path: "secret", Old: "x"}, {Path: "bin", Old: "x"},
	} {
		if got := explained(files, e, 1800); got != "" {
			t.Errorf("%+v: %s", e, got)
		}
	}
}

func numberedLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "\tvalue%d := compute(%d, limit)\n", i, i*7)
	}
	return text.String()
}

func TestTextToPasteIsNeverCut(t *testing.T) {
	text := numberedLines(300)
	e := Edit{Path: "f", Old: strings.Replace(text, "value150", "worth150", 1)}
	wantSays(t, explained(memory{"f": text}, e, 1800), "`value150`", "read lines 1-300 of f")
	for _, budget := range []int{0, 1, 50, 200, len(text), 2 * len(text)} {
		got := explained(memory{"f": text}, e, budget)
		if paste, ok := pasted(got); len(got) > budget || ok && paste != text || ok != (budget > len(text)) {
			t.Errorf("budget %d:\n%s", budget, got)
		}
	}
}

// BenchmarkMiss refuses an edit in files of the largest size, of ordinary and of unkind shapes.
func BenchmarkMiss(b *testing.B) {
	code := numberedLines(400_000)
	const size = MaxFileSize - 8
	for _, c := range []struct{ name, text, old string }{
		{"small", numberedLines(2000), strings.Replace(numberedLines(10), "value5", "worth5", 1)},
		{"code", code, strings.Replace(numberedLines(10), "value5", "worth5", 1)},
		{"long old_string", code, strings.Replace(numberedLines(50_000), "value5", "worth5", 1)},
		{"one line", strings.ReplaceAll(code, "\n", ";"), "value399999 := compute(0, limit)"},
		{"equal lines", strings.Repeat("x\n", size/2), strings.Repeat(" x\n", 1000) + "y"},
		{"one letter", strings.Repeat("x", size), strings.Repeat("x", 100_000) + "y"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Prepare(memory{"f": c.text}, []Edit{{Path: "f", Old: c.old, New: "new"}}); err == nil {
					b.Fatal("applied")
				}
			}
		})
	}
}

func explained(files Files, e Edit, budget int) string {
	m, _ := Explain(files, e, budget)
	return m.Error()
}

func TestAHostsOwnNameForReplaceAll(t *testing.T) {
	files := memory{"f": "or set replace_all to\nx\nother\nx\n"}
	got := explained(files, Edit{Path: "f", Old: "x", AllName: "allow_multiple"}, 1800)
	wantSays(t, got, "after `or set replace_all to`", "or set allow_multiple to change them all")
}

// An old_string is often a piece of a line, which the damage study does not draw.
func TestAPieceOfALineIsComparedWithThatPiece(t *testing.T) {
	files := memory{"f": "if ready && retries(4) > limit || cancelled(ctx) { stop(retries) }\n"}
	for old, says := range map[string]string{
		"retries(3) > limit":       "`retries(4)` where you sent `retries(3)`",
		"retries(4) > limits":      "`limit` where you sent `limits`",
		"steady && retries(4)":     "`ready` where you sent `steady`",
		"limit || canceled(ctx) {": "`cancelled(ctx)` where you sent `canceled(ctx)`",
	} {
		wantSays(t, explained(files, Edit{Path: "f", Old: old}, 1800), says)
	}
}
