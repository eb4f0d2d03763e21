package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"squiggle/internal/eval"
	"squiggle/internal/eval/suite"
	"squiggle/internal/host"
	"squiggle/internal/trace"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure whether a change to an agent's harness helped",
	}
	cmd.AddCommand(evalInitCommand(), evalCheckCommand(), evalRunCommand(), evalCompareCommand(), evalReplayCommand())
	return cmd
}

func evalInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a starting suite: the shipped tasks, in " + host.Default.Title + " with and without squiggle",
		Args:  atMost(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return create(cmd, append(args, "suite.toml")[0], suite.Starter, "give another name", "`squiggle eval run` runs it on your own account")
		},
	}
}

func evalCheckCommand() *cobra.Command {
	var tasks []string
	cmd := &cobra.Command{
		Use:     "check SUITE",
		Short:   "Check that each task fails as given and passes with its solution, with no host",
		Example: "  squiggle eval check builtin\n  squiggle eval check suite.toml",
		Args:    between(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := suite.Load(args[0])
			if err != nil {
				return err
			}
			faulty, err := eval.Check(cmd.Context(), s, tasks, cmd.OutOrStdout())
			return cmp.Or(err, failIf(faulty > 0))
		},
	}
	cmd.Flags().StringSliceVar(&tasks, "task", nil, "only the tasks that match these `globs`")
	return cmd
}

func evalRunCommand() *cobra.Command {
	var o eval.Options
	cmd := &cobra.Command{
		Use:   "run SUITE",
		Short: "Run a suite's tasks through real hosts, each in a scratch copy",
		Long: `Run a suite's tasks through real hosts, each in a scratch copy. SUITE is a file,
or "builtin" for the shipped tasks in ` + host.Default.Title + ` with and without squiggle.

The hosts use your own account, and their agents run commands with your rights.
Trials that have a result are not run again, so the same command resumes a run.
The exit status is 0 once every trial has a result, solved or not, and else 2.`,
		Example: "  squiggle eval run builtin --task 'go-*' --repeats 1\n  squiggle eval run suite.toml --jobs 4 --out results/before",
		Args:    between(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Jobs < 1 || cmd.Flags().Changed("repeats") && (o.Repeats < 1 || o.Repeats > suite.MaxRepeats) {
				return fmt.Errorf("--jobs must be 1 or more, and --repeats from 1 to %d", suite.MaxRepeats)
			}
			s, err := suite.Load(args[0])
			if err != nil {
				return err
			}
			name := o.Results
			if name == "" {
				name, o.Results = args[0], eval.ResultsOf(args[0])
			}
			o.Out = cmd.OutOrStdout()
			if isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" {
				o.Terminal = os.Stdout
			}
			if err = eval.Run(cmd.Context(), s, o); err == nil && !o.DryRun {
				tell(o.Out, "every trial has a result; see `squiggle eval compare "+name+"`")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&o.Results, "out", "", "keep the results in this `folder`, and not among squiggle's state")
	cmd.Flags().StringSliceVar(&o.Tasks, "task", nil, "only the tasks that match these `globs`")
	cmd.Flags().StringSliceVar(&o.Arms, "arm", nil, "only the arms that match these `globs`")
	cmd.Flags().IntVar(&o.Repeats, "repeats", 0, "run each task this many times in each arm, whatever the suite says")
	cmd.Flags().IntVarP(&o.Jobs, "jobs", "j", 1, "run this many trials at once")
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "list the trials, and run none")
	return cmd
}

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
			if report := (eval.Report{Version: 1, Comparisons: list}); asJSON {
				err = writeJSON(cmd, report)
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), report.Text(byTask))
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

func evalReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [SESSION]",
		Short: "Play a recorded session again, and show how today's feedback differs",
		Long: `Make a recorded session's file changes again in a scratch copy, under today's build
and settings, and show how the feedback differs. No model is called, the session's
commands are not run, and the repository is only read.

SESSION is an id, the start of one, or a trace's file; the default is the latest.
The exit status is 0 if the feedback is the same, and 1 if it differs.`,
	}
	save := cmd.Flags().String("save", "", "write the trace with today's feedback to this `file`, as a case to replay later")
	return sessionCommand(cmd, func(cmd *cobra.Command, t *trace.Trace, _ string) error {
		result, err := eval.Replay(cmd.Context(), t, currentRoot())
		if err != nil {
			return err
		}
		fmt.Fprint(cmd.OutOrStdout(), result.Text())
		if *save != "" {
			err = writeOutput(cmd, *save, result.WriteTrace)
		}
		return cmp.Or(err, failIf(result.Differs()))
	})
}
