package command

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// outsideModule reports whether ./... would not match a file in the module of a folder.
func outsideModule(tree lint.Tree, dir, name string) bool {
	return !lint.Has(tree, path.Join(dir, "go.mod")) ||
		slices.ContainsFunc(strings.Split(strings.TrimPrefix(name, dir+"/"), "/"), func(step string) bool {
			return step == "vendor" || step == "testdata" || step[0] == '_' || step[0] == '.'
		})
}

var embedLine = lazy.Regexp(`(?m)^\s*//go:embed (.*)`)

// embedded lists the files that the packages in some folders embed, since go:embed refuses links.
func embedded(tree lint.Tree, folders []string) (names []string) {
	for _, source := range lint.Matching(tree, folders, lang.Go.Has) {
		text, _ := tree.Read(source)
		dir := path.Dir(source)
		for _, line := range embedLine().FindAllSubmatch(text, -1) {
			for pattern := range strings.FieldsSeq(string(line[1])) {
				pattern = strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:")
				found, _ := doublestar.Glob(os.DirFS(inWorkspace(tree, dir)), "{"+pattern+","+pattern+"/**}",
					doublestar.WithFilesOnly(), doublestar.WithNoFollow())
				for _, name := range found {
					names = append(names, path.Join(dir, name))
				}
			}
		}
	}
	return names
}

// These are the checks that the resident Go checker has through go vet, by their names in each tool.
var (
	vetAnalyzers = strings.Fields(`appends assign atomic bools buildtag cgocall composites copylocks defers directive
		errorsas hostport httpresponse ifaceassert loopclosure lostcancel nilfunc printf shift sigchanyzer slog stdmethods stdversion
		stringintconv structtag testinggoroutine tests timeformat unmarshal unreachable unsafeptr unusedresult waitgroup`)
	vetDuplicates = []string{"SA1014", "SA1017", "SA2000", "SA2002", "SA4018", "SA4021", "SA5009"}
)

var goFormatters = []string{"gci", "gofmt", "gofumpt", "goimports", "golines", "swaggo"}

// unbuilt matches what the go command says of a folder with nothing to check in this build.
var unbuilt = lazy.Regexp(`build constraints exclude all Go files|no go files to analyze|matched no packages`)

func parseStaticcheck(out output) (r report, _ error) {
	for line := range bytes.Lines(out.stdout) {
		var m struct {
			Code, Severity, Message string
			Location                struct {
				File         string
				Line, Column int
			}
		}
		switch err := json.Unmarshal(line, &m); {
		case err != nil:
			return report{}, errBadOutput
		case m.Code == "config" || m.Code == "compile" && strings.Contains(m.Message, "requires newer Go version"):
			return report{rest: &lint.Skip{Reason: "staticcheck: " + oneLine(m.Message)}}, nil
		case m.Code == "compile":
			return report{rest: &lintHidden}, nil
		case !belowWarning(m.Severity) && !slices.Contains(vetDuplicates, m.Code):
			r.add(inBytes, lint.Diagnostic{
				Path: m.Location.File, Line: m.Location.Line, Col: m.Location.Column,
				Code: m.Code, Message: m.Message, Unused: m.Code == "U1000",
			})
		}
	}
	if out.status != 0 && len(out.stdout) == 0 && !unbuilt().Match(out.stderr) {
		return report{}, errBadOutput
	}
	return r, nil
}

func parseGolangci(out output) (r report, _ error) {
	all, err := decode[struct {
		Issues []struct {
			FromLinter, Text, Severity string
			Pos                        struct {
				Filename     string
				Line, Column int
			}
		}
	}](out.stdout, "{")
	if (err != nil || out.status != 0) && !unbuilt().Match(out.stderr) {
		return r, errBadOutput
	}
	for _, m := range all.Issues {
		check, _, _ := strings.Cut(m.Text, ":")
		switch {
		case m.FromLinter == "typecheck":
			return report{rest: &lintHidden}, nil
		case m.FromLinter == "govet" && slices.Contains(vetAnalyzers, check):
		case m.FromLinter == "staticcheck" && slices.Contains(vetDuplicates, check):
		case !belowWarning(m.Severity) && !slices.Contains(goFormatters, m.FromLinter):
			r.add(inBytes, lint.Diagnostic{
				Path: m.Pos.Filename, Line: m.Pos.Line, Col: m.Pos.Column,
				Code: m.FromLinter, Message: m.Text, Unused: m.FromLinter == "unused",
			})
		}
	}
	return r, nil
}
