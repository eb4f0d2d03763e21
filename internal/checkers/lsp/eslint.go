package lsp

import (
	"context"
	"errors"
	"path"
	"strings"

	"squiggle/internal/advice"
	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/checkers/declared"
	"squiggle/lint"
)

// eslint keeps ESLint running. Rules that use types are affected by a change as TypeScript is, so it follows imports in the same way.
var eslint = &language{
	projects: []string{"tsconfig.json", "jsconfig.json", "package.json"},
	input: func(file string) bool {
		return path.Ext(file) == ".json" || declared.Markers{".eslintrc*", ".eslintignore", ".gitignore"}.Match(file)
	},
	settings: typescriptSettings, locateAt: locateESLint, installed: installedModules, included: includedScripts,
	outline: outline.Script, keys: scriptKeys, front: scriptFront, spared: untypedScripts, conclude: concludeLint,
	linter: true, copyable: true,
}

// locateESLint gives each configuration a process, since plugins go by the working folder and keep state.
func locateESLint(site lint.Site, tree lint.Tree, root string, missing error) (*spec, error) {
	p, err := findPackage(site, tree.Root(), root, "eslint")
	if err != nil {
		if !errors.Is(err, errNoPackage) {
			missing = err
		}
		program, err := site.Require(root, "eslint", missing)
		found, ok := packageOf(site, program, "eslint")
		if err != nil || !ok {
			return nil, missing
		}
		p = found
	}
	r, err := nodeSpec(site, root, "eslint", map[string]string{"eslint": p.dir})
	if err != nil {
		return nil, err
	}
	r.root, r.pull, r.classify, r.independent, r.restarts = root, pullFile, classifyESLint, usesNoTypes, configuresESLint
	r.signature = askSignature
	return r, nil
}

// configuresESLint holds for its own files, for shared configurations and plugins, and for what those commonly read.
func configuresESLint(file string) bool {
	return strings.Contains(file, "eslint") && path.Base(file) != suppressionsFile || path.Base(file) == ".gitignore" ||
		path.Base(file) == "package.json" || strings.HasPrefix(path.Base(file), "svelte.config.")
}

func usesNoTypes(ctx context.Context, s *server, file string) (bool, error) {
	var uses bool
	err := s.call(ctx, "squiggle/usesTypes", s.about(file), &uses)
	return !uses, err
}

var (
	unusedRule = lazy.Regexp(`no-unused-(vars|imports)`)
	// packageRule matches the rules that may rest on a package's types or files.
	packageRule = lazy.Regexp(`^(?:@typescript-eslint|import(?:-x)?)/|^n(?:ode)?/no-missing-`)
	// absentPackage matches what ESLint says of settings that need a plugin, a parser or other settings.
	absentPackage = lazy.Regexp(`(?:Cannot find (?:module|package)|Failed to load config) ['"]([@\w][\w./-]*)['"]`)
	// typeError matches what typescript-eslint says of a value whose type has an error, which is the compiler's to report.
	typeError = lazy.Regexp("`error`|error typed|of type error\\b|type that (?:could not|cannot) be resolved|'error' type")
)

func classifyESLint(d *lint.Diagnostic) bool {
	d.Kind, d.Unused = lint.Lint, unusedRule().MatchString(d.Code)
	if d.Code == "syntax" {
		d.Kind = lint.Syntax
	}
	return !strings.HasPrefix(d.Code, "@typescript-eslint/") || !typeError().MatchString(d.Message)
}

// concludeLint leaves syntax errors to the compiler, and applies the project's suppressions.
// An earlier version has none, so that only the findings which went over a count are new.
func concludeLint(r *run) lint.Result {
	hidden := lint.Skip{Reason: "an error in the code hides its lint", LintOnly: true}
	for file, skip := range r.skips {
		if skip.Behind != "" {
			r.skips[file] = hidden
		} else if name := captured(absentPackage(), skip.Reason); name != "" {
			r.skips[file] = lint.Skip{Reason: "eslint cannot find " + name + "; if package.json has it, " +
				advice.InstallPackages(r.tree, file), General: true}
		}
	}
	for file, v := range r.verdicts {
		sure := filter(v.errors, func(d lint.Diagnostic) bool { return d.Unused || !packageRule().MatchString(d.Code) })
		if len(sure) < len(v.errors) && len(uninstalled(r.tree, path.Dir(file))) > 0 {
			v.errors = sure
			r.skips[file] = lint.Skip{Reason: "there is no node_modules, which some of its rules need; " +
				advice.InstallPackages(r.tree, file), General: true, Partial: true}
		}
		if v.broken() {
			r.skips[file], v.errors = hidden, nil
		} else if spec, _ := r.locate(file); !r.past && len(v.errors) > 0 {
			v.errors = unsuppressed(r.tree, spec.root, v.errors)
		}
		r.verdicts[file] = v
	}
	return r.result()
}

const suppressionsFile = "eslint-suppressions.json"

// unsuppressed drops a file's findings of each rule that has no more of them than the suppressions in a folder allow.
func unsuppressed(tree lint.Tree, folder string, findings []lint.Diagnostic) []lint.Diagnostic {
	var allowed map[string]map[string]struct{ Count int }
	text, _ := tree.Read(path.Join(folder, suppressionsFile))
	_ = decodeLoosely(text, &allowed) // A file that is absent or malformed suppresses nothing.
	counts := map[string]int{}
	for _, d := range findings {
		counts[d.Code]++
	}
	return filter(findings, func(d lint.Diagnostic) bool {
		return counts[d.Code] > allowed[strings.TrimPrefix(d.Path, folder+"/")][d.Code].Count
	})
}
