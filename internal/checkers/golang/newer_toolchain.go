package golang

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/lint"
)

// delegate has the go command check units, because their toolchain is newer than our go/types and may accept
// code that ours rejects. Type errors come from the compiler, which gives all of a package's where go vet
// gives the first. Packages that compile are then vetted.
func (v *view) delegate(units []*unit, result *lint.Result) {
	result.Notes = append(result.Notes, fmt.Sprintf("this project uses %s and squiggle was built with go1.%d, "+
		"so it asks the compiler and go vet, which is slower; build squiggle with the newer Go to fix that",
		v.root.toolchain.GOVERSION, v.engine.newest))
	failed, err := v.compileAndVet(units, result)
	for _, u := range units {
		for s := range u.wants {
			switch state, bad := failed[u.pkg.path]; {
			case err != nil:
				result.Skipped = append(result.Skipped, lint.Skip{Path: s.path, Reason: oneLine(err.Error()), Retry: true})
			case u.alone != nil:
				result.Skipped = append(result.Skipped, lint.Skip{Path: s.path, Reason: "it is not part of a package"})
			case bad:
				state.Path = s.path
				result.Skipped = append(result.Skipped, state)
			}
		}
	}
}

// compileAndVet adds diagnostics to result, and says what was skipped in each package that was not fully checked.
func (v *view) compileAndVet(units []*unit, result *lint.Result) (map[string]lint.Skip, error) {
	var paths []string
	lintedPackages, lintedFiles := map[string]bool{}, map[string]bool{}
	for _, u := range units {
		paths = append(paths, u.pkg.path)
		for s, w := range u.wants {
			if w.lint {
				lintedPackages[u.pkg.path], lintedFiles[s.path] = true, true
			}
		}
	}
	paths = slices.Compact(paths)
	args := append([]string{"-export", "-test", "-gcflags=-e", "--"}, paths...)
	compiled, err := v.goList(v.platform, v.goFolders(), "ForTest,Export", args...)
	if err != nil {
		return nil, err
	}
	failed := map[string]lint.Skip{}
	for _, c := range compiled {
		v.noteCompiled(c, failed, result)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, bad := failed[path]
		return bad || !lintedPackages[path]
	})
	if len(paths) == 0 {
		return failed, nil
	}
	// With -trimpath, the go command's cache answers with the file names of any copy of the package that it vetted before.
	_, err = v.goBuild(v.platform, v.goFolders(), "vet", append([]string{"-trimpath=false"}, paths...)...)
	if err == nil {
		return failed, nil
	}
	warnings := v.parseToolErrors(err.Error(), lint.Lint)
	result.Diagnostics = append(result.Diagnostics, filter(warnings, func(d lint.Diagnostic) bool { return lintedFiles[d.Path] })...)
	return failed, nil
}

func (v *view) noteCompiled(c goPackage, failed map[string]lint.Skip, result *lint.Result) {
	path := cmp.Or(c.ForTest, c.ImportPath)
	if c.Export != "" || strings.HasSuffix(path, ".test") {
		return
	}
	var found []lint.Diagnostic
	if c.Error != nil {
		found = v.parseToolErrors(strings.TrimPrefix(c.Error.Pos+": "+c.Error.Err, ": "), lint.Type)
	}
	result.Diagnostics = append(result.Diagnostics, found...)
	switch {
	case len(found) == 0:
		failed[path] = lint.Skip{Reason: "a package that it imports does not compile", Retry: true}
	case found[0].Kind == lint.Syntax:
		failed[path] = lint.Skip{Reason: "a syntax error in " + found[0].Path + " is in the way", Behind: found[0].Path, Retry: true}
	case failed[path] == lint.Skip{}:
		failed[path] = lint.Skip{Reason: "vet waits for its type errors", LintOnly: true}
	}
}

func (v *view) parseToolErrors(output string, kind lint.Kind) (list []lint.Diagnostic) {
	for _, d := range toolErrors(output) {
		name := absolute(v.root.dir, d.Path)
		if _, original, moved := strings.Cut(name, overlayMark); moved {
			name = filepath.VolumeName(v.root.dir) + original
		}
		path, inside := v.rel(name)
		if !inside {
			continue
		}
		d.Path, d.Kind, d.Checker, d.Code = path, kind, typesChecker, "compile"
		d.Build, d.Unused = v.platform.label(v.root.usual), strings.Contains(d.Message, "and not used")
		if kind == lint.Lint {
			d.Checker, d.Code = vetChecker, "vet"
		} else if strings.HasPrefix(d.Message, "syntax error") || strings.HasPrefix(d.Message, "expected ") {
			d.Kind = lint.Syntax
		}
		list = append(list, d)
	}
	return list
}
