package checkers

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"squiggle/internal/checkers/golang"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/config"
	"squiggle/internal/lang"
	"squiggle/internal/textfile"
	"squiggle/lint"
)

// unchecked names the files that no other checker answers for, since silence would pass for a clean result.
type unchecked struct {
	others []lint.Checker
}

func (unchecked) Name() string { return "none" }

func (unchecked) Concerns(name string) bool {
	kind := lang.Of(name).Kind
	return kind != lang.Prose && kind != lang.Inert && !claimed(name) && !rules.HoldsSamples(path.Dir(name))
}

// claimed reports whether a built-in checker answers for a file in any project, be it only to say that its tool is missing.
func claimed(name string) bool {
	for _, d := range builtinTools() {
		if !d.Optional && !d.SymbolsOnly && len(d.Requires)+len(d.Unless) == 0 && d.Checks(name) {
			return true
		}
	}
	return false
}

func (u unchecked) Check(_ context.Context, request lint.Request) (result lint.Result, err error) {
	for _, name := range pathsOf(request) {
		text, err := request.Tree.Read(name)
		if errors.Is(err, fs.ErrNotExist) && request.Base != nil { // to delete code can break its users
			text, err = request.Base.Read(name)
		}
		l := lang.Of(name)
		isData := l.Kind == lang.Unknown && (err != nil || len(text) == 0 || textfile.StartsBinary(text[:min(len(text), 8<<10)]))
		if !u.Concerns(name) || isData || rules.Parses(name, text[:min(len(text), 256)]) || u.isTaken(request.Tree, name) {
			continue
		}
		reason := "squiggle has no checker for " + kindOf(name) + "; the user can add one in " + config.FileName
		// Settings and markup break no build, as a rule, and the built-in rules have seen them.
		partial := l.Kind == lang.Config || l.Kind == lang.Data
		result.Skipped = append(result.Skipped, lint.Skip{Path: name, Reason: reason, General: true, Partial: partial})
	}
	return result, nil
}

// isTaken reports whether another checker applies to a file in this project, and so checks it or says why not.
func (u unchecked) isTaken(tree lint.Tree, name string) bool {
	return slices.ContainsFunc(u.others, func(c lint.Checker) bool {
		if _, isGo := c.(*golang.Engine); isGo { // which embedded files concern too, whatever is in them
			return false
		}
		l, locates := c.(locator)
		if !locates || !c.Concerns(name) {
			return c.Concerns(name)
		}
		program, _, err := l.Locate(tree, name)
		return program != "" || err != nil
	})
}

// kindOf names a file's language, or else its like. The registry's name for templates stands for many languages.
func kindOf(name string) string {
	switch l := lang.Of(name); {
	case l.Name != "" && l.Name != "Template":
		return l.Name
	case path.Ext(name) != "":
		return path.Ext(name) + " files"
	}
	return "files named " + path.Base(name)
}

func pathsOf(request lint.Request) []string {
	paths := slices.Clone(request.Changed)
	for _, target := range request.Targets {
		paths = append(paths, target.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// untrusted stands in for a checker whose command the user has not approved.
type untrusted struct{ waiting lint.Checker }

func (u untrusted) Name() string              { return u.waiting.Name() + " (untrusted)" }
func (u untrusted) Concerns(path string) bool { return u.waiting.Concerns(path) }

func (u untrusted) Check(_ context.Context, request lint.Request) (result lint.Result, err error) {
	for _, path := range pathsOf(request) {
		result.Skipped = append(result.Skipped, lint.Skip{Path: path, General: true,
			Reason: "the checker " + u.waiting.Name() + " in " + config.FileName + " waits for the user to run `squiggle trust`"})
	}
	return result, nil
}
