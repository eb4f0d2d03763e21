package e2e

import (
	"path/filepath"
	"testing"
)

func TestClaudeCodePassesOnADenialsReason(t *testing.T) {
	w := newWorld(t, guarded)
	w.follow([]hostStep{
		{use("Bash", args{"command": "cat prod.yml"}), []string{"prod.yml is secret", "help: go on without", "!dummy"}},
		{use("Read", args{"file_path": filepath.Join(w.root, "prod.yml")}), []string{"prod.yml is secret", "!dummy"}},
		{use("Bash", args{"command": "echo two > migrations/1.sql"}), []string{"migrations/1.sql is protected"}},
		{use("Bash", args{"command": "cat migrations/1.sql"}), []string{"-- one", "!squiggle:"}},
	}, w.claudeWithPlugin)
}
