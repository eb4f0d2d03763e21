package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"squiggle/internal/checkers"
	"squiggle/internal/config"
	"squiggle/internal/host/doctor"
	"squiggle/internal/host/install"
	"squiggle/internal/host/toolinstall"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

func toolsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "List the programs that this project's checkers need, and which are missing",
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := doctor.Tools(currentRoot())
			if err != nil {
				return err
			}
			return listTools(cmd.OutOrStdout(), list)
		},
	}
	var yes bool
	installer := &cobra.Command{
		Use:   "install [NAME...]",
		Short: "Show what would be fetched for the missing ones, ask, and install it",
		Long: `Install pinned versions of the missing programs, or of those named, into squiggle's own folder.
It uses your npm, go, uv, pipx or conda, and changes neither the project nor your PATH.`,
		RunE: func(cmd *cobra.Command, names []string) error { return installTools(cmd, names, yes) },
	}
	installer.Flags().BoolVarP(&yes, "yes", "y", false, "install without asking")
	cmd.AddCommand(installer)
	return cmd
}

func listTools(out io.Writer, list []checkers.Status) error {
	if len(list) == 0 {
		_, err := fmt.Fprintln(out, "no file here is in a language that needs a program")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tFOR\tPROGRAM")
	for _, e := range list {
		state := install.Show(e.Program)
		if e.Blocked.Text != "" {
			state = wire.Runnable(e.Blocked.Error())
		}
		if e.Optional {
			state = "optional: " + state
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", e.Checker, e.Language, state)
	}
	return table.Flush()
}

func installTools(cmd *cobra.Command, names []string, yes bool) error {
	steps, complete, err := planTools(cmd.OutOrStdout(), names)
	switch {
	case err != nil:
		return err
	case len(steps) == 0:
		fmt.Fprintln(cmd.OutOrStdout(), "there is nothing that squiggle can install")
		return failIf(!complete)
	}
	if err := confirm(cmd, yes, "Run these commands?", "nothing was installed"); err != nil {
		return err
	}
	for _, step := range steps {
		if err := step.Run(cmd.Context(), cmd.ErrOrStderr()); err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "error: %s was not installed: %v\n", step.Program, err)
			complete = false
			continue
		}
		fmt.Fprintln(cmd.OutOrStdout(), "installed", step.Program)
	}
	return failIf(!complete)
}

// planTools shows how each missing program would be installed, and reports whether that leaves out none that is needed.
func planTools(out io.Writer, names []string) (steps []toolinstall.Step, complete bool, err error) {
	list, err := doctor.Tools(currentRoot())
	if err != nil {
		return nil, false, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(list, func(e checkers.Status) bool { return e.Checker == name }) {
			return nil, false, message.New("this project needs no tool %q", name).WithHelp("`squiggle tools` lists the names")
		}
	}
	complete = true
	var commands strings.Builder // they come last, beside the question
	for _, e := range list {
		if e.Blocked.Text == "" || len(names) > 0 && !slices.Contains(names, e.Checker) {
			continue
		}
		step, err := toolinstall.Step{}, error(e.Blocked)
		if e.Installable != nil {
			step, err = toolinstall.Plan(e.Installable)
		}
		if err != nil {
			tell(out, e.Checker+": squiggle cannot install it: "+err.Error())
			complete = complete && e.Optional
		} else if !slices.ContainsFunc(steps, func(other toolinstall.Step) bool { return other.Program == step.Program }) {
			fmt.Fprintf(&commands, "%s: %s\n", e.Checker, config.Visible(strings.Join(slices.Concat(step.Env, step.Argv), " ")))
			steps = append(steps, step)
		}
	}
	_, err = io.WriteString(out, commands.String())
	return steps, complete, err
}
