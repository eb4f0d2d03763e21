package words

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func throughTerminalWriter(t *testing.T, text string, chunk int) string {
	t.Helper()
	var out strings.Builder
	w := NewTerminalWriter(&out)
	for part := range slices.Chunk([]byte(text), chunk) {
		if n, err := w.Write(part); n != len(part) || err != nil {
			t.Fatalf("wrote %d of %d bytes: %v", n, len(part), err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTerminalWriter(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b]0;title\a.txt":   `a\u001b]0;title\u0007.txt`,
		"\u009b31m \x9b31m\x7f": `\u009b31m \x9b31m\u007f`,
		"rm x\rls\b\r":          `rm x\u000dls\u0008\u000d`,
		"gnp\u202e.exe":         `gnp\u202e.exe`,
		"\té 表示 😀\r\n\n":        "\té 表示 😀\r\n\n",
		"caf\xe9":               "caf\xe9",
	} {
		for _, chunk := range []int{1, 2, 100} {
			if got := throughTerminalWriter(t, text, chunk); got != want {
				t.Errorf("%q in parts of %d: got %q, want %q", text, chunk, got, want)
			}
		}
	}
}

func TestJSONKeepsItsValue(t *testing.T) {
	const want = "\\\u009b\x1b\x7f\u202e\r\n"
	data, err := json.MarshalIndent([]string{want}, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	if err := json.Unmarshal([]byte(throughTerminalWriter(t, string(data), 1)), &got); err != nil || got[0] != want {
		t.Errorf("got %q, %v", got, err)
	}
}
