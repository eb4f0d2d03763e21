// Package mcpserver offers squiggle's tools over the Model Context Protocol.
//
// It only translates: arguments become a request to the workspace's daemon, and
// the reply becomes text. A failure is always a result, never a protocol error.
package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"squiggle/internal/host"
	"squiggle/internal/wire"
)

const instructions = "Edit, search and navigate this project. Errors say what to send next. " +
	"Each edit is checked, and the type and lint errors that it introduced are reported; no report means none."

// Serve speaks MCP on a pair of streams until in ends or ctx does.
// Calls that name no other workspace work in that of the current folder.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	told := instructions
	if command := wire.Command(); command != "squiggle" {
		told += " In a shell, run `squiggle` as " + command
	}
	s := server.NewMCPServer("squiggle", wire.Version, server.WithToolCapabilities(false), server.WithInstructions(told),
		server.WithExperimental(keysOf(func(h *host.Host) string { return h.MCP.Sandbox }, struct{}{})))
	c := newClient(s)
	for _, t := range tools {
		s.AddTool(t.definition(), func(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return c.call(ctx, t, call), nil
		})
	}
	both := &stream{in: bufio.NewReaderSize(in, 64<<10), out: out}
	stdio := server.NewStdioServer(s)
	stdio.SetErrorLogger(log.New(io.Discard, "", 0))
	if err := stdio.Listen(ctx, both, both); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// A tool is a definition, and the translation of its arguments.
type tool struct {
	name, description string
	params            params
	// writes is set for a tool that edits files, and runs for one that may run tests or have commands run.
	writes, runs bool
	// always keeps a host from deferring the tool until the model searches for it.
	always bool
	// request fills in the operation, from arguments that fit params.
	request func(args arguments, r *wire.Request) error
}

func (t tool) definition() mcp.Tool {
	schema, _ := json.Marshal(t.params.object()) // strings cannot fail
	d := mcp.NewToolWithRawSchema(t.name, t.description, schema)
	d.Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(!t.writes && !t.runs), OpenWorldHint: new(false)}
	if t.writes || t.runs {
		d.Annotations.DestructiveHint = new(t.writes || t.name == setGoal.name) // whose commands are the model's own
	}
	if t.always {
		d.Meta = &mcp.Meta{AdditionalFields: keysOf(func(h *host.Host) string { return h.MCP.AlwaysLoad }, true)}
	}
	return d
}

// keysOf gives one value to each of the hosts' keys for something.
func keysOf[T any](key func(*host.Host) string, value T) map[string]any {
	fields := map[string]any{}
	for _, name := range host.Gather(key) {
		fields[name] = value
	}
	return fields
}
