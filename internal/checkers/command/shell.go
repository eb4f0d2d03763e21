package command

import (
	"bytes"
	"context"
	"fmt"
	"path"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

var (
	isShell      = declared.Markers{"*.sh", "*.bash", "*.dash", "*.ksh", "*.bats"}.Match
	shellShebang = lazy.Regexp(`^#!.*[/ ](sh|bash|dash|ksh|bats)\s`)
	sourcing     = lazy.Regexp(`(?m)(?:^|[;&|]|\bthen)[ \t]*(?:source|\.)[ \t]+\S`)
)

func mayBeScript(name string) bool { return isShell(name) || path.Ext(name) == "" }

// shellProject accepts a script by its first line, or by its name if that line names no interpreter.
func shellProject(tree lint.Tree, name string) (string, bool) {
	text, _ := tree.Read(name)
	start := text[:min(len(text), 256)]
	return ".", shellShebang().Match(start) || isShell(name) && !bytes.HasPrefix(start, []byte("#!"))
}

// runShellcheck checks each file alone: given several, it follows one's source
// commands into another, and a file's findings would depend on its company.
func runShellcheck(ctx context.Context, j *job) (all report, _ error) {
	for _, name := range j.files {
		args := []string{"--format=json1", "--severity=warning"}
		// Another script may use or assign the variables of one that is sourced, or that sources it.
		if text, _ := j.tree.Read(name); !bytes.HasPrefix(text, []byte("#!")) || sourcing().Match(text) {
			args = append(args, "--exclude=SC2034,SC2154")
		}
		found, err := j.check(ctx, parseShellcheck, append(args, j.argument(name)))
		if err != nil {
			return report{}, err
		}
		all.merge(found)
	}
	return all, nil
}

func parseShellcheck(out output) (r report, _ error) {
	all, err := decode[struct {
		Comments []struct {
			File, Message      string
			Line, Column, Code int
		}
	}](out.stdout, "{")
	if err != nil || out.status > 1 {
		return r, errBadOutput
	}
	for _, m := range all.Comments {
		switch code := fmt.Sprintf("SC%d", m.Code); code {
		case "SC1070", "SC1072", "SC1073", "SC1088", "SC1089": // parsing stopped
			r.addSkip(m.File, lintHidden)
		case "SC1071", "SC1090", "SC2148": // about what shellcheck cannot know
		default:
			r.add(inRunes, lint.Diagnostic{
				Path: m.File, Line: m.Line, Col: m.Column, Code: code, Message: m.Message, Unused: code == "SC2034",
			})
		}
	}
	return r, nil
}
