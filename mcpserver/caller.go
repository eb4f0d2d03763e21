package mcpserver

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

// sandboxCapability, when a server declares it, makes Codex describe its sandbox with each call.
const sandboxCapability = "codex/sandbox-state-meta"

// callMeta is what hosts say about a call.
type callMeta struct {
	ClaudeCall string        `json:"claudecode/toolUseId"`
	CodexCall  string        `json:"callId"`
	Session    string        `json:"sessionId"`
	Thread     string        `json:"threadId"`
	Sandbox    *codexSandbox `json:"codex/sandbox-state-meta"`
}

// newRequest is for the agent and workspace that a hook announced, or else for those that the host names,
// or else for the server's own. roots are the folders that the host has opened.
func (c *client) newRequest(call mcp.CallToolRequest, roots []string) wire.Request {
	var meta callMeta
	if data, err := json.Marshal(call.Params.Meta); err == nil {
		_ = json.Unmarshal(data, &meta) // a host need say nothing
	}
	caller, project := wire.Caller{Session: c.session, Call: meta.ClaudeCall}, cmp.Or(wire.Project(), c.root)
	var keys []string
	switch {
	case meta.ClaudeCall != "":
		caller.Host, keys = "claude", []string{meta.ClaudeCall}
	case meta.CodexCall != "":
		caller = wire.Caller{Host: "codex", Session: cmp.Or(meta.Session, c.session), Call: meta.CodexCall}
		keys = []string{meta.Session + " " + meta.CodexCall}
		if meta.Thread != meta.Session {
			caller.Agent = meta.Thread
		}
	default:
		for _, dir := range append([]string{"."}, roots...) {
			keys = append(keys, wire.CallKey(dir, call.Params.Name, call.Params.RawArguments))
		}
	}
	root := c.root
	if dir := meta.Sandbox.folder(); dir != "" {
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
	caller.Home, caller.ConfigDir = request.Caller.Home, request.Caller.ConfigDir
	meta.Sandbox.confine(&caller)
	request.Caller = caller
	return request
}

// A codexSandbox says what Codex lets its own tools do. It does not confine a server.
type codexSandbox struct {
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

func (s *codexSandbox) folder() string {
	if s == nil || localPath(s.Cwd) == "" {
		return ""
	}
	return fspath.Real(localPath(s.Cwd))
}

// confine opens to the caller the folders that the sandbox lets be written, and makes it read-only if its own is not among them.
func (s *codexSandbox) confine(caller *wire.Caller) {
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
	if filepath.IsAbs(location) {
		return location
	}
	u, err := url.Parse(location)
	if err != nil || u.Scheme != "file" {
		return ""
	}
	if runtime.GOOS == "windows" {
		u.Path = strings.TrimPrefix(u.Path, "/")
	}
	return filepath.FromSlash(u.Path)
}
