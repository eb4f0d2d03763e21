package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"squiggle/internal/fspath"
	"squiggle/internal/host/install"
	"squiggle/internal/message"
	"squiggle/internal/sandbox"
	"squiggle/internal/wire"
)

func installCommand() *cobra.Command {
	return wiringCommand(false, &cobra.Command{
		Use:   "install [--host NAME]",
		Short: "Wire squiggle into the hosts of your coding agents",
		Long: `Find the hosts, show what will change in their settings, and add squiggle's hooks,
MCP server and skills. All else in a settings file stays as it is, and the file is
backed up first. Run it again after moving the programs.`,
		Example: "  squiggle install\n  squiggle install --only hooks --dry-run\n  squiggle install --scope project --yes",
	})
}

func uninstallCommand() *cobra.Command {
	return wiringCommand(true, &cobra.Command{
		Use:   "uninstall [--host NAME]",
		Short: "Remove what install added to the hosts' settings",
		Long: `Take squiggle's hooks, MCP server and skills out of the hosts' settings. A file that
nothing else has changed is restored byte for byte, and what install created is deleted.`,
		Example: "  squiggle uninstall\n  squiggle uninstall --scope project",
	})
}

// wiring has the flags that install and uninstall share.
type wiring struct {
	hosts       []string
	scope, only string
	dryRun, yes bool
}

var (
	scopes     = []string{"user", "project"}
	onlyValues = []string{install.Hooks, install.Server}
)

func wiringCommand(remove bool, cmd *cobra.Command) *cobra.Command {
	var w wiring
	cmd.Args = atMost(0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := w.options(remove)
		if err != nil {
			return err
		}
		plan, err := install.NewPlan(options)
		if err != nil {
			return err
		}
		if remove && options.Project == "" {
			options.Project = currentRoot()
			if other, err := install.NewPlan(options); err == nil && !other.Empty() {
				plan.Steps = append(plan.Steps, "this project's settings have squiggle, which --scope project removes")
			}
		}
		return w.apply(cmd, plan)
	}
	cmd.Flags().StringSliceVar(&w.hosts, "host", nil, "only this `host`: "+strings.Join(install.Names(), ", ")+"; can be repeated")
	cmd.Flags().StringVar(&w.scope, "scope", "user", "whose settings change: user or project")
	cmd.Flags().StringVar(&w.only, "only", "", "only this `part`: hooks or mcp")
	cmd.Flags().BoolVar(&w.dryRun, "dry-run", false, "show the changes in full, and make none")
	cmd.Flags().BoolVarP(&w.yes, "yes", "y", false, "do not ask")
	completeChoices(cmd, "host", install.Names())
	completeChoices(cmd, "scope", scopes)
	completeChoices(cmd, "only", onlyValues)
	return cmd
}

func (w wiring) options(remove bool) (o install.Options, err error) {
	o = install.Options{Remove: remove, Hosts: w.hosts, Only: w.only, DryRun: w.dryRun}
	if err := cmp.Or(checkChoice("scope", w.scope, scopes), checkChoice("part", cmp.Or(w.only, install.Hooks), onlyValues)); err != nil {
		return o, err
	}
	if w.scope == "project" {
		o.Project = currentRoot()
	}
	o.Programs, err = install.FindPrograms()
	if remove {
		err = nil // the hook may be gone already
	}
	return o, err
}

func (w wiring) apply(cmd *cobra.Command, plan *install.Plan) error {
	out := cmd.OutOrStdout()
	plan.Describe(out, w.dryRun)
	switch {
	case plan.Empty() && plan.Remove:
		fmt.Fprintf(out, "the %s's settings have nothing to remove\n", w.scope)
	case plan.Empty():
		fmt.Fprintln(out, wire.Runnable("there is nothing to change; `squiggle doctor` tests the wiring"))
	case w.dryRun:
		fmt.Fprintln(out, "this was a dry run; nothing was changed")
	case !w.yes && !isTerminal(os.Stdin):
		return message.New("there is no terminal to ask on; nothing was changed").
			WithHelp("run `%s` in a terminal, or add --yes", cmd.CommandPath())
	case !w.yes && !confirm(cmd, "Make these changes?"):
		fmt.Fprintln(out, "nothing was changed")
		return exitStatus(1)
	default:
		backups, err := plan.Apply(cmd.Context())
		if err != nil {
			return err
		}
		done := message.New("%sed; sessions that start from now on have the change", cmd.Name())
		if backups != "" {
			done = done.WithNote("the settings as they were are in %s", install.Show(backups))
		}
		if plan.Remove && plan.Last() {
			done = done.WithNote("traces and squiggle's other stored data stay in %s, which you can delete", install.Show(fspath.State()))
		}
		if _, err := sandbox.Available(); err != nil && !plan.Remove {
			done = done.WithNote("%s", sandbox.TrustAdvice)
		}
		fmt.Fprintln(out, done)
	}
	for _, step := range plan.Steps {
		fmt.Fprintln(out, "help:", step)
	}
	return nil
}
