package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"squiggle/internal/playhost"
	"squiggle/internal/testenv"
)

// A gopls is a running `gopls mcp`.
type gopls struct {
	b   *testing.B
	cmd *exec.Cmd
	in  io.Writer
	out *bufio.Reader
	ids int
}

func startGopls(b *testing.B, w *world) *gopls {
	g := &gopls{b: b, cmd: w.Command(testenv.Tool(b, "gopls"), "mcp")}
	in, _ := g.cmd.StdinPipe()
	out, _ := g.cmd.StdoutPipe()
	w.must(g.cmd.Start())
	b.Cleanup(func() { _, _ = g.cmd.Process.Kill(), g.cmd.Wait() })
	g.in, g.out = in, bufio.NewReader(out)
	g.ask("initialize", args{"protocolVersion": "2025-06-18", "capabilities": args{}, "clientInfo": args{"name": "bench", "version": "0"}})
	fmt.Fprintln(in, `{"jsonrpc": "2.0", "method": "notifications/initialized"}`)
	return g
}

func (g *gopls) ask(method string, params args) string {
	g.ids++
	if err := json.NewEncoder(g.in).Encode(args{"jsonrpc": "2.0", "id": g.ids, "method": method, "params": params}); err != nil {
		g.b.Fatal(err)
	}
	for {
		line, err := g.out.ReadBytes('\n')
		if err != nil {
			g.b.Fatal(err)
		}
		var message struct {
			ID     json.RawMessage
			Method string
			Result args
		}
		if _ = json.Unmarshal(line, &message); message.Method == "" {
			return textOf(message.Result)
		} else if message.ID != nil {
			fmt.Fprintf(g.in, `{"jsonrpc": "2.0", "id": %s, "error": {"code": -32601, "message": "no"}}`+"\n", message.ID)
		}
	}
}

func (g *gopls) diagnose(file string) string {
	return g.ask("tools/call", args{"name": "go_diagnostics", "arguments": args{"files": []string{file}}})
}

// pair gives each side a copy of golang.org/x/tools, and empty caches.
func pair(b *testing.B) (ours, theirs *world) {
	both := make([]*world, 2)
	for i := range both {
		root, top := testenv.CopyTools(b), testenv.Project(b, map[string]string{"home/.keep": ""})
		testenv.Commit(b, root)
		both[i] = worldAt(b, top, root)
		both[i].setenv("GOCACHE="+filepath.Join(top, "cache"), "GOPLSCACHE="+filepath.Join(top, "gopls"), "GOPROXY=off")
	}
	return both[0], both[1]
}

const inspectorFile = "go/ast/inspector/inspector.go"

// An experiment edits one file on both sides. No text is used twice, so neither side can answer from a cache.
type experiment struct {
	ours, theirs *world
	gopls        *gopls
	original     string
	edits        int
}

func (e *experiment) write(w *world, text string) error {
	return os.WriteFile(filepath.Join(w.root, inspectorFile), []byte(text), 0o644)
}

// step times one edit on each side. Ours is all three hook processes that Claude Code runs around an Edit.
func (e *experiment) step(old, now string) (ours, theirs time.Duration, ourText, theirText string) {
	e.edits++
	text := strings.Replace(e.original, old, strings.ReplaceAll(now, "#", strconv.Itoa(e.edits)), 1) + fmt.Sprintf("// %d\n", e.edits)
	call := playhost.NewCall("Edit", args{"file_path": filepath.Join(e.ours.root, inspectorFile)})
	start := time.Now()
	ourText = e.ours.heard(e.ours.Do(call, func() error { return e.write(e.ours, text) })).text
	ours, start = time.Since(start), time.Now()
	if e.gopls == nil {
		e.gopls = startGopls(e.ours.t.(*testing.B), e.theirs)
	}
	e.ours.must(e.write(e.theirs, text))
	theirText = e.gopls.diagnose(filepath.Join(e.theirs.root, inspectorFile))
	theirs = time.Since(start)
	e.quiesce()
	return ours, theirs, ourText, theirText
}

// quiesce waits until gopls stops using the processor, so that its background work is not on our clock.
func (e *experiment) quiesce() {
	used := func() string {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", e.gopls.cmd.Process.Pid))
		if fields := strings.Fields(string(stat)); len(fields) > 15 {
			return fields[13] + " " + fields[14]
		}
		return ""
	}
	for before := "?"; before != used(); time.Sleep(200 * time.Millisecond) {
		before = used()
	}
}

const signature = "func New(files []*ast.File) *Inspector {"

func (e *experiment) widen(b *testing.B) (ours, theirs time.Duration) {
	ours, theirs, ourText, theirText := e.step(signature, "func New(files []*ast.File, extra# int) *Inspector {")
	places := len(regexp.MustCompile(`\.go:\d+:\d+`).FindAllString(ourText, -1)) - 1 // the first is the declaration
	if want := strings.Count(theirText, "not enough arguments"); want < 30 || places != want || strings.Contains(ourText, "more in") {
		b.Fatalf("we named %d places and gopls %d:\n%s\n%s", places, want, ourText, theirText)
	}
	b.ReportMetric(float64(places), "places")
	return ours, theirs
}

func compare(b *testing.B, once func() (ours, theirs time.Duration)) {
	var ours, theirs []time.Duration
	for b.Loop() {
		o, t := once()
		ours, theirs = append(ours, o), append(theirs, t)
	}
	median := func(list []time.Duration) float64 { slices.Sort(list); return list[len(list)/2].Seconds() * 1000 }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "squiggle-ms")
	b.ReportMetric(median(theirs), "gopls-ms")
	b.ReportMetric(median(theirs)/median(ours), "times-faster")
}

func newExperiment(b *testing.B) *experiment {
	e := &experiment{}
	e.ours, e.theirs = pair(b)
	e.original = e.ours.read(inspectorFile).says(signature).text
	return e
}

// BenchmarkAgainstGopls takes a count, as in -benchtime 15x.
func BenchmarkAgainstGopls(b *testing.B) {
	e := newExperiment(b)
	e.ours.event("SessionStart")
	e.step(signature, signature)
	b.Run("signature", func(b *testing.B) {
		compare(b, func() (ours, theirs time.Duration) {
			defer e.step(signature, signature)
			return e.widen(b)
		})
	})
	b.Run("body", func(b *testing.B) {
		compare(b, func() (ours, theirs time.Duration) {
			ours, theirs, ourText, theirText := e.step(signature, signature+"\n\t_ = #")
			if ourText != "" || strings.Contains(theirText, "[Error]") {
				b.Fatalf("a clean edit gave:\n%s\n%s", ourText, theirText)
			}
			return ours, theirs
		})
		for name, pid := range map[string]int{"squiggle": e.ours.daemonPid(), "gopls": e.gopls.cmd.Process.Pid} {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			if match := regexp.MustCompile(`VmRSS:\s+(\d+)`).FindSubmatch(status); match != nil {
				kilobytes, _ := strconv.Atoi(string(match[1]))
				b.ReportMetric(float64(kilobytes>>10), name+"-MiB")
			}
		}
	})
}

// BenchmarkFirstAnswer times a signature change from no process and empty caches.
func BenchmarkFirstAnswer(b *testing.B) {
	compare(b, func() (ours, theirs time.Duration) {
		e := newExperiment(b)
		defer e.ours.squiggle(0, "daemon", "stop")
		return e.widen(b)
	})
}
