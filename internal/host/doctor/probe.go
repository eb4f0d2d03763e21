package doctor

import (
	"bytes"
	"cmp"
	"context"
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
	if err := errors.Join(os.Mkdir(root, 0o700), os.WriteFile(filepath.Join(root, "probe.json"), []byte("[1]\n"), 0o600)); err != nil {
		return err
	}
	init := exec.CommandContext(ctx, "git", "init", "-q")
	init.Dir, init.Env = root, wire.ToolchainEnv()
	_ = init.Run() // where there is no git, the project folder decides
	env := append(os.Environ(), "SQUIGGLE_HOME="+filepath.Join(top, "state"), host.ProjectVariable+"="+root, "SQUIGGLE_WAIT=15s", "SQUIGGLE_OFF=")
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
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(root, "probe.json"), []byte("[1\n"), 0o600); err != nil {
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
