package runners

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// maxNamed is the most files or packages that a command names. Past it, all tests run.
const maxNamed = 200

// A Project is where a runner chooses tests.
type Project struct {
	Site lint.Site
	Tree lint.Tree
}

// A Selection is a command that runs some tests, and the folder of the workspace to run it in.
type Selection struct {
	Dir       string
	Argv, Env []string
	// Targets are the operands that would select these tests, or nil for all of them.
	Targets []string
	// Report is a glob, from Dir, of the JUnit files that have its results, if any do.
	Report string
	// Related is set if the runner itself picks the tests, and so may rightly find none.
	Related bool
}

// files lists the project's own files in a family of languages.
func (p Project) files(family lang.Family) []string {
	folders := slices.DeleteFunc(slices.Clone(p.Tree.Folders()), lang.IsInstalled)
	return lint.Matching(p.Tree, folders, family.Has)
}

// source is empty for a file that cannot be read, or is too large to be written by hand.
func (p Project) source(name string) []byte {
	if text, _ := p.Tree.Read(name); len(text) <= 1<<20 {
		return text
	}
	return nil
}

func (p Project) containing(files []string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !pattern.Match(p.source(name)) })
}

// Readers lists the source files that may read some changed files which no code can import. They mention the name, or the folder's.
func (p Project) Readers(changed []string) (readers []string) {
	var marks []string
	for _, name := range changed {
		if isCode(name) && !lang.IsForeign(name) || lang.IsManifest(name) {
			continue
		}
		marks = append(marks, path.Base(name))
		for _, dir := range lint.Parents(name) {
			if dir != "." && lang.Of(name).Kind != lang.Prose && len(lint.Matching(p.Tree, []string{dir}, isCode)) == 0 {
				marks = append(marks, path.Base(dir))
			}
		}
	}
	marks = slices.Compact(slices.Sorted(slices.Values(marks)))
	if len(marks) == 0 {
		return nil
	}
	for _, family := range importable {
		others := func(name string) bool { return !quotesAny(p.source(name), marks) }
		readers = append(readers, slices.DeleteFunc(p.files(family), others)...)
	}
	return readers
}

// importable are the languages whose runners choose tests by imports.
var importable = []lang.Family{lang.Go, lang.Script, lang.Python, lang.Rust}

func isCode(name string) bool { return slices.Contains(importable, lang.Of(name).Family) }

// quotesAny reports whether a text has one of some names as a part of a path in quotes.
func quotesAny(text []byte, names []string) bool {
	edge := func(c rune) bool { return c == '"' || c == '\'' || c == '`' || c == '/' }
	for part := range bytes.FieldsFuncSeq(text, edge) {
		if _, found := slices.BinarySearch(names, string(part)); found {
			return true
		}
	}
	return false
}

// ask runs a toolchain's query, which writes nothing, and gives a decoder of its answer.
func (p Project) ask(ctx context.Context, dir string, argv ...string) (*json.Decoder, error) {
	program, ok := p.Site.Find(dir, argv[0])
	if !ok {
		return nil, os.ErrNotExist
	}
	cmd, release, err := p.Site.Launch(ctx, lint.Program{
		Argv: append([]string{program}, argv[1:]...), Dir: filepath.Join(p.Tree.Root(), dir),
	})
	if err != nil {
		return nil, err
	}
	defer release()
	out, err := cmd.Output()
	return json.NewDecoder(bytes.NewReader(out)), err
}

// under gives a path from a folder that holds it, in a form that is never taken for a flag.
func under(dir, name string) string {
	if name == dir {
		return "."
	}
	return "./" + strings.TrimPrefix(name, dir+"/")
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// closeOver adds to a set the users of its members, and theirs.
func closeOver(set map[string]bool, users map[string][]string) {
	maps.DeleteFunc(set, func(_ string, in bool) bool { return !in })
	for queue := slices.Collect(maps.Keys(set)); len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0]] {
			if !set[user] {
				set[user], queue = true, append(queue, user)
			}
		}
	}
}
