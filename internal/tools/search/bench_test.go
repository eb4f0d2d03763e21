//go:build unix

package search

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
)

func goSources(b *testing.B) string {
	goroot, err := exec.Command(testenv.Tool(b, "go"), "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	root, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	if err != nil {
		b.Fatal(err)
	}
	return root
}

// BenchmarkAgainstRipgrep searches GOROOT/src with both tools in turn, and reports their median
// times. squiggle's includes Sync and the wording of the answer. ripgrep only counts.
func BenchmarkAgainstRipgrep(b *testing.B) {
	root := goSources(b)
	p := follow(b, root, 0)
	p.scope()
	before, start := heapInUse(), time.Now()
	p.search(Query{Pattern: "ErrDeadlineExceeded"})
	first := time.Since(start)
	p.index.fills.Wait()
	b.Logf("%d files; the first search took %v, and %v with the filling of %d MB", len(p.scope().Snapshot.Files()), first, time.Since(start), (heapInUse()-before)/1e6)

	for _, c := range []struct {
		name string
		Query
	}{
		{"rare literal", Query{Pattern: "ErrDeadlineExceeded"}},
		{"rare phrase", Query{Pattern: "func NewReader("}},
		{"ignoring case", Query{Pattern: "setreaddeadline", IgnoreCase: true}},
		{"alternation", Query{Pattern: `ErrShortWrite|ErrNoProgress|ErrClosedPipe`, Regex: true}},
		{"regex with literals", Query{Pattern: `func \(\w+ \*Server\) \w+\(`, Regex: true}},
		{"with a glob", Query{Pattern: "httptest.NewServer", Glob: "*_test.go"}},
		{"two lines", Query{Pattern: "mu.Lock()\n\tdefer mu.Unlock()"}},
		{"no match", Query{Pattern: "LookupCustomerByID"}},
		{"no match with hints", Query{Pattern: "lookup.customer(id", Path: "net"}},
		{"common literal", Query{Pattern: "err"}},
		{"two letters", Query{Pattern: "zq", IgnoreCase: true}},
		{"many short words", Query{Pattern: `qa|qb|zx|xq|jq|qj|wz|zj|vq`, Regex: true}},
		{"no literal", Query{Pattern: `[A-Z][a-z]+[0-9]{3}[A-Z]`, Regex: true}},
		{"no literal or match", Query{Pattern: `[A-Z]{9}[0-9]{9}[a-z]{9}[A-Z]{3}`, Regex: true}},
		{"long lines", Query{Pattern: `^[ -~]{200,}$`, Regex: true}},
		{"every line", Query{Pattern: `^`, Regex: true}},
		{"many states", Query{Pattern: `[a-q][a-t ]{13}x`, Regex: true}},
		{"two lines, no literal", Query{Pattern: `[0-9]{3}\n[a-z]+`, Regex: true}},
		{"every function", Query{Pattern: `func [\s\S]*?\n\}`, Regex: true}},
		{"whole words", Query{Pattern: `\b(if|for|switch)\b`, Regex: true}},
		{"unicode class", Query{Pattern: `\p{Lu}\p{Ll}+\d`, Regex: true}},
	} {
		b.Run(c.name, func(b *testing.B) { race(b, p, c.Query) })
	}

	p.index = New(1)
	b.Run("over the cap, rare literal", func(b *testing.B) { race(b, p, Query{Pattern: "ErrDeadlineExceeded"}) })
	b.Run("over the cap, no literal", func(b *testing.B) { race(b, p, Query{Pattern: `[A-Z][a-z]+[0-9]{3}[A-Z]`, Regex: true}) })
}

// BenchmarkFromDisk times the searches that the index does not help: the first, and those of a plain
// folder, which is read as ignored files are.
func BenchmarkFromDisk(b *testing.B) {
	p := follow(b, goSources(b), 0)
	for _, c := range []struct {
		name string
		Query
	}{
		{"rare literal", Query{Pattern: "ErrDeadlineExceeded"}},
		{"common literal", Query{Pattern: "err"}},
		{"no literal", Query{Pattern: `[A-Z][a-z]+[0-9]{3}[A-Z]`, Regex: true}},
		{"no match", Query{Pattern: "LookupCustomerByID"}},
	} {
		b.Run("first, "+c.name, func(b *testing.B) {
			inTurn(b, p.root, c.Query, func() {
				x := New(0)
				if _, err := x.Search(b.Context(), p.scope(), c.Query); err != nil {
					b.Fatal(err)
				}
				x.stopFill() // or it would slow ripgrep
			})
		})
		b.Run("folder, "+c.name, func(b *testing.B) {
			inTurn(b, p.root, c.Query, func() {
				if _, err := Folder(b.Context(), p.root, hidesNothing, asIs, c.Query); err != nil {
					b.Fatal(err)
				}
			})
		})
	}
}

// BenchmarkBeyondASCII searches 32 MB of made-up words in each of two scripts.
func BenchmarkBeyondASCII(b *testing.B) {
	for _, script := range []struct {
		name     string
		first    rune
		letters  int32
		patterns []string
	}{
		{"Cyrillic", 'а', 32, []string{`то`, `(?i)привет`, `[а-я]{12}\d`, `\w+ \w+`, `\b\w{4}\b`, `^.{200}`, `да|не|по|мы`}},
		{"Chinese", '一', 500, []string{`一`, `\p{Han}{12}\d`, `\p{Han}+`, `[一-丁]{3}`}},
	} {
		random, files := rand.New(rand.NewPCG(1, 2)), map[string]string{}
		for i := range 500 {
			var text []byte
			for word := 1; len(text) < 64_000; word++ {
				for range 1 + random.IntN(9) {
					text = utf8.AppendRune(text, script.first+random.Int32N(script.letters))
				}
				text = append(text, "\n          "[word%11])
			}
			files[fmt.Sprint(i, ".txt")] = string(text)
		}
		p := follow(b, testenv.Project(b, files), 0)
		for _, pattern := range script.patterns {
			b.Run(script.name+" "+pattern, func(b *testing.B) { race(b, p, Query{Pattern: pattern, Regex: true}) })
		}
	}
}

func race(b *testing.B, p *project, q Query) {
	p.tb = b
	counts := p.counts(q)
	// The tools differ by design on binary files, which ripgrep reads up to their first NUL.
	theirs := ripgrepCounts(b, p.root, q)
	for path := range theirs {
		if isBinary(b, onDisk(p.root, path)) {
			delete(theirs, path)
		}
	}
	if diff := cmp.Diff(theirs, counts); diff != "" {
		b.Fatalf("(-rg +squiggle):\n%s", diff)
	}
	p.index.fills.Wait()
	inTurn(b, p.root, q, func() { p.search(q) })
}

// inTurn also reports the ratio of processor times, which other work on the machine disturbs less.
func inTurn(b *testing.B, root string, q Query, search func()) {
	var ours, rg, oursBusy, rgBusy []time.Duration
	for b.Loop() {
		start, self, children := time.Now(), busy(syscall.RUSAGE_SELF), busy(syscall.RUSAGE_CHILDREN)
		search()
		middle := time.Now()
		oursBusy = append(oursBusy, busy(syscall.RUSAGE_SELF)-self)
		ripgrep(b, root, q, "--count")
		ours, rg = append(ours, middle.Sub(start)), append(rg, time.Since(middle))
		rgBusy = append(rgBusy, busy(syscall.RUSAGE_CHILDREN)-children)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "ms")
	b.ReportMetric(median(rg), "rg-ms")
	b.ReportMetric(median(rg)/median(ours), "times-faster")
	b.ReportMetric(median(oursBusy)/median(rgBusy), "cpu/rg-cpu")
}

func busy(who int) time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(who, &usage) // fails only for an unknown who
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func median(times []time.Duration) (milliseconds float64) {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func ripgrepCounts(tb testing.TB, root string, q Query) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(ripgrep(tb, root, q, "--line-number")) {
		if path, _, ok := strings.Cut(line, ":"); ok {
			counts[path]++
		}
	}
	return counts
}

// counts pages through the count of each file.
func (p *project) counts(q Query) map[string]int {
	counts := map[string]int{}
	q.Output, q.Limit = "count", 1000
	for _, row := range p.allRows(q) {
		var path string
		var n int
		if _, err := fmt.Sscanf(row, "%s %d", &path, &n); err != nil {
			p.tb.Fatalf("%q: %v", row, err)
		}
		counts[strings.TrimSuffix(path, ":")] = n
	}
	return counts
}
