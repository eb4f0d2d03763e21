package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"squiggle/internal/eval"
	"squiggle/internal/trace"
)

func evalReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [SESSION]",
		Short: "Play a recorded session again, and show how today's feedback differs",
		Long: `Make a recorded session's file changes again in a scratch copy, under today's build
and settings, and show how the feedback differs. No model is called, the session's
commands are not run, and the repository is only read.

SESSION is an id, the start of one, or a trace's file; the default is the latest.
The exit status is 0 if the feedback is the same, and 1 if it differs.`,
	}
	save := cmd.Flags().String("save", "", "write the trace with today's feedback to this `file`, as a case to replay later")
	return sessionCommand(cmd, func(cmd *cobra.Command, t *trace.Trace, _ string) error {
		result, err := eval.Replay(cmd.Context(), t, currentRoot())
		if err != nil {
			return err
		}
		fmt.Fprint(cmd.OutOrStdout(), result.Text())
		if *save != "" {
			err = writeOutput(cmd, *save, result.WriteTrace)
		}
		return cmp.Or(err, failIf(result.Differs()))
	})
}
