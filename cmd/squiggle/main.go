// Command squiggle is the command line, the MCP server and the daemon.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"squiggle/internal/fspath"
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
		fmt.Fprintln(stderr, "error:", wire.Runnable(err.Error()))
		status = 2
	}
	_ = stderr.Flush() // there is nowhere else to report it
	os.Exit(int(status))
}

// An exitStatus ends a command that has printed all its output.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// failIf ends a command with status 1 if it has found something wrong.
func failIf(failed bool) error {
	if failed {
		return exitStatus(1)
	}
	return nil
}

// refuse prints why a valid request was not carried out, and ends the command with status 1.
func refuse(cmd *cobra.Command, reason error) error {
	fmt.Fprintln(cmd.ErrOrStderr(), "error:", wire.Runnable(reason.Error()))
	return exitStatus(1)
}

// pathDisplay formats a workspace's paths: relative if the current folder is its root, and else absolute.
func pathDisplay(root string) func(string) string {
	if fspath.Real(".") == root {
		return func(path string) string { return path }
	}
	return func(path string) string { return filepath.Join(root, path) }
}

// currentRoot is the workspace of the current folder.
func currentRoot() string { return fspath.Root(".", wire.Project()) }

// show prints a reply. A refusal ends the command with status 1.
func show(cmd *cobra.Command, answer wire.Answer) error {
	defer answer.Delivered()
	if answer.Error != nil {
		return refuse(cmd, errors.New(answer.Output()))
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), answer.Output())
	return err
}

// writeJSON prints a value for scripts.
func writeJSON[T any](cmd *cobra.Command, value T) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
