package doctor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/host/install"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// patience is the longest wait for any program.
const patience = 30 * time.Second

// An advice is a failure that came with its own remedy.
type advice struct{ fact, help string }

func (a advice) Error() string { return a.fact }

// A payload is an event about a shell command, in the form that all three hosts share.
type payload struct {
	Event   string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Cwd     string `json:"cwd"`
	Tool    string `json:"tool_name"`
	Input   struct {
		Command string `json:"command"`
	} `json:"tool_input"`
	Call      string `json:"tool_use_id,omitempty"`
	Turn      string `json:"turn_id,omitempty"`
	Timestamp string `json:"timestamp,omitempty"`
}

// payloads gives the events before and after a command.
func (h host) payloads(cwd string) (before, after payload) {
	before = payload{Event: "PreToolUse", Session: filepath.Base(filepath.Dir(cwd)), Cwd: cwd, Tool: "Bash", Call: "doctor"}
	before.Input.Command = "make"
	last := "PostToolUse"
	switch h.Name {
	case "codex":
		before.Turn = "doctor"
	case "gemini":
		before.Event, last, before.Tool, before.Call, before.Timestamp = "BeforeTool", "AfterTool", "run_shell_command", "", time.Now().Format(time.RFC3339)
	}
	after = before
	after.Event = last
	return before, after
}

// probe plays a command that breaks a file, through a wiring, and expects to hear of it.
// The file is JSON, whose checker needs no toolchain.
func (h host) probe(ctx context.Context, w install.HookWiring) error {
	top, err := os.MkdirTemp("", "squiggle-doctor-")
	if err != nil {
		return advice{err.Error(), "set TMPDIR to a folder that can be written"}
	}
	defer os.RemoveAll(top)
	root := filepath.Join(fspath.Real(top), "project")
	// With a .git of its own, it is a workspace even where the temporary folder lies in another.
	if err := errors.Join(os.Mkdir(root, 0o700), os.WriteFile(filepath.Join(root, "probe.json"), []byte("[1]\n"), 0o600)); err != nil {
		return err
	}
	init := exec.CommandContext(ctx, "git", "init", "-q")
	init.Dir, init.Env = root, wire.ToolchainEnv()
	_ = init.Run() // where there is no git, the project folder decides
	env := append(os.Environ(), "SQUIGGLE_HOME="+filepath.Join(top, "state"), "CLAUDE_PROJECT_DIR="+root, "SQUIGGLE_WAIT=15s", "SQUIGGLE_OFF=")
	if p := w.Plugin; p != nil {
		env = append(env, "CLAUDE_PLUGIN_ROOT="+p.Root, "CLAUDE_PLUGIN_DATA="+p.Data)
	}
	defer run(context.WithoutCancel(ctx), root, env, nil, wire.Program(), "daemon", "stop") //nolint:errcheck // it also leaves once its workspace is gone

	send := func(p payload) (string, error) {
		input, _ := json.Marshal(p) // strings cannot fail
		return run(ctx, root, env, input, argv(w.Command)...)
	}
	before, after := h.payloads(root)
	first, err := send(before)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(root, "probe.json"), []byte("[1\n"), 0o600); err != nil {
		return err
	}
	second, err := send(after)
	if err != nil {
		return err
	}
	return judge(first, second)
}

func judge(before, after string) error {
	var reply struct {
		Person   string                             `json:"systemMessage"`
		Specific struct{ AdditionalContext string } `json:"hookSpecificOutput"`
	}
	for _, text := range []string{before, after} {
		if text != "" && json.Unmarshal([]byte(text), &reply) != nil {
			return fmt.Errorf("the reply is not JSON: %s", words.Line(text, 200))
		}
	}
	if strings.Contains(reply.Specific.AdditionalContext, "probe.json:") {
		return nil
	}
	said := strings.TrimPrefix(cmp.Or(reply.Person, reply.Specific.AdditionalContext, "there was no reply"), "squiggle: not checked: ")
	if fact, help, ok := strings.Cut(said, "\nhelp: "); ok {
		return advice{fact, help}
	}
	return errors.New(said)
}

// argv runs a command as a host does.
func argv(c install.Command) []string {
	switch {
	case c.Args != nil:
		return append([]string{c.Command}, c.Args...)
	case runtime.GOOS != "windows":
		return []string{"sh", "-c", c.Command}
	case strings.HasPrefix(c.Command, "& "):
		return []string{"powershell", "-NoProfile", "-Command", c.Command}
	}
	return []string{"cmd", "/c", c.Command}
}

func run(ctx context.Context, dir string, env []string, input []byte, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = dir, env, bytes.NewReader(input), &stderr, time.Second
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", fmt.Errorf("there was no answer in %v", patience)
	} else if err != nil {
		return "", fmt.Errorf("%w %s", err, words.Line(stderr.String(), 200))
	}
	return strings.TrimSpace(string(out)), nil
}

// versionOf gives "" for a program that does not say.
func versionOf(ctx context.Context, program string) string {
	out, _ := run(ctx, "", nil, nil, program, "version")
	if fields := strings.Fields(out); len(fields) > 1 && fields[0] == "squiggle" {
		return fields[1]
	}
	return ""
}
