package command

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// What comes from a package that is not installed is Any, which causes errors of many kinds in valid code, also in the
// importers of its importers. In such files only the few kinds that no package could fix are errors.

const mypyPrimitive = `"(?:str|bytes|int|float|bool)"`

var (
	absentPlugin = lazy.Regexp(`^Error importing plugin "([^"]+)": No module named`)
	// absentModule leaves out a module that is installed and has no types.
	absentModule = lazy.Regexp(`(?:Cannot find implementation or library stub for module named|Library stubs not installed for) "(\w+)`)
	// A library's decorator may give a class its parameters, so only calls of functions are sure.
	sureInMypy = lazy.Regexp(`^(?:Missing|Too many|Too few|Unexpected keyword) .*(?:for|to) "_?[a-z]\w*".*\(mypy call-arg\)$|` +
		`^Argument .* has incompatible type ` + mypyPrimitive + `; expected ` + mypyPrimitive + `|` +
		`^Incompatible .* \((?:got|expression has type) ` + mypyPrimitive + `, (?:expected|variable has type) ` + mypyPrimitive + `|` +
		`^"[A-Z]\w*" has no attribute "[a-z]|\(mypy (?:no-untyped-def|used-before-def|syntax)\)$`)
	unknownName = lazy.Regexp(`^Name "\w+" is not defined|^Module (?:"(\w+)[\w.]*" )?has no attribute`)
)

func pluginReason(j *job, f finding) string {
	if _, ok := ownPython(j); !ok {
		return buildtool.NoPythonEnvironment.Error()
	}
	return buildtool.NotInstalled(absentPlugin().FindStringSubmatch(f.Message)[1]).Error()
}

// dropUnsure takes out the findings that installing the dependencies may fix, and names the files that rest on those as checked in part.
func dropUnsure(ctx context.Context, j *job, r *report) error {
	reported := map[string]bool{}
	for _, f := range r.findings {
		if m := absentModule().FindStringSubmatch(f.Message); m != nil && f.Code == "import-not-found" {
			reported[m[1]] = true
		}
	}
	if _, ok := ownPython(j); ok && len(reported) == 0 {
		return nil
	}
	files := lint.Matching(j.tree, j.tree.Folders(), func(name string) bool { return j.holds(name) && lang.Python.Has(name) })
	imports := buildtool.NewImports(j.tree)
	absent, hasEnvironment, err := uninstalled(ctx, j, imports, files, reported)
	if err != nil || len(absent) == 0 {
		return err
	}
	partial, hidesNames := map[string]bool{}, false
	for _, name := range files {
		module := imports.Lacking(name, func(in buildtool.Import) bool { return absent[in.Module] })
		if _, skipped := r.skips[name]; module == "" || skipped {
			continue
		}
		why := buildtool.NoPythonEnvironment
		if hasEnvironment {
			why = buildtool.NotInstalled(module)
		}
		partial[name] = true
		r.addSkip(name, lint.Skip{Reason: why.Error(), General: true, Partial: true})
		hidesNames = hidesNames || slices.ContainsFunc(imports.Libraries(name), func(in buildtool.Import) bool { return in.Star && absent[in.Module] })
	}
	r.findings = slices.DeleteFunc(r.findings, func(f finding) bool {
		if m := absentModule().FindStringSubmatch(f.Message); m != nil {
			return partial[f.Path] && absent[m[1]]
		}
		if m := unknownName().FindStringSubmatch(f.Message); m != nil {
			return partial[f.Path] && (hidesNames || absent[m[1]])
		}
		return partial[f.Path] && !sureInMypy().MatchString(f.Message)
	})
	return nil
}

// uninstalled gives the imported modules that installing the dependencies may bring. A global mypy that finds most of the declared ones
// counts as an environment. In one, only a dependency that mypy has reported counts, so that any other import stays an error.
func uninstalled(ctx context.Context, j *job, imports *buildtool.Imports, files []string, reported map[string]bool) (
	absent map[string]bool, hasEnvironment bool, err error,
) {
	declared := map[string]bool{} // for each imported library
	for _, name := range files {
		for _, in := range imports.Libraries(name) {
			wasOwn := func(r *run) bool { return buildtool.NewImports(r.tree).Home(name, in.Module) != "" }
			if is := imports.Declares(name, in.Module); is || !reported[in.Module] || !slices.ContainsFunc(j.runs, wasOwn) {
				declared[in.Module] = declared[in.Module] || is
			}
		}
	}
	if absent, err = unfound(ctx, j, slices.Sorted(maps.Keys(declared))); err != nil {
		return nil, false, err
	}
	var balance int
	for module, is := range declared {
		if is && absent[module] {
			balance--
		} else if is {
			balance++
		}
	}
	if _, ok := ownPython(j); !ok && balance <= 0 {
		return absent, false, nil
	}
	maps.DeleteFunc(absent, func(module string, _ bool) bool { return !declared[module] || !reported[module] })
	return absent, true, nil
}

// unfound asks mypy which modules it lacks. The project's settings are left out, since they may hide that.
func unfound(ctx context.Context, j *job, modules []string) (map[string]bool, error) {
	if len(modules) == 0 {
		return nil, nil
	}
	args := []string{
		"--config-file=", "--cache-dir=" + filepath.Join(j.cache(), "probe"), "--follow-imports=skip", "--no-namespace-packages",
		"--soft-error-limit=-1", "-c", "import " + strings.Join(modules, ","),
	}
	if python, ok := ownPython(j); ok {
		args = append(args, "--python-executable="+python)
	}
	key := j.setup + j.dir + strings.Join(args, " ")
	text, known := j.probes[key]
	if !known {
		out, err := j.exec(ctx, args)
		if err != nil {
			return nil, err
		}
		if out.status > 1 {
			return nil, j.failure(out)
		}
		text = string(out.stdout)
		j.probes[key] = text
	}
	absent := map[string]bool{}
	for _, m := range absentModule().FindAllStringSubmatch(text, -1) {
		absent[m[1]] = true
	}
	return absent, nil
}
