package mcpserver

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"squiggle/internal/fspath"
	"squiggle/internal/testenv"
)

// TestCodexSandbox adds entries to the profile in a call that Codex really sent.
func TestCodexSandbox(t *testing.T) {
	testenv.Unix(t, "the paths of the system where the call was captured")
	t.Setenv("SQUIGGLE_HOME", t.TempDir())
	captured, err := os.ReadFile("testdata/codex_read_only.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path     string
		readOnly bool
		added    []string
	}{
		{"", true, nil},
		{`{"type": "special", "value": {"kind": "slash_tmp"}}`, true, nil},
		{`{"type": "path", "path": "/home/dev/other"}`, true, []string{"/home/dev/other"}},
		{`{"type": "path", "path": "file:///home/dev"}`, false, []string{"/home/dev"}},
		{`{"type": "special", "value": {"kind": "project_roots"}}`, false, nil},
		{`{"type": "special", "value": {"kind": "project_roots", "subpath": "docs"}}`, true, nil},
	} {
		text := string(captured)
		if c.path != "" {
			text = strings.ReplaceAll(text, `"entries": [`, `"entries": [{"access": "write", "path": `+c.path+"},")
		}
		var call mcp.CallToolRequest
		if err := json.Unmarshal([]byte(text), &call); err != nil {
			t.Fatal(err)
		}
		r := (&client{root: "/elsewhere"}).newRequest(call, nil)
		if r.Root != fspath.Real("/home/dev/project") || r.Caller.Host != "codex" || r.Caller.Agent != "" || r.Caller.ReadOnly != c.readOnly || !slices.Equal(r.Caller.Added, c.added) {
			t.Errorf("with %s: in %s, %+v", c.path, r.Root, r.Caller)
		}
	}
}
