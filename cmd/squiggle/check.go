package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"squiggle/internal/agent/report"
	"squiggle/internal/fspath"
	"squiggle/internal/host/doctor"
	"squiggle/internal/tools"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func checkCommand() *cobra.Command {
	var query tools.Query
	var format string
	formats := []string{"text", "json", "sarif"}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "List the errors that are new since a commit",
		Long: `List the errors that are new since a commit. With paths, list those that are in
the paths or that follow from changes to them. Outside git, list all errors.

The exit status is 0 if there are none, 1 if there are some, and 2 if something
could not be checked.`,
		Example: "  squiggle check\n  squiggle check --since origin/main --format sarif\n  squiggle check --all ./api",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if !slices.Contains(formats, format) {
				return fmt.Errorf("there is no format %q\nhelp: use text, json or sarif", format)
			}
			for _, path := range paths {
				if filepath.Base(path) == "..." { // as the go command spells a folder and all below it
					path = filepath.Dir(path)
				}
				query.Paths = append(query.Paths, fspath.Real(path))
			}
			result, err := tools.Check(cmd.Context(), currentRoot(), query)
			if errors.Is(err, workspace.ErrNoGit) {
				switch fact, help := doctor.GitFault(cmd.Context(), currentRoot()); {
				case !cmd.Flags().Changed("since"):
					query.All = true
					if fact != "" {
						fmt.Fprintf(cmd.ErrOrStderr(), "warning: old errors are listed too: %s\nhelp: %s\n", fact, help)
					}
					result, err = tools.Check(cmd.Context(), currentRoot(), query)
				case fact != "":
					err = fmt.Errorf("%s\nhelp: %s", fact, help)
				}
			}
			if err == nil {
				err = writeResult(cmd, result, format, query.All)
			}
			switch {
			case err != nil:
				return err
			case len(result.Findings) > 0:
				return exitStatus(1)
			// Files that no build takes are named, but do not fail every check of a whole project.
			case slices.ContainsFunc(result.Skipped, func(s lint.Skip) bool { return s.Retry || !query.All }):
				return exitStatus(2)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&query.Since, "since", "HEAD", "compare with this `commit`")
	cmd.Flags().BoolVar(&query.All, "all", false, "list old errors too")
	cmd.Flags().StringVar(&format, "format", "text", "text, json or sarif")
	eitherFlag(cmd, "since", "all")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func writeResult(cmd *cobra.Command, result report.Result, format string, all bool) error {
	switch format {
	case "json":
		return result.WriteJSON(cmd.OutOrStdout())
	case "sarif":
		return result.WriteSARIF(cmd.OutOrStdout(), wire.Version)
	}
	root, kind := result.Tree.Root(), "new "
	style := report.Style{Budget: report.NoBudget, Hidden: func(string) bool { return false }, Show: func(path string) string { return path }}
	if fspath.Real(".") != root {
		style.Show = func(path string) string { return filepath.Join(root, path) }
	}
	if all {
		kind = ""
	}
	return result.WriteLines(cmd.OutOrStdout(), style, kind)
}
