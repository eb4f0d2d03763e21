package sandbox

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// shims have the lines that matter in what npm, pnpm and Yarn write.
var shims = map[string]string{
	"npm.cmd": `"%NODE_EXE%" "%NPM_CLI_JS%" %*`, "node_modules/npm/bin/npm-cli.js": "",
	".bin/by-npm.cmd":    `SET "_prog=%dp0%\node.exe"` + "\r\n" + `endLocal & "%_prog%" --no-warnings "%dp0%\..\tool\cli.js" %*`,
	".bin/by-pnpm.CMD":   `@SET "NODE_PATH=C:\store"` + "\r\n" + `"%~dp0\node.exe"  "%~dp0\..\tool\cli.js" %*`,
	".bin/native.cmd":    `@"%~dp0\..\tool\tool.exe"   %*`,
	".bin/installed.cmd": `@"%~dp0..\.bin\by-npm.cmd" %*`,
	".bin/ruby.bat":      `@"%~dp0ruby.exe" -x "%~dp0\rubocop" %*`,
}

func TestShimsAreRead(t *testing.T) {
	root := testenv.Project(t, shims)
	for name, want := range map[string]Shim{
		"npm.cmd":          {Target: "node_modules/npm/bin/npm-cli.js", script: true},
		".bin/by-npm.cmd":  {Target: "tool/cli.js", script: true, options: []string{"--no-warnings"}},
		".bin/by-pnpm.CMD": {Target: "tool/cli.js", script: true, env: []string{`NODE_PATH=C:\store`}},
		".bin/native.cmd":  {Target: "tool/tool.exe"},
	} {
		got, ok := ReadShim(filepath.Join(root, name))
		if !ok || got.Target != filepath.Join(root, want.Target) || got.script != want.script ||
			!slices.Equal(got.options, want.options) || !slices.Equal(got.env, want.env) {
			t.Errorf("%s is read as %+v", name, got)
		}
	}
	if got, ok := ReadShim(filepath.Join(root, ".bin/ruby.bat")); ok {
		t.Errorf("a script of Ruby is read as %+v", got)
	}
}

func TestAScriptIsNotRunWithoutNode(t *testing.T) {
	_, err := Shim{Target: "cli.js", script: true}.bypass(run{argv: []string{"tool.cmd"}, env: []string{"PATH=" + t.TempDir()}})
	if missing, _ := errors.AsType[lint.Missing](err); missing.Text != "Node.js is not installed" {
		t.Errorf("got %v", err)
	}
}

func TestBatchFilesGetOnlyPlainArguments(t *testing.T) {
	got, err := batchLine([]string{`C:\R&D\a.bat`, "-x", "a b", `(c)\`, ""})
	if want := `cmd.exe /d /v:off /s /c ""C:\R&D\a.bat" -x "a b" "(c)\\" """`; got != want || err != nil {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	for _, word := range []string{"a&b", "a|b", "a>b", "a<b", `a"b`, "%a%", "!a!", "a^b", "a\nb"} {
		if line, err := batchLine([]string{"a.bat", word}); err == nil {
			t.Errorf("%q is passed, in %s", word, line)
		}
	}
}
