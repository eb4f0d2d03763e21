package command

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers/declared"
	"squiggle/lint"
)

var ruffMarkers = declared.Markers{".ruff.toml", "ruff.toml", "pyproject.toml:tool.ruff"}

// ruffDefects are the rules for a project that has chosen none: those that sound code does not break. So an
// import may be there for its side effects, for others to import, or as a fixture, and a variable may be unused.
var ruffDefects = []string{
	"--select=E9,F,B002,B016,B025,B029,B030,B032,PLE0100,PLE0101,PLE0117,PLE0118,PLE1142,PLE1300,PLE1307",
	"--ignore=F401,F403,F405,F722,F811,F841,F842",
}

func runRuff(ctx context.Context, j *job) (report, error) {
	args := []string{"check", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", "--output-format=json"}
	if !configuresRuff(j) {
		args = append(args, ruffDefects...)
	}
	if j.stdin != nil {
		args = append(args, "--stdin-filename")
	}
	isNotebook := func(name string) bool { return path.Ext(name) == ".ipynb" }
	all, err := inBatches(slices.DeleteFunc(slices.Clone(j.files), isNotebook), func(files []string) (report, error) {
		return j.check(ctx, parseRuff, slices.Concat(args, j.arguments(files)))
	})
	for _, name := range j.files {
		if isNotebook(name) && err == nil {
			var found report
			found, err = checkNotebook(ctx, j, name, args)
			all.merge(found)
		}
	}
	return all, err
}

// configuresRuff also looks above the workspace, as ruff does.
func configuresRuff(j *job) bool {
	found := ruffMarkers.Above(j.tree, j.files[0])
	for dir := j.tree.Root(); !found && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		found = slices.ContainsFunc(ruffMarkers, func(marker string) bool {
			name, needed, _ := strings.Cut(marker, ":")
			text, err := os.ReadFile(filepath.Join(dir, name))
			return err == nil && strings.Contains(string(text), needed)
		})
	}
	return found
}

type ruffMessage struct {
	Code, Filename, Message, Severity string
	// Cell counts all of a notebook's cells from 1. Location is then within the cell.
	Cell     int
	Location struct{ Row, Column int }
}

func (m ruffMessage) isSyntax() bool {
	return m.Code == "" || m.Code == "invalid-syntax" || m.Code == "E999"
}

func (m ruffMessage) diagnostic() lint.Diagnostic {
	return lint.Diagnostic{
		Path: m.Filename, Line: m.Location.Row, Col: m.Location.Column, Code: m.Code, Message: m.Message,
		Unused: m.Code == "F401" || m.Code == "F841", Undefined: m.Code == "F821" || m.Code == "F822" || m.Code == "F823",
	}
}

func ruffMessages(out output) ([]ruffMessage, error) {
	if out.status == 0 && len(out.stdout) == 0 { // the text on stdin is excluded
		return nil, nil
	}
	list, err := decode[[]ruffMessage](out.stdout, "[")
	if err != nil || out.status > 1 {
		return nil, errBadOutput
	}
	return slices.DeleteFunc(list, func(m ruffMessage) bool { return belowWarning(m.Severity) }), nil
}

func parseRuff(out output) (r report, _ error) {
	list, err := ruffMessages(out)
	for _, m := range list {
		switch {
		case m.isSyntax():
			r.addSkip(m.Filename, lintHidden)
		case m.Code == "E902":
			r.addSkip(m.Filename, lint.Skip{Reason: "ruff cannot read it: " + oneLine(m.Message)})
		default:
			r.add(inRunes, m.diagnostic())
		}
	}
	return r, err
}
