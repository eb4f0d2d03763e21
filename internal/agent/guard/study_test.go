package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"squiggle/internal/shell"
	"squiggle/internal/testenv"
	"squiggle/internal/words"
)

// A gathered command is judged in dir, with the variables that its file sets.
type gathered struct {
	kind, dir, text string
	env             []string
}

// dialect is named by the first word of the kind.
func (c gathered) dialect() shell.Dialect { return shell.DialectOf(strings.Fields(c.kind)[0]) }

// TestEverydayCommands judges, and never runs, the commands of each clean clone in $SQUIGGLE_PROJECTS.
func TestEverydayCommands(t *testing.T) {
	testenv.Long(t)
	roots, _ := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("SQUIGGLE_PROJECTS"), os.DevNull), "*"))
	if len(roots) == 0 {
		t.Skip("set SQUIGGLE_PROJECTS to a folder of clones")
	}
	home, total, held := t.TempDir(), map[string]int{}, map[string]int{}
	for _, root := range roots {
		if status := testenv.Git(t, root, "status", "--porcelain"); status != "" {
			t.Fatalf("%s is not clean: %s", root, words.Line(status, 200))
		}
		seen := map[string]bool{}
		for file := range strings.SplitSeq(testenv.Git(t, root, "ls-files", "-z"), "\x00") {
			for _, c := range gather(root, file) {
				if c.text = strings.TrimSpace(c.text); c.text == "" || seen[c.text] {
					continue
				}
				seen[c.text] = true
				if c.dialect() != shell.Bash { // so that a path with a drive is absolute on every system
					c.text = drive.ReplaceAllString(c.text, `\`)
				}
				total[c.kind]++
				total["all"]++
				scope := Scope{Root: root, Cwd: filepath.Join(root, c.dir), Home: home, Env: c.env}
				if v := Command(t.Context(), scope, shell.ReadIn(c.dialect(), c.text)); v.Decision != Silent {
					held[c.kind]++
					held["all"]++
					t.Logf("%s/%s: %s", filepath.Base(root), file, words.Line(v.Reason.Plain(), 200))
				}
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%s: %d of %d interrupted", kind, held[kind], total[kind])
	}
	// An installer deletes paths that it computes, which the guard is meant to ask about.
	installers := held["powershell scripts"] + held["cmd scripts"]
	if total["all"] < 500 || (held["all"]-installers)*200 > total["all"] || installers*10 > total["powershell scripts"]+total["cmd scripts"] {
		t.Error("want at most 0.5% of at least 500 commands interrupted, apart from 10% of whole scripts for Windows")
	}
}

var drive = regexp.MustCompile(`\b[A-Za-z]:\\`)

var notEveryday = regexp.MustCompile(`(^|/)(testdata|fixtures?|tests?|node_modules|vendor|third_party)/`)

func gather(root, file string) []gathered {
	var from func(file, text string) []gathered
	switch name := path.Base(file); {
	case notEveryday.MatchString(file):
		return nil
	case name == "package.json":
		from = packageScripts
	case strings.HasPrefix(file, ".github/workflows/"):
		from = workflowSteps
	case name == "Makefile":
		from = recipeLines
	case path.Ext(name) == ".sh" || path.Ext(name) == "" && slices.Contains([]string{"scripts", "script", "ci"}, path.Dir(file)):
		from = wholeScript
	case path.Ext(name) != "" && shell.DialectOf(name) != shell.Bash:
		from = windowsScript
	case path.Ext(name) == ".md":
		from = windowsExamples
	default:
		return nil
	}
	text, _ := os.ReadFile(filepath.Join(root, file)) // a submodule or a dangling link has no commands
	return from(file, string(text))
}

func packageScripts(file, text string) (list []gathered) {
	var manifest struct{ Scripts map[string]string }
	if json.Unmarshal([]byte(text), &manifest) == nil {
		for _, name := range slices.Sorted(maps.Keys(manifest.Scripts)) {
			list = append(list, gathered{"package scripts", path.Dir(file), manifest.Scripts[name], nil})
		}
	}
	return list
}

var expression = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)

// workflowSteps gives each run step whole. What the CI service fills in is an unknown variable.
func workflowSteps(_, text string) (list []gathered) {
	type step struct {
		Run, Shell string
		Dir        string `yaml:"working-directory"`
		Env        map[string]string
	}
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct {
			Env   map[string]string
			Steps []step
			On    any `yaml:"runs-on"`
		}
	}
	if yaml.Unmarshal([]byte(text), &workflow) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(workflow.Jobs)) {
		for _, s := range workflow.Jobs[name].Steps {
			c := gathered{kind: "CI steps", dir: s.Dir, text: expression.ReplaceAllLiteralString(s.Run, "${FROM_CI}")}
			for _, env := range []map[string]string{workflow.Env, workflow.Jobs[name].Env, s.Env} {
				for key, value := range env {
					if !expression.MatchString(value) {
						c.env = append(c.env, key+"="+value)
					}
				}
			}
			if s.Shell == "" && strings.HasPrefix(fmt.Sprint(workflow.Jobs[name].On), "windows") {
				s.Shell = "powershell"
			}
			if dialect := shell.DialectOf(s.Shell); dialect != shell.Bash {
				c.kind = string(dialect) + " CI steps"
				list = append(list, c)
			} else if s.Shell == "" || strings.HasPrefix(s.Shell, "bash") || s.Shell == "sh" {
				list = append(list, c)
			}
		}
	}
	return list
}

var (
	definition = regexp.MustCompile(`(?m)^(\w+)\s*[:?]?=[ \t]*(.*)$`)
	reference  = regexp.MustCompile(`\$\$|\$[({]\w+[)}]|\$\([^()]*\)|\$[@<^*?]`)
)

// recipeLines fills in a Makefile's plain variables. Its functions and automatic variables are unknown.
func recipeLines(file, text string) (list []gathered) {
	text = strings.ReplaceAll(text, "\\\n", " ")
	values := map[string]string{"RM": "rm -f", "CURDIR": "."}
	for _, found := range definition.FindAllStringSubmatch(text, -1) {
		values[found[1]] = found[2]
	}
	var fill func(text string, depth int) string
	fill = func(text string, depth int) string {
		return reference.ReplaceAllStringFunc(text, func(ref string) string {
			if value, ok := values[strings.Trim(ref, "$(){}")]; ok && depth < 5 {
				return fill(value, depth+1)
			} else if ref == "$$" {
				return "$"
			}
			return "${FROM_MAKE}"
		})
	}
	for line := range strings.Lines(text) {
		if command := strings.TrimLeft(line, "\t @+-"); line[0] == '\t' && !strings.HasPrefix(command, "#") {
			list = append(list, gathered{"Makefile lines", path.Dir(file), fill(command, 0), nil})
		}
	}
	return list
}

var shebang = regexp.MustCompile(`^#!.*\b(ba)?sh\b`)

// wholeScript takes a script as one command, with unknown arguments.
func wholeScript(file, text string) []gathered {
	if !shebang.MatchString(text) {
		return nil
	}
	return []gathered{{"shell scripts", ".", text, []string{"0=" + file, "BASH_SOURCE=" + file}}}
}

func windowsScript(file, text string) []gathered {
	dir := path.Dir(file)
	text = strings.NewReplacer("$PSScriptRoot", "$PWD", "%~dp0", `%CD%\`).Replace(text)
	return []gathered{{string(shell.DialectOf(file)) + " scripts", dir, text, nil}}
}

var fenced = regexp.MustCompile("(?is)```(powershell|pwsh|ps1|cmd|bat)\\s*\n(.*?)```")

func windowsExamples(_, text string) (list []gathered) {
	for _, found := range fenced.FindAllStringSubmatch(text, -1) {
		list = append(list, gathered{string(shell.DialectOf(found[1])) + " examples in docs", ".", found[2], nil})
	}
	return list
}
