package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"squiggle/internal/fspath"
	"squiggle/internal/host/install"
	"squiggle/internal/message"
	"squiggle/internal/sandbox"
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

func wiringCommand(remove bool, cmd *cobra.Command) *cobra.Command {
	o, scopes, parts := install.Options{Remove: remove}, []string{"user", "project"}, []string{install.Hooks, install.Server}
	cmd.Flags().StringSliceVar(&o.Hosts, "host", nil, "only this `host`: "+strings.Join(install.Names(), ", ")+"; can be repeated")
	scope := cmd.Flags().String("scope", "user", "whose settings change: user or project")
	cmd.Flags().StringVar(&o.Only, "only", "", "only this `part`: hooks or mcp")
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "show the changes in full, and make none")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	completeChoices(cmd, "host", install.Names())
	completeChoices(cmd, "scope", scopes)
	completeChoices(cmd, "only", parts)
	cmd.Args = atMost(0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := cmp.Or(checkChoice("scope", *scope, scopes), checkChoice("part", cmp.Or(o.Only, install.Hooks), parts)); err != nil {
			return err
		}
		if *scope == "project" {
			o.Project = currentRoot()
		}
		if o.Programs, err = install.FindPrograms(); err != nil && !remove { // to remove it, the hook may be gone already
			return err
		}
		plan, err := install.NewPlan(o)
		if err != nil {
			return err
		}
		if remove && o.Project == "" {
			o.Project = currentRoot()
			if other, err := install.NewPlan(o); err == nil && !other.Empty() {
				plan.Steps = append(plan.Steps, "this project's settings have squiggle, which --scope project removes")
			}
		}
		return applyPlan(cmd, plan, *scope, *yes)
	}
	return cmd
}

func applyPlan(cmd *cobra.Command, plan *install.Plan, scope string, yes bool) error {
	out := cmd.OutOrStdout()
	plan.Describe(out, plan.DryRun)
	switch {
	case plan.Empty() && plan.Remove:
		fmt.Fprintf(out, "the %s's settings have nothing to remove\n", scope)
	case plan.Empty():
		tell(out, "there is nothing to change; `squiggle doctor` tests the wiring")
	case plan.DryRun:
		fmt.Fprintln(out, "this was a dry run; nothing was changed")
	default:
		if err := confirm(cmd, yes, "Make these changes?", "nothing was changed"); err != nil {
			return err
		}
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
		tell(out, done)
	}
	for _, step := range plan.Steps {
		fmt.Fprintln(out, "help:", step)
	}
	return nil
}
