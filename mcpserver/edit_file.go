package mcpserver

import (
	"slices"

	"squiggle/internal/message"
	"squiggle/internal/wire"
)

var oneEdit = params{
	{name: "file_path", kind: "string", required: true, aliases: pathAliases},
	{name: "old_string", kind: "string", required: true, aliases: "old oldtext oldstr search find"},
	{name: "new_string", kind: "string", required: true, aliases: "new newtext newstr replace replacement content"},
	{name: "replace_all", kind: "boolean", aliases: "all global"},
}

var editFile = tool{
	name: "edit_file", writes: true, always: true,
	description: "Replace old_string, which must occur once, by new_string. Indentation and line ends are fitted to the file. " +
		"An empty old_string creates a file. A miss shows what differs.",
	params: append(optional(oneEdit),
		param{name: "edits", kind: "array", fields: oneEdit, about: "Several edits, in any files: all or nothing", aliases: "changes"},
		param{name: "dry_run", kind: "boolean", about: "Only show the diff and the errors it would cause", aliases: "preview"}),
	request: func(args arguments, r *wire.Request) error {
		list, single := get[[]arguments](args, "edits"), slices.ContainsFunc(oneEdit[:3], func(p param) bool { return args[p.name] != nil })
		switch {
		case len(list) > 0 && (single || get[bool](args, "replace_all")):
			return message.New("edit_file takes one edit or a list of edits, and you sent both").
				WithHelp("put file_path, old_string, new_string and replace_all in each item of edits")
		case len(list) == 0:
			if err := oneEdit.complete("edit_file", args); err != nil {
				return err
			}
			list = []arguments{args}
		}
		r.Edit = &wire.Edit{DryRun: get[bool](args, "dry_run")}
		for _, e := range list {
			r.Edit.Edits = append(r.Edit.Edits, wire.Replacement{
				Path: get[string](e, "file_path"), Old: get[string](e, "old_string"), New: get[string](e, "new_string"),
				All: get[bool](e, "replace_all"),
			})
		}
		return nil
	},
}

func optional(ps params) params {
	ps = slices.Clone(ps)
	for i := range ps {
		ps[i].required = false
	}
	return ps
}
