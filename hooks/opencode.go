package hooks

import (
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/wire"
)

// OpenCode's payloads come from manifest.HooksScript, which takes replies in Codex's form.
var opencode = adapter{
	Host: &host.OpenCode, read: fromOpenCode, call: opencodeCall, reply: toCodex,
	mcp: func(p *payload) (server, tool string) {
		if p.Tool != "apply_patch" {
			server, tool, _ = strings.Cut(p.Tool, "_")
		}
		return server, tool
	},
	readers: "read glob list lsp skill task question todowrite todoread webfetch websearch codesearch",
	writers: "edit write",
}

func fromOpenCode(p *payload, v *visit) {
	v.caller.Project = p.Cwd // which never follows the agent
	p.failed = p.failed || decode[struct{ Exit int }](p.Response).Exit != 0
}

func opencodeCall(p *payload, in toolInput, call *wire.Call) {
	switch own := decode[struct{ Workdir, PatchText, Pattern, Include string }](p.Input); p.Tool {
	case "grep":
		search(call, in.Path, "include", own.Include, wire.Grep{Pattern: own.Pattern, Ripgrep: true})
	case "apply_patch":
		writes(call, patchPaths(own.PatchText)...)
	case "bash":
		runs(call, in.Command, own.Workdir, decode[struct{ Output string }](p.Response).Output)
	}
}
