package hooks

import (
	"fmt"
	"slices"
	"testing"

	"squiggle/internal/wire"
)

func TestAnotherServersToolNamesItsFiles(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		reach       wire.Reach
		paths       []string
	}{
		{"write_file", `{"path": "a", "content": "b"}`, wire.AnyFiles, []string{"a"}},
		{"replaceSymbolBody", `{"relative_path": "a", "name_path": "T/f"}`, wire.AnyFiles, []string{"a"}},
		{"edit_files", `{"files": [{"filePath": "a"}, {"filePath": "b"}]}`, wire.AnyFiles, []string{"a", "b"}},
		{"move_file", `{"source": "a", "destination": "b"}`, wire.AnyFiles, []string{"b", "a"}},
		{"copy_file", `{"source": "a", "destination": "b"}`, wire.AnyFiles, []string{"b"}},
		{"edit_file", `{"path": "a", "dryRun": true}`, wire.NoFiles, []string{"a"}},
		{"read_multiple_files", `{"paths": ["a", "b"]}`, wire.NoFiles, []string{"a", "b"}},
		{"str_replace_editor", `{"command": "view", "path": "a"}`, wire.NoFiles, []string{"a"}},
		{"get_file_info", `{"path": "a"}`, wire.AnyFiles, nil},
		{"read_graph", `{}`, wire.AnyFiles, nil},
		{"create_or_update_file", `{"owner": "o", "repo": "r", "path": "a"}`, wire.AnyFiles, nil},
		{"write_file", `"text"`, wire.AnyFiles, nil},
	} {
		for host, form := range map[string]string{
			"claude": `{"hook_event_name": "PreToolUse", "tool_name": "mcp__text-edit__%s", "tool_input": %s}`,
			"codex":  `{"hook_event_name": "PreToolUse", "tool_name": "mcp__text-edit__%s", "tool_input": %s}`,
			"gemini": `{"hook_event_name": "BeforeTool", "tool_name": "mcp_fs_%[1]s",
				"mcp_context": {"tool_name": %[1]q}, "tool_input": %[2]s}`,
		} {
			v, err := parse([]string{"--host", host}, fmt.Appendf(nil, form, c.tool, c.input))
			if err != nil || v.event.Calls[0].Reach != c.reach || !slices.Equal(v.event.Calls[0].Paths, c.paths) {
				t.Errorf("%s: %s %s: got %+v, %v", host, c.tool, c.input, v.event.Calls, err)
			}
		}
	}
}
