package command

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"squiggle/internal/checkers/declared"
	"squiggle/lint"
)

// A tool describes one program: when it applies, what it reads and how to run it.
// An adapter is one that has only what is peculiar to the program. New takes the rest from the declaration.
type tool struct {
	name        string
	declaration declared.Checker

	// source tells the files that it checks, and setting the others that alter its findings.
	source, setting func(name string) bool
	// project gives the folder to run in for a file, if the tool applies to that file.
	project func(tree lint.Tree, name string) (dir string, ok bool)
	// leavesOut, if set, tells the files of a declared project that the tool does not apply to after all.
	leavesOut func(tree lint.Tree, dir, name string) bool
	scope     scope
	reads     reach
	// selfContained, if set, reports whether a job's project reads nothing of the rest of the workspace.
	selfContained func(*job) bool
	// installed gives absolute paths outside the tree that change when packages are installed. It may be nil.
	installed func(*job) []string

	// expected marks the projects that count on an optional tool.
	expected declared.Markers
	// stdin is set if run uses a job's stdin.
	stdin bool
	// alwaysInCopy is set if the tool always runs in a lasting scratch copy. That suits one
	// whose cache goes by paths and times, or that writes beside its inputs.
	alwaysInCopy bool
	// date, if set, gives the time of a file in the copy.
	date func(text []byte) time.Time
	// noLinks names more files that must not be links, given the folders that a scratch copy makes. It may be nil.
	noLinks func(tree lint.Tree, folders []string) []string
	// lintsAnywhere is set if its lint is reported in files that did not change.
	lintsAnywhere bool

	// run starts the program and reads its output. An error is a Skip's reason.
	run func(context.Context, *job) (report, error)
}

// A scope is how much one run checks.
type scope int

const (
	fileScope    scope = iota // the files that it is given
	folderScope               // all sources beside those
	projectScope              // everything
)

// A reach is what the findings in a file can depend on, besides the tool's settings.
type reach int

const (
	allSources reach = iota
	ownText
	anyFile
)

func (t *tool) concerns(name string) bool { return t.source(name) || t.setting(name) }

// onlyLints reports whether all that the tool finds is lint.
func (t *tool) onlyLints() bool {
	return cmp.Or(t.declaration.Kind, lint.Lint) == lint.Lint && t.declaration.Syntax == ""
}

// dependsOn reports whether a change to a file can alter the findings in others.
func (t *tool) dependsOn(name string) bool {
	return t.reads == anyFile || t.setting(name) || t.reads == allSources && t.source(name)
}

// widen lists, in order, the files that a run for some files covers by name.
func (t *tool) widen(tree lint.Tree, files []string) []string {
	if t.scope != folderScope {
		return files
	}
	return slices.Sorted(slices.Values(lint.Matching(tree, folders(files), t.source)))
}

// inputs lists the files of a job's tree that the tool is known to read.
func (t *tool) inputs(j *job) []string {
	list := slices.DeleteFunc(slices.Clone(j.files), func(name string) bool { return !lint.Has(j.tree, name) })
	if t.reads == ownText {
		return append(list, lint.Matching(j.tree, lint.Parents(list...), t.setting)...)
	}
	return append(list, lint.Matching(j.tree, j.tree.Folders(), t.concerns)...)
}

func contains(tree lint.Tree, name, text string) bool {
	data, _ := tree.Read(name)
	return bytes.Contains(data, []byte(text))
}
