package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"squiggle/internal/host/doctor"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what works here, and how to fix what does not",
		Long: `Say how each host is wired and whether it has ever run a hook, and send real events
through each wired command. For this project, name each language's checker, and the
state of the sandbox, trust and the daemon. Each problem comes with its fix.

The exit status is 1 if there is a problem.`,
		Args: atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			report := doctor.Examine(cmd.Context(), currentRoot())
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if asJSON {
				return cmp.Or(writeJSON(cmd, report), failIf(report.Problems > 0))
			}
			return cmp.Or(report.WriteText(cmd.OutOrStdout()), failIf(report.Problems > 0))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the checks as JSON")
	return cmd
}
