package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"squiggle/internal/agent/report"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/host/doctor"
	"squiggle/internal/tools"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func checkCommand() *cobra.Command {
	var query tools.Query
	var format, rule string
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
			if err := checkChoice("format", format, formats); err != nil {
				return err
			}
			for _, path := range paths {
				if filepath.Base(path) == "..." { // as the go command spells a folder and all below it
					path = filepath.Dir(path)
				}
				query.Paths = append(query.Paths, fspath.Real(path))
			}
			if rule != "" {
				rules, err := config.RulesIn(currentRoot(), rule, cmd.InOrStdin())
				if err != nil {
					return err
				}
				query.Rules, query.All = rules, true
			}
			result, err := tools.Check(cmd.Context(), currentRoot(), query)
			if errors.Is(err, workspace.ErrNoGit) {
				problem := doctor.GitProblem(cmd.Context(), currentRoot())
				if cmd.Flags().Changed("since") {
					return cmp.Or(problem, err)
				}
				if problem != nil {
					fmt.Fprintln(cmd.ErrOrStderr(), "warning: old errors are listed too:", problem)
				}
				query.All = true
				result, err = tools.Check(cmd.Context(), currentRoot(), query)
			}
			if err == nil {
				err = writeResult(cmd, result, format, query.All)
			}
			switch {
			case err != nil:
				return err
			case len(result.Findings) > 0:
				return exitStatus(1)
			// Files that no build takes are named, but do not fail every check of a whole project. Nor does what was checked in part.
			case slices.ContainsFunc(result.Skipped, func(s lint.Skip) bool { return s.Retry || !query.All && !s.Partial }):
				return exitStatus(2)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&query.Since, "since", "HEAD", "compare with this `commit`")
	cmd.Flags().BoolVar(&query.All, "all", false, "list old errors too")
	cmd.Flags().StringVar(&format, "format", "text", "text, json or sarif")
	cmd.Flags().StringVar(&rule, "rule", "", "list all that the rule with this `id` finds; with -, the [[rule]] on standard input")
	eitherFlag(cmd, "since", "all")
	eitherFlag(cmd, "since", "rule")
	completeChoices(cmd, "format", formats)
	return cmd
}

func writeResult(cmd *cobra.Command, result report.Result, format string, all bool) error {
	switch format {
	case "json":
		return result.WriteJSON(cmd.OutOrStdout())
	case "sarif":
		return result.WriteSARIF(cmd.OutOrStdout(), wire.Version)
	}
	kind := "new "
	style := report.Style{Budget: report.NoBudget, Hidden: func(string) bool { return false }, Show: pathDisplay(result.Tree.Root())}
	if all {
		kind = ""
	}
	var lines strings.Builder
	_ = result.WriteLines(&lines, style, kind) // it writes to memory
	_, err := io.WriteString(cmd.OutOrStdout(), wire.Runnable(lines.String()))
	return err
}
