package manifest

import (
	_ "embed" // for openCodePlugin
	"encoding/json"
	"fmt"

	"squiggle/internal/lazy"
)

// This is not in hooks/, where Claude Code takes each TypeScript file for its own.
//
//go:embed opencode.ts
var openCodePlugin string

// programLine is where each script that a host loads names the program that it runs.
var programLine = lazy.Regexp(`(?m)^const program = (.*?)\r?$`)

func withProgram(script, expression string) []byte {
	return []byte(programLine().ReplaceAllLiteralString(script, "const program = "+expression))
}

// ProgramOf gives the program that a script from HooksScript or ServerScript runs, or "".
func ProgramOf(script string) (program string) {
	if match := programLine().FindStringSubmatch(script); match != nil {
		_ = json.Unmarshal([]byte(match[1]), &program)
	}
	return program
}

// HooksScript is the plugin that has OpenCode run the hook.
func HooksScript(program string) string {
	return string(withProgram(openCodePlugin, Literal(program)))
}

// ServerScript is the plugin that has OpenCode start the server, unless its settings have one of that name.
func ServerScript(program string) string {
	return fmt.Sprintf(`// Adds squiggle's MCP server to OpenCode's settings.
const program = %s

export const SquiggleServer = async () => ({
  async config(settings: { mcp?: object }) {
    settings.mcp = { squiggle: { type: 'local', command: [program, 'serve'], timeout: %d }, ...settings.mcp }
  },
})
`, Literal(program), stop.Milliseconds())
}

// commands are what the user of Claude Code's plugin can enter, as in /squiggle:undo.
var commands = []struct{ name, runs, purpose, hint string }{
	{"status", "status", "Show each agent's goal, open errors and last verification", ""},
	{"undo", "undo", "Take back the agent's last change, shell edits included", "[--list] [--prompt] [--redo] [STEP] [PATH...]"},
	{"doctor", "doctor", "Say what of squiggle works here, and how to fix the rest", ""},
	{"report", "trace report", "Write this session as an HTML page", "[SESSION]"},
}

// commandForm has the host run the command before the model is asked. A failure would hide its output.
const commandForm = `---
description: %s
argument-hint: %q
disable-model-invocation: true
allowed-tools: Bash(squiggle %[3]s:*)
---

The user has run squiggle's %[3]s command. Show them its output as it is, and do nothing else.

!` + "`squiggle %[3]s $ARGUMENTS 2>&1 || true`\n"

func commandFiles() map[string][]byte {
	files := map[string][]byte{}
	for _, c := range commands {
		files["commands/"+c.name+".md"] = fmt.Appendf(nil, commandForm, c.purpose, c.hint, c.runs)
	}
	return files
}
