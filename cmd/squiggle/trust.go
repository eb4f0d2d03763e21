package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"squiggle/internal/config"
	"squiggle/internal/sandbox"
)

func trustCommand() *cobra.Command {
	var yes, revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Show the commands in " + config.FileName + " and ask for approval",
		Long: `Show the commands in ` + config.FileName + `, and the settings there that loosen a check,
and ask for approval. A command that changes needs approval again. Trust also lets
programs that came with the repository run, and tools run where the system has no sandbox.`,
		Args: atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !revoke {
				return trust(cmd, config.NewReview(currentRoot()), yes)
			}
			if err := config.Revoke(currentRoot()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), config.Visible(currentRoot()), "is not trusted any more")
			return nil
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve without asking")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw all approval from this workspace")
	eitherFlag(cmd, "yes", "revoke")
	return cmd
}

func trust(cmd *cobra.Command, review config.Review, yes bool) error {
	out, root := cmd.OutOrStdout(), config.Visible(review.Root)
	showReview(out, review)
	if review.Trusted && len(review.Waiting) == 0 {
		tell(out, root+" is already trusted; `squiggle trust --revoke` withdraws that")
		return nil
	}
	if err := confirm(cmd, yes, "Trust "+root+"?", "nothing was approved"); err != nil {
		return err
	}
	if err := review.Approve(); err != nil {
		return err
	}
	fmt.Fprintln(out, root, "is trusted")
	return nil
}

func showReview(out io.Writer, review config.Review) {
	for _, problem := range review.Problems {
		fmt.Fprintln(out, "warning:", problem)
	}
	list := func(title string, grants []config.Grant) {
		if len(grants) > 0 {
			fmt.Fprintln(out, title)
		}
		for _, grant := range grants {
			fmt.Fprintln(out, " ", grant)
		}
	}
	list("already approved:", review.Approved)
	list(config.FileName+" asks for:", review.Waiting)
	if len(review.Approved)+len(review.Waiting) == 0 {
		fmt.Fprintln(out, "no setting here needs approval")
	}
	tell(out, "note: trust lets programs that git tracks, as in .venv or node_modules, run as checkers; `squiggle doctor` names them")
	if how, err := sandbox.Available(); err != nil {
		fmt.Fprintf(out, "note: there is no sandbox here (%v), so the project's commands and tools will run with all your rights, "+
			"even if its scripts change\n", err)
	} else {
		fmt.Fprintf(out, "note: commands run in the sandbox: %s\n", how)
		fmt.Fprintln(out, "note: if the sandbox is ever missing, a trusted project's commands and tools run without one")
	}
}
