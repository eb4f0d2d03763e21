package edit

import (
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/message"
	"squiggle/internal/testenv"
	"squiggle/internal/workspace/atomicwrite"
)

// memory is a project whose real paths are its keys.
type memory map[string]string

func (m memory) Open(path string) (string, []byte, error) {
	path = strings.TrimPrefix(path, "./")
	if strings.HasPrefix(path, "secret") {
		return "", nil, message.New("%s may not be read", path).WithHelp("ask the user")
	}
	text, ok := m[path]
	if !ok {
		return path, nil, fs.ErrNotExist
	}
	return path, []byte(text), nil
}

func (memory) Show(real string) string { return real }

func (m memory) All() iter.Seq[string] { return slices.Values(slices.Sorted(maps.Keys(m))) }

func (m memory) Containing(text string) []string {
	return slices.DeleteFunc(slices.Collect(m.All()), func(path string) bool { return !strings.Contains(m[path], text) })
}

// pasted returns the text that a message offers, taken as a model would: all that follows the help line.
func pasted(message string) (string, bool) {
	_, help, _ := strings.Cut(message, "\nhelp: ")
	line, text, ok := strings.Cut(help, "\n")
	return text, ok && strings.Contains(line, "send this as old_string")
}

func wantSays(t *testing.T, message string, says ...string) {
	t.Helper()
	for _, want := range says {
		if !strings.Contains(message, want) {
			t.Errorf("no %q in:\n%s", want, message)
		}
	}
}

func refused(t *testing.T, files Files, edits ...Edit) string {
	t.Helper()
	plan, err := Prepare(files, edits)
	if err == nil {
		t.Fatalf("applied:\n%s", plan.Diff())
	}
	wantSays(t, err.Error(), "nothing was changed")
	return err.Error()
}

func prepared(t *testing.T, files Files, edits ...Edit) *Plan {
	t.Helper()
	plan, err := Prepare(files, edits)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestEditsApplyInOrder(t *testing.T) {
	plan := prepared(t, memory{"a": "1\n2\n3\n", "b": "\tx\n", "c": "same\n"},
		Edit{Path: "a", Old: "3", New: "three"},
		Edit{Path: "./a", Old: "1\n", New: "0\n1\n"},
		Edit{Path: "b", Old: "    x", New: "    y"},
		Edit{Path: "c", Old: "same", New: "other"},
		Edit{Path: "c", Old: "other", New: "same"},
		Edit{Path: "d/new", New: "hi\n"},
		Edit{Path: "d/new", Old: "hi", New: "ho"})
	want := []atomicwrite.Write{
		{Path: "a", Before: []byte("1\n2\n3\n"), After: []byte("0\n1\n2\nthree\n")},
		{Path: "b", Before: []byte("\tx\n"), After: []byte("\ty\n")},
		{Path: "d/new", After: []byte("ho\n"), Create: true},
	}
	if diff := cmp.Diff(want, plan.Writes); diff != "" {
		t.Error(diff)
	}
	summary := "edited a:1, a:4 (2 replacements)\nedited b:1; indentation adjusted to the file's\ncreated d/new"
	if got := plan.Summary(); got != summary {
		t.Errorf("summary:\n%s", got)
	}
	wantSays(t, plan.Diff(), "--- a\n+++ a\n@@ -1,3 +1,4 @@\n+0\n", "--- /dev/null\n+++ d/new")
}

func TestShallowExactMatchIsPointedOut(t *testing.T) {
	plan := prepared(t, memory{"f": "    a\n"}, Edit{Path: "f", Old: "  a", New: "  a\n  b"})
	wantSays(t, plan.Summary(), "check the indentation")
}

func TestRefusalNamesTheEdit(t *testing.T) {
	files := memory{"a": "one\n"}
	edits := []Edit{{Path: "a", Old: "one", New: "two"}, {Path: "a", Old: "one", New: "three"}}
	wantSays(t, refused(t, files, edits...), "edit 2 of 2: old_string is not in a", "earlier edits")
	var failure *Error
	if _, err := Prepare(files, edits); !errors.As(err, &failure) || failure.Index != 1 {
		t.Errorf("got %#v", err)
	}
	wantSays(t, refused(t, files, Edit{Path: "secret", Old: "a", New: "b"}), "read; nothing was changed\nhelp: ask")
}

type disk struct{ memory }

func (disk) Open(path string) (string, []byte, error) {
	raw, err := os.ReadFile(path)
	return path, raw, err
}

func TestHardLinksAreOneFile(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a": "1 2\n", "copy": "1 2\n"})
	a, link, other := filepath.Join(root, "a"), filepath.Join(root, "link"), filepath.Join(root, "copy")
	if err := os.Link(a, link); err != nil {
		t.Skip(err)
	}
	plan := prepared(t, disk{}, Edit{Path: a, Old: "1", New: "x"}, Edit{Path: link, Old: "2", New: "y"}, Edit{Path: other, Old: "1", New: "z"})
	if len(plan.Writes) != 2 || string(plan.Writes[0].After) != "x y\n" {
		t.Error(plan.Diff())
	}
}

func TestOtherFiles(t *testing.T) {
	files := memory{"a.txt": "one\n", "src/config.yml": "k: 1\n", "test/config.yml": "z: 1\n", "b.txt": "\n\ttimeout = 30\n"}
	for _, c := range []struct{ path, old, says string }{
		{"config.yml", "k: 1", "old_string is at src/config.yml:1\n"},
		{"src/confg.yml", "gone", "did you mean src/config.yml or test/config.yml?"},
		{"src/config.yaml", "gone", "did you mean src/config.yml"},
		{"unheard.of", "timeout = 30", "b.txt:2"},
		{"unheard.of", "gone", "check the path"},
		{"a.txt", "  timeout = 30", "that text is at b.txt:2"},
	} {
		wantSays(t, refused(t, files, Edit{Path: c.path, Old: c.old, New: "x"}), c.says)
	}
}

func TestLimits(t *testing.T) {
	files := memory{"big": strings.Repeat("x", MaxFileSize+1), "f": strings.Repeat("x", 1000)}
	wantSays(t, refused(t, files, Edit{Path: "big", Old: "x", New: "y"}), "16 MiB")
	wantSays(t, refused(t, files, Edit{Path: "f", Old: "x", New: strings.Repeat("y", 20_000), All: true}), "would be over")
	wantSays(t, refused(t, files, make([]Edit, MaxEdits+1)...), "1 to 500")
	wantSays(t, refused(t, files), "1 to 500")
}

func TestDiffCountsWhatItCuts(t *testing.T) {
	diff := prepared(t, memory{"f": strings.Repeat("old line\n", 5000)}, Edit{Path: "f", Old: "old", New: "new", All: true}).Diff()
	if len(diff) > diffBudget+200 {
		t.Errorf("%d bytes", len(diff))
	}
	wantSays(t, diff, "more lines of diff not shown")
}
