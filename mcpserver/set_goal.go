package mcpserver

import "squiggle/internal/wire"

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
	runs: true,
	request: func(args arguments, r *wire.Request) error {
		r.Goal = &wire.Goal{Goal: get[string](args, "goal"), Criteria: get[[]wire.Criterion](args, "criteria")}
		return nil
	},
}
