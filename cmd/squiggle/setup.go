package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"squiggle/internal/config"
	"squiggle/internal/host/demo"
	"squiggle/internal/host/doctor"
	"squiggle/internal/tools"
	"squiggle/internal/wire"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show the main job on a scratch project, with no host or account",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // so that it cleans up even if the reader closes the pipe
			return demo.Run(cmd.Context(), cmd.OutOrStdout())
		},
	}
}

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
			survey, err := tools.OpenSurvey(wire.NewRequest(root))
			if err != nil {
				return err
			}
			defer survey.Close()
			return create(cmd, filepath.Join(root, config.FileName), config.Starter(survey.Suggestions()...),
				"edit it, or remove it to start again", "it changes nothing until you uncomment an example")
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "squiggle %s (%s, %s/%s)\n", wire.Version, runtime.Version(), runtime.GOOS,
				runtime.GOARCH)
			return err
		},
	}
}
