package golang

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

// compiled is what `go list -export` says of a package.
type compiled struct {
	ImportPath, ForTest, Export string
	Error                       *struct{ Pos, Err string }
}

// compileAndVet adds diagnostics to result, and says what was skipped in each package that was not fully checked.
func (v *view) compileAndVet(units []*unit, result *lint.Result) (map[string]lint.Skip, error) {
	scratch, err := os.MkdirTemp("", "squiggle-overlay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	overlay, err := writeOverlay(scratch, v.overlayOf(v.goFolders()))
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, u := range units {
		paths = append(paths, u.pkg.path)
	}
	paths = slices.Compact(paths)
	env, flags := slices.Concat(v.root.env, v.platform.env()), append(v.root.flags(v.platform), "-overlay="+overlay)
	out, err := v.goCommand(v.root.dir, env, slices.Concat([]string{"list", "-e", "-export", "-test", "-gcflags=-e", "-json=ImportPath,ForTest,Export,Error"}, flags, paths)...)
	if err != nil {
		return nil, err
	}
	failed := map[string]lint.Skip{}
	for decoder := json.NewDecoder(strings.NewReader(string(out))); decoder.More(); {
		var c compiled
		if err := decoder.Decode(&c); err != nil {
			return nil, err
		}
		v.noteCompiled(c, failed, result)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, bad := failed[path]
		return bad || !slices.ContainsFunc(units, func(u *unit) bool { return u.pkg.path == path && u.lints() })
	})
	if len(paths) > 0 {
		// With -trimpath, the go command's cache answers with the file names of any copy of the package that it vetted before.
		if _, err := v.goCommand(v.root.dir, env, slices.Concat([]string{"vet", "-trimpath=false"}, flags, paths)...); err != nil {
			for _, d := range v.parseToolErrors(err.Error(), lint.Lint) {
				if slices.ContainsFunc(units, func(u *unit) bool { w := u.wants[v.source(v.abs(d.Path))]; return w != nil && w.lint }) {
					result.Diagnostics = append(result.Diagnostics, d)
				}
			}
		}
	}
	return failed, nil
}

func (u *unit) lints() bool {
	for _, w := range u.wants {
		if w.lint {
			return true
		}
	}
	return false
}

func (v *view) noteCompiled(c compiled, failed map[string]lint.Skip, result *lint.Result) {
	path := c.ImportPath
	if c.ForTest != "" {
		path = c.ForTest
	}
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
	for _, m := range toolError.FindAllStringSubmatch(output, -1) {
		name := absolute(v.root.dir, m[1])
		if _, original, moved := strings.Cut(name, overlayMark); moved {
			name = original
		}
		path, inside := v.rel(name)
		if !inside {
			continue
		}
		d := lint.Diagnostic{Path: path, Kind: kind, Checker: typesChecker, Code: "compile", Message: oneLine(m[4]), Build: v.platform.label(v.root.toolchain.platform())}
		d.Line, _ = strconv.Atoi(m[2])
		d.Col, _ = strconv.Atoi(m[3])
		d.Col, d.Unused = max(d.Col, 1), strings.Contains(d.Message, "and not used")
		if kind == lint.Lint {
			d.Checker, d.Code = vetChecker, "vet"
		} else if strings.HasPrefix(d.Message, "syntax error") || strings.HasPrefix(d.Message, "expected ") {
			d.Kind = lint.Syntax
		}
		list = append(list, d)
	}
	return list
}

// overlayMark ends the folder that holds an overlay's files. Below it they keep their whole names.
const overlayMark = "squiggle.files"

func writeOverlay(dir string, files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for name, text := range files {
		replace[name] = filepath.Join(dir, overlayMark, strings.TrimPrefix(name, filepath.VolumeName(name)))
		if err := os.MkdirAll(filepath.Dir(replace[name]), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(replace[name], text, 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "overlay.json")
	return name, os.WriteFile(name, text, 0o600)
}
