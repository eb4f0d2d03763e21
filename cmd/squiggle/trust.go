package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"squiggle/internal/config"
	"squiggle/internal/message"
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
		fmt.Fprintln(out, root, "is already trusted; `squiggle trust --revoke` withdraws that")
		return nil
	}
	if !yes && !isTerminal(os.Stdin) {
		return message.New("there is no terminal to ask on; nothing was approved").
			WithHelp("the user can run `%s` in a terminal; their own scripts can add --yes", cmd.CommandPath())
	}
	if !yes && !confirm(cmd, "Trust "+root+"?") {
		fmt.Fprintln(out, "nothing was approved")
		return exitStatus(1)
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
	fmt.Fprintln(out, "note: trust lets programs that git tracks, as in .venv or node_modules, run as checkers;",
		"`squiggle doctor` names them")
	if how, err := sandbox.Available(); err != nil {
		fmt.Fprintf(out, "note: there is no sandbox here (%v), so the project's commands and tools will run with all your rights, "+
			"even if its scripts change\n", err)
	} else {
		fmt.Fprintf(out, "note: commands run in the sandbox: %s\n", how)
		fmt.Fprintln(out, "note: if the sandbox is ever missing, a trusted project's commands and tools run without one")
	}
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}

// confirm takes anything but a yes for a no, an interrupt included.
func confirm(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-cmd.Context().Done():
		return false
	}
}
