package main

import (
	"github.com/spf13/cobra"

	"squiggle/internal/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show the main job on a scratch project, with no host or account",
		Args:  atMost(0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), cmd.OutOrStdout()) },
	}
}
