package command

import (
	"context"
	"errors"
	"fmt"
	"path"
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

// New returns a checker that runs a script, or says what is wrong with its description.
func New(site lint.Site, s Script) (lint.Checker, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	parse, err := s.parser()
	if err != nil {
		return nil, err
	}
	s.Paths, s.Command = slices.Clone(s.Paths), slices.Clone(s.Command)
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

func (s Script) validate() error {
	switch {
	case s.Name == "":
		return errors.New("a checker needs a name")
	case len(s.Paths) == 0:
		return errors.New(`a checker needs paths, such as ["**/*.sql"]`)
	case len(s.Command) == 0 || s.Command[0] == "" || s.Command[0] == filesWord:
		return errors.New("a checker needs a command that starts with a program")
	}
	for _, glob := range s.Paths {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	for _, arg := range s.Command {
		if arg != filesWord && strings.Contains(arg, filesWord) {
			return fmt.Errorf("%s must be an argument of its own, not part of %q", filesWord, arg)
		}
	}
	return nil
}

func (s Script) parser() (parser, error) {
	switch {
	case s.Pattern != "" && s.Format != "" && s.Format != "regex":
		return nil, errors.New("a checker takes a format or a pattern, not both")
	case s.Pattern != "":
		return compileLines(s.Pattern)
	case s.Format == "" || s.Format == "gnu":
		return parseGNU, nil
	case s.Format == "sarif":
		return parseSARIF, nil
	}
	return nil, fmt.Errorf(`format is "gnu" or "sarif", not %q; for other output give a pattern`, s.Format)
}

func (s Script) checks(name string) bool {
	return slices.ContainsFunc(s.Paths, func(glob string) bool { return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), name) })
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
