package mcpserver

import (
	"errors"
	"slices"

	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// tools never change while a server runs, which keeps the host's prompt cache valid.
var tools = []tool{searchCode, editFile, readFile, findSymbol, renameSymbol, runChecks, setGoal}

const pathAliases = "path file filename filepath targetfile"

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
	request: func(args arguments, r *wire.Request) error { return decode(args, &r.Search) },
}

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
	request: requestEdit,
}

func requestEdit(args arguments, r *wire.Request) error {
	var one wire.Replacement
	if err := errors.Join(decode(args, &r.Edit), decode(args, &one)); err != nil {
		return err
	}
	if len(r.Edit.Edits) == 0 {
		r.Edit.Edits = []wire.Replacement{one}
		return oneEdit.complete("edit_file", args)
	}
	if one.All || slices.ContainsFunc(oneEdit, func(p param) bool { return p.required && args[p.name] != nil }) {
		return message.New("edit_file takes one edit or a list of edits, and you sent both").
			WithHelp("put file_path, old_string, new_string and replace_all in each item of edits")
	}
	return nil
}

func optional(ps params) params {
	ps = slices.Clone(ps)
	for i := range ps {
		ps[i].required = false
	}
	return ps
}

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
	request: func(args arguments, r *wire.Request) error { return decode(args, &r.Read) },
}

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
	request: func(args arguments, r *wire.Request) error { return decode(args, &r.Find) },
}

var renameSymbol = tool{
	name: "rename_symbol", writes: true,
	description: "Rename a symbol everywhere. Refuses a rename that would break something.",
	params: params{
		symbolName, {name: "new_name", kind: "string", required: true, aliases: "to new"},
		symbolFile, {name: "dry_run", kind: "boolean", aliases: "preview"},
	},
	request: func(args arguments, r *wire.Request) error { return decode(args, &r.Rename) },
}

var runChecks = tool{
	name:        "run_checks",
	description: "List the type and lint errors that your changes introduced and that are still open.",
	params: params{
		{name: "paths", kind: "array", about: "Instead, list all errors, old ones too, in these files or folders",
			aliases: "files " + pathAliases},
		{name: "all", kind: "boolean", about: "Instead, list all errors in the project"},
		{name: "tests", kind: "boolean", about: "Instead, run the tests that your changes can affect", aliases: "test"},
	},
	runs:    true,
	request: func(args arguments, r *wire.Request) error { return decode(args, &r.Checks) },
}

var setGoal = tool{
	name:        "set_goal",
	description: "Record the task's goal and acceptance criteria, which are checked when you finish. An empty goal drops it.",
	params: params{
		{name: "goal", kind: "string", required: true},
		{name: "criteria", kind: "array", aliases: "acceptancecriteria", fields: params{
			{name: "text", kind: "string", required: true, aliases: "description criterion"},
			{name: "command", kind: "string", about: "Shell line that exits 0 once it is met; runs at the root, offline"},
		}},
	},
	runs:    true,
	request: func(args arguments, r *wire.Request) error { return decode(args, &r.Goal) },
}
