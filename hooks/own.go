package hooks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"squiggle/internal/wire"
)

var ownTools = []string{"search_code", "read_file", "edit_file", "find_symbol", "rename_symbol", "run_checks", "set_goal"}

// ownTool gives the name of the squiggle tool that a host's name for an MCP tool stands for, or "".
func ownTool(name string) string {
	i := strings.LastIndex(name, "__")
	if !strings.HasPrefix(name, "mcp__") || !strings.Contains(strings.ToLower(name[:i]), "squiggle") ||
		!slices.Contains(ownTools, name[i+2:]) {
		return ""
	}
	return name[i+2:]
}

// ownAfter is ownTool for a host that only puts a prefix before the tool's name.
func ownAfter(prefix, name string) string {
	if tool, ok := strings.CutPrefix(name, prefix); ok && slices.Contains(ownTools, tool) {
		return tool
	}
	return ""
}

// announceByArguments announces a call of one of our tools, for a host that tells the server no id. An empty tool is not ours.
func (v *visit) announceByArguments(p *payload, tool string) {
	if tool != "" && v.event.Kind == wire.BeforeCall {
		v.announce = wire.CallKey(p.Cwd, tool, p.Input)
	}
}

// describeOwn fills in what one of our tools reads or writes. It sets Own only if all
// of that is known, which it is not for a call that runs commands.
func describeOwn(call *wire.Call, tool string, arguments json.RawMessage) {
	type file struct {
		File string `json:"file_path"`
	}
	var in struct {
		file
		Edits  []file   `json:"edits"`
		Path   string   `json:"path"`
		Paths  []string `json:"paths"`
		DryRun bool     `json:"dry_run"`
		Tests  bool     `json:"tests"`
	}
	if json.Unmarshal(arguments, &in) != nil {
		return
	}
	call.Own, call.Tool, call.Reach = tool != "set_goal" && !in.Tests, tool, wire.NoFiles
	call.Paths = append(in.Paths, in.File, in.Path)
	for _, edit := range in.Edits {
		call.Paths = append(call.Paths, edit.File)
	}
	call.Paths = slices.DeleteFunc(call.Paths, func(path string) bool { return path == "" })
	call.Shows = shownBy(tool, arguments)
	switch {
	case in.DryRun:
	case tool == "edit_file":
		call.Reach = wire.NamedFiles
	case tool == "rename_symbol":
		call.Reach = wire.AnyFiles
	}
}

// shownBy gives a search that finds the files which one of our tools may quote, or nil.
func shownBy(tool string, arguments json.RawMessage) *wire.Search {
	in := decode[struct {
		Pattern, Path, Glob, Name string
		File                      string `json:"file_path"`
		Regex                     bool
		IgnoreCase                bool `json:"ignore_case"`
		Ignored                   bool `json:"include_ignored"`
	}](arguments)
	switch tool {
	case "search_code":
		return &wire.Search{
			Pattern: in.Pattern, Regex: in.Regex, IgnoreCase: in.IgnoreCase, Path: in.Path, Glob: in.Glob, IncludeIgnored: in.Ignored,
		}
	case "find_symbol", "rename_symbol":
		return &wire.Search{Pattern: in.Name[strings.LastIndexAny(in.Name, ".:")+1:]}
	case "read_file": // which may draw the map of a folder
		return &wire.Search{Path: cmp.Or(in.File, in.Path), Glob: "**"}
	}
	return nil
}
