package lsp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// clangd checks any file by itself, with the flags of a neighbour. For a header that relies on its includer, or a source
// for another platform, the errors are false. So those of a file that the build does not compile need a second witness.

// isBuilt reports whether the database of compile commands lists a file. A file of flags is for all sources.
func (r *run) isBuilt(file string) bool {
	spec, err := r.locate(file)
	if err != nil || filepath.Ext(spec.database) != ".json" {
		return err == nil && !lang.Of(file).Headers.Has(filepath.Ext(file))
	}
	if r.built == nil {
		r.built = map[string]fileSet{}
	}
	if r.built[spec.database] == nil {
		r.built[spec.database] = compiledFiles(r.tree.Root(), spec.database)
	}
	return r.built[spec.database][file]
}

func compiledFiles(root, database string) fileSet {
	var commands []struct{ Directory, File string }
	text, _ := os.ReadFile(database)
	_ = json.Unmarshal(text, &commands) // A malformed one lists nothing.
	files := fileSet{}
	for _, c := range commands {
		if !filepath.IsAbs(c.File) {
			c.File = filepath.Join(c.Directory, c.File)
		}
		name, _ := fspath.Rel(root, fspath.Real(c.File))
		files[name] = true
	}
	return files
}

// concludeC drops the errors of headers that are not installed or generated, and those in unbuilt files that nothing confirms.
func concludeC(r *run) lint.Result {
	for _, file := range slices.Sorted(maps.Keys(r.verdicts)) {
		v := r.verdicts[file]
		if len(v.errors) == 0 || r.request.Earlier || r.skipForHeader(v.errors[0]) || r.isBuilt(file) {
			continue
		}
		confirmed, witnessed := r.includersConfirm(v.errors[0])
		if confirmed || !witnessed && v.errors[0].Code != missingHeader && r.wasSound(file) {
			continue
		}
		why := fmt.Sprintf("(line %d: %s)", v.errors[0].Line, v.errors[0].Message)
		hidden := fileSet{}
		for other, skip := range r.skips {
			if skip.Behind == file {
				hidden[other] = true
				delete(r.skips, other)
			}
		}
		r.verdicts[file] = verdict{}
		r.examine(hidden)
		if r.asked[file] && witnessed {
			r.skips[file] = lint.Skip{Reason: "it does not compile by itself " + why + ", so only its includers were checked", Partial: true}
		} else if r.asked[file] {
			r.skips[file] = lint.Skip{Reason: "the build does not compile it, and the flags of its neighbours do not fit " + why}
		}
	}
	return r.result()
}

var missingHeaderName = lazy.Regexp(`'([^']+)' file not found`)

// skipForHeader turns the error of a missing header into a skip, unless the code is at fault.
func (r *run) skipForHeader(d lint.Diagnostic) bool {
	header := captured(missingHeaderName(), d.Message)
	if d.Code != missingHeader || header == "" || r.isMisincluded(d, header) {
		return false
	}
	skip := lint.Skip{Reason: header + " is not found; unless the name is wrong, install its library or run the build that generates it"}
	for other, old := range r.skips {
		if old.Behind == d.Path {
			r.skips[other] = skip
		}
	}
	r.verdicts[d.Path], r.skips[d.Path] = verdict{}, skip
	return true
}

// isMisincluded reports whether a missing header is the project's own: one that the change removed, or that it includes by a
// path which no file used before. An error that is open stays so.
func (r *run) isMisincluded(d lint.Diagnostic, header string) bool {
	if slices.ContainsFunc(r.request.Targets, func(t lint.Target) bool { return t.Path == d.Path && t.Code == missingHeader }) {
		return true
	}
	base := r.request.Base
	if base == nil {
		return false
	}
	// A library's header can have the base name of one of the project's, but hardly its folder too.
	tail := "/" + outline.LeadingFolders().ReplaceAllString(path.Clean(header), "")
	named := func(tree lint.Tree) []string {
		return lint.Matching(tree, tree.Folders(), func(file string) bool { return strings.HasSuffix("/"+file, tail) })
	}
	if slices.ContainsFunc(named(base), func(file string) bool { return !lint.Has(r.tree, file) }) {
		return true
	}
	return len(named(r.tree)) > 0 && !slices.ContainsFunc(lint.Matching(base, base.Folders(), r.lang.isSource), func(file string) bool {
		text, _ := base.Read(file)
		return bytes.Contains(text, []byte(`"`+header+`"`)) || bytes.Contains(text, []byte("<"+header+">"))
	})
}

// includersConfirm checks a few of the built files that include one with an error. witnessed is false if there is none.
func (r *run) includersConfirm(d lint.Diagnostic) (confirmed, witnessed bool) {
	includers := filter(r.index.dependents(d.Path).sorted(), r.isBuilt)
	var targets []lint.Target
	for _, file := range includers[:min(len(includers), 3)] {
		targets = append(targets, lint.Target{Path: file, Line: 1})
	}
	for _, v := range r.aside(r.tree, r.memo, targets...) {
		witnessed = true
		confirmed = confirmed || slices.ContainsFunc(v.errors, func(e lint.Diagnostic) bool { return gist(e.Message) == gist(d.Message) })
	}
	return confirmed, witnessed
}

// wasSound reports whether a file's errors are known to have come with a change: they are open, or it had none in the request's base.
func (r *run) wasSound(file string) bool {
	if slices.ContainsFunc(r.request.Targets, func(t lint.Target) bool { return t.Path == file && t.Code != "" }) {
		return true
	}
	base := r.request.Base
	return base != nil && len(r.aside(base, newMemo(base, r.disk), lint.Target{Path: file, Line: 1})[file].errors) == 0
}

// aside gives the verdicts on some files of any tree, and leaves the run's own as they are.
func (r *run) aside(tree lint.Tree, m *memo, targets ...lint.Target) map[string]verdict {
	other := &run{task: r.newTask(r.ctx, tree), disk: r.disk, memo: m}
	other.check(lint.Request{Tree: tree, Targets: targets, Earlier: true})
	r.index.move(r.tree)
	return other.verdicts
}
