package main

import "github.com/spf13/cobra"

func uninstallCommand() *cobra.Command {
	return wiringCommand(true, &cobra.Command{
		Use:   "uninstall",
		Short: "Take out of the hosts' settings what install added",
		Long: `Take squiggle's hooks, MCP server and skills out of the hosts' settings. A file that
nothing else has changed is restored byte for byte, and what install created is deleted.`,
		Example: "  squiggle uninstall\n  squiggle uninstall --scope project --host gemini",
	})
}
