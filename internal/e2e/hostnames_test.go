package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/host"
)

// adapterCode may name hosts, beside each host's own file in hooks. Code that drives, fakes or
// reads the private formats of one particular host is an adapter of its own.
var adapterCode = []struct{ why, glob string }{
	{"it declares the hosts", "internal/host/registry.go"},
	{"it lists the translators of payloads", "hooks/adapters.go"},
	{"it writes plugins in each host's own format", "internal/host/manifest/plugin.go"},
	{"it writes plugins in each host's own format", "internal/host/manifest/scripts.go"},
	{"it plays Claude Code", "internal/host/fakehost/*.go"},
	{"it reads what each host prints when an eval drives it", "internal/eval/headless/*.go"},
	{"it applies Claude Code's permission rules as that host does", "internal/access/settings.go"},
	{"it applies Claude Code's permission rules as that host does", "internal/access/approve.go"},
}

// Comments are free to say which host a rule is for. Names and strings are not.
func TestOnlyAdaptersKnowAHostByName(t *testing.T) {
	var names []string
	for _, h := range host.All {
		if h.Wiring.HooksFile == "" { // an editor, whose name is also a word and a folder of editors' settings
			names = append(names, `^"`+h.Name+`"$`, `^"`+h.Title+`\b`, `\.`+h.Name+`/`)
		} else {
			names = append(names, "(?i:"+h.Name+")")
		}
	}
	named, repository, read := regexp.MustCompile(strings.Join(names, "|")), os.DirFS("../.."), 0
	err := fs.WalkDir(repository, ".", func(name string, e fs.DirEntry, err error) error {
		own := path.Dir(name) == "hooks" && host.Named(strings.TrimSuffix(path.Base(name), ".go")).Name != ""
		listed := slices.ContainsFunc(adapterCode, func(a struct{ why, glob string }) bool { ok, _ := path.Match(a.glob, name); return ok })
		switch {
		case err != nil:
			return err
		case e.IsDir() && name != "." && (e.Name() == "testdata" || e.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || own || listed:
			return nil
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "../../"+name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			var text string
			switch n := node.(type) {
			case *ast.Ident:
				text = n.Name
			case *ast.BasicLit:
				text = n.Value
			}
			if word := named.FindString(text); word != "" {
				t.Errorf("%s:%d names %s; declare the ability in internal/host, and ask for that", name, files.Position(node.Pos()).Line, word)
			}
		}
		read++
		return nil
	})
	if err != nil || read == 0 {
		t.Fatalf("read %d files: %v", read, err)
	}
}
