package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
)

// dice make up projects and queries from a seed.
type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) words(most int, choices ...string) string {
	var out strings.Builder
	for range 1 + d.IntN(most) {
		out.WriteString(d.pick(choices...))
	}
	return out.String()
}

func (d dice) files(n int) map[string]string {
	files := map[string]string{}
	for i := range n {
		var lines []string
		for range d.IntN(12) {
			lines = append(lines, d.words(5, "foo", "Foo", "bar", "BAZ", "été", "ÉTÉ", "世界", "\u212aey", "key", "(", ".", "42", " ", ""))
		}
		end := d.pick("\n", "\n", "\r\n")
		name := fmt.Sprint(d.pick("", "a/", "a/b/", "a-b/", "gen/", "c/gen/"), "f", i, d.pick(".go", "_test.go", ".md", ".log"))
		files[name] = strings.Join(lines, end) + d.pick(end, end, "")
	}
	return files
}

func (d dice) query() Query {
	q := Query{IgnoreCase: d.IntN(3) == 0, Regex: d.IntN(3) > 0, IncludeIgnored: d.IntN(4) == 0, Limit: 5 + d.IntN(300)}
	// ripgrep lets a glob bring ignored files back, so the two are compared on globs with nothing ignored.
	if q.IncludeIgnored {
		q.Glob = d.pick("", "*.go", "!*_test.go", "a/**", "a/*", "*.{md,log}", "**/b/*.go", "!gen", "!gen/", "f?.*", "/f*")
	}
	if q.Pattern = d.words(2, "foo", "bar", "été", "世", "key", "(", ".", "4", " "); q.Regex {
		q.Pattern = d.pick("", "^") + d.words(3, "foo", "(foo|bar)", "ba[rz]", "[A-Z]+", "été?", "[0-9]{2}", `\(`, "key", "[^o]", `\pL`, " *[a-z]",
			`\w`, `\W`, `[^\W\d]`, `\S+`, `\d`, `\bété`, `t\b`, `\B界`) + d.pick("", "$", "|世界")
	}
	return q
}

func TestSearchAgreesWithRipgrep(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(5, 6))}
	root := testenv.Project(t, map[string]string{".gitignore": "/gen/\n*.log\n", "a/.gitignore": "!*.log\nb/*.md\n"})
	resident, overCap := follow(t, root, 0), follow(t, root, 500)
	for round := range 100 {
		if round%12 == 0 {
			testenv.Write(t, root, d.files(12))
		}
		if round%3 > 0 { // otherwise the index may be filling
			resident.index.fills.Wait()
			overCap.index.fills.Wait()
		}
		q := d.query()
		var want []string
		for line := range strings.Lines(ripgrep(t, root, q, "--line-number", "--crlf")) {
			want = append(want, strings.TrimRight(line, "\r\n"))
		}
		path := func(row string) string { return row[:strings.Index(row, ":")] }
		slices.SortStableFunc(want, func(a, b string) int { return strings.Compare(path(a), path(b)) })
		plain := pages(t, q, func(q Query) (string, error) { return Folder(t.Context(), root, hidesNothing, asIs, q) })
		for way, got := range map[string][]string{"resident": resident.allRows(q), "over the cap": overCap.allRows(q), "plain folder": plain} {
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s, %+v (-rg +squiggle):\n%s", way, q, diff)
			}
		}
	}
}
