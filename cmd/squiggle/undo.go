package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

func undoCommand() *cobra.Command {
	var undo wire.Undo
	cmd := &cobra.Command{
		Use:   "undo [STEP] [PATH...]",
		Short: "Take back an agent's last change, shell edits included",
		Long: `Take back an agent's last change, shell edits included. With a step from --list,
take back that step and all later ones. With paths, only those files and folders.

All that undo removes or overwrites is kept, and --redo puts it back. A file that
someone has changed since is named and left as it is, unless you give --force.

The exit status is 1 if a file could not be taken back.`,
		Example: "  squiggle undo --list\n  squiggle undo --prompt --dry-run\n  squiggle undo 12 api/ notes.md\n  squiggle undo --redo",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := readUndoArguments(&undo, args, cmd.ArgsLenAtDash()); err != nil {
				return seeHelp(cmd, err)
			}
			request := wire.NewRequest(currentRoot())
			request.Undo = &undo
			answer, err := wire.AskInPassing(cmd.Context(), request)
			if err != nil {
				return err
			}
			if !undo.DryRun { // which quotes files
				answer.Text = wire.Runnable(answer.Text)
			}
			return show(cmd, answer)
		},
	}
	cmd.Flags().BoolVar(&undo.List, "list", false, "list the steps, newest first, and undo nothing")
	cmd.Flags().BoolVar(&undo.Prompt, "prompt", false, "take back all the steps since the last prompt")
	cmd.Flags().BoolVar(&undo.Redo, "redo", false, "reverse the last undo, or with STEP restore the files as that step left them")
	cmd.Flags().BoolVar(&undo.DryRun, "dry-run", false, "show the diff, and change nothing")
	cmd.Flags().BoolVar(&undo.Force, "force", false, "also replace files that someone else has changed; their change is saved as a step")
	return cmd
}

// readUndoArguments reads a number as a step, unless it comes after "--". dash is the index of that, or -1.
func readUndoArguments(undo *wire.Undo, args []string, dash int) error {
	for i, arg := range args {
		step, err := strconv.Atoi(arg)
		switch isStep := err == nil && (dash < 0 || i < dash); {
		case isStep && i > 0:
			return fmt.Errorf("%q is an argument too many: one step is enough, and a file of that name goes after --", arg)
		case isStep && step < 1:
			return fmt.Errorf("%q is not a step", arg)
		case isStep:
			undo.Step = step
		default:
			path, err := filepath.Abs(arg)
			if err != nil {
				return err
			}
			undo.Paths = append(undo.Paths, []byte(fspath.Stored(filepath.Join(fspath.Real(filepath.Dir(path)), filepath.Base(path)))))
		}
	}
	if undo.Prompt && (undo.Redo || undo.Step != 0) {
		return errors.New("--prompt goes with neither a step nor --redo")
	}
	return nil
}
