package manifest

import (
	"maps"
	"path"
	"strings"

	"squiggle/hooks"
	"squiggle/internal/wire"
)

// Description is that of the plugin and the packages.
const Description = "Tells a coding agent, in the same step, which type and lint errors its change introduced anywhere in the project"

// Programs says what a plugin runs, by slash-separated paths within it.
type Programs struct{ Hook, Server string }

// Launcher is for the repository, which holds nothing built. It is given to sh, since a host's copy may lack the execute bit.
var Launcher = Programs{Hook: "hooks/launch", Server: "hooks/launch"}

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
	Homepage    string   `json:"homepage,omitempty"`
	License     string   `json:"license,omitempty"`
}

type author struct {
	Name string `json:"name"`
}

var authors = &author{"The squiggle authors"}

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

// line runs the hook through a shell, which for a Windows program is PowerShell.
func (p Programs) line(root string, h Host) string {
	line := `"` + root + "/" + p.Hook + `"`
	if p == Launcher {
		line = "sh " + line + " hook"
	} else if strings.HasSuffix(p.Hook, ".exe") {
		line = "& " + line
	}
	return line + " --host " + h.Name + Lenient
}

// server starts the server in a plugin whose root is spelled so.
func (p Programs) server(root string, h Host) Server {
	s := h.Server(root + "/" + p.Server)
	if p == Launcher {
		s.Command, s.Args = "sh", append([]string{s.Command}, s.Args...)
	}
	return s
}

// Plugin gives the generated files of a plugin for Claude Code, Codex and other clients of Agent Plugins, by their paths.
func Plugin(p Programs, owner Owner) map[string][]byte {
	this := about{Name, wire.Version, Description, authors, []string{"diagnostics", "hooks", "lint", "mcp"}, owner.Address, owner.License}
	const schemas, claudeRoot = "https://agent-plugins.org/schemas/1.0.0/", "${CLAUDE_PLUGIN_ROOT}"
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

	// Codex starts the server of mcp.json, with the variables that its own manifest names.
	codex, stdio := p.server(".", Codex), p.server(".", Host{})
	claude := Claude.hooksFile(claudeRoot+"/"+p.Hook, "--host", Claude.Name)
	files := commandFiles()
	if p == Launcher {
		codex.Passed = append(codex.Passed, "GOPROXY", "GOSUMDB", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SQUIGGLE_RELEASE_URL")
		stdio = p.server("${PLUGIN_ROOT}", Host{})
		// Not with args, which some hosts drop: sh would then run the payload.
		claude = Claude.hooksFile(p.line(claudeRoot, Claude))
	} else {
		files[ModuleFile] = withProgram(hooks.ClaudeModule, "(root: string) => [root + "+literal("/"+p.Hook)+"]")
	}
	codex.Cwd, stdio.Type, claude.Modules = ".", "stdio", modules
	market := marketplace{Name, "The squiggle plugin", authors, []listing{{Name, "./", Description}}}
	extensions := map[string]extension{"com.openai": {"./" + CodexHooksFile}}
	maps.Copy(files, map[string][]byte{
		"plugin.json":                     JSON(portable{schemas + "plugin.schema.json", this, extensions}),
		"mcp.json":                        JSON(servers{schemas + "mcp.schema.json", map[string]Server{Name: stdio}}),
		".claude-plugin/plugin.json":      JSON(hostManifest{this, "", map[string]Server{Name: p.server(claudeRoot, Claude)}}),
		".claude-plugin/marketplace.json": JSON(market),
		".codex-plugin/plugin.json":       JSON(hostManifest{this, "./" + CodexHooksFile, map[string]Server{Name: codex}}),
		HooksFile:                         JSON(claude),
		CodexHooksFile:                    JSON(Codex.hooksFile(p.line("${PLUGIN_ROOT}", Codex))),
	})
	return files
}

// EditFixerName is that of the plugin that EditFixer gives.
const EditFixerName = Name + "-edits"

// EditFixer gives the files of a plugin that has only the module, which runs a program for the hook.
// Claude Code's settings cannot list a module, but it loads a plugin that it finds among the skills.
func EditFixer(program string) map[string][]byte {
	const purpose = "Fixes an Edit whose text differs from the file only in whitespace"
	return map[string][]byte{
		".claude-plugin/plugin.json": JSON(about{Name: EditFixerName, Version: wire.Version, Description: purpose, Author: authors}),
		HooksFile:                    JSON(hooksFile{Description: purpose, Modules: modules}),
		ModuleFile:                   withProgram(hooks.ClaudeModule, "() => ["+literal(program)+"]"),
	}
}

// Extension gives the manifests of an extension for Gemini CLI, by their paths.
func Extension(p Programs) map[string][]byte {
	const root = "${extensionPath}"
	return map[string][]byte{
		"gemini-extension.json": JSON(hostManifest{about: about{Name: Name, Version: wire.Version, Description: Description},
			Servers: map[string]Server{Name: p.server(root, Gemini)}}),
		HooksFile: JSON(Gemini.hooksFile(p.line(root, Gemini))),
	}
}

// Owner has the choices that are the owner's to make. Any may be unset.
type Owner struct {
	// Address is the repository's public URL, and Module the Go module's path.
	Address, Module string
	// Package is the name on npm, and License an SPDX expression.
	Package, License string
}
