package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestToolsAreListedAndInstalledOnlyWhenAsked(t *testing.T) {
	w := newDesk(t, map[string]string{
		"sgconfig.yml": "", "a.rb": "", "b.sh": "#!/bin/sh\n", "main.tf": "", "go.mod": "module m\n", "m.go": "package m\n",
	})
	// This stands in for npm, and installs a program that has to read its own package.
	w.program(filepath.Join(w.top, "path", "npm"), `PATH=/usr/bin:/bin; echo "$@" >"$HOME/fetched"; bin=$3/node_modules/.bin; mkdir -p "$bin"
		echo 'm.go:1:1: error[ours]: from the package' >"$3/said"
		printf '#!/bin/sh\nread -r line <"%s"; echo "$line"\n' "$3/said" >"$bin/ast-grep"; chmod +x "$bin/ast-grep"`)

	w.squiggle(0, "tools").says("ast-grep is not installed", "squiggle tools install", "optional: terraform is not installed", "/path/go")
	w.squiggle(2, "tools", "install").says("npm install --prefix", "@ast-grep/cli@0.", "one of micromamba, mamba, conda", "no terminal")
	w.squiggle(2, "tools", "install", "--yes", "gleam").says(`no tool "gleam"`)
	if _, err := os.Stat(w.home("fetched")); err == nil {
		t.Fatal("something was fetched unasked")
	}
	w.squiggle(1, "tools", "install", "--yes").says("installed ast-grep", "ruby: squiggle cannot install it")
	w.squiggle(0, "tools", "install", "ast-grep").says("nothing")
	w.squiggle(1, "check", "--all", "m.go").says("from the package")
}
