// Package lsp checks code through language servers, and keeps them warm.
//
// The files fall in groups, by the start of their names:
//
//   - client: speaks the protocol, shows a server any version of the workspace, and keeps a pool of servers.
//   - deps: follows a change through the files' outlines, to those that it can affect.
//   - check: pulls the diagnostics of those files, and remembers the latest. A tree that differs from
//     the disk in ways that documents in memory cannot express is checked in a scratch copy.
//   - nav: finds symbols by name. Their uses are gathered by asking about each place that spells
//     the name, and a rename is verified by asking again in the renamed tree.
//   - typescript, eslint, python, c, java and csharp: all that is peculiar to a language, reached through its adapter.
//
// The folder servers has those of our own: for Java, for C#, and for the tools that are libraries of Node.js. program.go builds them.
package lsp

import (
	"cmp"
	"path"
	"slices"

	"squiggle/internal/checkers/lsp/outline"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/declared"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// adapters has, by name, the Go code that declarations can call for.
var adapters = map[string]*language{
	"clangd":        cFamily,
	"csharp":        csharp,
	"java":          java,
	"python":        python,
	"rust-analyzer": rust,
	"typescript":    typescript,
	"eslint":        eslint,
}

// A language says which files a checker covers, how they depend on each other,
// and which server checks them. An adapter is one that has only what is peculiar
// to the language. newLanguage takes the rest from the declaration.
type language struct {
	name        string
	declaration declared.Server
	// id gives the protocol's identifier for a source file, or "" for any other file.
	id func(file string) string
	// projects are the base names of the files that configure the folder they are in.
	projects []string
	// input, if set, reports whether a file that is neither source nor project file may matter.
	input func(file string) bool
	// settings, if set, gives the part of a project file or input that configures
	// the server, or an error if it is malformed. By default that is all of it.
	settings func(file string, text []byte) (string, error)
	// locate says how to run the server for a folder. An error is a General skip's reason.
	locate func(site lint.Site, tree lint.Tree, folder string) (*spec, error)
	// adjust, if set, completes a spec that was made from the declaration, for want of locate.
	adjust func(*spec)
	// locateAt can take its place, and is given the root of the folder's project by the declaration.
	locateAt func(site lint.Site, tree lint.Tree, root string, missing error) (*spec, error)
	// installed, if set, lists the files and folders that change when
	// dependencies are installed for the project in a folder, which is absolute.
	installed func(site lint.Site, dir string) []string
	// ecosystem, if set, is where those come from.
	ecosystem *buildtool.Ecosystem
	// replaced, if set, reports whether the change to a file, which is on disk, has since been built into what is installed.
	replaced func(earlier, present lint.Tree, file string) bool
	// regenerated, if set, gives the folders whose generated code was replaced, unseen, for the change from an earlier tree to the disk.
	regenerated func(r *run, earlier lint.Tree) []string
	// generates, if set, reports whether a file that is no source is checked by way of the code that is generated from it.
	generates func(tree lint.Tree, file string) bool

	// included, if set, stamps the ignored files that the configuration in a folder takes in. Changes are followed through them.
	included func(tree lint.Tree, folder string, into map[string]stamp)
	// overlay, if set, gives texts to show a server in place of ignored files.
	overlay func(x *index, d disk) map[string][]byte
	// reaches, if set, lists the sources that a change to a file can break, although they do not import it and it does not configure them.
	reaches func(x *index, base lint.Tree, file string, old *outline.File) []string
	// narrowed, if set, may give the only words whose users a change to a file can break.
	narrowed func(x *index, base lint.Tree, file string) (words []string, ok bool)
	// outline says what a source file declares and imports.
	outline func(file string, text []byte) *outline.File
	// keys, if set, makes a function that gives the keys by which a file can be imported.
	keys func(tree lint.Tree, configs []string) func(file string) []string
	// indexed, if set, is told of each source file that enters the index.
	indexed func(x *index, file string)
	// front, if set, names the module by whose keys a project is imported as a whole.
	front string
	// spared, if set, makes a function that tells the dependents in which a run's change can cause nothing that is reported.
	spared func(*run) func(file string) bool
	// lost, if set, gives the names whose declarations a change altered or removed.
	lost func(lint.Request) map[string]bool
	// shadows, if set, reports whether an importer is sure to mean another module than a file by one of the file's keys.
	shadows func(x *index, importer, file, key string) bool
	// conclude, if set, gives the result of a run, for which it may examine more files.
	conclude func(*run) lint.Result
	// surveyed, if set, names the files that mark a project which is worth checking ahead of need.
	surveyed []string
	// limit, if not zero, is the most dependents that one check examines.
	limit int

	// naming is what it takes to find and rename its symbols.
	naming naming

	// findsUnsaved is set if the server finds a file that exists only in memory.
	findsUnsaved bool
	// linter is set if the server finds only lint, and no symbols.
	linter bool
	// hidesEmpty is set if the server takes an empty document for no file.
	hidesEmpty bool
	// byName is set if a file depends on those that declare the names that it spells, whatever it imports.
	byName bool
	// copyable is set if a project means the same in a copy of its folder.
	copyable bool
}

func (l *language) isSource(file string) bool { return l.id(file) != "" }

// navigates reports whether symbols are sought in a file.
func (l *language) navigates(file string) bool {
	return !l.linter && l.isSource(file) && !l.naming.foreign.Has(path.Ext(file))
}

func (l *language) isProject(file string) bool { return declared.Markers(l.projects).Match(file) }

func (l *language) concerns(file string) bool {
	return !lang.IsInstalled(file) && (l.isSource(file) || l.isProject(file) || l.input != nil && l.input(file))
}

// settingsIn gives what a file of a tree configures, which for most is nothing.
func (l *language) settingsIn(tree lint.Tree, file string) (string, error) {
	if l.isSource(file) || !lint.Has(tree, file) {
		return "", nil
	}
	text, err := tree.Read(file)
	if l.settings == nil {
		return "=" + string(text), err
	}
	settings, malformed := l.settings(file, text)
	if settings == "" { // Data configures nothing, even if it cannot be read.
		return "", malformed
	}
	return settings, cmp.Or(err, malformed)
}

// reconfigures reports whether a file configures the server differently in two trees.
func (l *language) reconfigures(a, b lint.Tree, file string) bool {
	x, errA := l.settingsIn(a, file)
	y, errB := l.settingsIn(b, file)
	return x != y || (errA == nil) != (errB == nil)
}

// differences lists the files of concern in which two trees differ. Of ignored data, no earlier text is kept to compare.
func (l *language) differences(a, b lint.Tree) []string {
	return slices.DeleteFunc(lint.Diff(a, b), func(file string) bool {
		return !l.concerns(file) || !l.isSource(file) && !isTSConfig(file) && !lint.HasFolder(a, path.Dir(file)) && !lint.HasFolder(b, path.Dir(file))
	})
}
