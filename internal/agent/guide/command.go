package guide

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"squiggle/internal/shell"
)

// maxCommand is the most bytes of a command line that are parsed.
const maxCommand = 64 << 10

// commandsOf gives the words of each simple command in a line, in order. Nothing is expanded or run.
func commandsOf(line string) (commands [][]string) {
	line = line[:min(len(line), maxCommand)]
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil { // as for another shell's syntax
		for _, part := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("\n;|&", r) }) {
			if words := strings.Fields(part); len(words) > 0 {
				commands = append(commands, words)
			}
		}
		return commands
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		words := make([]string, len(call.Args))
		for i, arg := range call.Args {
			words[i] = literal(arg.Parts)
		}
		if len(words) > 2 && slices.Contains(shells, path.Base(words[0])) && strings.HasPrefix(words[1], "-") && strings.HasSuffix(words[1], "c") {
			commands = append(commands, commandsOf(words[2])...)
		}
		commands = append(commands, words)
	}
	return commands
}

// literal gives a word without its quotes, and with $ for whatever the shell would put in.
func literal(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(part.Value)
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(literal(part.Parts))
		default:
			b.WriteByte('$')
		}
	}
	return b.String()
}

var (
	shells = strings.Fields("sh bash zsh dash")
	// launchers run a command that is among their arguments.
	launchers = strings.Fields(`sudo doas env time timeout nice nohup exec command xargs watch
		npx bunx pnpx uvx`)
	// managers do so after one of their verbs.
	managers = strings.Fields("uv pipx poetry pdm hatch pipenv bundle npm pnpm yarn bun python python3")
	verbs    = strings.Fields("run exec dlx -m")
	// withVerbs take a subcommand as their first operand.
	withVerbs = strings.Fields("git gh go cargo npm kubectl terraform")
	readers   = strings.Fields("cat bat nl head tail less more sed awk grep rg Get-Content")
)

// runs reports whether a command is the trigger's program, and has its other words in order.
func runs(command, trigger []string) bool {
	program := path.Base(command[0])
	launches := slices.Contains(launchers, program) || len(command) > 1 && slices.Contains(managers, program) && slices.Contains(verbs, command[1])
	for i, word := range command {
		if i > 0 && !launches {
			break
		}
		if isProgram(word, trigger[0]) && hasInOrder(command[i+1:], trigger[1:]) && !hasOtherVerb(command[i:], trigger) {
			return true
		}
	}
	return false
}

// hasOtherVerb tells git stash push from git push.
func hasOtherVerb(command, trigger []string) bool {
	if len(command) < 2 || len(trigger) < 2 || !slices.Contains(withVerbs, path.Base(command[0])) {
		return false
	}
	isVerb := func(word string) bool { return strings.IndexAny(word, "-+$") != 0 && !slices.Contains(verbs, word) }
	return isVerb(command[1]) && isVerb(trigger[1]) && !hasInOrder(command[1:2], trigger[1:2])
}

// isProgram holds for ./scripts/deploy and /src/scripts/deploy, given scripts/deploy or deploy.
func isProgram(word, trigger string) bool {
	return shell.Match("*/"+strings.TrimPrefix(trigger, "./"), "/"+word)
}

func hasInOrder(words, wanted []string) bool {
	for _, word := range words {
		if len(wanted) > 0 && (shell.Match(wanted[0], word) || strings.HasPrefix(word, wanted[0]+"=") || strings.HasPrefix(word, wanted[0]+":")) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// Reads gives the absolute paths that a command line, started in dir, may be showing. They need not exist.
func Reads(line, dir string) (paths []string) {
	from := func(word string) string {
		if filepath.IsAbs(word) {
			return word
		}
		return filepath.Join(dir, word)
	}
	for _, words := range commandsOf(line) {
		switch program := path.Base(words[0]); {
		case program == "cd" && len(words) == 2:
			dir = from(words[1])
		case slices.Contains(readers, program):
			for _, word := range words[1:] {
				if !strings.HasPrefix(word, "-") && len(paths) < maxPaths {
					paths = append(paths, from(word))
				}
			}
		}
	}
	return paths
}
