package wire

import (
	"encoding/json"

	"squiggle/internal/fspath"
)

// CallKey stands for the id of a tool call in a host that gives none. A hook and
// the MCP server get the same from the host's folder, the tool's name and its arguments.
func CallKey(dir, tool string, arguments []byte) string {
	var named map[string]json.RawMessage
	if json.Unmarshal(arguments, &named) == nil {
		delete(named, "wait_for_previous") // Gemini CLI shows that to some and not to others
		arguments, _ = json.Marshal(named)
	}
	return fspath.Real(dir) + "\x00" + tool + "\x00" + string(arguments)
}
