package mcpserver

import "squiggle/internal/wire"

var (
	symbolName = param{name: "name", kind: "string", required: true, about: "Such as Lookup, store.Lookup or Store.Get",
		aliases: "symbol query oldname"}
	symbolFile = param{name: "file_path", kind: "string", about: "A file or folder that declares or uses it", aliases: pathAliases}
)

var findSymbol = tool{
	name:        "find_symbol",
	description: "Find a symbol by name: its definition, signature, doc and implementations.",
	params: params{
		symbolName, symbolFile, {name: "references", kind: "boolean", about: "List its uses too", aliases: "refs usages uses"},
	},
	request: func(args arguments, r *wire.Request) error {
		r.Find = &wire.Find{
			Name: get[string](args, "name"), Path: get[string](args, "file_path"), References: get[bool](args, "references"),
		}
		return nil
	},
}
