// Package demo shows squiggle's main job. A script plays the agent and its
// host; the hook, the MCP server and the daemon are the real ones.
package demo

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"squiggle/internal/host"
	"squiggle/internal/host/fakehost"
	"squiggle/internal/wire"
)

//go:embed project.txtar
var project []byte

// Run plays the script in a scratch folder, which it then removes.
func Run(ctx context.Context, out io.Writer) (err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the demo checks Go code, and the go command is not on PATH")
	}
	scratch, err := os.MkdirTemp("", "squiggle-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	root := filepath.Join(scratch, "shop")
	files, err := txtar.FS(txtar.Parse(project))
	if err == nil {
		err = os.CopyFS(root, files)
	}
	if err != nil {
		return err
	}
	agent := fakehost.Host{
		Hook: []string{wire.Program(), "hook"}, Program: wire.Program(), Session: "demo", Cwd: root, Mode: "acceptEdits", Batches: true,
		Env: append(wire.ToolchainEnv(), "SQUIGGLE_HOME="+filepath.Join(scratch, "state"), "SQUIGGLE_WAIT=1m", host.ProjectVariable+"="+root),
	}
	defer func() { err = errors.Join(err, agent.Command(agent.Program, "daemon", "stop").Run()) }()
	server, err := agent.Serve()
	if err != nil {
		return err
	}
	defer server.Close()
	if _, err := agent.Send(fakehost.Event{Name: "SessionStart"}); err != nil {
		return err
	}

	fmt.Fprintln(out, "A script plays an agent in a small Go project. legacy/legacy.go was broken before it came.")
	for i, step := range script(agent, server) {
		start := time.Now()
		told, err := step.do()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		told = strings.ReplaceAll(cmp.Or(told, "(squiggle says nothing)"), "\n", "\n    ")
		fmt.Fprintf(out, "\n%d. %s (%d ms)\n\n    %s\n", i+1, step.title, time.Since(start).Milliseconds(), told)
	}
	return nil
}

type step struct {
	title string
	do    func() (string, error)
}

func script(agent fakehost.Host, server *fakehost.Server) []step {
	edit := func(path, old, now string) func() (string, error) {
		return func() (string, error) { return agent.Edit(path, old, now) }
	}
	stop := func() (string, error) {
		reply, err := agent.Send(fakehost.Event{Name: "Stop"})
		return reply.Model, err
	}
	return []step{
		{"It makes a harmless edit", edit("store/store.go", "the name stored", "the name kept")},
		{"It sends an edit with spaces where the file has a tab",
			edit("store/store.go", "    return strings.ToUpper(id)", "    return strings.ToLower(id)")},
		{"It adds a parameter to store.Lookup", edit("store/store.go", "Lookup(id string)", "Lookup(id string, limit int)")},
		{"It says that it is done", stop},
		{"It fixes one caller through the shell", func() (string, error) {
			return agent.Do(fakehost.Bash(`sed -i 's/"all"/"all", 10/' cmd/sync/main.go`), func() error {
				return replaceIn(filepath.Join(agent.Cwd, "cmd", "sync", "main.go"), `"all"`, `"all", 10`) // not every system has sed
			})
		}},
		{"It fixes the other two with squiggle's edit_file", func() (string, error) {
			result, err := agent.Tool(server, fakehost.NewCall("edit_file", map[string][]fakehost.Replacement{"edits": {
				{Path: "api/api.go", Old: "Lookup(id)", New: "Lookup(id, 1)"},
				{Path: "api/api_test.go", Old: `Lookup("a")`, New: `Lookup("a", 1)`},
			}}))
			return result.Text, err
		}},
		{"It says that it is done, and is", stop},
	}
}

func replaceIn(name, old, now string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return os.WriteFile(name, []byte(strings.Replace(string(text), old, now, 1)), 0o644)
}
