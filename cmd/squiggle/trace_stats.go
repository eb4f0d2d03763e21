package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"squiggle/internal/message"
	"squiggle/internal/trace"
	"squiggle/internal/words"
)

func traceListCommand() *cobra.Command {
	var all, asJSON bool
	var limit uint
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List this workspace's sessions, the latest first",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries, err := traceEntries(cmd, all)
			if err != nil && !errors.Is(err, trace.ErrNone) {
				return err
			} else if err != nil && !asJSON {
				tell(cmd.OutOrStdout(), explainNone(err))
				return nil
			}
			shown, list := entries[:min(limit, uint(len(entries)))], []trace.Listed{}
			eachTrace(cmd, shown, func(e trace.Entry, t *trace.Trace) {
				list = append(list, trace.Listed{Name: e.Name, Summary: t.Summary()})
			})
			if left := len(entries) - len(shown); left > 0 {
				defer fmt.Fprintf(cmd.ErrOrStderr(), "note: %s left out; --limit %d shows all\n", words.Count(left, "older session"),
					len(entries))
			}
			if asJSON {
				return trace.WriteJSON(cmd.OutOrStdout(), list)
			}
			return trace.WriteList(cmd.OutOrStdout(), list)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the sessions of all workspaces")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().UintVar(&limit, "limit", 30, "list at most this many")
	return cmd
}

func traceStatsCommand() *cobra.Command {
	var all, asJSON bool
	var limit uint16
	cmd := &cobra.Command{
		Use:               "stats [SESSION...]",
		Short:             "Count what happened in this workspace's sessions, and find the failures that repeat",
		ValidArgsFunction: completeSessions,
		RunE: func(cmd *cobra.Command, names []string) error {
			var stats trace.Stats
			var counted []string
			for _, name := range names {
				t, path, err := openTrace(cmd, name)
				if err != nil {
					return err
				}
				if !slices.Contains(counted, path) {
					counted = append(counted, path)
					stats.Add(t)
				}
			}
			if len(names) == 0 {
				entries, err := traceEntries(cmd, all)
				if err != nil {
					return explainNone(err)
				}
				eachTrace(cmd, entries, func(_ trace.Entry, t *trace.Trace) { stats.Add(t) })
			}
			stats.Conclude()
			if asJSON {
				return trace.WriteJSON(cmd.OutOrStdout(), stats)
			}
			return stats.Write(cmd.OutOrStdout(), int(limit))
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "count the sessions of all workspaces")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().Uint16Var(&limit, "limit", 5, "show at most this many failures that repeat")
	return cmd
}

// traceEntries gives this workspace's traces, or all. Its error is trace.ErrNone if there are none.
func traceEntries(cmd *cobra.Command, all bool) ([]trace.Entry, error) {
	root := currentRoot()
	trace.Await(cmd.Context(), root)
	entries, err := traceStore().List()
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, trace.ErrEmpty
	}
	total := words.Count(len(entries), "session")
	entries = slices.DeleteFunc(entries, func(e trace.Entry) bool { return !all && !e.WorkedIn(root) })
	if len(entries) == 0 {
		return nil, message.New("%w in this workspace", trace.ErrNone).WithHelp("--all includes the %s of others", total)
	}
	return entries, nil
}

// eachTrace reads traces one at a time. One that cannot be read is named and skipped.
func eachTrace(cmd *cobra.Command, entries []trace.Entry, f func(trace.Entry, *trace.Trace)) {
	for _, e := range entries {
		if t, err := trace.Open(e.Path); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "note: left out:", err)
		} else {
			f(e, t)
		}
	}
}
