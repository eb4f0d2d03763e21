package invocation

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/shell"
)

// A call is a command as its script has it. What the script does not tell is shell.Unknown in its words.
type call struct {
	program string
	shell.Options
	// home is the folder that the script is for, and dir leads from there to where the call is made.
	home, dir string
	// files, if not nil, matches more files that it is given.
	files func(name string) bool
	// isolated is set for a hook that pre-commit installs apart from the project's packages. It shows no wish to be checked with them.
	isolated bool
}

// programs has the flags of each that take a value, those with which it checks no code, and those that name its project.
var programs = map[string]struct{ valued, idle, project string }{
	"mypy": {
		valued: moduleFlags + ` --config-file --exclude --python-version --platform --always-true --always-false --follow-imports
			--disable-error-code --enable-error-code --enable-incomplete-feature --untyped-calls-exclude --deprecated-calls-exclude
			--python-executable --cache-dir --custom-typeshed-dir --custom-typing-module -O --output -n --num-workers
			--junit-xml --junit-format --any-exprs-report --cobertura-xml-report --html-report --linecount-report
			--linecoverage-report --lineprecision-report --txt-report --xml-report --xslt-html-report --xslt-txt-report`,
		idle: "-h --help -V --version -c --command",
	},
	"pyright": {
		valued:  "-p --project --level --pythonplatform --pythonpath --pythonversion -t --typeshedpath -v --venvpath --baselinefile",
		idle:    "-h --help --version --verifytypes --createstub",
		project: "-p --project",
	},
	"ty": {
		valued: `--project --python --venv --typeshed --extra-search-path --python-version --python-platform -c --config --config-file
			--output-format --error --warn --ignore --exclude --color`,
		idle:    "-h --help",
		project: "--project",
	},
}

const (
	moduleFlags = "-p --package -m --module"
	// uvValued are the options of `uv run` and uvx that take a value.
	uvValued = "-p --python -w --with --with-requirements --with-editable --from --group --only-group --no-group --extra --package --directory --project --env-file"
	// taskRunners take the name of a task where they take that of a program.
	taskRunners = "hatch pdm rye pixi yarn pnpm npm"
)

// mentionsChecker spares most texts a closer look.
func mentionsChecker(text string) bool {
	return strings.Contains(text, "mypy") || strings.Contains(text, "pyright") || strings.Contains(text, "ty check") || strings.Contains(text, "ty@") ||
		strings.Contains(text, `"ty"`) || strings.Contains(text, "'ty'")
}

// shellCalls finds the calls in shell text that starts in a folder.
func shellCalls(text, dir string) (calls []call) {
	if !mentionsChecker(text) {
		return nil
	}
	// The first cd tells the folder where the text starts from any other that is unknown.
	for _, command := range shell.Read("cd start\n" + text).Commands {
		if c, ok := newCall(command); ok && !path.IsAbs(command.Dir) && !path.IsAbs(dir) {
			c.dir = "./" + dir + "/" + strings.TrimPrefix(command.Dir, shell.Unknown+"/start") + "/" + c.dir
			calls = append(calls, c)
		}
	}
	return calls
}

func newCall(command *shell.Command) (c call, ok bool) {
	words := unwrapped(command)
	if len(words) == 0 {
		return c, false
	}
	c.program, words = strings.TrimPrefix(shell.Program(strings.TrimPrefix(words[0], shell.Unknown)), "based"), words[1:]
	p, ok := programs[c.program]
	if c.program == "ty" {
		ok, words = len(words) > 0 && words[0] == "check", words[min(1, len(words)):]
	}
	if c.Options = shell.Parse(words, p.valued); !ok || c.Has(p.idle) {
		return c, false
	}
	// A number is the optional value of a flag.
	c.Operands = slices.DeleteFunc(c.Operands, func(word string) bool { return strings.Trim(word, "0123456789") == "" })
	if len(words) == 0 && (!shell.Known(command.Forms[0][0]) || shell.Among(command.Forms[0][0], taskRunners)) {
		c.Operands = []string{shell.Unknown}
	}
	project := c.Value(p.project)
	if shell.Among(path.Base(project), "pyrightconfig.json pyproject.toml") {
		project = path.Dir(project)
	} else if shell.Among(path.Ext(project), ".json .toml") {
		return c, false // the language server would not use these settings
	}
	if len(c.Operands) == 0 {
		c.dir = project
	}
	c.Given = slices.DeleteFunc(c.Given, func(o shell.Option) bool { return shell.Among(o.Name, p.project) })
	return c, true
}

// unwrapped gives a command's words from the name of the program that does the work.
func unwrapped(command *shell.Command) []string {
	words := command.Args
	for _, form := range command.Forms {
		if name := shell.Program(form[0]); name == "uvx" {
			words = shell.ParseLeading(form[1:], uvValued).Operands
		} else if i := slices.Index(form, "run"); i > 0 && shell.Among(name, "uv pixi") {
			words = shell.ParseLeading(form[i+1:], uvValued+" -e --environment").Operands
		}
	}
	// An unknown first word is most likely an interpreter or a runner.
	if len(words) > 0 && path.Base(words[0]) == shell.Unknown {
		for len(words) > 0 && shell.Among(path.Base(words[0]), shell.Unknown+" run -m") {
			words = words[1:]
		}
	}
	if len(words) > 0 && shell.Launched(words) != nil {
		return shell.Launched(words)
	}
	return words
}
