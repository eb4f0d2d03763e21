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
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/host/fakehost"
	"squiggle/internal/host/install"
	"squiggle/internal/host/manifest"
	"squiggle/internal/message"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// timeout is the longest wait for any program.
const timeout = 30 * time.Second

// probe plays a command that breaks a file, through a wiring, and expects the error to be reported.
// The file is JSON, whose checker needs no toolchain.
func (h exam) probe(ctx context.Context, w install.Source) error {
	top, err := os.MkdirTemp("", "squiggle-doctor-")
	if err != nil {
		return message.From(err).WithHelp("set TMPDIR to a folder that can be written")
	}
	defer os.RemoveAll(top)
	root := filepath.Join(fspath.Real(top), "project")
	// With a .git of its own, it is a workspace even where the temporary folder lies in another.
	write := func(text string) error { return os.WriteFile(filepath.Join(root, "probe.json"), []byte(text), 0o600) }
	if err := errors.Join(os.Mkdir(root, 0o700), write("[1]\n")); err != nil {
		return err
	}
	_, _ = run(ctx, root, wire.ToolchainEnv(), nil, "git", "init", "-q") // where there is no git, the project folder decides
	env := append(os.Environ(), "SQUIGGLE_HOME="+filepath.Join(top, "state"), host.ProjectVariable+"="+root,
		"SQUIGGLE_WAIT=15s", "SQUIGGLE_OFF=")
	if w.Plugin != nil && w.Plugin.Data != "" {
		env = append(env, h.Plugin.Data+"="+w.Plugin.Data)
	}
	//nolint:errcheck // the daemon also exits once its workspace is gone
	defer run(context.WithoutCancel(ctx), root, env, nil, wire.Program(), "daemon", "stop")

	send := func(event string) (fakehost.Reply, error) {
		payload := fmt.Appendf(nil, `{"hook_event_name":%q,"session_id":%q,"cwd":%s,%s,"tool_input":{"command":"make"}}`,
			event, filepath.Base(top), manifest.Literal(root), h.Wiring.ShellCall)
		output, err := run(ctx, root, env, payload, h.Argv(w.Command)...)
		if err != nil {
			return fakehost.Reply{}, err
		}
		return fakehost.ParseReply(output)
	}
	first, err := send(h.Events.BeforeCall)
	if err = cmp.Or(err, write("[1\n")); err != nil {
		return err
	}
	second, err := send(h.Events.AfterCall)
	if err != nil || strings.Contains(second.Model, "probe.json:") {
		return err
	}
	if said := cmp.Or(second.User, first.User, second.Model, first.Model); said != "" {
		return message.New("the reply was: %s", said).WithHelp("fix the cause that the reply names")
	}
	return errors.New("there was no reply")
}

func run(ctx context.Context, dir string, env []string, input []byte, argv ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = dir, env, bytes.NewReader(input), &stderr, time.Second
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("there was no answer in %v", timeout)
	} else if err != nil {
		return nil, fmt.Errorf("%w %s", err, words.Line(stderr.String(), 200))
	}
	return bytes.TrimSpace(out), nil
}

// versionOf gives "" for a program that does not say.
func versionOf(ctx context.Context, program string) string {
	out, _ := run(ctx, "", nil, nil, program, "version")
	if fields := strings.Fields(string(out)); len(fields) > 1 && fields[0] == "squiggle" {
		return fields[1]
	}
	return ""
}

// query starts a JSON-RPC server, initializes it, and sends it one request. It decodes both results into one value.
// Each message is JSON.
func query[T any](ctx context.Context, argv []string, initialize, initialized, request string) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	server, err := fakehost.Start(ctx, exec.CommandContext(ctx, argv[0], argv[1:]...))
	if err != nil {
		return result, err
	}
	defer server.Close()
	for _, messages := range [][]json.RawMessage{{[]byte(initialize)}, {[]byte(initialized), []byte(request)}} {
		answer, err := server.Exchange(messages...)
		if err != nil {
			return result, err
		}
		if json.Unmarshal(answer, &result) != nil {
			return result, errors.New("its answer is of an unknown form")
		}
	}
	return result, nil
}

var clientInfo = `"clientInfo":{"name":"squiggle-doctor","version":"` + wire.Version + `"}`

// handshake starts an MCP server, as a host does.
func handshake(ctx context.Context, c install.Command) (version string, tools int, err error) {
	result, err := query[struct {
		ServerInfo struct{ Version string }
		Tools      []struct{ Name string }
	}](ctx, append([]string{c.Command}, c.Args...),
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},`+clientInfo+`}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`, `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	return result.ServerInfo.Version, len(result.Tools), err
}

// approval asks the host which of our hooks it will run, since only it can tell whether an approval still holds.
func (h exam) approval(ctx context.Context) {
	result, err := query[struct {
		Data []struct {
			Hooks []struct {
				Command, TrustStatus string
				Enabled              bool
			}
			Warnings []string
		}
	}](ctx, h.Wiring.AppServer.Words(), `{"id":1,"method":"initialize","params":{`+clientInfo+`}}`, `{"method":"initialized"}`,
		`{"id":2,"method":"hooks/list","params":{"cwds":[`+manifest.Literal(h.root)+`]}}`)
	if err != nil || len(result.Data) == 0 {
		h.add(Note, "approval", h.Title+" could not be asked whether the hooks are approved; it skips those that are not",
			h.Wiring.Approval)
		return
	}
	var ours, skipped int
	for _, hook := range result.Data[0].Hooks {
		if strings.Contains(hook.Command, manifest.Name) {
			ours++
			if !hook.Enabled || hook.TrustStatus != "trusted" && hook.TrustStatus != "managed" {
				skipped++
			}
		}
	}
	switch warnings := result.Data[0].Warnings; {
	case ours == 0 && len(warnings) > 0:
		h.add(Problem, "approval", h.Title+" does not load the hooks: "+strings.Join(warnings, "; "), "fix that file")
	case ours == 0:
		h.add(Problem, "approval", h.Title+" does not load the hooks", "start `"+h.Name+"` here and trust the folder")
	case skipped > 0:
		h.add(Problem, "approval", h.Title+" skips "+words.Count(skipped, "hook")+" that you have not approved", h.Wiring.Approval)
	default:
		h.add(OK, "approval", "you have approved the hooks", "")
	}
}
