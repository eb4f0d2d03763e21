package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"squiggle/internal/agent/tracker"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/service"
	"squiggle/internal/tools"
	"squiggle/internal/tools/repomap"
	"squiggle/internal/wire"
)

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show each live agent in this repository, with its goal, open squiggles and last verification",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var failures error
			found := false
			for _, root := range fspath.Worktrees(currentRoot()) {
				if !fspath.Exists(tracker.LedgerFile(fspath.StateOf(root))) && !wire.Running(root) {
					continue
				}
				request := wire.NewRequest(root)
				request.Agents = true
				answer, err := wire.AskInPassing(cmd.Context(), request)
				answer.Delivered()
				if answer.Error != nil {
					err = *answer.Error
				}
				if err != nil {
					failures = errors.Join(failures, fmt.Errorf("%s: %w", config.Visible(root), err))
				} else if answer.Text != "" {
					found = true
					tell(cmd.OutOrStdout(), config.Visible(root)+"\n"+answer.Text)
				}
			}
			if !found && failures == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "no agent is at work in", config.Visible(currentRoot()))
			}
			return failures
		},
	}
}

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
				tell(cmd.ErrOrStderr(), "warning: "+problem)
			}
			reply := service.Guard(cmd.Context(), request)
			if reply.Decision == "" {
				fmt.Fprintln(cmd.OutOrStdout(), "silent: the guard sees nothing that would be lost, so the host's own permissions decide")
				return nil
			}
			tell(cmd.OutOrStdout(), string(reply.Decision)+": "+reply.Reason.Plain())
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
				tell(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
	cmd.Flags().IntVar(&budget, "budget", repomap.DefaultBudget, "the most `bytes` to print")
	return cmd
}
