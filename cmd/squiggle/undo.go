package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"squiggle/internal/wire"
)

func undoCommand() *cobra.Command {
	var undo wire.Undo
	cmd := &cobra.Command{
		Use:   "undo [STEP]",
		Short: "Take back an agent's last change, shell edits included",
		Long: `Take back an agent's last change, shell edits included. With a step from --list,
take back that step and all later ones. If someone has changed one of the files
since, nothing is undone.`,
		Args: atMost(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) > 0 {
				if undo.Step, err = strconv.Atoi(args[0]); err != nil || undo.Step < 1 {
					return fmt.Errorf("%q is not a step\nhelp: `squiggle undo --list` gives their numbers", args[0])
				}
			}
			request := wire.NewRequest(currentRoot())
			request.Undo = &undo
			answer, err := wire.AskInPassing(cmd.Context(), request)
			if err != nil {
				return err
			}
			return show(cmd, answer)
		},
	}
	cmd.Flags().BoolVar(&undo.List, "list", false, "list the steps, newest first, and undo nothing")
	return cmd
}
