package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"squiggle/hooks"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook [--host NAME]",
		Short: "Answer one hook event, as squiggle-hook does",
		Long: `Read one hook payload on standard input, and write one reply or nothing.
The exit status is always 0. squiggle-hook does the same, and starts faster.`,
		// A wrong flag must not become an exit status, which would block the agent.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
				return cmd.Help()
			}
			hooks.Run(args, os.Stdin, os.Stdout)
			return nil
		},
	}
}
