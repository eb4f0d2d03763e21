package guide

import (
	"path/filepath"
	"strings"

	"squiggle/internal/shell"
)

const (
	// withVerbs take a subcommand as their first operand, unless that is one of runVerbs.
	withVerbs = "git gh go cargo npm kubectl terraform"
	runVerbs  = "run exec dlx"
	readers   = "cat bat nl head tail less more sed awk grep rg Get-Content"
)

// runs reports whether a command is the trigger's program, and has its other words in order.
func runs(command, trigger []string) bool {
	return isProgram(command[0], trigger[0]) && hasInOrder(command[1:], trigger[1:]) && !hasOtherVerb(command, trigger)
}

// hasOtherVerb tells git stash push from git push.
func hasOtherVerb(command, trigger []string) bool {
	if len(command) < 2 || len(trigger) < 2 || !shell.Among(shell.Program(command[0]), withVerbs) {
		return false
	}
	isVerb := func(word string) bool {
		return strings.IndexAny(word, "-+"+shell.Unknown) != 0 && !shell.Among(word, runVerbs)
	}
	return isVerb(command[1]) && isVerb(trigger[1]) && !hasInOrder(command[1:2], trigger[1:2])
}

// isProgram holds for ./scripts/deploy and /src/scripts/deploy, given scripts/deploy or deploy.
func isProgram(word, trigger string) bool {
	return shell.Match("*/"+strings.TrimPrefix(trigger, "./"), "/"+word)
}

func hasInOrder(words, wanted []string) bool {
	for _, word := range words {
		if len(wanted) == 0 {
			break
		}
		if shell.Match(wanted[0], word) || strings.HasPrefix(word, wanted[0]+"=") || strings.HasPrefix(word, wanted[0]+":") {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// Reads gives the absolute paths that a command line, started in dir, may be showing. They need not exist.
func Reads(line *shell.Line, dir string) (paths []string) {
	for _, c := range line.Commands {
		for _, word := range c.Args[1:] {
			if shell.Among(c.Args[0], readers) && shell.Known(word) && !strings.HasPrefix(word, "-") && len(paths) < maxPaths {
				paths = append(paths, filepath.Clean(strings.Replace(c.Path(word), shell.Unknown, dir, 1)))
			}
		}
	}
	return paths
}
