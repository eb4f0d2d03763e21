package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/tools"
	"squiggle/internal/tools/repomap"
	"squiggle/internal/wire"
)

func mapCommand() *cobra.Command {
	var budget int
	cmd := &cobra.Command{
		Use:   "map [FOLDER]",
		Short: "Show what is where in a project or one of its folders",
		Long: `Show what is where in a folder, by default the current one: subfolders with their
purposes, the most referenced symbols, entry points, and how to build and test.
An agent gets the same from read_file on a folder.`,
		Example: "  squiggle map\n  squiggle map internal\n  squiggle map --budget 20000",
		Args:    atMost(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if budget < repomap.LeastBudget {
				return message.New("no map fits in %d bytes", budget).WithHelp("give --budget %d or more", repomap.LeastBudget)
			}
			name := append(args, ".")[0]
			if !fspath.IsDir(name) {
				return fmt.Errorf("%s is not a folder", name)
			}
			folder := fspath.Real(name)
			root := fspath.Root(folder, currentRoot())
			survey, err := tools.OpenSurvey(wire.NewRequest(root))
			if err != nil {
				return err
			}
			defer survey.Close()
			text, err := survey.Map(cmd.Context(), folder, budget, pathDisplay(root))
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
	cmd.Flags().IntVar(&budget, "budget", repomap.DefaultBudget, "the most `bytes` to print")
	return cmd
}
