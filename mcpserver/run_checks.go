package mcpserver

import "squiggle/internal/wire"

var runChecks = tool{
	name:        "run_checks",
	description: "List the type and lint errors that your changes introduced and that are still open.",
	params: params{
		{name: "paths", kind: "array", about: "Instead, list all errors, old ones too, in these files or folders",
			aliases: "files " + pathAliases},
		{name: "all", kind: "boolean", about: "Instead, list all errors in the project"},
		{name: "tests", kind: "boolean", about: "Instead, run the tests that your changes can affect", aliases: "test"},
	},
	runs: true,
	request: func(args arguments, r *wire.Request) error {
		r.Checks = &wire.Checks{Paths: get[[]string](args, "paths"), All: get[bool](args, "all"), Tests: get[bool](args, "tests")}
		return nil
	},
}
