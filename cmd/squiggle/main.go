// Command squiggle is the command line, the MCP server and the daemon.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/sandbox"
	"squiggle/internal/wire"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

func main() {
	workspace.Main()
	sandbox.Main()
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "squiggle",
		Short:         "Tell a coding agent, in the same step, which errors its change introduced",
		Version:       wire.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// File names, commands and tools' output are other people's text, which must not drive the user's terminal.
	stdout, stderr := words.NewTerminalWriter(os.Stdout), words.NewTerminalWriter(os.Stderr)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(seeHelp)
	addGroup(root, "Setting up", demoCommand(), installCommand(), doctorCommand(), toolsCommand(), initCommand(), trustCommand(),
		uninstallCommand())
	addGroup(root, "In a project", checkCommand(), statusCommand(), undoCommand(), guardCommand(), mapCommand(), guidesCommand())
	addGroup(root, "Learning from sessions", traceCommand(), evalCommand())
	addGroup(root, "What hosts start", hookCommand(), serveCommand(), daemonCommand())
	root.AddCommand(versionCommand())
	root.InitDefaultCompletionCmd(os.Args[1:]...)
	explainMisuse(root)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := root.ExecuteContext(ctx)
	err = cmp.Or(err, stdout.Flush())
	status, said := errors.AsType[exitStatus](err)
	if err != nil && !said {
		tell(stderr, "error: "+err.Error())
		status = 2
	}
	_ = stderr.Flush() // there is nowhere else to report it
	os.Exit(int(status))
}

// currentRoot is the workspace of the current folder.
func currentRoot() string { return fspath.Root(".", wire.Project()) }

// addGroup adds commands under a heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// explainMisuse makes a command, and all below it, refuse a wrong word in the form of our other errors.
func explainMisuse(cmd *cobra.Command) {
	if cmd.HasSubCommands() {
		cmd.Args, cmd.SuggestionsMinimumDistance = noSuchCommand, 2
	}
	if !cmd.Runnable() { // cobra checks no arguments of a command that cannot run
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		explainMisuse(sub)
	}
}

func noSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	err := message.New("unknown command %q for `%s`", args[0], cmd.CommandPath())
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return err.WithHelp("did you mean %s?", strings.Join(near, " or "))
	}
	return seeHelp(cmd, err)
}

func seeHelp(cmd *cobra.Command, err error) error {
	return message.From(err).WithHelp("see `%s --help`", cmd.CommandPath())
}

// between bounds the number of a command's arguments.
func between(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > most:
			return seeHelp(cmd, message.New("%q is an argument too many", args[most]).WithNote("usage: %s", cmd.UseLine()))
		case len(args) < least:
			return seeHelp(cmd, message.New("an argument is missing").WithNote("usage: %s", cmd.UseLine()))
		}
		return nil
	}
}

func atMost(n int) cobra.PositionalArgs { return between(0, n) }

// eitherFlag refuses two flags together.
func eitherFlag(cmd *cobra.Command, a, b string) {
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed(a) && cmd.Flags().Changed(b) {
			return seeHelp(cmd, fmt.Errorf("--%s and --%s do not go together", a, b))
		}
		if earlier != nil {
			return earlier(cmd, args)
		}
		return nil
	}
}

// checkChoice refuses a flag's value that is not one of two or more choices.
func checkChoice(noun, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	last := len(choices) - 1
	return message.New("there is no %s %q", noun, value).WithHelp("use %s or %s", strings.Join(choices[:last], ", "), choices[last])
}

func completeChoices(cmd *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
