package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/host/install"
	"squiggle/internal/host/manifest"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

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
