package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"squiggle/internal/eval"
)

func evalReplayCommand() *cobra.Command {
	var save string
	cmd := &cobra.Command{
		Use:   "replay [SESSION]",
		Short: "Play a recorded session again, and show how today's feedback differs",
		Long: `Make a recorded session's file changes again in a scratch copy, under today's build
and settings, and show how the feedback differs. No model is called, the session's
commands are not run, and the repository is only read.

SESSION is an id, the start of one, or a trace's file; the default is the latest.
The exit status is 0 if the feedback is the same, and 1 if it differs.`,
		Args:              atMost(1),
		ValidArgsFunction: completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			t, _, err := openTrace(cmd, args)
			if err != nil {
				return err
			}
			result, err := eval.Replay(cmd.Context(), t, currentRoot())
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.OutOrStdout(), result.Text())
			if save != "" {
				err = writeOutput(cmd, save, result.WriteTrace)
			}
			if err == nil && result.Differs() {
				return exitStatus(1)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&save, "save", "", "write the trace with today's feedback to this `file`, as a case to replay later")
	return cmd
}
