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
	"strconv"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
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

// A subject is a project, and a function in it to edit.
type subject struct {
	// copy makes the project in a new folder.
	copy func(testing.TB) string
	file string
	// signature is the function's first line, which has parameters and ends with the brace.
	signature string
}

var xtools = subject{testenv.CopyTools, "go/ast/inspector/inspector.go", "func New(files []*ast.File) *Inspector {"}

// An experiment edits one file on both sides, each of which has its own copy and starts with empty caches.
// No text is used twice, so neither side can answer from a cache.
type experiment struct {
	subject
	b            *testing.B
	ours, theirs *world
	gopls        *gopls
	original     string
	edits        int
}

func newExperiment(b *testing.B, s subject) *experiment {
	side := func() *world {
		root, top := s.copy(b), testenv.Project(b, map[string]string{"home/.keep": ""})
		testenv.Commit(b, root)
		w := worldAt(b, top, root)
		w.setenv("GOCACHE="+filepath.Join(top, "cache"), "GOPLSCACHE="+filepath.Join(top, "gopls"), "GOPROXY=off", "SQUIGGLE_WAIT=20m")
		return w
	}
	e := &experiment{subject: s, b: b, ours: side(), theirs: side()}
	e.original = e.ours.read(s.file).says(s.signature).text
	return e
}

// next gives the file with another first line of the function, in which # stands for a new number.
func (e *experiment) next(line string) string {
	e.edits++
	return strings.Replace(e.original, e.signature, strings.ReplaceAll(line, "#", strconv.Itoa(e.edits)), 1) + fmt.Sprintf("// %d\n", e.edits)
}

func (e *experiment) widened() string {
	return e.next(strings.Replace(e.signature, "(", "(extra# int, ", 1))
}
func (e *experiment) clean() string { return e.next(e.signature + "\n\t_ = #") }

// ourStep is the write, and all the hook processes that the host runs around an Edit.
func (e *experiment) ourStep(text string) (took time.Duration, told string) {
	path := filepath.Join(e.ours.root, e.file)
	call, start := fakehost.NewCall("Edit", args{"file_path": path}), time.Now()
	told = e.ours.heard(e.ours.Do(call, func() error { return os.WriteFile(path, []byte(text), 0o644) })).text
	return time.Since(start), told
}

func (e *experiment) theirStep(text string) (took time.Duration, told string) {
	path, start := filepath.Join(e.theirs.root, e.file), time.Now()
	if e.gopls == nil {
		e.gopls = startGopls(e.b, e.theirs)
	}
	e.theirs.must(os.WriteFile(path, []byte(text), 0o644))
	told = e.gopls.diagnose(path)
	return time.Since(start), told
}

// step times one edit on each side, and holds both to the same number of errors, which it returns.
func (e *experiment) step(text string) (t timing, errors int) {
	var ourText, theirText string
	t.ours, ourText = e.ourStep(text)
	quiesce(e.ours.daemonPid())
	t.theirs, theirText = e.theirStep(text)
	quiesce(e.gopls.cmd.Process.Pid)
	if match := regexp.MustCompile(`(\d+) new error`).FindStringSubmatch(ourText); match != nil {
		errors, _ = strconv.Atoi(match[1])
	}
	if want := brokenCalls(theirText); errors != want || strings.Contains(ourText, "not checked") {
		e.b.Fatalf("we found %d errors and gopls %d:\n%s\n%.3000s", errors, want, ourText, theirText)
	}
	return t, errors
}

// brokenCalls counts each place once, though gopls repeats it for a package's test variant.
func brokenCalls(diagnostics string) int {
	places, file := map[string]bool{}, ""
	for line := range strings.Lines(diagnostics) {
		if strings.HasPrefix(line, "File ") {
			file = line
		} else if strings.Contains(line, "not enough arguments") {
			places[file+line] = true
		}
	}
	return len(places)
}

// body times a clean edit of the function's body.
func (e *experiment) body() timing {
	t, _ := e.step(e.clean())
	return t
}

// widen times the adding of a parameter, and takes that back.
func (e *experiment) widen() (timing, int) {
	t, errors := e.step(e.widened())
	if errors == 0 {
		e.b.Fatal("the new parameter broke nothing")
	}
	e.body()
	return t, errors
}

// quiesce waits until a process stops using the processor, so that its background work is not on the other side's clock.
func quiesce(pid int) {
	used := func() string {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if fields := strings.Fields(string(stat)); len(fields) > 15 {
			return fields[13] + " " + fields[14]
		}
		return ""
	}
	for before := "?"; before != used(); time.Sleep(200 * time.Millisecond) {
		before = used()
	}
}

func residentMiB(pid int) (size float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if match := regexp.MustCompile(`VmRSS:\s+(\d+)`).FindSubmatch(status); match != nil {
		size, _ = strconv.ParseFloat(string(match[1]), 64)
	}
	return size / 1024
}
