package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"squiggle/internal/host/install"
	"squiggle/internal/host/manifest"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// converse sends lines of JSON-RPC to a program, and decodes the results of the requests numbered from 1 to n into one value.
func converse[T any](ctx context.Context, argv []string, n int, lines string) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = time.Second
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return result, err
	}
	context.AfterFunc(ctx, func() { out.Close() }) // a child of the program may hold it open
	defer func() {
		in.Close()
		_ = cmd.Wait() // it has answered, or that is the error
	}()
	_, _ = io.WriteString(in, lines) // a program that has ended shows below
	for decoder := json.NewDecoder(out); n > 0; {
		var reply struct {
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		switch err := decoder.Decode(&reply); {
		case err != nil:
			return result, errors.New("it ended, or wrote something other than JSON")
		case reply.Error != nil:
			return result, errors.New(reply.Error.Message)
		case reply.Result != nil:
			if n--; json.Unmarshal(reply.Result, &result) != nil {
				return result, errors.New("its answer is of an unknown form")
			}
		}
	}
	return result, nil
}

// handshake starts an MCP server, as a host does.
func handshake(ctx context.Context, c install.Command) (version string, tools int, err error) {
	result, err := converse[struct {
		ServerInfo struct{ Version string }
		Tools      []struct{ Name string }
	}](ctx, append([]string{c.Command}, c.Args...), 2,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"squiggle-doctor","version":"`+wire.Version+`"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`)
	return result.ServerInfo.Version, len(result.Tools), err
}

// approval asks Codex which of our hooks it will run, since only it can tell whether an approval still holds.
func (h host) approval(ctx context.Context) {
	result, err := converse[struct {
		Data []struct {
			Hooks []struct {
				Command, TrustStatus string
				Enabled              bool
			}
			Warnings []string
		}
	}](ctx, []string{"codex", "app-server"}, 2, fmt.Sprintf(`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"squiggle-doctor","version":%q}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, wire.Version, strings.TrimSpace(string(manifest.JSON(h.root)))))
	if err != nil || len(result.Data) == 0 {
		h.add(Note, "approval", "Codex could not be asked whether the hooks are approved; it skips those that are not", install.CodexApproval)
		return
	}
	var ours, skipped int
	for _, hook := range result.Data[0].Hooks {
		if strings.Contains(hook.Command, manifest.Name) {
			if ours++; !hook.Enabled || hook.TrustStatus != "trusted" && hook.TrustStatus != "managed" {
				skipped++
			}
		}
	}
	switch warnings := result.Data[0].Warnings; {
	case ours == 0 && len(warnings) > 0:
		h.add(Problem, "approval", "Codex does not load the hooks: "+strings.Join(warnings, "; "), "mend that file")
	case ours == 0:
		h.add(Problem, "approval", "Codex does not load the hooks", "start `codex` here and trust the folder")
	case skipped > 0:
		h.add(Problem, "approval", "Codex skips "+words.Count(skipped, "hook")+" for want of your approval", install.CodexApproval)
	default:
		h.add(OK, "approval", "you have approved the hooks", "")
	}
}
