package command

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/declared"
	"squiggle/lint"
)

// A tool is a declaration, with what its adapter adds: only what is peculiar to the program, and so any field may be nil.
type tool struct {
	declared.Checker

	// source tells the files that it checks, and project gives the folder to run in for one, if the tool applies to it.
	source  func(name string) bool
	project func(tree lint.Tree, name string) (dir string, ok bool)
	// leavesOut tells the files of a declared project that the tool does not apply to after all.
	leavesOut func(tree lint.Tree, dir, name string) bool
	// home gives a project that the declaration does not tell of, and comes before that.
	home  func(t *tool, tree lint.Tree, name string) (dir string, ok bool)
	scope scope
	// selfContained reports whether a job's project reads nothing of the rest of the workspace.
	selfContained func(*job) bool
	// installed gives absolute paths outside the tree that change when packages are installed.
	installed func(*job) []string
	// ecosystem is where those come from, if they can change the types of the project's code.
	ecosystem *buildtool.Ecosystem
	// expected marks the projects that count on an optional tool.
	expected declared.Markers
	// checksSettings is set if its sources are settings, and not code.
	checksSettings bool
	// stdin is set if run uses a job's stdin.
	stdin bool
	// date gives the time of a file in a scratch copy.
	date func(text []byte) time.Time
	// noLinks names more files that must not be links, given the folders that a scratch copy makes.
	noLinks func(tree lint.Tree, folders []string) []string
	// lintsAnywhere is set if its lint is reported in files that did not change.
	lintsAnywhere bool
	preparation   preparation

	// parse reads the output of the declared command.
	parse parser
	// run starts the program and reads its output. An error is a Skip's reason.
	run func(context.Context, *job) (report, error)
}

// adapters has, by name, the Go code that declarations can call for.
var adapters = map[string]tool{
	"":              {},
	"biome":         {installed: nodeModules, parse: parseBiome, run: runBiome},
	"cargo":         cargo,
	"golangci-lint": {noLinks: embedded, leavesOut: outsideModule, parse: parseGolangci},
	"mypy":          mypy,
	"oxlint":        {installed: nodeModules, parse: parseOxlint},
	"phpstan":       {scope: projectScope, lintsAnywhere: true, run: runPHPStan},
	"ruff":          {stdin: true, expected: ruffMarkers, run: runRuff},
	"shellcheck":    {source: mayBeScript, project: shellProject, run: runShellcheck},
	"staticcheck":   {noLinks: embedded, leavesOut: outsideModule, parse: parseStaticcheck},
	"tsconfig":      {scope: projectScope, checksSettings: true, installed: nodeModules, project: tsconfigProject, run: runTSConfig},
}

// A scope is how much one run checks.
type scope int

const (
	fileScope    scope = iota // the files that it is given
	folderScope               // all sources beside those
	projectScope              // everything
)

// As arguments, these stand for what to check: all files in one run, one file in each, or the files' folders.
const filesWord, fileWord, foldersWord = "{files}", "{file}", "{folders}"

// New returns the checker of a declaration, which the settings' reader has validated but for its adapter and the place of "{files}".
// One that does not apply to a request starts no process and reports nothing.
func New(site lint.Site, d declared.Checker) (lint.Checker, error) {
	for i, arg := range d.Command {
		for _, word := range []string{filesWord, foldersWord} {
			if strings.Contains(arg, word) && (i == 0 || arg != word) {
				return nil, fmt.Errorf("%s must be an argument of its own, which %q is not", word, arg)
			}
		}
	}
	t, known := adapters[d.Adapter]
	if !known {
		return nil, fmt.Errorf("there is no adapter %q", d.Adapter)
	}
	t.Checker, t.preparation = d, preparations[d.Name]
	if t.source == nil {
		t.source = t.Checks
	}
	if t.project == nil {
		t.project = t.declaredProject
	}
	if t.run == nil {
		t.run = runScript
		if t.takes(foldersWord) {
			t.scope = folderScope
		} else if !t.takes(filesWord) && !t.takes(fileWord) {
			t.scope, t.lintsAnywhere = projectScope, true
		}
	}
	c := &checker{site: site, tool: &t, deadline: 2 * time.Minute, disk: diskState{}, residents: residents{}, probes: map[string]string{}}
	if t.scope != fileScope {
		c.deadline = 15 * time.Minute // a first run compiles all dependencies
	}
	return c, nil
}

func (t *tool) takes(word string) bool { return slices.Contains(t.Command, word) }

func (t *tool) declaredProject(tree lint.Tree, name string) (string, bool) {
	if t.home != nil {
		if dir, ok := t.home(t, tree, name); ok {
			return dir, true
		}
	}
	dir, ok := t.Project(tree, name)
	return dir, ok && (t.leavesOut == nil || !t.leavesOut(tree, dir, name))
}

// mentions reports whether a file is part of the command, as a team's script is.
func (t *tool) mentions(name string) bool {
	return slices.ContainsFunc(t.Command, func(arg string) bool { return strings.Contains(arg, name) && path.Clean(arg) == name })
}

// setting reports whether a file alters the tool's findings in others, though not as a source does.
func (t *tool) setting(name string) bool {
	return t.Configures(name) && !t.source(name) || t.mentions(name) || t.lists(name)
}

func (t *tool) concerns(name string) bool { return t.source(name) || t.setting(name) }

// onlyLints reports whether all that the tool finds is lint.
func (t *tool) onlyLints() bool { return cmp.Or(t.Kind, lint.Lint) == lint.Lint && t.Syntax == "" }

// dependsOn reports whether a change to a file can alter the findings in others.
func (t *tool) dependsOn(name string) bool {
	return cmp.Or(t.Reads, "all") == "all" || t.setting(name) || t.Reads == "sources" && t.source(name)
}

// inputs lists the files of a job's tree that the tool is known to read.
func (t *tool) inputs(j *job) []string {
	list := slices.DeleteFunc(slices.Clone(j.files), func(name string) bool { return !lint.Has(j.tree, name) })
	if t.Reads == "file" {
		return append(list, lint.Matching(j.tree, lint.Parents(list...), t.setting)...)
	}
	return append(list, lint.Matching(j.tree, j.tree.Folders(), t.concerns)...)
}

func contains(tree lint.Tree, name, text string) bool {
	data, _ := tree.Read(name)
	return bytes.Contains(data, []byte(text))
}
