package command

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/checkers/declared"
	"squiggle/lint"
)

// As arguments, these stand for the files to check: all in one run, or one in each.
const filesWord, fileWord = "{files}", "{file}"

var reaches = map[string]reach{"": anyFile, "all": anyFile, "sources": allSources, "file": ownText}

// New returns the checker of a declaration, which the settings' reader has validated but for its adapter and the place of "{files}".
// One that does not apply to a request starts no process and reports nothing.
func New(site lint.Site, d declared.Checker) (lint.Checker, error) {
	for i, arg := range d.Command {
		if strings.Contains(arg, filesWord) && (i == 0 || arg != filesWord) {
			return nil, fmt.Errorf("%s must be an argument of its own, which %q is not", filesWord, arg)
		}
	}
	var t tool
	if adapter := adapters[d.Adapter]; adapter != nil {
		t = *adapter
	} else if d.Adapter != "" {
		return nil, fmt.Errorf("there is no adapter %q", d.Adapter)
	}
	t.name, t.declaration, t.alwaysInCopy, t.reads = d.Name, d, t.alwaysInCopy || d.Copy, cmp.Or(t.reads, reaches[d.Reads])
	s := &script{Checker: &t.declaration}
	if t.source == nil {
		t.source = s.Checks
	}
	if t.setting == nil {
		t.setting = func(name string) bool { return s.Configures(name) && !t.source(name) || s.mentions(name) }
	}
	if t.project == nil {
		t.project = t.declaredProject
	}
	if t.run == nil {
		t.run = s.run
		if !slices.Contains(d.Command, filesWord) && !slices.Contains(d.Command, fileWord) {
			t.scope, t.lintsAnywhere = projectScope, true
		}
	}
	return newChecker(site, &t), nil
}

func (t *tool) declaredProject(tree lint.Tree, name string) (string, bool) {
	dir, ok := t.declaration.Project(tree, name)
	return dir, ok && (t.leavesOut == nil || !t.leavesOut(tree, dir, name))
}

// A script is a tool that is run, and whose output is read, by its declaration alone.
type script struct {
	*declared.Checker
	compiled             sync.Once
	parse                parser
	syntax, skip, ignore *regexp.Regexp // each may be nil
}

func (s *script) compile() {
	switch {
	case s.Pattern != "":
		s.parse = linesLike(regexp.MustCompile(s.Pattern))
	case s.Format == "sarif":
		s.parse = parseSARIF
	default:
		s.parse = parseGNU
	}
	optional := func(expression string) *regexp.Regexp {
		if expression == "" {
			return nil
		}
		return regexp.MustCompile(expression)
	}
	s.syntax, s.skip, s.ignore = optional(s.Syntax), optional(s.Skip), optional(s.Ignore)
}

// mentions reports whether a file is part of the command, as a team's script is.
func (s *script) mentions(name string) bool {
	return slices.ContainsFunc(s.Command, func(arg string) bool { return strings.Contains(arg, name) && path.Clean(arg) == name })
}

func (s *script) run(ctx context.Context, j *job) (all report, _ error) {
	s.compiled.Do(s.compile)
	switch {
	case slices.Contains(s.Command, filesWord):
		return inBatches(j.files, func(files []string) (report, error) { return s.runOn(ctx, j, files) })
	case !slices.Contains(s.Command, fileWord):
		return s.runOn(ctx, j, nil)
	}
	for _, name := range j.files {
		found, err := s.runOn(ctx, j, []string{name})
		if err != nil {
			found.addSkip(name, lint.Skip{Reason: err.Error()})
		}
		if ctx.Err() != nil {
			return report{}, context.Cause(ctx)
		}
		all.merge(found)
	}
	return all, nil
}

// runOn runs the script once, for some files or with none for all.
func (s *script) runOn(ctx context.Context, j *job, files []string) (report, error) {
	var args []string
	for _, arg := range declared.Expand(s.Command[1:], j.cache()) {
		if arg == filesWord || arg == fileWord {
			args = append(args, j.arguments(files)...)
		} else {
			args = append(args, arg)
		}
	}
	r, err := j.check(ctx, func(out output) (report, error) {
		all, err := s.parse(out)
		// A stack trace can look like a finding, but is not about what the script was to check.
		found, worked := s.classify(all.findings, func(printed string) bool {
			name, ok := j.resolve(printed)
			return ok && (files == nil || slices.Contains(files, name)) && (!s.mentions(name) || s.Checks(name))
		})
		if out.status != 0 && !worked {
			return report{}, errBadOutput
		}
		return found, err
	}, args)
	r.hideBehindSyntax(s.Stops)
	r.findings = slices.DeleteFunc(r.findings, func(f finding) bool {
		if !f.isSyntax() {
			return false
		}
		err := j.tooOld(ctx, f.Path)
		if err != nil {
			r.addSkip(f.Path, lint.Skip{Reason: err.Error(), General: true})
		}
		return err != nil
	})
	return r, err
}

// classify gives each finding its kind, and drops those that do not count. It reports whether any shows that the script worked.
func (s *script) classify(all []finding, wanted func(path string) bool) (r report, worked bool) {
	seen := map[finding]bool{}
	for _, f := range all {
		if seen[f] { // Whether a compiler repeats itself can depend on what it had to rebuild.
			continue
		}
		seen[f] = true
		text := f.Code + ": " + strings.TrimSpace(f.Message)
		says := func(re *regexp.Regexp) bool { return re != nil && re.MatchString(text) }
		switch {
		case !wanted(f.Path):
			worked = worked || says(s.ignore)
			continue
		case says(s.syntax):
			f.Kind = lint.Syntax
			r.findings = append(r.findings, f)
		case says(s.skip):
			r.addSkip(f.Path, lint.Skip{Reason: s.Name + ": " + oneLine(f.Message)})
		case !f.isNote && !says(s.ignore):
			if !f.isWarning {
				f.Kind = s.Kind
			}
			r.findings = append(r.findings, f)
		}
		worked = true
	}
	return r, worked
}

// hideBehindSyntax keeps only the first syntax error of a file, since the rest may follow from it.
// With whole, it is in the way of all other files too.
func (r *report) hideBehindSyntax(whole bool) {
	first := map[string]finding{}
	for _, f := range r.findings {
		if old, ok := first[f.Path]; f.isSyntax() && (!ok || f.Line < old.Line) {
			first[f.Path] = f
		}
	}
	r.findings = slices.DeleteFunc(r.findings, func(f finding) bool {
		kept, broken := first[f.Path]
		return broken && f != kept || whole && len(first) > 0 && !broken
	})
	for _, f := range r.findings {
		if skip := behind(f); f.isSyntax() {
			if whole {
				r.rest = cmp.Or(r.rest, &skip)
			}
			skip.Retry = whole
			r.addSkip(f.Path, skip)
		}
	}
}
