package hooks

import (
	"testing"
)

// TestCapturedPayloads reads what Claude Code 2.1.358 really sent.
func TestCapturedPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"SessionStart.startup":               "session-start",
		"UserPromptSubmit":                   "prompt",
		"SessionStart.compact":               "session-start compact",
		"PostToolBatch.Bash.failure":         `after-batch Bash any $ failed "Exit code 3\nout\nerr"`,
		"PostToolUse.Bash.worktree-subagent": `after-call sub Bash any $ "/home/dev/project/.claude/worktrees/agent-afa3a4c6227824265"`,
		"UserPromptSubmit.task-notification": "task-done toolu_17981714393886327970",
		"PreToolUse.Read":                    "before-call Read a.go",
		"PreToolUse.Write":                   "before-call Write named new.go",
		"PreToolUse.NotebookEdit":            "before-call NotebookEdit named n.ipynb",
		"PreToolUse.Edit.subagent":           "before-call sub Edit named c.txt",
		"PreToolUse.Agent":                   "before-call Agent",
		"PreToolUse.mcp":                     "before-call mcp__plugin_probe_srv__echo any",
		"PostToolUse.Bash.background":        "after-call Bash any $ background",
		"PostToolUseFailure.Bash":            `after-call Bash any $ failed "Exit code 3\nout\nerr"`,
		"PostToolBatch.Edit.not-found":       `after-batch Edit named a.go failed missed "func A() int {\n x := 1"`,
		"PostToolBatch.Edit.ambiguous":       `after-batch Edit named a.go failed missed "\tx := 1"`,
		"PostToolBatch.Edit.denied-by-rule":  "after-batch Edit named x.txt failed",
		"PostToolBatch.Edit.not-read":        "after-batch Edit named unread.txt failed",
		"PostToolBatch.parallel-edits":       `after-batch Edit named a.txt Edit named b.txt failed missed "zzz" Edit named c.txt`,
		"SubagentStop":                       "agent-stop sub",
		"SubagentStop.compaction":            "sub",
		"Stop":                               "turn-stop",
		"SessionEnd":                         "session-end",
		"PreCompact":                         "",
	} {
		wantRead(t, "claude", name, want)
	}
}
