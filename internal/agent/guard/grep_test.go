package guard

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/wire"
)

func TestHostGrep(t *testing.T) {
	w := newWorld(t, "secrets")
	for _, c := range []struct {
		path string
		grep wire.Grep
		says string // "" if it passes
	}{
		{".", wire.Grep{Pattern: "WEB|FRESH"}, "help: omit {it?s.env,.env.local}"},
		{".", wire.Grep{Pattern: "WEB", NamesOnly: true}, ""},
		{".", wire.Grep{Pattern: "web"}, ""},
		{".", wire.Grep{Pattern: "web", IgnoreCase: true}, "web/.env.local"},
		{".", wire.Grep{Pattern: "W.B", Literal: true}, ""},
		{".", wire.Grep{Pattern: "WEB.*NEXT"}, ""},
		{".", wire.Grep{Pattern: "WEB.*NEXT", Multiline: true}, "web/.env.local"},
		{".", wire.Grep{Pattern: "WEB", Type: "go"}, ""},
		{".", wire.Grep{Pattern: "WEB|FRESH", Globs: []string{"!{it?s.env,.env.local}"}}, ""},
		{".", wire.Grep{Pattern: "WORD", Ripgrep: true}, ""},
		{".", wire.Grep{Pattern: "WORD", Globs: []string{"*"}, Ripgrep: true}, ".env"},
		{".", wire.Grep{Pattern: "WORD", Globs: []string{"*"}}, ""},
		{".", wire.Grep{Pattern: "WORD", Ignored: true}, ".env"},
		{".", wire.Grep{Globs: []string{"/INFRA/**"}, AnyCase: true}, "infra/prod.tfvars"},
		{".", wire.Grep{Globs: []string{"/lib/**"}}, ""},
		{"private", wire.Grep{Pattern: "DEEP"}, "private/deep/prod.env"},
		{".env", wire.Grep{Pattern: "WORD"}, ".env is secret"},
		{".env", wire.Grep{Pattern: "other"}, ""},
	} {
		c.grep.Without = "omit {}"
		v := Grep(t.Context(), w.Scope, filepath.Join(w.Root, c.path), c.grep)
		if (v.Decision == Deny) != (c.says != "") || v.Decision == Ask || !strings.Contains(v.Reason.Plain(), c.says) {
			t.Errorf("%+v in %s: got %q: %s", c.grep, c.path, v.Decision, v.Reason.Plain())
		}
	}
}

func TestASearchOfWhatWasNotListedIsAskedAbout(t *testing.T) {
	w := newWorld(t, "secrets")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if v := Grep(ctx, w.Scope, w.Root, wire.Grep{Pattern: "WEB"}); v.Decision != Ask || !strings.Contains(v.Reason.Plain(), "could not be listed") {
		t.Errorf("got %q: %s", v.Decision, v.Reason.Plain())
	}
}

// BenchmarkSearch judges a search among 100,000 files in 5,000 folders.
func BenchmarkSearch(b *testing.B) {
	w := newWorld(b, "secrets")
	old := time.Now().Add(-time.Hour)
	for i := range 5000 {
		dir := fmt.Sprintf("many/d%d/e%d", i/50, i)
		for k := range 20 {
			w.write(fmt.Sprintf("%s/handler_%d.go", dir, k), "")
		}
		if err := os.Chtimes(filepath.Join(w.Root, dir), old, old); err != nil {
			b.Fatal(err)
		}
	}
	for _, name := range []string{"first", "later"} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if name == "first" { // a new scope has a new policy
					w.Policy = access.Load(access.Scope{Root: w.Root, Protect: []string{fmt.Sprint(i)}})
				}
				w.expect(example{Silent, "grep -rn TODO .", ""})
			}
		})
	}
}
