package mcpserver

import "squiggle/internal/wire"

var readFile = tool{
	name:        "read_file",
	description: "Read a file's numbered lines, one of its symbols, or its outline. A folder gives its map.",
	params: params{
		{name: "file_path", kind: "string", required: true, aliases: pathAliases},
		{name: "offset", kind: "integer", about: "The first line, from 1", aliases: "start startline line"},
		{name: "limit", kind: "integer", about: "How many lines", aliases: "lines count"},
		{name: "symbol", kind: "string", about: "Such as Lookup or Store.Get", aliases: "name function"},
		{name: "outline", kind: "boolean", about: "Declarations without bodies"},
	},
	request: func(args arguments, r *wire.Request) error {
		r.Read = &wire.Read{
			Path: get[string](args, "file_path"), Offset: get[int](args, "offset"), Limit: get[int](args, "limit"),
			Symbol: get[string](args, "symbol"), Outline: get[bool](args, "outline"),
		}
		return nil
	},
}
