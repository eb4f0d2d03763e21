package mcpserver

import "squiggle/internal/wire"

var renameSymbol = tool{
	name: "rename_symbol", writes: true,
	description: "Rename a symbol everywhere. Refuses a rename that would break something.",
	params: params{
		symbolName, {name: "new_name", kind: "string", required: true, aliases: "to new"},
		symbolFile, {name: "dry_run", kind: "boolean", aliases: "preview"},
	},
	request: func(args arguments, r *wire.Request) error {
		r.Rename = &wire.Rename{
			Name: get[string](args, "name"), NewName: get[string](args, "new_name"),
			Path: get[string](args, "file_path"), DryRun: get[bool](args, "dry_run"),
		}
		return nil
	},
}
