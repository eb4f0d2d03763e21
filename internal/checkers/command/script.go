package command

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// runScript runs the declared command.
func runScript(ctx context.Context, j *job) (all report, _ error) {
	batch := func(names []string) (report, error) { return j.runOn(ctx, names) }
	switch {
	case j.tool.scope == projectScope:
		return batch(nil)
	case j.tool.scope == folderScope:
		return inBatches(folders(j.files), batch)
	case j.tool.takes(filesWord):
		return inBatches(j.files, batch)
	}
	for _, name := range j.files {
		found, err := batch([]string{name})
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

// runOn runs the declared command once, for some files or folders, or with none for all. It adds more arguments.
func (j *job) runOn(ctx context.Context, names []string, more ...string) (report, error) {
	var args []string
	for _, arg := range append(declared.Expand(j.tool.Command[1:], j.cache()), more...) {
		switch arg {
		case filesWord, fileWord:
			args = append(args, j.arguments(names)...)
		case foldersWord:
			for _, dir := range j.arguments(names) {
				args = append(args, "./"+filepath.ToSlash(dir))
			}
		default:
			args = append(args, arg)
		}
	}
	if j.tool.parse != nil {
		return j.check(ctx, j.tool.parse, args)
	}
	r, err := j.check(ctx, func(out output) (report, error) { return j.parseDeclared(out, names) }, args)
	r.hideBehindSyntax(j.tool.Stops)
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

// parseDeclared reads an output by the declaration alone. It gives each finding its kind, and drops those that do not count.
func (j *job) parseDeclared(out output, names []string) (r report, _ error) {
	t, parse := j.tool, parseGNU
	if t.Pattern != "" {
		parse = linesLike(t.Pattern)
	} else if t.Format == "sarif" {
		parse = parseSARIF
	}
	all, err := parse(out)
	isSyntax, isSkip, isIgnored := saying(t.Syntax), saying(t.Skip), saying(t.Ignore)
	r.rest = t.preparation.takeFrom(&all)
	seen, worked := map[finding]bool{}, out.status == 0 || r.rest != nil
	for _, f := range all.findings {
		// A stack trace can look like a finding, but is not about what the script was to check.
		name, ok := j.resolve(f.Path)
		given := names == nil || slices.Contains(names, name) || slices.Contains(names, path.Dir(name))
		switch {
		case !ok || !given || t.mentions(name) && !t.Checks(name):
			worked = worked || isIgnored(f)
			continue
		case seen[f]: // Whether a compiler repeats itself can depend on what it had to rebuild.
		case isSyntax(f):
			r.findings = append(r.findings, f.as(lint.Syntax))
		case isSkip(f):
			r.addSkip(f.Path, lint.Skip{Reason: t.Name + ": " + oneLine(f.Message)})
		case f.isNote || isIgnored(f):
		case f.isWarning:
			r.findings = append(r.findings, f)
		default:
			r.findings = append(r.findings, f.as(t.Kind))
		}
		seen[f], worked = true, true
	}
	if !worked {
		return report{}, errBadOutput
	}
	// The other findings in a file that the tool cannot read may follow from that.
	r.findings = slices.DeleteFunc(r.findings, func(f finding) bool { return r.skips[f.Path].Reason != "" })
	return r, err
}

// saying gives the test of whether a finding's "code: message" matches an expression. An empty one matches none.
func saying(expression string) func(finding) bool {
	re := regexp.MustCompile(expression)
	return func(f finding) bool {
		return expression != "" && re.MatchString(f.Code+": "+strings.TrimSpace(f.Message))
	}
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

var versionNumber = lazy.Regexp(`(?:^|[\sv])(\d+\.\d+)`)

// tooOld gives an error if a file's project asks for a later version of the tool, whose syntax this one would reject.
func (j *job) tooOld(ctx context.Context, name string) error {
	for _, source := range j.tool.Minimum {
		marker, pattern, _ := strings.Cut(source, ":")
		_, file, _ := declared.Markers{marker}.Nearest(j.tree, name)
		text, _ := j.tree.Read(file)
		wanted := regexp.MustCompile(pattern).FindStringSubmatch(strings.TrimPrefix(string(text), "\ufeff"))
		if wanted == nil {
			continue
		}
		out, _ := j.exec(ctx, []string{cmp.Or(j.tool.Version, "--version")}) // one that does not say is taken for new enough
		have := versionNumber().FindStringSubmatch(string(out.stdout) + "\n" + string(out.stderr))
		if have != nil && slices.Compare(versionParts(have[1]), versionParts(wanted[1])) < 0 {
			return fmt.Errorf("%s asks for %s %s, and %s is installed", file, j.tool.Command[0], wanted[1], have[1])
		}
		break
	}
	return nil
}

func versionParts(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		parts = append(parts, number(part))
	}
	return parts
}
