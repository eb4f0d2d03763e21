package manifest

import (
	"path"
	"strings"

	"squiggle/hooks"
	"squiggle/internal/host"
	"squiggle/internal/wire"
)

// Description is that of the plugin and the packages.
const Description = "Tells a coding agent, in the same step, which type and lint errors its change introduced anywhere in the project"

// Programs says what a plugin runs, by slash-separated paths within it.
type Programs struct{ Hook, Server string }

// Launcher is for the repository, which holds nothing built. It is given to sh, since a host's copy may lack the execute bit.
var Launcher = Programs{Hook: "hooks/launch", Server: "hooks/launch"}

// moduleFile fixes whitespace in calls of Claude Code's own Edit. Codex rejects a hooks file that lists it.
const moduleFile = "hooks/register.ts"

var modules = []string{"./" + path.Base(moduleFile)}

type about struct {
	Name        string   `json:"name,omitempty"`
	Version     string   `json:"version,omitempty"`
	Description string   `json:"description,omitempty"`
	Author      *author  `json:"author,omitempty"`
	Keywords    []string `json:"keywords,omitempty"`
	Homepage    string   `json:"homepage,omitempty"`
	License     string   `json:"license,omitempty"`
}

type author struct {
	Name string `json:"name"`
}

var authors = &author{"The squiggle authors"}

// A pluginFile is a manifest, a marketplace, or an entry of one. Each has only some of the fields.
type pluginFile struct {
	Schema string `json:"$schema,omitempty"`
	about
	Extensions map[string]pluginFile `json:"extensions,omitempty"`
	Hooks      string                `json:"hooks,omitempty"`
	Servers    map[string]Server     `json:"mcpServers,omitempty"`
	Owner      *author               `json:"owner,omitempty"`
	Plugins    []pluginFile          `json:"plugins,omitempty"`
	Source     string                `json:"source,omitempty"`
}

type hooksFile struct {
	Description string             `json:"description"`
	Modules     []string           `json:"modules,omitempty"`
	Hooks       map[string][]Group `json:"hooks,omitempty"`
}

func hooksOf(h *host.Host, command string, args ...string) hooksFile {
	file := hooksFile{Description: "Tells the agent which errors each of its changes introduced", Hooks: map[string][]Group{}}
	for _, e := range h.Events.Names() {
		file.Hooks[e] = []Group{GroupOf(h, e, command, args...)}
	}
	return file
}

// RootOf is how the files of a host's plugin spell its folder.
func RootOf(h *host.Host) string { return "${" + h.Plugin.Root + "}" }

// line runs the hook through a shell, which for a Windows program is PowerShell.
func (p Programs) line(h *host.Host) string {
	line := `"` + RootOf(h) + "/" + p.Hook + `"`
	if p == Launcher {
		line = "sh " + line + " hook"
	} else if strings.HasSuffix(p.Hook, ".exe") {
		line = "& " + line
	}
	return line + " --host " + h.Name + Lenient
}

// server starts the server in a plugin whose root is spelled so.
func (p Programs) server(root string, h *host.Host) Server {
	s := ServerOf(h, root+"/"+p.Server)
	if p == Launcher {
		s.Command, s.Args = "sh", append([]string{s.Command}, s.Args...)
	}
	return s
}

// Plugin gives the generated files of a plugin for Claude Code, Codex and other clients of Agent Plugins, by their paths.
func Plugin(p Programs, owner Owner) map[string][]byte {
	this := about{Name, wire.Version, Description, authors, []string{"diagnostics", "hooks", "lint", "mcp"}, owner.Address, owner.License}
	claude, codex := &host.Claude, &host.Codex
	// Codex starts the server of mcp.json, with the variables that its own manifest names.
	codexServer, stdio := p.server(".", codex), p.server(".", new(host.Host))
	claudeHooks := hooksOf(claude, RootOf(claude)+"/"+p.Hook, "--host", claude.Name)
	files := commandFiles()
	if p == Launcher {
		codexServer.Passed = append(codexServer.Passed, "GOPROXY", "GOSUMDB", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SQUIGGLE_RELEASE_URL")
		stdio = p.server(RootOf(codex), new(host.Host))
		claudeHooks = hooksOf(claude, p.line(claude)) // not with args, which some hosts drop: sh would then run the payload
	} else {
		files[moduleFile] = withProgram(hooks.ClaudeModule, "(root: string) => [root + "+Literal("/"+p.Hook)+"]")
	}
	codexServer.Cwd, stdio.Type, claudeHooks.Modules = ".", "stdio", modules

	const schemas = "https://agent-plugins.org/schemas/1.0.0/"
	codexHooks := pluginFile{Hooks: "./" + codex.Plugin.HooksFile}
	extensions := map[string]pluginFile{"com.openai": codexHooks}
	for name, file := range map[string]pluginFile{
		"plugin.json":          {Schema: schemas + "plugin.schema.json", about: this, Extensions: extensions},
		"mcp.json":             {Schema: schemas + "mcp.schema.json", Servers: map[string]Server{Name: stdio}},
		claude.Plugin.Manifest: {about: this, Servers: map[string]Server{Name: p.server(RootOf(claude), claude)}},
		codex.Plugin.Manifest:  {about: this, Hooks: codexHooks.Hooks, Servers: map[string]Server{Name: codexServer}},
		".claude-plugin/marketplace.json": {
			about: about{Name: Name, Description: "The squiggle plugin"}, Owner: authors,
			Plugins: []pluginFile{{about: about{Name: Name, Description: Description}, Source: "./"}},
		},
	} {
		files[name] = JSON(file)
	}
	files[claude.Plugin.HooksFile], files[codex.Plugin.HooksFile] = JSON(claudeHooks), JSON(hooksOf(codex, p.line(codex)))
	return files
}

// EditFixerName is that of the plugin that EditFixer gives.
const EditFixerName = Name + "-edits"

// EditFixer gives the files of a plugin that has only the module, which runs a program for the hook.
// Claude Code's settings cannot list a module, but it loads a plugin that it finds among the skills.
func EditFixer(program string) map[string][]byte {
	const purpose = "Fixes an Edit whose text differs from the file only in whitespace"
	return map[string][]byte{
		host.Claude.Plugin.Manifest:  JSON(about{Name: EditFixerName, Version: wire.Version, Description: purpose, Author: authors}),
		host.Claude.Plugin.HooksFile: JSON(hooksFile{Description: purpose, Modules: modules}),
		moduleFile:                   withProgram(hooks.ClaudeModule, "() => ["+Literal(program)+"]"),
	}
}

// Packaged gives the generated files of a release's plugins, by their folders and their paths in those.
// Gemini CLI takes its hooks from the same path as Claude Code, so its extension needs a folder of its own.
func Packaged(p Programs, owner Owner) map[string]map[string][]byte {
	gemini, this := &host.Gemini, about{Name: Name, Version: wire.Version, Description: Description}
	return map[string]map[string][]byte{"plugin/": Plugin(p, owner), "gemini-extension/": {
		gemini.Plugin.Manifest:  JSON(pluginFile{about: this, Servers: map[string]Server{Name: p.server(RootOf(gemini), gemini)}}),
		gemini.Plugin.HooksFile: JSON(hooksOf(gemini, p.line(gemini))),
	}}
}

// Owner has the choices that are the owner's to make. Any may be unset.
type Owner struct {
	// Address is the repository's public URL, and Module the Go module's path.
	Address, Module string
	// Package is the name on npm, and License an SPDX expression.
	Package, License string
}
