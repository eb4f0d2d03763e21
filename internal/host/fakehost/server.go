package fakehost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// A Server is a running program that speaks JSON-RPC, a message on each line. It takes one request at a time.
type Server struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	decoder *json.Decoder
}

// Serve starts squiggle's MCP server in the agent's folder.
func (h Host) Serve() (*Server, error) {
	return Start(context.Background(), h.Command(h.Program, "serve"))
}

// Start starts a server. The end of ctx ends any wait for its answer.
func Start(ctx context.Context, cmd *exec.Cmd) (*Server, error) {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { out.Close() }) // a child of the program may hold it open
	return &Server{cmd, in, json.NewDecoder(out)}, nil
}

// Close ends the server.
func (s *Server) Close() error { return errors.Join(s.in.Close(), s.cmd.Wait()) }

// Exchange sends some messages, of which one is a request, and returns its result. It skips the server's notifications.
func (s *Server) Exchange(messages ...json.RawMessage) (json.RawMessage, error) {
	for _, m := range messages {
		if err := json.NewEncoder(s.in).Encode(m); err != nil {
			return nil, fmt.Errorf("it takes no request: %w", err)
		}
	}
	for {
		var response struct{ Result, Error json.RawMessage }
		switch err := s.decoder.Decode(&response); {
		case err != nil:
			return nil, fmt.Errorf("it ended, or wrote something other than JSON (%w)", err)
		case response.Error != nil:
			return nil, fmt.Errorf("protocol error: %s", response.Error)
		case response.Result != nil:
			return response.Result, nil
		}
	}
}

// A Result is that of a tool.
type Result struct {
	Text   string
	Failed bool
}

// Call calls a tool with no hooks around it, under the protocol revision that needs no handshake.
func (s *Server) Call(call Call) (Result, error) {
	const form = `{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":%s,"arguments":%s,"_meta":{` +
		`"claudecode/toolUseId":%[1]s,"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"fakehost","version":"0"}}}}`
	raw, err := s.Exchange(fmt.Appendf(nil, form, Encode(call.ID), Encode(call.Tool), call.Input))
	if err != nil {
		return Result{}, err
	}
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	if err := json.Unmarshal(raw, &result); err != nil || len(result.Content) != 1 {
		return Result{}, fmt.Errorf("a result is not one text: %s", raw)
	}
	return Result{result.Content[0].Text, result.IsError}, nil
}

// Tool calls a tool between its hooks, as in an installed plugin. The text has what the hooks added.
func (h Host) Tool(s *Server, call Call) (result Result, err error) {
	seen := call
	seen.Tool = "mcp__plugin_squiggle_squiggle__" + call.Tool
	told, err := h.Do(seen, func() (err error) {
		result, err = s.Call(call)
		return err
	})
	result.Text = strings.TrimSpace(result.Text + "\n" + told)
	return result, err
}
