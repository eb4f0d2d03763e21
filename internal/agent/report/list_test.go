package report

import (
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"squiggle/internal/agent/ledger"
	"squiggle/lint"
)

var hookStyle = Style{Show: func(p string) string { return p }, Hidden: func(string) bool { return false }, Budget: HookBudget, More: "ask"}

func TestWording(t *testing.T) {
	cause := lint.Cause{Name: "Lookup", Path: "s.go", Line: 1, Col: 6}
	squiggle := func(path string, kind lint.Kind, message string, cause lint.Cause) lint.Finding {
		return lint.Finding{Diagnostic: lint.Diagnostic{Path: path, Line: 2, Col: 3, Kind: kind, Checker: "vet", Code: "printf", Message: message, Cause: cause}}
	}
	got := hookStyle.News(ledger.News{
		New: []lint.Finding{
			squiggle("a.go", lint.Lint, "odd \x1b[2Jverb", lint.Cause{}),
			squiggle("c.go", lint.Type, "too few", cause), squiggle("b.go", lint.Type, "too few", cause), squiggle("d.go", lint.Type, "too few", cause),
		},
		Fixed: 2, Still: []lint.Finding{squiggle("e.go", lint.Type, "", cause)},
		Skipped: []lint.Skip{{Path: "f.go", Reason: "why"}, {Path: "g.go", Reason: "why"}},
	}, nil).Render()
	want := `squiggle: 3 new errors and 1 new warning in 4 files
s.go:1:6: Lookup changed, and 3 uses no longer compile:
  b.go:2:3: error: too few
  the same at c.go:2:3, d.go:2:3
a.go:2:3: warning: odd  [2Jverb (vet printf)
squiggle: 2 fixed, 1 still open: e.go:2:3
squiggle: not checked: f.go, g.go (why)`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// Whatever the news, it fits, and each squiggle is shown or counted.
func TestBudgetLaws(t *testing.T) {
	place, cut := regexp.MustCompile(`f\d+\.go:\d+:7`), regexp.MustCompile(`\nand (\d+) more`)
	rapid.Check(t, func(t *rapid.T) {
		var news ledger.News
		folder := strings.Repeat("folder/", rapid.IntRange(0, 15).Draw(t, "depth"))
		for i := range rapid.IntRange(1, 300).Draw(t, "count") {
			d := lint.Diagnostic{Path: fmt.Sprint(folder, "f", i%9, ".go"), Line: i + 1, Col: 7, Kind: rapid.SampledFrom([]lint.Kind{lint.Type, lint.Lint}).Draw(t, "kind")}
			d.Message = strings.Repeat("wörd ", rapid.SampledFrom([]int{1, 5, 20, 900}).Draw(t, "words"))
			if n := rapid.IntRange(0, 3).Draw(t, "cause"); n > 0 {
				d.Cause = lint.Cause{Name: fmt.Sprint("N", n), Path: "c.go", Line: n, Col: 1}
			}
			if rapid.IntRange(0, 9).Draw(t, "uncertain") == 0 {
				news.Uncertain = append(news.Uncertain, lint.Finding{Diagnostic: d})
			} else {
				news.New = append(news.New, lint.Finding{Diagnostic: d})
			}
		}
		for i := range rapid.IntRange(0, 30).Draw(t, "skips") {
			news.Skipped = append(news.Skipped, lint.Skip{Path: fmt.Sprint(folder, i), Reason: strings.Repeat("why ", i*9)})
		}
		news.Fixed = rapid.IntRange(0, 1).Draw(t, "fixed")
		text := hookStyle.News(news, nil).Render()
		counted := len(place.FindAllString(text, -1))
		for _, match := range cut.FindAllStringSubmatch(text, -1) {
			n, _ := strconv.Atoi(match[1])
			counted += n
		}
		if len(text) >= 2000 || counted != len(news.New)+len(news.Uncertain) {
			t.Fatalf("%d bytes, %d of %d squiggles:\n%s", len(text), counted, len(news.New), text)
		}
	})
}

// The default seed is fixed; -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
