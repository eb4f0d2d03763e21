package lang_test

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/lang"
)

func TestEveryEntryIsSound(t *testing.T) {
	names := map[string]bool{}
	for _, l := range lang.All {
		files := l.FileNames.Words()
		for _, extension := range slices.Concat(l.Extensions.Words(), l.Headers.Words()) {
			files = append(files, "file"+extension)
		}
		if l.Name == "" || names[l.Name] || l.Kind == lang.Unknown || len(files) == 0 {
			t.Errorf("%q needs a name of its own, a kind and files", l.Name)
		}
		names[l.Name] = true
		for _, file := range files {
			if got := lang.Of("dir.d/" + file); got != l {
				t.Errorf("%s is %q, not %s", file, got.Name, l.Name)
			}
		}
		if l.Syntax == nil && (l.Outline != nil || l.Suppressions != nil) || l.Outline != nil && l.Family == "" {
			t.Errorf("%s: suppressions need a syntax, and an outline needs a family too", l.Name)
		}
		if l.Outline != nil {
			groups := regexp.MustCompile(l.Outline.Declaration).SubexpNames()
			if !slices.Contains(groups, "kind") || !slices.Contains(groups, "name") {
				t.Errorf("%s: a declaration needs the groups kind and name", l.Name)
			}
		}
		for _, s := range l.Suppressions {
			if regexp.MustCompile(s.Pattern).MatchString("x = 1 // a # b") || s.Until != "" && s.Scope != lang.Region {
				t.Errorf("%s: %s matches any comment, or has an end but is no region", l.Name, s.Name)
			}
		}
		for _, glob := range l.TestFiles.Words() {
			if _, err := path.Match(glob, ""); err != nil {
				t.Errorf("%s: %s: %v", l.Name, glob, err)
			}
		}
		for _, name := range l.Variables.Words() {
			if regexp.MustCompile(`(?i)token|secret|passw|key|proxy|auth`).MatchString(name) {
				t.Errorf("%s: %s may hold a secret", l.Name, name)
			}
		}
	}
}

func TestOf(t *testing.T) {
	for file, want := range map[string]string{
		"a/b.d.ts": "TypeScript", "README.MD": "Markdown", "x.GO": "", "go.mod": "Go module", "a/Makefile": "Make", "a.go/b": "", "": "",
	} {
		if got := lang.Of(file).Name; got != want {
			t.Errorf("%q is %q, want %q", file, got, want)
		}
	}
}

func TestPaths(t *testing.T) {
	for _, c := range []struct {
		name    string
		is      func(string) bool
		yes, no string
	}{
		{"a test", func(file string) bool { return lang.Of(file).IsTest(file) },
			"a/b_test.go a.test.ts a-spec.js __tests__/a.tsx app/tests.py test_a.py UserTest.java a_spec.rb",
			"test_helper.go test/a.go latest.ts contest/a.js tests/conftest.py Latest.java"},
		{"installed", lang.IsInstalled, "node_modules web/node_modules/a.js .venv/a.py", "cli/venv/a.py vendor/a.go my_node_modules/a.js"},
		{"foreign", lang.IsForeign, "vendor/a.go a/testdata/b node_modules/a", "vendors/a.go src/a.go /a"},
		{"a manifest", lang.IsManifest, "go.mod a/Cargo.toml", "go.sum a.toml"},
		{"a cache", lang.IsCache, "__pycache__ .next", "target venv"},
	} {
		for _, file := range strings.Fields(c.yes + " " + c.no) {
			if got := c.is(file); got != lang.List(c.yes).Has(file) {
				t.Errorf("%s is %s: %t", file, c.name, got)
			}
		}
	}
}
