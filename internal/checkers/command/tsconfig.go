package command

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"squiggle/lint"
)

// tsconfig finds the errors in TypeScript's options, which fail a build and of which its servers say nothing.
// Options come and go with versions, so only the project's own compiler may judge them.
var tsconfig = tool{
	scope: projectScope, installed: nodeModules,
	project: func(tree lint.Tree, name string) (string, bool) {
		return path.Dir(name), slices.ContainsFunc(lint.Parents(name), func(dir string) bool {
			return stampOf(inWorkspace(tree, path.Join(dir, "node_modules/.bin/tsc"))) != stamp{}
		})
	},
	run: runTSConfig,
}

func isTSConfig(name string) bool {
	return strings.HasPrefix(path.Base(name), "tsconfig") && path.Ext(name) == ".json"
}

func runTSConfig(ctx context.Context, j *job) (all report, _ error) {
	for _, name := range lint.Matching(j.tree, []string{j.dir}, isTSConfig) {
		// Whether options fit together shows only in a program. A base for others is not yet whole.
		mode := "--showConfig"
		if contains(j.tree, name, `"include"`) || path.Base(name) == "tsconfig.json" && !contains(j.tree, name, `"references"`) {
			mode = "--listFilesOnly"
		}
		r, err := j.check(ctx, parseTSConfig, []string{"--project", j.argument(name), "--pretty", "false", mode})
		if err != nil {
			return report{}, err
		}
		i := slices.IndexFunc(r.findings, finding.isSyntax)
		switch {
		case i < 0:
			all.findings = append(all.findings, slices.DeleteFunc(r.findings, func(f finding) bool { return f.Path != name })...)
		case r.findings[i].Path == name:
			all.addSkip(name, behind(r.findings[i]))
		default:
			all.addSkip(name, lint.Skip{Reason: "a syntax error in " + r.findings[i].Path + " hides errors in its options"})
		}
	}
	return all, nil
}

var (
	tscErrors = linesLike(regexp.MustCompile(`^(?P<path>.+?)\((?P<line>\d+),(?P<col>\d+)\): error (?P<code>TS\d+): (?P<message>.*)$`))
	// optionCode leaves out the errors about other files, which a change of those could fix.
	optionCode = regexp.MustCompile(`^TS(?:5\d{3}|6046)$`)
	syntaxCode = regexp.MustCompile(`^TS1\d{3}$`)
)

func parseTSConfig(out output) (r report, _ error) {
	if out.status != 0 && !strings.Contains(string(out.stdout), "error TS") {
		return r, errBadOutput
	}
	found, _ := tscErrors(out)
	for _, f := range found.findings {
		f.Kind = lint.Type
		if syntaxCode.MatchString(f.Code) {
			f.Kind = lint.Syntax
		}
		if f.isSyntax() || optionCode.MatchString(f.Code) {
			r.add(inUTF16, f.Diagnostic)
		}
	}
	return r, nil
}
