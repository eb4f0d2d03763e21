package golang

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"squiggle/lint"
)

// Many projects do not commit generated code, so a new checkout lacks it.

// ungenerated says that a folder has a file from which Go is generated, and not that Go. Otherwise it gives "".
func (r *run) ungenerated(dir string) string {
	rel, _ := r.rel(dir)
	for _, name := range lint.Matching(r.tree, []string{rel}, func(name string) bool { return generatedSuffix[path.Ext(name)] != "" }) {
		if ext := path.Ext(name); !lint.Has(r.tree, strings.TrimSuffix(name, ext)+generatedSuffix[ext]) {
			return "the Go code of " + name + " has yet to be generated"
		}
	}
	return ""
}

var generatedSuffix = map[string]string{".proto": ".pb.go", ".templ": "_templ.go"}

// awaitedCode is the help for a name that a folder lacks, if a generator may declare it.
func (n *navigation) awaitedCode(dir string) string {
	files := n.folder(dir).gos
	generatesHere := func(s *source) bool {
		text, _ := n.read(s) // one that cannot be read has no directive
		_, rest, found := bytes.Cut(text, []byte("\n//go:generate "))
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		return found && !bytes.Contains(line, []byte("mock")) && !bytes.Contains(line, []byte("../"))
	}
	if rel, _ := n.rel(dir); !slices.ContainsFunc(files, n.isGenerated) && slices.ContainsFunc(files, generatesHere) {
		return "if it is generated, run `go generate " + strings.TrimSuffix("./"+rel, "/.") + "`"
	}
	return n.ungenerated(dir)
}
