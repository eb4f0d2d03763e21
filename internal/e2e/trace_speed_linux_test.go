package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// BenchmarkTracing times the three hook processes around a call, in two copies of golang.org/x/tools
// that take turns. One has tracing off. Besides the wait it gives the processor time of hooks and
// daemon, which includes the writing of the trace. It takes a count, as in -benchtime 200x.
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
			call := fakehost.NewCall("Edit", change(filepath.Join(w.root, file), function, function+"\n"))
			w.heard(w.Do(call, func() error { return os.WriteFile(filepath.Join(w.root, file), []byte(text), 0o644) })).silent()
		},
		"command": func(w *world) {
			call := fakehost.Bash("head -c 4000 " + file)
			w.send(fakehost.Event{Name: "PreToolUse", Call: call})
			call.Response = output
			w.send(fakehost.Event{Name: "PostToolUse", Call: call})
			w.send(fakehost.Event{Name: "PostToolBatch", Calls: []fakehost.Call{call}})
		},
	}
	for _, name := range []string{"edit", "command"} {
		b.Run(name, func(b *testing.B) {
			times, work, daemons := map[*world][]time.Duration{}, map[*world][]time.Duration{}, map[*world]int{}
			turns++
			for _, w := range []*world{on, off} {
				steps[name](w)
				daemons[w] = w.daemonPid()
			}
			for b.Loop() {
				turns++
				for _, w := range [][]*world{{on, off}, {off, on}}[turns%2] {
					daemon, hooks, start := threadsTime(daemons[w]), childrenTime(), time.Now()
					steps[name](w)
					times[w], hooks = append(times[w], time.Since(start)), childrenTime()-hooks
					w.squiggle(0, "daemon", "status")
					work[w] = append(work[w], hooks+threadsTime(daemons[w])-daemon)
				}
			}
			median := func(list []time.Duration) float64 { slices.Sort(list); return list[len(list)/2].Seconds() * 1000 }
			b.ReportMetric(0, "ns/op")
			for unit, of := range map[string]map[*world][]time.Duration{"wait": times, "cpu": work} {
				b.ReportMetric(median(of[off]), unit+"-off-ms")
				b.ReportMetric(100*(median(of[on])/median(of[off])-1), unit+"-%-added")
			}
		})
	}
	if got := on.trace().Summary().Steps; got != turns {
		b.Errorf("%d of %d steps were traced", got, turns)
	}
	off.squiggle(2, "trace", "show").says("tracing is off")
}

// childrenTime is the processor time of the child processes that have ended.
func childrenTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // its arguments are right
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// threadsTime is the processor time of a running process.
func threadsTime(pid int) (sum time.Duration) {
	names, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, name := range names {
		text, _ := os.ReadFile(name)
		first, _, _ := strings.Cut(string(text), " ")
		nanos, _ := strconv.ParseInt(first, 10, 64)
		sum += time.Duration(nanos)
	}
	return sum
}
