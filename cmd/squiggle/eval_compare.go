package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"squiggle/internal/eval"
)

func evalCompareCommand() *cobra.Command {
	var query eval.Query
	var asJSON, byTask bool
	cmd := &cobra.Command{
		Use:   "compare RUN [LATER-RUN]",
		Short: "Compare the arms of a run, or two runs, with paired confidence intervals",
		Long: `Compare the arms of a run with its first arm, or each arm of a later run with the
same arm of an earlier one. A run is given by its suite, or by its folder of results.

The exit status is 1 if there is a clear regression, and 0 if there is none.`,
		Example: "  squiggle eval compare builtin\n  squiggle eval compare results/before results/after --fail-on solved,tokens",
		Args:    between(1, 2),
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			runs := make([]eval.Results, len(names))
			for i, name := range names {
				if runs[i], err = eval.ReadResults(name); err != nil {
					return err
				}
			}
			list, err := eval.Compare(query, runs...)
			if err != nil {
				return err
			}
			if asJSON {
				err = writeJSON(cmd, eval.Report{Version: 1, Comparisons: list})
			} else {
				var texts []string
				for _, c := range list {
					texts = append(texts, c.Text(byTask))
				}
				_, err = fmt.Fprint(cmd.OutOrStdout(), strings.Join(texts, "\n"))
			}
			return cmp.Or(err, failIf(slices.ContainsFunc(list, func(c eval.Comparison) bool { return len(c.Regressions) > 0 })))
		},
	}
	cmd.Flags().StringVar(&query.Base, "base", "", "the `arm` that others are compared with")
	cmd.Flags().StringSliceVar(&query.Arms, "arm", nil, "compare only the arms that match these `globs` with the base")
	cmd.Flags().StringSliceVar(&query.Tasks, "task", nil, "only the tasks that match these `globs`")
	cmd.Flags().StringSliceVar(&query.FailOn, "fail-on", []string{"solved", "errors"},
		"the `measures` that can be regressions, of "+strings.Join(eval.MeasureNames(), ", "))
	cmd.Flags().BoolVar(&byTask, "by-task", false, "give intervals for each task too")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return cmd
}
