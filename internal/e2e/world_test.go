package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

var (
	bin     string   // holds both programs
	goCache []string // keeps the go command's caches under a scratch home
)

func TestMain(m *testing.M) {
	if os.Getenv(insideVariable) != "" {
		os.Exit(insideNamespace())
	}
	var err error
	if bin, err = os.MkdirTemp("", "squiggle-bin-"); err == nil {
		_, err = testenv.Go("../..", "build", "-o", bin+string(filepath.Separator), "./cmd/...")
	}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOTOOLCHAIN"} {
		value, _ := testenv.Go(".", "env", name)
		goCache = append(goCache, name+"="+value)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	os.RemoveAll(bin)
	os.Exit(status)
}

// touchSources shows go test's cache that the results depend on the programs' files, which no import does.
var touchSources = sync.OnceFunc(func() {
	_ = filepath.Walk("../..", func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Name() == ".git" && info.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
})

var shop = map[string]string{
	"go.mod":    "module example.com/shop\n\ngo 1.22\n",
	"README.md": "# shop\n",
	"store/store.go": `package store

import "strings"

// Lookup finds a name.
func Lookup(id string) string {
	return strings.ToUpper(id)
}
`,
	"api/api.go": `package api

import "example.com/shop/store"

func Name(id string) string {
	return store.Lookup(id)
}
`,
	"web/web.go": "package web\n\nimport \"example.com/shop/store\"\n\nvar Title = store.Lookup(\"title\")\n",
	"old/old.go": "package old\n\nfunc A() int {\n\treturn missing\n}\n",
}

func with(files map[string]string, more ...string) map[string]string {
	files = maps.Clone(files)
	for i := 0; i < len(more); i += 2 {
		files[more[i]] = more[i+1]
	}
	return files
}

// A world is one agent in a scratch project, with a home and a state folder of its own.
type world struct {
	fakehost.Host
	t         testing.TB
	top, root string
}

// newWorld commits files in a new repository.
func newWorld(t testing.TB, files map[string]string) *world {
	w := newPlainWorld(t, files)
	testenv.Commit(t, w.root)
	return w
}

func newPlainWorld(t testing.TB, files map[string]string) *world {
	// In a new home the go command starts a child for its telemetry, which would write there while the home is removed.
	top := testenv.Project(t, map[string]string{"home/.keep": "", "home/.config/go/telemetry/mode": "off", "my project/.keep": ""})
	testenv.Write(t, filepath.Join(top, "my project"), files)
	return worldAt(t, top, filepath.Join(top, "my project"))
}

func worldAt(t testing.TB, top, root string) *world {
	touchSources()
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	home, _ := os.UserHomeDir()
	w := &world{t: t, top: top, root: root, Host: fakehost.Host{
		Hook: []string{filepath.Join(bin, "squiggle-hook")}, Program: filepath.Join(bin, "squiggle"),
		Session: "a", Cwd: root, Mode: "acceptEdits", Batches: true,
	}}
	w.setenv(goCache...)
	w.setenv(testenv.GitEnv...)
	w.setenv("PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")) // messages name a program that is not there by its path
	w.setenv(testenv.Home(filepath.Join(top, "home"))...)
	w.setenv("RUSTUP_HOME="+filepath.Join(home, ".rustup"),
		"CLAUDE_PROJECT_DIR="+root, "SQUIGGLE_HOME="+filepath.Join(top, "state"), "SQUIGGLE_WAIT=2m")
	w.stopAtEnd()
	return w
}

func (w *world) stopAtEnd() {
	w.t.Cleanup(func() { _ = w.Command(filepath.Join(bin, "squiggle"), "daemon", "stop").Run() })
}

func (w *world) setenv(entries ...string) { w.Env = append(w.Env[:len(w.Env):len(w.Env)], entries...) }

// as gives another agent in the same project.
func (w *world) as(session, agent string) *world {
	other := *w
	other.Session, other.Agent = session, agent
	return &other
}

// in gives the same agent in another folder.
func (w *world) in(dir string) *world {
	other := *w
	other.Cwd = filepath.Join(w.root, dir)
	other.stopAtEnd()
	return &other
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// A heard is a text that reached the model or the person.
type heard struct {
	t    testing.TB
	text string
}

// says takes texts that must be there, and with a leading "!" ones that must not. Line 1 is not found in line 12.
func (h heard) says(texts ...string) heard {
	h.t.Helper()
	for _, text := range texts {
		text, absent := strings.CutPrefix(text, "!")
		pattern := regexp.QuoteMeta(text)
		if last := text[len(text)-1]; '0' <= last && last <= '9' {
			pattern += `(\D|$)`
		}
		if regexp.MustCompile(pattern).MatchString(h.text) == absent {
			h.t.Fatalf("wrong about %q (should be absent: %v); heard:\n%s", text, absent, h.text)
		}
	}
	return h
}

func (h heard) silent() {
	h.t.Helper()
	if h.text != "" {
		h.t.Fatalf("should be silent; heard:\n%s", h.text)
	}
}

func (w *world) heard(text string, err error) heard {
	w.t.Helper()
	w.must(err)
	return heard{w.t, text}
}

func (w *world) edit(path, old, now string) heard {
	w.t.Helper()
	return w.heard(w.Edit(path, old, now))
}

func (w *world) widen() heard {
	w.t.Helper()
	return w.edit("store/store.go", "Lookup(id string)", "Lookup(id string, limit int)")
}

// touch makes a change that no checker cares about.
func (w *world) touch() heard {
	w.t.Helper()
	return w.shell("echo more >> README.md")
}

// person runs a command with no hooks around it.
func (w *world) person(command string) string {
	w.t.Helper()
	out, err := w.Command(testenv.Tool(w.t, "sh"), "-ec", command).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func (w *world) shell(command string) heard {
	w.t.Helper()
	return w.heard(w.Do(fakehost.Bash(command), func() error { w.person(command); return nil }))
}

// rename is a command that breaks both callers.
const rename = "sed -i.bak 's/func Lookup/func Find/' store/store.go; rm store/store.go.bak"

func (w *world) send(e fakehost.Event) fakehost.Reply {
	w.t.Helper()
	reply, err := w.Send(e)
	w.must(err)
	return reply
}

func (w *world) event(name string) heard {
	w.t.Helper()
	return heard{w.t, w.send(fakehost.Event{Name: name}).Model}
}

// begin sends the event before a call, and returns what sends those after it.
func (w *world) begin(call fakehost.Call) (end func() heard) {
	w.t.Helper()
	w.send(fakehost.Event{Name: "PreToolUse", Call: call})
	return func() heard {
		w.t.Helper()
		text := w.send(fakehost.Event{Name: "PostToolUse", Call: call}).Model
		return heard{w.t, text + w.send(fakehost.Event{Name: "PostToolBatch", Calls: []fakehost.Call{call}}).Model}
	}
}

// squiggle runs a command, which must end with a given status.
func (w *world) squiggle(status int, args ...string) heard {
	w.t.Helper()
	cmd := w.Command(append([]string{w.Program}, args...)...)
	out, err := cmd.CombinedOutput()
	if _, exited := err.(*exec.ExitError); err != nil && !exited || cmd.ProcessState.ExitCode() != status {
		w.t.Fatalf("squiggle %s: %v, want status %d\n%s", strings.Join(args, " "), err, status, out)
	}
	return heard{w.t, string(out)}
}

func (w *world) daemonPid() int {
	w.t.Helper()
	match := regexp.MustCompile(`pid +(\d+)`).FindStringSubmatch(w.squiggle(0, "daemon", "status").says("pid").text)
	pid, _ := strconv.Atoi(match[1])
	return pid
}

func (w *world) killDaemon() {
	w.t.Helper()
	process, err := os.FindProcess(w.daemonPid())
	w.must(err)
	w.must(process.Kill())
}

func (w *world) read(path string) heard {
	w.t.Helper()
	text, err := os.ReadFile(filepath.Join(w.Cwd, path))
	return w.heard(string(text), err)
}

func (w *world) hasText(path, want string) {
	w.t.Helper()
	if got := w.read(path).text; got != want {
		w.t.Fatalf("%s has %q, want %q", path, got, want)
	}
}

func (w *world) serve() *fakehost.Server {
	w.t.Helper()
	s, err := w.Serve()
	w.must(err)
	w.t.Cleanup(func() { s.Close() })
	return s
}

type args = map[string]any

// tool calls one of ours with no hooks around it. The text of a failure starts with "error: ".
func (w *world) tool(s *fakehost.Server, name string, arguments args) heard {
	w.t.Helper()
	result, err := s.Call(fakehost.NewCall(name, arguments))
	if err == nil && result.Failed != strings.HasPrefix(result.Text, "error: ") {
		w.t.Fatalf("isError is %v for %q", result.Failed, result.Text)
	}
	return w.heard(result.Text, err)
}

func (w *world) hookedTool(s *fakehost.Server, name string, arguments args) heard {
	w.t.Helper()
	result, err := w.Tool(s, fakehost.NewCall(name, arguments))
	return w.heard(result.Text, err)
}

func change(path, old, now string) args {
	return args{"file_path": path, "old_string": old, "new_string": now}
}
