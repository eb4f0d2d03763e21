package command

import (
	"context"
	"hash/crc32"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"squiggle/lint"
)

var (
	ruffMarkers = []marker{{name: ".ruff.toml"}, {name: "ruff.toml"}, {"pyproject.toml", "tool.ruff"}}
	mypyMarkers = []marker{{name: "mypy.ini"}, {name: ".mypy.ini"}, {"pyproject.toml", "[tool.mypy"}, {"setup.cfg", "[mypy"}}
)

var ruff = tool{stdin: true, run: runRuff}

func runRuff(ctx context.Context, j *job) (report, error) {
	args := []string{"check", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", "--output-format=json"}
	if _, configured := nearest(j.tree, j.files[0], ruffMarkers); !configured {
		// The order of imports is layout, which nobody asked for, and a package imports names in order to export them.
		args = append(args, "--ignore=I001", "--extend-per-file-ignores=__init__.py:F401")
	}
	if j.stdin != nil {
		args = append(args, "--stdin-filename")
	}
	return j.checkFiles(ctx, parseRuff, args...)
}

func parseRuff(out output) (r report, _ error) {
	if out.status == 0 && len(out.stdout) == 0 { // the text on stdin is excluded
		return r, nil
	}
	list, err := decode[[]struct {
		Code, Filename, Message, Severity string
		Location                          struct{ Row, Column int }
	}](out.stdout, "[")
	if err != nil || out.status > 1 {
		return r, errBadOutput
	}
	for _, m := range list {
		switch {
		case m.Code == "" || m.Code == "invalid-syntax" || m.Code == "E999":
			r.addSkip(m.Filename, lintHidden)
		case m.Code == "E902":
			r.addSkip(m.Filename, lint.Skip{Reason: "ruff cannot read it: " + oneLine(m.Message)})
		case !belowWarning(m.Severity):
			r.add(inRunes, lint.Diagnostic{
				Path: m.Filename, Line: m.Location.Row, Col: m.Location.Column,
				Code: m.Code, Message: m.Message, Unused: m.Code == "F401" || m.Code == "F841",
			})
		}
	}
	return r, nil
}

// mypy takes a file for unchanged if it has the same size and is from the same second, so a copy's time follows from its text.
var mypy = tool{
	scope:     projectScope,
	date:      func(text []byte) time.Time { return time.Unix(int64(crc32.ChecksumIEEE(text)>>2), 0) },
	installed: sitePackages,
	run:       runMypy,
}

// ownPython finds the interpreter of the project's virtual environment.
func ownPython(j *job) (string, bool) {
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

func runMypy(ctx context.Context, j *job) (report, error) {
	config, _ := nearest(j.tree, path.Join(j.dir, "_"), mypyMarkers)
	args := []string{
		"--config-file=" + path.Base(config), "--cache-dir=" + filepath.Join(j.cache(), url.QueryEscape(j.dir)+".d"),
		"--show-column-numbers", "--show-error-codes", "--hide-error-context", "--no-pretty", "--no-color-output",
		"--no-error-summary", "--soft-error-limit=-1",
	}
	if python, ok := ownPython(j); ok {
		args = append(args, "--python-executable="+python)
	}
	var clashing []string
	if !namesSources(j.tree, config) {
		clashing = clashingConftests(j)
		for _, name := range clashing {
			args = append(args, "--exclude=^"+regexp.QuoteMeta(strings.TrimPrefix(name, j.dir+"/"))+"$")
		}
		args = append(append(args, mypyExcludes(j)...), ".")
	}
	r, err := j.check(ctx, parseMypy, args)
	for _, name := range clashing {
		r.addSkip(name, lint.Skip{Reason: "mypy cannot check several modules called conftest", General: true})
	}
	if r.rest != nil && len(r.findings) > 0 {
		// Any error that stops mypy is the last that it prints.
		skip := behind(r.findings[len(r.findings)-1])
		r.rest = &skip
	}
	return r, err
}

var (
	mypySection = regexp.MustCompile(`(?ms)^\[(?:tool\.)?mypy\].*?(?:^\[|\z)`)
	mypySources = regexp.MustCompile(`(?m)^[ \t]*(files|packages|modules)\s*[=:]`)
)

// namesSources reports whether mypy's settings say what to check.
func namesSources(tree lint.Tree, config string) bool {
	text, _ := tree.Read(config)
	return mypySources.Match(mypySection.Find(text))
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
	var list []string
	for _, folder := range j.tree.Folders() {
		name := path.Join(folder, "conftest.py")
		if (j.dir == "." || strings.HasPrefix(name, j.dir+"/")) && lint.Has(j.tree, name) &&
			!lint.Has(j.tree, path.Join(folder, "__init__.py")) {
			list = append(list, name)
		}
	}
	if len(list) < 2 {
		return nil
	}
	return list
}

var mypyErrors = linesLike(regexp.MustCompile(
	`^(?P<path>(?:[A-Za-z]:)?[^:]+):(?P<line>\d+)(?::(?P<col>\d+))?(?::\d+:\d+)?: error: (?P<message>.*?)(?:  \[(?P<code>[a-z0-9-]+)\])?$`))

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
		}
	}
	if out.status == 2 {
		r.rest = &lint.Skip{Reason: "mypy stopped early: " + oneLine(r.findings[len(r.findings)-1].Message)}
	}
	return r, nil
}
