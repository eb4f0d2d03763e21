package invocation

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/lazy"
	"squiggle/internal/shell"
	"squiggle/lint"
)

// A reader finds the calls in one kind of file.
type reader func(text string) []call

// taskFiles are the scripts that are known by their names.
var taskFiles = []struct {
	name string
	read reader
}{
	{"Makefile", readRecipes}, {"justfile", readRecipes}, {"Justfile", readRecipes}, {"noxfile.py", readNox},
	{"tox.ini", readINI}, {"tox.toml", readTOML}, {"pyproject.toml", readTOML}, {"hatch.toml", readTOML},
	{"Taskfile.yml", readYAML}, {"Taskfile.yaml", readYAML}, {".pre-commit-config.yaml", readYAML}, {".gitlab-ci.yml", readYAML},
}

// scriptFolders has, for the folders that hold scripts, the reader of each extension.
var scriptFolders = []struct {
	name    string
	readers map[string]reader
}{
	{".", map[string]reader{".sh": readShell}},
	{"scripts", map[string]reader{"": readShell, ".sh": readShell}},
	{".github/workflows", map[string]reader{".yml": readYAML, ".yaml": readYAML}},
}

// eachScript visits the files that may hold the commands of the project in a folder, each with the folder that it is for.
func eachScript(tree lint.Tree, dir string, visit func(home string, f lint.File, read reader)) {
	for _, home := range lint.Parents(path.Join(dir, "_")) {
		for _, task := range taskFiles {
			if f, ok := lint.Lookup(tree, path.Join(home, task.name)); ok {
				visit(home, f, task.read)
			}
		}
		for _, folder := range scriptFolders {
			if name := path.Join(home, folder.name); lint.HasFolder(tree, name) {
				for _, f := range tree.List(name) {
					if read := folder.readers[path.Ext(f.Path)]; read != nil {
						visit(home, f, read)
					}
				}
			}
		}
	}
}

// Scripts lists the files that run a program, in a folder and above it.
func Scripts(tree lint.Tree, dir, program string) (names []string) {
	eachScript(tree, dir, func(_ string, f lint.File, read reader) {
		if slices.ContainsFunc(callsIn(tree, f, read), func(c call) bool { return c.program == program }) {
			names = append(names, f.Path)
		}
	})
	return names
}

func callsAbove(tree lint.Tree, dir, program string) (calls []call) {
	eachScript(tree, dir, func(home string, f lint.File, read reader) {
		for _, c := range callsIn(tree, f, read) {
			// A call in a folder that the tree lacks checks other code, such as what a build makes.
			if c.home = home; c.program == program && (!shell.Known(c.dir) || lint.HasFolder(tree, path.Join(home, c.dir))) {
				calls = append(calls, c)
			}
		}
	})
	return calls
}

// lastRead has a script for each path. It is right for as long as the file is the same, in any tree.
var lastRead sync.Map

type script struct {
	file  lint.File
	calls []call
}

var plainText = strings.NewReplacer("\uFEFF", "", "\r\n", "\n")

func callsIn(tree lint.Tree, f lint.File, read reader) (calls []call) {
	if last, ok := lastRead.Load(f.Path); ok && last.(script).file == f {
		return last.(script).calls
	}
	text, err := tree.Read(f.Path)
	if len(text) <= shell.MaxSize && mentionsChecker(string(text)) {
		calls = read(plainText.Replace(string(text)))
	}
	if err == nil {
		lastRead.Store(f.Path, script{f, calls})
	}
	return calls
}

// readShell falls back on single lines, since a script that runs the function which its argument names cannot be followed.
// Out of its context, a name alone may as well be a package's.
func readShell(text string) []call {
	if calls := shellCalls(text, ""); len(calls) > 0 {
		return calls
	}
	return slices.DeleteFunc(readRecipes(text), func(c call) bool { return len(c.Operands)+len(c.Given) == 0 })
}

var assignment = lazy.Regexp(`^(?:export +)?([\w-]+)[ \t]*([:?+]*)=[ \t]*([^#\n]*)`)

// readRecipes reads the indented lines of a Makefile or a justfile.
func readRecipes(text string) (calls []call) {
	vars, recipes := variables{}, []string{}
	inScript := false // a recipe that starts with a shebang runs as one text
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		indented := line[0] == ' ' || line[0] == '\t'
		if inScript = inScript && (indented || line == "\n"); inScript {
			recipes[len(recipes)-1] += strings.TrimLeft(line, " \t")
		} else if indented {
			line = strings.TrimLeft(line, " \t@+-")
			recipes, inScript = append(recipes, line), strings.HasPrefix(line, "#!")
		} else if m := assignment().FindStringSubmatch(line); m != nil {
			name, value := m[1], unquoted(strings.TrimSpace(m[3]))
			switch m[2] {
			case "+":
				vars[name] += " " + value
			case "?":
				vars[name] = cmp.Or(vars[name], value)
			default:
				vars[name] = value
			}
		}
	}
	for _, line := range recipes {
		calls = append(calls, shellCalls(vars.expand(line), "")...)
	}
	return calls
}

func unquoted(value string) string {
	if value != "" && strings.Contains(`"'`, value[:1]) && strings.Index(value[1:], value[:1]) == len(value)-2 && len(value) > 1 {
		return value[1 : len(value)-1]
	}
	return value
}

var (
	// noxStatement matches an assignment, or a call of run whose arguments nest no more than once.
	noxStatement = lazy.Regexp(`(?m)#.*|\.run\(((?:[^()]|\([^()]*\))*)\)|^[ \t]*(\w+)(?::.*?)? = ((?:[\w.]+ or )?(?:\[[^\]]*\]|\([^)]*\))|.*)`)
	noxWord      = lazy.Regexp(`#.*|[fr]?"[^"]*"|[fr]?'[^']*'|[\w.]+(?:=|\([^()]*\))?`)
)

func readNox(text string) (calls []call) {
	vars := map[string][]string{"session.posargs": nil, "or": nil}
	for _, m := range noxStatement().FindAllStringSubmatch(text, -1) {
		var words []string
		for _, token := range noxWord().FindAllString(m[1]+m[3], -1) {
			if strings.HasSuffix(token, "=") && token[0] != '#' || len(words) > maxValue {
				break
			}
			value, known := vars[token]
			switch literal := strings.TrimLeft(token, "fr"); {
			case known || token[0] == '#':
				words = append(words, value...)
			case unquoted(literal) != literal && (token[0] != 'f' || !strings.Contains(token, "{")):
				words = append(words, unquoted(literal))
			default:
				words = append(words, shell.Unknown)
			}
		}
		if m[2] != "" {
			vars[m[2]] = words
		} else {
			calls = append(calls, shellCalls(quoted(words), "")...)
		}
	}
	return calls
}

// quoted makes shell text of a list of arguments.
func quoted(words []string) (line string) {
	for _, word := range words {
		line += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return line
}
