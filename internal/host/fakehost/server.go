package fakehost

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// A Server is a running `squiggle serve`, which takes one call at a time.
type Server struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *json.Decoder
}

// Serve starts the MCP server where the agent stands.
func (h Host) Serve() (s *Server, err error) {
	s = &Server{cmd: h.Command(h.Program, "serve")}
	if s.in, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.out = json.NewDecoder(out)
	return s, s.cmd.Start()
}

// Close ends the server.
func (s *Server) Close() error { return errors.Join(s.in.Close(), s.cmd.Wait()) }

// Exchange sends one JSON-RPC request and returns its result.
func (s *Server) Exchange(message json.RawMessage) (json.RawMessage, error) {
	if err := json.NewEncoder(s.in).Encode(message); err != nil {
		return nil, err
	}
	var response struct{ Result, Error json.RawMessage }
	if err := s.out.Decode(&response); err != nil {
		return nil, fmt.Errorf("the server gave no answer: %w", err)
	}
	if response.Error != nil {
		return nil, fmt.Errorf("protocol error: %s", response.Error)
	}
	return response.Result, nil
}

// A Result is that of a tool.
type Result struct {
	Text   string
	Failed bool
}

// Call calls a tool with no hooks around it, under the protocol revision that needs no handshake.
func (s *Server) Call(call Call) (Result, error) {
	const form = `{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":%s,"arguments":%s,"_meta":{"claudecode/toolUseId":%[1]s,` +
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
		`"io.modelcontextprotocol/clientInfo":{"name":"playhost","version":"0"}}}}`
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
	heard, err := h.Do(seen, func() (err error) {
		result, err = s.Call(call)
		return err
	})
	result.Text = strings.TrimSpace(result.Text + "\n" + heard)
	return result, err
}
