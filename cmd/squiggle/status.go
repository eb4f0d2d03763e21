package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"squiggle/internal/agent/tracker"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show each live agent in this repository, with its goal, open squiggles and last verification",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var failures error
			found := false
			for _, root := range fspath.Worktrees(currentRoot()) {
				if !fspath.Exists(tracker.LedgerFile(fspath.StateOf(root))) && !wire.Running(root) {
					continue
				}
				request := wire.NewRequest(root)
				request.Agents = true
				answer, err := wire.AskInPassing(cmd.Context(), request)
				answer.Delivered()
				if answer.Error != nil {
					err = *answer.Error
				}
				if err != nil {
					failures = errors.Join(failures, fmt.Errorf("%s: %w", config.Visible(root), err))
				} else if answer.Text != "" {
					found = true
					fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", config.Visible(root), answer.Text)
				}
			}
			if !found && failures == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "no agent is at work in", config.Visible(currentRoot()))
			}
			return failures
		},
	}
}
