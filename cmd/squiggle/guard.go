package main

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/service"
	"squiggle/internal/wire"
)

func guardCommand() *cobra.Command {
	var shell string
	command := &cobra.Command{
		Use:   "guard 'COMMAND'",
		Short: "Explain the guard's verdict on a shell command, without running it",
		Long: `Explain the guard's verdict on a shell command, as if an agent were about to run it
in this folder. Nothing is run. The exit status is 0 if the guard is silent, and 1 if
it would ask or deny.`,
		Args: between(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains([]string{"bash", "zsh", "powershell", "pwsh", "cmd"}, shell) {
				return fmt.Errorf("--shell is %q; it must be bash, zsh, powershell, pwsh or cmd", shell)
			}
			request := wire.NewRequest(currentRoot())
			request.Caller.Cwd = fspath.Real(".")
			request.Event = &wire.Event{Kind: wire.BeforeCall, Calls: []wire.Call{{Command: args[0], Shell: shell}}}
			for _, problem := range config.Load(request.Root).Problems {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", problem)
			}
			reply := service.Guard(cmd.Context(), request)
			if reply.Decision == "" {
				fmt.Fprintln(cmd.OutOrStdout(), "silent: the guard sees nothing that would be lost, so the host's own permissions decide")
				return nil
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", reply.Decision, reply.Reason.Plain())
			return exitStatus(1)
		},
	}
	usual := "bash"
	if runtime.GOOS == "windows" {
		usual = "powershell"
	}
	command.Flags().StringVar(&shell, "shell", usual, "the command's language: bash, powershell or cmd")
	return command
}
