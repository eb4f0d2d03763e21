package hooks

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/wire"
)

// A hook is told nothing of another MCP server's tool but its name and arguments, so their words have to say what it does.
var (
	writingWords = strings.Fields(`write edit create append insert replace patch update modify
		delete remove move rename copy save overwrite`)
	readingWords = strings.Fields("read view")
	// These are in lower case, with no "_" or "-".
	pathKeys = strings.Fields(`path paths file files filepath filepaths filename
		relativepath absolutepath pathinproject targetfile notebookpath`)
	sourceKeys = strings.Fields("source sourcepath src from oldpath")
	targetKeys = strings.Fields("destination destinationpath dest dst to target targetpath newpath outputpath")
	listKeys   = strings.Fields("files edits operations")
	// A call with one of these is about files elsewhere.
	remoteKeys = strings.Fields("owner repo repository bucket host url")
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
	has := func(list ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	if !has(writingWords...) && !has(readingWords...) {
		words = wordsOf(tool)
	}
	switch {
	case slices.ContainsFunc(remoteKeys, func(key string) bool { return args[key] != nil }):
	case has("copy"):
		call.Paths = pathsIn(args, targetKeys)
	case has("move", "rename"):
		call.Paths = pathsIn(args, slices.Concat(pathKeys, sourceKeys, targetKeys))
	case has(writingWords...) && !decode[bool](args["dryrun"]):
		call.Paths = pathsIn(args, pathKeys)
	case has(writingWords...), has(readingWords...), has("get") && has("text", "content", "contents"):
		call.Paths = pathsIn(args, pathKeys)
		if len(call.Paths) > 0 {
			call.Reach = wire.NoFiles
		}
	}
}

// mcpTool gives the tool's own name from one such as mcp__server__tool, or "".
func mcpTool(name string) string {
	if !strings.HasPrefix(name, "mcp__") {
		return ""
	}
	return name[strings.LastIndex(name, "__")+2:]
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
func pathsIn(args map[string]json.RawMessage, keys []string) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(args)) {
		if !slices.Contains(keys, key) && !slices.Contains(listKeys, key) {
			continue
		}
		for _, item := range append(decode[[]json.RawMessage](args[key]), args[key]) {
			if path := decode[string](item); path != "" && slices.Contains(keys, key) {
				paths = append(paths, strings.TrimPrefix(path, "file://"))
			} else if slices.Contains(listKeys, key) {
				paths = append(paths, pathsIn(plainKeys(item), keys)...)
			}
		}
	}
	return paths
}
