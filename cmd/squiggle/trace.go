package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/trace"
)

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace",
		Short: "Read the record of what agents did, and of what squiggle told them",
		Long: `Read the record of what agents did, and of what squiggle told them.

A SESSION is an id from ` + "`squiggle trace list`" + `, the start of one, or a trace's file.
The default is this workspace's latest session, or else the latest of all.`,
	}
	cmd.AddCommand(traceListCommand(), traceShowCommand(), traceStatsCommand(), traceReportCommand(), traceExportCommand())
	return cmd
}

// sessionCommand completes a command whose one optional argument is a session. run gets the trace and its file.
func sessionCommand(cmd *cobra.Command, run func(cmd *cobra.Command, t *trace.Trace, path string) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = atMost(1), completeSessions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, path, err := openTrace(cmd, strings.Join(args, ""))
		if err != nil {
			return err
		}
		return run(cmd, t, path)
	}
	return cmd
}

func traceShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show [SESSION]", Short: "Print a session, step by step"}
	var printer trace.Printer
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing until the session ends")
	cmd.Flags().BoolVar(&printer.JSON, "json", false, "print the records, one a line")
	cmd.Flags().BoolVar(&printer.Full, "full", false, "add diffs, inputs and outputs, and cut nothing")
	return sessionCommand(cmd, func(cmd *cobra.Command, t *trace.Trace, path string) (err error) {
		printer.Out = cmd.OutOrStdout()
		if *follow {
			t, err = printer.Follow(cmd.Context(), path)
		} else {
			err = printer.Print(t)
		}
		if err != nil {
			return err
		}
		return printer.Finish(t)
	})
}

func traceReportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report [SESSION]", Short: "Write a session as one HTML page, and print the page's path"}
	output := cmd.Flags().StringP("output", "o", "", "write to this `file`, or with - to standard output (default: beside the trace)")
	return sessionCommand(cmd, func(cmd *cobra.Command, t *trace.Trace, _ string) (err error) {
		if *output == "" {
			*output, err = traceStore().PagePath(t.Session)
		}
		if err == nil {
			err = writeOutput(cmd, *output, t.WritePage)
		}
		if err == nil && *output != "-" {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), *output)
		}
		return err
	})
}

func traceExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export [SESSION]",
		Short:   "Print a session as OTLP JSON, for an OpenTelemetry collector",
		Example: "  squiggle trace export | curl --json @- http://localhost:4318/v1/traces",
	}
	output := cmd.Flags().StringP("output", "o", "-", "write to this `file`")
	content := cmd.Flags().Bool("content", false, "add prompts, arguments, results, diffs and messages")
	return sessionCommand(cmd, func(cmd *cobra.Command, t *trace.Trace, _ string) error {
		return writeOutput(cmd, *output, func(out io.Writer) error { return t.WriteOTLP(out, *content) })
	})
}

func traceStore() trace.Store { return trace.In(fspath.State()) }

// openTrace reads a session, or with no name the latest, once the daemons have written all that they have answered.
func openTrace(cmd *cobra.Command, name string) (t *trace.Trace, path string, err error) {
	root := currentRoot()
	trace.Await(cmd.Context(), root)
	if path, err = traceStore().Find(name, root); err != nil {
		return nil, "", explainNone(err)
	}
	trace.Await(cmd.Context(), slices.DeleteFunc(trace.Entry{Path: path}.Roots(), func(other string) bool { return other == root })...)
	if t, err = trace.Open(path); err == nil && t.Gaps() != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", t.Gaps())
	}
	return t, path, err
}

func explainNone(err error) error {
	if errors.Is(err, trace.ErrNone) && config.Load(currentRoot()).NoTrace {
		return message.New("no session has been recorded, since tracing is off").
			WithHelp("remove `enabled = false` from [trace] in the settings")
	}
	return err
}

// writeOutput writes to standard output for "-". A file is as private as the trace.
func writeOutput(cmd *cobra.Command, name string, write func(io.Writer) error) error {
	if name == "-" {
		return write(cmd.OutOrStdout())
	}
	var whole bytes.Buffer
	if err := write(&whole); err != nil {
		return err
	}
	return os.WriteFile(name, whole.Bytes(), 0o600)
}

func completeSessions(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	entries, _ := traceStore().List() // a completion has nowhere to show an error
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names, cobra.ShellCompDirectiveKeepOrder
}
