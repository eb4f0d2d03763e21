package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"squiggle/internal/playhost"
	"squiggle/internal/testenv"
)

// BenchmarkTracing times the three hook processes around a call, in two copies of golang.org/x/tools
// that take turns. One has tracing off. Each turn ends when its trace is written. It takes a count, as in -benchtime 200x.
func BenchmarkTracing(b *testing.B) {
	const file, function = "go/ast/inspector/inspector.go", "func New(files []*ast.File) *Inspector {"
	side := func(enabled string) *world {
		root := testenv.CopyTools(b)
		testenv.Write(b, root, map[string]string{".squiggle.toml": "[trace]\nenabled = " + enabled + "\n"})
		testenv.Commit(b, root)
		return worldAt(b, testenv.Project(b, map[string]string{"home/.keep": ""}), root)
	}
	on, off := side("true"), side("false")
	original, turns := on.read(file).says(function).text, 0
	output, _ := json.Marshal(original[:4000])
	steps := map[string]func(*world){
		"edit": func(w *world) {
			text := strings.Replace(original, function, function+"\n\t_ = "+strconv.Itoa(turns), 1)
			call := playhost.NewCall("Edit", change(filepath.Join(w.root, file), function, function+"\n"))
			w.heard(w.Do(call, func() error { return os.WriteFile(filepath.Join(w.root, file), []byte(text), 0o644) })).silent()
		},
		"command": func(w *world) {
			call := playhost.Bash("head -c 4000 " + file)
			w.send(playhost.Event{Name: "PreToolUse", Call: call})
			call.Response = output
			w.send(playhost.Event{Name: "PostToolUse", Call: call})
			w.send(playhost.Event{Name: "PostToolBatch", Calls: []playhost.Call{call}})
		},
	}
	for _, name := range []string{"edit", "command"} {
		b.Run(name, func(b *testing.B) {
			times := map[*world][]time.Duration{}
			for b.Loop() {
				turns++
				for _, w := range [][]*world{{on, off}, {off, on}}[turns%2] {
					start := time.Now()
					steps[name](w)
					times[w] = append(times[w], time.Since(start))
					w.squiggle(0, "daemon", "status")
				}
			}
			median := func(w *world) float64 { slices.Sort(times[w]); return times[w][len(times[w])/2].Seconds() * 1000 }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(on), "on-ms")
			b.ReportMetric(median(off), "off-ms")
			b.ReportMetric(100*(median(on)/median(off)-1), "%-added")
		})
	}
	if got := on.trace().Summary().Steps; got != turns {
		b.Errorf("%d of %d steps were traced", got, turns)
	}
	off.squiggle(2, "trace", "show").says("tracing is off")
}
