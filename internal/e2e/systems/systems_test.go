// Package systems_test drives the built programs with no shell, so that it runs on every system and under Wine.
package systems_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// bin holds both programs. Under Wine, which has no go command, they are built beforehand.
var bin = os.Getenv("SQUIGGLE_TEST_PROGRAMS")

// Under the name of a checker, this program finds the word "bad" in the files that it is given.
func TestMain(m *testing.M) {
	if strings.HasPrefix(filepath.Base(os.Args[0]), "zig") {
		if text, _ := os.ReadFile(os.Args[len(os.Args)-1]); strings.Contains(string(text), "bad") {
			fmt.Printf("%s:1:1: error: it is bad\n", os.Args[len(os.Args)-1])
			os.Exit(1)
		}
		return
	}
	if bin == "" {
		bin, _ = os.MkdirTemp("", "squiggle-bin-")
		defer os.RemoveAll(bin)
		if _, err := testenv.Go("../../..", "build", "-o", bin+string(filepath.Separator), "./cmd/..."); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// A world is an agent in the folder "My Code" of a file system that ignores case.
type world struct {
	fakehost.Host
	t    *testing.T
	root string
}

func newWorld(t *testing.T, files map[string]string) *world {
	t.Parallel()
	root := filepath.Join(testenv.FoldingProject(t, nil), "My Code")
	home := testenv.Project(t, map[string]string{".config/go/telemetry/mode": "off"})
	testenv.Write(t, root, files)
	if _, err := exec.LookPath("git"); err == nil {
		testenv.Commit(t, root)
	}
	other := filepath.Join(filepath.Dir(root), "my code")
	if runtime.GOOS == "windows" {
		other = strings.ToLower(other[:1]) + other[1:]
	}
	w := &world{t: t, root: root, Host: fakehost.Host{
		Hook: []string{filepath.Join(bin, "squiggle-hook")}, Program: filepath.Join(bin, "squiggle"),
		Session: "a", Cwd: other, Mode: "acceptEdits", Batches: true,
	}}
	goCache, _ := testenv.Go(".", "env", "GOCACHE")
	w.Env = append(os.Environ(), "HOME="+home, "USERPROFILE="+home, "SQUIGGLE_HOME="+filepath.Join(home, "state"),
		"CLAUDE_PROJECT_DIR="+other, "GOCACHE="+goCache, "SQUIGGLE_WAIT=2m")
	t.Cleanup(func() { w.squiggle("daemon", "stop") })
	return w
}

func (w *world) squiggle(args ...string) string {
	out, _ := w.Command(append([]string{w.Program}, args...)...).CombinedOutput()
	return string(out)
}

// says gives a function that takes the result of a step, which must have a text, or be empty if that is.
func (w *world) says(want string) func(string, error) {
	return func(got string, err error) {
		w.t.Helper()
		if err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			w.t.Fatalf("want %q, got %q (%v)", want, got, err)
		}
	}
}

func (w *world) read(name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(w.root, name))
	return string(text), err
}

func (w *world) editFile(path, old, now string) (string, error) {
	server, err := w.Serve()
	if err != nil {
		return "", err
	}
	defer server.Close()
	result, err := server.Call(fakehost.NewCall("edit_file", fakehost.Replacement{Path: path, Old: old, New: now}))
	return result.Text, err
}

func TestASquiggleAnEditAndUndoThroughADaemon(t *testing.T) {
	files := map[string]string{"conf/a.json": `{"a": 1}`}
	for i := range 1100 { // enough for macOS and Windows to watch
		if runtime.GOOS != "linux" {
			files[fmt.Sprintf("docs/%d/%d.md", i%10, i)] = ""
		}
	}
	w := newWorld(t, files)
	w.says("")(w.Edit("conf/a.json", "1", "2"))
	w.says("conf/a.json:1")(w.Edit("CONF/A.json", "2}", "2,,}"))
	w.says("pid")(w.squiggle("daemon", "status"), nil)
	w.says("conf/a.json")(w.editFile("Conf/A.JSON", "2,,}", "3}"))
	w.says(`{"a": 3}`)(w.read("conf/a.json"))
	w.says("conf/a.json")(w.squiggle("undo", "conf/A.json"), nil)
	w.says(`{"a": 2,,}`)(w.read("conf/a.json"))
	w.says("docs/new.json:1")(w.Do(fakehost.Bash("make"), func() error {
		testenv.Write(t, w.root, map[string]string{"docs/new.json": "{"})
		return nil
	}))
	w.says("stopped")(w.squiggle("daemon", "stop"), nil)
}

func TestAGoFileUnderAnotherNameBreaksItsCaller(t *testing.T) {
	testenv.Tool(t, "go")
	w := newWorld(t, map[string]string{
		"go.mod": "module m\n\ngo 1.22\n", "a/a.go": "package a\n\nfunc F() {}\n", "b/b.go": "package b\n\nimport \"m/a\"\n\nvar _ = a.F\n",
	})
	w.says("b/b.go:5")(w.editFile("a/A.go", "func F", "func G"))
}

func TestTheGuardKnowsAFileByAnyName(t *testing.T) {
	w := newWorld(t, map[string]string{"notes/README.md": "old", ".env": "KEY=1"})
	testenv.Write(t, w.root, map[string]string{"notes/README.md": "the user's work", "cafe\u0301.txt": "more of it"})
	held := []string{"rm NOTES/readme.md", "cd Notes && rm Readme.MD", "cat .ENV", "rm -rf '../MY CODE'", "mv notes/README.md /dev/null"}
	if runtime.GOOS == "windows" {
		bash := "'/" + strings.ToLower(w.root[:1]) + filepath.ToSlash(w.root[2:]) + "'"
		held = append(held, "rm "+bash+"/notes/README.md", "rm "+bash+"/notes/*.md", "cd "+bash+"/notes; rm README.md", "cat "+bash+"/.env",
			`powershell -c 'Remove-Item notes\readme.md'`, `cmd //c 'del notes\*.md'`, "find notes -name '*.md' -delete")
	} else {
		held = append(held, "rm caf\u00e9.txt")
	}
	if _, err := exec.LookPath("git"); err == nil {
		held = append(held, "rm -rf .GIT")
	}
	for i, command := range append(held, "rm -f notes/other.md", "echo a > /dev/null", "rm -rf /tmp/nothing-there", "cat notes/readme.md") {
		reply, err := w.Send(fakehost.Event{Name: "PreToolUse", Call: fakehost.Bash(command)})
		if err != nil || (reply.Decision != "") != (i < len(held)) {
			t.Errorf("%s: %+v (%v)", command, reply, err)
		}
	}
}

func TestWithNoSandboxTheUserIsToldAndPassiveToolsRun(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("this system has a sandbox")
	}
	self, _ := os.ReadFile(os.Args[0])
	w := newWorld(t, map[string]string{"a.zig": "good"})
	w.Env = append(w.Env, "PATH="+testenv.Project(t, map[string]string{"zig.exe": string(self)})+";"+os.Getenv("PATH"))
	for _, want := range []string{"there is no sandbox on this system", ""} {
		reply, err := w.Send(fakehost.Event{Name: "SessionStart", Source: "startup"})
		w.says(want)(reply.User, err)
	}
	w.says("a.zig:1:1")(w.Edit("a.zig", "good", "bad"))
}
