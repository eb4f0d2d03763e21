package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"squiggle/internal/config"
	"squiggle/internal/message"
	"squiggle/internal/tools"
	"squiggle/internal/wire"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a starting " + config.FileName,
		Long: `Write a starting ` + config.FileName + ` at the root of the workspace. It holds examples,
and suggestions for the project's generated files and migrations, as comments.
A file that is already there is left alone.`,
		Args: atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			root := currentRoot()
			name := filepath.Join(root, config.FileName)
			survey, err := tools.OpenSurvey(wire.NewRequest(root))
			if err != nil {
				return err
			}
			defer survey.Close()
			err = config.Init(root, survey.Suggestions()...)
			if errors.Is(err, fs.ErrExist) {
				return refuse(cmd, message.New("%s already exists; nothing was changed", name).
					WithHelp("edit it, or remove it to start again"))
			} else if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s; it changes nothing until you uncomment an example\n", name)
			return nil
		},
	}
}
