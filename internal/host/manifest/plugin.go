package manifest

import (
	"path"
	"strings"

	"squiggle/hooks"
	"squiggle/internal/wire"
)

const description = "Tells a coding agent, in the same step, which type and lint errors its change introduced anywhere in the project"

// Programs says what a plugin runs, by slash-separated paths within it.
type Programs struct {
	Hook, Server string
	// HookArgs come before those that name the host.
	HookArgs []string
}

// Launcher is for the repository, which holds nothing built.
var Launcher = Programs{Hook: "hooks/launch", HookArgs: []string{"hook"}, Server: "hooks/launch"}

// The hooks files of a plugin. Gemini CLI takes the same path as Claude Code, so its extension needs a folder of its own.
const (
	HooksFile      = "hooks/hooks.json"
	CodexHooksFile = "hooks/codex.json"
)

// ModuleFile fixes whitespace in calls of Claude Code's own Edit. Codex rejects a hooks file that lists it.
const ModuleFile = "hooks/register.ts"

var modules = []string{"./" + path.Base(ModuleFile)}

type about struct {
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Description string   `json:"description"`
	Author      *author  `json:"author,omitempty"`
	Keywords    []string `json:"keywords,omitempty"`
}

type author struct {
	Name string `json:"name"`
}

var this = about{Name, wire.Version, description, &author{"The squiggle authors"}, []string{"diagnostics", "hooks", "lint", "mcp"}}

type hostManifest struct {
	about
	Hooks   string            `json:"hooks,omitempty"`
	Servers map[string]Server `json:"mcpServers,omitempty"`
}

type hooksFile struct {
	Description string             `json:"description"`
	Modules     []string           `json:"modules,omitempty"`
	Hooks       map[string][]Group `json:"hooks,omitempty"`
}

func (h Host) hooksFile(command string, args ...string) hooksFile {
	file := hooksFile{Description: "Tells the agent which errors each of its changes introduced", Hooks: map[string][]Group{}}
	for _, e := range h.Events {
		file.Hooks[e.Name] = []Group{h.Group(e, command, args...)}
	}
	return file
}

func (p Programs) args(h Host) []string {
	return append(append([]string{}, p.HookArgs...), "--host", h.Name)
}

func (p Programs) line(root string, h Host) string {
	return `"` + root + "/" + p.Hook + `" ` + strings.Join(p.args(h), " ")
}

// Plugin gives the manifests of a plugin for Claude Code, Codex and other clients of Agent Plugins, by their paths.
func Plugin(p Programs) map[string][]byte {
	const schemas, claudeRoot = "https://agent-plugins.org/schemas/1.0.0/", "${CLAUDE_PLUGIN_ROOT}/"
	type extension struct {
		Hooks string `json:"hooks"`
	}
	type portable struct {
		Schema string `json:"$schema"`
		about
		Extensions map[string]extension `json:"extensions"`
	}
	type servers struct {
		Schema  string            `json:"$schema"`
		Servers map[string]Server `json:"mcpServers"`
	}
	type listing struct {
		Name        string `json:"name"`
		Source      string `json:"source"`
		Description string `json:"description"`
	}
	type marketplace struct {
		Name        string    `json:"name"`
		Description string    `json:"description"`
		Owner       *author   `json:"owner"`
		Plugins     []listing `json:"plugins"`
	}

	// Codex starts the server of mcp.json, with the variables that its own manifest names. The launcher's build needs more of them.
	codex := Codex.Server("./" + p.Server)
	codex.Cwd = "."
	if p.Server == Launcher.Server {
		codex.Passed = append(codex.Passed, "GOPROXY", "GOSUMDB", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE")
	}
	claude := Claude.hooksFile(claudeRoot+p.Hook, p.args(Claude)...)
	claude.Modules = modules
	market := marketplace{Name, "The squiggle plugin", this.Author, []listing{{Name, "./", description}}}
	stdio := Server{Type: "stdio", Command: codex.Command, Args: codex.Args}
	extensions := map[string]extension{"com.openai": {"./" + CodexHooksFile}}
	return map[string][]byte{
		"plugin.json":                     JSON(portable{schemas + "plugin.schema.json", this, extensions}),
		"mcp.json":                        JSON(servers{schemas + "mcp.schema.json", map[string]Server{Name: stdio}}),
		".claude-plugin/plugin.json":      JSON(hostManifest{this, "", map[string]Server{Name: Claude.Server(claudeRoot + p.Server)}}),
		".claude-plugin/marketplace.json": JSON(market),
		".codex-plugin/plugin.json":       JSON(hostManifest{this, "./" + CodexHooksFile, map[string]Server{Name: codex}}),
		HooksFile:                         JSON(claude),
		CodexHooksFile:                    JSON(Codex.hooksFile(p.line("${PLUGIN_ROOT}", Codex))),
	}
}

// EditFixerName is that of the plugin that EditFixer gives.
const EditFixerName = Name + "-edits"

// EditFixer gives the files of a plugin that has only the module, which runs a program for the hook.
// Claude Code's settings cannot list a module, but it loads a plugin that it finds among the skills.
func EditFixer(program string) map[string][]byte {
	module := strings.Replace(hooks.ClaudeModule, "'squiggle-hook'", strings.TrimSpace(string(JSON(program))), 1)
	const purpose = "Fixes an Edit whose text differs from the file only in whitespace"
	return map[string][]byte{
		".claude-plugin/plugin.json": JSON(about{Name: EditFixerName, Version: wire.Version, Description: purpose, Author: this.Author}),
		HooksFile:                    JSON(hooksFile{Description: purpose, Modules: modules}),
		ModuleFile:                   []byte(module),
	}
}

// Extension gives the manifests of an extension for Gemini CLI, by their paths.
func Extension(p Programs) map[string][]byte {
	const root = "${extensionPath}"
	line := p.line(root, Gemini) + Lenient
	if strings.HasSuffix(p.Hook, ".exe") { // for PowerShell
		line = "& " + p.line(root, Gemini)
	}
	return map[string][]byte{
		"gemini-extension.json": JSON(hostManifest{about: about{Name: Name, Version: wire.Version, Description: description},
			Servers: map[string]Server{Name: Gemini.Server(root + "/" + p.Server)}}),
		HooksFile: JSON(Gemini.hooksFile(line)),
	}
}
