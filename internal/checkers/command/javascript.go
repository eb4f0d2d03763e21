package command

import (
	"bytes"
	"context"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"squiggle/lint"
)

var eslint = tool{installed: nodeModules, stdin: true, run: runESLint}

var biome = tool{
	installed: nodeModules,
	run: func(ctx context.Context, j *job) (report, error) {
		// Its JSON changes from release to release; this format does not.
		return j.checkFiles(ctx, parseBiome, "lint", "--reporter=github", "--colors=off",
			"--max-diagnostics=65535", "--no-errors-on-unmatched")
	},
}

var oxlint = tool{
	installed: nodeModules,
	run: func(ctx context.Context, j *job) (report, error) {
		return j.checkFiles(ctx, parseOxlint, "--format=json")
	},
}

func nodeModules(j *job) (list []string) {
	for _, dir := range lint.Parents(path.Join(j.dir, "_")) {
		list = append(list, inWorkspace(j.tree, path.Join(dir, "node_modules")))
	}
	return list
}

var unusedRule = regexp.MustCompile(`no-unused-(vars|imports)|noUnused(Imports|Variables|FunctionParameters)`)

func runESLint(ctx context.Context, j *job) (report, error) {
	// When it is not caching, ESLint deletes the cache, so it must not find the project's.
	args := []string{"--format=json", "--cache-location=" + filepath.Join(j.cache(), "none")}
	if j.stdin == nil {
		return j.checkFiles(ctx, parseESLint, args...)
	}
	// For a single run, typescript-eslint reads the file from the disk whatever is on stdin.
	return j.check(ctx, parseESLint, append(args, "--stdin", "--stdin-filename", j.argument(j.files[0])), "TSESTREE_SINGLE_RUN=false")
}

func parseESLint(out output) (r report, _ error) {
	files, err := decode[[]struct {
		FilePath string
		Messages []struct {
			RuleID, Message string
			Fatal           bool
			Line, Column    int
		}
	}](out.stdout, "[")
	if err != nil || out.status > 1 {
		return r, errBadOutput
	}
	for _, file := range files {
		for _, m := range file.Messages {
			switch {
			case m.Fatal && m.Line == 0: // the parser's settings are at fault
				r.addSkip(file.FilePath, lint.Skip{Reason: "eslint: " + oneLine(m.Message)})
			case m.Fatal:
				r.addSkip(file.FilePath, lintHidden)
			case m.RuleID != "":
				r.add(inUTF16, lint.Diagnostic{
					Path: file.FilePath, Line: m.Line, Col: m.Column,
					Code: m.RuleID, Message: m.Message, Unused: unusedRule.MatchString(m.RuleID),
				})
			}
		}
	}
	return r, nil
}

var biomeLines = linesLike(regexp.MustCompile(
	`^::(?P<severity>\w+) ` +
		`title=(?P<code>[^,]*),file=(?P<path>.*?),line=(?P<line>\d+),endLine=\d+,col=(?P<col>\d+),endColumn=\d+::(?P<message>.*)$`))

func parseBiome(out output) (r report, _ error) {
	all, _ := biomeLines(out)
	for _, f := range all.findings {
		if message, err := url.PathUnescape(f.Message); err == nil {
			f.Message = message
		}
		switch category, _, _ := strings.Cut(f.Code, "/"); {
		case category == "parse":
			r.addSkip(f.Path, lintHidden)
		case category == "configuration" || category == "deserialize" && !f.isNote && out.status != 0:
			return report{}, errBadOutput
		case !f.isNote && (category == "lint" || category == "plugin"):
			f.Code, f.Unused = strings.TrimPrefix(f.Code, "lint/"), unusedRule.MatchString(f.Code)
			r.add(inRunes, f.Diagnostic)
		}
	}
	if out.status != 0 && len(all.findings) == 0 {
		return report{}, errBadOutput
	}
	return r, nil
}

func parseOxlint(out output) (r report, _ error) {
	if bytes.HasPrefix(out.stdout, []byte("No files found to lint")) { // all are ignored
		return r, nil
	}
	all, err := decode[struct {
		Diagnostics []struct {
			Message, Code, Severity, Help, Filename string
			Labels                                  []struct{ Span struct{ Line, Column int } }
		}
	}](out.stdout, "{")
	if err != nil || all.Diagnostics == nil {
		return r, errBadOutput
	}
	for _, m := range all.Diagnostics {
		switch {
		case belowWarning(m.Severity) || m.Code == "" && m.Severity != "error":
		case m.Code == "" || strings.HasPrefix(m.Code, "TS("):
			r.addSkip(m.Filename, lintHidden)
		default:
			d := lint.Diagnostic{Path: m.Filename, Code: m.Code, Message: m.Message, Help: m.Help, Unused: unusedRule.MatchString(m.Code)}
			if len(m.Labels) > 0 {
				d.Line, d.Col = m.Labels[0].Span.Line, m.Labels[0].Span.Column
			}
			r.add(inBytes, d)
		}
	}
	return r, nil
}
