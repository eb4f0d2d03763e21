package lsp

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

var golang = &language{
	name:     "gopls",
	id:       idsOf(lang.Go),
	projects: []string{"go.mod", "go.work"},
	locate:   locateGopls,
	outline:  func(string, []byte) *outline { return &outline{} },
	blank:    "//go:build ignore\n\npackage absent\n",
	revives:  true,
}

const installGopls = "run `go install golang.org/x/tools/gopls@latest`"

func locateGopls(site lint.Site, tree lint.Tree, folder string) (*recipe, error) {
	project, ok := lint.Nearest(tree, folder, "go.work")
	if !ok {
		project, _ = lint.Nearest(tree, folder, "go.mod")
	}
	program, err := site.Require(folder, "gopls", errors.New("gopls is not installed; "+installGopls))
	if err != nil {
		return nil, err
	}
	// gopls has the type checker of the Go that built it.
	if info, err := buildinfo.ReadFile(program); err == nil {
		built, needed := version.Lang(strings.Fields(info.GoVersion + " ?")[0]), neededGo(site, tree, project.Path)
		if built != "" && version.Compare(built, needed) < 0 {
			return nil, fmt.Errorf("gopls was built with %s and this project uses %s; with the newer Go, %s", built, needed, installGopls)
		}
	}
	cache := filepath.Join(site.Cache, "lsp", "gopls")
	return &recipe{
		tool: "gopls", root: path.Dir(project.Path), argv: []string{program},
		env: []string{"GOPLSCACHE=" + cache, "GOPROXY=off"}, writable: []string{cache},
		options: `{"pullDiagnostics": true, "staticcheck": false}`,
		pull:    pullDocument, grade: gradeGopls,
	}, nil
}

var goVersion = regexp.MustCompile(`(?m)^(?:go[ \t]*|toolchain[ \t]+go)(1\.\d+)`)

// neededGo gives the newest language version among a project file's and that of the go command.
func neededGo(site lint.Site, tree lint.Tree, project string) (needed string) {
	text, _ := tree.Read(project)
	versions := string(text)
	if program, ok := site.Find(".", "go"); ok {
		program, _ = filepath.EvalSymlinks(program)
		text, _ := os.ReadFile(filepath.Join(program, "..", "..", "VERSION"))
		versions += "\n" + string(text)
	}
	for _, m := range goVersion.FindAllStringSubmatch(versions, -1) {
		if version.Compare("go"+m[1], needed) > 0 {
			needed = "go" + m[1]
		}
	}
	return needed
}

func gradeGopls(d *lint.Diagnostic, raw diagnostic) bool {
	if raw.Source == "syntax" {
		d.Kind, d.Code = lint.Syntax, "syntax"
	}
	d.Unused = d.Code == "UnusedImport" || d.Code == "UnusedVar"
	return true
}
