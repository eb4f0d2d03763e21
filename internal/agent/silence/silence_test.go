package silence

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

// A step is a scenario from testdata. Each is written as files whose lines start with
// " ", "-" or "+", as in a diff, or with "!" or "~" for a kept or removed line that had a squiggle.
// The entry "== title" starts one, and holds the notices that it must give.
type step struct {
	title   string
	changes []Change
	want    string
}

func steps(t testing.TB) (all []step) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range txtar.Parse(text).Files {
			if title, ok := strings.CutPrefix(f.Name, "== "); ok {
				all = append(all, step{title: title, want: string(f.Data)})
			} else {
				all[len(all)-1].changes = append(all[len(all)-1].changes, change(f.Name, string(f.Data)))
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("there are no scenarios")
	}
	return all
}

func change(path, diff string) Change {
	c := Change{Path: path}
	for line := range strings.Lines(diff) {
		if line == "\n" {
			line = " \n"
		}
		if line[0] != '+' {
			c.Before = append(c.Before, line[1:]...)
		}
		if line[0] != '-' && line[0] != '~' {
			c.After = append(c.After, line[1:]...)
		}
		if line[0] == '!' || line[0] == '~' {
			c.Squiggles = append(c.Squiggles, strings.Count(string(c.Before), "\n"))
		}
	}
	return c
}

func told(notices []Notice) (text string) {
	for _, n := range notices {
		text += fmt.Sprintf("%s:%d: %s\n", n.Path, n.Line, n.What)
	}
	return text
}

func TestSteps(t *testing.T) {
	for _, s := range steps(t) {
		t.Run(s.title, func(t *testing.T) {
			if diff := cmp.Diff(s.want, told(Find(s.changes))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			for i, c := range s.changes {
				s.changes[i].Before, s.changes[i].After = withCRLF(c.Before), withCRLF(c.After)
			}
			if diff := cmp.Diff(s.want, told(Find(s.changes))); diff != "" {
				t.Errorf("with CRLF, -want +got:\n%s", diff)
			}
		})
	}
}

func withCRLF(text []byte) []byte {
	if text == nil {
		return nil
	}
	return []byte(strings.ReplaceAll(string(text), "\n", "\r\n"))
}

func FuzzFind(f *testing.F) {
	for _, s := range steps(f) {
		for _, c := range s.changes {
			f.Add(c.Path, c.Before, c.After, 2)
		}
	}
	f.Fuzz(func(t *testing.T, path string, before, after []byte, squiggle int) {
		given := string(before) + string(after)
		lines := max(strings.Count(string(before), "\n"), strings.Count(string(after), "\n")) + 1
		for _, n := range Find([]Change{{path, before, after, []int{squiggle}}}) {
			if n.Line < 1 || n.Line > lines || n.What == "" || strings.ContainsAny(n.What, "\n\x1b") {
				t.Errorf("got %+v", n)
			}
		}
		if given != string(before)+string(after) {
			t.Error("a text was altered")
		}
		if got := Find([]Change{{Path: "a/" + path, Before: after}, {Path: "b/" + path, After: after}}); len(got) > 0 {
			t.Errorf("moving a file gives %+v", got)
		}
	})
}

func TestATestThatCanNoLongerFail(t *testing.T) {
	const goTest, python = "package a\nfunc TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Fatal()\n\t}\n}\n", "def test_a():\n    assert f() == 1\n"
	for _, c := range []struct {
		path, text, old, now string
		disarmed             bool
	}{
		{"a_test.go", goTest, "t.Fatal", "t.Log", true},
		{"a_test.go", goTest, "\tif", "\treturn\n\tif", true},
		{"a_test.go", goTest, "!= 1", "!= 2", false},
		{"a_test.go", goTest, "t.Fatal()", "complain()", false},
		{"test_a.py", python, "assert f() == 1", "f()", true},
		{"test_a.py", python, "assert f() == 1", "agrees(f(), 1)", false},
	} {
		found := Find([]Change{{Path: c.path, Before: []byte(c.text), After: []byte(strings.Replace(c.text, c.old, c.now, 1))}})
		if (len(found) == 1 && strings.HasSuffix(found[0].What, "can no longer fail")) != c.disarmed {
			t.Errorf("%q gives %v", c.now, found)
		}
	}
}
