package hooks

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/wire"
)

const ownTools lang.List = "search_code read_file edit_file find_symbol rename_symbol run_checks set_goal"

// mcpTool gives the name that a call's tool has in its MCP server, or "", and reports whether the tool is one of ours.
func (a *adapter) mcpTool(p *payload) (tool string, own bool) {
	if a.mcp == nil {
		return "", false
	}
	server, tool := a.mcp(p)
	return tool, ownTools.Has(tool) && strings.Contains(strings.ToLower(server), "squiggle")
}

// splitMCPName takes apart a name such as mcp__server__tool.
func splitMCPName(p *payload) (server, tool string) {
	if !strings.HasPrefix(p.Tool, "mcp__") {
		return "", ""
	}
	i := strings.LastIndex(p.Tool, "__")
	return p.Tool[:i], p.Tool[i+2:]
}

// describeOwn fills in what one of our tools reads or writes. It sets Own only if all
// of that is known, which it is not for a call that runs commands.
func describeOwn(call *wire.Call, tool string, arguments json.RawMessage) {
	type file struct {
		File string `json:"file_path"`
	}
	var in struct {
		file
		Edits  []file
		Path   string
		Paths  []string
		DryRun bool `json:"dry_run"`
		Tests  bool
	}
	if json.Unmarshal(arguments, &in) != nil {
		return
	}
	paths := append(in.Paths, in.File, in.Path)
	for _, edit := range in.Edits {
		paths = append(paths, edit.File)
	}
	reads(call, paths...)
	call.Own, call.Tool = tool != "set_goal" && !in.Tests, tool
	switch tool {
	case "search_code":
		s := decode[wire.Search](arguments)
		s.Context, s.Output, s.Limit, s.Offset = 0, "", 0, 0 // which say nothing of its files
		call.Shows = &s
	case "find_symbol", "rename_symbol":
		name := decode[wire.Find](arguments).Name
		call.Shows = &wire.Search{Pattern: name[strings.LastIndexAny(name, ".:")+1:]}
	case "read_file": // which may draw the map of a folder
		call.Shows = &wire.Search{Path: cmp.Or(in.File, in.Path), Glob: "**"}
	}
	if !in.DryRun {
		call.Reach = map[string]wire.Reach{"edit_file": wire.NamedFiles, "rename_symbol": wire.AnyFiles}[tool]
	}
}

// A hook is told nothing of another MCP server's tool but its name and arguments, so their words have to say what it does.
const (
	writingWords lang.List = `write edit create append insert replace patch update modify
		delete remove move rename copy save overwrite`
	readingWords lang.List = "read view"

	// These are in lower case, with no "_" or "-".
	pathKeys lang.List = `path paths file files filepath filepaths filename
		relativepath absolutepath pathinproject targetfile notebookpath`
	sourceKeys lang.List = "source sourcepath src from oldpath"
	targetKeys lang.List = "destination destinationpath dest dst to target targetpath newpath outputpath"
	listKeys   lang.List = "files edits operations"
	// A call with one of these is about files elsewhere.
	remoteKeys lang.List = "owner repo repository bucket host url"
)

// describeForeign fills in the files that another server's tool names. One that writes may still change others.
func describeForeign(call *wire.Call, tool string, arguments json.RawMessage) {
	args := plainKeys(arguments)
	// A tool that does several things is told which by an argument.
	var words []string
	for _, key := range []string{"command", "action", "operation"} {
		if verb := decode[string](args[key]); !strings.Contains(verb, " ") {
			words = append(words, wordsOf(verb)...)
		}
	}
	has := func(list lang.List) bool { return slices.ContainsFunc(words, list.Has) }
	if !has(writingWords) && !has(readingWords) {
		words = wordsOf(tool)
	}
	switch {
	case slices.ContainsFunc(remoteKeys.Words(), func(key string) bool { return args[key] != nil }):
	case has("copy"):
		call.Paths = pathsIn(args, targetKeys)
	case has("move rename"):
		call.Paths = pathsIn(args, pathKeys+" "+sourceKeys+" "+targetKeys)
	case has(writingWords) && !decode[bool](args["dryrun"]):
		call.Paths = pathsIn(args, pathKeys)
	case has(writingWords), has(readingWords), has("get") && has("text content contents"):
		call.Paths = pathsIn(args, pathKeys)
		if len(call.Paths) > 0 {
			call.Reach = wire.NoFiles
		}
	}
}

func plainKeys(object json.RawMessage) map[string]json.RawMessage {
	plain := map[string]json.RawMessage{}
	for key, value := range decode[map[string]json.RawMessage](object) {
		plain[strings.Join(wordsOf(key), "")] = value
	}
	return plain
}

// wordsOf splits a name such as write_file or writeFile.
func wordsOf(name string) []string {
	var spaced strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) || !unicode.IsLetter(r) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}

// pathsIn gives the strings under some keys, also in lists and in the objects of a list of edits.
func pathsIn(args map[string]json.RawMessage, keys lang.List) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(args)) {
		if !keys.Has(key) && !listKeys.Has(key) {
			continue
		}
		for _, item := range append(decode[[]json.RawMessage](args[key]), args[key]) {
			if path := decode[string](item); path != "" && keys.Has(key) {
				paths = append(paths, fspath.FromURI(path))
			} else if listKeys.Has(key) {
				paths = append(paths, pathsIn(plainKeys(item), keys)...)
			}
		}
	}
	return paths
}
