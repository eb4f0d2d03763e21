package command

import (
	"context"
	"path"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/lint"
)

// tsconfigProject needs the project's own compiler, since options come and go with versions.
func tsconfigProject(tree lint.Tree, name string) (string, bool) {
	return path.Dir(name), slices.ContainsFunc(lint.Parents(name), func(dir string) bool {
		return fspath.Exists(inWorkspace(tree, path.Join(dir, "node_modules/.bin/tsc")))
	})
}

// runTSConfig finds the errors in TypeScript's options, which fail a build and of which its servers say nothing.
func runTSConfig(ctx context.Context, j *job) (all report, _ error) {
	for _, name := range lint.Matching(j.tree, []string{j.dir}, j.tool.source) {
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

// tscErrors takes those of syntax and of options. The rest are about other files, and a change of those could fix them.
var tscErrors = linesLike(`^(?P<path>.+?)\((?P<line>\d+),(?P<col>\d+)\): error (?P<code>TS(?:[15]\d{3}|6046)): (?P<message>.*)$`)

func parseTSConfig(out output) (r report, _ error) {
	if out.status != 0 && !strings.Contains(string(out.stdout), "error TS") {
		return r, errBadOutput
	}
	found, _ := tscErrors(out)
	for _, f := range found.findings {
		f.Kind = lint.Type
		if strings.HasPrefix(f.Code, "TS1") {
			f.Kind = lint.Syntax
		}
		r.add(inUTF16, f.Diagnostic)
	}
	return r, nil
}
