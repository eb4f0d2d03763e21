package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"squiggle/hooks"
	"squiggle/internal/daemon"
	"squiggle/internal/wire"
	"squiggle/mcpserver"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook [--host NAME]",
		Short: "Answer one hook event, as squiggle-hook does",
		Long: `Read one hook payload on standard input, and write one reply or nothing.
The exit status is always 0. squiggle-hook does the same, and starts faster.`,
		// A wrong flag must not become an exit status, which would block the agent.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
				return cmd.Help()
			}
			hooks.Run(args, os.Stdin, os.Stdout)
			return nil
		},
	}
}

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Serve the edit, search and check tools over MCP on standard input and output",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isTerminal(os.Stdin) {
				tell(cmd.ErrOrStderr(), "note: this waits for an MCP client; Ctrl-C ends it; `squiggle install` has hosts start it")
			}
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			go whenOrphaned(os.Getppid(), stop)
			return mcpserver.Serve(ctx, os.Stdin, os.Stdout)
		},
	}
}

// whenOrphaned calls stop once the parent is gone. A host that was killed may never close the server's input.
func whenOrphaned(parent int, stop func()) {
	for os.Getppid() == parent {
		time.Sleep(time.Second)
	}
	stop()
}

func daemonCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "daemon",
		Short: "Look at or stop the daemon of this folder's workspace",
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "status",
		Short: "Say whether the daemon runs, and what it holds",
		Args:  atMost(0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return askDaemon(cmd, false) },
	}, &cobra.Command{
		Use:   "stop",
		Short: "Stop the daemon, and return once it is gone",
		Args:  atMost(0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return askDaemon(cmd, true) },
	}, &cobra.Command{
		Use:    "run ROOT",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return daemon.Run(cmd.Context(), args[0]) },
	}, &cobra.Command{
		Use:    "once",
		Hidden: true,
		Args:   atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return daemon.Once(cmd.Context(), os.Stdin, os.Stdout)
		},
	}, &cobra.Command{
		Use:    "ask",
		Hidden: true,
		Args:   atMost(0),
		RunE:   relay,
	})
	return cmd
}

// relay passes a request from standard input to its daemon, and writes the reply. Both are JSON.
func relay(cmd *cobra.Command, _ []string) error {
	var request wire.Request
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	answer, err := wire.Ask(cmd.Context(), request)
	if err != nil {
		return err
	}
	defer answer.Delivered()
	return json.NewEncoder(os.Stdout).Encode(answer.Reply)
}

func askDaemon(cmd *cobra.Command, stop bool) error {
	request := wire.NewRequest(currentRoot())
	request.Status, request.Stop = !stop, stop
	answer, err := wire.AskRunning(cmd.Context(), request)
	switch {
	case errors.Is(err, wire.ErrNoDaemon):
		answer.Text = "no daemon is running for " + request.Root
	case err != nil:
		return err
	case stop:
		answer.Text = fmt.Sprint("stopped the daemon of ", request.Root)
	case answer.Daemon != nil:
		d := answer.Daemon
		const form = "workspace  %s\npid        %d\nversion    %s\nup         %v\n" +
			"files      %d\nagents     %d\nsquiggles  %d open\nstate      %s"
		answer.Text = fmt.Sprintf(form, request.Root, d.Pid, d.Version, d.Up, d.Files, d.Agents, d.Squiggles, d.StateDir)
	}
	return show(cmd, answer)
}
