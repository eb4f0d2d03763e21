package host

// All are the hosts, in the order in which users see them.
var All = []*Host{&Claude, &Codex, &Gemini, &Copilot, &OpenCode, &Cursor, &VSCode}

// Default is the host that is assumed where nothing tells. Its permission rules are the ones that squiggle reads.
var Default = &Claude

// ProjectVariable names the folder in which a host started. The hosts that have copied Claude Code's hooks set it too.
const ProjectVariable = "CLAUDE_PROJECT_DIR"

const sharedInstructions = "AGENTS.md"

// Claude is Claude Code.
var Claude = Host{
	Name: "claude", Title: "Claude Code", Provider: "anthropic", Sets: ProjectVariable + " CLAUDECODE",
	Abilities: Abilities{
		Approves: true,
		Loads: Loads{
			Skills: ".claude", File: "CLAUDE.md", Inner: ".claude", Fallback: sharedInstructions, Rules: ".claude/rules", OnOpen: true,
		},
	},
	Events: Events{
		SessionStart: "SessionStart", Prompt: "UserPromptSubmit", BeforeCall: "PreToolUse", AfterCall: "PostToolUse",
		AfterFailure: "PostToolUseFailure", AfterBatch: "PostToolBatch", AgentStop: "SubagentStop", TurnStop: "Stop", SessionEnd: "SessionEnd",
	},
	MCP: MCP{Call: "claudecode/toolUseId", AlwaysLoad: "anthropic/alwaysLoad"},
	Wiring: Wiring{
		UserFolder: ".claude", Variable: "CLAUDE_CONFIG_DIR", ProjectFolder: ".claude",
		HooksFile: "settings.json", LocalHooksFile: "settings.local.json", ServersFile: ".claude.json", ProjectServersFile: "../.mcp.json",
		OwnsServers: true, TakesBOM: true, Shell: "sh", GitBash: "CLAUDE_CODE_GIT_BASH_PATH", TakesArgs: true, TakesModules: true,
		ShellCall:         `"tool_name":"Bash","tool_use_id":"1"`,
		ProjectServerStep: "Claude Code will ask whether to use the project's server",
	},
	Plugin: Plugin{
		Listing: InSettings, Manifest: ".claude-plugin/plugin.json", HooksFile: "hooks/hooks.json",
		Root: "CLAUDE_PLUGIN_ROOT", Data: "CLAUDE_PLUGIN_DATA",
		Update: "claude plugin update squiggle@{market}", Remove: "claude plugin uninstall squiggle@{market}",
	},
	Protected: Protected{
		Sealed:   "**/.claude/settings*.json **/.claude/hooks .claude.json .mcp.json",
		Switches: "**/.claude/settings*.json **/.claude/hooks **/.claude/plugins",
		Folders:  ".claude", Files: ".mcp.json", Others: ".claude.json",
		InHome: ".claude .claude.json .claude.json.backup", InConfig: "claude Claude anthropic", Variables: "CLAUDE_CONFIG_DIR",
	},
}

// Codex is Codex CLI.
var Codex = Host{
	Name: "codex", Title: "Codex CLI", Provider: "openai",
	Abilities: Abilities{NoQuestions: true, Loads: Loads{Skills: ".agents .codex", File: sharedInstructions}},
	Events: Events{
		SessionStart: "SessionStart", Prompt: "UserPromptSubmit", BeforeCall: "PreToolUse", AfterCall: "PostToolUse",
		AgentStop: "SubagentStop", TurnStop: "Stop", SessionEnd: "SessionEnd",
	},
	MCP: MCP{Call: "callId", Session: "sessionId", Thread: "threadId", Sandbox: "codex/sandbox-state-meta", Passes: "CODEX_HOME"},
	Wiring: Wiring{
		UserFolder: ".codex", Variable: "CODEX_HOME", ProjectFolder: ".codex", HooksFile: "hooks.json", ServersFile: "config.toml",
		Shell: "$SHELL", ShellCall: `"tool_name":"Bash","tool_use_id":"1","turn_id":"1"`,
		ProjectStep: "Codex reads a project's settings only once you trust its folder",
		Approval:    "start `codex`, enter /hooks and approve squiggle's hooks", AppServer: "codex app-server",
	},
	Plugin: Plugin{
		Listing: InServersFile, Manifest: ".codex-plugin/plugin.json", HooksFile: "hooks/codex.json", Root: "PLUGIN_ROOT", Data: "PLUGIN_DATA",
		Update: "codex plugin marketplace upgrade {market}", Remove: "codex plugin remove squiggle@{market}",
	},
	Protected: Protected{
		Sealed: ".codex", Switches: "**/.codex/config.toml **/.codex/hooks.json", Folders: ".codex", InHome: ".codex", Variables: "CODEX_HOME",
	},
}

// Gemini is Gemini CLI. There a hook's question would override the user's own rule that denies the call.
var Gemini = Host{
	Name: "gemini", Title: "Gemini CLI", Provider: "gcp.gemini",
	Abilities: Abilities{
		NoQuestions: true, NoContextBeforeCall: true, NoCallIDs: true, RepeatsHolds: true,
		Loads: Loads{Skills: ".agents .gemini", File: "GEMINI.md", OnOpen: true},
	},
	Events: Events{
		SessionStart: "SessionStart", Prompt: "BeforeAgent", BeforeCall: "BeforeTool", AfterCall: "AfterTool",
		TurnStop: "AfterAgent", SessionEnd: "SessionEnd",
	},
	MCP: MCP{Argument: "wait_for_previous"},
	Wiring: Wiring{
		UserFolder: ".gemini", Variable: "GEMINI_CLI_HOME", MovedFolder: ".gemini", ProjectFolder: ".gemini",
		HooksFile: "settings.json", ServersFile: "settings.json", TakesComments: true, Shell: "bash", NamesHooks: true, Milliseconds: true,
		ShellCall: `"tool_name":"run_shell_command","timestamp":"0"`, Step: "Gemini CLI uses squiggle only in folders that you trust",
	},
	Plugin: Plugin{
		Listing: ByFolder, Manifest: "gemini-extension.json", HooksFile: "hooks/hooks.json", Root: "extensionPath",
		Update: "gemini extensions update squiggle", Remove: "gemini extensions uninstall squiggle",
	},
	Protected: Protected{Sealed: ".gemini", Switches: "**/.gemini/settings.json **/.gemini/extensions", Folders: ".gemini", InHome: ".gemini"},
}

// Copilot is Copilot CLI. Its subagents send a stop of their own.
var Copilot = Host{
	Name: "copilot", Title: "Copilot CLI",
	Abilities: Abilities{
		NoCallIDs: true, RepeatsHolds: true, Borrows: "claude", Loads: Loads{Skills: ".github .agents .claude", File: sharedInstructions},
	},
	Events: Events{
		SessionStart: "SessionStart", Prompt: "UserPromptSubmit", BeforeCall: "PreToolUse", AfterCall: "PostToolUse",
		AfterFailure: "PostToolUseFailure", TurnStop: "Stop", SessionEnd: "SessionEnd",
	},
	Wiring: Wiring{
		UserFolder: ".copilot", Variable: "COPILOT_HOME", ProjectFolder: ".github",
		HooksFile: "hooks/squiggle.json", ServersFile: "mcp-config.json", ProjectServersFile: "mcp.json",
		Shell: "bash", ShellCall: `"tool_name":"Bash","timestamp":"0"`,
		ProjectStep: "Copilot CLI reads a project's settings only once you trust its folder",
	},
	Protected: Protected{
		Sealed:   ".copilot **/.github/hooks **/.github/mcp.json **/.github/copilot",
		Switches: "**/.github/hooks **/.copilot/hooks **/.copilot/settings.json **/.github/copilot/settings*.json",
		Others:   ".github/hooks .github/mcp.json .github/copilot", InHome: ".copilot", InConfig: "github-copilot", Variables: "COPILOT_HOME",
	},
}

// OpenCode runs no commands as hooks. Its events are those that our plugin for it sends.
var OpenCode = Host{
	Name: "opencode", Title: "OpenCode",
	Abilities: Abilities{
		NoQuestions: true, RepeatsHolds: true, Loads: Loads{Skills: ".opencode .agents .claude", File: sharedInstructions, OnOpen: true},
	},
	Events: Events{
		SessionStart: "SessionStart", Prompt: "UserPromptSubmit", BeforeCall: "PreToolUse", AfterCall: "PostToolUse",
		AfterFailure: "PostToolUseFailure", AgentStop: "SubagentStop", TurnStop: "Stop", SessionEnd: "SessionEnd",
	},
	Wiring: Wiring{
		UserFolder: ".config/opencode", Variable: "XDG_CONFIG_HOME", MovedFolder: "opencode", ProjectFolder: ".opencode",
		HooksFile: "plugins/squiggle.ts", ServersFile: "plugins/squiggle-server.ts", ShellCall: `"tool_name":"bash","tool_use_id":"1"`,
	},
	Protected: Protected{
		Sealed: ".opencode opencode.json opencode.jsonc", Switches: "**/.opencode/plugins/squiggle* **/opencode/plugins/squiggle*",
		Folders: ".opencode", Files: "opencode.json opencode.jsonc", InHome: ".local/share/opencode", InConfig: "opencode",
	},
}

// Cursor is known from its documentation, and has not been run. Nobody hears the reply to its event of a failed call.
var Cursor = Host{
	Name: "cursor", Title: "Cursor",
	Abilities: Abilities{
		NoQuestions: true, NoContextBeforeCall: true, RepeatsHolds: true, Borrows: "claude",
		Loads: Loads{File: sharedInstructions, Rules: ".cursor/rules", OptIn: true, OnOpen: true},
	},
	Events: Events{
		SessionStart: "sessionStart", Prompt: "beforeSubmitPrompt", BeforeCall: "preToolUse", AfterCall: "postToolUse",
		TurnStop: "stop", SessionEnd: "sessionEnd",
	},
	Protected: Protected{
		Sealed: "**/.cursor/*.json", Switches: "**/.cursor/hooks.json", Others: ".cursor", InHome: ".cursor", InConfig: "Cursor/User",
	},
}

// VSCode is known from its documentation, and has not been run. Its subagents count as the main agent.
var VSCode = Host{
	Name: "vscode", Title: "VS Code",
	Abilities: Abilities{Borrows: "claude copilot", Loads: Loads{Skills: ".github .agents .claude", File: sharedInstructions}},
	Events: Events{
		SessionStart: "SessionStart", Prompt: "UserPromptSubmit", BeforeCall: "PreToolUse", AfterCall: "PostToolUse",
		TurnStop: "Stop", SessionEnd: "SessionEnd",
	},
	Protected: Protected{Sealed: "**/.vscode/mcp.json", Others: ".vscode/mcp.json", InConfig: "Code/User"},
}
