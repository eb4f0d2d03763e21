package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"squiggle/internal/eval"
	"squiggle/internal/eval/suite"
	"squiggle/internal/host"
	"squiggle/internal/message"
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
			name := append(args, "suite.toml")[0]
			f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return refuse(cmd, message.New("%s already exists; nothing was changed", name).WithHelp("give another name"))
			} else if err != nil {
				return err
			}
			_, err = f.Write(suite.Starter)
			if err = errors.Join(err, f.Close()); err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "wrote %s; `squiggle eval run` runs it on your own account\n", name)
			}
			return err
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
				fmt.Fprintf(o.Out, "every trial has a result; see `squiggle eval compare %s`\n", name)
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
