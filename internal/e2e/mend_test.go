package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"squiggle/internal/testenv"
)

// claudeWithModule runs a plugin that has only the hook module, and a launcher.
func (w *world) claudeWithModule(launcher string) func(map[string][]turn, ...string) hostRun {
	module, err := os.ReadFile("../../hooks/register.ts")
	w.must(err)
	plugin := filepath.Join(w.top, "plugin")
	testenv.Write(w.t, plugin, map[string]string{
		".claude-plugin/plugin.json": `{"name": "squiggle"}`, "hooks/hooks.json": `{"modules": ["./register.ts"]}`, "hooks/register.ts": string(module),
	})
	w.must(testenv.WriteFile(filepath.Join(plugin, "hooks/launch"), launcher, 0o600))
	return func(lanes map[string][]turn, arguments ...string) hostRun {
		return w.claude(lanes, append([]string{"-p", "go on", "--plugin-dir", plugin}, arguments...)...)
	}
}

var ragged = map[string]string{
	"a.py":    "def f(x):\n\tif x:  \n\t\treturn 1\n\treturn 2\n",
	"crlf.py": "def g():\r\n\tone()\r\n\ttwo()\r\n",
	"twin.py": "def f():\n\tgo()\ndef g():\n\tgo()\n",
	"keep.py": "def f():\n\tcherry()\n",
}

func TestClaudeCodesEditIsMended(t *testing.T) {
	w := newWorld(t, with(ragged, ".claude/settings.json", `{"permissions": {"deny": ["Edit(./keep.py)"]}}`))
	read := func(name string) toolUse { return toolUse{"Read", args{"file_path": filepath.Join(w.root, name)}} }
	edit := func(name, old, now string) turn { return use("Edit", change(filepath.Join(w.root, name), old, now)) }
	w.follow([]hostStep{
		{turn{read("a.py"), read("crlf.py"), read("twin.py"), read("keep.py")}, nil},
		{edit("a.py", "return 2", "return 3"), []string{"updated successfully", "!squiggle"}},
		{edit("a.py", "    if x:\n        return 1", "    if x:\n        log('$&')\n        return 1"), []string{"updated successfully", "squiggle: old_string matched a.py:3", "indentation"}},
		{edit("crlf.py", "    one()\n", ""), []string{"updated successfully", "crlf.py:2"}},
		{edit("a.py", "    return 4", "    return 5"), []string{"not found", "!squiggle"}},
		{edit("twin.py", "    go()", "    stop()"), []string{"not found", "!squiggle"}},
		{edit("keep.py", "    cherry()", "    plum()"), []string{"denied", "!squiggle", "!\tcherry"}},
	}, w.claudeWithModule(`shift; echo run >> "$HOME/runs"; exec squiggle-hook "$@"`), "--permission-mode", "acceptEdits")
	for name, want := range with(ragged, "a.py", "def f(x):\n\tif x:  \n\t\tlog('$&')\n\t\treturn 1\n\treturn 3\n", "crlf.py", "def g():\r\n\ttwo()\r\n") {
		if got := w.read(name).text; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if runs := w.read("../home/runs").text; runs != "run\nrun\nrun\nrun\n" {
		t.Errorf("the module should start a process for each of the 4 misses, and for nothing else: %q", runs)
	}
}

func TestAMendedEditIsStillTheHosts(t *testing.T) {
	for name, c := range map[string]struct{ launcher, mode, says string }{
		"no permission":   {`shift; exec squiggle-hook "$@"`, "default", "permission"},
		"broken launcher": {"echo '{not json'; exit 2", "acceptEdits", "not found"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, ragged)
			path := filepath.Join(w.root, "keep.py")
			w.follow([]hostStep{
				{use("Read", args{"file_path": path}), nil},
				{use("Edit", change(path, "    cherry()", "    plum()")), []string{c.says, "!squiggle"}},
			}, w.claudeWithModule(c.launcher), "--permission-mode", c.mode)
			w.read("keep.py").says("cherry")
		})
	}
}

func TestMendingIsRefused(t *testing.T) {
	w := newWorld(t, ragged)
	mend := func(path string) heard {
		payload, _ := json.Marshal(args{"hook_event_name": "SquiggleMend", "session_id": "a", "cwd": w.root, "tool_input": change(path, "    cherry()", "    plum()")})
		return w.rawHook(string(payload), w.Hook...)
	}
	mend("keep.py").says(`"new_string":"\tplum()\n"`)
	mend("absent.py").silent()
	for name, settings := range map[string]string{
		".claude/settings.json": `{"permissions": {"deny": ["Read(./keep.py)"]}}`,
		".squiggle.toml":        "[edit]\nmend = false\n",
	} {
		testenv.Write(t, w.root, map[string]string{name: settings})
		mend("keep.py").silent()
		w.must(os.Remove(filepath.Join(w.root, name)))
		mend("keep.py").says("plum")
	}
	w.setenv("SQUIGGLE_OFF=1")
	mend("keep.py").silent()
}
