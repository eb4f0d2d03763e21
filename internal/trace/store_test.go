package trace

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string) *Trace {
	t.Helper()
	trace, err := Open(path)
	must(t, err)
	return trace
}

// samplePath was written by the first release, and is never written again.
const samplePath = "testdata/version-1.jsonl"

func TestTheFirstVersionOpens(t *testing.T) {
	sample := open(t, samplePath)
	got := sample.Summary().Counts
	got.Chars, got.Spent = 0, 0
	want := Counts{Prompts: 2, Steps: 13, Files: 4, Caught: 5, Fixed: 4, Open: 1, MissedEdits: 1, Questions: 1, Holds: 1}
	if diff := cmp.Diff(want, got); diff != "" || sample.Gaps() != "" || sample.Host != "claude" {
		t.Error(diff, sample.Gaps(), sample.Host)
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	const writers, each = 8, 50
	store := In(t.TempDir())
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for n := range each {
				if err := store.Append("s", Record{Kind: Prompt, Root: strconv.Itoa(writer), Chars: n, Text: strings.Repeat("x", 500*n)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	trace, next := open(t, store.Path("s")), map[string]int{}
	for _, r := range trace.Records {
		if r.Chars != next[r.Root] {
			t.Fatalf("record %d of writer %s is out of order", r.Chars, r.Root)
		}
		next[r.Root]++
	}
	if len(trace.Records) != writers*each || trace.Damaged > 0 {
		t.Errorf("%d records, and %d damaged lines", len(trace.Records), trace.Damaged)
	}
}

func TestATornLineCostsNoOtherRecord(t *testing.T) {
	store := In(t.TempDir())
	must(t, store.Append("s", Record{Kind: Prompt, Text: "first"}, Record{Kind: Prompt, Text: `torn {"v":1}`}))
	whole, err := os.ReadFile(store.Path("s"))
	must(t, err)
	first := whole[:bytes.IndexByte(whole, '\n')+1]
	for end := len(first) + 1; end < len(whole)-1; end++ {
		must(t, os.WriteFile(store.Path("s"), whole[:end], 0o600))
		must(t, store.Append("s", Record{Kind: Prompt, Text: "first"}))
		// A writer can also come just after another has looked at the file's end.
		glued, err := Read(strings.NewReader(string(whole[:end]) + string(first)))
		must(t, err)
		for _, trace := range []*Trace{open(t, store.Path("s")), glued} {
			if len(trace.Records) != 2 || trace.Records[1].Text != "first" || trace.Gaps() != "left out: 1 damaged line" {
				t.Fatalf("torn at %d: %+v", end, trace)
			}
		}
	}
}

func TestANewerTraceSaysSo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	must(t, os.WriteFile(path, []byte(`{"v":2,"kind":{"new":"form"}}`+"\n"), 0o600))
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "newer squiggle") {
		t.Error(err)
	}
}

func TestATraceIsBounded(t *testing.T) {
	store := In(t.TempDir())
	change := Record{Kind: Changed, Change: &Change{Path: "f", Diff: "@@ -0,0 +1,1 @@\n+x\n"}}
	addAt := func(size int64) *Trace {
		must(t, store.Append("s"))
		must(t, os.Truncate(store.Path("s"), size))
		must(t, store.Append("s", change, change))
		f, err := os.Open(store.Path("s"))
		must(t, err)
		defer f.Close()
		added, err := Read(io.NewSectionReader(f, size, 1<<20))
		must(t, err)
		return added
	}
	if got := addAt(compactFrom).Records; len(got) != 2 || *got[0].Change != (Change{Path: "f", Omitted: TooLarge}) {
		t.Errorf("a large trace got %+v", got)
	}
	if got := addAt(maxTrace - 10).Records; len(got) != 2 || got[1].Kind != Full {
		t.Errorf("a trace at its limit got %+v", got)
	}
	if got := addAt(maxTrace).Records; len(got) != 0 {
		t.Errorf("a full trace got %+v", got)
	}
}

func TestANewTracePrunesOldOnes(t *testing.T) {
	store := In(t.TempDir())
	put := func(session string, age time.Duration, size int64) {
		must(t, store.Append(session))
		must(t, os.Truncate(store.Path(session), size))
		must(t, os.Chtimes(store.Path(session), time.Time{}, time.Now().Add(-age)))
		page, err := store.PagePath(session)
		must(t, err)
		must(t, os.WriteFile(page, nil, 0o600))
	}
	put("stale", maxAge+time.Hour, 1)
	put("large", time.Hour, maxStore/2+1)
	put("surplus", 2*time.Hour, maxStore/2+1)
	must(t, store.Append("new"))
	var left []string
	files, _ := os.ReadDir(store.Dir)
	for _, f := range files {
		left = append(left, f.Name())
	}
	if got := strings.Join(left, " "); got != "large.html large.jsonl new.jsonl" {
		t.Errorf("left are %s", got)
	}
}

func TestATraceIsPrivateWhateverItsName(t *testing.T) {
	store := In(t.TempDir())
	for _, session := range []string{"../out", "a/b", "A", "a", strings.Repeat("x", 300)} {
		must(t, store.Append(session, Record{Kind: Began, Base: &Base{Session: session}}))
		path, err := store.Find(session, "")
		must(t, err)
		info, _ := os.Stat(path)
		if got := open(t, path); got.Session != session || filepath.Dir(path) != store.Dir || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("%q is in %s, with mode %v", session, path, info.Mode())
		}
	}
}

func TestFind(t *testing.T) {
	store := In(t.TempDir())
	for i, session := range []string{"abc1", "abc2", "xyz"} {
		must(t, store.Append(session, Record{Kind: Began, Root: "/" + session[:1], Base: &Base{Session: session}}))
		must(t, os.Chtimes(store.Path(session), time.Time{}, time.Now().Add(time.Duration(i-9)*time.Minute)))
	}
	for _, c := range []struct{ name, root, want string }{
		{"", "/a", "abc2.jsonl"}, {"", "/elsewhere", "xyz.jsonl"}, {"x", "/a", "xyz.jsonl"}, {samplePath, "/a", samplePath},
		{"abc", "/a", `"abc" is the start of abc2, abc1`}, {"q", "/a", `no trace is named "q"`},
	} {
		got, err := store.Find(c.name, c.root)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

// FuzzViews takes a trace for what it can be: a file from someone else.
func FuzzViews(f *testing.F) {
	sample, err := os.ReadFile(samplePath)
	must(f, err)
	lines := bytes.SplitAfter(sample, []byte("\n"))
	for i := 0; i < len(lines); i += 3 {
		f.Add(bytes.Join(lines[i:min(i+6, len(lines))], nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		trace, err := Read(bytes.NewReader(data))
		must(t, err)
		if text := allViews(t, trace); strings.ContainsFunc(text, isControl) {
			t.Errorf("a terminal would act on %q", text)
		}
		must(t, trace.WritePage(io.Discard))
	})
}

// isControl reports whether a terminal would do something with a character other than show it.
func isControl(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
}
