package read

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"squiggle/internal/testenv"
)

// answer reads text as a file called name. An error's text starts with "error: ".
func answer(t *testing.T, name, text string, q Query) string {
	t.Helper()
	out, err := File(filepath.Join(testenv.Project(t, map[string]string{name: text}), name), name, q)
	if err != nil {
		return "error: " + err.Error()
	}
	return out
}

// Each archive in testdata holds a file, and then answers under the names "outline" and "symbol NAME".
func TestStructure(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source := archive.Files[0]
		for _, want := range archive.Files[1:] {
			q := Query{Outline: true}
			if symbol, ok := strings.CutPrefix(want.Name, "symbol "); ok {
				q = Query{Symbol: symbol}
			}
			got := answer(t, source.Name, string(source.Data), q) + "\n"
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", path, want.Name, diff)
			}
		}
	}
}

func TestSpellingsOfAName(t *testing.T) {
	const source = "package store\n\nfunc (c *Cache[K, V]) Get() {}\n\nfunc Lookup() {}\n"
	for line, spellings := range map[string][]string{
		"a.go:3": {"Get", "Cache.Get", "(*Cache).Get", "*Cache.Get", "Cache[K, V].Get", "store.Cache.Get", "store.(*Cache).Get", "func (c *Cache) Get", "Get()"},
		"a.go:5": {"Lookup", "store.Lookup", "example.com/shop/store.Lookup", "func Lookup", " Lookup() "},
	} {
		for _, symbol := range spellings {
			if got := answer(t, "a.go", source, Query{Symbol: symbol}); !strings.HasPrefix(got, line) {
				t.Errorf("%q: got %s", symbol, got)
			}
		}
	}
}

func TestAFunctionWinsOverMethodsOfItsName(t *testing.T) {
	got := answer(t, "a.go", "package p\nfunc (T) Get() {}\nfunc Get() {}\n", Query{Symbol: "Get"})
	if want := "a.go:3: Get\n3\tfunc Get() {}\nnote: these have the same name:\n  a.go:2: T.Get"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRanges(t *testing.T) {
	for _, c := range []struct {
		text string
		q    Query
		want string
	}{
		{"a\r\n\r\nb", Query{}, "1\ta\n2\t\n3\tb"},
		{"a\nb\nc\n", Query{Offset: 2, Limit: 1}, "2\tb\nnote: shown are lines 2-2 of 3\nhelp: offset: 3 goes on"},
		{"a\nb\n", Query{Offset: 2, Limit: 1<<63 - 1}, "2\tb"},
		{"a\nb\n", Query{Offset: 3}, "error: offset 3 is past the end of f, which has 2 lines\nhelp: offset: 1 shows its end"},
		{"a\n", Query{Offset: -1}, "error: offset and limit cannot be negative"},
		{"", Query{Offset: 1}, "f is empty"},
		{"\xff\xfe\xe9\x00\n\x00", Query{}, "1\té"},
		{"\x00\x01", Query{}, "error: f is a binary file of 2 bytes"},
		{"x" + strings.Repeat("é", 1500), Query{}, "1\tx" + strings.Repeat("é", 999) + "[… 501 more characters]\nnote: 1 long line clipped, the first at f:1"},
	} {
		if got := answer(t, "f", c.text, c.q); !strings.HasPrefix(got, c.want) {
			t.Errorf("%.20q, %+v: got %q, want %q", c.text, c.q, got, c.want)
		}
	}
}

func TestFollowingTheAdviceShowsEverythingOnce(t *testing.T) {
	const functions = 2500
	var source strings.Builder
	source.WriteString("package big\n")
	for i := range functions {
		fmt.Fprintf(&source, "func Function%d(first, second string) {}\n", i)
	}
	next := regexp.MustCompile(`offset: (\d+) goes on`)
	for _, q := range []Query{{}, {Outline: true}} {
		seen := 0
		for {
			out := answer(t, "a.go", source.String(), q)
			if seen += strings.Count(out, "\tfunc "); len(out) > 35_000 {
				t.Errorf("%+v: %d bytes", q, len(out))
			}
			advice := next.FindStringSubmatch(out)
			if advice == nil {
				break
			}
			q.Offset, _ = strconv.Atoi(advice[1])
		}
		if seen != functions {
			t.Errorf("%+v: saw %d functions", q, seen)
		}
	}
}

func TestALongSymbolSaysHowToGoOn(t *testing.T) {
	got := answer(t, "a.go", "package p\nfunc F() {\n"+strings.Repeat("\tprintln(1234567890)\n", 2000)+"}\n", Query{Symbol: "F"})
	if !regexp.MustCompile(`\nnote: it has \d+ more lines\nhelp: offset: \d+ and limit: \d+`).MatchString(got) {
		t.Errorf("it ends with %q", got[len(got)-200:])
	}
}

func TestAbsentAndHugeFiles(t *testing.T) {
	root := testenv.Project(t, map[string]string{"huge": ""})
	for _, name := range []string{"absent", "huge/below"} {
		if _, err := File(filepath.Join(root, name), name, Query{}); !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), root) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if err := os.Truncate(filepath.Join(root, "huge"), 65<<20); err != nil {
		t.Fatal(err)
	}
	if _, err := File(filepath.Join(root, "huge"), "huge", Query{}); !strings.Contains(fmt.Sprint(err), "huge has 65 MiB") {
		t.Errorf("got %v", err)
	}
}

// Whatever the text, a declaration lies within the file and holds the line that names it.
func FuzzOutlines(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for text := archive.Files[0].Data; len(text) > 0; text = text[:max(len(text)-13, 0)] {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		lines := newDocument("", text).lines
		for _, x := range append(outlineGo(text).decls, outlineMarkdown(text).decls...) {
			if x.extent.first < 1 || x.extent.first > x.line || x.line > x.extent.last || x.extent.last > lines {
				t.Errorf("%+v in %d lines: %q", x, lines, text)
			}
		}
	})
}
