package command

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/invocation"
	"squiggle/internal/fspath"
	"squiggle/lint"
)

// mypy takes a file for unchanged if it has the same size and is from the same second, so a copy's time follows from its text.
var mypy = tool{
	scope: projectScope,
	date:  func(text []byte) time.Time { return time.Unix(int64(crc32.ChecksumIEEE(text)>>2), 0) },
	installed: func(j *job) []string {
		list := sitePackages(j)
		names := invocation.Scripts(j.tree, j.dir, "mypy")
		for _, c := range mypyCommands(j) {
			if c.Config != "" && !j.tool.setting(c.Config) {
				names = append(names, c.Config)
			}
		}
		for _, name := range names {
			list = append(list, inWorkspace(j.tree, name))
		}
		return list
	},
	home:          mypyHome,
	ecosystem:     buildtool.Python,
	selfContained: mypyStaysInside,
	run:           runMypy,
}

// ownPython finds the interpreter of the project's environment.
func ownPython(j *job) (string, bool) {
	if env := buildtool.PythonEnvironment(j.site, j.tree.Root(), j.dir); env != "" {
		return buildtool.Interpreter(env), true
	}
	python, ok := j.site.Find(j.dir, "python")
	return python, ok && stampOf(filepath.Join(python, "..", "..", "pyvenv.cfg")) != stamp{}
}

func sitePackages(j *job) []string {
	program, ok := ownPython(j)
	if !ok {
		program = j.program
	}
	if target, err := filepath.EvalSymlinks(program); err == nil && !ok {
		program = target
	}
	prefix := filepath.Join(program, "..", "..")
	found, _ := filepath.Glob(filepath.Join(prefix, "lib", "python*", "*-packages"))
	return append(found, filepath.Join(prefix, "Lib", "site-packages"))
}

// mypyStaysInside reports whether nothing leads mypy to the rest of the workspace: its settings, a variable, or an editable install.
func mypyStaysInside(j *job) bool {
	hasSearchPath := j.site.Getenv("MYPYPATH")+j.site.Getenv("PYTHONPATH") != ""
	leadsOut := func(c invocation.Command) bool {
		return c.Config != "" && (!j.holds(c.Config) || contains(j.tree, c.Config, ".."))
	}
	if hasSearchPath || slices.ContainsFunc(mypyCommands(j), leadsOut) || lint.Has(j.tree, j.dir+"/__init__.py") {
		return false
	}
	for _, packages := range sitePackages(j) {
		lists, _ := filepath.Glob(filepath.Join(packages, "*.pth"))
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			for line := range bytes.Lines(text) {
				if dir := string(bytes.TrimSpace(line)); fspath.Within(dir, j.tree.Root()) && !fspath.Within(dir, inWorkspace(j.tree, j.dir)) {
					return false
				}
			}
		}
	}
	return true
}

// runMypy gives all that any of the project's commands would print. Each reports the modules that its files import too.
func runMypy(ctx context.Context, j *job) (all report, err error) {
	for i, c := range mypyCommands(j) {
		name := j.dir
		if i > 0 {
			name += fmt.Sprint("//", i) // which no folder is called
		}
		r, err := runMypyCommand(ctx, j, name, c)
		if err != nil {
			return report{}, err
		}
		seen := map[string]bool{}
		key := func(f finding) string { return fmt.Sprintln(f.Path, f.Line, f.Col, f.Message) }
		for _, f := range all.findings {
			seen[key(f)] = true
		}
		r.findings = slices.DeleteFunc(r.findings, func(f finding) bool { return seen[key(f)] })
		all.merge(r)
	}
	return all, nil
}

// runMypyCommand runs one command, with the cache and the resident of a name.
func runMypyCommand(ctx context.Context, j *job, name string, c invocation.Command) (report, error) {
	config := ""
	if c.Config != "" {
		config = j.argument(c.Config)
	}
	args := []string{
		"--config-file=" + config, "--cache-dir=" + filepath.Join(j.cache(), url.QueryEscape(name)+".d"),
		"--show-column-numbers", "--show-error-codes", "--hide-error-context", "--no-pretty", "--no-color-output",
		"--no-error-summary", "--soft-error-limit=-1",
	}
	if python, ok := ownPython(j); ok {
		args = append(args, "--python-executable="+python)
	}
	args = append(args, c.Flags...)
	var clashing []string
	if slices.Contains(c.Paths, ".") {
		clashing = clashingConftests(j)
		for _, name := range clashing {
			args = append(args, "--exclude=^"+regexp.QuoteMeta(strings.TrimPrefix(name, j.dir+"/"))+"$")
		}
		args = append(args, mypyExcludes(j)...)
	}
	for _, source := range c.Paths {
		args = append(args, j.argument(path.Join(j.dir, source)))
	}
	r, err := askMypy(ctx, j, name, c.Config, args)
	for _, name := range clashing {
		r.addSkip(name, lint.Skip{Reason: "mypy cannot check several modules called conftest", General: true})
	}
	switch {
	case err != nil:
	case r.rest == nil:
		err = dropUnsure(ctx, j, &r)
	case len(r.findings) > 0 && absentPlugin().MatchString(r.findings[0].Message):
		r = report{rest: &lint.Skip{Reason: pluginReason(j, r.findings[0]), General: true}}
	case len(r.findings) > 0:
		// Any error that stops mypy is the last that it prints.
		skip := behind(r.findings[len(r.findings)-1])
		r.rest = &skip
	}
	return r, err
}

// askMypy prefers a command's resident to an ordinary run.
func askMypy(ctx context.Context, j *job, name, config string, args []string) (report, error) {
	if _, warmed := j.warmed.Load(j.dir); warmed { // which only a lasting process does
		version, _ := lint.Lookup(j.tree, config)
		if out := j.residents.ask(ctx, j, name, args, fmt.Sprint(j.setup, version, args)); out != nil {
			r, err := parseMypy(output{stdout: []byte(*out)})
			return j.normalize(r), err
		}
	}
	return j.check(ctx, parseMypy, args)
}

// mypyExcludes keeps mypy out of ignored folders, where a built copy of a module would stop it.
func mypyExcludes(j *job) (args []string) {
	entries, _ := os.ReadDir(inWorkspace(j.tree, j.dir))
	for _, entry := range entries {
		if entry.IsDir() && !lint.HasFolder(j.tree, path.Join(j.dir, entry.Name())) {
			args = append(args, "--exclude=^"+regexp.QuoteMeta(entry.Name())+"/")
		}
	}
	return args
}

// clashingConftests lists a project's conftest.py files that are in no package, if there are several, which would stop mypy.
func clashingConftests(j *job) []string {
	list := lint.Matching(j.tree, j.tree.Folders(), func(name string) bool {
		return path.Base(name) == "conftest.py" && j.holds(name) && !lint.Has(j.tree, path.Join(name, "../__init__.py"))
	})
	if len(list) < 2 {
		return nil
	}
	return list
}

var mypyErrors = linesLike(
	`^(?P<path>(?:[A-Za-z]:)?[^:]+):(?P<line>\d+)(?::(?P<col>\d+))?(?::\d+:\d+)?: error: (?P<message>.*?)(?:  \[(?P<code>[a-z0-9-]+)\])?$`)

func parseMypy(out output) (report, error) {
	r, _ := mypyErrors(out)
	crashed := strings.Contains(string(out.stderr), "INTERNAL ERROR")
	if crashed || out.status > 2 || out.status != 0 && len(r.findings) == 0 {
		return report{}, errBadOutput
	}
	for i := range r.findings {
		f := &r.findings[i]
		f.Kind = lint.Type
		if f.Code == "syntax" && out.status == 2 {
			f.Kind = lint.Syntax
		} else if f.Code != "" {
			f.Message += " (mypy " + f.Code + ")"
		}
	}
	if out.status == 2 {
		r.rest = &lint.Skip{Reason: "mypy stopped early: " + oneLine(r.findings[len(r.findings)-1].Message)}
	}
	return r, nil
}
