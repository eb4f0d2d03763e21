package hooks

import _ "embed" // for ClaudeModule

// ClaudeModule is the source of the hook module that mends Claude Code's own Edit.
// Where its plugin has no launcher, it runs 'squiggle-hook' from PATH.
//
//go:embed register.ts
var ClaudeModule string
