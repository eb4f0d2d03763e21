package hooks

import _ "embed" // for ClaudeModule

// ClaudeModule is the source of the hook module that mends Claude Code's own Edit.
//
//go:embed register.ts
var ClaudeModule string
