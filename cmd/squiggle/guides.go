package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"squiggle/internal/agent/guide"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/shell"
	"squiggle/internal/tools"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

func guidesCommand() *cobra.Command {
	var check bool
	var trigger string
	cmd := &cobra.Command{
		Use:   "guides [WORD...]",
		Short: "List, search and validate the project's guides",
		Long: `List the project's guides, and name those that are broken. With words, list the
guides that have them all. A guide is a Markdown file under ` + guide.Folder + `, or a
SKILL.md, whose front matter has a description and any of the triggers paths,
commands, keywords and errors.

The exit status is 1 if a search finds nothing, or if --check finds a broken guide.`,
		Example: "  squiggle guides\n  squiggle guides migration\n  squiggle guides --for store/user.go\n" +
			"  squiggle guides --for 'git push --force'\n  squiggle guides --check",
		RunE: func(cmd *cobra.Command, wanted []string) error {
			if check && len(wanted) > 0 {
				return message.New("--check takes no words").WithHelp("it validates all guides")
			}
			root := currentRoot()
			survey, err := tools.OpenSurvey(wire.NewRequest(root))
			if err != nil {
				return err
			}
			defer survey.Close()
			library, err := survey.Guides(cmd.Context())
			if err != nil {
				return err
			}
			out, shown := bufio.NewWriter(cmd.OutOrStdout()), pathDisplay(root)
			defer out.Flush()
			guides, broken := library.All()
			if check {
				writeProblems(out, broken, "error", shown)
				writeProblems(out, library.Warnings(survey.Now), "warning", shown)
				fmt.Fprintf(out, "%s, %d broken\n", words.Count(len(guides)+len(broken), "guide"), len(broken))
				return failIf(len(broken) > 0)
			}
			if trigger != "" {
				guides = library.Match(activityOf(root, trigger), math.MaxInt, func(*guide.Guide) bool { return true })
			}
			if len(wanted) > 0 {
				guides = slices.DeleteFunc(guides, func(g *guide.Guide) bool { return !g.Mentions(survey.Now, wanted) })
			}
			for _, g := range guides {
				fmt.Fprintln(out, g.Summary(shown(g.Path)))
			}
			writeProblems(out, broken, "broken, and skipped", shown)
			searched := trigger != "" || len(wanted) > 0
			if len(guides) == 0 && searched {
				fmt.Fprintln(out, "no guide matches")
			} else if len(guides)+len(broken) == 0 {
				tell(out, message.New("no guides").WithHelp("write one as %s/NAME.md; see `squiggle guides --help`", shown(guide.Folder)))
			}
			return failIf(searched && len(guides) == 0)
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "only validate, and warn of triggers that are unlikely ever to fire")
	cmd.Flags().StringVar(&trigger, "for", "", "list those that this `text` would fire as a path, a command, a prompt or an error")
	eitherFlag(cmd, "check", "for")
	return cmd
}

func activityOf(root, text string) guide.Activity {
	o := guide.Activity{Commands: []*shell.Line{shell.Read(text)}, Prompts: []string{text}, Errors: []string{text}}
	if rel, ok := fspath.Rel(root, fspath.Real(text)); ok {
		o.Paths = []string{rel}
	}
	return o
}

func writeProblems(out io.Writer, problems []*guide.Problem, what string, shown func(string) string) {
	for _, p := range problems {
		fmt.Fprintln(out, p.Message(shown(p.Path), what))
	}
}
