package patch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func wrap(body string) string { return "*** Begin Patch\n" + body + "\n*** End Patch" }

const twins = "class A:\n  def run():\n    go()\n    end()\nclass B:\n  def run():\n    go()\n    end()\n  def stop():\n    go()\n"

func TestForesee(t *testing.T) {
	for _, c := range []struct{ name, file, hunks, want string }{
		{"one place", twins, "@@\n class B:\n   def run():\n-    go()\n+    x()", ""},
		{"several places", twins, "@@\n-    go()\n+    x()", "fits in 3 places [2 6 9]"},
		{"an anchor means the first below it", twins, "@@ class B:\n-    go()\n+    x()", ""},
		{"an anchor that repeats", twins, "@@   def run():\n-    go()\n+    x()", "fits in 2 places [2 6]"},
		{"a hunk for each place", twins, "@@\n-    end()\n+    x()\n@@\n-    end()\n+    y()", ""},
		{"pinned by the next hunk", twins, "@@\n-    go()\n+    x()\n@@\n-class B:\n+class C:", ""},
		{"pinned by the hunk before", twins, "@@\n-class B:\n+class C:\n@@\n-    end()\n+    x()", ""},
		{"pinned by the end", twins, "@@\n-    go()\n+    x()\n*** End of File", ""},
		{"the same file either way", "a\nb\nb\nc\n", "@@\n-b", ""},
		{"a hunk that changes nothing", twins, "@@\n     go()", ""},
		{"an exact match beats a lenient one", "  a\na\n", "@@\n-a\n+b", ""},
		{"lenient twins", "  a\n\ta\n", "@@\n-a\n+b", "fits in 2 places [0 1]"},
		{"part of a line", twins, "@@\n-go\n+x", "not in the file []"},
		{"out of order", twins, "@@\n-class B:\n+b\n@@\n-class A:\n+a", "hunk 2 of 2 for f is at f:1, but"},
		{"the anchor is in the hunk", twins, "@@ class A:\n-class A:\n+a", "its @@ line is line 1"},
		{"an anchor twice", twins, "@@ class A:\n-    go()\n+x\n@@ class A:\n-    end()\n+y", "write a bare @@"},
		{"part of several lines", twins, "@@ def run\n-    go()\n+x", "it is a part of f:2, f:6\nhelp: after @@"},
		{"part of a word", twins, "@@ def sto\n-    go()\n+x", "help: after @@ copy"},
		{"part of an anchor", twins, "@@ def stop\n-    go()\n+x", "write this:\n@@   def stop():"},
		{"line numbers", twins, "@@ -1,2 +1,2 @@\n-class A:\n+a", "no line numbers"},
		{"not at the end", twins, "@@\n-class A:\n+a\n*** End of File", "not the end of the file"},
		{"an addition at the end", twins, "@@\n+x", ""},
		{"an addition to the last block", twins, "@@ class B:\n+  x", ""},
		{"an addition to another block", twins, "@@ class A:\n+  x", "goes to the end of the file and not below f:1"},
	} {
		updates := Updates(wrap("*** Update File: f\n" + c.hunks))
		if len(updates) != 1 {
			t.Fatalf("%s: %d updates", c.name, len(updates))
		}
		got := ""
		for _, p := range Validate(c.file, updates[0]) {
			got += strings.Replace(p.Explain(c.file, updates[0], "f").Error(), ", and would go to the first", "", 1) + fmt.Sprint(" ", p.Places)
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestUpdates(t *testing.T) {
	const hunk = "\n@@\n-a\n+b"
	for text, want := range map[string]string{
		wrap("*** Add File: n\n+x\n  *** Update File: a b" + hunk + "\n*** Delete File: d\n*** Update File: m\n*** Move to: o" + hunk): "a b,m",
		wrap("*** Update File: a\n *** Update File: context\n+b"):                                                                      "a",
		strings.ReplaceAll(wrap("*** Update File: a"+hunk), "\n", "\r\n"):                                                              "a",
		wrap("*** Add File: a\n+a\n*** Update File: ./a" + hunk):                                                                       "",
		wrap("*** Environment ID: remote\n*** Update File: a" + hunk):                                                                  "",
		wrap("*** Update File: a\n@@\nno prefix"):                                                                                      "",
		wrap("*** Update File: a\n@@"):                                                                                                 "",
		"*** Begin Patch\n*** Update File: a" + hunk:                                                                                   "",
	} {
		var paths []string
		for _, u := range Updates(text) {
			paths = append(paths, u.Path)
		}
		if got := strings.Join(paths, ","); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTooMuchWorkIsLeftToCodex(t *testing.T) {
	u := Updates(wrap("*** Update File: f\n@@\n" + strings.Repeat(" a\n", 5000) + "-b"))[0]
	if small, large := Validate(strings.Repeat("a\n", 5001), u), Validate(strings.Repeat("a\n", 200_000), u); len(small) != 1 || large != nil {
		t.Errorf("got %v and %v", small, large)
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(twins, "@@ class A:\n-    go()\n+x\n\n@@\n     end()\n*** End of File")
	f.Add("a\r\n\r\n", "@@\n\n@@ a\n+b\n@@\n-a")
	f.Fuzz(func(t *testing.T, file, hunks string) {
		for _, u := range Updates(wrap("*** Update File: f\n" + hunks)) {
			problems := Validate(file, u)
			_, applies := Apply(file, u)
			if applies == slices.ContainsFunc(problems, func(p Problem) bool { return p.Kind.Refused() }) {
				t.Errorf("it applies: %v; its problems: %v", applies, problems)
			}
			for _, p := range problems {
				if text := p.Explain(file, u, "f").Error(); len(text) > 800 || p.Kind == Ambiguous && (len(p.Places) < 2 || !slices.IsSorted(p.Places)) {
					t.Errorf("%v: %s", p, text)
				}
			}
		}
	})
}
