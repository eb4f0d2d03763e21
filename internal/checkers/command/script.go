package command

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/lint"
)

const filesWord = "{files}"

// A Script is a checker that a team already has. It runs at the workspace's root.
type Script struct {
	Name string
	// Paths are the globs, from the root, of the files whose changes it checks.
	// In Command, an argument "{files}" stands for those files. Without one the
	// script checks the whole workspace, and its findings count wherever they are.
	Paths, Command []string
	// Format is "gnu", which is the default, or "sarif". Pattern takes its place: a
	// regular expression for one line, with the groups path, line and message,
	// and optionally col, code and severity.
	Format, Pattern string
}

// New returns a checker that runs a script. The settings' reader has validated all of it but the place of "{files}".
func New(site lint.Site, s Script) (lint.Checker, error) {
	for i, arg := range s.Command {
		if strings.Contains(arg, filesWord) && (i == 0 || arg != filesWord) {
			return nil, fmt.Errorf("%s must be an argument of its own, which %q is not", filesWord, arg)
		}
	}
	parse := s.parser()
	t := &tool{
		name: s.Name, program: s.Command[0], install: "the checker " + s.Name + " needs it on PATH",
		source: s.checks, setting: s.mentions, reads: anyFile,
		project: func(lint.Tree, string) (string, bool) { return ".", true },
		run: func(ctx context.Context, j *job) (report, error) {
			return inBatches(j.files, func(files []string) (report, error) { return s.run(ctx, j, parse, files) })
		},
	}
	if !slices.Contains(s.Command, filesWord) {
		t.scope, t.lintsAnywhere = projectScope, true
		t.run = func(ctx context.Context, j *job) (report, error) { return s.run(ctx, j, parse, nil) }
	}
	return newChecker(site, t), nil
}

func (s Script) parser() parser {
	switch {
	case s.Pattern != "":
		return linesLike(regexp.MustCompile(s.Pattern))
	case s.Format == "sarif":
		return parseSARIF
	}
	return parseGNU
}

func (s Script) checks(name string) bool {
	return slices.ContainsFunc(s.Paths, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

func (s Script) mentions(name string) bool {
	return slices.ContainsFunc(s.Command, func(arg string) bool { return path.Clean(arg) == name })
}

// run runs the script once, for some files or with none for all.
func (s Script) run(ctx context.Context, j *job, parse parser, files []string) (report, error) {
	var args []string
	for _, arg := range s.Command[1:] {
		if arg == filesWord {
			args = append(args, j.arguments(files)...)
		} else {
			args = append(args, arg)
		}
	}
	return j.check(ctx, func(out output) (report, error) {
		found, err := parse(out)
		// A stack trace can look like a finding, but is not about what the script was to check.
		found.findings = slices.DeleteFunc(found.findings, func(f finding) bool {
			name, ok := j.resolve(f.Path)
			return !ok || files != nil && !slices.Contains(files, name) || s.mentions(name) && !s.checks(name)
		})
		if out.status != 0 && len(found.findings) == 0 {
			return report{}, errBadOutput
		}
		found.findings = slices.DeleteFunc(found.findings, func(f finding) bool { return f.isNote })
		return found, err
	}, args)
}
