package hooks

import (
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/wire"
)

// OpenCode runs no commands as hooks. Its payloads come from manifest.HooksScript, which takes replies in Codex's form.
var opencode = adapter{
	read: fromOpenCode, call: opencodeCall,
	can: wire.Abilities{
		NoQuestions: true,
		Loads:       wire.Loads{Skills: ".opencode .agents .claude", Instructions: "AGENTS.md", OnOpen: true},
	},
}

func fromOpenCode(p *payload, v *visit) {
	v.encode = func(reply wire.Reply) []byte { return toCodex(p.Event, reply) }
	v.caller.Project = p.Cwd // which never follows the agent
	switch v.event.Kind = claudeEvents[p.Event]; v.event.Kind {
	case wire.BeforeCall, wire.AfterCall:
		v.event.Calls = []wire.Call{opencodeCall(p)}
		v.announceByArguments(p, ownAfter("squiggle_", p.Tool))
	case wire.Prompt:
		if repeatsHold(v.caller.Session, p.Prompt) {
			v.event.Kind = ""
		}
	}
}

var opencodeReaders = strings.Fields("read glob list lsp skill task question todowrite todoread webfetch websearch codesearch")

func opencodeCall(p *payload) wire.Call {
	call := p.begin()
	input := decode[struct{ FilePath, Path, Command, Workdir, PatchText, Pattern, Include string }](p.Input)
	result := decode[struct {
		Output string
		Exit   int
	}](p.Response)
	call.Failed, call.Output = p.Error != "" || result.Exit != 0, clip(p.Error)
	_, foreign, _ := strings.Cut(p.Tool, "_")
	switch own := ownAfter("squiggle_", p.Tool); {
	case own != "":
		describeOwn(&call, own, p.Input)
	case slices.Contains(opencodeReaders, p.Tool):
		reads(&call, cmp.Or(input.FilePath, input.Path))
	case p.Tool == "grep":
		search(&call, input.Path, "include", input.Include, wire.Grep{Pattern: input.Pattern, Ripgrep: true})
	case p.Tool == "edit" || p.Tool == "write":
		writes(&call, input.FilePath)
	case p.Tool == "apply_patch":
		writes(&call, patchPaths(input.PatchText)...)
	case p.Tool == "bash":
		call.Command, call.Shell, call.Dir = input.Command, systemShell, input.Workdir
		call.Output = cmp.Or(call.Output, clip(result.Output))
	case foreign != "":
		describeForeign(&call, foreign, p.Input)
	}
	return call
}
