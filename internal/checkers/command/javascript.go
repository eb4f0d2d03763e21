package command

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

func nodeModules(j *job) (list []string) {
	for _, dir := range lint.Parents(path.Join(j.dir, "_")) {
		list = append(list, inWorkspace(j.tree, path.Join(dir, "node_modules")))
	}
	return list
}

var unusedRule = lazy.Regexp(`no-unused-(vars|imports)|noUnused(Imports|Variables|FunctionParameters)`)

var biomeLines = linesLike(`^::(?P<severity>\w+) ` +
	`title=(?P<code>[^,]*),file=(?P<path>.*?),line=(?P<line>\d+),endLine=\d+,col=(?P<col>\d+),endColumn=\d+::(?P<message>.*)$`)

// githubEscapes undoes those of a workflow command. Any other percent sign stands for itself.
var githubEscapes = strings.NewReplacer("%25", "%", "%0D", "\r", "%0A", "\n", "%3A", ":", "%2C", ",")

// runBiome drops what it says of imports of packages while none is installed.
func runBiome(ctx context.Context, j *job) (report, error) {
	r, err := runScript(ctx, j)
	if slices.ContainsFunc(nodeModules(j), func(dir string) bool { return stampOf(dir) != stamp{} }) {
		return r, err
	}
	r.findings = slices.DeleteFunc(r.findings, func(f finding) bool {
		unsure := f.Code == "correctness/noUnresolvedImports" && strings.HasPrefix(f.Message, "The import specifier")
		if unsure {
			r.addSkip(f.Path, lint.Skip{Reason: "there is no node_modules; " + installPackages, General: true, Partial: true})
		}
		return unsure
	})
	return r, err
}

func parseBiome(out output) (r report, _ error) {
	all, _ := biomeLines(out)
	for _, f := range all.findings {
		f.Path, f.Message = githubEscapes.Replace(f.Path), githubEscapes.Replace(f.Message)
		switch category, _, _ := strings.Cut(f.Code, "/"); {
		case category == "parse":
			r.addSkip(f.Path, lintHidden)
		case category == "configuration" || category == "deserialize" && !f.isNote && out.status != 0:
			return report{}, errBadOutput
		case !f.isNote && (category == "lint" || category == "plugin"):
			f.Code, f.Unused = strings.TrimPrefix(f.Code, "lint/"), unusedRule().MatchString(f.Code)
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
			d := lint.Diagnostic{Path: m.Filename, Code: m.Code, Message: m.Message, Help: m.Help, Unused: unusedRule().MatchString(m.Code)}
			if len(m.Labels) > 0 {
				d.Line, d.Col = m.Labels[0].Span.Line, m.Labels[0].Span.Column
			}
			r.add(inBytes, d)
		}
	}
	return r, nil
}
