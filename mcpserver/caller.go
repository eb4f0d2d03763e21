package mcpserver

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/wire"
)

// callerIn gives what a host says of a call's caller, and the key under which a hook would have announced the call.
// All are empty for a host that says nothing.
func callerIn(meta *mcp.Meta) (caller wire.Caller, key string, sandbox *hostSandbox) {
	var fields map[string]json.RawMessage
	data, _ := json.Marshal(meta) // it has been parsed
	_ = json.Unmarshal(data, &fields)
	text := func(name string) (value string) {
		_ = json.Unmarshal(fields[name], &value)
		return value
	}
	for _, h := range host.All {
		if h.MCP.Sandbox != "" {
			_ = json.Unmarshal(fields[h.MCP.Sandbox], &sandbox)
		}
		if caller.Call != "" || h.MCP.Call == "" || text(h.MCP.Call) == "" {
			continue
		}
		caller = wire.Caller{Host: h.Name, Call: text(h.MCP.Call)}
		if key = caller.Call; h.MCP.Session != "" {
			caller.Session, key = text(h.MCP.Session), text(h.MCP.Session)+" "+key
			if thread := text(h.MCP.Thread); thread != caller.Session {
				caller.Agent = thread
			}
		}
	}
	return caller, key, sandbox
}

// newRequest is for the agent and workspace that a hook announced, or else for those that the host names,
// or else for the server's own. roots are the folders that the host has opened.
func (c *client) newRequest(call mcp.CallToolRequest, roots []string) wire.Request {
	caller, key, sandbox := callerIn(call.Params.Meta)
	caller.Session = cmp.Or(caller.Session, c.session)
	keys := []string{key}
	if key == "" {
		keys = nil
		for _, dir := range append([]string{"."}, roots...) {
			keys = append(keys, wire.CallKey(dir, call.Params.Name, call.Params.RawArguments))
		}
	}
	root, project := c.root, cmp.Or(wire.Project(), c.root)
	if dir := sandbox.folder(); dir != "" {
		project, caller.Cwd, root = dir, dir, fspath.Root(dir, dir)
	}
	for _, key := range keys {
		if json.Unmarshal(fspath.TakeCall(key), &caller) == nil {
			project = cmp.Or(caller.Project, project)
			root = fspath.Root(caller.Cwd, project)
			break
		}
	}
	request := wire.NewRequest(root)
	caller.Cwd, caller.Project, caller.Added = cmp.Or(caller.Cwd, root), project, roots
	sandbox.confine(&caller)
	request.From(caller)
	return request
}

// A hostSandbox says what a host lets its own tools do. It does not confine a server.
type hostSandbox struct {
	Cwd     string `json:"sandboxCwd"`
	Profile struct {
		Files struct {
			Type    string
			Entries []struct {
				Access string
				Path   struct {
					Path  string
					Value struct{ Kind, Subpath string }
				}
			}
		} `json:"file_system"`
	} `json:"permissionProfile"`
}

func (s *hostSandbox) folder() string {
	if s == nil || localPath(s.Cwd) == "" {
		return ""
	}
	return fspath.Real(localPath(s.Cwd))
}

// confine opens to the caller the folders that the sandbox lets be written, and makes it read-only if its own is not among them.
func (s *hostSandbox) confine(caller *wire.Caller) {
	if s == nil || s.Profile.Files.Type != "restricted" {
		return
	}
	writable := false
	for _, entry := range s.Profile.Files.Entries {
		switch special, dir := entry.Path.Value, localPath(entry.Path.Path); {
		case entry.Access != "write":
		case dir != "":
			caller.Added = append(slices.Clip(caller.Added), dir)
			writable = writable || fspath.Within(s.folder(), fspath.Real(dir))
		case special.Subpath == "" && slices.Contains([]string{"root", "project_roots", "current_working_directory"}, special.Kind):
			writable = true
		}
	}
	caller.ReadOnly = caller.ReadOnly || !writable
}

// localPath takes a file URI or an absolute path. It is empty for anything else.
func localPath(location string) string {
	if path := filepath.FromSlash(fspath.FromURI(location)); filepath.IsAbs(path) {
		return path
	}
	return ""
}
