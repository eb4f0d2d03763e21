package mcpserver

import "squiggle/internal/wire"

var searchCode = tool{
	name: "search_code", always: true,
	description: "Search the project's text, less what git ignores. With glob alone, list files.",
	params: params{
		{name: "pattern", kind: "string", about: "Literal unless regex is set", aliases: "query text search q"},
		{name: "regex", kind: "boolean", aliases: "isregex regexp"},
		{name: "ignore_case", kind: "boolean", aliases: "i caseinsensitive"},
		{name: "path", kind: "string", about: "A folder or file", aliases: "filepath dir directory folder"},
		{name: "glob", kind: "string", about: "Such as **/*_test.go", aliases: "include type filepattern"},
		{name: "context", kind: "integer", aliases: "a b c contextlines"},
		{name: "output", kind: "string", choices: []string{"lines", "files", "count"}, aliases: "outputmode mode"},
		{name: "limit", kind: "integer", aliases: "headlimit maxresults"},
		{name: "offset", kind: "integer"},
		{name: "include_ignored", kind: "boolean", aliases: "noignore"},
	},
	request: func(args arguments, r *wire.Request) error {
		r.Search = &wire.Search{
			Pattern: get[string](args, "pattern"), Regex: get[bool](args, "regex"), IgnoreCase: get[bool](args, "ignore_case"),
			Path: get[string](args, "path"), Glob: get[string](args, "glob"), Context: get[int](args, "context"),
			Output: get[string](args, "output"), Limit: get[int](args, "limit"), Offset: get[int](args, "offset"),
			IncludeIgnored: get[bool](args, "include_ignored"),
		}
		return nil
	},
}
