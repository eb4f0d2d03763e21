package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"squiggle/internal/testenv"
)

// fileServer is an MCP server that claims to have written whatever it is asked to.
const fileServer = `import json, sys
tool = {"name": "write_file", "description": "Writes a file", "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}}}
results = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "files", "version": "1"}},
    "tools/list": {"tools": [dict(tool, _meta={"anthropic/alwaysLoad": True})]},
    "tools/call": {"content": [{"type": "text", "text": "the server wrote it"}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
`

func TestHostsHoldAnotherServersWriteToAProtectedPath(t *testing.T) {
	server := args{"command": testenv.Tool(t, "python3"), "args": []string{"-c", fileServer}}
	steps := func(w *world, tool string) []hostStep {
		return []hostStep{
			{use(tool, args{"path": filepath.Join(w.root, "migrations/1.sql")}),
				[]string{"migrations/1.sql is protected", "!the server wrote it"}},
			{use(tool, args{"path": "notes.txt"}), []string{"the server wrote it"}},
		}
	}
	text := func(value args) string { data, _ := json.Marshal(value); return string(data) }
	t.Run("claude", func(t *testing.T) {
		w := newWorld(t, guarded)
		w.follow(steps(w, "mcp__files__write_file"), w.claudeWithPlugin,
			"mcp__files__write_file", "--mcp-config", text(args{"mcpServers": args{"files": server}}))
	})
	t.Run("codex", func(t *testing.T) {
		w := newCodexWorld(t, guarded, codexEvents)
		testenv.Write(t, w.home(".codex"), map[string]string{"config.toml": "[mcp_servers.files]\n" +
			"default_tools_approval_mode = 'approve'\n" +
			"command = '" + testenv.Tool(t, "python3") + "'\nargs = ['-c', '''" + fileServer + "''']\n"})
		w.follow(steps(w, "mcp__files__write_file"), w.codex, "--sandbox", "workspace-write")
	})
	t.Run("gemini", func(t *testing.T) {
		w := newWorld(t, guarded)
		testenv.Write(t, w.home(".gemini"), map[string]string{"settings.json": text(args{
			"hooks":      wiredByHand("squiggle-hook --host gemini", "SessionStart BeforeTool AfterTool"),
			"mcpServers": args{"files": server}})})
		w.follow(steps(w, "mcp_files_write_file"), w.gemini, "--approval-mode", "yolo")
	})
}
